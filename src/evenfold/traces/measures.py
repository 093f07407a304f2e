"""The measures of a window, each under a clinician's name. docs/traces.md lists them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import DataError
from .analysis import analyse
from .events import Event
from .series import mean, quantile
from .trace import HZ, Trace
from .window import Window

WINDOW_MINUTES = 30
HISTORY_MINUTES = 60
"""The baseline, and the measures of the last hour, look this far back even where the window is shorter."""
FEWEST_MINUTES_HEARD = 10
"""In the last hour. With less there is no baseline, and nothing but the lost signal is measured."""


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    unit: str
    of: Callable[[Window], float]


def _count(window: Window, test: Callable[[Event], bool]) -> float:
    return window.per_ten_minutes(sum(map(test, window.decelerations)))


def _typical(values: list[float]) -> float:
    return sum(values) / len(values) if values else 0


def _with_contractions(window: Window, value: float) -> float:
    return value if window.contractions else np.nan


def _repetitive(window: Window) -> float:
    paired = sum(event.lag is not None for event in window.decelerations)
    return min(100, 100 * paired / len(window.contractions)) if window.contractions else np.nan


def _short_term(epochs: np.ndarray) -> float:
    return mean(np.abs(np.diff(60_000 / epochs)))


def _capacity(window: Window, epochs: int) -> float:
    """Phase-rectified signal averaging (Bauer and others, 2006): the mean step where the rate falls."""
    if len(window.epochs) <= 2 * epochs:
        return np.nan
    level = np.convolve(window.epochs, np.ones(epochs) / epochs, "valid")
    steps = level[:-epochs] - level[epochs:]
    return mean(steps[steps > 0] / 2, 0)


_RATE, _BEATS = "per 10 min", "beats per 10 min"
SECTIONS = {
    "Baseline": (
        Measure("baseline", "Baseline heart rate", "bpm", lambda w: quantile(w.baseline[w.readable][::HZ], 0.5)),
        Measure("baseline_lowest", "Lowest baseline", "bpm", lambda w: w.baseline[w.readable].min()),
        Measure("baseline_highest", "Highest baseline", "bpm", lambda w: w.baseline[w.readable].max()),
        Measure(
            "baseline_change",
            "Change of baseline in the last hour",
            "bpm",
            lambda w: w.baseline[-1] - w.hour.baseline[0],
        ),
        Measure("rate_low", "Low heart rate (5th centile)", "bpm", lambda w: quantile(w.epochs, 0.05)),
        Measure("rate_mean", "Mean heart rate", "bpm", lambda w: mean(w.fhr)),
        Measure("rate_high", "High heart rate (95th centile)", "bpm", lambda w: quantile(w.epochs, 0.95)),
    ),
    "Variability": (
        Measure("variability", "Variability (bandwidth)", "bpm", lambda w: quantile(w.bandwidths, 0.5)),
        Measure(
            "reduced_variability", "Time with variability under 5 bpm", "%", lambda w: 100 * mean(w.bandwidths < 5)
        ),
        Measure("short_term_variation", "Short-term variation", "ms", lambda w: _short_term(w.quiet_epochs)),
        Measure("deceleration_capacity", "Deceleration capacity", "bpm", lambda w: _capacity(w, 2)),
    ),
    "Accelerations": (
        Measure("accelerations", "Accelerations", _RATE, lambda w: w.per_ten_minutes(len(w.accelerations))),
        Measure("acceleration_area", "Area of accelerations", _BEATS, lambda w: w.area(w.accelerating)),
    ),
    "Decelerations": (
        Measure("decelerations", "Decelerations", _RATE, lambda w: w.per_ten_minutes(len(w.decelerations))),
        Measure("early_decelerations", "Early decelerations", _RATE, lambda w: _count(w, lambda e: e.kind == "early")),
        Measure(
            "variable_decelerations",
            "Variable decelerations",
            _RATE,
            lambda w: _count(w, lambda e: e.kind == "variable"),
        ),
        Measure("late_decelerations", "Late decelerations", _RATE, lambda w: _count(w, lambda e: e.kind == "late")),
        Measure(
            "prolonged_decelerations",
            "Prolonged decelerations",
            _RATE,
            lambda w: _count(w, lambda e: e.kind == "prolonged"),
        ),
        Measure("deceleration_area", "Area of decelerations", _BEATS, lambda w: w.area(w.decelerating)),
        Measure("deceleration_time", "Time in decelerations", "%", lambda w: w.share(w.decelerating)),
        Measure(
            "deepest_deceleration",
            "Deepest deceleration",
            "bpm",
            lambda w: max((e.size for e in w.decelerations), default=0),
        ),
        Measure(
            "longest_deceleration",
            "Longest deceleration",
            "s",
            lambda w: max((e.seconds for e in w.decelerations), default=0),
        ),
    ),
    "Contractions": (
        Measure(
            "contractions",
            "Contractions",
            _RATE,
            lambda w: _with_contractions(w, len(w.contractions) * 600 * HZ / w.length),
        ),
        Measure("repetitive_decelerations", "Contractions with a deceleration", "%", _repetitive),
    ),
    "Last five minutes": (
        Measure("recent_rate", "Heart rate in the last 5 minutes", "bpm", lambda w: quantile(w.recent.fhr, 0.5)),
        Measure(
            "recent_variability", "Variability in the last 5 minutes", "bpm", lambda w: quantile(w.recent.swings, 0.5)
        ),
        Measure(
            "recent_deceleration_area",
            "Area of decelerations in the last 5 minutes",
            _BEATS,
            lambda w: w.recent.area(w.recent.decelerating),
        ),
    ),
    "Signal": (
        Measure("signal_loss", "Lost signal", "%", lambda w: w.loss),
        Measure("recent_signal_loss", "Lost signal in the last 5 minutes", "%", lambda w: w.recent.loss),
    ),
}
MEASURES = {each.name: each for section in SECTIONS.values() for each in section}


def window_of(trace: Trace, start: float, end: float) -> Window:
    analysis = analyse(trace, max(0, min(start, end - 60 * HISTORY_MINUTES)), end)
    return Window(analysis, int(np.clip((end - start) * HZ, 1, len(analysis.fhr))))


def measure(trace: Trace, start: float | None = None, end: float | None = None) -> dict[str, float]:
    """The measures of the window from `start` to `end`, in seconds. No sample from `end` on is read.

    By default the window is the trace's last half hour. What cannot be measured is NaN.
    """
    end = trace.seconds if end is None else end
    window = window_of(trace, end - 60 * WINDOW_MINUTES if start is None else start, end)
    if window.heard_minutes < 1 or window.last(np.inf).heard_minutes < FEWEST_MINUTES_HEARD:
        return dict.fromkeys(MEASURES, np.nan) | {"signal_loss": round(window.loss, 2)}
    return {name: round(float(each.of(window)), 2) for name, each in MEASURES.items()}


def moments(seconds: float) -> list[float]:
    """When a recording is assessed: at each whole minute, once a baseline can be known, and at its end."""
    return [*map(float, range(60 * FEWEST_MINUTES_HEARD, int(np.ceil(seconds)), 60)), seconds]


def window_bounds(trace: Trace, start: float, end: float, minutes: float) -> tuple[float, float]:
    """Where either is NaN, the window is the last `minutes` up to `end`, and `end` is that of the trace."""
    end = trace.seconds if np.isnan(end) else end
    start = max(0, end - 60 * minutes) if np.isnan(start) else start
    if not 0 <= start < end <= trace.seconds + 60:
        raise DataError(
            f"The window from {start:g} to {end:g} does not lie within the trace, which lasts "
            f"{trace.seconds:g} seconds. Give start and end in seconds from its first sample."
        )
    return start, end
