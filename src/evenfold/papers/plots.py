"""A study's first table as a plot: published, reproduced and honest, side by side."""

import math
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..files import replacing
from .protocol import Metric, Paper
from .scores import Result
from .tables import METRIC_NAMES

PANELS_ACROSS = 4
# The label, colour, marker and offset from the model's line.
STYLES = {
    "reproduced": ("reproduced, by row", "#c2571a", "o", -0.15),
    "honest": ("honest, by patient", "#1f5f8b", "s", 0.15),
}


def plot_study(paper: Paper, results: Sequence[Result], path: Path) -> None:
    table = paper.tables[0]
    own = [one for one in results if one.cell.table == table.title]
    models, places = list(dict.fromkeys(one.cell.model for one in own)), list(product(table.columns, table.metrics))
    down = math.ceil(len(places) / PANELS_ACROSS)
    across = math.ceil(len(places) / down)
    figure = Figure(figsize=(10, 0.9 + down * (0.6 + 0.3 * len(models))), layout="constrained")
    panels = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (column, metric) in zip(panels, places, strict=False):
        _panel(axes, [one for one in own if one.cell.column == column], models, metric)
        axes.set_title(f"{column}\n{METRIC_NAMES[metric]}, %", fontsize=10)
    panels[0].set_yticks(range(len(models)), models)
    panels[0].invert_yaxis()
    entries = {label: mark for axes in panels for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle(paper.title)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=90)


def _panel(axes: Axes, results: Sequence[Result], models: list[str], metric: Metric) -> None:
    for one in results:
        place, (label, colour, marker, offset) = models.index(one.cell.model), STYLES[one.cell.protocol]
        value, low, high = 100 * np.array(one.figures[metric])
        reach = [[value - low], [high - value]]
        axes.errorbar(value, place + offset, xerr=reach, fmt=marker, color=colour, ms=4, lw=1, label=label)
        if metric in one.cell.published:
            axes.plot(one.cell.published[metric], place, "|", color="black", ms=14, mew=2, label="published")
    axes.grid(axis="x", color="0.9")
    axes.spines[["top", "right"]].set_visible(False)
