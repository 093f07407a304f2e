import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenfold.data.contract import Contract
from evenfold.errors import DataError
from evenfold.readers.contracts import load_contract
from evenfold.readers.examples.ctg import synthetic_ctg
from evenfold.readers.limits import Limits
from evenfold.readers.table import read_table

CTG = load_contract("ctg")
MADE = synthetic_ctg(patients=12)
NAMES = CTG.feature_names
CLASSES = [CTG.classes[code - 1] for code in MADE.NSP]
RATES = ["AC", "FM", "UC", "DL", "DS", "DP"]
SMALL = Contract(
    label={"column": "y", "classes": {"no": [], "yes": []}},
    features=[{"name": "x"}, {"name": "town", "kind": "category"}],
)


def csv(frame=MADE, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "upload"

    def read(content, contract=CTG, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, contract, **options)

    return read


def assert_is_made(table):
    np.testing.assert_array_equal(table.features, MADE[NAMES])
    assert table.label.tolist() == CLASSES
    assert not table.problems


def edited(row, column, value, frame=MADE):
    frame = frame.astype({column: object})
    frame.loc[row, column] = value
    return frame


@given(
    dialect=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("|", "."), (",", ","), (" ", ".")]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    order=st.permutations(list(MADE.columns)),
    case=st.sampled_from([str, str.lower, str.upper]),
    index=st.booleans(),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_every_dialect_gives_the_same_table(read, dialect, end, encoding, order, case, index, pack):
    frame = MADE[order].rename(columns=case).assign(ward="Zürich")
    index &= dialect[0] != " "
    text = csv(frame, sep=dialect[0], decimal=dialect[1], lineterminator=end, index=index)
    table = read(pack(text.encode(encoding)))
    assert_is_made(table)
    assert table.group.nunique() == 12
    assert set(table.extras.ward) == {"Zürich"}


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "parquet"])
def test_binary_formats_are_told_by_content(read, tmp_path, suffix):
    path, few = tmp_path / f"table.{suffix}", MADE.head(25)
    few.to_parquet(path) if suffix == "parquet" else few.to_excel(path, index=False)
    np.testing.assert_array_equal(read(path.read_bytes(), purpose="predict").features, few[NAMES])


def test_parquet_types(read):
    frame = pd.DataFrame(
        {
            "x": pd.array([1, None, 3], dtype="Int64"),
            "town": pd.Categorical(["a", None, "b"]),
            "y": ["no", "yes", "no"],
            "id": pd.array([2**60 + 1, None, 3], dtype="Int64"),
            "tags": [["p"], [], ["q"]],
        }
    )
    table = read(frame.to_parquet(), SMALL, purpose="predict")
    assert table.features.dropna().to_numpy().tolist() == [[1, "a"], [3, "b"]]
    assert (list(table.problems), table.extras.id[0]) == ([1], 2**60 + 1)
    nested = read(frame.assign(x=frame.tags).to_parquet(), SMALL, purpose="predict")
    assert "nested" in nested.problems[0]["x"]


def test_sheets_that_fit_equally_need_a_choice(read, tmp_path):
    path = tmp_path / "two.xlsx"
    with pd.ExcelWriter(path) as workbook:
        MADE.head(3).to_excel(workbook, sheet_name="spring")
        MADE.head(2).to_excel(workbook, sheet_name="autumn", startrow=4, startcol=2)
    with pytest.raises(DataError, match=r"'spring', 'autumn'.*data\.sheet"):
        read_table(path, CTG, purpose="predict")
    assert read_table(path, CTG, purpose="predict", sheet="autumn").rows.tolist() == [6, 7]


@given(blanks=st.sets(st.integers(1, len(MADE)), max_size=4), ragged=st.booleans())
def test_row_numbers_are_the_spreadsheets(read, blanks, ragged):
    lines = csv(MADE.assign(note="two\nlines"), lineterminator="\r\n").split("\r\n")[:-1]
    for position in sorted(blanks, reverse=True):
        lines.insert(position, "")
    lines = ["Ward export, 2024", "", *lines, *(["Source: the ward"] if ragged else [])]
    table = read("\n".join(lines))
    assert_is_made(table)
    assert table.rows.tolist() == [i + 1 for i, line in enumerate(lines) if line.startswith("S0")]
    assert "Left out rows 1-2: above the column names." in table.account


@pytest.mark.parametrize("purpose", ["train", "predict"])
def test_rows_that_are_not_data_are_left_out_and_named(read, purpose):
    header, *lines = csv().splitlines()
    sums = MADE.drop(columns="FileName").sum().round(6)
    highs = "," + ",".join(map(str, MADE[NAMES].max())) + ","
    units = ",bpm" + ",-" * 21
    rows = [header, units, *lines[:5], header, *lines[5:], "Total," + ",".join(map(str, sums)), highs]
    table = read("\n".join(rows), purpose=purpose)
    assert_is_made(table)
    said = " ".join(table.account)
    assert "row 2: units" in said
    assert "row 8: the column names again" in said
    assert f"rows {len(rows) - 1}-{len(rows)}: a summary" in said


@given(kept=st.sets(st.sampled_from(NAMES), min_size=1), row=st.integers(0, len(MADE) - 1))
def test_a_last_row_with_gaps_is_still_a_row(read, kept, row):
    frame = pd.concat([MADE[NAMES], MADE.loc[[row], sorted(kept)]])
    assert len(read(csv(frame), purpose="predict").rows) == len(MADE) + 1


def test_a_person_called_max_is_not_a_summary(read):
    frame = edited(len(MADE) - 1, "FileName", "Max")
    assert_is_made(read(csv(frame), purpose="predict"))


def test_one_pasted_row(read):
    table = read(csv(MADE.head(1).assign(NSP=None), sep="\t", decimal=",").strip(), purpose="predict")
    np.testing.assert_array_equal(table.features, MADE[NAMES].head(1))
    assert table.label is None
    assert not table.problems


def test_row_names_without_a_header_do_not_shift_the_columns(read):
    assert_is_made(read(csv(MADE.set_axis(MADE.index + 1), index=True).removeprefix(",")))


def test_counts_become_rates_or_are_refused(read):
    counts = MADE.assign(**(MADE[RATES] * 1000).round(), B=0, E=0, b=200, e=1200)
    assert_is_made(read(csv(counts)))
    assert_is_made(read(csv(counts, header=[name.upper() for name in counts])))
    assert_is_made(read(csv(pd.concat([counts[RATES], MADE], axis=1))))
    with pytest.raises(DataError, match="counts in AC"):
        read(csv(counts.drop(columns=["b", "e"])), purpose="predict")
    assert list(read(csv(edited(3, "AC", 0.004, counts)), purpose="predict").problems) == [3]


@pytest.mark.parametrize(("column", "value"), [("LB", 1200), ("LB", "high"), ("AC", 4), ("Min", "inf")])
def test_a_bad_cell_stops_training_but_costs_one_prediction(read, column, value):
    text = csv(edited(4, column, value))
    with pytest.raises(DataError, match=f"Row 6: {column} = '?{value}"):
        read(text)
    table = read(text, purpose="predict")
    assert {row: list(faults) for row, faults in table.problems.items()} == {4: [column]}
    assert len(table.rows) == len(MADE)


@pytest.mark.parametrize("damage", [lambda line: line + ",7", lambda line: line.rsplit(",", 2)[0]])
def test_a_line_with_too_many_or_few_fields_is_not_scored(read, damage):
    lines = csv().splitlines()
    lines[120] = damage(lines[120])
    assert list(read("\n".join(lines), purpose="predict").problems) == [119]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (csv(MADE.head(0)), "no rows"),
        (bytes(range(256)) * 4, "not a table"),
        (gzip.compress(csv().encode())[:300], "damaged"),
        (b"PAR1 cut short", "damaged"),
        ("Date,Price\n2024-01-01,3\n", "none of the contract's columns"),
        (csv(MADE.drop(columns=["Min", "Max"])), "lacks 2 .* Min, Max"),
        (csv(MADE.drop(columns="NSP")), "label column NSP"),
        (csv(MADE.assign(NSP=MADE.NSP - 1)), r"'0'.*label\.classes"),
        (csv(MADE.assign(NSP=1)), "only the class Normal"),
        (csv(MADE.assign(LB=MADE.LB / 200)), "standardised"),
        (csv(pd.concat([MADE, MADE.LB + 1], axis=1)), "could each be LB"),
        (csv(MADE.assign(baseline=60)), "could each be LB"),
        (csv().replace("\nS", '\n"S', 1), "Row 2 has a quotation mark"),
        (csv(MADE.assign(FileName=MADE.FileName.mask(MADE.FileName.duplicated()))), "Fill it in"),
    ],
    ids=lambda value: value[:20] if len(value) < 40 else "file",
)
def test_refusals_name_the_cause(read, content, cause):
    with pytest.raises(DataError, match=cause):
        read(content)


def test_labels_in_any_spelling_and_rows_that_cannot_teach(read):
    spelt = MADE.NSP.map({1: " normal", 2: "2.0", 3: "p"})
    assert_is_made(read(csv(MADE.assign(NSP=spelt))))
    frame = edited(0, "NSP", None)
    frame.loc[2, NAMES] = np.nan
    table = read(csv(frame))
    assert table.rows[:2].tolist() == [3, 5]
    assert table.label.tolist() == [CLASSES[1], *CLASSES[3:]]
    assert len(table.group) == len(table.features) == len(table.extras)
    assert read(csv(MADE.assign(NSP=MADE.NSP - 1)), purpose="predict").label is None


def test_groups(read):
    frame = MADE.assign(FileName=np.resize(["Ab_1.txt", "ab_12.txt", "S0001.dsp", "S0002.dsp"], len(MADE)))
    table = read(csv(edited(4, "FileName", None, frame)))
    assert table.group[:5].tolist() == ["ab", "ab", "s0001", "s0002", "(blank)"]
    assert table.ids == ["FileName"]
    assert "Ab_" not in " ".join(table.account)
    written = read(csv(MADE[NAMES].assign(label=CLASSES, group=np.resize(["p1", "p2"], len(MADE)))))
    assert set(written.group) == {"p1", "p2"}


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["0,5", "1,234"], [0.5, 1.234]),
        (["1\xa0234\xa0567,5", "\u22122"], [1234567.5, -2]),
        (["(3.5)", "4-"], [-3.5, -4]),
    ],
)
def test_number_spellings(read, cells, numbers):
    assert read(f"x;town;y\n{cells[0]};a;no\n{cells[1]};b;yes", SMALL).features.x.tolist() == numbers


@pytest.mark.parametrize(("cell", "settled"), [("1,234", 1.234), ("1.234", 1234)])
def test_an_ambiguous_mark_is_not_guessed(read, cell, settled):
    text = f"x;town;y\n{cell};a;no\n7;b;yes"
    with pytest.raises(DataError, match="decimal_mark"):
        read(text, SMALL)
    assert read(text, SMALL.model_copy(update={"decimal_mark": ","})).features.x[0] == settled


@pytest.mark.parametrize(
    ("town", "encoding"),
    [("\u2212", "utf-8"), ("São Paulo", "cp1252"), ("µg °C", "cp1252"), ("Великий Новгород", "cp1251")],
)
def test_text_keeps_its_letters(read, town, encoding):
    text = "id,x,town,y\n" + f"007,1.5,{town},no\n008,2,None,yes\n" * 30
    table = read(text.encode(encoding), SMALL)
    assert table.features.town[:2].tolist() == [town, "None"]
    assert table.extras.id[0] == "007"


@pytest.mark.parametrize("name", ["ü", "≥5", "½"])
def test_one_odd_letter_in_utf_8_is_not_taken_for_another_script(read, name):
    table = read(f"x,town,y,{name}\n" + "1,a,no,2\n2,b,yes,2\n" * 150, SMALL)
    assert name in table.extras


@pytest.mark.parametrize("limit", ["bytes", "rows", "columns", "cells"])
def test_limits(read, limit):
    packed = gzip.compress(csv().encode())
    with pytest.raises(DataError, match="past the limit"):
        read(packed, limits=Limits(**{limit: len(packed) + 1 if limit == "bytes" else 10}))


def test_a_zip_that_is_no_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("table.csv", csv())
    with pytest.raises(DataError, match="Unpack it"):
        read_table(tmp_path / "data.zip", CTG)


@given(st.text('xy1.,;"\n\r\t -?é', max_size=60), st.sampled_from(["train", "predict"]))
def test_any_text_is_read_or_refused_without_a_crash(read, text, purpose):
    try:
        table = read("x,town,y\n" + text, SMALL, purpose=purpose)
    except DataError:
        return
    assert len(table.features) == len(table.rows) == len(table.extras)
