"""A cell's figures, and whether two cells on the same splits differ by more than noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..evaluation.comparisons import mcnemar, paired_t
from ..evaluation.intervals import Bootstrap, Counts, Estimate
from ..evaluation.metrics import overall_figures
from .protocol import Cell, Metric

DRAWS = 500


@dataclass(frozen=True)
class Result:
    cell: Cell
    classes: Sequence[str]
    predictions: pd.DataFrame
    """One line for each scored row of each split: seed, split, origin, label and prediction."""
    test_share: float
    curves: dict[str, list[float]]
    """Of the first fit, if it was a network's."""
    seconds: float
    """The CPU time of one training set."""

    @cached_property
    def figures(self) -> dict[str, Estimate]:
        """Over the predictions of all seeds together."""
        lines, classes = self.predictions, len(self.classes)
        bootstrap = Bootstrap(lines["label"].to_numpy(), lines["origin"].to_numpy(), classes, DRAWS)
        drawn = _figures(bootstrap.widened(bootstrap.counts(lines["prediction"].to_numpy()), each_class=False))
        return {name: Estimate.of(value, drawn[name]) for name, value in _seen(lines, classes).items()}


@dataclass(frozen=True)
class Comparison:
    gap: float
    mcnemar: float
    paired_t: float


def scores_by(result: Result, column: str, metric: Metric) -> list[float]:
    """One score for each seed or each split."""
    return [float(_seen(lines, len(result.classes))[metric]) for _, lines in result.predictions.groupby(column)]


def compare(first: Result, other: Result, metric: Metric) -> Comparison:
    # McNemar's test must see each row once, so it gets the first seed alone.
    once = [one.predictions[one.predictions["seed"] == one.cell.setup.seeds[0]] for one in (first, other)]
    return Comparison(
        first.figures[metric].value - other.figures[metric].value,
        mcnemar(*(lines["label"] == lines["prediction"] for lines in once)),
        paired_t(scores_by(first, "split", metric), scores_by(other, "split", metric), first.test_share),
    )


def _seen(lines: pd.DataFrame, classes: int) -> dict[str, np.ndarray]:
    return _figures(Counts.of(lines["label"].to_numpy(), lines["prediction"].to_numpy(), classes))


def _figures(counts: Counts) -> dict[str, np.ndarray]:
    figures = overall_figures(counts)
    # What study B calls the G-mean. The usual one is of the classes' recalls.
    return figures | {"g_mean_of_precision_and_recall": np.sqrt(figures["precision_macro"] * figures["recall_macro"])}
