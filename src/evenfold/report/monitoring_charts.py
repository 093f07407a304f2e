"""Charts of the comparison over time."""

from dataclasses import dataclass, field, replace

import pandas as pd

from ..monitoring.periods import Period
from .charts import MOST_LINES, Axis, Chart, Line, Panel

MOST_DATES = 5


@dataclass(frozen=True)
class Calendar(Axis):
    """Periods lie at their ordinals, so one without rows leaves a gap."""

    names: dict[int, str] = field(default_factory=dict)

    @property
    def marks(self) -> list[tuple[float, str]]:
        shown, step = [min(self.names)], (self.ticks[-1] - self.ticks[0]) / MOST_DATES
        for ordinal in self.names:
            shown += [ordinal] * (ordinal - shown[-1] >= step)
        return list(zip(self.place(shown).tolist(), (self.names[ordinal] for ordinal in shown), strict=True))


def period_panels(periods: list[Period], classes: list[str]) -> list[Panel]:
    """A period in which the version changed has a point for each version."""
    names = {period.span.ordinal: period.name for period in periods}
    if len(names) < 2:
        return []
    calendar = Calendar("Period", [min(names) - 0.5, max(names) + 0.5], names=names)
    shown = classes[-MOST_LINES:]  # the most urgent
    figures = pd.DataFrame([_figures(period, shown) for period in periods], [period.span.ordinal for period in periods])

    def chart(title: str, *kinds: str, counts: bool = False) -> Chart:
        """The second of `kinds` is the reference for the first."""
        lines = [
            Line((column.dropna().index.to_numpy(), column.dropna().to_numpy()), colour, style)
            for (kind, colour), column in figures.items()
            for wanted, style in zip(kinds, ("dotted", "dashed"), strict=False)
            if kind == wanted
        ]
        top = max((line.points[1].max() for line in lines), default=0)
        axis = Axis.around("", 0, top, 1 if counts else 0.01)
        return Chart(title, calendar, replace(axis, form="{:,.0f}" if counts else "{:.0%}"), lines)

    volume = [chart("Volume", "rows", counts=True), chart("Features that drifted", "drifted", counts=True)]
    answers = [chart("Predicted class", "predicted"), chart("Not assessed", "unanswered")]
    recall = chart("Recall (thin lines: as stated)", "recall", "stated")
    calibration = chart("Observed share (thin lines: mean probability)", "observed", "risk")
    panels = [Panel(["All rows", "With an outcome"], volume), Panel(shown, answers)]
    return panels + [Panel(shown, [recall, calibration])] * bool(recall.lines)


def _figures(period: Period, classes: list[str]) -> dict[tuple[str, int | None], float]:
    """By kind and colour."""
    figures: dict[tuple[str, int | None], float] = {("rows", 0): period.rows, ("rows", 1): period.labelled}
    if (comparison := period.comparison) is None:
        return figures
    figures |= {("drifted", None): comparison.drifted_features, ("unanswered", None): comparison.unanswered}
    for colour, name in enumerate(classes):
        figures["predicted", colour] = comparison.predicted.get(name, 0)
        if comparison.outcomes and (gap := comparison.outcomes.recall.get(name)):
            figures |= {("recall", colour): gap.now.value, ("stated", colour): gap.stated}
        if comparison.outcomes and (gap := comparison.outcomes.risk.get(name)):
            figures |= {("observed", colour): gap.now.value, ("risk", colour): gap.stated}
    return figures
