"""Data frames and labels from Python, put under a contract by the same names and checks as a file."""

from collections.abc import Collection
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import pyarrow as pa

from ..data.cells import check_columns, level_of, number_of
from ..data.contract import Contract
from ..data.letter_case import in_one_spelling
from ..errors import DataError
from .columns.features import locate_features
from .columns.labels import read_labels
from .columns.names import ColumnFinder, spellings
from .raw_table import RawTable

_MOST_CODES = 30


def as_pandas(X: Any) -> pd.DataFrame | None:
    """Any data frame that narwhals knows. None for an array or a list."""
    if isinstance(X, pd.DataFrame):
        return X
    return nw.from_native(X, eager_only=True).to_pandas() if nw.dependencies.is_into_dataframe(X) else None


def holds_numbers(column: pd.Series) -> bool:
    """Whatever its dtype. Dates and durations count, and so does text that is more numbers than a code has."""
    if column.dtype == "category":
        return False
    if column.dtype.kind in "fium" or _holds_dates(column):
        return True
    try:
        cells = [cell for cell in column.dropna().unique() if not np.isnan(number_of(cell))]
    except (ValueError, TypeError):
        return False
    return len(cells) > (_MOST_CODES if any(isinstance(cell, str) for cell in cells) else 0)


def as_numbers(cells: pd.Series) -> pd.Series:
    """Dates as seconds and flags as 1 and 0. The parser of cells takes all else."""
    if _holds_dates(cells):
        return (pd.to_datetime(cells.astype(object), utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return cells.astype("Float64") if pd.api.types.infer_dtype(cells) == "boolean" else cells


def as_levels(cells: pd.Series, known: Collection[str | None]) -> pd.Series:
    """A flag in the spelling that training had: True and False, or 1 and 0."""
    as_words, as_digits = ({*spelling} & {*known} for spelling in (("true", "false"), "10"))
    if as_words and not as_digits:
        return cells.astype(object).map(lambda cell: {"1": True, "0": False}.get(level_of(cell) or "", cell))
    return as_numbers(cells) if as_digits and not as_words else cells


def _holds_dates(column: pd.Series) -> bool:
    return column.dtype.kind == "M" or pd.api.types.infer_dtype(column).startswith("date")


def features_of(frame: pd.DataFrame, contract: Contract) -> pd.DataFrame:
    """To train on."""
    cells = cells_of(frame, contract)
    cells |= {
        feature.name: as_numbers(cells[feature.name]) for feature in contract.features if feature.kind == "number"
    }
    columns = check_columns(contract, cells).or_refuse()
    levels = {name: pd.Categorical(of) for name, of in columns.items() if of.dtype == object}
    return pd.DataFrame(columns | {name: in_one_spelling(of) for name, of in levels.items()})


def cells_of(frame: pd.DataFrame, contract: Contract) -> dict[str, pd.Series]:
    """The frame's columns under the contract's names."""
    names = [str(name) for name in frame.columns]
    header = RawTable(names, names, [], np.empty(0), None, [])
    finder = ColumnFinder(header, [name for others in spellings(contract).values() for name in others])
    columns, cells = [column for _, column in frame.items()], {}
    for name, positions in locate_features(header, finder, contract).items():
        if len(positions) > 1:
            raise DataError(f"X has {len(positions)} columns that could be {name}. Keep one.")
        cells[name] = columns[positions[0]]
    return cells


def labels_of(spelt: np.ndarray, contract: Contract) -> np.ndarray:
    """The contract's class for each distinct value of y."""
    raw = RawTable(["y"], ["y"], [pa.chunked_array([spelt.astype(str)])], np.arange(len(spelt)) + 1, None, [])
    try:
        codes = read_labels(raw, 0, contract.label).cat.codes.to_numpy(int)
    except DataError:
        codes = np.array([-1])
    if sorted(codes) != list(range(len(contract.classes))):
        raise DataError(f"y holds {spelt[:20].tolist()}, but needs one spelling of each of {contract.label.classes}.")
    return codes
