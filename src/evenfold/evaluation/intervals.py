"""95% intervals that resample groups, because rows of one group tend to be right or wrong together.

The bootstrap is Rubin's: every group gets a random weight, so no draw loses a rare class. A bootstrap only
reshuffles what it saw, which is too little where a class has few groups, so each draw also gets a
pseudo-group that is wholly right or wholly wrong. For a share of independent rows, that is the mid-p interval.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..models.assessment import NOT_ASSESSED
from ..search.scorers import mean_recall, ratio

LEVEL = 0.95
# More groups than this are merged at random, which keeps the variance and caps the cost.
MOST_UNITS = 1000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, value: float | np.ndarray, draws: np.ndarray) -> Self:
        point = float(value)
        low, high = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
        return cls(point, min(low, point), max(high, point))

    def named(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


@dataclass(frozen=True)
class Counts:
    """What the metrics need of a confusion matrix. The last axis is the class; draws may come before it.

    A row that was not assessed is among the actual ones only, and so counts as a miss.
    """

    hits: np.ndarray
    actual: np.ndarray
    called: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, predictions: np.ndarray, n_classes: int) -> Self:
        columns = labels[labels == predictions], labels, predictions[predictions != NOT_ASSESSED]
        return cls(*(np.bincount(column, minlength=n_classes).astype(float) for column in columns))

    @property
    def recall(self) -> np.ndarray:
        return ratio(self.hits, self.actual)

    @property
    def balanced_accuracy(self) -> np.ndarray:
        return mean_recall(self.hits, self.actual)

    def mean(self, by_class: np.ndarray) -> np.ndarray:
        """Over the classes that have rows."""
        return np.mean(by_class, axis=-1, where=self.actual > 0)


class Bootstrap:
    """One set of random weights, so that each statistic is a matrix product and differences are paired."""

    def __init__(
        self, labels: np.ndarray, groups: np.ndarray, n_classes: int, draws: int = 1000, seed: int = 0
    ) -> None:
        self.labels, self.n_classes, self.seed = labels, n_classes, seed
        random, codes = np.random.default_rng(seed), pd.factorize(groups, use_na_sentinel=False)[0]
        self.units = (random.permutation(codes.max() + 1) % MOST_UNITS)[codes]
        cells, sizes = np.unique(codes * n_classes + labels, return_counts=True)
        self.groups = np.bincount(cells % n_classes, minlength=n_classes)
        """How many groups have rows of each class."""
        self.usual_size = np.sqrt(ratio(np.bincount(cells % n_classes, sizes**2, n_classes), self.groups))
        """Of a group in each class. Large groups count for more, since they move a result more."""
        sway = ratio(np.ones(n_classes), self.groups**2)
        self.sway = sway / sway.sum()
        """How much one more group of each class could move a mean over the classes."""
        # Weights of shape 1 - 2/n give a mean of n groups its unbiased variance. The pseudo-group does as much.
        shapes = np.ones(self.units.max() + 1)
        np.minimum.at(shapes, self.units, (1 - 2 * (1 - self.sway) / np.maximum(self.groups, 4))[labels])
        self.weights = random.standard_gamma(shapes, (draws, len(shapes))) / shapes

    def totals(self, cells: np.ndarray, width: int, values: np.ndarray | None = None) -> np.ndarray:
        """Draw by cell: the weighted sum of `values`, or count of rows, in each of `width` cells."""
        units = self.weights.shape[1]
        return self.weights @ np.bincount(self.units * width + cells, values, units * width).reshape(-1, width)

    def sums(self, values: np.ndarray | None = None) -> np.ndarray:
        """In each draw: the weighted sum of a value for each row, or the count of rows."""
        return self.weights @ np.bincount(self.units, values)

    def mean(self, values: np.ndarray) -> Estimate:
        """Of a value for each row. The pseudo-group's rows all have the least value seen, or the greatest."""
        least, greatest = (rows.sum(axis=1) for rows in self.pseudo_group(each_class=False))
        drawn = (self.sums(values) + least * values.min() + greatest * values.max()) / (self.sums() + least + greatest)
        return Estimate.of(values.mean(), drawn)

    def student(self, value: float, drawn: np.ndarray) -> Estimate:
        """For a figure with no bounds. Its spread is itself a guess from the rarest class's few groups."""
        fewest = max(self.groups[self.present].min(), 2)
        reach = float(stdtrit(fewest - 1, (1 + LEVEL) / 2) * drawn.std() * np.sqrt((fewest + 1) / (fewest - 1)))
        return Estimate(float(value), float(value - reach), float(value + reach))

    def counts(self, predictions: np.ndarray) -> Counts:
        labels, width = self.labels, self.n_classes
        hits = self.totals(labels, width, labels == predictions)
        called = self.totals(predictions.clip(0), width, predictions != NOT_ASSESSED)
        return Counts(hits, self.totals(labels, width), called)

    def pseudo_group(self, each_class: bool) -> tuple[np.ndarray, np.ndarray]:
        """Draw by class: the pseudo-group's right rows and its wrong rows. Overall figures get just one group."""
        random, width = np.random.default_rng([self.seed, 1]), self.n_classes
        added = random.standard_exponential((len(self.weights), width)) * self.usual_size
        if not each_class:
            # One for each of many classes would drag their mean towards a half.
            added *= random.multinomial(1, self.sway, len(added))
        right = random.random(added.shape) < 0.5
        return added * right, added * ~right

    def widened(self, counts: Counts, each_class: bool) -> Counts:
        (right, wrong), width = self.pseudo_group(each_class), self.n_classes
        mistaken = (np.arange(width) + 1 + np.arange(len(right))[:, None] % max(width - 1, 1)) % width
        called = counts.called + right + np.take_along_axis(wrong, mistaken, axis=1)
        return Counts(counts.hits + right, counts.actual + right + wrong, called)

    def balanced_accuracy(self, predictions: np.ndarray) -> Estimate:
        drawn = self.widened(self.counts(predictions), each_class=False)
        seen = Counts.of(self.labels, predictions, self.n_classes)
        return Estimate.of(seen.balanced_accuracy, drawn.balanced_accuracy)

    def shares(self, hits: np.ndarray) -> dict[int, Estimate]:
        """For each class that has rows, the share of them that `hits` marks."""
        predictions = np.where(hits, self.labels, (self.labels + 1) % self.n_classes)
        drawn = self.widened(self.counts(predictions), each_class=True).recall
        seen = Counts.of(self.labels, predictions, self.n_classes).recall
        return {label: Estimate.of(seen[label], drawn[:, label]) for label in self.present}

    @property
    def present(self) -> list[int]:
        return np.flatnonzero(self.groups).tolist()


def balanced_accuracy_interval(
    labels: np.ndarray, predictions: np.ndarray, groups: np.ndarray, n_classes: int, draws: int = 1000, seed: int = 0
) -> Estimate:
    """(value, low, high), over the classes that have rows. Classes are codes."""
    bootstrap = Bootstrap(np.asarray(labels, int), np.asarray(groups), n_classes, draws, seed)
    return bootstrap.balanced_accuracy(np.asarray(predictions, int))
