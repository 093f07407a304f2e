import subprocess
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from evenfold.data.contract import Contract
from evenfold.data.formulas import evaluate
from evenfold.errors import SettingsError
from evenfold.readers.contracts import load_contract, upgrade_advice

BASE = {"label": {"column": "y", "classes": {"a": [], "b": []}}, "features": [{"name": "x"}]}
NAMES = st.text(min_size=1) | st.sampled_from(["NO", "1", "null", "1e3", "a: b", "a\x85b", "~", "="])


@given(st.lists(NAMES, min_size=4, max_size=4, unique=True))
def test_yaml_keeps_any_name(names):
    label = {"column": names[0], "classes": {names[1]: [], names[2]: []}}
    contract = Contract(label=label, features=[{"name": names[3]}])
    assert Contract.parse(yaml.safe_load(contract.to_yaml()), "test") == contract


def test_the_ctg_contract_survives_a_round_trip(tmp_path):
    (tmp_path / "copy.yaml").write_text(load_contract("ctg").to_yaml(), encoding="utf-8")
    assert load_contract(tmp_path / "copy.yaml") == load_contract("ctg")
    with pytest.raises(SettingsError, match="one of: ctg"):
        load_contract("cgt")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"features": [{"name": "x"}, {"name": "x"}]}, "two features"),
        ({"features": [{"name": "y"}]}, "also the label"),
        ({"never": ["x"]}, "also under never"),
        ({"ids": ["x"]}, "also under ids"),
        ({"group": {"column": "x"}}, "also the group"),
        ({"derived": {"d": "x + z"}}, "'z' is not a feature"),
        ({"derived": {"d": "abs(x)"}}, "may hold only"),
        ({"derived": {"d": "x.real"}}, "may hold only"),
        ({"label": {"column": "y", "classes": {"a": [1], "b": [1]}}}, "two classes"),
    ],
)
def test_incoherent_contracts_are_refused(change, cause):
    with pytest.raises(SettingsError, match=cause):
        Contract.parse(BASE | change, "test")


def test_formulas():
    columns = {"a": np.array([6.0, 1, 0]), "b c": np.array([2.0, 0, 0])}
    np.testing.assert_array_equal(evaluate("-a / 'b c' + 2 ** 2", columns), [1, np.nan, np.nan])


def test_names_and_codes_stay_as_they_are_written(tmp_path):
    (path := tmp_path / "contract.yaml").write_text(
        "format: 1\nlabel: {column: on, classes: {no: [010], yes: [250.10, true], 3: [x]}, leave_out: [3]}\n"
        "features: [{name: 1e3, limits: yes, possible: [-1, 1e3], unit: null}]\ntime: 08"
    )
    contract = load_contract(path)
    assert contract.label.classes == {"no": ("010",), "yes": ("250.10", "true")}
    assert (contract.label.column, contract.label.leave_out, contract.time.column) == ("on", ("3", "x"), "08")
    assert (contract.features[0].name, contract.features[0].possible) == ("1e3", (-1, 1000))
    path.write_text(contract.to_yaml())
    assert load_contract(path) == contract


def test_a_ctg_contract_without_rules_is_told_how_to_get_them(tmp_path):
    (path := tmp_path / "ctg.yaml").write_text(load_contract("ctg").model_copy(update={"rules": ()}).to_yaml())
    assert "no clinical rules" in upgrade_advice(path)
    assert not load_contract(path).rules
    assert upgrade_advice("ctg") is None


def test_an_unedited_copy_of_the_last_releases_ctg_contract_gets_the_rules(tmp_path):
    old = subprocess.run(
        ["git", "show", "e9e2af9:pipelines/contracts/ctg.yaml"], cwd=Path(__file__).parent, capture_output=True
    )
    if old.returncode:
        pytest.skip("this copy lacks the git history")
    (path := tmp_path / "ctg.yaml").write_bytes(old.stdout)
    assert load_contract(path).rules == load_contract("ctg").rules != ()
    assert "unedited" in upgrade_advice(path)


def test_the_manual_names_every_key_and_its_example_is_a_contract(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "contracts.md").read_text()
    schema = Contract.model_json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    assert [key for key in keys if f"`{key}`" not in page] == []
    (path := tmp_path / "example.yaml").write_text(page.split("```yaml")[1].partition("```")[0])
    assert load_contract(path).classes == ["well", "ill"]
