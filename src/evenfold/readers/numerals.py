"""Numbers as files spell them: decimal commas, thousands, and the many minus signs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from ..data.cells import LIMIT, NUMBER, number_of, shown
from ..data.contract import Feature
from .sheet import encoded

_NUMERIC = re.compile("[-+\u2212(]?[.,]?\\d[\\d.,'\u2019\\s]*(?:[eE][-+]?\\d+)?[-)]?")
_POINT = NUMBER + r"|[+-]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]*)?"
_COMMA = r"[+-]?[0-9]*,[0-9]+(?:[eE][+-]?[0-9]+)?|[+-]?[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:,[0-9]*)?"
_RESPELLINGS = {
    "^[\u2212\u2013]": "-",
    r"^\(([0-9][^()]*)\)$": r"-\1",
    r"^([0-9].*)-$": r"-\1",
    "([0-9])[ '\u2019]([0-9]{3})\\b": r"\1\2",
    "([0-9]{4})[ '\u2019]([0-9]{3})\\b": r"\1\2",  # The pass before takes every other gap.
}


@dataclass
class Numbers:
    values: np.ndarray
    faults: dict[int, str] = field(default_factory=dict)
    """By position, each cell that cannot be read, quoted with the cause."""
    unreadable: list[str] = field(default_factory=list)
    """The distinct ones among those cells."""
    respelt: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    """Positions of the numbers that were not written plainly."""
    doubtful: str | None = None
    """A cell such as 1,234 that nothing settles."""


def looks_numeric(cell: str) -> bool:
    return _NUMERIC.fullmatch(cell) is not None


def looks_wordy(cell: str) -> bool:
    """Neither a number nor a mark for a missing one."""
    try:
        return not looks_numeric(cell) and bool(np.isinf(number_of(cell)))
    except ValueError:
        return True


def decimal_mark(columns: Iterable[pa.ChunkedArray]) -> str | None:
    """The mark that most of the telling values near the top of these columns use."""
    heads = [chunk for column in columns if column.type == pa.string() for chunk in column[:500].chunks]
    return _shapes(_series(pa.chunked_array(heads, pa.string()).unique()))[2]


def read_numbers(
    column: pa.ChunkedArray,
    separator: str | None,
    usual_mark: str | None = None,
    stated_mark: str | None = None,
    feature: Feature | None = None,
    guess: bool = False,
) -> Numbers:
    """Read a column's numbers. Each goes by its own shape, and 1,234 by the mark that is stated or in use.

    `separator` is that of a text file, `usual_mark` the one in the file's other columns. With `guess`, a
    value that nothing settles is read as English would.
    """
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return Numbers(column.cast(pa.float64(), safe=False).to_numpy())
    # A workbook's real numbers always have a point, whatever its text cells have.
    points_are_decimal = separator is None or (stated_mark or usual_mark or ("," if separator == ";" else ".")) == "."
    if kind == pa.string() and points_are_decimal:
        try:
            column[:1000].cast(pa.float64())  # A failing cast is slow, so try a little first.
            return Numbers(column.cast(pa.float64()).to_numpy())
        except pa.ArrowInvalid:
            pass

    codes, cells = encoded(column)
    values = np.full(len(cells), np.nan)
    result = Numbers(values)
    left = cells.is_valid().to_numpy(zero_copy_only=False)
    if kind == pa.string():
        written = _series(cells)
        text = written.str.replace(LIMIT, "", regex=True) if feature and feature.limits else written
        text = _respelt(text, feature.unit if feature else None)
        point, comma, own_mark = _shapes(text)
        either = point & comma
        mark = stated_mark or own_mark or usual_mark
        sure = (
            either
            & text.str.contains(".", regex=False).to_numpy()
            & (separator is None or (not mark and points_are_decimal))
        )
        if not mark and (unsure := either & ~sure).any():
            result.doubtful = text[unsure].iloc[0]
            point, comma = point & (guess | ~unsure), comma & ~unsure
        comma &= ~either | ((mark == ",") & ~sure)
        point &= ~comma
        values[point] = _floats(text[point].str.replace(",", ""))
        values[comma] = _floats(text[comma].str.replace(".", "").str.replace(",", "."))
        changed = (point | comma) & (text != written).to_numpy()
        changed |= point & text.str.contains(",", regex=False).to_numpy()
        changed |= comma & (text.str.contains(".", regex=False).to_numpy() | (usual_mark != ","))
        result.respelt = np.flatnonzero(changed[codes])
        left = left & ~(point | comma | either)
    faults = {}
    for code, cell in zip(np.flatnonzero(left).tolist(), cells.filter(left).to_pylist(), strict=True):
        try:
            values[code] = np.nan if feature and feature.is_missing(str(cell)) else number_of(cell)
        except ValueError as cause:
            faults[code] = f"{shown(cell)} {cause}"
            result.unreadable.append(str(cell).strip())
    result.values = values[codes]
    if faults:
        bad = np.flatnonzero(np.isin(codes, list(faults)))
        result.faults = {
            position: faults[code] for position, code in zip(bad.tolist(), codes[bad].tolist(), strict=True)
        }
    return result


def _series(cells: pa.Array) -> pd.Series:
    return pd.Series(cells.fill_null(""), dtype="str").str.strip()


def _floats(text: pd.Series) -> np.ndarray:
    return pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _respelt(written: pd.Series, unit: str | None) -> pd.Series:
    odd = written.str.contains("[^0-9.,-]|.-")
    if not odd.any():
        return written
    text = written[odd]
    if unit:
        text = text.str.removeprefix(unit).str.removesuffix(unit).str.strip()
    # Not NFKC, which would read a footnote's raised digit as part of the number.
    text = text.str.translate({0xFF00 + i: 0x20 + i for i in range(1, 95)} | {0xA0: 32, 0x202F: 32, 0x2009: 32})
    for pattern, plain in _RESPELLINGS.items():
        text = text.str.replace(pattern, plain, regex=True)
    return written.mask(odd, text)


def _shapes(text: pd.Series) -> tuple[np.ndarray, np.ndarray, str | None]:
    """Which cells read as numbers with a decimal point, which with a comma, and the mark that prevails."""
    point, comma = (text.str.fullmatch(f"(?:{shape})").to_numpy(copy=True) for shape in (_POINT, _COMMA))
    points = (point & ~comma & text.str.contains("[.,]").to_numpy()).sum()
    commas = (comma & ~point).sum()
    return point, comma, "." if points > commas else "," if commas > points else None
