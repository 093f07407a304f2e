"""Whether a column that no contract describes holds numbers or categories."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from ..data.cells import listed
from ..data.contract import Feature
from ..data.letter_case import loosely
from ..data.numerals import GAP_MARK, is_limit, read_numbers
from ..data.units import is_unit, plain_unit
from ..readers.columns.name_patterns import is_classification_name, is_code_name
from ..readers.columns.names import bracketed
from ..readers.columns.values import levels_of
from ..readers.raw_table import RawTable

_AFFIX = re.compile(r"([$€£¥])\s?-?[\d.,]+|-?[\d.,]+\s?([%$€£¥])")
_WITH_A_WORD = re.compile(r"-?[\d.,]+ (\D+)")
_DURATION = re.compile(r"(-?\d+ days?,? )?\+?\d+:\d\d:\d\d(\.\d+)?")
_NEGATIVE_CODES, _HIGH_CODE = (-9999, -999, -99), re.compile(r"9{3,}(\.9+)?")
_MOST_STRAY_CODES, _MOST_STRAY_SHARE = 5, 0.2
_MOST_CODES = 30


def feature_of(raw: RawTable, j: int, mark: str | None) -> tuple[Feature, pd.Series, str | None]:
    """A column as a feature, its values, and any number of it whose decimal mark had to be guessed."""
    name, column = raw.names[j], raw.columns[j]
    if pa.types.is_nested(column.type):
        return Feature(name=name), pd.Series(np.full(len(column), np.nan)), None
    head = [str(cell).strip() for cell in column.drop_null()[:500].to_pylist()]
    is_duration = pa.types.is_duration(column.type) or any(map(_DURATION.fullmatch, head))
    stated = filter(is_unit, [bracketed(raw.headers[j]), *raw.subheadings.get(name, ())])
    unit = (affix := _unit_in(head)) or next(stated, "s" if is_duration else None)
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
    named = is_classification_name(name) or (is_code_name(name) and (values.dropna() % 1 == 0).all())
    coded = named or _zeros_are_meant(head)
    if not values.count() or coded or (strays and not slips):
        return Feature(name=name, kind="category"), pd.Series(levels_of(column)[0]), None
    strays += [str(value) for value in values[np.isinf(values)].unique()]
    # A contract is committed to git, so these are the only cells of a feature that it may quote.
    marks = tuple(filter(GAP_MARK.fullmatch, strays))
    remarks = len(marks) < len(strays)
    for code in _gap_codes(values):
        marks, values = (*marks, f"{code:.10g}"), values.mask(values == code)
    if plain_unit(unit) == "%" and not affix and values.max() <= 1:
        unit = None  # they may be fractions, whatever the header says
    return feature.model_copy(update={"unit": unit, "missing": marks, "remarks": remarks}), values, numbers.doubtful


def questions_about(features: list[Feature], doubtful: Mapping[str, str | None]) -> Iterator[str]:
    """What `feature_of` guessed, for the user to confirm."""
    if marks := [f"{f.name} ({listed(f.missing)})" for f in features if f.missing]:
        yield f"These marks count as missing numbers: {listed(marks)}."
    if names := [feature.name for feature in features if feature.remarks]:
        yield f"Words among the numbers count as missing in {listed(names)}. Check those cells."
    if names := [feature.name for feature in features if feature.limits]:
        yield f"A limit or flag, as in <2 or '6.1 H', counts as its own number in {listed(names)}."
    if name := next((feature.name for feature in features if doubtful[feature.name]), None):
        yield (
            f"{name} has {doubtful[name]!r}, where the mark could part decimals or thousands. The contract "
            'says decimal_mark: ".". Change that if the file has decimal commas.'
        )


def _gap_codes(values: pd.Series) -> list[float]:
    """Nines that stand far apart: below zero where nothing else is, or at over three times the next value."""
    low, high = values.min(), values.max()
    codes = [low] if low in _NEGATIVE_CODES and not values.between(low, 0, "neither").any() else []
    if _HIGH_CODE.fullmatch(f"{high:.10g}") and high > 3 * values[values < high].max() > 0:
        codes.append(high)
    return codes


def _unit_in(cells: list[str]) -> str | None:
    """A sign such as % counts wherever it stands. A word must be in nearly all cells, or it marks the exceptions."""
    signs = {match[1] or match[2] for cell in cells if (match := _AFFIX.fullmatch(cell))}
    words = [match[1] for cell in cells if (match := _WITH_A_WORD.fullmatch(cell))]
    if len(words) > 0.8 * len(cells) and len(set(words)) == 1 and is_unit(words[0]):
        return words[0]
    return min(signs) if len(signs) == 1 else None


def _zeros_are_meant(cells: list[str]) -> bool:
    """As in 007, or where 250.1 and 250.10 are both among a few values."""
    spellings = set(cells)
    if any(re.fullmatch(r"0\d+", cell) for cell in spellings):
        return True
    longer = (cell for cell in spellings if re.fullmatch(r"\d+\.\d*[1-9]0+", cell))
    return len(spellings) <= min(_MOST_CODES, len(cells) / 5) and not spellings.isdisjoint(map(loosely, longer))


def is_coded(cells: pd.Series, classes: int) -> bool:
    """A category, or numbers that are few enough to stand for one."""
    if cells.dtype == "category":
        return True
    values = cells.dropna().unique()
    return len(values) <= classes or (len(values) <= _MOST_CODES and bool((values % 1 == 0).all()))
