"""A sheet's cells as they lie, before anything is known about where its table starts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa

from ..notes import Note
from .raw_file import RawFile

_BATCH_ROWS = 20_000


@dataclass
class Sheet:
    columns: list[pa.ChunkedArray]
    """Text, with null for an empty cell. Only a sheet with `names` has other types."""
    origin: str
    """The format, as the account words it."""
    name: str | None = None
    hidden: bool = False
    separator: str | None = None
    widths: np.ndarray | None = None
    """How many fields each line of a text file has."""
    names: list[str] | None = None
    """The column names, where the format keeps them apart from the cells."""
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0


def typed_sheet(table: pa.Table, origin: str) -> Sheet:
    return Sheet([_plain(column) for column in table.columns], origin, names=table.column_names)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    as_text = column.type in (pa.large_string(), pa.string_view(), pa.null())
    return column.cast(pa.string()) if as_text else column


def columns_of(records: Iterable[Sequence[str]], source: RawFile) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """Turn rows of any lengths into columns, and give each row's length."""
    batches: list[list[pa.Array]] = []
    widths: list[int] = []
    width, remaining = 1, iter(records)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        widths += map(len, batch)
        width = max(width, *widths[-len(batch) :])
        source.check_shape(len(widths) - 1, width)
        cells = [pa.array([cell or None for cell in column], pa.string()) for column in zip_longest(*batch)]
        batches.append(cells or [pa.nulls(len(batch), pa.string())])
    columns = [
        pa.chunked_array(
            [cells[j] if j < len(cells) else pa.nulls(len(cells[0]), pa.string()) for cells in batches],
            pa.string(),
        )
        for j in range(width)
    ]
    return columns, np.array(widths, dtype=np.int32)


def rows_of(columns: Sequence[pa.ChunkedArray], start: int, count: int) -> list[list[str]]:
    """A few rows of text columns, trimmed, with "" for an empty cell."""
    cells = [[(cell or "").strip() for cell in column.slice(start, count).to_pylist()] for column in columns]
    return [list(row) for row in zip(*cells, strict=True)]
