"""Tests of a share of rows against its training value, allowing for the correlation between one subject's rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import bdtr, betaincinv, betaln, ndtr, xlogy

QUANTILES = (np.arange(200) + 0.5) / 200


@dataclass(frozen=True)
class Subjects:
    """Whose each new row is."""

    codes: np.ndarray
    named: bool
    """If not, the codes are blocks of consecutive rows, as large as subjects were in training."""

    @classmethod
    def of(cls, names: Any, rows: int, training_size: float) -> Self:
        if names is None:
            return cls(np.arange(rows) // round(training_size), False)
        return cls(np.unique(names, return_inverse=True)[1], True)

    def size(self, training_size: float, among: Any = slice(None)) -> float:
        """The number of rows of a random row's subject."""
        codes = self.codes[among]
        return group_size(codes) if self.named else min(training_size, len(codes))


def group_size(groups: np.ndarray) -> float:
    sizes = np.bincount(groups)
    return float(sizes @ sizes / sizes.sum())


def design_effect(size: float, correlation: float) -> float:
    """How many of a subject's rows are worth one independent row."""
    return 1 + (size - 1) * correlation


def intraclass_correlation(event: np.ndarray, groups: np.ndarray) -> float:
    """Of an event between two rows of one group; 1, the cautious value, where it cannot be told."""
    sizes = np.bincount(groups)
    pairs, centred = sizes @ (sizes - 1), event - event.mean()
    if not pairs or not centred.any():
        return 1.0
    totals = np.bincount(groups, centred)
    return float(np.clip((totals @ totals - centred @ centred) / pairs / centred.var(), 0, 1))


def odds_ratio(one: float, other: float) -> float:
    """The larger odds over the smaller."""
    low, high = sorted((one, other))
    return max(high * (1 - low), 1e-12) / max(low * (1 - high), 1e-12)


@dataclass(frozen=True)
class Share:
    """An event in the training rows."""

    value: float
    correlation: float
    rows: float
    """How many independent rows it was measured on."""

    @classmethod
    def of(cls, value: float, correlation: float, independent_rows: float, size: float) -> Self:
        """A correlation that rests on few subjects comes out too low, so one pseudo-subject pulls it towards 1."""
        rows = independent_rows * design_effect(size, correlation)
        subjects = min(value, 1 - value) * rows / size
        cautious = (subjects * correlation + 1) / (subjects + 1)
        return cls(value, cautious, rows / design_effect(size, cautious))

    def p_of_difference(self, now: float, rows: int, size: float) -> float:
        """One-sided, in the direction seen: a likelihood-ratio test on the effective sample sizes."""
        shares = np.array([self.value, now])
        weights = np.array([self.rows, rows / design_effect(size, self.correlation)])
        pooled = min(max(shares @ weights / weights.sum(), 1e-12), 1 - 1e-12)
        ratios = xlogy(shares, shares / pooled) + xlogy(1 - shares, (1 - shares) / (1 - pooled))
        return float(ndtr(-np.sqrt(max(2 * weights @ ratios, 0))))

    def p_of_vanishing(self, event: np.ndarray, groups: np.ndarray) -> float:
        """The chance that so few subjects show the event's rarer side at all, under a beta-binomial model.

        A few subjects hold most rows of a rare event, so its share is noisy. The number who show it is much less so.
        """
        share, shown = (self.value, event) if self.value < 0.5 else (1 - self.value, ~event)
        sizes, subjects = np.unique(np.bincount(groups), return_counts=True)
        # Training was a sample too, so the chance is averaged over what the true share may be.
        shares = betaincinv(share * self.rows + 0.5, (1 - share) * self.rows + 0.5, QUANTILES)[:, None]
        strength = 1 / np.clip(self.correlation, 1e-6, 1 - 1e-6) - 1
        with_it, without = shares * strength, (1 - shares) * strength
        spared = np.exp(betaln(with_it, without + sizes) - betaln(with_it, without)) @ subjects / subjects.sum()
        return float(bdtr(np.count_nonzero(np.bincount(groups[shown])), subjects.sum(), 1 - spared.clip(0, 1)).mean())
