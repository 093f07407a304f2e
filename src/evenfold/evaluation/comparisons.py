"""Whether two models that were tested on the same rows differ by more than noise."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, stdtr, stdtrit

from .intervals import LEVEL, Bootstrap, Counts, Estimate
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
    seen = [Counts.of(bootstrap.labels, each, bootstrap.n_classes).balanced_accuracy for each in (a, b)]
    drawn = bootstrap.counts(a).balanced_accuracy - bootstrap.counts(b).balanced_accuracy
    # The spread is itself a guess from the rarest class's few groups, which Student's t allows for.
    fewest = max(bootstrap.groups[bootstrap.present].min(), 2)
    reach = float(stdtrit(fewest - 1, (1 + LEVEL) / 2) * drawn.std() * np.sqrt((fewest + 1) / (fewest - 1)))
    gap = float(seen[0] - seen[1])
    return Estimate(gap, max(gap - reach, -1), min(gap + reach, 1))


@dataclass(frozen=True)
class Standing:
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


def leaderboard(scored: Scored, test_share: float) -> list[Standing]:
    """Best first. All are judged under the default decision rule."""
    winner, labels, once = scored.balanced_predictions, scored.labels, scored.firsts
    winners_scores = scores_by_set(scored, winner)
    standings = [
        Standing(
            name,
            scored.bootstrap.balanced_accuracy(rival),
            difference(scored.bootstrap, rival, winner),
            np.array_equal(rival, winner),
            paired_t(scores_by_set(scored, rival), winners_scores, test_share) if len(scored.sets) > 1 else None,
            mcnemar((rival == labels)[once], (winner == labels)[once]),
        )
        for name, rival in scored.rivals.items()
    ]
    return sorted(standings, key=lambda standing: -standing.score.value)


def scores_by_set(scored: Scored, predictions: np.ndarray) -> list[float]:
    """The balanced accuracy of each split, over the classes that it tests."""
    return [
        float(Counts.of(scored.labels[lines], predictions[lines], len(scored.classes)).balanced_accuracy)
        for lines in scored.sets.values()
    ]
