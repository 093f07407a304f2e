"""The examples on traces: finding the CTU-UHB database, and making a table of labels for it."""

import os
import re
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from ...errors import DataError
from ...files import replacing
from ..traces.files import read_trace
from .download import download

NAME = "ctu-chb-intrapartum-cardiotocography-database-1.0.0"
DATABASE_URL = f"https://www.physionet.org/static/published-projects/ctu-uhb-ctgdb/{NAME}.zip"
READINGS_PAGE = "people.ciirc.cvut.cz/~spilkjir/data.html"
CREDIT = (
    "Chudáček, Spilka, Burša, Janků, Hruban, Huptych and Lhotská (2014), Open access intrapartum CTG database, "
    "BMC Pregnancy and Childbirth 14:16, through PhysioNet. Free for non-commercial use with this citation."
)
READINGS = ("Normal", "Suspect", "Pathological")
OUTCOMES = ("No acidosis", "Acidosis")
ACIDOSIS_PH = 7.05
FEWEST_READERS = 5


def find_example(name: str, raw_dir: Path, table: Path) -> tuple[Path, Path]:
    """The labels of `readings` or `acidosis`, and the folder of traces. Labels that are made go to `table`."""
    raw_dir.mkdir(parents=True, exist_ok=True)  # where the user is told to put the files
    labels = _found(raw_dir, "windows.csv", "readings.csv")
    if name == "readings" and not labels:
        raise DataError(
            f"The obstetricians' readings were not found, and cannot be downloaded. Get them from {READINGS_PAGE}, "
            f"and save them as {raw_dir / 'readings.csv'}, with the columns rec_id, expert_id and eval_step1 to "
            "eval_step3. They are free for non-commercial use."
        )
    folder = _found(raw_dir, "ctu-uhb", NAME) or _fetch_database(raw_dir)
    if name == "readings" and labels and labels.name == "windows.csv":
        return labels, folder
    made = read_windows(labels, folder) if name == "readings" and labels else outcomes(folder)
    with replacing(table) as scratch:
        made.to_csv(scratch, index=False)
    return table, folder


def outcomes(folder: Path) -> pd.DataFrame:
    """A row for each birth. Its window ends with the last heartbeat heard, since records are padded up to the birth."""
    headers = sorted(folder.glob("*.hea"))
    acidosis = [OUTCOMES[_noted(header, "pH") < ACIDOSIS_PH] for header in headers]
    ends = [_bounds(header)[2] for header in headers]
    return pd.DataFrame({"record": [header.stem for header in headers], "end": ends, "outcome": acidosis})


def first_readings(path: Path) -> pd.DataFrame:
    """By record and step, each obstetrician's first reading as a position in READINGS; NaN if there is none."""
    steps = {f"eval_step{step}": step for step in (1, 2, 3)}
    try:
        table = pd.read_csv(path, usecols=["rec_id", "expert_id", *steps], dtype=int)
    except ValueError as error:
        raise DataError(f"{path} is not the obstetricians' readings ({error}).") from None
    table = table.drop_duplicates(["rec_id", "expert_id"]).set_index(["rec_id", "expert_id"]).rename(columns=steps)
    return (table.where(table > 0) - 1).stack().unstack("expert_id").rename_axis(["record", "step"])


def read_windows(readings: Path, folder: Path) -> pd.DataFrame:
    """The two half hours that end the first stage, and the second stage, each with the median reading rounded up."""
    votes = first_readings(readings)
    medians = np.ceil(votes[votes.count(axis=1) >= FEWEST_READERS].median(axis=1))
    rows = []
    for record, of_steps in medians.groupby("record"):
        second_stage, length, last_heard = _bounds(folder / f"{record}.hea")
        split = second_stage if second_stage > 0 else length
        edges = [int(edge) for edge in (max(0, split - 3600), split - 1800, split, last_heard)]
        for (_, step), reading in of_steps.items():
            if edges[step] - edges[step - 1] >= 300:
                rows.append((record, edges[step - 1], edges[step], READINGS[int(reading)]))
    return pd.DataFrame(rows, columns=["record", "start", "end", "reading"])


def _bounds(header: Path) -> tuple[float, float, float]:
    """In seconds: the start of the second stage (or below 0), the record's end, and the end of its signal."""
    trace = read_trace(header).trace
    last = np.flatnonzero(trace.fhr > 0).max(initial=0)
    return _noted(header, "Pos. II.st.") / trace.rate, trace.seconds, (last + 1) / trace.rate


def _noted(header: Path, field: str) -> float:
    if not (found := re.search(rf"^#\s*{re.escape(field)}\s+(-?[\d.]+)", header.read_text("latin-1"), re.MULTILINE)):
        raise DataError(f"{header} does not give {field}, so it is not a record of the CTU-UHB database.")
    return float(found[1])


def _found(raw_dir: Path, *names: str) -> Path | None:
    shared = [Path(folder)] if (folder := os.environ.get("EVENFOLD_DATA")) else []
    places = (root / within / name for root in (raw_dir, *shared) for within in ("", "traces") for name in names)
    return next((place for place in places if place.is_file() or any(place.glob("*.hea"))), None)


def _fetch_database(raw_dir: Path) -> Path:
    """From its archive, which is downloaded unless the user has put it there."""
    archive, folder = raw_dir / f"{NAME}.zip", raw_dir / "ctu-uhb"
    try:
        if not archive.is_file():
            if os.environ.get("EVENFOLD_OFFLINE", "") not in ("", "0"):
                raise DataError("EVENFOLD_OFFLINE forbids a download.")
            download([DATABASE_URL], archive, accept=_check_archive)
    except DataError as error:
        raise DataError(
            f"The CTU-UHB database was not found. {error} Get {DATABASE_URL} and put it in {raw_dir}, or name a "
            "folder that holds ctu-uhb/ in EVENFOLD_DATA. It is free for non-commercial use."
        ) from None
    _check_archive(archive)
    # The folder appears whole or not at all, since a part of it would pass for the database.
    with tempfile.TemporaryDirectory(dir=raw_dir) as scratch, zipfile.ZipFile(archive) as packed:
        packed.extractall(scratch)
        Path(scratch, NAME).rename(folder)
    return folder


def _check_archive(path: Path) -> None:
    with suppress(zipfile.BadZipFile, zlib.error), zipfile.ZipFile(path) as packed:
        if f"{NAME}/1001.hea" in packed.namelist() and packed.testzip() is None:
            return
    raise DataError(f"{NAME}.zip is damaged, or is not the CTU-UHB database.")
