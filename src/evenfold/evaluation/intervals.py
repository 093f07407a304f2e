"""95% intervals that resample groups, because rows of one group tend to be right or wrong together.

The bootstrap is Rubin's: every group gets a random weight, so no draw loses a rare class. A bootstrap only
reshuffles what it saw, which is too little where a class has few groups, so each draw also gets an imagined
group that is wholly right or wholly wrong. For a share of independent rows, that is the mid-p binomial interval.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

LEVEL = 0.95
# More groups than this are merged at random, which keeps the variance and caps the cost.
MOST_UNITS = 1000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, value: float, draws: np.ndarray) -> Self:
        low, high = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
        return cls(float(value), float(min(low, value)), float(max(high, value)))


@dataclass(frozen=True)
class Counts:
    """All that the metrics need of a confusion matrix. The last axis is the class; draws may come before it."""

    hits: np.ndarray
    actual: np.ndarray
    called: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, predictions: np.ndarray, n_classes: int) -> Self:
        columns = labels[labels == predictions], labels, predictions
        return cls(*(np.bincount(column, minlength=n_classes).astype(float) for column in columns))

    @property
    def recall(self) -> np.ndarray:
        return ratio(self.hits, self.actual)

    @property
    def balanced_accuracy(self) -> np.ndarray:
        """Over the classes that have rows."""
        return self.recall.sum(axis=-1) / (self.actual > 0).sum(axis=-1)


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Zero where there is nothing to divide by."""
    return part / np.where(whole > 0, whole, np.inf)


class Bootstrap:
    """One set of random group weights, so that every statistic is a matrix product and differences are paired."""

    def __init__(self, groups: np.ndarray, draws: int = 1000, seed: int = 0) -> None:
        random, self.seed, self.draws = np.random.default_rng(seed), seed, draws
        self.groups = pd.factorize(groups, use_na_sentinel=False)[0]
        count = self.groups.max() + 1
        self.units = (random.permutation(count) % MOST_UNITS)[self.groups]
        self.weights = random.standard_exponential((draws, min(count, MOST_UNITS)), np.float32)

    def totals(self, cells: np.ndarray, width: int, values: np.ndarray | None = None) -> np.ndarray:
        """Draw by cell: the weighted sum of `values` (or count of rows) in each of `width` cells."""
        units = self.weights.shape[1]
        by_unit = np.bincount(self.units * width + cells, values, units * width).reshape(units, width)
        return (self.weights @ by_unit.astype(np.float32)).astype(float)

    def counts(self, labels: np.ndarray, predictions: np.ndarray, n_classes: int) -> Counts:
        hits = self.totals(labels, n_classes, labels == predictions)
        return Counts(hits, self.totals(labels, n_classes), self.totals(predictions, n_classes))

    def widened(self, counts: Counts, labels: np.ndarray, each_class: bool) -> Counts:
        """Add the imagined group: to each class for figures of one class, or to one class for overall figures."""
        random, n_classes = np.random.default_rng([self.seed, 1]), counts.hits.shape[1]
        rows = np.bincount(labels, minlength=n_classes)
        # Its size is that of the group which a random row of the class belongs to.
        cells = self.groups * n_classes + labels
        cells = pd.factorize(cells)[0]
        sizes = ratio(np.bincount(labels, np.bincount(cells)[cells], n_classes), rows)
        added = random.standard_exponential((self.draws, n_classes)) * sizes
        if not each_class:
            # One for each of many classes would drag their mean down, so the class of fewest groups is likeliest.
            sway = ratio(sizes, rows) ** 2
            added *= random.multinomial(1, sway / sway.sum(), self.draws)
        right = random.random(added.shape) < 0.5
        mistaken_for = (np.arange(n_classes) + random.integers(1, n_classes, (self.draws, 1))) % n_classes
        called = counts.called + added * right + np.take_along_axis(added * ~right, mistaken_for, axis=1)
        return Counts(counts.hits + added * right, counts.actual + added, called)


def balanced_accuracy_interval(
    labels: np.ndarray,
    predictions: np.ndarray,
    groups: np.ndarray,
    n_classes: int,
    draws: int = 1000,
    seed: int = 0,
) -> Estimate:
    """(value, low, high), over the classes that have rows. Classes are codes."""
    labels, predictions = np.asarray(labels, int), np.asarray(predictions, int)
    bootstrap = Bootstrap(np.asarray(groups), draws, seed)
    drawn = bootstrap.widened(bootstrap.counts(labels, predictions, n_classes), labels, each_class=False)
    value = Counts.of(labels, predictions, n_classes).balanced_accuracy
    return Estimate.of(float(value), drawn.balanced_accuracy)
