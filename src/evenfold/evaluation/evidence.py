"""The gate's evidence: what a model said of each row while that row was held out, and hashes to find it again by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.cells import check_columns
from ..data.contract import Contract
from ..splitting.grouping import row_keys

Decimals = dict[str, int]
MOST_DECIMALS = 6
# Enough to tell rows apart. With each further column, more rows would have a tie that was rounded the other way.
ROUNDED_COLUMNS = 8


@dataclass(frozen=True)
class Predictions:
    """Row by class. A row that was never tested has only zeros."""

    votes: np.ndarray
    """The share of the row's predictions that named the class. One that was not assessed names none."""
    risks: np.ndarray

    @classmethod
    def averaged(cls, positions: np.ndarray, codes: np.ndarray, risks: np.ndarray, rows: int) -> Self:
        """From one line for each time that a row was tested. The code -1 is for not assessed."""
        votes = codes[:, None] == np.arange(risks.shape[1])
        return cls(*(_mean_by(positions, lines, np.arange(rows)) for lines in (votes, risks)))

    @classmethod
    def answered(cls, answer: Mapping[str, Sequence[Any]], classes: list[str], prior: np.ndarray) -> Self:
        """From a model's answer. Where it gave no risks, it has told nothing beyond the `prior`."""
        votes = np.array(answer["prediction"], object)[:, None] == np.array(classes, object)
        risks = np.array([answer[f"probability_{name}"] for name in classes], float).T
        return cls(votes.astype(float), np.where(np.isnan(risks), prior, risks))

    @property
    def tested(self) -> np.ndarray:
        return self.risks.sum(axis=1) > 0

    def hits(self, labels: np.ndarray) -> np.ndarray:
        return self.votes[np.arange(len(labels)), labels]

    def only(self, rows: np.ndarray) -> Self:
        """As if only the rows of this mask had been tested."""
        return type(self)(self.votes * rows[:, None], self.risks * rows[:, None])

    def followed_by(self, other: Self) -> Self:
        return type(self)(np.vstack([self.votes, other.votes]), np.vstack([self.risks, other.risks]))

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.votes[index], self.risks[index])


@dataclass(frozen=True)
class Evidence:
    keys: np.ndarray
    """A hash of each row's features, by which it is found again in a later table."""
    groups: np.ndarray
    """A hash of the group's name where the table has names, otherwise a code."""
    grouping: str
    predictions: Predictions
    scheme: str = "random"
    """How rows were held out: random, forward or by_site."""
    leaks: Sequence[str] | None = None
    """The columns that gave the label away. Format 1 did not record them."""
    rounded: Sequence[tuple[Decimals, np.ndarray]] = field(default=())
    """The keys that the rows would have in an export with fewer decimals."""
    adapted: int = 0
    """How many rows, at the end, only served to recalibrate the model."""
    has_risks: bool = True
    """Format 1 has none, and its votes stand in for them."""

    def predictions_for(self, keys: np.ndarray) -> Predictions:
        """Of the rows with these keys. Copies of a row share a key, and so their mean prediction."""
        tested = self.predictions.tested
        known = self.predictions[tested]
        return Predictions(*(_mean_by(self.keys[tested], lines, keys) for lines in (known.votes, known.risks)))

    def recognise(self, keys: np.ndarray, features: pd.DataFrame) -> np.ndarray:
        """`keys`, where each row that is one of these with other rounding has the key that it had here."""
        keys = keys.copy()
        for decimals, rounded in self.rounded:
            gone, unknown = ~np.isin(self.keys, keys), ~np.isin(keys, self.keys)
            if not (gone.any() and unknown.any()):
                break
            now = rounded_keys(features[unknown], decimals)
            old, new = _unambiguous(rounded[gone], self.keys[gone]), _unambiguous(now, keys[unknown])
            found = new.index.intersection(old.index)
            # Chance alone pairs off 1/e of the rows at most.
            if len(found) > min(len(np.unique(self.keys[gone])), len(np.unique(keys[unknown]))) / 2:
                same = np.isin(now, found)
                keys[np.flatnonzero(unknown)[same]] = old.loc[now[same]]
        return keys


def keys_under(contract: Contract, features: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The rows' keys as a model with this contract sees them, and which rows it would accept."""
    checked = check_columns(contract, dict(features.items()))
    accepted = ~np.isin(np.arange(len(features)), list(checked.problems))
    # At the precision that models work in, so that saving a table again does not make its rows new.
    rounded = {name: of if of.dtype == object else of.astype(np.float32) for name, of in checked.columns.items()}
    return row_keys(pd.DataFrame(rounded)), accepted


def group_keys(names: pd.Series) -> np.ndarray:
    return pd.util.hash_array(names.to_numpy(object))


def likely_roundings(features: pd.DataFrame) -> list[tuple[Decimals, np.ndarray]]:
    """One decimal fewer in each column, then two, one and none in all. These also find rows rounded less."""
    numbers = features.select_dtypes("number").head(10_000)
    varied = numbers.nunique().nlargest(ROUNDED_COLUMNS).index
    own = {name: _decimals(numbers[name].dropna().to_numpy()) for name in varied}
    ways = [{name: max(count - 1, 0) for name, count in own.items()}]
    ways += [{name: min(count, most) for name, count in own.items()} for most in (2, 1, 0)]
    distinct = [way for at, way in enumerate(ways) if way and way not in ways[:at]]
    return [(way, rounded_keys(features, way)) for way in distinct]


def rounded_keys(features: pd.DataFrame, decimals: Decimals) -> np.ndarray:
    return row_keys(features[list(decimals)].astype(float).round(decimals) + 0.0)  # which makes -0.0 into 0.0


def _decimals(values: np.ndarray) -> int:
    exact = (count for count in range(MOST_DECIMALS) if np.allclose(values.round(count), values, rtol=2e-7, atol=0))
    return next(exact, MOST_DECIMALS)


def _unambiguous(rounded: np.ndarray, keys: np.ndarray) -> pd.Series:
    """Keys by rounded key, without the rows that rounding makes alike."""
    distinct = pd.Series(keys, rounded).drop_duplicates()
    return distinct[~distinct.index.duplicated(keep=False)]


def _mean_by(keys: np.ndarray, lines: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return pd.DataFrame(lines, dtype=float).groupby(keys).mean().reindex(wanted).fillna(0).to_numpy(copy=True)
