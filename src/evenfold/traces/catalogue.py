"""Every measure of a window, under a clinician's name. docs/traces.md explains each."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .series import mean, quantile, runs, smoothed
from .trace import HZ, MINUTE
from .variability import deceleration_capacity, short_term_variation, sinusoidal_share, slow_to_fast
from .window import USUAL_RATES, Window


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    unit: str
    of: Callable[[Window], float]


def _baseline(window: Window) -> float:
    return quantile(window.baselines[::HZ], 0.5)


def _of_kind(kind: str) -> Measure:
    def count(window: Window) -> float:
        return window.per_ten_minutes(sum(event.kind == kind for event in window.decelerations))

    return Measure(f"{kind}_decelerations", f"{kind.capitalize()} decelerations", _COUNT, count)


def _greatest(field: str) -> Callable[[Window], float]:
    return lambda window: max((getattr(event, field) for event in window.decelerations), default=0)


def _large(window: Window) -> float:
    return window.per_ten_minutes(sum(event.area * event.heard > 20 for event in window.decelerations))


def _clear_area(window: Window) -> float:
    return window.per_ten_minutes(sum(event.area for event in window.decelerations if event.heard > 0.75))


def _worst_ten_minutes(window: Window) -> float:
    lost = np.append(0, window.beats_lost(10).cumsum())
    span = min(10 * MINUTE, len(lost) - 1)
    return (lost[span:] - lost[:-span]).max() / (10 * MINUTE)


def _longest_unusual(window: Window) -> float:
    """Only a usual rate ends such a stretch, so lost signal cannot hide or divide a bradycardia."""
    outside = (window.fhr < USUAL_RATES[0]) | (window.fhr > USUAL_RATES[1])
    sure = np.flatnonzero(smoothed(1.0 * outside, 15) > 0.5)
    starts, stops = runs(~window.usual)
    firsts = np.append(sure, window.length)[sure.searchsorted(starts)]
    return (stops - firsts).max(initial=0) / HZ


def _contractions(window: Window) -> float:
    """None at all means that they were not recorded."""
    return len(window.contractions) * 10 * MINUTE / window.length or np.nan


def _repetitive(window: Window) -> float:
    paired = sum(event.lag is not None for event in window.decelerations)
    return min(100, 100 * paired / len(window.contractions)) if window.contractions else np.nan


def _within_decelerations(window: Window) -> float:
    return quantile(window.fast_waves[window.decelerating[window.heard]], 0.5, quantile(window.fast_waves, 0.5))


def _between_decelerations(window: Window) -> float:
    waves = window.medium_waves
    return quantile(waves[~window.decelerating[window.heard]], 0.5, quantile(waves, 0.5))


_COUNT, _BEATS = "per 10 min", "beats per 10 min"
# fmt: off
SECTIONS = {
    "Baseline": (
        Measure("baseline", "Baseline heart rate", "bpm", _baseline),
        Measure("baseline_lowest", "Lowest baseline", "bpm", lambda w: w.baselines.min()),
        Measure("baseline_highest", "Highest baseline", "bpm", lambda w: w.baselines.max()),
        Measure("baseline_offset", "Baseline's distance from 135 bpm", "bpm", lambda w: abs(_baseline(w) - 135)),
    ),
    "Heart rate": (
        Measure("rate_mean", "Mean heart rate", "bpm", lambda w: w.rates.mean()),
        Measure("rate_spread", "Standard deviation of the heart rate", "bpm", lambda w: w.rates.std()),
        Measure("rate_low", "Low heart rate (5th centile)", "bpm", lambda w: quantile(w.rates, 0.05)),
        Measure("rate_lowest", "Slowest half minute", "bpm", lambda w: smoothed(w.rates, 30).min()),
        Measure("rate_sustained", "Slowest three minutes", "bpm", lambda w: smoothed(w.rates, 180).min()),
        Measure("longest_unusual_rate", "Longest time outside 100 to 180 bpm", "s", _longest_unusual),
        Measure("time_under_80", "Time under 80 bpm", "%", lambda w: 100 * mean(w.rates < 80)),
        Measure("time_under_100", "Time under 100 bpm", "%", lambda w: 100 * mean(w.rates < 100)),
        Measure("time_over_160", "Time over 160 bpm", "%", lambda w: 100 * mean(w.rates > 160)),
    ),
    "Variability": (
        Measure("variability", "Variability (bandwidth)", "bpm", lambda w: quantile(w.bandwidths, 0.5, w.flat_range)),
        Measure("short_term_variation", "Short-term variation", "ms", lambda w: short_term_variation(w.quiet_epochs)),
        Measure("fast_variability", "Fast variability at its calmest", "bpm", lambda w: quantile(w.fast_waves, 0.25)),
        Measure("medium_variability", "Half-minute waves outside decelerations", "bpm", _between_decelerations),
        Measure("deceleration_variability", "Fast variability in decelerations", "bpm", _within_decelerations),
        Measure("slow_to_fast", "Slow swings over fast variability", "ratio",
                lambda w: slow_to_fast(w.slow_waves, w.fast_waves)),
        Measure("calm_swings", "Range of the calmer minutes (25th centile)", "bpm", lambda w: quantile(w.swings, 0.25)),
        Measure("wide_swings", "Range of the wider minutes (75th centile)", "bpm", lambda w: quantile(w.swings, 0.75)),
        Measure("deceleration_capacity", "Deceleration capacity", "bpm", lambda w: deceleration_capacity(w.epochs)),
        Measure("sinusoidal", "Time in a sinusoidal pattern", "%", lambda w: sinusoidal_share(w.epochs)),
    ),
    "Accelerations": (
        Measure("accelerations", "Accelerations", _COUNT, lambda w: w.per_ten_minutes(len(w.accelerations))),
        Measure("acceleration_area", "Area of accelerations", _BEATS, lambda w: w.area(w.accelerating)),
        Measure("time_above_baseline", "Time 10 bpm above the baseline", "%", lambda w: 100 * mean(w.depths < -10)),
    ),
    "Decelerations": (
        Measure("decelerations", "Decelerations", _COUNT, lambda w: w.per_ten_minutes(len(w.decelerations))),
        *map(_of_kind, ("early", "variable", "late", "prolonged")),
        Measure("large_decelerations", "Decelerations that lose over 20 beats", _COUNT, _large),
        Measure("deepest_deceleration", "Deepest deceleration", "bpm", _greatest("size")),
        Measure("longest_deceleration", "Longest deceleration", "s", _greatest("seconds")),
        Measure("deceleration_time", "Time in decelerations", "%", lambda w: 100 * mean(w.decelerating[w.heard])),
        Measure("deceleration_area", "Area of decelerations", _BEATS, lambda w: w.area(w.decelerating)),
        Measure("clear_deceleration_area", "Area of well-recorded decelerations", _BEATS, _clear_area),
        Measure("shallow_area", "Area over 5 bpm below the baseline", _BEATS, lambda w: mean(w.beats_lost(5))),
        Measure("deep_area", "Area over 30 bpm below the baseline", _BEATS, lambda w: mean(w.beats_lost(30))),
        Measure("dip_area", "Area of all dips, whatever the baseline", _BEATS, lambda w: 10 * w.dips.mean()),
        Measure("worst_area", "Area below the baseline in the worst 10 minutes", "beats", _worst_ten_minutes),
    ),
    "Contractions": (
        Measure("contractions", "Contractions", _COUNT, _contractions),
        Measure("repetitive_decelerations", "Contractions with a deceleration", "%", _repetitive),
        Measure("fall_with_contractions", "Fall in heart rate with contractions", "bpm",
                lambda w: w.fall_with_contractions),
        Measure("rise_with_contractions", "Rise with contractions in the last 15 minutes", "correlation",
                lambda w: w.last(15).rise_with_contractions),
    ),
    "Last hour": (
        Measure("hour_baseline_highest", "Highest baseline of the hour", "bpm", lambda w: w.hour.baselines.max()),
        Measure("baseline_fall", "Fall of the baseline from its highest", "bpm",
                lambda w: w.hour.baselines.max() - w.baselines.min()),
        Measure("baseline_change", "Change of the baseline within the hour", "bpm",
                lambda w: np.abs(w.hour.baselines - w.baselines[-1]).max()),
        Measure("hour_variability", "Variability over the hour", "bpm", lambda w: quantile(w.hour.bandwidths, 0.5)),
        Measure("reduced_variability", "Time in the hour with variability under 5 bpm", "min",
                lambda w: (w.last(60).swings < 5).sum()),
        Measure("hour_acceleration_area", "Area of accelerations over the hour", _BEATS,
                lambda w: w.hour.area(w.hour.accelerating)),
        Measure("hour_deceleration_area", "Area over 15 bpm below the baseline, over the hour", _BEATS,
                lambda w: mean(w.hour.beats_lost(15))),
    ),
    "Last minutes": (
        Measure("latest_rate", "Mean of the last 10 minutes heard", "bpm", lambda w: w.rates[-10 * MINUTE :].mean()),
        Measure("recent_rate", "Heart rate in the last 5 minutes", "bpm", lambda w: quantile(w.recent.rates, 0.5)),
        Measure("last_rate", "Heart rate in the last half minute heard", "bpm",
                lambda w: quantile(w.recent.rates[-30 * HZ :], 0.5)),
        Measure("since_usual_rate", "Time since 100 to 180 bpm was last heard", "s",
                lambda w: np.append(w.usual[::-1], True).argmax() / HZ),
        Measure("recent_variability", "Variability in the last 5 minutes", "bpm",
                lambda w: quantile(w.recent.swings, 0.5, w.recent.flat_range)),
        Measure("recent_deceleration_time", "Time in decelerations in the last 5 minutes", "%",
                lambda w: 100 * mean(w.recent.decelerating)),
    ),
    "Signal": (
        Measure("signal_loss", "Lost signal", "%", lambda w: w.loss),
        Measure("recent_signal_loss", "Lost signal in the last 5 minutes", "%", lambda w: w.recent.loss),
        Measure("current_signal_loss", "Lost signal in the last 2 minutes", "%", lambda w: w.last(2).loss),
    ),
}
# fmt: on
MEASURES = {each.name: each for section in SECTIONS.values() for each in section}
