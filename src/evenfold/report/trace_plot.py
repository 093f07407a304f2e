"""A trace drawn as a CTG strip, with what was found in it."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MultipleLocator

from ..traces.analysis import Analysis
from ..traces.trace import MINUTE

MOST_ROWS = 12
COLOURS = {"acceleration": "#009e73", "deceleration": "#d55e00", "contraction": "#0072b2", "lost signal": "#999999"}


def plot_trace(analysis: Analysis, title: str, path: Path) -> None:
    """Half an hour in each row, or as many half hours as keep a long trace to a page."""
    half_hours = int(np.ceil(len(analysis.fhr) / MINUTE / 30))
    minutes = 30 * int(np.ceil(half_hours / MOST_ROWS))
    rows = int(np.ceil(30 * half_hours / minutes))
    figure = Figure(figsize=(13, 0.5 + 3.2 * rows), layout="constrained")
    axes = figure.subplots(2 * rows, height_ratios=[3, 1] * rows)
    for row in range(rows):
        _draw_row(analysis, axes[2 * row], axes[2 * row + 1], row * minutes, (row + 1) * minutes)
    axes[0].set_title(title, loc="left", parse_math=False)
    axes[-1].set_xlabel("Minutes")
    keys = [Patch(color=colour, alpha=0.3, label=name) for name, colour in COLOURS.items()]
    figure.legend(handles=[axes[0].lines[1], *keys], loc="outside upper right", ncols=5, frameon=False)
    figure.savefig(path, dpi=110)


def _draw_row(analysis: Analysis, heart: Axes, uterus: Axes, first: int, last: int) -> None:
    shown = slice(first * MINUTE, last * MINUTE)
    minutes = analysis.times[shown] / 60
    heart.plot(minutes, analysis.fhr[shown], color="black", linewidth=0.6)
    heart.plot(minutes, analysis.baseline[shown], color="#cc79a7", linewidth=1.5, label="baseline")
    uterus.plot(minutes, analysis.uc[shown], color="black", linewidth=0.6)
    heart.set(xlim=(first, last), ylim=(50, 210), ylabel="bpm", xticklabels=[])
    uterus.set(xlim=(first, last), ylim=(0, 100), ylabel="Toco")
    heart.yaxis.set_major_locator(MultipleLocator(20))
    for axes in (heart, uterus):
        axes.xaxis.set_major_locator(MultipleLocator((last - first) / 15))
        axes.grid(alpha=0.25)

    marks = [(heart, "lost signal", start, end, "") for start, end in analysis.lost(shortest=2)]
    marks += [(heart, "acceleration", event.start, event.end, "") for event in analysis.accelerations]
    marks += [(heart, "deceleration", event.start, event.end, event.kind) for event in analysis.decelerations]
    marks += [(uterus, "contraction", event.start, event.end, "") for event in analysis.contractions]
    for axes, name, start, end, kind in marks:
        if end / 60 > first and start / 60 < last:
            axes.axvspan(start / 60, end / 60, color=COLOURS[name], alpha=0.2, linewidth=0)
            if kind:
                axes.text(max(first, start / 60), 208, kind, size=7, rotation=90, va="top", clip_on=True)
