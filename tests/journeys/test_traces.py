"""From a folder of recordings to a served model."""

import io
import json

import httpx
import numpy as np
import pandas as pd
import pytest
from made_traces import CLASSES, as_record, made_labour, made_trace, write_trace
from support import Folder

from evenfold.commands.champion import champion
from evenfold.commands.predict import predict
from evenfold.commands.source import Source
from evenfold.errors import DataError
from evenfold.project import Project
from evenfold.traces.trace import Trace

RISES = [(start, 40, 25) for start in range(100, 2000, 400)]
PEAKS = range(60, 2400, 200)


def healthy(**changes):
    return made_trace(**{"events": RISES, "contractions": PEAKS} | changes)


def flat_at_the_end():
    trace = healthy()
    trace.fhr[-1200:] = 140
    return trace


@pytest.fixture(scope="module")
def here(trained_on_traces):
    return Project(trained_on_traces.path, trained_on_traces.path)


@pytest.fixture(scope="module")
def model(here):
    return champion(here)


def ask(model, trace):
    answer = model.ask({name: [value] for name, value in as_record(trace).items()})
    return {name: values[0] for name, values in answer.items()}


def test_records_are_the_groups_and_no_place_in_a_trace_is_a_feature(trained_on_traces, model):
    contract = model.card.contract
    assert (contract.group.column, contract.feature_names) == ("record", contract.measures)
    assert trained_on_traces.json("work/split/summary.json")["groups"] == 45
    assert trained_on_traces.json("reports/metrics.json")["balanced_accuracy"] > 0.8


def test_a_healthy_trace_is_normal(model):
    assert ask(model, healthy())["prediction"] == "Normal"


@pytest.mark.parametrize(
    ("trace", "allowed", "reason"),
    [
        (healthy(events=[(1200, 330, -30)]), CLASSES[2:], "over five minutes"),
        (healthy(events=[(2070, 900, -60)]), CLASSES[2:], "over five minutes"),
        (healthy(baseline=96), CLASSES[2:], "under 100 bpm"),
        (healthy(events=[*RISES, (2220, 900, -60)]), CLASSES[1:], "last five minutes"),
        (healthy(events=[*RISES, *((start, 70, -60) for start in (2110, 2210, 2310))]), CLASSES[1:], "last five"),
        (healthy(events=[*RISES, (2290, 900, -80)], lost=[(2350, 50)]), CLASSES[1:], "under 80 bpm"),
        (flat_at_the_end(), CLASSES[1:], "flat"),
        (made_trace(variability=0), CLASSES[1:], "flat"),
        (healthy(events=[*RISES, (2100, 900, 35)]), CLASSES[1:], "last five minutes"),
        (healthy(lost=[(2270, 130)]), CLASSES[1:], "signal was lost"),
        (healthy(lost=[(start, 70) for start in range(0, 2400, 100)]), CLASSES[1:], "signal was lost"),
        (healthy(lost=[(0, 2400)]), [None], "Too little"),
        (healthy(minutes=8, baseline=80), CLASSES[2:], "under 100 bpm"),
        (healthy(minutes=8), [None], "Too little"),
    ],
)
def test_what_is_known_to_be_bad_or_unreadable_is_never_normal(model, trace, allowed, reason):
    answer = ask(model, trace)
    assert answer["prediction"] in allowed
    assert answer["status"] == ("rule" if answer["prediction"] else "not_assessed")
    assert any(reason in warning for warning in answer["warnings"])


def test_a_trace_a_table_and_a_request_give_one_answer(here, model, tmp_path):
    trace = made_labour("Suspect", minutes=35, seed=99)
    file, table, out = write_trace(trace, tmp_path / "new" / "007.csv"), tmp_path / "table.csv", tmp_path / "out.csv"
    predict(here, Source(file), out, None)
    moments = pd.read_csv(out).set_index("end")
    assert list(moments.index) == list(range(600, 2101, 60))

    table.write_text("record,end\n7,1200\n007.csv,\nabsent,\n")
    predict(here, Source(table, traces=file.parent), out, None)
    rows = pd.read_csv(out)
    asked = [ask(model, Trace(trace.fhr[:end], trace.uc[:end], 4))["probability_Suspect"] for end in (4800, None)]
    for found in (rows["probability_Suspect"][:2], moments["probability_Suspect"][[1200, 2100]]):
        np.testing.assert_allclose(found, np.array(asked, float))
    assert not np.isnan(asked[1])
    assert "No trace is named 'absent'" in rows["error"][2]
    with pytest.raises(DataError, match="--traces"):
        predict(here, Source(table), out, None)


def test_a_model_of_tables_refuses_traces(trained, tmp_path):
    file = write_trace(healthy(), tmp_path / "bed.csv")
    assert "takes no measure" in trained.evenfold("predict", file, "--traces", tmp_path, status="fails")


def test_mlflow_serves_raw_samples(trained_on_traces, model):
    trace = made_labour("Normal", seed=99)
    whole = {"fhr": [None, *(round(rate) for rate in trace.fhr)], "rate": 4}
    with trained_on_traces.mlflow_serving("models:/labels@champion") as url:

        def post(*records):
            return httpx.post(f"{url}/invocations", json={"dataframe_records": records}, trust_env=False, timeout=60)

        served, other = post(as_record(trace), whole).json()["predictions"]
        refused = post({"fhr": [14000] * 9, "rate": 4})
    assert served == json.loads(json.dumps(ask(model, trace)))
    assert other["measures"]["baseline"] == pytest.approx(served["measures"]["baseline"], abs=1)
    assert refused.status_code == 400 and "hundredths" in refused.text


def test_the_trace_command_needs_no_project(tmp_path):
    write_trace(healthy(baseline=125), tmp_path / "ward" / "a.csv")
    (tmp_path / "ward" / "notes.txt").write_text("bed,nurse\n1,on call\n")
    said = Folder(tmp_path).evenfold("trace", "ward/a.csv", "--plot", "a.png")
    assert "at 4 Hz: 40.0 minutes" in said and "Baseline heart rate" in said
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    said = Folder(tmp_path).evenfold("trace", "ward")
    [row] = pd.read_csv(io.StringIO(said), nrows=1).to_dict("records")
    assert (row["record"], row["end"], round(row["baseline"])) == ("a", 2400, 125)
    assert "Left out notes.txt" in said
