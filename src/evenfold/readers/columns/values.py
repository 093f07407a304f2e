"""One column of a raw table, as levels or dates."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...data.cells import level_of, listed
from ...data.dates import DateOrder, read_dates
from ...data.numerals import encoded
from ...errors import DataError
from ..raw_table import RawTable


def only_column(raw: RawTable, columns: list[int], name: str) -> int:
    """One of several columns that go by one name, provided that they agree."""
    first = raw.columns[columns[0]]
    if not all(first.equals(raw.columns[j]) for j in columns[1:]):
        raise DataError(
            f"The columns {listed(repr(raw.names[j]) for j in columns)} could each be {name}, and they differ. "
            "Rename or remove all but one."
        )
    return columns[0]


def distinct(column: pa.ChunkedArray) -> tuple[np.ndarray, list[Any]]:
    codes, values = encoded(column)
    return codes, values.to_pylist()


def levels_of(column: pa.ChunkedArray) -> tuple[pd.Categorical, dict[int, str]]:
    """A column as categories, and by position the cells that cannot be one."""
    codes, cells = distinct(column)
    levels: list[str | None] = []
    faults = {}
    for code, cell in enumerate(cells):
        try:
            levels.append(level_of(cell))
        except ValueError as cause:  # Nested cells, each of which has a code of its own.
            levels.append(None)
            faults[code] = str(cause)
    return pd.Categorical(pd.array(levels, dtype="str")).take(codes), faults


def dates_of(column: pa.ChunkedArray, order: DateOrder | None) -> tuple[np.ndarray, np.ndarray]:
    """A column as dates, and which of its cells could have the day or the month first."""
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return column.to_numpy().astype("datetime64[s]"), np.zeros(len(column), dtype=bool)
    codes, cells = encoded(column)
    text = cells if cells.type == pa.string() else [str(level_of(str(cell))) for cell in cells.to_pylist()]
    dates, doubtful = read_dates(pd.Series(text, dtype="str"), order)
    return dates[codes], doubtful[codes]
