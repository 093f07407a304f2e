"""What a reader did, as records, and their wording for the terminal and for reports."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..data.cells import listed

# Advice that names a setting stands in a sentence of its own, which the clinicians' page leaves out.
_WORDING = {
    "said": "{detail}",
    "format": "Read the file as {detail}.",
    "encoding": "The encoding is a guess. If letters come out wrong, set `data.encoding` or give `--encoding`.",
    "other_sheets": "Did not read the other sheets{cells}. `data.sheet` or `--sheet` chooses another.",
    "stray_cells": "Left out what lies far outside the table, in {detail}.",
    "row_names": "Each row starts with a row number that has no column name, as R writes them.",
    "left_out": "Left out {rows}: {detail}.",
    "short_lines": "Took the fields that are absent from the end of {rows} as empty.",
    "labels": "Read the labels in {column}: {detail}.",
    "labels_ignored": "Ignored {column}, which cannot be read as the model's classes{cells}.",
    "groups": "Found {detail} in {column}.",
    "no_groups": "There is no column {column} to tell each row's {detail}.",
    "groups_ignored": "{column} is too often blank to tell each row's {detail}.",
    "blank_group": "{column} is blank in {rows}: kept together as one {detail}.",
    "time_doubtful": "Ignored {column}: nothing shows whether its dates{cells} have the day or the month first. "
    "In the contract, write `time: {{column: {detail}, order: day-first}}`, or month-first.",
    "time_ignored": "Ignored {column}: it holds neither dates nor numbers.",
    "unknown": "{column} gives no {detail} in {rows}{cells}.",
    "decimal_comma": "Read the comma as the decimal mark.",
    "respelt": "{column}: converted the numbers in {rows}{cells}.",
    "missing": "{column} is missing{cells} in {rows}.",
    "levels": "{column}: merged spellings of the same level{cells}.",
    "rounded": "Rounded {detail}.",
    "rates": "Turned the counts in {detail}.",
    "time_between": "Computed {column} as the time from {detail}.",
    "renamed": "Read the column {detail}.",
    "never": "Left out of the features, for giving the label away: {detail}.",
    "unused": "Not features under the contract: {detail}.",
    "unusable": "Cannot use {rows}, for the reasons given with each.",
    "kept": "Kept {detail}.",
}
_FEW_MISSING = 2


@dataclass(frozen=True, eq=False)
class Note:
    kind: str
    """A key of `_WORDING`."""
    column: str | None = None
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    """Row numbers as a spreadsheet shows them."""
    cells: Sequence[str] = ()
    """Quotations from the table. No other field holds any, so a report can leave them out."""
    detail: str = ""

    def sentence(self, cells: bool = True) -> str:
        quoted = f" ({listed(self.cells)})" if cells and self.cells else ""
        rows = numbered(self.rows) if len(self.rows) else ""
        if self.kind != "left_out" and rows.count(",") >= 10:
            rows = f"{len(self.rows):,} rows ({numbered(self.rows, 3)})"
        return _WORDING[self.kind].format(column=self.column, rows=rows, cells=quoted, detail=self.detail)


def sentences(notes: Iterable[Note], cells: bool = True) -> list[str]:
    """One for each note, but one for all missing values. Without `cells`, they are safe to pass around."""
    notes = list(notes)
    missing = [note for note in notes if note.kind == "missing"]
    if len(missing) <= _FEW_MISSING:
        return [note.sentence(cells) for note in notes]
    commonest = sorted(missing, key=lambda note: -len(note.rows))
    columns = listed(f"{note.column} ({counted(len(note.rows), 'row')})" for note in commonest)
    marks = dict.fromkeys(cell for note in missing for cell in note.cells)
    folded = f"Values are missing{f' ({listed(marks)})' if cells else ''} in {len(missing)} columns: {columns}."
    return [folded if note is missing[0] else note.sentence(cells) for note in notes if note not in missing[1:]]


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
