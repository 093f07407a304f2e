"""The one place where cells become values, whether they come from a file, a request or a data frame."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import DataError
from .contract import Contract, Feature
from .numerals import NESTED, NO_VALUE, NUMBER, number_of, read_numbers

Cells: TypeAlias = Sequence[Any] | np.ndarray | pd.Series
Problems = dict[int, dict[str, str]]

NO_VALUES = "The row has no value in any column."
_NUMBER = re.compile(NUMBER)
# What spreadsheets and pandas add to a code. Other zeros stay, since the diagnoses 250.1 and 250.10 differ.
_PADDED = re.compile(r"0?([0-9])(?:\.0*)?|(-?[1-9][0-9]*)\.0|-(0)(?:\.0)?")
# A whole number, or a word too long to be a gap or a truth value.
_PLAIN_ID = re.compile(r"[1-9][0-9]*|[A-Za-z][!-~]{5,}").fullmatch
_PLAIN = {float, int, type(None)}
_BLOCK = 8192
_ANY_SIZE = (-1e38, 1e38)  # Tree libraries hold features as float32.


@dataclass(frozen=True)
class Checked:
    columns: dict[str, np.ndarray]
    """Numbers as float64 with NaN for missing, categories as str with None. A refused cell is missing."""
    problems: Problems
    """Row position, column and what is wrong there."""

    def or_refuse(self) -> dict[str, np.ndarray]:
        """The columns, for callers where one bad cell refuses all."""
        if not self.problems:
            return self.columns
        faults = [f"Row {row + 1}: {why}" for row, whys in self.problems.items() for why in whys.values()]
        raise DataError(" ".join(faults[:5]) + (f" And {len(faults) - 5:,} more." if len(faults) > 5 else ""))


def check_columns(contract: Contract, columns: Mapping[str, Cells]) -> Checked:
    """Turn the contract's columns into values. Other columns are ignored."""
    features = contract.features
    if absent := [feature.name for feature in features if feature.name not in columns]:
        raise DataError(f"These columns are missing: {listed(absent, 30)}.")
    numeric = [feature for feature in features if feature.kind == "number"]
    values: dict[str, np.ndarray] = {}
    problems: Problems = {}
    matrix, filled = np.empty((0, 0)), 0
    for feature in features:
        name = feature.name
        cells = columns[name]
        if not values:
            matrix = np.empty((len(numeric), len(cells)))
        if len(cells) != matrix.shape[1]:
            raise DataError(f"{name} has {len(cells)} values, but {features[0].name} has {matrix.shape[1]}.")
        if feature.kind == "number":
            values[name] = matrix[filled]
            matrix[filled] = _numbers(cells, feature, contract.decimal_mark, problems)
            if feature.missing:
                matrix[filled, np.isin(matrix[filled], feature.missing_numbers)] = np.nan
            filled += 1
        else:
            values[name] = _converted(cells, level_of, object, name, problems)

    empty = np.isnan(matrix).all(axis=0)
    for feature in features:
        if feature.kind == "category" and empty.any():
            empty &= pd.isna(values[feature.name])
    for row in np.flatnonzero(empty).tolist():
        problems.setdefault(row, {features[0].name: NO_VALUES})
    bound_and_round(matrix, contract, problems)
    return Checked(values, dict(sorted(problems.items())))


def level_of(cell: Any) -> str | None:
    """One spelling for a category, however it travelled: 1, 1.0 and "01" agree, as do True and "TRUE"."""
    if type(cell) is str and _PLAIN_ID(cell):
        return cell  # This spares the many ids of a large file the rest.
    if isinstance(cell, NESTED):
        raise ValueError("is a nested value, not a category")
    if not isinstance(cell, str) and pd.isna(cell):
        return None
    if isinstance(cell, float | np.floating):
        cell = np.format_float_positional(cell, trim="-")
    text = " ".join(unicodedata.normalize("NFC", str(cell)).split())
    lower = text.lower()
    if lower in NO_VALUE:
        return None
    if padded := _PADDED.fullmatch(text):
        return "".join(padded.groups(""))
    return lower if lower in ("true", "false") else text


def listed(items: Iterable[object], most: int = 8) -> str:
    """The first few of `items`, for a message."""
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def shown(cell: Any) -> str:
    """A cell as a message quotes it."""
    text = f"{cell:.10g}" if isinstance(cell, float) else repr(str(cell)) if isinstance(cell, str) else str(cell)
    return text if len(text) <= 40 else f"{text[:37]}..."


def _numbers(cells: Cells, feature: Feature, mark: str | None, problems: Problems) -> Any:
    if isinstance(cells, np.ndarray) and cells.dtype == object:  # as MLflow's server passes a row
        cells = cells.tolist()
    if isinstance(cells, list | tuple):
        if _PLAIN.issuperset(map(type, cells)):
            try:
                return np.array(cells, dtype=float)
            except OverflowError:
                pass
    elif isinstance(cells, np.ndarray):
        if cells.dtype.kind in "fiu" and cells.ndim == 1:
            return cells
    elif isinstance(cells, pd.Series) and cells.dtype.kind in "fiu":
        return cells.to_numpy(dtype=float, na_value=np.nan)

    # Plain text is converted here, which spares a one-row request the cost of the column parser.
    odd = [cell for cell in cells if isinstance(cell, str) and not _NUMBER.fullmatch(cell) and cell]
    read, faults = {}, {}
    if odd:
        texts = list(dict.fromkeys(cell for cell in cells if isinstance(cell, str)))
        column = pa.chunked_array([[text.encode(errors="replace") for text in texts]], pa.string())
        numbers = read_numbers(column, None, None, mark, feature)
        read = dict(zip(texts, numbers.values.tolist(), strict=True))
        faults = {texts[position]: cause for position, cause in numbers.faults.items()}

    def convert(cell: Any) -> float:
        if not isinstance(cell, str) or cell not in read:
            return number_of(cell, feature.unit)
        if cell in faults:
            raise ValueError(faults[cell])
        return read[cell]

    return _converted(cells, convert, float, feature.name, problems)


def _converted(cells: Cells, convert: Any, dtype: type, name: str, problems: Problems) -> np.ndarray:
    """Convert cell by cell, or each distinct value once where the column is long."""
    codes, distinct = None, cells
    # Among mixed objects, True and 1 would count as one value.
    if len(cells) > 50 and pd.api.types.infer_dtype(cells) in ("string", "categorical", "integer", "floating"):
        plain = cells if isinstance(cells, pd.Series | np.ndarray) else np.array(cells, dtype=object)
        codes, distinct = pd.factorize(plain, use_na_sentinel=False) if plain.ndim == 1 else (None, cells)
    values: np.ndarray = np.full(len(distinct), None, dtype=dtype)
    faults: dict[int, str] = {}
    for position, cell in enumerate(distinct):
        try:
            values[position] = convert(cell)
        except ValueError as cause:
            faults[position] = f"{name} = {shown(cell)} {cause}."
    if codes is not None:
        values = values[codes]
        rows = np.isin(codes, list(faults)).nonzero()[0].tolist() if faults else []
        faults = {row: faults[codes[row]] for row in rows}
    for row, message in faults.items():
        problems.setdefault(row, {})[name] = message
    return values


def bound_and_round(
    matrix: np.ndarray, contract: Contract, problems: Problems, refused: Problems | None = None
) -> list[Feature]:
    """Blank impossible values and round the rest, in a matrix with a row for each number feature.

    Returns the features that rounding changed. `refused` collects the blanked values as text.
    """
    features = [feature for feature in contract.features if feature.kind == "number"]
    bounds = np.array([feature.possible or _ANY_SIZE for feature in features]).reshape(-1, 2)
    to_round = [i for i, feature in enumerate(features) if feature.decimals is not None]
    scales = np.array([10.0 ** (features[i].decimals or 0) for i in to_round])[:, None]
    changed = np.zeros(len(to_round), dtype=bool)
    for start in range(0, matrix.shape[1], _BLOCK):
        block = matrix[:, start : start + _BLOCK]
        outside = (block < bounds[:, :1]) | (block > bounds[:, 1:])
        if outside.any():
            for i, row in np.argwhere(outside).tolist():
                problems.setdefault(start + row, {})[features[i].name] = _impossible(features[i], block[i, row])
                if refused is not None:
                    refused.setdefault(start + row, {})[features[i].name] = shown(block[i, row])
            block[outside] = np.nan
        if to_round:
            exact = block[to_round]
            # The nudge carries 0.0045, which binary fractions store a shade lower, up to 0.005.
            rounded = np.trunc(exact * scales + np.copysign(0.500001, exact)) / scales
            if (lost := (rounded == 0) & (exact != 0)).any():  # A rule such as `DS > 0` must still see one event.
                lost &= np.isin([features[i].name for i in to_round], list(contract.ruled_features))[:, None]
                rounded = np.where(lost, np.sign(exact) / scales, rounded)
            block[to_round] = rounded
            changed |= (np.abs(rounded - exact) > 0).any(axis=1)
    return [features[i] for i, differs in zip(to_round, changed.tolist(), strict=True) if differs]


def _impossible(feature: Feature, value: float) -> str:
    """Why a feature cannot have this value."""
    if np.isinf(value):
        return f"{feature.name} = {value} is infinite."
    if not feature.possible:
        return f"{feature.name} = {shown(value)} is too large to compute with."
    low, high = feature.possible
    unit = f" {feature.unit}" if feature.unit else ""
    hint = " It looks like a count, but a rate is needed." if feature.count_over and value >= 1 else ""
    return f"{feature.name} = {shown(value)} is impossible: it must be from {low:g} to {high:g}{unit}.{hint}"
