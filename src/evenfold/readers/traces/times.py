"""When a table's samples were taken: from its time column, or from a stated rate."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from ...data.numerals import read_numbers
from ...errors import DataError
from ...traces.events import contractions
from ...traces.series import mean
from ...traces.trace import HZ, RATES, check_length
from ..notes import numbered
from ..raw_table import RawTable

_UNITS = {r"ms|msecs?|millis(econds?)?": 0.001, r"min|mins|minutes?": 60, r"h|hours?": 3600, r"s|secs?|seconds?": 1}
_TIME_NAME = re.compile(rf"(?i)\W*(t|{'|'.join(_UNITS)}|(date.?)?time.*|elapsed.*|zeit|temps|tiempo)(\W.*|_.*)?$")
_CLOCK = r"(?:^|[\sT\[])(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)\s*([AaPp][Mm])?"
_USUAL_RATES = np.array([0.25, 0.5, 1, 2, 4, 5, 8, 10])
_DAY = 86_400
# A heart rate's change in one second, over that in eight. About 0.4 in real labours, and 0.2 at four times the length.
_SMOOTHEST_SECOND = 0.31
_ASK = "Give it with `--rate HZ`, or as `data.trace_rate` in a project."


@dataclass(frozen=True)
class Sampling:
    rate: float
    rows: np.ndarray | None = None
    """For each even step, the row that holds its sample, or -1. None where the rows are those steps."""
    first_second: float = 0
    notes: list[str] = field(default_factory=list)

    def evenly(self, values: np.ndarray) -> np.ndarray:
        return values if self.rows is None else np.append(values, np.nan)[self.rows]


def sampling_of(
    raw: RawTable, mark: str | None, stated: float | None, fhr: np.ndarray, uc: np.ndarray | None
) -> Sampling:
    """The signals help to tell seconds from a count of samples."""
    times = [j for j, header in enumerate(raw.headers) if _TIME_NAME.match(header)]
    if not times or len(raw.rows) < 2:
        if stated is None:
            raise DataError(f"The sampling rate is unknown, for want of a time column with two rows or more. {_ASK}")
        return Sampling(stated)
    name, column = raw.headers[times[0]], raw.columns[times[0]]
    seconds = _seconds(name, column, raw, mark)
    rows = np.flatnonzero(np.isfinite(seconds))
    if len(rows) < max(2, len(seconds) / 2):
        raise DataError(f"{name} does not hold times, so the sampling rate is unknown. Give seconds, or hh:mm:ss.")
    untimed = raw.rows[~np.isfinite(seconds)]
    notes = [f"Left out {numbered(untimed, 5)}: no time."] if len(untimed) else []
    if (np.diff(seconds[rows]) <= 0).all():  # newest first
        rows = rows[::-1]
    seconds = seconds[rows]
    if len(back := np.flatnonzero(np.diff(seconds) < 0)):
        raise DataError(f"{name} goes back in time in row {raw.rows[rows[back[0] + 1]]}. Give one recording in order.")

    first = float(seconds[0])
    seconds = _spread(seconds - first)
    rate = _rate_of(name, seconds)
    may_count = rate == 1 and _rises_by_one(column)
    if may_count and stated:
        rate, seconds, first = stated, seconds / stated, first / stated
    elif may_count:
        _refuse_a_count(name, seconds[-1], fhr, uc)
        notes.append(f"{name} rises by 1 in each row. If it counts samples, not seconds, give `--rate HZ`.")
    elif stated and not np.isclose(stated, rate, rtol=0.02):
        raise DataError(f"{name} gives a rate of {rate:g} Hz, which is not the stated {stated:g} Hz.")
    if not RATES[0] <= rate <= RATES[1]:
        raise DataError(
            f"{name} gives a sample every {1 / rate:g} seconds, which is no monitor's rate. "
            "Put its unit in its name, such as time_ms or time_min."
        )
    check_length(seconds[-1] * rate, rate)
    steps = np.arange(round(seconds[-1] * rate) + 1) / rate
    latest = np.searchsorted(seconds, steps + 0.49 / rate) - 1
    return Sampling(rate, np.where(steps - seconds[latest] < 1.5 / rate, rows[latest], -1), first, notes)


def _seconds(name: str, column: pa.ChunkedArray, raw: RawTable, mark: str | None) -> np.ndarray:
    if pa.types.is_timestamp(column.type) or pa.types.is_duration(column.type):
        ticks = column.cast(pa.int64()).to_numpy().astype(float)
        return ticks / {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[column.type.unit]
    text = pd.Series(column[:20].cast(pa.string()), dtype="str")
    if text.str.contains(":").any():
        return _clock_seconds(pd.Series(column.cast(pa.string()), dtype="str"))
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    unit = next((unit for spelling, unit in _UNITS.items() for word in words if re.fullmatch(spelling, word)), 1)
    # Thousands are never marked in a column of times, so 0,250 has a decimal comma.
    stated_mark = "," if text.str.contains(",").any() and not text.str.contains(".", regex=False).any() else mark
    return read_numbers(column, raw.separator, mark, stated_mark, guess=True).values * unit


def _clock_seconds(text: pd.Series) -> np.ndarray:
    if text.head(20).str.match(r"\s*\d{4}-\d\d-\d\d").any():
        moments = pd.to_datetime(text.str.strip(), format="ISO8601", errors="coerce", utc=True)
        return (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()
    hours, minutes, rest, half = (part for _, part in text.str.extract(_CLOCK).items())
    hours = hours.astype(float).fillna(0)
    hours = hours.where(half.isna(), hours % 12 + 12 * (half.str.lower() == "pm"))
    seconds = np.array(3600 * hours + 60 * minutes.astype(float) + rest.str.replace(",", ".").astype(float))
    known = ~np.isnan(seconds)
    seconds[known] += _DAY * np.cumsum(np.diff(seconds[known], prepend=0) < -_DAY / 2)  # past midnight
    return seconds


def _spread(seconds: np.ndarray) -> np.ndarray:
    """Where the clock is coarser than the samples, the rows that share a time are spread over its tick."""
    ticks, firsts, counts = np.unique(seconds, return_index=True, return_counts=True)
    if len(ticks) < 2 or np.median(counts) < 2:
        return seconds
    places = np.arange(len(seconds)) - np.repeat(firsts, counts)
    return seconds + np.median(np.diff(ticks)) * places / np.repeat(np.maximum(counts, np.median(counts)), counts)


def _rate_of(name: str, seconds: np.ndarray) -> float:
    steps = np.diff(seconds)
    if not (steps := steps[steps > 0]).size:
        raise DataError(f"{name} is the same in every row, so the sampling rate is unknown.")
    rate = 1 / steps[steps < 1.9 * np.median(steps)].mean()  # without the breaks, and whatever the rounding
    usual = _USUAL_RATES[np.abs(_USUAL_RATES / rate - 1) < 0.02]
    return float(usual[0]) if len(usual) else float(f"{rate:.5g}")


def _rises_by_one(column: pa.ChunkedArray) -> bool:
    """As plain numbers, which a clock, milliseconds and the seconds since 1970 do not."""
    numbers = read_numbers(column[:100].cast(pa.string()), None, guess=True).values
    return bool(mean(np.abs(np.diff(numbers)) == 1) > 0.5 and mean(numbers) < 1e8) and ":" not in str(column[0])


def _mean_step(fhr: np.ndarray, lag: int) -> float:
    heard = np.where(fhr > 0, fhr, np.nan)
    return mean(np.abs(heard[lag:] - heard[:-lag]).clip(max=10))


def _refuse_a_count(name: str, seconds: float, fhr: np.ndarray, uc: np.ndarray | None) -> None:
    """Exports often call the sample's number "seconds". At 4 Hz, everything then seems four times as long."""
    check_length(seconds, 1)
    found = [] if uc is None else contractions(np.repeat(uc, HZ), 0)
    lengths = [event.seconds for event in found]
    in_labour = sum(event.size > 25 and 40 < event.seconds < 90 for event in found) >= max(3, seconds / 400)
    if len(lengths) >= 5 and np.median(lengths) > 110:
        evidence = f"a contraction would last {np.median(lengths):.0f} seconds"
    elif seconds > 3 * 3600 and len(lengths) < seconds / 400:
        evidence = f"the trace would last {seconds / 3600:.1f} hours"
    elif not in_labour and _mean_step(fhr, 1) < _SMOOTHEST_SECOND * _mean_step(fhr, 8):
        evidence = "the heart rate would change more slowly than it does in a fetus"
    else:
        return
    raise DataError(
        f"The sampling rate is unclear: {name} rises by 1 in each row, and may count samples, since in seconds "
        f"{evidence}. Most monitors take 4 samples a second. {_ASK}"
    )
