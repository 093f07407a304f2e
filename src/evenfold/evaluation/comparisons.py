"""Whether two models that were tested on the same rows differ by more than noise."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, stdtr

from ..search.scorers import BALANCED_ACCURACY, Scorer, balanced_accuracy
from .intervals import Bootstrap, Estimate
from .score import drawn_score, score_of
from .scored import Scored


def mcnemar(correct_a: ArrayLike, correct_b: ArrayLike) -> float:
    """The exact two-sided p-value that both are right equally often. It takes the rows as independent."""
    a, b = np.asarray(correct_a, bool), np.asarray(correct_b, bool)
    only_a, only_b = int(np.sum(a & ~b)), int(np.sum(b & ~a))
    return min(1.0, 2 * float(bdtr(min(only_a, only_b), only_a + only_b, 0.5)))


def paired_t(scores_a: ArrayLike, scores_b: ArrayLike, test_share: float) -> float:
    """The two-sided p-value of Nadeau and Bengio's t-test, which allows for training sets that overlap.

    `test_share` is the share of the rows that one split tests. Zero gives the plain paired t-test.
    """
    gaps = np.asarray(scores_a, float) - np.asarray(scores_b, float)
    if len(gaps) < 2 or not gaps.any():
        return 1.0
    variance = gaps.var(ddof=1) * (1 / len(gaps) + test_share / (1 - test_share))
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / np.sqrt(variance))) if variance else 0.0


def difference(bootstrap: Bootstrap, a: np.ndarray, b: np.ndarray) -> Estimate:
    """The balanced accuracy of predictions `a` less that of `b`, with both under the same group weights."""
    draws = (drawn_score(BALANCED_ACCURACY, bootstrap, each, np.empty(0)) for each in (a, b))
    return Estimate(*np.clip(gap_between(bootstrap, *draws), -1, 1).tolist())


def gap_between(bootstrap: Bootstrap, a: tuple[float, np.ndarray], b: tuple[float, np.ndarray]) -> Estimate:
    """Of two scores, each with its draws."""
    return bootstrap.student(a[0] - b[0], a[1] - b[1])


@dataclass(frozen=True)
class Placing:
    """One candidate against the winner that each training set picked for itself."""

    name: str
    score: Estimate
    gap: Estimate
    identical: bool
    paired_t: float | None
    """None where there is only one split."""
    mcnemar: float

    @property
    def noise(self) -> bool:
        return self.gap.low <= 0 <= self.gap.high


def leaderboard(scored: Scored, test_share: float, scorer: Scorer = BALANCED_ACCURACY) -> list[Placing]:
    """Best first. All are judged under the default decision rule."""
    bootstrap, labels, once = scored.bootstrap, scored.labels, scored.firsts
    winner = scored.balanced_predictions, scored.risks
    winners_draws, winners_scores = drawn_score(scorer, bootstrap, *winner), scores_by_set(scored, winner[0])
    placings = []
    for name, predictions in scored.rivals.items():
        rival = predictions, scored.risks_of(name)
        by_set = scores_by_set(scored, predictions)
        placing = Placing(
            name=name,
            score=score_of(scorer, bootstrap, *rival),
            gap=gap_between(bootstrap, drawn_score(scorer, bootstrap, *rival), winners_draws),
            identical=all(map(np.array_equal, rival, winner)),
            paired_t=paired_t(by_set, winners_scores, test_share) if len(scored.sets) > 1 else None,
            mcnemar=mcnemar((predictions == labels)[once], (winner[0] == labels)[once]),
        )
        placings.append(placing)
    return sorted(placings, key=lambda placing: -scorer.sign * placing.score.value)


def scores_by_set(scored: Scored, predictions: np.ndarray) -> list[float]:
    """The balanced accuracy of each split, over the classes that it tests."""
    hits = predictions == scored.labels
    return [balanced_accuracy(scored.labels[lines], hits[lines]) for lines in scored.sets.values()]
