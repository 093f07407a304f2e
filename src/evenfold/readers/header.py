"""Grid to body: which sheet, which row names the columns, and which rows are not data."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data.cells import listed
from ..errors import DataError
from .column_names import bare_key, key, tidy
from .footer import drop_footer
from .formats import read_grids
from .numerals import looks_numeric, looks_wordy
from .raw_table import Body, numbered
from .sheet import Grid, rows_of

_HEAD_ROWS = 100


def read_body(path: Path, sought: Mapping[str, str], sheet: str | None, *, whole: bool = False) -> Body:
    """Find the table whose header has the most of the `sought` columns, given by the keys of their names.

    With `whole`, every column of that table matters, and the sought ones only tell where it is.
    """
    grid, top = _choose_sheet(read_grids(path, sheet), sought, whole)
    if grid.names is not None:
        headers = [tidy(name) for name in grid.names]
        rows = np.arange(grid.height) + 2
        body = Body(headers, _unique(headers), grid.columns, rows, None, [f"Read the file as {grid.origin}."])
    else:
        body = _below_header(grid, top)
        _drop_blank_and_repeated(body, rows_of(grid.columns, top, 1)[0], grid)
        _drop_notes(body)
        _drop_unused_columns(body)
        used = [j for j, name in enumerate(body.headers) if whole or _meaning(name, sought)]
        drop_footer(body, used)
        if grid.widths is not None:
            _check_widths(body, grid.widths, int(grid.widths[top]))
    if not len(body.rows):
        raise DataError("The table has no rows below its column names.")
    return body


def _meaning(header: str, sought: Mapping[str, str]) -> str | None:
    return sought.get(key(header)) or sought.get(bare_key(header))


def _find_header(grid: Grid, sought: Mapping[str, str]) -> tuple[int, int]:
    """The header's position, and how many of the sought columns it names."""
    if grid.names is not None or not grid.height:
        return 0, 0
    head = rows_of(grid.columns, 0, min(_HEAD_ROWS, 50_000 // len(grid.columns)))
    found = [len({_meaning(cell, sought) for cell in _unique(row)} - {None}) for row in head]
    filled = [sum(map(bool, row)) for row in head]
    if not any(found):  # The first full row will do to tell the user what the file has.
        return next(i for i, count in enumerate(filled) if count >= 0.6 * max(filled)), 0
    top = max(range(len(head)), key=lambda i: (found[i], filled[i]))
    return top, found[top]


def _choose_sheet(grids: list[Grid], sought: Mapping[str, str], whole: bool) -> tuple[Grid, int]:
    headers = [_find_header(grid, sought) for grid in grids]
    merits = [
        (found, not grid.hidden, grid.height * len(grid.columns) if whole or not found else grid.height > top + 1)
        for grid, (top, found) in zip(grids, headers, strict=True)
    ]
    best = [i for i, merit in enumerate(merits) if merit == max(merits)]
    grid, (top, found) = grids[best[0]], headers[best[0]]
    if len(best) > 1 and found:
        raise DataError(
            f"The sheets {listed(repr(grids[i].sheet) for i in best)} all have the columns. "
            "Name one with the setting data.sheet, or save it alone."
        )
    if not grid.height and grid.names is None:
        raise DataError("The file is empty.")
    if others := [repr(other.sheet) for other in grids if other is not grid and other.height]:
        grid.origin += f", which fits best, and not {listed(others)} (data.sheet chooses another)"
    return grid, top


def _below_header(grid: Grid, top: int) -> Body:
    *above, headers = rows_of(grid.columns, 0, top + 1)
    if above:  # A cell merged over two header rows keeps its text in the upper one.
        uppers = [cell if looks_wordy(cell) else "" for cell in above[-1]]
        headers = [cell or (upper if j else "") for j, (cell, upper) in enumerate(zip(headers, uppers, strict=True))]
    headers = [tidy(cell) for cell in headers]
    columns = [column.slice(top + 1) for column in grid.columns]
    account = [f"Read the file as {grid.origin}, with the column names in row {top + 1}."]
    if top:
        account.append(f"Left out {numbered(np.arange(top) + 1)}: above the column names.")
    if grid.widths is not None and _has_row_names(columns, grid.widths[top:]):
        headers = ["", *headers[:-1]]
        grid.widths[top] += 1
        account.append("Each row starts with a row number that has no column name, as R writes them.")
    return Body(headers, _unique(headers), columns, np.arange(top + 1, grid.height) + 1, grid.separator, account)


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


def _rows_that_read(body: Body, cells: list[str]) -> np.ndarray:
    """Positions of the rows that hold just these cells. Each column is asked only about the rows still left."""
    positions = np.arange(len(body.rows))
    for column, cell in zip(body.columns, cells, strict=True):
        if not len(positions):
            break
        part = column if len(positions) == len(column) else column.take(positions)
        same = pc.equal(pc.utf8_trim(part, " \t\xa0\ufeff"), cell).fill_null(not cell)
        positions = positions[same.to_numpy()]
    return positions


def _drop_blank_and_repeated(body: Body, header: list[str], grid: Grid) -> None:
    grid.columns = []  # From here on the body alone holds the cells, so that it can free them.
    body.drop(_rows_that_read(body, [""] * len(header)), "blank")
    body.drop(_rows_that_read(body, header), "the column names again")


def _drop_notes(body: Body) -> None:
    """Units or descriptions under the header: words above the numbers, and nothing that data rows have."""
    head = rows_of(body.columns, 0, 30)
    notes = 0
    while notes < min(3, len(head) - 1):
        row, below = head[notes], list(zip(*head[notes + 1 :], strict=True))
        numeric = [j for j, cells in enumerate(below) if sum(map(looks_numeric, cells)) > sum(map(looks_wordy, cells))]
        words = sum(looks_wordy(row[j]) for j in numeric)
        recurs = any(looks_wordy(cell) and cell in below[j][2:] for j, cell in enumerate(row))
        lone = words == 1 and sum(map(looks_wordy, row)) == 1 and not all(row)
        ruled = "-" in "".join(row) and not any(cell.strip("-") for j, cell in enumerate(row) if j not in numeric)
        if recurs or any(map(looks_numeric, row)) or not (words >= 2 or lone or (ruled and len(numeric) > 1)):
            break
        notes += 1
    body.drop(np.arange(notes), "units or notes under the column names")


def _drop_unused_columns(body: Body) -> None:
    used = [j for j, column in enumerate(body.columns) if body.headers[j] or column.null_count < len(column)]
    body.headers, body.names = [body.headers[j] for j in used], [body.names[j] for j in used]
    body.columns = [body.columns[j] for j in used]


def _check_widths(body: Body, all_widths: np.ndarray, width: int) -> None:
    """In a line with a field too many or too few, the values may stand under the wrong names."""
    widths = all_widths[body.rows - 1]
    if (widths == width).all() or not body.columns:
        return
    named = max((j + 1 for j, header in enumerate(body.headers) if header), default=width)
    long = np.zeros(len(widths), dtype=bool)
    for column in body.columns[named:]:
        long |= column.is_valid().to_numpy() & (widths > width)
    short = widths < named
    # Some programs end a line at its last value. Then no full line ends in an empty field.
    ends_empty = body.columns[named - 1].is_null().to_numpy() & ~short
    if short.any() and (short.all() or (short.sum() >= 3 and not ends_empty.any())):
        body.account.append(f"Took the fields that are absent from the end of {numbered(body.rows[short])} as empty.")
        short[:] = False
    for row, count in zip(body.rows[long | short].tolist(), widths[long | short].tolist(), strict=True):
        body.misshapen[row] = (
            f"The line has {count} fields where the header has {width}, so its values may have slipped."
        )
