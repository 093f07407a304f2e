"""All that `evaluation` can say of new labelled rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from ..evaluation.metrics import Decisions, Performance
from ..evaluation.subgroups import Subgroup, break_down
from .rows import Rows


@dataclass(frozen=True)
class Validation:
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
        by_class = {name: {key: e.value for key, e in of.items()} for name, of in self.decisions.by_class.items()}
        numbers = {name: estimate.value for name, estimate in self.decisions.overall.items()} | by_class
        interval = self.decisions.overall["balanced_accuracy"].named("balanced_accuracy")
        return (self.risks.numbers() if self.risks else {}) | numbers | interval
