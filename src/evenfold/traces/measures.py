"""Measuring a window of a trace, from no later sample.

A stored model's copy is called by later releases, so `Trace`, `measure` and `MEASURES` here are part of its format.
"""

import numpy as np

from ..errors import DataError
from .analysis import analyse
from .catalogue import MEASURES
from .trace import HZ, Trace
from .window import Window

WINDOW_MINUTES = 30
HISTORY_MINUTES = 60
"""The baseline, and the measures of the last hour, look this far back even where the window is shorter."""
FEWEST_MINUTES_HEARD = 5
"""In the last hour. With less, nothing but the lost signal is measured."""
BASELINE_MINUTES = 10
"""With less, `baseline` is missing. A model then does not assess the trace, but its rules can still raise an alarm."""


def window_of(trace: Trace, start: float, end: float) -> Window:
    analysis = analyse(trace, max(0, min(start, end - 60 * HISTORY_MINUTES)), end)
    return Window(analysis, int(np.clip((end - start) * HZ, 1, len(analysis.fhr))))


def measure(trace: Trace, start: float | None = None, end: float | None = None) -> dict[str, float]:
    """The measures of the window from `start` to `end`, in seconds. No sample from `end` on is read.

    By default the window is the trace's last half hour. What cannot be measured is NaN.
    """
    end = trace.seconds if end is None else end
    window = window_of(trace, end - 60 * WINDOW_MINUTES if start is None else start, end)
    heard = window.last(np.inf).heard_minutes
    if window.heard_minutes < 1 or heard < FEWEST_MINUTES_HEARD:
        return dict.fromkeys(MEASURES, np.nan) | {"signal_loss": round(window.loss, 2)}
    found = {name: round(float(each.of(window)), 2) for name, each in MEASURES.items()}
    return found | {"baseline": np.nan} if heard < BASELINE_MINUTES else found


def moments(seconds: float) -> list[float]:
    """When a recording is assessed: at each whole minute, once a baseline can be known, and at its end."""
    return [*map(float, range(60 * BASELINE_MINUTES, int(np.ceil(seconds)), 60)), seconds]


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
