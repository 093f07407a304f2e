"""Whether new rows and their answers still look like those of training.

An event has drifted when its share has moved both beyond chance and by enough to matter.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .baseline import events_of, shares_of
from .shares import Share, Subjects, odds_ratio

# Significance levels, with Bonferroni's correction over the features, and apart from them over the answers.
# The test of shares rejects more often than it should where subjects differ widely, so its level is the lower.
SHARE_LEVEL, VANISHING_LEVEL = 0.005, 0.02
# A common event must move by this share of the rows; a rare one by a factor in its odds.
SMALLEST_CHANGE = 0.15
FEATURE_ODDS, ANSWER_ODDS = 3, 2
# An event is vanishing when at most this much of its share is left.
REMNANT = 0.25


@dataclass(frozen=True)
class Change:
    """An event's share of the training rows and of the new ones."""

    column: str
    event: str
    before: float
    now: float
    drifted: bool

    @property
    def size(self) -> float:
        """Cohen's h, by which a rare event's change can be ranked beside a common one's."""
        return float(2 * abs(np.arcsin(self.now**0.5) - np.arcsin(self.before**0.5)))


def feature_changes(baseline: dict[str, Any], features: pd.DataFrame, subjects: Subjects) -> list[Change]:
    """The most telling event of each column."""
    test = _Test(subjects, baseline["group_size"], features.shape[1], FEATURE_ODDS)
    columns = (test.changes(str(name), column, baseline["features"][name]) for name, column in features.items())
    return [max(changes, key=lambda change: (change.drifted, change.size)) for changes in columns]


def answer_changes(baseline: dict[str, Any], predictions: pd.Series, subjects: Subjects) -> tuple[Change, list[Change]]:
    """The share that was not assessed, of which only a rise is drift, and the share of each predicted class."""
    test = _Test(subjects, baseline["group_size"], 1, ANSWER_ODDS)
    missing, *classes, others = test.changes("predicted class", predictions, baseline["predictions"])
    risen = missing.drifted and missing.now > missing.before
    return Change("answer", "not assessed", missing.before, missing.now, risen), classes + [others] * (others.now > 0)


@dataclass(frozen=True)
class _Test:
    subjects: Subjects
    training_size: float
    columns: int
    odds: float

    def changes(self, name: str, column: pd.Series, known: dict[str, Any]) -> list[Change]:
        shares, changes = shares_of(known, self.training_size), []
        for (title, event), share in zip(events_of(column, known).items(), shares, strict=True):
            before, now = share.value, float(event.mean())
            matters = abs(now - before) >= SMALLEST_CHANGE or odds_ratio(before, now) >= self.odds
            changes.append(Change(name, title, before, now, matters and self._significant(event, share, shares)))
        return changes

    def _significant(self, event: np.ndarray, share: Share, among: list[Share]) -> bool:
        now, size = event.mean(), self.subjects.size(self.training_size)
        if share.p_of_difference(now, len(event), size) < SHARE_LEVEL / 2 / self.columns / len(among):
            return True
        vanishing = now < REMNANT * share.value if share.value < 0.5 else 1 - now < REMNANT * (1 - share.value)
        can_vanish = sum(0 < other.value < 1 for other in among)
        level = VANISHING_LEVEL / self.columns / max(can_vanish, 1)
        return bool(vanishing and share.p_of_vanishing(event, self.subjects.codes) < level)
