"""Made traces whose events are known, and a labelled folder of them. They describe no real fetus."""

from pathlib import Path

import numpy as np
import pandas as pd
from support import SMALL_SEARCH, Folder

from evenfold.traces.trace import Trace

CLASSES = ("Normal", "Suspect", "Pathological")


def made_trace(minutes=40, baseline=140, variability=10, events=(), contractions=(), lost=(), rate=4, seed=0):
    """Times are in seconds. An event is (start, length, bpm) or (start, length, bpm, seconds to its peak).

    A contraction is the time of its peak, and a loss is (start, length). `variability` is about the bandwidth.
    """
    rng = np.random.default_rng(seed)
    times = np.arange(round(minutes * 60 * rate)) / rate
    periods, phases = rng.uniform(8, 60, (12, 1)), rng.uniform(0, 2 * np.pi, (12, 1))
    fhr = baseline + variability / 8 * np.sin(2 * np.pi * times / periods + phases).sum(axis=0)
    for start, length, bpm, *onset in events:
        ramp = onset[0] if onset else min(10, length / 2)
        fhr += np.interp(times, [start, start + ramp, start + length - ramp, start + length], [0, bpm, bpm, 0])
    uc = 10 + sum((60 * np.exp(-(((times - peak) / 25) ** 2)) for peak in contractions), np.zeros(len(times)))
    for start, length in lost:
        fhr[(times >= start) & (times < start + length)] = 0
    return Trace(fhr.round(2), uc.round(1), rate)


def made_labour(reading, minutes=40, seed=0):
    """A textbook trace of one of CLASSES."""
    rng = np.random.default_rng(seed)
    peaks = np.arange(100, minutes * 60, rng.uniform(150, 240))
    events, variability = {
        "Normal": ([(peak + 50, 40, rng.uniform(18, 30)) for peak in peaks[:: rng.integers(1, 4)]], (7, 18)),
        "Suspect": ([(peak - 20, rng.uniform(30, 70), -rng.uniform(25, 50)) for peak in peaks[::2]], (5, 14)),
        "Pathological": ([(peak - 10, 110, -rng.uniform(30, 60), 50) for peak in peaks], (3, 8)),
    }[reading]
    lost = [(rng.uniform(0, minutes * 60), rng.uniform(0, 50)) for _ in range(rng.integers(0, 5))]
    return made_trace(minutes, rng.uniform(118, 158), rng.uniform(*variability), events, peaks, lost, seed=seed)


def as_frame(trace):
    return pd.DataFrame({"seconds": np.arange(len(trace.fhr)) / trace.rate, "fhr": trace.fhr, "uc": trace.uc})


def write_trace(trace, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    as_frame(trace).to_csv(path, index=False)
    return path


def as_record(trace):
    """What a request carries."""
    return {"fhr": trace.fhr.tolist(), "uc": trace.uc.tolist(), "rate": trace.rate}


def write_labours(folder: Path, records=45):
    """Write `folder`/traces and a table of labels for them, whose path is returned."""
    rows = []
    for number in range(records):
        reading = CLASSES[number % 3]
        write_trace(made_labour(reading, seed=number), folder / "traces" / f"r{number:03d}.csv")
        rows += [(f"r{number:03d}", start, start + 1800, reading) for start in (0, 600)]
    pd.DataFrame(rows, columns=["record", "start", "end", "reading"]).to_csv(folder / "labels.csv", index=False)
    return folder / "labels.csv"


def trace_project(path: Path):
    """A project on made labours, not yet run, whose model is named `labels`. The traces lie beside it."""
    table = write_labours(path.parent)
    Folder(path.parent).evenfold("init", path.name, "--data", table, "--target", "reading", "--traces", "traces")
    return Folder(path).set(SMALL_SEARCH)
