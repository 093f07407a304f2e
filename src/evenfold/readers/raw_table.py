"""The table inside a sheet: named columns, and rows that remember their numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .notes import Note


@dataclass
class RawTable:
    headers: list[str]
    """As the file has them: perhaps blank, perhaps twice."""
    names: list[str]
    """One name of its own for each column."""
    columns: list[pa.ChunkedArray]
    rows: np.ndarray
    """Row numbers as a spreadsheet shows them."""
    separator: str | None = None
    notes: list[Note] = field(default_factory=list)
    misshapen: dict[int, str] = field(default_factory=dict)
    """By row number, why a row's cells may have slipped out of their columns."""
    subheadings: dict[str, list[str]] = field(default_factory=dict)
    """By column name, what stood between the name and the values, or a unit that stood above the name."""
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)
    """By column name, the label of each code, as Stata and SPSS keep them."""

    def note(self, kind: str, column: str | None = None, **facts: Any) -> None:
        self.notes.append(Note(kind, column, **facts))

    def drop(self, positions: Sequence[int] | np.ndarray, why: str) -> None:
        """Leave rows out. There is no other way to, so none goes unreported."""
        if not len(positions):
            return
        self.note("left_out", rows=self.rows[positions], detail=why)
        kept = np.ones(len(self.rows), dtype=bool)
        kept[positions] = False
        self.rows = self.rows[kept]
        start, mask = int(kept.argmax()), pa.array(kept)
        in_one_piece = kept[start : start + len(self.rows)].all()
        for j, column in enumerate(self.columns):
            self.columns[j] = column.slice(start, len(self.rows)) if in_one_piece else column.filter(mask)

    def labelled(self, j: int) -> pa.ChunkedArray:
        """A column with its value labels in place of their codes."""
        labels = self.value_labels.get(self.names[j], {})
        return self.columns[j] if self.columns[j].type == pa.string() else replaced(self.columns[j], labels)

    def coded(self, j: int) -> pa.ChunkedArray:
        """A column with the codes in place of their value labels."""
        codes = {label: f"{code:.15g}" for code, label in self.value_labels.get(self.names[j], {}).items()}
        return replaced(self.columns[j], codes) if self.columns[j].type == pa.string() else self.columns[j]


def replaced(column: pa.ChunkedArray, texts: dict[Any, str]) -> pa.ChunkedArray:
    if not texts:
        return column
    found = pc.take(pa.array(texts.values()), pc.index_in(column, pa.array(texts)))
    return pc.coalesce(found, column.cast(pa.string()))
