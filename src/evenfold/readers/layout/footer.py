"""Totals, averages and remarks below a table. A row goes only on evidence: gaps alone are none."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from ...data.numerals import looks_numeric, looks_wordy, read_numbers
from ..formats.sheet import rows_of
from ..raw_table import RawTable

_TAIL_ROWS = 25
Statistic = Callable[[np.ndarray], float]
_EXACT: list[Statistic] = [np.sum, np.mean]
# A real row can equal these by chance, so a caption has to name the one that it shows.
_COMMON: dict[str, list[Statistic]] = {
    "min|minimum": [np.min],
    "max|maximum": [np.max],
    "median": [np.median],
    r"count|n(?![^\s(=:])": [np.size],
    "std|sd|stdev": [np.std, lambda values: values.std(ddof=1)],
}
_TOTALS = "totals?|totale|totaal|sum|summe|suma|gesamt|mean|average|avg|mittelwert|moyenne|media"
# What follows the word is more words, or a count in brackets or after an equals sign. N-0594 is an id,
# and N/A a gap.
_CAPTION = re.compile(rf"(?:grand |sub)?({_TOTALS}|{'|'.join(_COMMON)})\b\D{{0,20}}?(?:[(=:].{{0,20}})?", re.IGNORECASE)


def shape_of(cell: str) -> str | object:
    """What ids of one series share: P-0041 and P-7 have the same shape. A cell that is no such id is like no other."""
    return re.sub(r"\d+", "0", cell) if looks_wordy(cell) and re.search(r"\d", cell) else object()


def drop_footer(raw: RawTable, used: list[int]) -> None:
    """Leave out the summary rows at the end. Only the `used` columns are asked for arithmetic."""
    height = len(raw.rows)
    start = max(1, height - _TAIL_ROWS)
    tail = rows_of(raw.columns, start, _TAIL_ROWS)
    head = list(zip(*rows_of(raw.columns, 0, max(1, min(50, height // 2))), strict=True))
    usually_filled = [j for j, cells in enumerate(head) if sum(map(bool, cells)) > 0.9 * len(cells)]
    numeric = [any(map(looks_numeric, cells)) and not any(map(looks_wordy, cells)) for cells in head]

    shapes = [set(map(shape_of, cells)) for cells in head]
    in_series = [all(isinstance(shape, str) for shape in some) for some in shapes]

    def caption(row: list[str]) -> int | None:
        j = next(j for j, cell in enumerate([*row, "?"]) if cell)
        return j if j < len(row) and _CAPTION.fullmatch(row[j]) and row[j] not in head[j] else None

    @cache
    def numbers(j: int) -> np.ndarray:
        return read_numbers(raw.columns[j], raw.separator, guess=True).values

    def agrees(position: int, cells: list[int], statistics: list[Statistic], misses: int = 0) -> bool:
        """Whether one statistic of the rows above gives these cells, to the digits that they show."""
        for statistic in statistics:
            wrong = 0
            for j in cells:
                above = np.delete(numbers(j)[:position], footer)
                above = above[np.isfinite(above)]
                digits = len((re.findall(r"[.,](\d+)$", tail[position - start][j]) or [""])[0])
                slack = 0.51 * 10.0**-digits if digits or misses or statistic is np.sum else 0
                wrong += len(above) < 2 or not np.isclose(statistic(above), numbers(j)[position], 1e-9, slack)
                if wrong > misses:
                    break
            else:
                return bool(cells)
        return False

    def is_footer(position: int, row: list[str]) -> bool:
        filled = [j for j, cell in enumerate(row) if cell]
        figures = [j for j in used if looks_numeric(row[j])]
        apart = position - 1 in footer or raw.rows[position] - raw.rows[position - 1] > 1
        # An id of the usual series or a word that other rows have, such as a label, marks a real row.
        if any(shape_of(cell) in shapes[j] or (looks_wordy(cell) and cell in head[j]) for j, cell in enumerate(row)):
            return False
        telling = len({row[j] for j in figures} - {"0", "1"})
        if (j := caption(row)) is not None:
            named = [s for words, some in _COMMON.items() if re.match(rf"(?i)({words})\b", row[j]) for s in some]
            misses = len(figures) // 4 if telling >= 3 else 0
            # Max and Min are also people, so only among numbers does such a caption prove anything by itself.
            is_no_id = numeric[j] or (not named and (in_series[j] or len(filled) == 1)) or (apart and len(filled) == 1)
            return is_no_id or agrees(position, figures, _EXACT + named * (telling > 0), misses)
        if len(filled) == 1 and len(row) > 2 and looks_wordy(remark := row[filled[0]]):
            is_name = remark.istitle() and re.fullmatch(r"[^\W\d]+([ ,'-]+[^\W\d]+){0,2}", remark)
            is_prose = " " in remark and not is_name and not any(" " in cell for cell in head[filled[0]])
            return is_prose or apart or remark.startswith("```")
        if position < 10 or any(looks_wordy(cell) for cell in row):
            return False
        precise = any(len(row[j]) > 6 for j in figures)
        statistics = _EXACT if apart or precise or telling >= 3 else []
        # Without a caption, a row that is least or greatest in everything may be a patient, unless it stands apart.
        if len(figures) >= 3 and ((apart and (telling >= 2 or len(filled) < len(row) / 2)) or telling >= 5):
            statistics = statistics + [statistic for some in _COMMON.values() for statistic in some]
        return agrees(position, figures, statistics)

    first = height
    while first > start:
        row = tail[first - 1 - start]
        if caption(row) is None and all(row[j] for j in usually_filled):
            break
        first -= 1
    footer: list[int] = []
    for position in range(first, height):
        if is_footer(position, tail[position - start]):
            footer.append(position)
    raw.drop(footer, "a summary or remark below the table")
