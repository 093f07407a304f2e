"""A model that reads traces: over REST, on the strip and in the ward."""

import json
import os
import re
import shutil
from operator import itemgetter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import wfdb
from hypothesis import given
from hypothesis import strategies as st
from made_traces import as_frame, as_record, made_labour, made_trace, write_trace
from playwright.sync_api import expect
from support import wait_until

from evenfold.commands.replay import replay
from evenfold.errors import DataError
from evenfold.readers.traces.files import read_trace
from evenfold.web.beds import read_latest
from evenfold.web.ward import SECONDS_OF_SILENCE, SECONDS_TO_EXPIRE, SECONDS_TO_FORGET, Ward

NORMAL, SLOW, SHORT = made_labour("Normal", seed=3), made_trace(baseline=85), made_trace(minutes=5)
# Firefox copies the page for printing as soon as the event has been handled.
INKED_SHEETS = """() => {
  dispatchEvent(new Event("beforeprint"));
  const pixels = (sheet) => sheet.getContext("2d").getImageData(0, 0, sheet.width, sheet.height).data;
  return [...document.querySelectorAll("#sheets canvas")].map((sheet) => pixels(sheet).some(Boolean));
}"""


@pytest.fixture(scope="module")
def ward(trained_on_traces, tmp_path_factory, serving):
    project = trained_on_traces.copy_to(tmp_path_factory.mktemp("ward") / "project")
    (project.path / "beds").mkdir()
    with serving(project, "--watch", "beds", "--log") as server:
        yield server


def ask(server, **body):
    return server.client.post("/invocations", json=body).raise_for_status().json()["predictions"]


def test_raw_samples_over_rest(ward):
    records = [as_record(NORMAL) | {"case_id": "rest-1"}, {"fhr": SLOW.fhr.tolist(), "rate": 4}, as_record(SHORT)]
    answers = ask(ward, dataframe_records=records)
    assert [(each["status"], each["prediction"]) for each in answers] == [
        ("assessed", "Normal"),
        ("rule", "Pathological"),
        ("not_assessed", None),
    ]
    assert ask(ward, inputs=records[0]) == ask(ward, instances=records[:1])
    inputs = json.loads(ward.logged("rest-1")["inputs"][0])
    assert "fhr" not in inputs and inputs["baseline"] == answers[0]["measures"]["baseline"]
    refused = ward.client.post("/invocations", json={"instances": [{"fhr": [140, 141]}]})
    assert refused.status_code == 400 and "rate" in refused.text
    operation = ward.client.get("/openapi.json").json()["paths"]["/invocations"]["post"]
    assert "measures" in ask(ward, **operation["requestBody"]["content"]["application/json"]["example"])[0]


def upload(server, *paths):
    lines = [[(path.name, path.stat().st_size) for path in paths], {}]
    body = "".join(json.dumps(line) + "\n" for line in lines).encode() + b"".join(map(Path.read_bytes, paths))
    return server.client.post("/page/trace", content=body).json()


def test_a_strip_has_the_marks_and_the_answers_of_rest(ward, tmp_path):
    trace = made_trace(20, events=[(300, 40, 25), (700, 60, -40)], contractions=[720], lost=[(1000, 30)])
    signals = np.column_stack([trace.fhr, trace.uc])
    wfdb.wrsamp("1", 4, ["bpm", "nd"], ["FHR", "UC"], signals, fmt=["16"] * 2, write_dir=str(tmp_path))
    assert ".dat file" in upload(ward, tmp_path / "1.hea")["message"]
    strip = upload(ward, tmp_path / "1.dat", tmp_path / "1.hea")
    starts = {event["kind"]: event["start"] for event in strip["events"]}
    assert starts == pytest.approx({"acceleration": 300, "deceleration": 700, "contraction": 685, "lost": 1000}, abs=20)

    moments = upload(ward, write_trace(trace, tmp_path / "1.csv"))["moments"]
    answers = ask(ward, instances=[as_record(trace) | {"end": moment["time"]} for moment in moments])
    assert len(moments) == 11
    ours, theirs = ([each["probability_Normal"] for each in side] for side in (moments, answers))
    assert ours == pytest.approx(theirs) and any(ours)


def test_a_long_trace_is_drawn_whole_as_an_upload_and_by_its_end_as_a_bed(ward, tmp_path):
    path = write_trace(made_labour("Suspect", minutes=7 * 60 + 0.5), tmp_path / "long.csv")
    whole = upload(ward, path)
    shutil.copy(path, ward.project.path / "beds/1.csv")
    wait_until(lambda: ward.client.get("/page/ward").json()["beds"])
    latest = ward.client.post("/page/bed", content="1.csv").json()
    assert (whole["start"], latest["start"], latest["end"]) == (0, 5 * 3600, whole["end"])
    facts = itemgetter("time", "values", "status", "prediction")
    assert list(map(facts, latest["moments"])) == list(map(facts, whole["moments"][-121:]))


def test_an_upload_is_a_strip_that_pans_explains_and_prints_at_phone_width(ward, tab):
    def choose(frame):
        file = {"name": "labour.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
        tab.get_by_label("Choose a recording").set_input_files(file)

    tab.set_viewport_size({"width": 360, "height": 740})
    tab.goto(f"{ward.url}#trace")
    expect(tab.get_by_text("Choose a recording")).to_be_visible()
    frame = as_frame(NORMAL)
    frame.loc[frame["seconds"] > 33 * 60, "fhr"] = 70
    choose(frame.drop(columns="seconds"))
    expect(tab.locator("#trace-error")).to_contain_text("rate is unknown")
    expect(tab.locator("#trace-error")).not_to_contain_text("--")
    tab.get_by_label("Case number of").fill("strip-1")
    tab.get_by_label("Samples a second").fill("4")
    tab.keyboard.press("Enter")
    result = tab.locator("#moment-result")
    expect(result.locator(".verdict")).to_contain_text(re.compile("at 0:40Pathological.*Clinical rule"))
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert len(ward.logged("strip-1")) == 1

    # 30 minutes are 30 cm along the paper, after its margin.
    tab.locator("#paper").evaluate("paper => paper.scrollLeft = 28 * 96 / 2.54")
    tab.locator("#chart").click(position={"x": 34 + 1.9 * 96 / 2.54, "y": 100})
    expect(result.locator(".verdict")).to_contain_text("at 0:30Normal")
    expect(tab.locator("#highlights button")).to_have_text(["Latest, 0:40 Pathological"])
    expect(result.locator(".drivers")).to_be_visible()
    expect(tab.locator("#moment-measures")).to_contain_text("Baseline heart rate")
    assert len(re.findall(rb"/MediaBox \[0 0 792 612\]", tab.pdf(prefer_css_page_size=True))) == 2  # sheets lying down
    assert tab.evaluate(INKED_SHEETS) == [True, True]

    choose(as_frame(made_trace(70, events=[(900, 420, -70)])))
    tab.get_by_role("button", name=re.compile("Earlier.*Pathological")).click()
    expect(result.locator(".verdict")).to_contain_text("Pathological")
    expect(tab.locator("#highlights button").first).not_to_contain_text("Pathological")

    choose(frame.rename(columns={"fhr": "pulse"}))
    expect(tab.locator("#trace-error")).to_contain_text("heart rate")
    expect(result).to_be_hidden()


def test_the_ward_lists_beds_by_urgency_and_marks_what_has_stopped(ward, tab):
    folder = ward.project.path / "beds"
    beds = {"1": NORMAL, "2": SHORT, "<i>": SLOW}

    def growing(name, state):
        """Each look adds a sample to each bed, as a monitor would."""
        for bed, trace in beds.items():
            with (folder / f"{bed}.csv").open("a") as file:
                file.write(f"{trace.seconds + next(ticks) / 1000},{trace.fhr[-1]},10\n")
        return tab.locator(".bed", has=tab.get_by_role("button", name=name)).locator("h2").all_inner_texts() == [state]

    ticks = iter(range(10**6))
    for name, trace in beds.items():
        write_trace(trace, folder / f"{name}.csv")
    write_trace(NORMAL, old := folder.parent / "old.csv")
    os.utime(old, (0, 0))
    old.rename(folder / "old.csv")
    tab.goto(ward.url)
    wait_until(lambda: growing("1", "Normal") and growing("<i>", "Pathological") and growing("2", "Not assessed"))
    expect(tab.locator(".bed button")).to_have_text(["<i>", "2", "old", "1"])
    expect(tab.locator(".bed").nth(2)).to_contain_text("No data")
    expect(tab.locator(".bed").nth(2)).not_to_contain_text("Normal")
    assert set(ward.logged("<i>@")["source"]) == {"ward"}

    beds["1"] = SLOW
    write_trace(SLOW, folder / "1.csv")
    wait_until(lambda: growing("1", "Pathological"))
    tab.get_by_role("button", name="old").click()
    expect(tab.locator("#strip-title")).to_have_text("old")
    expect(tab.locator("#bed-alarm")).to_contain_text("not the present state")

    tab.go_back()
    server = psutil.Process(ward.pid)
    server.suspend()
    try:
        expect(tab.locator("#ward-alarm")).to_contain_text("The server does not answer")
        expect(tab.locator(".bed h2")).to_have_text(["Not known"] * 4)
    finally:
        server.resume()
    expect(tab.locator("#ward-alarm")).to_be_hidden()


def test_a_bed_stops_expires_starts_anew_and_is_forgotten(tmp_path):
    ward = Ward(SimpleNamespace(new_lane=lambda: None), tmp_path, None)
    path = write_trace(NORMAL, tmp_path / "1.csv")
    ward.look(0)
    bed = ward.beds["1.csv"]
    bed.assessed = 0
    write_trace(NORMAL, path)  # saved again, with nothing new
    ward.look(SECONDS_OF_SILENCE)
    assert bed.state(SECONDS_OF_SILENCE + 1) == "stopped"
    path.write_text(path.read_text() + "2400,14")
    ward.look(SECONDS_TO_EXPIRE)
    assert [bed.state(SECONDS_TO_EXPIRE + late) for late in (0, 1)] == ["live", "waiting"]
    write_trace(made_trace(50), path)
    ward.look(40)
    assert ward.beds["1.csv"] is not bed
    path.unlink()
    ward.look(60)
    assert ward.beds["1.csv"].state(60) == "stopped"
    ward.look(40 + SECONDS_TO_FORGET)
    assert not ward.beds


@given(cut=st.integers(0, 60), ending=st.sampled_from(["\n", "\r\n"]), seconds=st.integers(5, 400))
def test_the_latest_stretch_is_the_end_of_the_complete_lines(tmp_path_factory, cut, ending, seconds):
    trace, path = made_trace(5, rate=8), tmp_path_factory.getbasetemp() / "growing.csv"
    text = f"Bed 4{ending}" + as_frame(trace).to_csv(index=False, lineterminator=ending)
    path.write_text(text := text[: len(text) - cut], newline="")
    complete = trace.fhr[: len(re.findall(r"\r\n?|\n", text)) - 2]
    latest = read_latest(path, seconds, None).trace
    assert latest.seconds >= min(seconds, len(complete) / 8)
    np.testing.assert_array_equal(latest.fhr, complete[-len(latest.fhr) :])


def test_a_replay_writes_each_recording_whole_and_overwrites_no_other_file(tmp_path):
    source = write_trace(NORMAL, tmp_path / "recordings/bed-1.csv").parent
    (source / "notes.txt").write_text("No trace.")
    said = []
    replay(source, tmp_path / "ward", 8, 10_000, 30, None, said.append)
    assert [path.name for path in (tmp_path / "ward").glob("*.csv")] == ["bed-1.csv"] and "notes.txt" in said[0]
    np.testing.assert_array_equal(read_trace(tmp_path / "ward/bed-1.csv").trace.fhr, NORMAL.fhr)
    with pytest.raises(DataError, match="holds other files"):
        replay(source, source, 8, 1, 30, None, said.append)
