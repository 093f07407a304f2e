import edfio
import numpy as np
import pandas as pd
import pytest
import wfdb
from made_traces import as_frame, made_labour, made_trace

from evenfold.errors import DataError
from evenfold.readers.traces.files import find_traces, read_trace

TRACE = made_trace(2, contractions=[60], lost=[(30, 5)])
FRAME = as_frame(TRACE)
CLOCK = pd.Timestamp("2024-03-01 23:59:30") + pd.to_timedelta(FRAME["seconds"], unit="s")


def read(tmp_path, frame, rate=None, **options):
    frame.to_csv(tmp_path / "bed.csv", index=False, **options)
    return read_trace(tmp_path / "bed.csv", rate)


def assert_is_the_trace(recording):
    assert "at 4 Hz: 2.0 minutes" in recording.notes[0]
    np.testing.assert_allclose([recording.trace.fhr, recording.trace.uc], [TRACE.fhr, TRACE.uc], atol=0.01)


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("time_s", FRAME["seconds"] + 5000),
        ("Time (ms)", FRAME["seconds"] * 1000),
        ("minutes", (FRAME["seconds"] / 60).round(5)),
        ("t", FRAME["seconds"].round(1)),
        ("seconds", FRAME["seconds"] // 1),
        ("timestamp", CLOCK),
        ("Time", CLOCK.dt.strftime("%H:%M:%S.%f")),
        ("Date/Time", CLOCK.dt.strftime("%d/%m/%Y %I:%M:%S %p")),
    ],
)
def test_a_time_column_gives_the_rate(tmp_path, name, times):
    assert_is_the_trace(read(tmp_path, pd.DataFrame({name: times, "FHR (bpm)": TRACE.fhr, "TOCO": TRACE.uc})))


def test_tables_as_people_keep_them(tmp_path):
    assert_is_the_trace(read(tmp_path, FRAME, sep=";", decimal=","))
    assert_is_the_trace(read(tmp_path, FRAME[::-1]))
    assert_is_the_trace(read(tmp_path, FRAME[["fhr", "uc"]], rate=4))
    assert_is_the_trace(read(tmp_path, FRAME.assign(seconds=FRAME.index), rate=4))
    assert_is_the_trace(read(tmp_path, FRAME.rename(columns={"fhr": "FHR2"}).assign(FHR1=0, HR=80, MHR=80)))
    FRAME.to_excel(tmp_path / "bed.xlsx", index=False)
    assert_is_the_trace(read_trace(tmp_path / "bed.xlsx"))


def test_wfdb_and_edf(tmp_path):
    signals = np.c_[TRACE.uc, TRACE.fhr]
    wfdb.wrsamp("bed", 4, ["nd", "bpm"], ["UC", "FHR"], signals, fmt=["16", "16"], write_dir=str(tmp_path))
    edfio.Edf([edfio.EdfSignal(TRACE.fhr, 4, label="FHR"), edfio.EdfSignal(TRACE.uc, 4, label="Toco")]).write(
        tmp_path / "other.edf"
    )
    for name in ("bed.hea", "bed.dat", "bed", "other.edf"):
        assert_is_the_trace(read_trace(tmp_path / name))
    assert find_traces(tmp_path) == {"bed": [tmp_path / "bed.hea"], "other": [tmp_path / "other.edf"]}
    for name in ("bed.dat", "other.edf"):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-101])
        with pytest.raises(DataError, match="cut short"):
            read_trace(tmp_path / name)


def test_a_break_in_time_is_lost_signal(tmp_path):
    recording = read(tmp_path, FRAME.drop(index=range(200, 240)).assign(seconds=lambda rows: rows["seconds"] + 90))
    assert (recording.first_second, recording.trace.seconds) == (90, 120)
    assert np.isnan(recording.trace.fhr[201:240]).all()
    assert (recording.trace.fhr[240:] == TRACE.fhr[240:]).all()


@pytest.mark.parametrize(
    ("frame", "rate", "cause"),
    [
        (FRAME[["fhr"]], None, "rate is unknown"),
        (FRAME, 2, "not the stated 2 Hz"),
        (FRAME.assign(seconds=FRAME["seconds"] * 1000), None, "unit in its name"),
        (FRAME.assign(fhr=FRAME["fhr"] * 100), None, "hundredths"),
        (FRAME.assign(fhr2=150), None, "twins"),
        (FRAME.rename(columns={"fhr": "channel"}), None, "No channel is named"),
        (pd.concat([FRAME, FRAME]), None, "goes back in time in row 482"),
        (FRAME.set_axis([0, 140, 10], axis=1), 4, "no column names"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(tmp_path, frame, rate, cause):
    with pytest.raises(DataError, match=f"bed.csv: .*{cause}"):
        read(tmp_path, frame, rate)


def test_a_count_of_samples_is_not_taken_for_seconds(tmp_path):
    frame = as_frame(made_labour("Normal"))
    assert read(tmp_path, frame[::4]).trace.rate == 1
    with pytest.raises(DataError, match="may count samples"):
        read(tmp_path, frame.assign(seconds=frame.index))


def test_real_exports(shared):
    exports, original = shared / "traces" / "exports", read_trace(shared / "traces" / "ctu-uhb" / "1001.hea").trace
    np.testing.assert_equal(read_trace(exports / "1001_samples_called_seconds.csv", 4).trace.fhr, original.fhr)
    assert read_trace(exports / "lille_01.csv.gz").notes == ["Read FHR1 and TOCO at 4 Hz: 58.4 minutes."]
    for name, cause in (("1001_samples_called_seconds.csv", "count samples"), ("1001_rdsamp_raw_units.txt", "names")):
        with pytest.raises(DataError, match=cause):
            read_trace(exports / name)


def test_a_count_of_samples_shows_in_the_heart_rate_alone(tmp_path):
    frame = as_frame(made_labour("Normal")).drop(columns="uc")
    with pytest.raises(DataError, match="may count samples"):
        read(tmp_path, frame.assign(seconds=frame.index))
    clock = pd.to_datetime(frame.seconds, unit="s").dt.strftime("%H:%M:%S")
    for times in (clock, frame.seconds + 1.7e9):
        assert read(tmp_path, frame.assign(seconds=times)[::4]).trace.rate == 1


@pytest.mark.parametrize("name", ["MHR", "Maternal heart rate (bpm)", "HR"])
def test_a_fetal_channel_that_follows_the_mothers_is_lost_signal(tmp_path, name):
    frame, mother = as_frame(made_trace(20)), made_trace(20, 118, seed=1).fhr
    frame.loc[2400:, "fhr"] = mother[2400:] + 1
    frame.assign(**{name: mother}).to_csv(tmp_path / "bed.csv", index=False)
    fhr = read_trace(tmp_path / "bed.csv").trace.fhr
    assert np.isnan(fhr[2450:]).all() and not np.isnan(fhr[:2350]).any()
