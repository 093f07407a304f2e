"""What a reader marks on a strip: the clean signal, its baseline and its events."""

from dataclasses import dataclass

import numpy as np

from . import events
from .baseline import baseline_of
from .cleaning import cleaned
from .events import Event
from .series import bridged, covered, runs, smoothed
from .trace import HZ, Trace

LONG_GAP_SECONDS = 60
"""An event may span a shorter gap."""


@dataclass(frozen=True)
class Analysis:
    """The signals are at HZ. Times are seconds from the start of the trace."""

    start: float
    fhr: np.ndarray
    """NaN where the signal is lost, or was removed as an artefact."""
    uc: np.ndarray
    baseline: np.ndarray
    deviation: np.ndarray
    """The smoothed heart rate less the baseline, across short gaps too."""
    accelerations: list[Event]
    decelerations: list[Event]
    contractions: list[Event]

    @property
    def times(self) -> np.ndarray:
        return self.start + np.arange(len(self.fhr)) / HZ

    def lost(self, shortest: float = 0) -> list[tuple[float, float]]:
        """The start and end of each gap of at least `shortest` seconds."""
        spans = self.start + np.array(runs(np.isnan(self.fhr))).T / HZ
        return [(start, end) for start, end in spans.tolist() if end - start >= shortest]

    def during(self, chosen: list[Event]) -> np.ndarray:
        """Which samples lie within one of these events."""
        spans = np.array([(event.start, event.end) for event in chosen]).reshape(-1, 2)
        return covered(len(self.fhr), *((spans.T - self.start) * HZ).round().astype(int))


def analyse(trace: Trace, start: float = 0, end: float | None = None) -> Analysis:
    """Of the samples from `start` up to `end`, and of no others."""
    end = trace.seconds if end is None else end
    raw, uc = trace.resampled(min(start, end - 1), end)
    start = end - len(raw) / HZ
    fhr = cleaned(raw)
    heard, whole = ~np.isnan(fhr), bridged(fhr)
    baseline = baseline_of(whole, heard)

    deviation = smoothed(whole, 5) - baseline
    starts, stops = runs(~heard)
    unknown = (stops - starts > LONG_GAP_SECONDS * HZ) | (starts == 0) | (stops == len(fhr))
    deviation[covered(len(fhr), starts[unknown], stops[unknown])] = np.nan

    contractions = events.contractions(uc, start)
    peaks = np.array([contraction.peak for contraction in contractions])
    rises, falls = events.accelerations(deviation, heard, start), events.decelerations(deviation, heard, start, peaks)
    return Analysis(start, fhr, uc, baseline, deviation, rises, falls, contractions)
