"""An estimate forward in time or by site, and its results in each period or at each site."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ..search.scorers import BALANCED_ACCURACY, Scorer
from .disclosure import large_enough
from .intervals import Estimate
from .metrics import Performance
from .score import score_across
from .scored import Scored
from .subgroups import Subgroup, subgroup

MOST_SITES = 30


@dataclass(frozen=True)
class Shifted:
    performance: Performance
    balanced_accuracy: Estimate
    score: Estimate
    """Both allow for the differences between the parts."""
    parts: list[Subgroup]
    """The periods in order, or the largest sites. Those too small to be anonymous are left out."""

    @classmethod
    def of(cls, scored: Scored, scheme: str, column: pd.Series, scorer: Scorer) -> Self:
        """`column` has the time or the site of each row of the table."""
        cells = column.iloc[scored.rows].reset_index(drop=True)
        if scheme == "forward":
            parts = {_period(cells.iloc[lines]): lines for lines in scored.sets.values()}
            units = pd.factorize(scored.frame["set"])[0]
        else:
            parts = {str(site): np.flatnonzero(cells == site) for site in cells.value_counts().index[:MOST_SITES]}
            units = pd.factorize(cells)[0]
        shown = {name: lines for name, lines in parts.items() if large_enough(scored.groups[lines])}
        scores = {each: score_across(each, scored, units) for each in {BALANCED_ACCURACY, scorer}}
        subgroups = [subgroup(scored.take(lines), name, scorer) for name, lines in shown.items()]
        return cls(Performance.measure(scored), scores[BALANCED_ACCURACY], scores[scorer], subgroups)

    def numbers(self) -> dict[str, Any]:
        """For `metrics.json`."""
        scores = self.balanced_accuracy.named("balanced_accuracy") | self.score.named("score")
        parts = {part.name: part.score.value for part in self.parts if part.score}
        return self.performance.numbers() | scores | {"parts": parts}


def _period(times: pd.Series) -> str:
    form = ".15g"
    if times.dtype.kind == "M":
        form = "%Y-%m-%d" if (times == times.dt.normalize()).all() else "%Y-%m-%d %H.%M"
    return " to ".join(dict.fromkeys(format(end, form) for end in (times.min(), times.max())))
