"""One class's probability against all other classes: how well it ranks, and whether it can be taken at its word."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.metrics import confusion_matrix_at_thresholds

from .intervals import Estimate, ratio
from .scored import Scored

Points = tuple[np.ndarray, np.ndarray]

MOST_POINTS = 120
RANK_BINS = 40
CALIBRATION_BINS, FEWEST_ROWS_IN_A_BIN = 10, 10
THRESHOLDS = np.arange(1, 91) / 100


@dataclass(frozen=True)
class Curves:
    prevalence: float
    mean_risk: float
    roc_auc: Estimate | None
    """None where all rows are of this class."""
    average_precision: Estimate
    roc: Points
    precision_recall: Points
    calibration: Points
    """Mean probability and observed share, in the bins that have enough rows."""
    calibration_error: float
    net_benefit: np.ndarray
    """Of acting from each of THRESHOLDS upwards, as a share of a perfect model's."""

    @classmethod
    def of(cls, scored: Scored, label: int) -> Self:
        truth, risks = scored.labels == label, scored.risks[:, label]
        _, alarms, _, hits, cuts = confusion_matrix_at_thresholds(truth, risks)
        auc, precision = _areas(np.diff(hits, prepend=0), np.diff(alarms, prepend=0))
        auc_draws, precision_draws = _drawn_areas(scored, truth, risks, label)

        recall, false_alarms = np.append(0, hits / hits[-1]), np.append(0, ratio(alarms, alarms[-1]))
        # Evenly spaced along the ROC curve, so that a rare class's steep start keeps its detail.
        kept = np.unique(np.searchsorted(recall + false_alarms, np.linspace(0, 2, MOST_POINTS)).clip(1, len(hits)))
        acted = np.searchsorted(-cuts, -THRESHOLDS, side="right")
        benefit = np.append(0, hits)[acted] - np.append(0, alarms)[acted] * THRESHOLDS / (1 - THRESHOLDS)

        bins = np.minimum(risks * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
        rows, expected, observed = np.bincount(bins), np.bincount(bins, risks), np.bincount(bins, truth)
        full = rows >= FEWEST_ROWS_IN_A_BIN
        return cls(
            prevalence=float(truth.mean()),
            mean_risk=float(risks.mean()),
            roc_auc=Estimate.of(auc, auc_draws) if alarms[-1] else None,
            average_precision=Estimate.of(precision, precision_draws),
            roc=(np.append(0, false_alarms[kept]), np.append(0, recall[kept])),
            precision_recall=(recall[kept], (hits / (hits + alarms))[kept - 1]),
            calibration=(expected[full] / rows[full], observed[full] / rows[full]),
            calibration_error=float(np.abs(expected - observed).sum() / len(risks)),
            net_benefit=benefit / hits[-1],
        )

    @property
    def benefit_of_acting_on_all(self) -> np.ndarray:
        return 1 - (1 - self.prevalence) / self.prevalence * THRESHOLDS / (1 - THRESHOLDS)


def _areas(own: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """ROC area and average precision, from the rows at each level of risk, highest first along the last axis."""
    hits, alarms = own.cumsum(axis=-1), others.cumsum(axis=-1)
    auc = ratio((others * (hits - own / 2)).sum(axis=-1), hits[..., -1] * alarms[..., -1])
    return auc, (own * ratio(hits, hits + alarms)).sum(axis=-1) / hits[..., -1]


def _drawn_areas(scored: Scored, truth: np.ndarray, risks: np.ndarray, label: int) -> tuple[np.ndarray, np.ndarray]:
    """Sorting the rows for every draw would be slow, so they are binned once, at the class's own quantiles."""
    cuts = np.unique(np.quantile(risks[truth], np.linspace(0, 1, RANK_BINS), method="lower"))
    # Rows at a cut get a bin of their own, which makes the areas exact for a small class.
    bins = 2 * len(cuts) - np.searchsorted(cuts, risks, "left") - np.searchsorted(cuts, risks, "right")
    drawn = scored.bootstrap.totals(2 * bins + truth, 4 * len(cuts) + 2)
    own, others = drawn[:, 1::2], drawn[:, ::2]
    right, wrong = scored.bootstrap.imagined(each_class=True)
    own[:, 0] += right[:, label]
    own[:, -1] += wrong[:, label]
    auc, precision = _areas(own, others)
    return auc, precision
