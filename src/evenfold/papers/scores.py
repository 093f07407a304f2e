"""A cell's figures, and whether two cells on the same splits differ by more than noise."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..evaluation.comparisons import mcnemar, paired_t
from ..evaluation.intervals import Bootstrap, Counts, Estimate
from ..evaluation.metrics import overall_figures
from .plan import Result
from .protocol import Cell, Metric

DRAWS = 500


@dataclass(frozen=True)
class Measured:
    result: Result
    figures: dict[str, Estimate]

    @property
    def cell(self) -> Cell:
        return self.result.cell


@dataclass(frozen=True)
class Comparison:
    gap: float
    mcnemar: float
    paired_t: float


def measure(result: Result) -> Measured:
    """Over the predictions of all seeds together."""
    lines, classes = result.predictions, len(result.classes)
    bootstrap = Bootstrap(lines["label"].to_numpy(), lines["origin"].to_numpy(), classes, DRAWS)
    drawn = _figures(bootstrap.widened(bootstrap.counts(lines["prediction"].to_numpy()), each_class=False))
    return Measured(result, {name: Estimate.of(value, drawn[name]) for name, value in _seen(lines, classes).items()})


def scores_by(result: Result, column: str, metric: Metric) -> list[float]:
    """One score for each seed or each split."""
    return [float(_seen(lines, len(result.classes))[metric]) for _, lines in result.predictions.groupby(column)]


def compare(first: Result, other: Result, metric: Metric) -> Comparison:
    # McNemar's test must see each row once, so it gets the first seed alone.
    once = [one.predictions[one.predictions["seed"] == one.cell.setup.seeds[0]] for one in (first, other)]
    scores = [float(_seen(one.predictions, len(one.classes))[metric]) for one in (first, other)]
    return Comparison(
        scores[0] - scores[1],
        mcnemar(*(lines["label"] == lines["prediction"] for lines in once)),
        paired_t(scores_by(first, "split", metric), scores_by(other, "split", metric), first.test_share),
    )


def _seen(lines: pd.DataFrame, classes: int) -> dict[str, np.ndarray]:
    return _figures(Counts.of(lines["label"].to_numpy(), lines["prediction"].to_numpy(), classes))


def _figures(counts: Counts) -> dict[str, np.ndarray]:
    figures = overall_figures(counts)
    # What study B calls the G-mean. The usual one is of the classes' recalls.
    return figures | {"g_mean_of_precision_and_recall": np.sqrt(figures["precision_macro"] * figures["recall_macro"])}
