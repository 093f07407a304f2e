"""The geometry of the report's charts. The templates draw them as SVG, so names stay text, in any script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ..evaluation.curves import THRESHOLDS, Curves, Points
from ..evaluation.intervals import Estimate
from ..evaluation.subgroups import Subgroup
from ..search.scorers import BALANCED_ACCURACY, Scorer

# As many lines as the style sheet has colours, and as a reader can tell apart.
MOST_LINES = 5
WIDTH, HEIGHT = 300, 210


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Sequence[float]
    form: str = "{:g}"
    ends: tuple[float, float] | None = None
    """The first and the last tick, unless given."""

    @classmethod
    def around(cls, title: str, low: float, high: float, smallest_step: float = 0) -> Self:
        """Round ticks, at most seven, from at or below `low` to at or above `high`."""
        # Finer steps than this would be lost in the labels, which show six digits, or in the floats themselves.
        finest = max(abs(low), abs(high), 1e-290) / 10_000
        rough = max((high - low) / 5, smallest_step, finest) if high > low or smallest_step else max(abs(low), 1)
        step = next(size for size in 10.0 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10, 20]) if size >= rough)
        first = np.floor(low / step)
        return cls(title, (np.arange(first, max(np.ceil(high / step), first + 1) + 1) * step + 0).tolist())

    @classmethod
    def percent(cls, title: str) -> Self:
        return cls(title, [0, 0.25, 0.5, 0.75, 1], "{:.0%}")

    def place(self, values: Sequence[float] | np.ndarray) -> np.ndarray:
        low, high = self.ends or (self.ticks[0], self.ticks[-1])
        return (np.asarray(values, float) - low) / (high - low)

    @property
    def marks(self) -> list[tuple[float, str]]:
        return list(zip(self.place(self.ticks).tolist(), map(self.form.format, self.ticks), strict=True))


@dataclass(frozen=True)
class Line:
    points: Points
    colour: int | None
    """None is grey."""
    style: str = "solid"
    """solid, dashed (a reference), dotted (a mark on the line at each point), scatter or whisker."""


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    lines: list[Line]

    def pixels(self, line: Line) -> list[tuple[float, float]]:
        x, y = WIDTH * self.x.place(line.points[0]), HEIGHT * (1 - self.y.place(line.points[1]))
        return list(zip(x.round(1).tolist(), y.clip(-HEIGHT, 2 * HEIGHT).round(1).tolist(), strict=True))


@dataclass(frozen=True)
class Panel:
    legend: list[str]
    charts: list[Chart]


DIAGONAL = Line((np.array([0, 1]), np.array([0, 1])), None, "dashed")


def ranking_panels(curves: Mapping[str, Curves]) -> list[Panel]:
    panels, recall = [], Axis.percent("Recall")
    for names in _batches(list(curves)):
        own = list(enumerate(curves[name] for name in names))
        roc = [DIAGONAL, *(Line(each.roc, at) for at, each in own)]
        precision = [Line(each.precision_recall, at) for at, each in own]
        precision += [Line((np.array([0, 1]), np.full(2, each.prevalence)), at, "dashed") for at, each in own]
        charts = [
            Chart("ROC", Axis.percent("False alarms among other rows"), recall, roc),
            Chart("Precision and recall", recall, Axis.percent("Precision"), precision),
        ]
        panels.append(Panel(names, charts))
    return panels


def risk_panels(curves: Mapping[str, Curves]) -> list[Panel]:
    panels = []
    for names in _batches(list(curves)):
        own = list(enumerate(curves[name] for name in names))
        calibration = [DIAGONAL, *(Line(each.calibration, at, "dotted") for at, each in own)]
        benefit = [Line((THRESHOLDS, each.net_benefit), at) for at, each in own]
        benefit += [Line((THRESHOLDS, each.benefit_of_acting_on_all), at, "dashed") for at, each in own]
        charts = [
            Chart("Calibration", Axis.percent("Stated probability"), Axis.percent("Observed share"), calibration),
            Chart(
                "Decision curve", Axis.percent("Probability at which one acts"), Axis.percent("Net benefit"), benefit
            ),
        ]
        panels.append(Panel(names, charts))
    return panels


def shift_panel(parts: Sequence[Subgroup], scorer: Scorer) -> Panel:
    """The score, the prevalence and the calibration in each period or site, which are numbered from 1."""
    calibrations = [part.calibration.observed_over_expected if part.calibration else None for part in parts]
    charts = [
        _estimates(scorer.heading, [part.score for part in parts], "{:.0%}" if scorer is BALANCED_ACCURACY else "{:g}"),
        _estimates("Prevalence", [part.prevalence for part in parts], "{:.0%}"),
        _estimates("Observed over expected", calibrations, "{:g}", 1),
    ]
    return Panel([], [chart for chart in charts if chart.lines])


def _estimates(title: str, estimates: Sequence[Estimate | None], form: str, ideal: float | None = None) -> Chart:
    shown, count = [(at, each) for at, each in enumerate(estimates, 1) if each], len(estimates)
    lines = [Line((np.array([at, at]), np.array([each.low, each.high])), 0, "whisker") for at, each in shown]
    lines += [Line((np.array([at]), np.array([each.value])), 0, "scatter") for at, each in shown]
    if ideal and lines:
        lines.append(Line((np.array([0.5, count + 0.5]), np.full(2, ideal)), None, "dashed"))
    ends = np.concatenate([line.points[1] for line in lines] or [np.zeros(1)])
    x = Axis("As numbered below", range(1, count + 1, 1 + count // 12), ends=(0.5, count + 0.5))
    return Chart(title, x, replace(Axis.around("", ends.min(), ends.max(), 0.01), form=form), lines)


def history_panels(
    history: Mapping[str, pd.Series],
    epochs: Mapping[str, Mapping[str, list[float]]],
    scorer: Scorer = BALANCED_ACCURACY,
) -> list[Panel]:
    """`epochs` holds the training curves of the families that keep them."""
    loss = {"balanced_accuracy": "Class-balanced log loss", "log_loss": "Log loss"}.get(
        scorer.name, f"1 - {scorer.title}"
    )
    panels = []
    for names in _batches(list(history)):
        lines = []
        for at, losses in enumerate(history[name] for name in names):
            # Side by side within each trial's place, or families with equal losses would hide one another.
            numbers, best = losses.index.to_numpy() + (at - (len(names) - 1) / 2) / 7, losses.cummin().to_numpy()
            lines += [Line((numbers.repeat(2)[1:], best.repeat(2)[:-1]), at)]
            lines += [Line((numbers, losses.to_numpy()), at, "scatter")]
        panels.append(Panel(names, [_fitted("Trials on all the data", "Trial", loss, lines)]))
    for family, curves in epochs.items():
        kept = {name: np.array(values) for name, values in curves.items() if name.endswith("loss")}
        lines = [Line((np.arange(len(values)) + 1, values), at) for at, values in enumerate(kept.values())]
        panels.append(Panel(list(kept), [_fitted(f"Training of {family}", "Epoch", "Loss", lines)]))
    return panels


def _fitted(title: str, steps: str, values: str, lines: list[Line]) -> Chart:
    x, y = (np.concatenate(side) for side in zip(*(line.points for line in lines), strict=True))
    y = y[np.isfinite(y)]
    return Chart(title, Axis.around(steps, 0, x.max() + 1, 1), Axis.around(values, y.min(), y.max(), 0.001), lines)


def _batches(names: list[str]) -> list[list[str]]:
    count = -(-len(names) // MOST_LINES)
    return [names[at * len(names) // count : (at + 1) * len(names) // count] for at in range(count)]
