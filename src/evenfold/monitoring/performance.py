"""Whether a model does as well on new labelled rows as it stated. A row without an answer is a miss."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, ndtri

from ..evaluation.calibration_line import intercept_for, log_odds_of
from ..evaluation.intervals import LEVEL, Estimate
from ..evaluation.metrics import Decisions, Performance
from ..evaluation.score import score_of
from ..evaluation.subgroups import Subgroup, break_down
from ..search.scorers import Scorer
from .rows import Reference, Rows
from .shares import Share, design_effect, odds_ratio

# The chance of a false alarm, over all classes.
SCORE_LEVEL, RECALL_LEVEL, RISK_LEVEL = 0.005, 0.002, 0.002
# The last class has the fewest rows and the costliest misses, so it gets most of the allowance.
URGENT_RECALL_LEVEL = 0.01
# Less than this does not matter, however certain it is.
SMALLEST_FALL_IN_SCORE, SMALLEST_FALL_IN_RECALL, RISK_ODDS = 0.02, 0.05, 1.5
FEWEST_SUBJECTS = 3
"""For a test of calibration, since one subject may have the same class in every row."""


@dataclass(frozen=True)
class Gap:
    """A figure on the new rows, beside the one that the model stated."""

    now: Estimate
    stated: float
    rows: int
    worse: bool

    @property
    def difference(self) -> float:
        return self.now.value - self.stated


@dataclass(frozen=True)
class Outcomes:
    rows: int
    scorer: Scorer
    score: Gap | None
    """None where a class did not occur."""
    recall: dict[str, Gap]
    risk: dict[str, Gap]
    """Each class's observed share, against its mean stated probability."""

    @classmethod
    def of(cls, rows: Rows) -> Self | None:
        if not len(rows := rows.labelled):
            return None
        bootstrap, classes = rows.scored.bootstrap, rows.reference.classes
        recalls = bootstrap.shares(rows.predictions == rows.labels)
        levels = [RECALL_LEVEL / (len(classes) - 1)] * (len(classes) - 1) + [URGENT_RECALL_LEVEL]
        recall = {classes[at]: _recall(rows, at, now, levels[at]) for at, now in recalls.items()}
        score = _score(rows) if len(recall) == len(classes) else None
        risk = _risks(rows.with_risks) if len(rows.with_risks) else {}
        return cls(len(rows), rows.reference.promise.scorer, score, recall, risk)


@dataclass(frozen=True)
class Validation:
    """All else that `evaluation` can say of the labelled rows."""

    decisions: Decisions
    """Of all labelled rows. One without an answer is a miss."""
    risks: Performance | None
    """Of those that got probabilities."""
    subgroups: dict[str, list[Subgroup]]

    @classmethod
    def of(cls, rows: Rows, subgroups: Mapping[str, pd.Series]) -> Self | None:
        """Each of `subgroups` has a value for each row."""
        if not len(labelled := rows.labelled):
            return None
        scored, known, scorer = labelled.scored, rows.labels >= 0, rows.reference.promise.scorer
        return cls(
            Decisions.of(scored, scored.predictions),
            Performance.measure(labelled.with_risks.scored) if len(labelled.with_risks) else None,
            {name: break_down(scored, column[known], scorer) for name, column in subgroups.items()},
        )

    def numbers(self) -> dict[str, Any]:
        """Under the names of a run's `metrics.json`."""
        return (self.risks.numbers() if self.risks else {}) | self.decisions.numbers()


def _score(rows: Rows) -> Gap:
    """Allowing for the error of both estimates."""
    stated, scored = rows.reference.promise, rows.scored
    now = score_of(stated.scorer, scored.bootstrap, scored.predictions, scored.risks)
    best, worst = (now.high, stated.low) if stated.scorer.sign > 0 else (now.low, stated.high)
    error = np.hypot(best - now.value, stated.value - worst) / ndtri((1 + LEVEL) / 2)
    fall = stated.scorer.sign * (stated.value - now.value)
    return Gap(now, stated.value, len(rows), bool(fall > max(SMALLEST_FALL_IN_SCORE, -ndtri(SCORE_LEVEL) * error)))


def _recall(rows: Rows, label: int, now: Estimate, level: float) -> Gap:
    name, own = rows.reference.classes[label], rows.labels == label
    stated, training_size = _stated_recall(rows.reference, name)
    chance = stated.p_of_difference(now.value, own.sum(), rows.subjects.size(training_size, own))
    fallen = stated.value - now.value >= SMALLEST_FALL_IN_RECALL and chance < level
    return Gap(now, stated.value, int(own.sum()), bool(fallen))


def _risks(rows: Rows) -> dict[str, Gap]:
    """Calibration in the large. Of two classes, the second says all."""
    subjects, bootstrap, classes = rows.subjects, rows.scored.bootstrap, rows.reference.classes
    tested, gaps = range(len(classes) == 2, len(classes)), {}
    enough = subjects.codes.max() + 1 >= FEWEST_SUBJECTS
    for label in tested:
        truth, risks = rows.labels == label, rows.risks[:, label]
        recall, size = _stated_recall(rows.reference, classes[label])
        errors = np.bincount(subjects.codes, truth - _recentred(risks, truth.sum()))
        # The spread between subjects is too small where a class did not occur, so the stated risks set a floor.
        effect = design_effect(min(subjects.size(size), size), recall.correlation)
        variance = max(errors @ errors, risks @ (1 - risks) * effect, 1)
        significant = 2 * ndtr(-abs(truth.sum() - risks.sum()) / variance**0.5) < RISK_LEVEL / len(tested)
        off = enough and significant and odds_ratio(truth.mean(), risks.mean()) >= RISK_ODDS
        gaps[classes[label]] = Gap(bootstrap.mean(truth.astype(float)), float(risks.mean()), len(rows), bool(off))
    return gaps


def _recentred(risks: np.ndarray, events: int) -> np.ndarray:
    """The risks with their odds scaled to predict so many events. What then remains of the errors is noise."""
    log_odds = log_odds_of(risks)
    return expit(log_odds + intercept_for(log_odds, np.clip(events, 0.1, len(risks) - 0.1)))


def _stated_recall(reference: Reference, name: str) -> tuple[Share, float]:
    """With the number of rows that a subject had of the class."""
    # Under shift one class's recall may rise at another's cost, which is no promise. So the lower figure counts.
    blocks, baseline = (reference.metrics, reference.promise.metrics), reference.baseline
    recall = min((block["recall"][name] for block in blocks if name in block["recall"]), default=0)
    if misses := baseline.get("misses", {}).get(name):
        size, correlation, rows = misses["group_size"], misses["likeness"], misses["independent_rows"]
    else:  # the clustering of the class's predictions stands in for that of its misses
        known, size = baseline["predictions"], baseline["group_size"]
        at = 1 + known["levels"].index(name) if name in known["levels"] else -1
        correlation, rows = known["likeness"][at], known["independent_rows"][at] * reference.prior[name]
    return Share.of(recall, correlation, rows, size), size
