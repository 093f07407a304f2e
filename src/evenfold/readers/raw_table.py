"""The table inside a sheet: named columns, and rows that remember their numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from ..data.cells import listed


@dataclass
class RawTable:
    headers: list[str]
    """As the file has them: perhaps blank, perhaps twice."""
    names: list[str]
    """One name of its own for each column."""
    columns: list[pa.ChunkedArray]
    rows: np.ndarray
    """Row numbers as a spreadsheet shows them."""
    separator: str | None
    account: list[str]
    misshapen: dict[int, str] = field(default_factory=dict)
    """By row number, why a row's cells may have slipped out of their columns."""

    def drop(self, positions: Sequence[int] | np.ndarray, why: str) -> None:
        """Leave rows out. There is no other way to, so none goes unreported."""
        if not len(positions):
            return
        self.account.append(f"Left out {numbered(self.rows[positions])}: {why}.")
        kept = np.ones(len(self.rows), dtype=bool)
        kept[positions] = False
        self.rows = self.rows[kept]
        start, mask = int(kept.argmax()), pa.array(kept)
        in_one_piece = kept[start : start + len(self.rows)].all()
        for j, column in enumerate(self.columns):
            self.columns[j] = column.slice(start, len(self.rows)) if in_one_piece else column.filter(mask)


def numbered(rows: Sequence[int] | np.ndarray, most: int = 50) -> str:
    """Ascending row numbers for a sentence, such as "rows 2, 7-9"."""
    rows = np.asarray(rows)
    if len(rows) == 1:
        return f"row {rows[0]}"
    breaks = np.flatnonzero(np.diff(rows) != 1)
    firsts, lasts = rows[np.r_[0, breaks + 1]][:most], rows[np.r_[breaks, -1]][:most]
    spans = [f"{first}-{last}" if last > first else first for first, last in zip(firsts, lasts, strict=True)]
    more = int((rows > lasts[-1]).sum())
    return f"rows {listed(spans, most)}" + (f" and {more:,} more" if more else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


Body = RawTable  # TODO: goes once profiling/ and frames.py use the new name
