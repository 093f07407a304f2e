"""The CTG example: finding the public workbook, and a made table to stand in for it."""

import os
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

from ...errors import DataError
from ..contracts import load_contract
from ..table import read_table
from .download import download

CTG_URLS = (
    "https://archive.ics.uci.edu/static/public/193/cardiotocography.zip",
    "https://archive.ics.uci.edu/ml/machine-learning-databases/00193/CTG.xls",
)
CTG_CLASS_SIZES = {"Normal": 1655, "Suspect": 295, "Pathological": 176}
CTG_PATIENTS = 176


def find_ctg(raw_dir: Path) -> Path | None:
    """The workbook from `raw_dir`, from $EVENFOLD_DATA or from UCI; None, and a note why, where it is not to be had."""
    local = raw_dir / "CTG.xls"
    shared = os.environ.get("EVENFOLD_DATA")
    for path in (local, *([Path(shared) / "ctg" / "CTG.xls"] if shared else [])):
        if path.is_file():
            return path
    raw_dir.mkdir(parents=True, exist_ok=True)  # where the user is told to put it
    try:
        if _is_set("EVENFOLD_OFFLINE"):
            raise DataError(f"{local.name} was not downloaded, because EVENFOLD_OFFLINE is set.")
        download(CTG_URLS, local, _unpack_and_verify)
    except DataError as error:
        if _is_set("EVENFOLD_NO_DEMO"):
            raise DataError(f"{error} Put the workbook at {local}: EVENFOLD_NO_DEMO forbids the demo.") from None
        print(error, file=sys.stderr)
        return None
    return local


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "") not in ("", "0")


def _unpack_and_verify(path: Path) -> None:
    if zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as archive:
                workbook = archive.read("CTG.xls")
        except (KeyError, zipfile.BadZipFile, zlib.error):
            raise DataError("The archive holds no readable CTG.xls.") from None
        path.write_bytes(workbook)
    # Copies of the workbook differ in their bytes, so a checksum would refuse good ones.
    table = read_table(path, load_contract("ctg"))
    sizes = {} if table.label is None else table.label.value_counts().to_dict()
    if sizes != CTG_CLASS_SIZES or table.group is None or table.group.nunique() != CTG_PATIENTS:
        raise DataError("The download is not the UCI Cardiotocography table.")


def synthetic_ctg(seed: int = 0, patients: int = 120) -> pd.DataFrame:
    """A made table of CTG's shape. It follows textbook signs of distress, and describes no real fetus."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(patients), rng.integers(6, 19, patients))
    rows = len(patient)

    def trait(within: float) -> np.ndarray:
        """A standard normal value that a patient's rows share, but for the part `within`."""
        return np.sqrt(1 - within**2) * rng.normal(size=patients)[patient] + within * rng.normal(size=rows)

    def events(per_ten_minutes: np.ndarray) -> np.ndarray:
        return np.minimum(rng.poisson(per_ten_minutes * seconds / 600) / seconds, 0.05).round(3)

    def percent(logit: np.ndarray) -> np.ndarray:
        return (100 / (1 + np.exp(-logit))).round()

    # Two roads to distress: a flat trace, and decelerations. Readers see the worse one, with some error.
    flat, dips = trait(0.7), trait(0.7)
    reading = np.maximum(flat, dips) + 0.2 * rng.normal(size=rows)
    seconds = rng.integers(400, 1800, rows)
    baseline = (135 + 8 * trait(0.3) + 3 * flat).clip(100, 175).round()
    fall = (22 * np.exp(0.5 * dips + 0.25 * trait(0.8))).clip(2, baseline - 50).round()
    rise = (25 * np.exp(-0.4 * flat + 0.25 * trait(0.8))).clip(2, 65).round()
    mean = baseline + 0.15 * rise - 0.25 * fall + rng.normal(0, 1.5, rows)
    table = {
        "FileName": [f"S{number + 1:07d}.txt" for number in patient],
        "LB": baseline,
        "AC": events(2 * np.exp(-0.8 * flat - 0.3 * dips)),
        "FM": events(3 * np.exp(trait(0.4) - 0.3 * flat)),
        "UC": events(2.5 * np.exp(0.3 * trait(0.6) + 0.2 * dips)),
        "DL": events(0.8 * np.exp(0.8 * dips)),
        "DS": events(0.01 * np.exp(1.5 * dips)),
        "DP": events(0.04 * np.exp(1.8 * dips)),
        "ASTV": percent(-0.2 + 0.7 * flat + 0.25 * trait(0.6)),
        "MSTV": (1.2 * np.exp(-0.4 * flat + 0.15 * dips + 0.2 * trait(0.6))).round(1),
        "ALTV": percent(-3 + 1.5 * flat + 0.6 * trait(0.7)),
        "MLTV": (8 * np.exp(-0.3 * flat + 0.3 * trait(0.7))).round(1),
        "Width": fall + rise,
        "Min": baseline - fall,
        "Max": baseline + rise,
        "Nmax": rng.poisson((fall + rise) / 15),
        "Nzeros": rng.poisson((fall + rise) / 200),
        "Mode": (baseline + rng.normal(0, 2, rows)).clip(baseline - fall, baseline + rise).round(),
        "Mean": mean.clip(baseline - fall, baseline + rise).round(),
        "Median": ((mean + baseline) / 2).clip(baseline - fall, baseline + rise).round(),
        "Variance": (((fall + rise) / 14) ** 2 * np.exp(0.3 * trait(0.9))).round(),
        "Tendency": np.round((fall - rise) / (fall + rise) * 1.4),
        "NSP": 1 + np.searchsorted(np.quantile(reading, [0.75, 0.9]), reading),
    }
    return pd.DataFrame(table)
