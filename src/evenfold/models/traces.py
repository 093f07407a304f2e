"""How a model that was trained on traces answers raw samples."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..data.cells import number_of
from ..data.contract import Contract
from ..errors import DataError

Answer = dict[str, list[Any]]
SAMPLES = ("fhr", "uc", "rate", "start", "end")
"""What a record holds in place of the measures. Only fhr and rate are required."""
TOO_LITTLE_SIGNAL = "Too little heart rate signal: ten minutes are needed, of which one is recent"


def answer_traces(
    answer: Callable[[Mapping[str, Any], str | None], Answer],
    contract: Contract,
    cells: Mapping[str, Any],
    explain: str | None,
) -> Answer:
    """Records with samples are measured first, and their answers gain `measures`. Others must hold the measures."""
    if "fhr" not in cells and not any(name in cells for name in contract.measures):
        raise DataError("This model reads traces. Each record needs fhr, a list of heart rates, and rate, in Hz.")
    measured = _measured(contract, cells) if "fhr" in cells else []
    if measured:
        cells = {**cells, **{name: [row[name] for row in measured] for name in contract.measures}}
    result = answer(cells, explain)
    # Without a baseline every measure is missing, and one plain sentence says more than a list of them.
    for row, baseline in enumerate(cells.get("baseline", ())):
        if np.isnan(number_of(baseline)):
            result["warnings"][row] = [TOO_LITTLE_SIGNAL]
    return result | ({"measures": measured} if measured else {})


def _measured(contract: Contract, cells: Mapping[str, Any]) -> list[dict[str, float | None]]:
    from ..traces.measures import measure, window_bounds  # SciPy's signal tools take long to import
    from ..traces.trace import Trace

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
