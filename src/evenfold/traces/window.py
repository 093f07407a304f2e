"""A stretch of an analysed trace, with the quantities that several measures share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.ndimage import grey_closing, maximum_filter1d, minimum_filter1d

from .analysis import Analysis
from .events import Event
from .series import blocks, bridged, mean, smoothed
from .trace import HZ, MINUTE
from .variability import EPOCH, minute_ranges

FLAT_BPM = 3
USUAL_RATES = (100, 180)
"""In bpm. A healthy heart leaves these only briefly."""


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
        """Or the window itself, if that is longer."""
        return self if self.length >= 60 * MINUTE else self.last(60)

    @property
    def fhr(self) -> np.ndarray:
        return self.analysis.fhr[-self.length :]

    @cached_property
    def heard(self) -> np.ndarray:
        return ~np.isnan(self.fhr)

    @property
    def heard_minutes(self) -> float:
        return np.count_nonzero(self.heard) / MINUTE

    @property
    def loss(self) -> float:
        return 100 * (1 - self.heard_minutes * MINUTE / self.length)

    @cached_property
    def rates(self) -> np.ndarray:
        """Like `baselines` and `depths`, only of the samples that were heard."""
        return self.fhr[self.heard]

    @cached_property
    def baselines(self) -> np.ndarray:
        return self.analysis.baseline[-self.length :][self.heard]

    @cached_property
    def depths(self) -> np.ndarray:
        """How far the rate is below the baseline."""
        return -self.analysis.deviation[-self.length :][self.heard]

    def beats_lost(self, beyond: float) -> np.ndarray:
        """For each sample, the beats that ten minutes at its depth would lose, counted from `beyond` bpm down."""
        return 10 * np.maximum(self.depths - beyond, 0)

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
    def _readable_minutes(self) -> float:
        return np.count_nonzero(~np.isnan(self.analysis.deviation[-self.length :])) / MINUTE

    def per_ten_minutes(self, amount: float) -> float:
        """Of trace outside long gaps, so that neither length nor lost signal dilutes it."""
        return 10 * amount / max(self._readable_minutes, 1)

    def area(self, during: np.ndarray) -> float:
        """Beats gained or lost in ten minutes."""
        return self.per_ten_minutes(np.abs(self.analysis.deviation[-self.length :][during]).sum() / MINUTE)

    @cached_property
    def epochs(self) -> np.ndarray:
        """The mean rate of each epoch; NaN if over a quarter of it is lost."""
        return np.where(blocks(self.heard, EPOCH).mean(axis=1) < 0.75, np.nan, blocks(self._whole, EPOCH).mean(axis=1))

    @cached_property
    def quiet_epochs(self) -> np.ndarray:
        """The same outside events, unless next to nothing lies outside them."""
        quiet = np.where(blocks(self.decelerating | self.accelerating, EPOCH).any(axis=1), np.nan, self.epochs)
        return quiet if len(minute_ranges(quiet)) else self.epochs

    @cached_property
    def bandwidths(self) -> np.ndarray:
        return minute_ranges(self.quiet_epochs)

    @cached_property
    def swings(self) -> np.ndarray:
        """Each minute's range, events and all."""
        return minute_ranges(self.epochs)

    @property
    def flat_range(self) -> float:
        """Dropouts can leave no minute whole, and must not hide a flat line. NaN for any other."""
        return np.ptp(self.rates) if self.heard_minutes >= 1 and np.ptp(self.rates) < FLAT_BPM else np.nan

    @cached_property
    def fast_waves(self) -> np.ndarray:
        """For each heard sample, the size of the waves of a few seconds."""
        return np.abs(self._band(self._whole, 2, 8)[self.heard])

    @cached_property
    def medium_waves(self) -> np.ndarray:
        """The same for waves of about half a minute."""
        return np.abs(self._band(self._whole, 8, 30)[self.heard])

    @cached_property
    def dips(self) -> np.ndarray:
        """How far the rate is below a line drawn over each dip of under four minutes. It needs no baseline."""
        rate = smoothed(self._whole, 10)
        return (grey_closing(rate, 4 * MINUTE + 1) - rate)[self.heard]

    @cached_property
    def slow_waves(self) -> np.ndarray:
        """Like `fast_waves`, for waves of a minute or two, which is the pace of contractions."""
        return np.abs(self._band(self._whole, 30, 90)[self.heard])

    @cached_property
    def fall_with_contractions(self) -> float:
        """By cross-correlation: the bpm that go with one standard deviation of uterine activity, up to 60 s later."""
        if not self.contractions:
            return np.nan
        uc, fhr = self._contraction_waves
        return max(-mean(uc[lag:] * fhr[: len(fhr) - lag]) for lag in range(min(13, len(fhr)))) / max(uc.std(), 1)

    @property
    def rise_with_contractions(self) -> float:
        """The correlation of the two signals. A mother's pulse rises with each contraction, and a fetus's seldom."""
        uc, fhr = self._contraction_waves
        return mean(uc * fhr, 0) / max(uc.std(), 1) / max(1, fhr.std())

    @cached_property
    def _contraction_waves(self) -> list[np.ndarray]:
        """Uterine activity and the heart rate at the pace of contractions, every five seconds back from the end."""
        signals = np.nan_to_num(self.analysis.uc[-self.length :]), self._whole
        return [self._band(signal, 15, 240)[:: -5 * HZ] for signal in signals]

    @cached_property
    def usual(self) -> np.ndarray:
        """Where a usual rate is heard for more than a snatch. A value that never moves is a frozen monitor's."""
        moving = maximum_filter1d(self._whole, 30 * HZ) > minimum_filter1d(self._whole, 30 * HZ)
        return smoothed(1.0 * (moving & (self.fhr >= USUAL_RATES[0]) & (self.fhr <= USUAL_RATES[1])), 15) > 0.5

    @cached_property
    def _whole(self) -> np.ndarray:
        return bridged(self.fhr)

    @staticmethod
    def _band(signal: np.ndarray, fast: float, slow: float) -> np.ndarray:
        return smoothed(signal, fast) - smoothed(signal, slow)

    def _within(self, events: list[Event]) -> list[Event]:
        start = self.analysis.start + (len(self.analysis.fhr) - self.length) / HZ
        return [event for event in events if event.end > start]
