import csv
import io
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenfold.data.cells import check_columns
from evenfold.data.contract import Contract
from evenfold.errors import DataError
from evenfold.spreadsheet import write_csv

CONTRACT = Contract(
    label={"column": "y", "classes": {"a": [], "b": []}},
    features=[
        {"name": "x", "possible": [-10, 10], "decimals": 3, "missing": ["-999", "n.d."]},
        {"name": "c", "kind": "category"},
    ],
)


@given(st.integers(-99_999, 99_999))
def test_rounding_is_half_up(number):
    exact = Decimal(number) / 10_000
    rounded = check_columns(CONTRACT, {"x": [float(exact)], "c": ["a"]}).columns["x"][0]
    assert rounded == float(exact.quantize(Decimal("0.001"), ROUND_HALF_UP))


@pytest.mark.parametrize("wrap", [list, lambda cells: np.array(cells, dtype=object), pd.Series])
@pytest.mark.parametrize("times", [1, 20])
def test_values_agree_however_they_arrive(wrap, times):
    x, c = [1, "2.5", None, "?", -999, "n.d."], [1, 1.0, "1.0", True, "TRUE", "None"]
    checked = check_columns(CONTRACT, {"c": wrap(c * times), "x": wrap(x * times), "other": []})
    np.testing.assert_array_equal(checked.columns["x"], [1, 2.5, *[np.nan] * 4] * times)
    assert checked.columns["c"].tolist() == ["1", "1", "1", "true", "true", "None"] * times
    assert not checked.problems


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (11, "11 is impossible"),
        (np.inf, "infinite"),
        (10**400, "infinite"),
        (True, "true or false"),
        ("1_0", "'1_0' is not a number"),
        ([1], "nested"),
        (None, "no value"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_problems_name_the_cause(cell, cause):
    problems = check_columns(CONTRACT, {"x": [1, cell], "c": ["a", None]}).problems
    assert list(problems) == [1]
    assert cause in problems[1]["x"]


def test_absent_columns_are_named():
    with pytest.raises(DataError, match="missing: c"):
        check_columns(CONTRACT, {"x": [1]})


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@A1", " =1", "\t=1", "a\r=1", "a;=1"])
@pytest.mark.parametrize("separator", [",", ";"])
def test_written_text_is_no_formula(text, separator):
    out = io.StringIO()
    write_csv(pd.DataFrame({text: pd.Categorical([text]), "n": [-1.5], "t": ["-2"]}), out)
    rows = list(csv.reader(io.StringIO(out.getvalue(), newline=""), delimiter=separator))
    assert not [cell for row in rows for cell in row if cell.strip()[0] in "=+-@" and cell not in ("-1.5", "-2")]
    assert out.getvalue().endswith(",-1.5,-2\n")


@given(st.lists(st.tuples(st.floats(), st.text('ab ,"\né'), st.none() | st.integers(-(2**62), 2**62)), min_size=1))
def test_written_values_are_read_back_the_same(rows):
    floats, texts, integers = zip(*rows, strict=True)
    out = io.StringIO()
    write_csv(pd.DataFrame({"f": floats, "t": texts, "i": pd.array(integers, "Int64")}), out)
    _, *read = csv.reader(io.StringIO(out.getvalue(), newline=""))
    np.testing.assert_array_equal([float(row[0] or "nan") for row in read], floats)
    assert [(row[1], int(row[2]) if row[2] else None) for row in read] == list(zip(texts, integers, strict=True))
