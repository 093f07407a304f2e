"""Small operations on evenly sampled signals, in which NaN is a gap."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from .trace import HZ, MINUTE


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of True starts, and where it stops."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def covered(length: int, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The inverse of `runs`."""
    mask = np.zeros(length, dtype=bool)
    for start, stop in zip(starts, stops, strict=True):
        mask[start:stop] = True
    return mask


def bridged(signal: np.ndarray) -> np.ndarray:
    """With a straight line across each gap. A signal that is all gap stays so."""
    gaps = np.isnan(signal)
    filled = signal.copy()
    if not gaps.all():
        filled[gaps] = np.interp(np.flatnonzero(gaps), np.flatnonzero(~gaps), signal[~gaps])
    return filled


def smoothed(signal: np.ndarray, seconds: float) -> np.ndarray:
    return uniform_filter1d(signal, int(seconds * HZ) | 1, mode="nearest")


def blocks(signal: np.ndarray, size: int = MINUTE) -> np.ndarray:
    """One row for each whole block, counted back from the end."""
    return signal[len(signal) % size :].reshape(-1, size)


def quantile(values: np.ndarray, share: float, otherwise: float = np.nan) -> float:
    """Of the values that are there. Ten times as fast as `np.nanquantile` on arrays this small."""
    ordered = np.sort(values[~np.isnan(values)])
    if not len(ordered):
        return otherwise
    below, part = divmod(share * (len(ordered) - 1), 1)
    return float(ordered[int(below)] * (1 - part) + ordered[int(below) + (part > 0)] * part)


def mean(values: np.ndarray, otherwise: float = np.nan) -> float:
    """Of the values that are there."""
    present = values[~np.isnan(values)]
    return float(present.sum() / len(present)) if len(present) else otherwise
