"""The baseline: a running weighted median that favours stable stretches, trimmed towards itself.

The idea is that of the weighted median filter baseline (Boudet and others, 2019).
"""

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from .events import EVENT_BPM
from .series import smoothed
from .trace import HEART_RATES, HZ, MINUTE

STEP = MINUTE
"""The baseline is estimated this often, and joined by straight lines."""
FIRST_MINUTES = 31
"""A median over this long takes a fall of under a quarter of an hour for a deceleration, not for a new baseline."""
TRIM_MINUTES = (21, 13, 9)
"""Of each further pass, in which a sample has no weight if it is as far from the last pass as an event is."""
STABLE_BPM = 10
"""A sample has half its weight where the rate swings this much within half a minute."""
_BIN_BPM = 2
_BINS = (HEART_RATES[1] - HEART_RATES[0]) // _BIN_BPM + 1


def baseline_of(fhr: np.ndarray, heard: np.ndarray) -> np.ndarray:
    """For each sample of a bridged heart rate, of which only the `heard` ones count."""
    times = np.arange(len(fhr) - 1, -1, -2 * HZ)[::-1]
    if not heard[times].any():
        return np.full(len(fhr), np.nan)
    rates = smoothed(fhr, 4)[times]
    swing = maximum_filter1d(rates, 15) - minimum_filter1d(rates, 15)
    stability = heard[times] * (0.05 + 1 / (1 + (swing / STABLE_BPM) ** 2))

    steps = (times + -len(fhr) % STEP) // STEP
    centres = len(fhr) - STEP * (np.arange(steps[-1], -1, -1) + 0.5)
    level = _running_median(rates, stability, steps, FIRST_MINUTES, whole=True)
    for minutes in TRIM_MINUTES:
        nearness = np.maximum(1 - ((rates - np.interp(times, centres, level)) / EVENT_BPM) ** 2, 0)
        level = _running_median(rates, stability * nearness, steps, minutes, fallback=level)
    return np.interp(np.arange(len(fhr)), centres, level)


def _running_median(
    rates: np.ndarray,
    weights: np.ndarray,
    steps: np.ndarray,
    minutes: int,
    whole: bool = False,
    fallback: np.ndarray | None = None,
) -> np.ndarray:
    """From a histogram for each step, so that the time is linear. With `whole`, windows do not shrink at the ends."""
    count = steps[-1] + 1
    bins = ((rates - HEART_RATES[0]) / _BIN_BPM + 0.5).astype(int)
    histograms = np.bincount(steps * _BINS + bins, weights, count * _BINS).reshape(count, _BINS)
    pooled = uniform_filter1d(histograms, minutes, axis=0, mode="constant") * minutes
    rows = np.arange(count)
    if whole:
        margin = min(minutes // 2, (count - 1) // 2)
        pooled = pooled[rows.clip(margin, count - 1 - margin)]
    below = pooled.cumsum(axis=1)
    total = below[:, -1]
    middle = (below < total[:, None] / 2).sum(axis=1).clip(max=_BINS - 1)
    excess = (below[rows, middle] - total / 2) / np.maximum(pooled[rows, middle], 1e-9)
    median = HEART_RATES[0] + _BIN_BPM * (middle + 0.5 - excess)
    if fallback is None:
        known = total > 1e-6
        return np.interp(rows, rows[known], median[known])
    trust = total / (total + 10)  # little weight near the last pass is no reason to leave it
    return trust * median + (1 - trust) * fallback
