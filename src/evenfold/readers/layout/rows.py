"""The rows below a header that are not data, or whose cells may have slipped."""

import numpy as np
import pyarrow.compute as pc

from ...data.numerals import GAP_MARK, looks_numeric, looks_wordy
from ..formats.sheet import rows_of
from ..raw_table import RawTable
from .footer import shape_of


def rows_that_read(raw: RawTable, cells: list[str]) -> np.ndarray:
    """Positions of the rows that hold just these cells. Each column is asked only about the rows still left."""
    positions = np.arange(len(raw.rows))
    for column, cell in zip(raw.columns, cells, strict=True):
        if not len(positions):
            break
        part = column if len(positions) == len(column) else column.take(positions)
        same = pc.equal(pc.utf8_trim(part, " \t\xa0\ufeff"), cell).fill_null(not cell)
        positions = positions[same.to_numpy()]
    return positions


def drop_blank_rows(raw: RawTable) -> None:
    raw.drop(rows_that_read(raw, [""] * len(raw.columns)), "blank")


def drop_subheadings(raw: RawTable) -> None:
    """Units or descriptions under the header: words above the numbers, and nothing that data rows have."""
    head = rows_of(raw.columns, 0, 30)
    notes = 0
    while notes < min(3, len(head) - 1):
        row, below = head[notes], list(zip(*head[notes + 1 :], strict=True))
        numeric = [j for j, cells in enumerate(below) if sum(map(looks_numeric, cells)) > sum(map(looks_wordy, cells))]
        # "Not done" is said of a patient. A sign such as % is not.
        words = sum(looks_wordy(row[j]) and not (row[j][0].isalpha() and GAP_MARK.fullmatch(row[j])) for j in numeric)
        recurs = any(looks_wordy(cell) and cell in below[j][2:] for j, cell in enumerate(row))
        recurs |= any(shape_of(cell) in map(shape_of, below[j]) for j, cell in enumerate(row))
        lone = words == 1 and sum(map(looks_wordy, row)) == 1 and not all(row)
        ruled = "-" in "".join(row) and not any(cell.strip("-") for j, cell in enumerate(row) if j not in numeric)
        if recurs or any(map(looks_numeric, row)) or not (words >= 2 or lone or (ruled and len(numeric) > 1)):
            break
        notes += 1
    for j, name in enumerate(raw.names):
        raw.subheadings.setdefault(name, []).extend(row[j] for row in head[:notes])
    raw.drop(np.arange(notes), "units or notes under the column names")


def drop_empty_columns(raw: RawTable) -> None:
    used = [j for j, column in enumerate(raw.columns) if raw.headers[j] or column.null_count < len(column)]
    raw.headers, raw.names = [raw.headers[j] for j in used], [raw.names[j] for j in used]
    raw.columns = [raw.columns[j] for j in used]


def check_widths(raw: RawTable, all_widths: np.ndarray, width: int) -> None:
    """In a line with a field too many or too few, the values may stand under the wrong names."""
    widths = all_widths[raw.rows - 1]
    if (widths == width).all() or not raw.columns:
        return
    named = max((j + 1 for j, header in enumerate(raw.headers) if header), default=width)
    long = np.zeros(len(widths), dtype=bool)
    for column in raw.columns[named:]:
        long |= column.is_valid().to_numpy() & (widths > width)
    short = widths < named
    # Some programs end a line at its last value. Then no full line ends in an empty field.
    ends_empty = raw.columns[named - 1].is_null().to_numpy() & ~short
    if short.any() and (short.all() or (short.sum() >= 3 and not ends_empty.any())):
        raw.note("short_lines", rows=raw.rows[short])
        short[:] = False
    for row, count in zip(raw.rows[long | short].tolist(), widths[long | short].tolist(), strict=True):
        raw.misshapen[row] = (
            f"The line has {count} fields where the header has {width}, so its values may have slipped."
        )
