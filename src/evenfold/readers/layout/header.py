"""From sheets to a raw table: which sheet holds it, and which row names the columns."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ...data.cells import listed
from ...data.numerals import looks_numeric, looks_wordy
from ...data.units import is_unit
from ...errors import DataError
from ..columns.names import bare_key, key, tidy
from ..formats import read_sheets
from ..formats.raw_file import RawFile
from ..formats.sheet import Sheet, rows_of, typed_sheet
from ..formats.workbooks import SheetError
from ..limits import DEFAULT_LIMITS, Limits
from ..notes import Note
from ..raw_table import RawTable
from .footer import drop_footer, shape_of
from .rows import check_widths, drop_blank_rows, drop_empty_columns, drop_subheadings, rows_that_read

_HEAD_ROWS = 100


def read_raw_table(
    source: Path | str | bytes | pa.Table,
    sought: Mapping[str, str],
    sheet_name: str | None = None,
    *,
    whole: bool = False,
    encoding: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    default_names: list[str] | None = None,
) -> RawTable:
    """Find the table whose header has the most of the `sought` columns, given by the keys of their names.

    With `whole`, every column of that table matters, and the sought ones only tell where it is. Rows without a
    header get the `default_names`, or else are refused.
    """
    if isinstance(source, pa.Table):
        sheets = [typed_sheet(source, "a table in memory")]
    else:
        sheets = read_sheets(
            RawFile(source if isinstance(source, bytes) else Path(source), sheet_name, encoding, limits)
        )
    sheet, top, found = _choose_sheet(sheets, sought, whole)
    if sheet.names is not None:
        headers = [tidy(name) for name in sheet.names]
        raw = RawTable(headers, _unique(headers), sheet.columns, np.arange(sheet.height) + 2)
        raw.notes = [Note("format", detail=sheet.origin), *sheet.notes]
        raw.value_labels = {tidy(name): labels for name, labels in sheet.value_labels.items()}
    elif default_names and (not found or _holds_values(sheet, top)):
        raw = _under_names(sheet, default_names)
    else:
        _refuse_rows_without_names(sheet, top)
        raw = _below_header(sheet, top)
        header, sheet.columns = rows_of(sheet.columns, top, 1)[0], []  # The raw table alone now holds the cells.
        drop_blank_rows(raw)
        raw.drop(rows_that_read(raw, header), "the column names again")
        drop_subheadings(raw)
        drop_empty_columns(raw)
        used = [j for j, name in enumerate(raw.headers) if whole or _meaning(name, sought)]
        drop_footer(raw, used)
        if sheet.widths is not None:
            check_widths(raw, sheet.widths, int(sheet.widths[top]))
    if not len(raw.rows):
        raise DataError("The table has no rows below its column names.")
    return raw


def _meaning(header: str, sought: Mapping[str, str]) -> str | None:
    return sought.get(key(header)) or sought.get(bare_key(header))


def _find_header(sheet: Sheet, sought: Mapping[str, str]) -> tuple[int, int]:
    """The header's position, and how many of the sought columns it names."""
    if sheet.names is not None or not sheet.height:
        return 0, 0
    head = rows_of(sheet.columns, 0, min(_HEAD_ROWS, 50_000 // len(sheet.columns)))
    found = [len({_meaning(cell, sought) for cell in _unique(row)} - {None}) for row in head]
    filled = [sum(map(bool, row)) for row in head]
    if not any(found):  # The first full row will do to tell the user what the file has.
        return next(i for i, count in enumerate(filled) if count >= 0.6 * max(filled)), 0
    top = max(range(len(head)), key=lambda i: (found[i], filled[i]))
    return top, found[top]


def _choose_sheet(sheets: list[Sheet], sought: Mapping[str, str], whole: bool) -> tuple[Sheet, int, int]:
    headers = [_find_header(sheet, sought) for sheet in sheets]
    merits = [
        (found, not sheet.hidden, sheet.height * len(sheet.columns) if whole or not found else sheet.height > top + 1)
        for sheet, (top, found) in zip(sheets, headers, strict=True)
    ]
    best = [i for i, merit in enumerate(merits) if merit == max(merits)]
    sheet, (top, found) = sheets[best[0]], headers[best[0]]
    if len(best) > 1 and found:
        names = [str(sheets[i].name) for i in best]
        raise SheetError(
            f"The sheets {listed(map(repr, names))} all have the columns. Save the right one alone. "
            "Or name it with `--sheet` or `data.sheet`.",
            names,
        )
    if not sheet.height and sheet.names is None:
        raise DataError("The file is empty.")
    if others := [repr(other.name) for other in sheets if other is not sheet and other.height]:
        sheet.notes.append(Note("other_sheets", cells=others))
    return sheet, top, found


def _is_data(row: list[str], others: list[list[str]]) -> bool:
    """Whether a row is like the others, which column names and titles are not."""
    others = [other for other in others if other != row]
    numbers, recurring = [], 0
    for cell, cells in zip(row, zip(*others, strict=True) if others else [()] * len(row), strict=True):
        if looks_numeric(cell):
            numbers.append(cell)
        elif looks_wordy(cell) and sum(map(looks_numeric, cells)) > max(1, 4 * sum(map(looks_wordy, cells))):
            return False
        elif cell:
            recurring += cell in cells or shape_of(cell) in map(shape_of, cells)
    # Names can be numbers too: positions, years or wavelengths.
    steps = np.diff(pd.to_numeric(pd.Series(numbers, dtype="str"), errors="coerce").to_numpy(float))
    ordered = (steps == 1).all() or (len(steps) >= 3 and ((steps > 0).all() or (steps < 0).all()))
    return recurring + (0 if ordered and not recurring else len(numbers)) > len(row) / 2


def _holds_values(sheet: Sheet, top: int) -> bool:
    rows = rows_of(sheet.columns, 0, top + 50)
    return _is_data(rows[top], rows[top + 1 :] if len(rows) > top + 5 else rows)


def _refuse_rows_without_names(sheet: Sheet, top: int) -> None:
    if _holds_values(sheet, top):
        raise DataError(
            "The table has no header: its first rows hold values, like the rest. "
            "Add a first row that names the columns."
        )
    header, *below = rows_of(sheet.columns, top, 30)
    kinds = {tuple(map(looks_numeric, row)) for row in below}
    for i, row in enumerate(rows_of(sheet.columns, 0, top)):
        filled = all(cell for cell, name in zip(row, header, strict=True) if name)
        if (filled or tuple(map(looks_numeric, row)) in kinds) and _is_data(row, below):
            raise DataError(
                f"Row {i + 1} holds values, but lies above the column names in row {top + 1}. "
                "Move the names to the top, or delete what is above them."
            )


def _under_names(sheet: Sheet, names: list[str]) -> RawTable:
    raw = RawTable(list(names), list(names), sheet.columns, np.arange(sheet.height) + 1, sheet.separator)
    if len(sheet.columns) != len(names):  # Any guess at which are spare could put values under the wrong names.
        raise DataError(
            f"The row has {len(sheet.columns)} values, and the model takes {len(names)}. "
            "Copy the row of column names along with it, or copy just the model's columns."
        )
    raw.note("format", detail=f"{sheet.origin}, with the model's columns in their order")
    drop_blank_rows(raw)
    if sheet.widths is not None:
        check_widths(raw, sheet.widths, len(names))
    return raw


def _below_header(sheet: Sheet, top: int) -> RawTable:
    *above, headers = rows_of(sheet.columns, 0, top + 1)
    if above:  # A cell merged over two header rows keeps its text in the upper one.
        uppers = [cell if looks_wordy(cell) else "" for cell in above[-1]]
        headers = [cell or (upper if j else "") for j, (cell, upper) in enumerate(zip(headers, uppers, strict=True))]
    headers = [tidy(cell) for cell in headers]
    columns = [column.slice(top + 1) for column in sheet.columns]
    notes = [Note("format", detail=f"{sheet.origin}, with the column names in row {top + 1}"), *sheet.notes]
    if top:
        notes.append(Note("left_out", rows=np.arange(top) + 1, detail="above the column names"))
    if sheet.widths is not None and _has_row_names(columns, sheet.widths[top:]):
        headers = ["", *headers[:-1]]
        sheet.widths[top] += 1
        notes.append(Note("row_names"))
    raw = RawTable(headers, _unique(headers), columns, np.arange(top + 1, sheet.height) + 1, sheet.separator, notes)
    if above and all(map(is_unit, filter(None, above[-1]))):
        raw.subheadings = {name: [unit] for name, unit in zip(raw.names, above[-1], strict=True)}
    return raw


def _has_row_names(columns: list[pa.ChunkedArray], widths: np.ndarray) -> bool:
    if len(widths) < 2 or not (widths[1:] == widths[0] + 1).all() or columns[-1].null_count == len(columns[-1]):
        return False
    return columns[0].slice(0, 20).to_pylist() == [str(i) for i in range(1, min(len(widths), 21))]


def _unique(headers: list[str]) -> list[str]:
    taken, seen = set(headers), Counter[str]()
    names = []
    for position, header in enumerate(headers):
        seen[header] += 1
        name = header
        if not header or seen[header] > 1:
            name = f"{header} ({seen[header]})" if header else f"column {position + 1}"
            while name in taken:
                name += "_"
            taken.add(name)
        names.append(name)
    return names
