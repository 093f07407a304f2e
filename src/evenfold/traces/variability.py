"""How the heart rate varies, from one epoch to the next and over minutes."""

import numpy as np

from .series import blocks, bridged, mean, quantile
from .trace import HZ, MINUTE

EPOCH = 15
"""Samples in the 3.75 s over which Dawes and Redman average the rate."""
_SINE_EPOCHS = 64
_SINE_CYCLES_A_MINUTE = (2, 5.5)
_DRIFT_CYCLES = 5
"""In a block. Slower waves are a wandering baseline, which must not hide the pattern."""


def minute_ranges(epochs: np.ndarray) -> np.ndarray:
    """The highest less the lowest rate of each minute that is at least half there."""
    minutes = blocks(epochs, MINUTE // EPOCH)
    minutes = minutes[np.isnan(minutes).mean(axis=1) <= 0.5]
    return np.fmax.reduce(minutes, axis=1) - np.fmin.reduce(minutes, axis=1)


def short_term_variation(epochs: np.ndarray) -> float:
    """The mean change of the pulse interval from one epoch to the next, in milliseconds."""
    return mean(np.abs(np.diff(60_000 / epochs)))


def deceleration_capacity(epochs: np.ndarray) -> float:
    """By phase-rectified signal averaging: half the mean step, where two epochs are slower than the two before."""
    pairs = (epochs[1:] + epochs[:-1]) / 2
    steps = pairs[:-2] - pairs[2:]
    return mean(steps[steps > 0] / 2, 0)


def sinusoidal_share(epochs: np.ndarray) -> float:
    """The percentage of four-minute blocks in which one smooth wave makes most of the variation."""
    parts = blocks(bridged(epochs), _SINE_EPOCHS)[np.isnan(blocks(epochs, _SINE_EPOCHS)).mean(axis=1) < 0.5]
    power = np.abs(np.fft.rfft((parts - parts.mean(axis=1, keepdims=True)) * np.hanning(_SINE_EPOCHS))) ** 2
    cycles = np.fft.rfftfreq(_SINE_EPOCHS, EPOCH / HZ / 60)[1:-1]
    in_band = (cycles >= _SINE_CYCLES_A_MINUTE[0]) & (cycles <= _SINE_CYCLES_A_MINUTE[1])
    peaks = (power[:, :-2] + power[:, 1:-1] + power[:, 2:])[:, in_band].max(axis=1)
    sizes = np.sqrt(peaks * 32 / 3) / _SINE_EPOCHS  # the wave's amplitude, under this taper
    return 100 * mean((peaks > 0.7 * power[:, _DRIFT_CYCLES:].sum(axis=1)) & (sizes > 2), 0)


def slow_to_fast(slow: np.ndarray, fast: np.ndarray) -> float:
    """High where deep, smooth dips meet little beat-to-beat variation."""
    return mean(slow) / max(quantile(fast, 0.5), 0.05)
