import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenfold.data.contract import Contract
from evenfold.data.formulas import UNKNOWN, truths
from evenfold.data.rules import inconsistencies
from evenfold.errors import SettingsError
from evenfold.readers.contracts import load_contract
from evenfold.readers.table import read_table

BASE = {
    "label": {"column": "y", "classes": {"well": [], "ill": []}},
    "features": [{"name": "a"}, {"name": "b", "whole": True}, {"name": "ward", "kind": "category"}],
}
CONDITIONS = ["a < 2", "not a >= b", "0 < a <= b", "a < 1 or b > 2", "a + 1 == b and (b != 0 or a > 0)"]
VALUES = st.integers(-3, 3)


def truth(condition, a, b):
    return truths([condition], {"a": np.array([a], float), "b": np.array([b], float)}).item()


@given(st.sampled_from(CONDITIONS), VALUES, VALUES)
def test_a_condition_means_what_it_does_in_python(condition, a, b):
    assert truth(condition, a, b) == eval(condition)


@given(st.sampled_from(CONDITIONS), VALUES, VALUES)
def test_what_is_decided_despite_a_gap_holds_for_any_value(condition, a, b):
    assert truth(condition, a, None) in (UNKNOWN, truth(condition, a, b))


def test_a_category_is_compared_with_a_level_in_any_case():
    wards = {"ward": np.array(["Acute", "east", None], object)}
    assert truths(["ward == 'acute'", "'ward' != 'acute'"], wards).tolist() == [[1, 0, UNKNOWN], [0, 1, UNKNOWN]]


def test_inconsistent_rows_are_named_and_gaps_are_not():
    contract = Contract(**BASE, consistent=["a <= b"])
    columns = {"a": np.array([1, 3, np.nan, 1]), "b": np.array([2, 2, 2, 2.5])}
    assert inconsistencies(contract, columns) == {
        1: ["Not possible together: a = 3, b = 2"],
        3: ["b: 2.5 is not a whole number"],
    }


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"when": "a"}, "comparisons"),
        ({"when": "abs(a) > 1"}, "comparisons"),
        ({"when": "c > 1"}, "'c' is not a feature"),
        ({"when": "ward > 1"}, "kind number"),
        ({"at_least": "well"}, "must be one of ill"),
    ],
)
def test_a_rule_that_could_not_work_is_refused(rule, cause):
    with pytest.raises(SettingsError, match=cause):
        Contract.parse(BASE | {"rules": [{"when": "a > 1", "at_least": "ill", "reason": "High"} | rule]}, "test")


def test_every_real_ctg_row_is_consistent(shared):
    contract = load_contract("ctg")
    features = read_table(shared / "ctg" / "CTG.xls", contract).features
    assert not inconsistencies(contract, {name: column.to_numpy() for name, column in features.items()})
