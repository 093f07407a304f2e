"""Which rows must stay on the same side of every split, when no column says so."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

# Neighbours count as related when they are nearer than this share of the distance between random rows.
RELATED = 0.7
# Rows this far apart, by the same measure, are as good as strangers.
UNRELATED = 0.9
FEWEST_RUNS = 40
FEWEST_RUNS_IN_A_CLASS = 6
PAIRS = 5000


@dataclass(frozen=True)
class Grouping:
    codes: np.ndarray
    kind: Literal["named", "independent", "copies", "runs"]
    run_length: int = 1

    def describe(self) -> str:
        return {
            "named": "The table names the groups.",
            "independent": "The settings state that the rows are independent.",
            "copies": "No column names a group, so only copies of a row stay together.",
            "runs": "No column names a group, but neighbouring rows are much more alike than random ones, "
            f"so runs of {self.run_length} rows stay together, and copies with them.",
        }[self.kind]


def row_keys(features: pd.DataFrame) -> np.ndarray:
    """A hash of each row's values: equal for copies, whatever the file, order or index."""
    return pd.util.hash_pandas_object(features[sorted(features.columns)], index=False).to_numpy()


def group_rows(features: pd.DataFrame, labels: np.ndarray, named: object = None, independent: bool = False) -> Grouping:
    if named is not None:
        return Grouping(pd.factorize(np.asarray(named), use_na_sentinel=False)[0], "named")
    if independent:
        return Grouping(np.arange(len(labels)), "independent")
    copies = pd.factorize(row_keys(features))[0]
    # Copies follow their first row, or an oversampled table would chain all its runs into one group.
    firsts = np.unique(copies, return_index=True)[1]
    length = _run_length(features.iloc[firsts], labels[firsts])
    return Grouping(copies // length, "runs" if length > 1 else "copies", length)


def _run_length(features: pd.DataFrame, labels: np.ndarray) -> int:
    longest = len(labels) // FEWEST_RUNS
    if longest < 2:
        return 1
    likeness = _Likeness(features, labels)
    if likeness.ratio(1) > RELATED:
        return 1
    reach = 2
    while reach < longest and likeness.ratio(reach) < UNRELATED:
        reach *= 2
    # Several times the reach, so that most related pairs fall inside one run.
    length = min(4 * reach, longest)
    while length > 1 and _runs_in_rarest_class(labels, length) < FEWEST_RUNS_IN_A_CLASS:
        length //= 2
    return length


def _runs_in_rarest_class(labels: np.ndarray, length: int) -> int:
    return int(pd.Series(np.arange(len(labels)) // length).groupby(labels).nunique().min())


class _Likeness:
    """Compares rows a given lag apart with random rows of the same classes, so sorting by class is no sign."""

    def __init__(self, features: pd.DataFrame, labels: np.ndarray) -> None:
        self.features, self.labels = features, labels
        self.by_class = np.argsort(labels, kind="stable")
        self.sizes = np.bincount(labels)
        self.random = np.random.default_rng(0)

    def ratio(self, lag: int) -> float:
        first = self.random.integers(len(self.labels) - lag, size=PAIRS)
        classes = self.labels[first + lag]
        starts = (np.cumsum(self.sizes) - self.sizes)[classes]
        strangers = self.by_class[starts + self.random.integers(self.sizes[classes])]
        near, far = np.zeros(PAIRS), np.zeros(PAIRS)
        for _, column in self.features.iloc[np.concatenate([first, first + lag, strangers])].items():
            if pd.api.types.is_numeric_dtype(column):
                ranks = column.rank(pct=True, na_option="bottom").to_numpy().reshape(3, -1)
                gaps = np.abs(ranks[1:] - ranks[0])
            else:
                codes = pd.factorize(column)[0].reshape(3, -1)
                gaps = (codes[1:] != codes[0]) / 2
            near += gaps[0]
            far += gaps[1]
        return float(np.median(near) / np.median(far)) if np.median(far) else 1.0
