"""One class's probability against all other classes: how well it ranks, and whether it can be taken at its word."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.metrics import confusion_matrix_at_thresholds

from ..search.scorers import ratio
from .calibration_line import CalibrationLine
from .intervals import Bootstrap, Estimate
from .scored import Scored

Points = tuple[np.ndarray, np.ndarray]

MOST_POINTS = 120
RANK_BINS = 40
CALIBRATION_BINS, FEWEST_ROWS_IN_A_BIN = 10, 25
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
    """Mean probability and observed share, in each band of probabilities."""
    calibration_error: float
    calibration_line: CalibrationLine | None
    net_benefit: np.ndarray
    """Of acting from each of THRESHOLDS upwards, as a share of a perfect model's."""

    @classmethod
    def of(cls, scored: Scored, label: int) -> Self:
        truth, risks = scored.labels == label, scored.risks[:, label]
        _, alarms, _, hits, cuts = confusion_matrix_at_thresholds(truth, risks)
        auc, precision = map(Estimate.of, *drawn_areas(scored.bootstrap, risks, label))

        recall, false_alarms = np.append(0, hits / hits[-1]), np.append(0, ratio(alarms, alarms[-1]))
        # Evenly spaced along the ROC curve, so that a rare class's steep start keeps its detail.
        kept = np.unique(np.searchsorted(recall + false_alarms, np.linspace(0, 2, MOST_POINTS)).clip(1, len(hits)))
        acted = np.searchsorted(-cuts, -THRESHOLDS, side="right")
        benefit = np.append(0, hits)[acted] - np.append(0, alarms)[acted] * THRESHOLDS / (1 - THRESHOLDS)

        bins = _calibration_bins(risks)
        rows, expected, observed = np.bincount(bins), np.bincount(bins, risks), np.bincount(bins, truth)
        return cls(
            prevalence=float(truth.mean()),
            mean_risk=float(risks.mean()),
            roc_auc=auc if alarms[-1] else None,
            average_precision=precision,
            roc=(np.append(0, false_alarms[kept]), np.append(0, recall[kept])),
            precision_recall=(recall[kept], (hits / (hits + alarms))[kept - 1]),
            calibration=(expected / rows, observed / rows),
            calibration_error=float(np.abs(expected - observed).sum() / len(risks)),
            calibration_line=CalibrationLine.of(scored.bootstrap, truth, risks) if alarms[-1] else None,
            net_benefit=benefit / hits[-1],
        )

    @property
    def benefit_of_acting_on_all(self) -> np.ndarray:
        return 1 - (1 - self.prevalence) / self.prevalence * THRESHOLDS / (1 - THRESHOLDS)


def _calibration_bins(risks: np.ndarray) -> np.ndarray:
    """Tenths, joined from the top down until each has enough rows: a rare class has few high probabilities."""
    tenths = np.minimum((1 - risks) * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int).clip(0)
    joined, current, held, left = [], 0, 0, len(risks)
    for rows in np.bincount(tenths):
        if min(held, left) >= FEWEST_ROWS_IN_A_BIN:
            current, held = current + 1, 0
        joined.append(current)
        held, left = held + rows, left - rows
    return np.array(joined)[tenths]


def drawn_areas(bootstrap: Bootstrap, risks: np.ndarray, label: int) -> tuple[np.ndarray, np.ndarray]:
    """The ROC area and the average precision of one class's risks, and the draws of each."""
    truth = bootstrap.labels == label
    _, alarms, _, hits, _ = confusion_matrix_at_thresholds(truth, risks)
    areas = _areas(np.diff(hits, prepend=0), np.diff(alarms, prepend=0))
    return areas, (areas[:, None] + _area_errors(bootstrap, truth, risks, label)).clip(0, 1)


def _areas(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """ROC area and average precision, from the rows at each level of risk, highest first along the last axis."""
    hits, alarms = own.cumsum(axis=-1), others.cumsum(axis=-1)
    auc = ratio((others * (hits - own / 2)).sum(axis=-1), hits[..., -1] * alarms[..., -1])
    return np.array([auc, (own * ratio(hits, hits + alarms)).sum(axis=-1) / hits[..., -1]])


def _area_errors(bootstrap: Bootstrap, truth: np.ndarray, risks: np.ndarray, label: int) -> np.ndarray:
    """How far each draw moves the areas. To be quick, rows are binned at the class's quantiles, finest at the ends."""
    cuts = np.unique(np.quantile(risks[truth], np.sin(np.linspace(0, np.pi / 2, RANK_BINS)) ** 2, method="lower"))
    # Rows at a cut get a bin of their own, which makes the areas exact for a small class.
    bins = 2 * len(cuts) - np.searchsorted(cuts, risks, "left") - np.searchsorted(cuts, risks, "right")
    cells, width = 2 * bins + truth, 4 * len(cuts) + 2
    seen, drawn = np.bincount(cells, minlength=width), bootstrap.totals(cells, width)
    own, others = drawn[:, 1::2], drawn[:, ::2]
    right, wrong = bootstrap.pseudo_group(each_class=True)
    own[:, 0] += right[:, label]
    own[:, -1] += wrong[:, label]
    return _areas(own, others) - _areas(seen[1::2], seen[::2])[:, None]
