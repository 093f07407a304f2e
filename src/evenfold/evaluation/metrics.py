"""How good the predictions are, each figure with its interval."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..models.assessment import NOT_ASSESSED
from ..search.scorers import SCORERS, ratio
from .curves import Curves
from .intervals import Counts, Estimate
from .score import score_of
from .scored import Scored


def class_figures(counts: Counts) -> dict[str, np.ndarray]:
    others = counts.actual.sum(axis=-1, keepdims=True) - counts.actual
    return {
        "recall": counts.recall,
        "precision": ratio(counts.hits, counts.called),
        "f1": ratio(2 * counts.hits, counts.actual + counts.called),
        "specificity": 1 - ratio(counts.called - counts.hits, others),
    }


def overall_figures(counts: Counts) -> dict[str, np.ndarray]:
    total = counts.actual.sum(axis=-1, keepdims=True)
    actual, called = counts.actual / total, counts.called / total
    accuracy, chance = (counts.hits / total).sum(axis=-1), (actual * called).sum(axis=-1)
    assessed = called.sum(axis=-1)  # the other rows are called by a class of their own
    spread = (1 - (actual**2).sum(axis=-1)) * (1 - (called**2).sum(axis=-1) - (1 - assessed) ** 2)
    present = counts.actual > 0
    figures = {
        "balanced_accuracy": counts.balanced_accuracy,
        "balanced_error": 1 - counts.balanced_accuracy,
        "accuracy": accuracy,
        "g_mean": np.prod(counts.recall ** (present / present.sum(axis=-1, keepdims=True)), axis=-1),
        "kappa": ratio(accuracy - chance, 1 - chance),
        "mcc": ratio(accuracy - chance, np.sqrt(spread.clip(0))),
    }
    by_class = class_figures(counts)
    micro = {"precision": ratio(accuracy, assessed), "recall": accuracy, "f1": 2 * accuracy / (1 + assessed)}
    for name in ("precision", "recall", "f1"):
        figures[f"{name}_macro"] = counts.mean(by_class[name])
        figures[f"{name}_micro"] = micro[name]
        figures[f"{name}_weighted"] = (by_class[name] * actual).sum(axis=-1)
    return figures


@dataclass(frozen=True)
class Decisions:
    """What can be said of predicted classes alone. Classes without rows are left out."""

    overall: dict[str, Estimate]
    by_class: dict[str, dict[str, Estimate]]
    """Figure, then class."""
    confusion: np.ndarray
    """True class by predicted class."""
    not_assessed: np.ndarray
    """The rows of each class that got no prediction."""

    @classmethod
    def of(cls, scored: Scored, predictions: np.ndarray) -> Self:
        bootstrap, width = scored.bootstrap, len(scored.classes)
        seen, drawn = Counts.of(scored.labels, predictions, width), bootstrap.counts(predictions)
        draws = overall_figures(bootstrap.widened(drawn, each_class=False))
        overall = {name: Estimate.of(value, draws[name]) for name, value in overall_figures(seen).items()}
        draws = class_figures(bootstrap.widened(drawn, each_class=True))
        by_class = {
            name: {scored.classes[at]: Estimate.of(values[at], draws[name][:, at]) for at in bootstrap.present}
            for name, values in class_figures(seen).items()
        }
        cells = np.zeros((width, width + 1), int)
        np.add.at(cells, (scored.labels, predictions), 1)  # NOT_ASSESSED indexes the last column
        return cls(overall, by_class, cells[:, :-1], cells[:, -1])

    def numbers(self) -> dict[str, Any]:
        """For `metrics.json`."""
        return {
            **self.overall["balanced_accuracy"].named("balanced_accuracy"),
            **{figure: _values(self.by_class[figure]) for figure in self.by_class},
            **_values(self.overall),
        }


@dataclass(frozen=True)
class Performance(Decisions):
    """The same, and what can be said of the probabilities and the plausible sets."""

    curves: dict[str, Curves]

    @classmethod
    def measure(cls, scored: Scored) -> Self:
        decisions, bootstrap = Decisions.of(scored, scored.predictions), scored.bootstrap
        truth = np.arange(len(scored.labels)), scored.labels
        own, sizes = scored.risks[truth], scored.plausible.sum(axis=1)
        curves = {scored.classes[label]: Curves.of(scored, label) for label in bootstrap.present}
        halved = 2 if len(scored.classes) == 2 else 1  # the Brier score of two classes counts each error once
        overall = decisions.overall | {
            "log_loss": score_of(SCORERS["log_loss"], bootstrap, scored.predictions, scored.risks),
            "brier": bootstrap.mean(((scored.risks**2).sum(axis=1) - 2 * own + 1) / halved),
            "not_assessed": bootstrap.mean((scored.predictions == NOT_ASSESSED).astype(float)),
            "set_size": bootstrap.mean(sizes.astype(float)),
            "single_class_sets": bootstrap.mean((sizes == 1).astype(float)),
        }
        covered = bootstrap.shares(scored.plausible[truth])
        lines = {name: own.calibration_line for name, own in curves.items() if own.calibration_line}
        by_class = decisions.by_class | {
            "coverage": {scored.classes[label]: share for label, share in covered.items()},
            "roc_auc": {name: own.roc_auc for name, own in curves.items() if own.roc_auc},
            "average_precision": {name: own.average_precision for name, own in curves.items()},
            "calibration_slope": {name: line.slope for name, line in lines.items()},
            "calibration_intercept": {name: line.intercept for name, line in lines.items()},
            "observed_over_expected": {name: line.observed_over_expected for name, line in lines.items()},
        }
        return cls(overall, by_class, decisions.confusion, decisions.not_assessed, curves)


def mean_cost(scored: Scored, predictions: np.ndarray, costs: Mapping[str, Mapping[str, float]]) -> Estimate:
    """Of one row, under `tune.costs`, where a mistake that it does not name costs 1."""
    names = scored.classes
    matrix = np.array([[costs.get(true, {}).get(said, true != said) for said in names] for true in names], float)
    matrix = np.column_stack([matrix, matrix.max(axis=1)])  # no answer costs as much as the worst one
    return scored.bootstrap.mean(matrix[scored.labels, predictions])


def _values(estimates: Mapping[str, Estimate]) -> dict[str, float]:
    return {name: estimate.value for name, estimate in estimates.items()}
