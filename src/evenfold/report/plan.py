"""The classes and the fold plan, in counts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..evaluation.comparisons import scores_by_set
from ..evaluation.scored import Scored
from ..splitting.folds import FINAL, TEST, Units, scheme_of

MOST_FOLDS = 12


@dataclass(frozen=True)
class Fold:
    name: str
    training_rows: int
    inner_folds: int
    test_rows: int
    test_groups: int
    shared_groups: int
    """On both sides, counted here afresh. It must be zero."""
    by_class: list[int]
    score: float


def folds_of(plan: pd.DataFrame, units: Units, scored: Scored) -> list[Fold]:
    folds = []
    for name, score in zip(list(scored.sets)[:MOST_FOLDS], scores_by_set(scored, scored.predictions), strict=False):
        column = plan[name].to_numpy()
        train, test = column >= 0, column == TEST
        tested = pd.unique(units.groups[test])
        shared = int(np.isin(tested, units.groups[train]).sum())
        by_class = np.bincount(units.labels[test], minlength=len(units.classes)).tolist()
        inner = int(column.max()) + 1
        folds.append(Fold(name, int(train.sum()), inner, int(test.sum()), len(tested), shared, by_class, score))
    return folds


def tested_share(plan: pd.DataFrame) -> float:
    """The share of its rows that the average outer split tests."""
    outer = plan[[name for name in plan if name != FINAL and not scheme_of(str(name))]].to_numpy()
    return float((outer == TEST).sum() / (outer >= TEST).sum())
