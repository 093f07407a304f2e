"""Blocks of consecutive rows that look like one subject's, in a table that kept its order."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

# Neighbours count as related when they are nearer than this share of the distance between random rows.
RELATED = 0.7
# Blocks are kept short enough to give this many, or at least the second number where the likeness reaches far.
USUAL_BLOCKS, FEWEST_BLOCKS = 40, 10
FEWEST_BLOCKS_IN_A_CLASS = 5
PAIRS, MOST_COLUMNS = 5000, 300


def unsorted_columns(features: pd.DataFrame) -> pd.DataFrame:
    """Neighbours are alike in the column that a table is sorted by, which says nothing about subjects."""
    ordered = [column.is_monotonic_increasing or column.is_monotonic_decreasing for _, column in features.items()]
    return features.loc[:, ~np.array(ordered)]


def block_length(features: pd.DataFrame, labels: np.ndarray) -> int:
    longest = len(labels) // FEWEST_BLOCKS
    if longest < 4 or features.empty:
        return 1
    likeness = _Likeness(features, labels)
    if (neighbours := likeness.ratio(1)) > RELATED:
        return 1
    reach = 2  # the lag at which half of that likeness is gone
    while 2 * reach < longest and likeness.ratio(reach) < (1 + neighbours) / 2:
        reach *= 2
    # A subject's rows span about twice the reach. Blocks twice that long leave room to choose where to cut.
    return min(max(2 * reach, min(4 * reach, len(labels) // USUAL_BLOCKS)), longest)


def cut_into_blocks(features: pd.DataFrame, labels: np.ndarray, length: int) -> np.ndarray:
    """Blocks of about `length` rows, cut at the largest jumps between neighbours, where a subject likely ends."""
    jumps = np.asarray(sum(_gaps(column, np.s_[:-1], np.s_[1:]) for _, column in features.items()))
    # In a table that is sorted by class, a small class would lie in one block and could not be split.
    changes = np.flatnonzero(np.diff(labels)) + 1
    by_class = len(changes) <= 1.5 * (len(np.unique(labels)) - 1)
    starts = np.zeros(len(labels), bool)
    for first, last in pairwise([0, *(changes if by_class else ()), len(labels)]):
        starts[first], end = True, first
        while (earliest := end + length // 2) + length < last:
            end = earliest + 1 + int(np.argmax(jumps[earliest : earliest + length]))
            starts[end] = True
        if by_class and (lacking := FEWEST_BLOCKS_IN_A_CLASS - starts[first:last].sum()) > 0:
            cuts = first + 1 + np.argsort(-jumps[first : last - 1], kind="stable")
            starts[cuts[~starts[cuts]][:lacking]] = True
    return starts.cumsum() - 1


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
        self.features, self.labels = features.iloc[:, :: 1 + features.shape[1] // MOST_COLUMNS], labels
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
