import functools
import http.server
import shutil
import threading

import numpy as np
import pandas as pd
import pytest
import wfdb
from made_traces import made_trace, write_labours, write_trace

from evenfold.errors import DataError
from evenfold.profiling.draft import infer_contract
from evenfold.profiling.traces import example_contract
from evenfold.readers.examples import traces as trace_examples
from evenfold.readers.examples.traces import NAME, find_example, read_windows
from evenfold.readers.table import read_table
from evenfold.readers.traces.windows import TraceFolder

CONTRACT = example_contract("readings")


def test_only_changed_traces_are_measured_again(tmp_path):
    labels = write_labours(tmp_path, records=3)

    def ingest():
        traces = TraceFolder.at(tmp_path / "traces", cache=tmp_path / "cache")
        return read_table(labels, CONTRACT, traces=traces).features, traces.measured

    (first, measured), (second, again) = ingest(), ingest()
    assert (measured, again) == (3, 0) and first.equals(second)
    write_trace(made_trace(baseline=105), tmp_path / "traces" / "r001.csv")
    third, measured = ingest()
    assert measured == 1 and list(third["baseline"].round() == 105) == [0, 0, 1, 1, 0, 0]


def test_other_columns_are_features_and_a_named_patient_is_the_group(tmp_path):
    labels = write_labours(tmp_path, records=12)
    table = pd.read_csv(labels).assign(
        weeks=np.repeat([38, 39, 40, 41], 6), baseline=0, start=lambda t: t["end"] - 1200
    )
    table.to_csv(labels, index=False)
    contract, _ = infer_contract(labels, "reading", traces=True)
    assert [name for name in contract.feature_names if name not in contract.measures] == ["weeks"]
    assert (contract.group.column, contract.trace_minutes) == ("record", 20)
    assert read_table(labels, contract, traces=TraceFolder.at(tmp_path / "traces")).features["baseline"].min() > 100
    table.assign(patient=[f"P{row // 4}" for row in table.index]).to_csv(labels, index=False)
    assert infer_contract(labels, "reading", traces=True)[0].group.column == "patient"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("record,end,reading\nr000,9600,Normal", "does not lie within"),
        ("record,start,end,reading\nr000,900,600,Normal", "does not lie within"),
        ("record,end (min),reading\nr000,30,Normal", "must be in seconds"),
        ("record,reading\nr000,Normal\nr009,Suspect", "Row 3: No trace is named 'r009'"),
        ("file,reading\nr000,Normal", "needs a column record"),
    ],
)
def test_a_row_that_points_nowhere_is_refused(tmp_path, text, cause):
    write_labours(tmp_path, records=1).write_text(text)
    with pytest.raises(DataError, match=cause):
        read_table(tmp_path / "labels.csv", CONTRACT, traces=TraceFolder.at(tmp_path / "traces"))


def test_the_examples_download_the_database_and_say_where_the_readings_are(tmp_path, monkeypatch):
    (site := tmp_path / "site" / NAME).mkdir(parents=True)
    trace, raw, table = made_trace(75, lost=[(4200, 300)]), tmp_path / "raw", tmp_path / "table.csv"
    for record, ph in (("1001", 7.05), ("1002", 7.04)):
        signals, comments = np.c_[trace.fhr, trace.uc], [f"pH {ph}", "Pos. II.st. 14400"]
        wfdb.wrsamp(record, 4, ["bpm", "nd"], ["FHR", "UC"], signals, fmt=["16"] * 2, comments=comments, write_dir=site)
    shutil.make_archive(site.parent / "ctu", "zip", site.parent, NAME)
    monkeypatch.delenv("EVENFOLD_DATA", raising=False)
    with pytest.raises(DataError, match=r"physionet.*non-commercial"):
        find_example("acidosis", raw, table)

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parent)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setattr(trace_examples, "DATABASE_URL", f"http://127.0.0.1:{server.server_port}/ctu.zip")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("EVENFOLD_OFFLINE")
        assert find_example("acidosis", raw, table) == (table, raw / "ctu-uhb")
    assert pd.read_csv(table).to_numpy().tolist() == [[1001, 4200, "No acidosis"], [1002, 4200, "Acidosis"]]

    with pytest.raises(DataError, match="spilkjir"):
        find_example("readings", raw, table)
    votes = [f"1001,{expert},1,{1 + expert % 2},{3 if expert < 4 else -1}" for expert in range(6)]
    (raw / "readings.csv").write_text("\n".join(["rec_id,expert_id,eval_step1,eval_step2,eval_step3", *votes]))
    find_example("readings", raw, table)
    assert pd.read_csv(table).to_numpy().tolist() == [[1001, 0, 1800, "Normal"], [1001, 1800, 3600, "Suspect"]]


def test_the_real_readings_give_the_published_windows(shared):
    folder = shared / "traces"
    made = read_windows(folder / "readings.csv", folder / "ctu-uhb")
    pd.testing.assert_frame_equal(made, pd.read_csv(folder / "windows.csv"))


def test_a_measured_percentage_may_stay_under_one(tmp_path):
    write_trace(made_trace(lost=[(700, 6)]), tmp_path / "r.csv")
    pd.DataFrame({"record": "r", "end": [900, 1200, 1500, 1800]}).to_csv(tmp_path / "asked.txt", index=False)
    traces = TraceFolder({"r": [tmp_path / "r.csv"]}, None)
    table = read_table(tmp_path / "asked.txt", CONTRACT, purpose="predict", traces=traces)
    assert table.features["signal_loss"].between(0.1, 1).all()
