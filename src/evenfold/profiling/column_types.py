"""Whether a column that no contract describes holds numbers or categories."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from ..data.contract import Feature
from ..data.numerals import is_limit, read_numbers
from ..data.units import is_unit, plain_unit
from ..readers.column_names import bracketed
from ..readers.columns import levels_of
from ..readers.name_patterns import is_code_name
from ..readers.raw_table import RawTable

_AFFIX = re.compile(r"([$€£¥])\s?-?[\d.,]+|-?[\d.,]+\s?([%$€£¥])")
_DURATION = re.compile(r"(-?\d+ days?,? )?\+?\d+:\d\d:\d\d(\.\d+)?")
_SENTINELS = (-9999, -999, -99)
# A contract is committed to git, so these are the only cells of a feature that it may quote.
_GAP_MARK = re.compile(
    r"\W+|-?inf(inity)?|x+|n[./ ]?[adkrt]\.?|unk|nil|lost|pending|refused|declined|invalid|error|ha?emoly[sz]ed"
    r"|not (done|measured|recorded|available|applicable|known|tested|taken|assessed)",
    re.IGNORECASE,
)
_MOST_STRAY_CODES, _MOST_STRAY_SHARE = 5, 0.2
_MOST_CODES = 30


def feature_of(raw: RawTable, j: int, mark: str | None) -> tuple[Feature, pd.Series, str | None]:
    """A column as a feature, its values, and any number of it whose decimal mark had to be guessed."""
    name, column = raw.names[j], raw.columns[j]
    if pa.types.is_nested(column.type):
        return Feature(name=name), pd.Series(np.full(len(column), np.nan)), None
    head = [str(cell).strip() for cell in column.drop_null()[:500].to_pylist()]
    affixes = {match[1] or match[2] for cell in head if (match := _AFFIX.fullmatch(cell))}
    is_duration = pa.types.is_duration(column.type) or any(map(_DURATION.fullmatch, head))
    unit = bracketed(raw.headers[j]) if is_unit(bracketed(raw.headers[j])) else "s" if is_duration else None
    unit = min(affixes) if len(affixes) == 1 else unit
    feature = Feature(name=name, unit=unit)
    numbers = read_numbers(column, raw.separator, mark, feature=feature, guess=True)
    count, limits = pd.Series(numbers.values).nunique(), [is_limit(word) for word in numbers.unreadable]
    varied = count > 10
    if any(limits) and (varied or (count >= 3 and all(limits))):
        feature = Feature(name=name, unit=unit, limits=True)
        numbers = read_numbers(column, raw.separator, mark, feature=feature, guess=True)
    values, strays = pd.Series(numbers.values), sorted(set(numbers.unreadable))
    # Remarks and a few typing errors leave a column a number. Many short codes do not, as in the diagnoses 250 and V57.
    codes = [stray for stray in strays if re.fullmatch(r"\S*\d\S*", stray)]
    few = len(codes) <= _MOST_STRAY_CODES and len(numbers.faults) <= _MOST_STRAY_SHARE * values.count()
    slips = varied and (few or len(strays) == 1)
    padded = any(re.fullmatch(r"0\d+", cell) for cell in head)
    coded = padded or (is_code_name(name) and (values.dropna() % 1 == 0).all())
    if not values.count() or coded or (strays and not slips):
        return Feature(name=name, kind="category"), pd.Series(levels_of(column)[0]), None
    strays += [str(value) for value in values[np.isinf(values)].unique()]
    marks = tuple(stray for stray in strays if _GAP_MARK.fullmatch(stray))
    remarks = len(marks) < len(strays)
    if values.min() in _SENTINELS and not values.between(values.min(), 0, "neither").any():
        marks += (f"{values.min():g}",)
        values = values.mask(values == values.min())
    if plain_unit(unit) == "%" and not affixes and values.max() <= 1:
        unit = None  # they may be fractions, whatever the header says
    return feature.model_copy(update={"unit": unit, "missing": marks, "remarks": remarks}), values, numbers.doubtful


def is_coded(cells: pd.Series, classes: int) -> bool:
    """A category, or numbers that are few enough to stand for one."""
    if cells.dtype == "category":
        return True
    values = cells.dropna().unique()
    return len(values) <= classes or (len(values) <= _MOST_CODES and bool((values % 1 == 0).all()))
