"""Raw samples as a request carries them, by column."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..data.contract import Contract
from ..data.numerals import number_of
from ..errors import DataError
from .measures import measure, window_bounds
from .trace import Trace

SAMPLES = ("fhr", "uc", "rate", "start", "end")
"""What a record holds in place of the measures. Only fhr and rate are required."""


def measure_records(contract: Contract, cells: Mapping[str, Any]) -> list[dict[str, float | None]]:
    """The contract's measures of each record, in plain Python values."""
    if "rate" not in cells:
        raise DataError("Each record needs rate: how many samples of fhr there are in a second.")
    count = len(cells["fhr"])
    if any(len(cells[name]) != count for name in SAMPLES if name in cells):
        raise DataError(f"Each of {', '.join(SAMPLES)} needs one value for each record.")
    records = list(zip(*(cells[name] if name in cells else [None] * count for name in SAMPLES), strict=True))
    traces: dict[tuple[int, int, float], Trace] = {}  # many moments of one trace are checked once
    rows = []
    for number, (fhr, uc, *numbers) in enumerate(records, 1):
        try:
            rate, start, end = map(_number, SAMPLES[2:], numbers)
            if (same := (id(fhr), id(uc), rate)) not in traces:
                traces[same] = Trace.checked(fhr, uc, rate)
            found = measure(traces[same], *window_bounds(traces[same], start, end, contract.trace_minutes))
        except DataError as error:
            raise DataError(f"Row {number}: {error}") from None
        rows.append({name: None if np.isnan(found[name]) else found[name] for name in contract.measures})
    return rows


def _number(name: str, cell: Any) -> float:
    try:
        return number_of(cell)
    except ValueError as cause:
        raise DataError(f"{name} {cause}.") from None
