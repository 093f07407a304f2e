"""Files to traces: WFDB and EDF through their libraries, anything else as a table with a row for each sample."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...data.cells import listed
from ...data.numerals import decimal_mark, read_numbers
from ...errors import DataError
from ...traces.cleaning import coincident
from ...traces.trace import Trace, check_rate
from ..columns.names import bare_key, key
from ..layout.header import read_raw_table
from ..limits import DEFAULT_LIMITS, Limits
from ..notes import numbered
from ..raw_table import RawTable
from .times import Sampling, sampling_of

TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".parquet")
ENDINGS = (".hea", ".edf", *TABLE_ENDINGS, ".csv.gz", ".tsv.gz", ".txt.gz")
HEART = ("fhr", "fhr1", "fhr2", "fetal heart rate", "foetal heart rate", "heart rate", "hr", "hr1", "hr2", "fcf", "rcf")
UTERUS = ("uc", "toco", "ua", "uterine activity", "uterine contractions", "contractions", "contraction", "iup")
MOTHER = ("mhr", "maternal heart rate", "maternal hr", "maternal pulse", "pulse", "rcm", "hr", "heart rate")
_EDF_MAGIC = b"0       "


@dataclass(frozen=True)
class Recording:
    trace: Trace
    notes: list[str]
    """How the file was read. The first gives the channels, the rate and the length."""
    first_second: float = 0
    """The time that the file gives its first sample. For a date, seconds since 1970."""


class Channels(NamedTuple):
    """Positions among a file's signals."""

    heart: int
    uterus: int | None
    mother: int | None


def record_name(path: Path) -> str:
    """The file's name without its ending."""
    ending = next((ending for ending in (*ENDINGS, ".dat") if path.name.lower().endswith(ending)), "")
    return path.name[: len(path.name) - len(ending)]


def find_traces(folder: Path) -> dict[str, list[Path]]:
    """By record, its files in the folder and below. More than one means that the name is not unique."""
    if not folder.is_dir():
        raise DataError(f"There is no folder of traces {folder}.")
    found = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
        if path.name.lower().endswith(ENDINGS) and not hidden and path.is_file():
            found[record_name(path)].append(path)
    if not found:
        raise DataError(f"{folder} holds no traces: no file ends in {', '.join(ENDINGS)}.")
    return dict(found)


def read_trace(
    path: Path, rate: float | None = None, sheet: str | None = None, limits: Limits = DEFAULT_LIMITS
) -> Recording:
    """`rate` is in samples a second, for a file that does not give it. Raises DataError with the file's name."""
    try:
        if rate is not None:
            check_rate(rate)
        if path.suffix == ".hea" or (path.suffix in ("", ".dat") and path.with_suffix(".hea").is_file()):
            return _read_wfdb(path, rate, limits)
        if path.suffix == ".dat" and path.is_file():
            raise DataError(f"A WFDB record also needs its header, {path.stem}.hea.")
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            is_edf = file.read(8) == _EDF_MAGIC and file.read(248).decode("latin-1").isprintable()
        if is_edf or path.suffix.lower() == ".edf":
            return _read_edf(path, rate)
        return _read_table(path, rate, sheet, limits)
    except DataError as error:
        raise DataError(f"{path.name}: {error}") from None
    except OSError as error:
        raise DataError(f"Cannot read {Path(error.filename or path).name}: {error.strerror or error}.") from None


def _read_wfdb(path: Path, stated: float | None, limits: Limits) -> Recording:
    import wfdb

    header = path.absolute().with_suffix(".hea")
    limits.check_bytes(header.stat().st_size)
    # The first line is the name, the number of signals, the rate and the number of samples.
    if claimed := re.search(
        r"(?m)^[ \t]*[^#\s]\S*[ \t]+(\d{1,18})[ \t]+\S+[ \t]+(\d{1,18})", header.read_text("latin-1")
    ):
        limits.check_shape(int(claimed[2]), int(claimed[1]))
    try:
        record = wfdb.read_record(header, layout="uniform")
        names, signals = [str(each.name) for each in record.metadata.signals], list(record.signals.values.T)
    except OSError:
        raise
    except Exception as error:  # the library raises whatever its parsing meets
        raise DataError(f"The WFDB record is damaged or cut short ({error}).") from None
    return _recording(names, signals, _channels(names, signals), _own_rate(record.metadata.fs, stated))


def _read_edf(path: Path, stated: float | None) -> Recording:
    import warnings

    import edfio

    try:
        with warnings.catch_warnings(action="error", category=UserWarning):  # it only warns of a file cut short
            edf = edfio.read_edf(path, lazy_load_data=False, header_encoding="latin-1")
            signals, continuous = [signal.data for signal in edf.signals], edf.is_continuous
    except Exception as error:  # the library raises whatever its parsing meets
        raise DataError(f"The EDF file is damaged or cut short ({error}).") from None
    if not continuous:
        raise DataError("The EDF+ file has breaks in time. Export each part as a file of its own.")
    channels = _channels(edf.labels, signals)
    count, rate = len(signals[channels.heart]), edf.signals[channels.heart].sampling_frequency
    # Each channel may have a rate of its own.
    signals = [each[np.arange(count) * len(each) // count] if j in channels else each for j, each in enumerate(signals)]
    return _recording(edf.labels, signals, channels, _own_rate(rate, stated))


def _read_table(path: Path, stated: float | None, sheet: str | None, limits: Limits) -> Recording:
    try:
        raw = read_raw_table(
            path, {key(name): name for name in (*HEART, *UTERUS, "time", "seconds")}, sheet, limits=limits
        )
    except DataError as error:
        if "no header" not in str(error):
            raise
        raise DataError(
            "The file has no column names, so its channels and units are unclear. Add a first row such as "
            "time,FHR,UC, and give the heart rate in bpm, not in raw units such as hundredths."
        ) from None
    raw.drop(np.flatnonzero(np.isin(raw.rows, list(raw.misshapen))), "too few or too many fields")
    mark, notes = decimal_mark(raw.columns), [note.sentence() for note in raw.notes if note.kind == "left_out"]
    wanted = HEART + UTERUS + MOTHER if any(_is_named(header, HEART) for header in raw.headers) else ()
    signals = [
        _samples(raw, j, mark, notes) if _is_named(header, wanted) else np.empty(0)
        for j, header in enumerate(raw.headers)
    ]
    channels = _channels(raw.headers, signals)
    uc = None if channels.uterus is None else signals[channels.uterus]
    return _recording(raw.names, signals, channels, sampling_of(raw, mark, stated, signals[channels.heart], uc), notes)


def _samples(raw: RawTable, j: int, mark: str | None, notes: list[str]) -> np.ndarray:
    numbers = read_numbers(raw.columns[j], raw.separator, mark)
    if numbers.doubtful or len(numbers.faults) > len(raw.rows) / 2:
        cell = numbers.doubtful or numbers.unreadable[0]
        raise DataError(f"{raw.names[j]} holds cells such as {cell[:30]!r}, which are not clearly numbers.")
    if numbers.faults:
        notes.append(f"{raw.names[j]} has no number in {numbered(raw.rows[list(numbers.faults)], 5)}: lost signal.")
    return numbers.values


def _is_named(header: str, names: Sequence[str]) -> bool:
    return re.sub(r"(?<=.)(bpm|mmhg|signal|[12ab])+$", "", bare_key(header)) in map(key, names)


def _channels(names: Sequence[str], signals: Sequence[np.ndarray]) -> Channels:
    """A channel that is never above 0 is unused."""

    def named(spellings: Sequence[str]) -> list[int]:
        found = [j for j, name in enumerate(names) if _is_named(name, spellings)]
        return [j for j in found if (signals[j] > 0).any()] or found[:1]

    hearts, uteri = named(HEART), named(UTERUS)
    # Beside a rate that is called fetal, a plain "HR" is the mother's.
    fetal = [j for j, name in enumerate(names) if _is_named(name, HEART) and not key(name).startswith("h")]
    hearts = ([j for j in hearts if j in fetal] or fetal[:1]) if fetal else hearts
    if not hearts:
        shown = listed((name[:40] for name in names), 12)
        raise DataError(f"No channel is named as the fetal heart rate. Call it FHR. The file has: {shown}.")
    if len(hearts) > 1:
        raise DataError(
            f"The channels {listed(names[j] for j in hearts)} each hold a heart rate, as with twins. "
            "Save one file for each."
        )
    return Channels(hearts[0], next(iter(uteri), None), next((j for j in named(MOTHER) if j != hearts[0]), None))


def _own_rate(rate: float, stated: float | None) -> Sampling:
    if stated and not np.isclose(stated, rate):
        raise DataError(f"The file gives its own rate, {rate:g} Hz, which is not the stated {stated:g} Hz.")
    return Sampling(rate)


def _recording(
    names: Sequence[str],
    signals: Sequence[np.ndarray],
    channels: Channels,
    sampling: Sampling,
    notes: Sequence[str] = (),
) -> Recording:
    heart, uterus, mother = channels
    fhr = sampling.evenly(signals[heart])
    trace = Trace.checked(fhr, None if uterus is None else sampling.evenly(signals[uterus]), sampling.rate)
    if mother is not None and (hers := coincident(fhr, sampling.evenly(signals[mother]), trace.rate)).any():
        trace = replace(trace, fhr=np.where(hers, np.nan, trace.fhr))
        minutes = hers.sum() / trace.rate / 60
        notes = [*notes, f"For {minutes:.1f} minutes {names[heart]} follows the mother's {names[mother]}: lost signal."]
    named = f"{names[heart]}, without contractions," if uterus is None else f"{names[heart]} and {names[uterus]}"
    read = f"Read {named} at {trace.rate:g} Hz: {trace.seconds / 60:,.1f} minutes."
    return Recording(trace, [read, *sampling.notes, *notes], sampling.first_second)
