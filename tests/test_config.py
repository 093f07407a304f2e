import subprocess
import sys

import pytest
import yaml

from evenfold.config import Settings, TuneSettings, load_settings
from evenfold.errors import SettingsError
from evenfold.search.checks import check_settings
from evenfold.template import TEMPLATE


def test_the_shipped_settings_spell_out_every_default():
    written = yaml.safe_load((TEMPLATE / "params.yaml").read_text())
    written["data"]["contract"] = "ctg"
    assert written == Settings().model_dump(mode="json", by_alias=True)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("tune: {trails: 3}", "tune.trails: unknown key; did you mean 'trials'?"),
        ("regster: {}", "regster: unknown key; did you mean 'register'?"),
        ("split: {outer_folds: 1}", "split.outer_folds: Input should be greater than or equal to 2 (got 1)"),
        ("tune: {trials: true}", "tune.trials"),
        ("tune: {coverage: 90}", "tune.coverage"),
        ("tune: {time_limit: .inf}", "tune.time_limit"),
        ("tune: {imbalance: [smoat]}", "tune.imbalance.0"),
        ("tune: {winner: ensemble, ensemble: none}", "tune: winner"),
        ('register: {name: "it\'s"}', "register.name"),
        ("format: 2", "format"),
        ("tune: [", "not valid YAML"),
        ("- a list", "params.yaml"),
    ],
)
def test_a_fault_gets_one_line_that_names_the_key(tmp_path, text, said):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(SettingsError) as raised:
        load_settings(tmp_path)
    assert said in str(raised.value) and "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("tune", "said"),
    [
        ({"families": ["lightbgm"]}, "tune.families: 'lightbgm' is unknown"),
        ({"families": ["nowhere:FAMILY"]}, "cannot load 'nowhere:FAMILY'"),
        ({"space": {"svm": {"C": [1]}}}, "tune.space: 'svm'"),
        ({"space": {"lightgbm": {"lerning_rate": [1]}}}, "tune.space.lightgbm.lerning_rate: unknown key"),
        ({"space": {"extra_trees": {"max_depth": [3], "dept": [3]}}}, "tune.space.extra_trees.dept: unknown key"),
        ({"recall_floor": {"c": 0.9}}, "tune.recall_floor: 'c' is not a class"),
        ({"costs": {"a": {"c": 2}}}, "tune.costs: 'c' is not a class"),
    ],
)
def test_families_and_classes_are_checked(tune, said):
    with pytest.raises(SettingsError, match=said):
        check_settings(TuneSettings(**tune), ["a", "b"])


def test_the_command_line_starts_without_the_heavy_libraries():
    code = "import sys, evenfold.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "numpy", "mlflow", "sklearn", "pydantic"} & set(loaded)


def test_settings_are_read_as_dvc_writes_them(tmp_path):
    text = "tune: {recall_floor: {yes: 0.9}, costs: {true: {no: 2}}, space: {svm: {C: [1e-3]}}}"
    (tmp_path / "params.yaml").write_text(text)
    tune = load_settings(tmp_path).tune
    assert (tune.recall_floor, tune.costs, tune.space["svm"]["C"]) == ({"yes": 0.9}, {"true": {"no": 2}}, (0.001,))
