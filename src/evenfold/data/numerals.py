"""Numbers as people spell them: decimal commas, thousands, units, limits and the many minus signs."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .contract import Feature
from .units import SECONDS, plain_unit

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
LIMIT = (
    "(?i)^\\s*(?:[<>\u2264\u2265]=?|(?:more|less|fewer|greater) than|over|under|above|below|up to|at least|at most)\\s*"
    r"|\s*(?:\+|plus|(?:[a-z]+ )?(?:or|and|&) (?:more|less|fewer|over|under|above|below|up|older|younger|higher|lower"
    "|greater)|[*!\u2191\u2193]+|\\s\\(?(?-i:HH?|LL?)\\)?)\\s*$"  # A laboratory flags the very values that matter most.
)
NO_VALUE = {"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n", "#n/a", "#na", "#null!"}
NO_VALUE |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!"}
# What people write in place of a measurement.
GAP_MARK = re.compile(
    r"\W+|-?inf(inity)?|x+|n[./ ]?[adkrt]\.?|unk|nil|lost|pending|refused|declined|invalid|error|ha?emoly[sz]ed"
    r"|not (done|measured|recorded|available|applicable|known|tested|taken|assessed)",
    re.IGNORECASE,
)
NESTED = (list, tuple, dict, set, np.ndarray)
# These can be real categories, such as no treatment or a negative test, but never numbers.
_NO_NUMBER = re.compile(r"none|missing|unknown|[-\u2013\u2014#?.*_/]+")
_NUMBER = re.compile(NUMBER)
_NUMERIC = re.compile("[-+\u2212(]?[.,]?\\d[\\d.,'\u2019\\s]*(?:[eE][-+]?\\d+)?[-)%]?")
_DURATION = re.compile(r"(?:(-?\d{1,6}) days?,? \+?)?(\d{1,6}):([0-5]\d):([0-5]\d(?:\.\d+)?)")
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
    """By position, why a cell cannot be read."""
    unreadable: list[str] = field(default_factory=list)
    """The distinct ones among those cells."""
    respelt: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    """Positions of the numbers that were not written plainly."""
    doubtful: str | None = None
    """A cell such as 1,234 that nothing settles."""


def number_of(cell: Any, unit: str | None = None) -> float:
    """A plain number, or NaN for a missing one. A duration is in `unit`, or seconds. Raises ValueError otherwise."""
    if isinstance(cell, str):
        text = cell.strip().lower()
        if _NUMBER.fullmatch(text) or text.lstrip("+-") in ("inf", "infinity"):
            return float(text)
        if text in NO_VALUE or _NO_NUMBER.fullmatch(text):
            return np.nan
        if parts := _DURATION.fullmatch(text):
            return _in_unit(float(np.array(parts.groups("0"), float) @ [86_400, 3600, 60, 1]), unit)
    elif isinstance(cell, bool | np.bool_):
        raise ValueError("is true or false, not a number")
    elif isinstance(cell, NESTED):
        raise ValueError("is a nested value, not a number")
    elif isinstance(cell, datetime.timedelta | np.timedelta64):
        return _in_unit(pd.Timedelta(cell).total_seconds(), unit)
    elif isinstance(cell, Real | Decimal):
        return float(cell) if not isinstance(cell, int) or abs(cell) < 1e308 else np.inf
    elif pd.isna(cell):
        return np.nan
    raise ValueError("is not a number")


def looks_numeric(cell: str) -> bool:
    return _NUMERIC.fullmatch(cell) is not None


def looks_wordy(cell: str) -> bool:
    """Neither a number nor a mark for a missing one."""
    try:
        return not looks_numeric(cell) and bool(np.isinf(number_of(cell)))
    except ValueError:
        return True


def is_limit(cell: str) -> bool:
    """Such as "<2" or "15 or more", which `limits` reads as that number."""
    number = re.sub(LIMIT, "", cell)
    return number != cell and looks_numeric(number)


def decimal_mark(columns: Iterable[pa.ChunkedArray]) -> str | None:
    """The mark that most of the telling values near the top of these columns use."""
    heads = [chunk for column in columns if column.type == pa.string() for chunk in column[:500].chunks]
    return _shapes(_series(pa.chunked_array(heads, pa.string()).unique()))[2]


def encoded(column: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """Each cell's position among the column's distinct values, and those values."""
    if pa.types.is_nested(column.type) or not len(column):
        return np.arange(len(column)), column.combine_chunks()
    packed = column.dictionary_encode(null_encoding="encode").combine_chunks()
    return packed.indices.to_numpy(), packed.dictionary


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
    kind, feature = column.type, feature or Feature(name="any")
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return Numbers(column.cast(pa.float64(), safe=False).to_numpy())
    if pa.types.is_duration(kind) and plain_unit(feature.unit or "s") in SECONDS:
        return Numbers(_in_unit(column.to_numpy() / np.timedelta64(1, "s"), feature.unit))
    # Outside text files, real numbers always have a point, whatever the text cells have.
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
    text = pd.Series([], dtype="str")
    if kind == pa.string():
        written = _series(cells)
        text = _respelt(written, feature)
        point, comma, own_mark = _shapes(text)
        either = point & comma
        mark = stated_mark or own_mark or usual_mark
        has_point = text.str.contains(".", regex=False).to_numpy()
        sure = either & has_point & (separator is None or (not mark and points_are_decimal))
        if not mark and (unsure := either & ~sure).any():
            result.doubtful = text[unsure].iloc[0]
            point, comma = point & (guess | ~unsure), comma & ~unsure
        comma &= ~either | ((mark == ",") & ~sure)
        point &= ~comma
        values[point] = _floats(text[point].str.replace(",", ""))
        values[comma] = _floats(text[comma].str.replace(".", "").str.replace(",", "."))
        if feature.is_fraction:
            values[written.str.contains("%", regex=False)] /= 100
        changed = (point | comma) & (text != written).to_numpy()
        changed |= point & text.str.contains(",", regex=False).to_numpy()
        changed |= comma & (has_point | (usual_mark != ","))
        result.respelt = np.flatnonzero(changed[codes])
        left = left & ~(point | comma)
    faults = {}
    for code, cell in zip(np.flatnonzero(left).tolist(), cells.filter(left).to_pylist(), strict=True):
        try:
            values[code] = np.nan if feature.is_missing(str(cell)) else number_of(cell, feature.unit)
        except ValueError as error:
            cause = _cause(text.array[code]) if kind == pa.string() else None
            if cause or not (feature.remarks and isinstance(cell, str)):
                faults[code] = cause or str(error)
                result.unreadable.append(str(cell).strip())
    result.values = values[codes]
    bad = np.flatnonzero(np.isin(codes, list(faults))) if faults else np.empty(0, int)
    result.faults = {position: faults[code] for position, code in zip(bad.tolist(), codes[bad].tolist(), strict=True)}
    return result


def _cause(cell: str) -> str | None:
    """What is wrong with a cell that is meant as a number."""
    if re.fullmatch(_POINT, cell) and re.fullmatch(_COMMA, cell):
        return "could have decimals or thousands: write decimals with a point, and thousands with no mark"
    if cell.endswith("%") and looks_numeric(cell):
        return "is a percentage, but the column's unit is not %. `unit: '%'` or `unit: fraction` says how to read it"
    if is_limit(cell):  # As a remark, the most extreme value would pass for a gap.
        return "is not a number, but a limit or a flagged value. `limits: true` reads it as its number"
    return None


def _in_unit(seconds: Any, unit: str | None) -> Any:
    if (length := SECONDS.get(plain_unit(unit or "s"))) is None:
        raise ValueError(f"is a duration, not a number of {unit}")
    return seconds / length


def _series(cells: pa.Array) -> pd.Series:
    return pd.Series(cells.fill_null(""), dtype="str").str.strip()


def _floats(text: pd.Series) -> np.ndarray:
    return pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _respelt(written: pd.Series, feature: Feature) -> pd.Series:
    odd = written.str.contains("[^0-9.,-]|.-")
    if not odd.any():
        return written
    # Not NFKC, which would read a footnote's raised digit as part of the number.
    text = written[odd].str.translate({0xFF00 + i: 0x20 + i for i in range(1, 95)} | {0xA0: 32, 0x202F: 32, 0x2009: 32})
    if feature.limits:
        text = text.str.replace(LIMIT, "", regex=True)
    for unit in filter(None, (feature.unit, "%" if feature.is_fraction or plain_unit(feature.unit) == "%" else None)):
        text = text.str.removeprefix(unit).str.removesuffix(unit).str.strip()
    for pattern, plain in _RESPELLINGS.items():
        text = text.str.replace(pattern, plain, regex=True)
    return written.mask(odd, text)


def _shapes(text: pd.Series) -> tuple[np.ndarray, np.ndarray, str | None]:
    """Which cells read as numbers with a decimal point, which with a comma, and the mark that prevails."""
    point, comma = (text.str.fullmatch(f"(?:{shape})").to_numpy(copy=True) for shape in (_POINT, _COMMA))
    points = (point & ~comma & text.str.contains("[.,]").to_numpy()).sum()
    commas = (comma & ~point).sum()
    return point, comma, "." if points > commas else "," if commas > points else None
