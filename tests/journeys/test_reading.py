"""Reading several files for ingest, and a table with its traces, in this process."""

import pandas as pd
import pytest
from made_traces import made_trace, write_trace
from support import CLASSES, made_table

from evenfold.commands.source import Source
from evenfold.commands.traces import read_with_traces
from evenfold.data.contract import Contract
from evenfold.errors import DataError, SettingsError
from evenfold.files import read_json
from evenfold.project import Project
from evenfold.stages import ingest
from evenfold.stages.outputs import Ingested

CONTRACT = Contract(
    label={"column": "state", "classes": dict.fromkeys(CLASSES, ())},
    group={"column": "patient"},
    time="seen",
    features=[{"name": "pulse"}, {"name": "pressure"}, {"name": "ward", "kind": "category"}],
    consistent=["pulse < 500"],
)
JANUARY = made_table(patients=20).assign(seen="2021-01-15")
# One class only, a patient of January in lower case, a ward in capitals, and no dates.
FEBRUARY = made_table(1, patients=2).assign(patient="p0001", ward="EAST", pulse=[600, *[70] * 9], age=None)


@pytest.fixture
def ingested(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "months").mkdir()
    (tmp_path / "months" / "~$b.xlsx").write_text("a lock file")
    (tmp_path / "months" / "notes.txt").write_text("no table")
    (tmp_path / "contract.yaml").write_text(CONTRACT.to_yaml())
    JANUARY.to_csv("months/a.csv", index=False)
    FEBRUARY.to_excel("months/b.xlsx", index=False)

    def run(source, more=""):
        (tmp_path / "params.yaml").write_text(f"data:\n  contract: contract.yaml\n  source: {source}\n{more}")
        ingest.run(project := Project(tmp_path, tmp_path))
        return Ingested.load(project), read_json(project.work("account/account.json"))

    return run


@pytest.mark.parametrize("source", ["months", "months/?.*", "[months/a.csv, months/b.xlsx, months/../months/a.csv]"])
def test_several_files_make_one_table(ingested, source):
    table, account = ingested(source)
    assert table.rows.file.value_counts().to_dict() == {"a.csv": 100, "b.xlsx": 10}
    assert table.rows.file_row.tolist() == [*range(2, 102), *range(2, 12)]
    assert (table.rows.group.iloc[-1], table.features.ward.iloc[-1]) == ("P0001", "east")
    assert table.rows.time.isna().tolist() == [False] * 100 + [True] * 10
    assert {note.partition(": ")[0] for note in account["notes"]} == {"a.csv", "b.xlsx"}
    assert "rules out 1 training row (row 103)" in " ".join(account["findings"])
    assert "b.xlsx from 102" in account["findings"][-1]


def test_a_test_file_in_the_folder_is_not_trained_on(ingested):
    table, _ = ingested("months", "  test_source: months/b.xlsx")
    assert table.rows.held_out.tolist() == [False] * 100 + [True] * 10


def test_columns_to_compare_with_are_numbers_where_they_can_be(ingested):
    ingested("months", "evaluate: {compare: [age, seen]}")
    side = pd.read_parquet("work/account/subgroups.parquet")
    assert (side.age.dropna().tolist(), side.seen[0]) == (JANUARY.age.tolist(), "2021-01-15")


def test_a_table_that_points_at_traces_is_read_in_the_stated_encoding(tmp_path):
    write_trace(made_trace(), tmp_path / "traces" / "Łódź.csv")
    (tmp_path / "windows.csv").write_text("record\nŁódź\n", encoding="cp852")
    contract = Contract(label=CONTRACT.label, features=[{"name": "rate_mean", "measured": True}])
    source = Source(tmp_path / "windows.csv", encoding="cp852", traces=tmp_path / "traces")
    assert read_with_traces(source, contract, "evenfold").features["rate_mean"][0] == pytest.approx(140, abs=1)


def test_refusals_name_the_file(ingested):
    with pytest.raises(DataError, match="only the class well"):
        ingested('[months/b.xlsx, "log:labelled"]')
    with pytest.raises(SettingsError, match=r"no file .*\.tsv"):
        ingested("months/*.tsv")
    FEBRUARY.drop(columns="pulse").to_csv("months/c.csv")
    with pytest.raises(DataError, match=r"c\.csv: The file lacks 1"):
        ingested("months")
    FEBRUARY.drop(columns="patient").to_csv("months/c.csv")
    with pytest.raises(DataError, match=r"c\.csv does not"):
        ingested("months")
