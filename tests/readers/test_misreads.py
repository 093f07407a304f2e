"""Tables that are easily read wrongly without a word: real rows dropped, other units, merged codes."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from evenfold.data.cells import check_columns
from evenfold.data.contract import Contract
from evenfold.data.letter_case import in_known_case
from evenfold.errors import DataError
from evenfold.readers.notes import sentences
from evenfold.readers.table import read_table

LABEL = {"column": "y", "classes": {"well": [], "ill": []}}
FLAGS = ["fever", "cough", "pain", "rash"]


def contract(*features, **keys):
    return Contract(
        **{"label": LABEL, "features": [f if isinstance(f, dict) else {"name": f} for f in features]} | keys
    )


def read(text, under, **options):
    return read_table(text.encode() if isinstance(text, str) else text, under, **{"purpose": "predict"} | options)


def workbook(frame, number_format, engine="openpyxl"):
    with pd.ExcelWriter(content := io.BytesIO(), engine=engine) as book:
        frame.to_excel(book, index=False, sheet_name="a")
        for cell in book.sheets["a"]["A"][1:] if number_format else ():
            cell.number_format = number_format
    return content.getvalue()


@given(
    name=st.sampled_from(["N-{:04}", "n{}", "SD {}", "Max-{}", "SUM/{}", "Total ({})", "Mean {}b", "MIN_{}"]),
    flags=st.lists(st.lists(st.sampled_from(["0", "1", ""]), min_size=4, max_size=4), min_size=3, max_size=30),
)
def test_no_patient_is_taken_for_a_summary(name, flags):
    lines = [",".join([name.format(i), "1", *row]) for i, row in enumerate(flags)]
    table = read("\n".join([",".join(["id", "seen", *FLAGS]), *lines]), contract("seen", *FLAGS))
    assert table.extras.id.tolist() == [name.format(i) for i in range(len(flags))]


@pytest.mark.parametrize("name", ["Max", "Min Lee", "N", "Sum Ting", ""])
def test_a_last_patient_with_every_flag_set_is_kept(name):
    lines = [f"{['Ann', 'Bob', 'Cy'][i % 3]},{20 + i},{i % 2},0,1,{i % 2}" for i in range(20)]
    text = "\n".join([",".join(["who", "age", *FLAGS]), *lines, f"{name},33,1,0,1,1"])
    assert len(read(text, contract("age", *FLAGS)).rows) == 21


@pytest.mark.parametrize("gap", ["N/A", "n.a.", "n.d."])
def test_a_last_row_that_starts_with_a_gap_is_kept(gap):
    assert len(read(f"a,b\n1,2\n3,4\n5,6\n{gap},7", contract("a", "b")).rows) == 4


def test_a_first_patient_without_numbers_is_no_row_of_units():
    table = read("id,a,b\nP1,pending,pending\nP2,1,2\nP3,3,4\nP4,5,6", contract("a", "b"))
    assert (table.rows.tolist(), list(table.problems)) == ([2, 3, 4, 5], [0])


@pytest.mark.parametrize(
    "text", ["53,2.5,0\n11,0.1,0\n28,3.1,1\n39,1.8,1", "P1,m,2.5,well\nP2,f,0.1,ill\nP3,m,3,well\nP4,f,1,well"]
)
def test_a_table_without_a_header_is_refused(text):
    with pytest.raises(DataError, match="no header"):
        read(text, contract("1", "well"))


@pytest.mark.parametrize("names", ["0,1,2,3", "400,410,425,430", "2019,2020,2021,y"])
def test_numbers_can_name_columns(names):
    assert len(read(f"{names}\n5,3,8,1\n2,9,4,0\n7,1,1,1", contract(*names.split(",")[:3])).rows) == 3


def test_patients_sorted_above_the_header_are_not_dropped():
    with pytest.raises(DataError, match="Row 1 holds values"):
        read("P1,5,3\nid,a,b\nP2,1,2\nP3,3,4", contract("a", "b"))


@pytest.mark.parametrize("line", ["80,5\t110\t\teast", "80,5;110;;east", "80.5,110,,east"])
def test_pasted_rows_need_no_header(line):
    under = contract("a", "b", "c", {"name": "ward", "kind": "category"})
    assert read(line, under, headerless=True).features.fillna({"c": 0}).to_numpy().tolist() == [[80.5, 110, 0, "east"]]
    assert read("ward,c,b,a\neast,1,2,3", under, headerless=True).features.a.tolist() == [3]
    with pytest.raises(DataError, match="has 4 values, and the model takes 2"):
        read(line, contract("a", "b"), headerless=True)


@pytest.mark.parametrize("number_format", ["0%", "0.0%", "0.000 %"])
def test_a_workbooks_percentages_are_read_as_shown(number_format):
    content = workbook(pd.DataFrame({"x": [0.45, 0.07, 1.2]}), number_format)
    assert read(content, contract({"name": "x", "unit": "%"})).features.x.tolist() == [45, 7, 120]
    assert read(content, contract({"name": "x", "unit": "fraction"})).features.x.tolist() == [0.45, 0.07, 1.2]
    assert "is a percentage" in read(content, contract("x")).problems[0]["x"]
    quoted = workbook(pd.DataFrame({"x": [45, 7]}), '0"%"')
    assert read(quoted, contract({"name": "x", "unit": "%"})).features.x.tolist() == [45, 7]


def test_fractions_do_not_pass_for_percentages():
    percent = {"name": "x", "unit": "%"}
    for content in ("x\n0.45\n0.07\n0.9", workbook(pd.DataFrame({"x": [0.45]}), None, "odf")):
        with pytest.raises(DataError, match=r"45% may be stored as 0\.45"):
            read(content, contract(percent))
    assert read("x\n0.4%\n0.7%\n0.9%", contract(percent)).features.x.tolist() == [0.4, 0.7, 0.9]
    assert read("x\n0.4\n0.7\n0.9", contract(percent | {"possible": [0, 5]})).features.x.tolist() == [0.4, 0.7, 0.9]


@pytest.mark.parametrize(
    ("unit", "same", "other"),
    [
        ("mg/dL", "mg per dl", "mmol/L"),
        ("µmol/l", "umol/L", "mmol/l"),
        ("bpm", "beats per minute", "Hz"),
        ("per second", "1/s", "per min"),
        ("years", "yrs", "months"),
        ("°C", "Celsius", "°F"),
        ("kg", "at admission", "lbs"),
        ("mmHg", "mm Hg", "kPa"),
        ("minutes", "min", "in hours"),
    ],
)
@pytest.mark.parametrize("head", ["x ({}),z", "X [{}],z", "x,z\n{},cm"])
def test_a_unit_in_the_header_must_be_the_contracts(unit, same, other, head):
    under = contract({"name": "x", "unit": unit}, "z")
    assert read(head.format(same) + "\n5,1\n6,2", under).features.x.tolist() == [5, 6]
    with pytest.raises(DataError, match=f"is in {other}, but x must be in {unit}"):
        read(head.format(other) + "\n5,1\n6,2", under)


def test_codes_that_differ_in_zeros_stay_apart():
    codes, under = ["250.1", "250.10", "250.00", "250", "0389", "389"], contract({"name": "c", "kind": "category"})
    assert read("\n".join(["c", *codes]), under).features.c.tolist() == codes
    assert check_columns(under, {"c": codes}).columns["c"].tolist() == codes
    assert in_known_case(["7", "1.5"], ["007", "1.50"]) == {"7": "007", "1.5": "1.50"}
    assert in_known_case(["West.", "\uff57est"], ["west"]) == {"West.": "west", "\uff57est": "west"}
    assert in_known_case(["401.10"], ["250.1", "250.10", "401.1"]) == {}


@pytest.mark.parametrize("cell", ["15 or more", "15+", "≥15", "over 15", "15 and over", "At least 15", "< 15"])
def test_top_coded_values(cell):
    assert read(f"x\n{cell}\n3", contract({"name": "x", "limits": True})).features.x.tolist() == [15, 3]
    assert list(read(f"x\n{cell}\n3", contract("x")).problems) == [0]


def test_durations_are_numbers_in_every_format():
    frame, under = pd.DataFrame({"x": pd.to_timedelta(["90min", "26h"])}), contract({"name": "x", "unit": "hours"})
    for content in (frame.to_parquet(), frame.to_csv(index=False), "x\n1:30:00\n26:00:00"):
        assert read(content, under).features.x.tolist() == [1.5, 26]
    assert check_columns(contract("x"), frame).columns["x"].tolist() == [5400, 93_600]


def test_the_time_between_two_dates():
    stay = {"name": "stay", "unit": "days", "between": ["in", "out"]}
    table = read("in,out,a\n28/02/2021,2021-03-02 12:00,1\n,1 May 2021,1\nsoon,1 May 2021,1", contract(stay, "a"))
    np.testing.assert_array_equal(table.features.stay, [2.5, np.nan, np.nan])
    assert table.problems == {2: {"stay": "in = 'soon' is not a date."}}
    assert read("stay\n4", contract(stay)).features.stay.tolist() == [4]
    text = "in,out\n1/2/2021,3/2/2021"
    assert "day or the month first" in read(text, contract(stay)).problems[0]["stay"]
    assert read(text, contract(stay, date_order="day-first")).features.stay.tolist() == [2]


def test_time_site_and_a_class_to_leave_out():
    under = contract("x", time="seen", site="ward", label=LABEL | {"leave_out": ["odd"]})
    text = "x,seen,ward,y\n1,13/1/2021,East,well\n2,2/1/2021,East,odd\n3,3/1/2021,east,ill\n4,,East,ill"
    table = read(text, under, purpose="train")
    assert table.time.dt.strftime("%m-%d").fillna("").tolist() == ["01-13", "01-03", ""]
    assert (table.site.tolist(), list(table.features)) == (["East"] * 3, ["x"])
    doubtful = read(text.replace("13/", "12/"), under)
    assert doubtful.time is None
    assert "day or the month first" in " ".join(doubtful.account)
    assert read("x,seen\n1,7\n2,3", under).time.tolist() == [7, 3]
    assert read("x\n1", under).time is None


def test_a_rule_still_sees_a_value_that_rounds_to_zero():
    features = [{"name": name, "decimals": 3} for name in "ab"]
    under = contract(*features, rules=[{"when": "a > 0", "at_least": "ill", "reason": "An event"}])
    assert read("a,b\n0.0004,0.0004\n0,0", under).features.to_numpy().tolist() == [[0.001, 0], [0, 0]]
    assert check_columns(under, {"a": [0.0004], "b": [0.0004]}).columns["a"].tolist() == [0.001]


def test_to_predict_every_spare_column_is_an_id_and_refused_cells_are_kept():
    under = contract({"name": "x", "possible": [0, 9]}, never=["grade"])
    table = read("Hospital number,Bed,x,grade,y,empty\n007,3,70,a,ill,\n008,4,high,b,ill,", under)
    assert table.extras[table.ids].to_dict("list") == {"Hospital number": ["007", "008"], "Bed": ["3", "4"]}
    assert table.refused == {0: {"x": "70"}, 1: {"x": "high"}}


def test_notes_without_cells_quote_none_and_gaps_take_one_line():
    under = contract("a", "b", {"name": "c", "remarks": True}, {"name": "k", "kind": "category"}, time="t")
    rows = ["1 234 567,1,Zoe rang,Zoetown,Zoe,well", "?,,1,Zoetown,2021-01-01,ill", "1,1,1,ZOETOWN,2021-01-01,ill"]
    notes = read("\n".join(["a,b,c,k,t,y", *rows]), under, purpose="train").notes
    quoted, plain = (" ".join(sentences(notes, cells)).lower() for cells in (True, False))
    assert (quoted.count("zoe"), quoted.count("234"), quoted.count("missing")) == (4, 2, 1)
    assert "zoe" not in plain
    assert "234" not in plain


_SPELT = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", " ", "-", "\u2212", "(", "<", "over "]),
    st.sampled_from(
        ["5", "0.5", "1,5", "1,234", "1.234", "1 234,5", "1,234.5", "1e3", "-999", "", "n/a", "high", "inf"]
    ),
    st.sampled_from(["", " kg", "%", ")", "-", "+", " lb"]),
)


@given(
    cells=st.lists(_SPELT | st.text("0123456789.,- e", max_size=6), min_size=1, max_size=4),
    keys=st.fixed_dictionaries(
        {"unit": st.sampled_from([None, "kg", "%"]), "limits": st.booleans(), "remarks": st.booleans()},
        optional={"missing": st.just(["-999", "high"]), "decimals": st.just(1)},
    ),
)
@example(cells=["1,234-"], keys={"remarks": True})
def test_a_file_and_a_request_agree_on_every_cell(cells, keys):
    under = contract({"name": "x", "possible": [-19e3, 19]} | keys, "one")
    frame = pd.DataFrame({"x": cells, "one": 1.5})
    asked = check_columns(under, {"x": cells, "one": [1.5] * len(cells)})
    try:
        table = read(frame.to_parquet(), under)
    except DataError:
        assert any("decimals or thousands" in why["x"] for why in asked.problems.values())
    else:
        np.testing.assert_array_equal(table.features.x, asked.columns["x"])
        assert table.problems == asked.problems


@pytest.mark.parametrize(("cell", "number"), [("5 kg", 5), ("(5)", -5), ("80,5", 80.5), ("1.234", 1.234)])
def test_a_request_may_spell_numbers_as_a_file_does(cell, number):
    under = contract({"name": "x", "unit": "kg"})
    assert check_columns(under, {"x": [cell]}).or_refuse()["x"].tolist() == [number]
    assert read(f"x\tz\n{cell}\t1", under).features.x.tolist() == [number]


@pytest.mark.parametrize(
    ("last", "rows"), [("Max,,", 31), ("Mary Smith,,", 31), ("Total,9000,9000", 30), ("From the ward's book,,", 30)]
)
def test_a_last_row_stays_if_it_may_be_a_patient(last, rows):
    lines = "".join(f"P{i},{i},{i % 7}\n" for i in range(30))
    assert len(read(f"id,a,b\n{lines}{last}\n", contract("a", "b")).rows) == rows


def test_a_first_patient_without_measurements_is_no_row_of_units():
    table = read("name,a,b\nAas,refused,not done\nBex,1,2\nCru,3,4\nDov,5,6\n", contract("a", "b"))
    assert table.rows.tolist() == [2, 3, 4, 5] and list(table.problems) == [0]


@pytest.mark.parametrize("cell", [">500", "480 H", "500 or more"])
def test_an_extreme_value_is_no_remark(cell):
    table = read(f"a,b\n1,1\n2,2\nsee notes,3\n{cell},4\n", contract({"name": "a", "remarks": True}, "b"))
    assert list(table.problems) == [3]


@pytest.mark.parametrize("head", ["a ({}),b", "{},\na,b", "a,b\n{},"])
@pytest.mark.parametrize("unit", ["mmol l-1", "mmol·L⁻¹", "SI"])
def test_another_unit_is_refused_wherever_it_stands(head, unit):
    under, text = contract({"name": "a", "unit": "mg/dL"}, "b"), head + "\n5,1\n6,2\n"
    assert len(read(text.format("mg dl-1"), under).rows) == 2
    with pytest.raises(DataError, match="must be in mg/dL"):
        read(text.format(unit), under)
