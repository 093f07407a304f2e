"""Removing what is not the fetal heart: spikes, halved or doubled rates, and snatches of the mother's pulse."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from .trace import HZ

JUMP_BPM = 25
"""No heart changes its rate by more from one beat to the next."""
DRIFT_BPM_A_SECOND = 1
"""How much further it may have moved during a gap."""
STRAY_SECONDS = (2, 8, 20)
MISCOUNTED_SECONDS = 180
"""A longer stretch at half the rate is kept, since it may be a true bradycardia."""
SAME_BPM = 5


def cleaned(fhr: np.ndarray) -> np.ndarray:
    """The heart rate with NaN for each stretch that jumps away from the trace and back."""
    heard = np.flatnonzero(~np.isnan(fhr))
    # The shortest go first, so that good signal between two spikes is not taken for a third.
    for seconds in (*STRAY_SECONDS, MISCOUNTED_SECONDS):
        heard = heard[~_strays(heard, fhr[heard], seconds)]
    kept = np.full(len(fhr), np.nan)
    kept[heard] = fhr[heard]
    return kept


def coincident(fhr: np.ndarray, maternal: np.ndarray, rate: float) -> np.ndarray:
    """Where the fetal channel follows the mother's own for most of a minute, as two hearts do not."""
    same = (fhr > 0) & (np.abs(fhr - maternal) <= SAME_BPM)
    shares = [uniform_filter1d(1.0 * mask, max(1, round(60 * rate))) for mask in (same, (fhr > 0) & (maternal > 0))]
    return (fhr > 0) & (shares[0] > np.maximum(0.6 * shares[1], 0.1))


def _strays(times: np.ndarray, rates: np.ndarray, seconds: float) -> np.ndarray:
    jumps = np.flatnonzero(np.abs(np.diff(rates)) > JUMP_BPM + DRIFT_BPM_A_SECOND * (np.diff(times) - 1) / HZ) + 1
    counts = np.diff(jumps, prepend=0, append=len(rates))
    # Gaps count towards a stretch's length, or a bradycardia that is heard in snatches would pass for a spike.
    lengths = times[jumps[1:] - 1] + 1 - times[jumps[:-1]]
    ratios = np.log2(rates[jumps] / rates[jumps - 1])
    into, out = ratios[:-1], ratios[1:]
    stray = np.zeros(len(counts), dtype=bool)
    stray[1:-1] = (into * out < 0) & (lengths <= seconds * HZ)
    if seconds == MISCOUNTED_SECONDS:
        by_two = np.abs(np.abs(ratios) - 1) < 0.12
        stray[1:-1] &= by_two[:-1] & by_two[1:] & (counts[1:-1] < np.maximum(counts[:-2], counts[2:]))
    return np.repeat(stray, counts)
