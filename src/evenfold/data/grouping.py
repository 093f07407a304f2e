"""Which rows must stay on the same side of every split, when no column says so."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..errors import DataError

# Neighbours count as related when they are nearer than this share of the distance between random rows.
RELATED = 0.7
# Runs are kept short enough to give this many, or at least the second number where the likeness reaches far.
USUAL_RUNS, FEWEST_RUNS = 40, 10
PAIRS = 5000
# Each round of joining rows to their nearest makes groups of three or four times the size.
JOINING_ROUNDS, FEWEST_JOINED_GROUPS = 2, 15
MOST_JOINED_ROWS = 200_000


@dataclass(frozen=True)
class Grouping:
    codes: np.ndarray
    kind: Literal["named", "independent", "copies", "runs", "alike"]
    run_length: int = 1

    def describe(self) -> str:
        return {
            "named": "The table names the groups.",
            "independent": "The settings state that the rows are independent.",
            "copies": "No column names a group, so only copies of a row stay together.",
            "runs": "No column names a group, but neighbouring rows are much more alike than random ones, "
            f"so runs of about {self.run_length} rows stay together, and copies with them.",
            "alike": "The contract says that rows come in groups, but neither a column nor their order shows which. "
            "So each row stays with those most like it.",
        }[self.kind]


def row_keys(features: pd.DataFrame) -> np.ndarray:
    """A hash of each row's values: equal for copies, whatever the file, order or index."""
    return pd.util.hash_pandas_object(features[sorted(features.columns)], index=False).to_numpy()


def group_rows(
    features: pd.DataFrame,
    labels: np.ndarray,
    named: object = None,
    *,
    independent: bool = False,
    expected: bool = False,
) -> Grouping:
    """`expected` says that the rows are known to come in groups, as they are if the contract names one."""
    if named is not None:
        return Grouping(pd.factorize(np.asarray(named), use_na_sentinel=False)[0], "named")
    if independent:
        return Grouping(np.arange(len(labels)), "independent")
    copies = pd.factorize(row_keys(features))[0]
    # Copies follow their first row, or an oversampled table would chain all its runs into one group.
    firsts = np.unique(copies, return_index=True)[1]
    distinct = _unsorted_columns(features.iloc[firsts])
    length = _run_length(distinct, labels[firsts])
    if length > 1:
        return Grouping(_cut_into_runs(distinct, length)[copies], "runs", length)
    if expected and len(firsts) > 1 and (joined := _join_nearest(features.iloc[firsts], labels[firsts])) is not None:
        return Grouping(joined[copies], "alike")
    return Grouping(copies, "copies")


def _join_nearest(features: pd.DataFrame, labels: np.ndarray) -> np.ndarray | None:
    """Join each row to its nearest, then each such cluster to its nearest, while every class keeps enough groups."""
    from scipy.sparse.csgraph import connected_components
    from sklearn.neighbors import kneighbors_graph
    from sklearn.preprocessing import OneHotEncoder

    if len(labels) > MOST_JOINED_ROWS:
        raise DataError(
            f"The table lacks the contract's group, which past {MOST_JOINED_ROWS:,} rows cannot be guessed. "
            "Add that column, or take `group` out of the contract if no two rows share a subject."
        )
    parts = [features.select_dtypes("number").rank(pct=True, na_option="bottom").to_numpy()]
    if len((levels := features.select_dtypes(exclude="number")).columns):
        parts.append(
            OneHotEncoder(max_categories=16, sparse_output=False).fit_transform(levels.astype("str").fillna("")) / 3
        )
    places, codes, joined = pd.DataFrame(np.hstack(parts)), np.arange(len(labels)), None
    for _ in range(JOINING_ROUNDS):
        nearest = kneighbors_graph(places.groupby(codes).mean().to_numpy(np.float32), 1)
        codes = connected_components(nearest, directed=False)[1][codes]
        if pd.Series(codes).groupby(labels).nunique().min() < FEWEST_JOINED_GROUPS:
            break
        joined = codes.astype(int)
    return joined


def _unsorted_columns(features: pd.DataFrame) -> pd.DataFrame:
    """Neighbours are alike in the column that a table is sorted by, which says nothing about subjects."""
    ordered = [column.is_monotonic_increasing or column.is_monotonic_decreasing for _, column in features.items()]
    return features.loc[:, ~np.array(ordered)]


def _run_length(features: pd.DataFrame, labels: np.ndarray) -> int:
    longest = len(labels) // FEWEST_RUNS
    if longest < 4 or features.empty:
        return 1
    likeness = _Likeness(features, labels)
    if (neighbours := likeness.ratio(1)) > RELATED:
        return 1
    reach = 2  # the lag at which half of that likeness is gone
    while 2 * reach < longest and likeness.ratio(reach) < (1 + neighbours) / 2:
        reach *= 2
    # A subject's rows span about twice the reach. Runs twice that long leave room to choose where to cut.
    return min(max(2 * reach, min(4 * reach, len(labels) // USUAL_RUNS)), longest)


def _cut_into_runs(features: pd.DataFrame, length: int) -> np.ndarray:
    """Runs of about `length` rows, each ending at the largest jump between neighbours, where a subject likely ends."""
    jumps = sum(_gaps(column, np.s_[:-1], np.s_[1:]) for _, column in features.items())
    starts, end = np.zeros(len(features), int), 0
    while (earliest := end + length // 2) + length < len(features):
        end = earliest + 1 + int(np.argmax(np.asarray(jumps)[earliest : earliest + length]))
        starts[end] = 1
    return starts.cumsum()


def _gaps(column: pd.Series, one: Any, other: Any) -> np.ndarray:
    """How far apart two selections of a column's cells are, from 0 to 1."""
    if pd.api.types.is_numeric_dtype(column):
        ranks = column.rank(pct=True, na_option="bottom").to_numpy()
        return np.abs(ranks[one] - ranks[other])
    codes = pd.factorize(column)[0]
    return (codes[one] != codes[other]) / 2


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
        sample = self.features.iloc[np.concatenate([first, first + lag, strangers])]
        gaps = sum(_gaps(column, np.tile(np.arange(PAIRS), 2), np.s_[PAIRS:]) for _, column in sample.items())
        near, far = np.reshape(gaps, (2, PAIRS))
        return float(np.median(near) / np.median(far)) if np.median(far) else 1.0
