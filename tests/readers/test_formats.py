import gzip
import io
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest

from evenfold.data.contract import Contract
from evenfold.errors import DataError
from evenfold.readers.table import read_table

SMALL = Contract(
    label={"column": "y", "classes": {"no": [], "yes": []}},
    features=[{"name": "x"}, {"name": "town", "kind": "category"}],
)
FRAME = pd.DataFrame({"x": [1.5, 2, 99], "town": ["Łódź", "Köln", "Köln"], "y": ["no", "yes", "yes"]})
CODED = FRAME.assign(town=[1, 2, 2], y=[0, 1, 1])
LABELS = {"town": {1: "Łódź", 2: "Köln"}, "y": {0: "no", 1: "yes"}}


def assert_is_frame(table, frame=FRAME):
    np.testing.assert_array_equal(table.features.x, frame.x)
    assert (table.features.town.tolist(), table.label.tolist()) == (frame.town.tolist(), frame.y.tolist())


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_value_labels_name_levels_and_classes_and_codes_stay_numbers(tmp_path, write):
    write(CODED, path := tmp_path / "upload", variable_value_labels=LABELS)
    assert_is_frame(read_table(path.read_bytes(), SMALL))
    by_code = Contract(label={"column": "y", "classes": {"a": [0], "b": [1]}}, features=[{"name": "town"}])
    table = read_table(path, by_code)
    assert (table.features.town.tolist(), table.label.tolist()) == ([1, 2, 2], ["a", "b", "b"])
    write(CODED.assign(town=[1, 2, 3]), path, variable_value_labels=LABELS)
    assert read_table(path, SMALL).features.town.tolist() == ["Łódź", "Köln", "3"]
    with pytest.raises(DataError, match="damaged"):
        read_table(path.read_bytes()[:200], SMALL)


def test_declared_missing_values_are_missing(tmp_path):
    gap = FRAME.assign(x=[1.5, 2, np.nan])
    pyreadstat.write_sav(FRAME, path := tmp_path / "upload", missing_ranges={"x": [99]})
    assert_is_frame(read_table(path, SMALL), gap)
    pyreadstat.write_dta(FRAME.assign(x=[1.5, 2.0, "a"]), path, missing_user_values={"x": ["a"]})
    assert_is_frame(read_table(path, SMALL), gap)


def test_sas_transport(tmp_path):
    pyreadstat.write_xport(FRAME, path := tmp_path / "upload")
    assert_is_frame(read_table(path, SMALL))


def test_arff():
    head = "% made\n@RELATION a\n@attribute x real\n@attribute town string\n@attribute y {no,yes}\n"
    head += "@attribute 'seen on' date \"yyyy-MM-dd\"\n@data\n"
    rows = "1.5,'Łódź',no,2021-01-01\n% a remark\n2, Köln, yes,?\n99,Köln,yes,?\n"
    assert_is_frame(read_table((head + rows).encode(), SMALL))
    with pytest.raises(DataError, match="damaged"):
        read_table((head + "1,2\n").encode(), SMALL)


@pytest.mark.parametrize("save", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet])
def test_a_column_outside_the_contract_gives_numbers_or_levels_in_any_format(tmp_path, save):
    save(FRAME.assign(age=[31, None, 7], bed=[1, 2, 3], sex=["male", "Male ", "male"], flag=True), tmp_path / "table")
    table = read_table(tmp_path / "table", SMALL)
    assert table.column("age").fillna(0).tolist() == [31, 0, 7] and table.column("Bed").tolist() == [1, 2, 3]
    assert table.column("sex").tolist() == ["male"] * 3 and table.column("flag").tolist() == ["true"] * 3
    assert table.column("town").equals(table.features["town"]) and table.column("absent") is None


def test_a_stated_encoding_settles_it():
    frame = FRAME.assign(town=["Plzeň", "Třebíč", "Třebíč"])
    content = frame.to_csv(index=False).encode("cp1250")
    assert_is_frame(read_table(content, SMALL, encoding="windows-1250"), frame)
    assert "encoding" in [note.kind for note in read_table(content, SMALL).notes]
    for encoding, cause in (("utf-8", "not all utf-8 text"), ("klingon", "no encoding 'klingon'")):
        with pytest.raises(DataError, match=cause):
            read_table(content, SMALL, encoding=encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    text = "x,town,y\n" + f"1,{'a' * 200},no\n" * 12_000 + "2,Köln,yes\n"
    assert read_table(text.encode(encoding), SMALL).features.town.iloc[-1] == "Köln"


def with_cells(sheet, cells):
    with pd.ExcelWriter(content := io.BytesIO(), engine="openpyxl") as book:
        FRAME.to_excel(book, sheet_name="visits", index=False)
        pd.DataFrame({"a": [1]}).to_excel(book, sheet_name="notes", index=False)
        for cell in cells:
            book.sheets[sheet][cell] = "note"
    return content.getvalue()


@pytest.mark.parametrize("sheet", ["visits", "notes"])
@pytest.mark.parametrize("cells", [["XFD1"], ["CV900000"], ["XFD2", "A1048576"]])
def test_stray_cells_are_left_out_and_named(sheet, cells):
    table = read_table(with_cells(sheet, cells), SMALL)
    assert_is_frame(table)
    assert (cells[0] in " ".join(table.account)) == (sheet == "visits")


def long_text_on_every_row():
    text = pa.DictionaryArray.from_arrays(np.zeros(100_000, "int32"), ["a" * 50_000])
    pyarrow.parquet.write_table(pa.table({"town": text}), content := io.BytesIO(), store_schema=False)
    return content.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        lambda: with_cells("visits", [f"CV{900_000 + i}" for i in range(20)]),
        lambda: gzip.compress(b"1,aaaaaaaaaaaaaaaaaaaaaaaaaa,no\n" * 100_000) * 500,
        lambda: gzip.compress(b"a" * 3_000_000) * 500,
        lambda: b"x,town,y" + b"," * 4000 + b"\n1" * 20_000,
        long_text_on_every_row,
    ],
    ids=["far cells", "gzip", "one line", "one wide line", "parquet"],
)
def test_a_small_file_that_would_take_gigabytes_is_refused_early(make):
    content = make()
    tracemalloc.start()
    with pytest.raises(DataError, match="past the limit"):
        read_table(content, SMALL)
    peak, _ = tracemalloc.get_traced_memory()[1], tracemalloc.stop()
    assert peak < 50e6


def test_an_ods_sheet_is_measured_before_it_is_unpacked():
    FRAME.to_excel(plain := io.BytesIO(), engine="odf", index=False)
    far = '<table:table-row table:number-rows-repeated="900000"><table:table-cell/></table:table-row><table:table-row>'
    far += '<table:table-cell table:number-columns-repeated="99"/><table:table-cell office:value-type="float" '
    far += 'office:value="1"/></table:table-row></table:table>'
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(stray := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</table:table>", far.encode()))
    with pytest.raises(DataError, match="stray cell"):
        read_table(stray.getvalue(), SMALL)
