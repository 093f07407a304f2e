"""A stretch of an analysed trace, with the quantities that several measures share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .analysis import Analysis
from .events import Event
from .series import blocks, bridged, mean, smoothed
from .trace import HZ, MINUTE

EPOCH = 15
"""Samples in the 3.75 s over which Dawes and Redman average the rate."""


@dataclass(frozen=True)
class Window:
    """The last `length` samples of an analysis."""

    analysis: Analysis
    length: int

    def last(self, minutes: float) -> Self:
        return type(self)(self.analysis, int(min(minutes * MINUTE, len(self.analysis.fhr))))

    @cached_property
    def recent(self) -> Self:
        return self.last(5)

    @cached_property
    def hour(self) -> Self:
        return self.last(60)

    @property
    def fhr(self) -> np.ndarray:
        return self.analysis.fhr[-self.length :]

    @property
    def baseline(self) -> np.ndarray:
        return self.analysis.baseline[-self.length :]

    @property
    def deviation(self) -> np.ndarray:
        return self.analysis.deviation[-self.length :]

    @cached_property
    def heard_minutes(self) -> float:
        return np.count_nonzero(~np.isnan(self.fhr)) / MINUTE

    @property
    def loss(self) -> float:
        return 100 * (1 - self.heard_minutes * MINUTE / self.length)

    @cached_property
    def accelerations(self) -> list[Event]:
        return self._within(self.analysis.accelerations)

    @cached_property
    def decelerations(self) -> list[Event]:
        return self._within(self.analysis.decelerations)

    @cached_property
    def contractions(self) -> list[Event]:
        return self._within(self.analysis.contractions)

    @cached_property
    def decelerating(self) -> np.ndarray:
        return self.analysis.during(self.decelerations)[-self.length :]

    @cached_property
    def accelerating(self) -> np.ndarray:
        return self.analysis.during(self.accelerations)[-self.length :]

    @cached_property
    def readable(self) -> np.ndarray:
        return ~np.isnan(self.deviation)

    def per_ten_minutes(self, amount: float) -> float:
        """Per ten minutes of readable trace, so that neither length nor lost signal dilutes it."""
        return amount * 10 * MINUTE / max(np.count_nonzero(self.readable), MINUTE)

    def share(self, mask: np.ndarray) -> float:
        """As a percentage of the readable trace."""
        return 100 * mean(mask[self.readable])

    def area(self, during: np.ndarray) -> float:
        """Beats gained or lost in ten minutes."""
        return self.per_ten_minutes(np.abs(self.deviation[during]).sum() / MINUTE)

    @cached_property
    def epochs(self) -> np.ndarray:
        """The mean rate of each epoch; NaN if any of it is lost."""
        return blocks(self.fhr, EPOCH).mean(axis=1)

    @cached_property
    def quiet_epochs(self) -> np.ndarray:
        """The same outside events, unless next to nothing lies outside them."""
        quiet = np.where(blocks(self.decelerating | self.accelerating, EPOCH).any(axis=1), np.nan, self.epochs)
        return quiet if len(_ranges(quiet)) else self.epochs

    @cached_property
    def bandwidths(self) -> np.ndarray:
        """The highest less the lowest rate of each minute, outside events."""
        return _ranges(self.quiet_epochs)

    @cached_property
    def swings(self) -> np.ndarray:
        """The same for every minute."""
        return _ranges(self.epochs)

    def oscillation(self, fast: float, slow: float) -> float:
        """The mean size of what is left between running means over `fast` and `slow` seconds."""
        whole = bridged(self.fhr)
        return mean(np.abs(smoothed(whole, fast) - smoothed(whole, slow))[~np.isnan(self.fhr)])

    def _within(self, events: list[Event]) -> list[Event]:
        start = self.analysis.start + (len(self.analysis.fhr) - self.length) / HZ
        return [event for event in events if event.end > start]


def _ranges(epochs: np.ndarray) -> np.ndarray:
    minutes = blocks(epochs, MINUTE // EPOCH)
    minutes = minutes[np.isnan(minutes).mean(axis=1) <= 0.5]
    return np.fmax.reduce(minutes, axis=1) - np.fmin.reduce(minutes, axis=1)
