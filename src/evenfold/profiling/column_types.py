"""Whether a column that no contract describes holds numbers, categories or dates."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from ..data.cells import LIMIT
from ..data.contract import Feature
from ..readers.features import levels_of
from ..readers.name_patterns import is_code_name
from ..readers.numerals import read_numbers
from ..readers.raw_table import Body

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?[- ][^\W\d]{3,9}\.?[- ](\d\d){1,2}"
    r"|[^\W\d]{3,9}\.? \d\d?, \d{4})([T ,].*)?"
)
_AFFIX = re.compile(r"([$€£¥])\s?-?[\d.,]+|-?[\d.,]+\s?([%$€£¥])")
_SENTINELS = (-9999, -999, -99)
_MOST_STRAY_WORDS, _MOST_STRAY_SHARE = 5, 0.2
_MOST_CODES = 30


def feature_of(body: Body, j: int, mark: str | None) -> tuple[Feature, pd.Series, str | None]:
    """A column as a feature, its values, and any number of it whose decimal mark had to be guessed."""
    name, column = body.names[j], body.columns[j]
    if pa.types.is_nested(column.type):
        return Feature(name=name), pd.Series(np.full(len(column), np.nan)), None
    head = [str(cell).strip() for cell in column.drop_null()[:500].to_pylist()]
    affixes = [match[1] or match[2] for cell in head if (match := _AFFIX.fullmatch(cell))]
    unit = affixes[0] if len(set(affixes)) == 1 else None
    feature = Feature(name=name, unit=unit)
    numbers = read_numbers(column, body.separator, mark, feature=feature, guess=True)
    varied = pd.Series(numbers.values).nunique() > 10
    if varied and any(re.match(LIMIT, word) for word in numbers.unreadable):
        feature = Feature(name=name, unit=unit, limits=True)
        numbers = read_numbers(column, body.separator, mark, feature=feature, guess=True)
    values, strays = pd.Series(numbers.values), sorted(set(numbers.unreadable))
    # A few words among many numbers are slips; more of them are codes, such as the diagnoses 250 and V57.
    few = len(strays) <= _MOST_STRAY_WORDS and len(numbers.faults) <= _MOST_STRAY_SHARE * values.count()
    slips = varied and (few or len(strays) == 1)
    padded = any(re.fullmatch(r"0\d+", cell) for cell in head)
    coded = padded or (is_code_name(name) and (values.dropna() % 1 == 0).all())
    if not values.count() or coded or (strays and not slips):
        return Feature(name=name, kind="category"), pd.Series(levels_of(column)[0]), None
    strays += [str(value) for value in values[np.isinf(values)].unique()]
    if values.min() in _SENTINELS and not values.between(values.min(), 0, "neither").any():
        strays.append(f"{values.min():g}")
    return feature.model_copy(update={"missing": tuple(strays)}), values, numbers.doubtful


def is_dates(cells: pd.Series) -> bool:
    if cells.dtype != "category":  # such as 19670322
        numbers = cells.dropna().head(200)
        whole = numbers.between(19_000_000, 21_000_000).all() and len(numbers) > 0
        return bool(
            whole and pd.to_datetime(numbers.map("{:.0f}".format), format="%Y%m%d", errors="coerce").notna().all()
        )
    levels = cells.cat.categories[:200]
    return sum(_DATE.fullmatch(level) is not None for level in levels) > 0.8 * len(levels)


def is_coded(cells: pd.Series, classes: int) -> bool:
    """A category, or numbers that are few enough to stand for one."""
    if cells.dtype == "category":
        return True
    values = cells.dropna().unique()
    return len(values) <= classes or (len(values) <= _MOST_CODES and bool((values % 1 == 0).all()))
