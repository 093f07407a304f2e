"""Contractions, accelerations and decelerations, by the definitions of FIGO 2015."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import find_peaks

from .series import bridged, runs, smoothed
from .trace import HZ

EVENT_BPM = 15
EVENT_SECONDS = 15
EDGE_BPM = 7.5
"""An event lasts while the rate is this far from the baseline, which ordinary variability seldom is for long."""
SPIKE_SECONDS = 6
PROLONGED_SECONDS = 180
ABRUPT_SECONDS = 30
LATE_SECONDS = 20
CONTRACTION_HEIGHT = 8
LAGS = (-30, 90)
"""How many seconds from a contraction's peak the nadir of its deceleration may lie."""


@dataclass(frozen=True)
class Event:
    kind: str
    """contraction or acceleration; or for a deceleration early, late, variable, prolonged or gradual."""
    start: float
    peak: float
    end: float
    """All three in seconds from the start of the trace."""
    size: float
    """Height or depth: bpm from the baseline, or the monitor's units for a contraction."""
    area: float = 0
    """Beats gained or lost."""
    onset: float = 0
    """Seconds that the rate took to reach its peak or nadir."""
    heard: float = 1
    """The share of it that had signal."""
    lag: float | None = None
    """Seconds from the peak of a deceleration's contraction to its nadir."""

    @property
    def seconds(self) -> float:
        return self.end - self.start


def contractions(uc: np.ndarray, origin: float) -> list[Event]:
    """`origin` is the time of the first sample."""
    tone = smoothed(smoothed(np.nan_to_num(bridged(uc)), 15), 15)[::HZ]
    # A level stretch would make SciPy warn of a peak without prominence, so only short tops count.
    peaks, found = find_peaks(
        tone.round(3),
        plateau_size=(1, 200),
        distance=60,
        prominence=CONTRACTION_HEIGHT,
        wlen=300,
        width=25,
        rel_height=0.75,
    )
    own = found["left_ips"] > np.append(-1, peaks[:-1])  # or else it is a second top of the one before
    rows = np.array([origin + found["left_ips"], origin + peaks, origin + found["right_ips"], found["prominences"]])
    return [Event("contraction", *row) for row in rows.T[own].tolist()]


def accelerations(deviation: np.ndarray, heard: np.ndarray, origin: float) -> list[Event]:
    """`deviation` is the smoothed heart rate less the baseline, with NaN where the signal is long lost."""
    return _excursions("acceleration", deviation, heard, origin)


def decelerations(deviation: np.ndarray, heard: np.ndarray, origin: float, peaks: np.ndarray) -> list[Event]:
    """`peaks` are the times of the contractions' peaks."""
    return [_classified(event, peaks) for event in _excursions("deceleration", -deviation, heard, origin)]


def _excursions(kind: str, height: np.ndarray, heard: np.ndarray, origin: float) -> list[Event]:
    starts, stops = runs(height > EDGE_BPM)
    # A spike from the depths to the baseline and back is no recovery, and must not halve a long deceleration.
    spike = SPIKE_SECONDS * HZ
    beside = height.take([stops[:-1] - spike, starts[1:] + spike], mode="clip")
    joined = np.flatnonzero((starts[1:] - stops[:-1] < spike) & (beside > 2 * EVENT_BPM).all(axis=0))
    starts, stops = np.delete(starts, joined + 1), np.delete(stops, joined)
    long = stops - starts > EVENT_SECONDS * HZ
    events = []
    for start, stop in zip(starts[long].tolist(), stops[long].tolist(), strict=True):
        part = height[start:stop]
        size, share = float(part.max()), float(heard[start:stop].mean())
        if size > EVENT_BPM and share > 1 / 3:
            # On a flat floor the lowest sample is chance, so the peak is the middle of the floor.
            floor = start + np.flatnonzero(part >= 0.9 * size)
            peak = int(floor[len(floor) // 2])
            # The onset is seen from the edge to the floor only, and is scaled up to the whole way.
            onset = float(floor[0] - start) / HZ * size / (0.9 * size - EDGE_BPM)
            area = float(part.sum()) / HZ / 60
            events.append(
                Event(kind, origin + start / HZ, origin + peak / HZ, origin + stop / HZ, size, area, onset, share)
            )
    return events


def _classified(event: Event, peaks: np.ndarray) -> Event:
    lags = event.peak - peaks
    lags = lags[(lags >= LAGS[0]) & (lags <= LAGS[1])]
    lag = float(lags[np.abs(lags).argmin()]) if len(lags) else None
    if event.seconds > PROLONGED_SECONDS:
        kind = "prolonged"
    elif event.onset < ABRUPT_SECONDS:
        kind = "variable"
    elif lag is None:
        kind = "gradual"
    else:
        kind = "late" if lag > LATE_SECONDS else "early"
    return replace(event, kind=kind, lag=lag)
