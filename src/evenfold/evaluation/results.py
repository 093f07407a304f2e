"""All the estimates of one run: the main one, the holdout, and those under shift."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from ..errors import DataError
from ..search.scorers import AREAS, Scorer
from ..splitting.folds import FINAL, scheme_of
from .comparisons import Placing, leaderboard
from .intervals import Estimate
from .metrics import Performance
from .score import score_of
from .scored import Scored
from .shift import Shifted

ROLES = {"forward": "time", "by_site": "site"}


@dataclass(frozen=True)
class Results:
    scorer: Scorer
    scheme: str
    outer: Scored
    performance: Performance
    score: Estimate
    holdout: tuple[Performance, Estimate] | None
    shifted: dict[str, Shifted]
    """By scheme. The main one is among them if it is forward or by site."""
    placings: list[Placing]

    @classmethod
    def measure(
        cls,
        predictions: pd.DataFrame,
        scored: Callable[[pd.DataFrame], Scored],
        roles: pd.DataFrame,
        scheme: str,
        scorer: Scorer,
        test_share: float,
    ) -> Self:
        """`predictions` are those of every set. `roles` has each row's time and site, where the table does."""

        def measured(lines: Scored) -> tuple[Performance, Estimate]:
            if scorer.name in AREAS and len(lines.bootstrap.present) < 2:
                raise DataError(f"The test file holds one class, so it has no {scorer.title}. Add rows of the others.")
            return Performance.measure(lines), score_of(scorer, lines.bootstrap, lines.predictions, lines.risks)

        kinds = {name: FINAL if name == FINAL else scheme_of(name) or scheme for name in predictions["set"].unique()}
        parts = {str(kind): scored(lines) for kind, lines in predictions.groupby(predictions["set"].map(kinds))}
        # Later rows that are all of one class can say nothing about telling classes apart.
        usable = {kind: lines for kind, lines in parts.items() if kind in ROLES and len(lines.bootstrap.present) > 1}
        shifted = {
            kind: Shifted.of(usable[kind], kind, roles[role], scorer) for kind, role in ROLES.items() if kind in usable
        }
        outer = parts[scheme]
        main = (shifted[scheme].performance, shifted[scheme].score) if scheme in shifted else measured(outer)
        holdout = measured(parts[FINAL]) if FINAL in parts else None
        return cls(scorer, scheme, outer, *main, holdout, shifted, leaderboard(outer, test_share, scorer))

    def numbers(self) -> dict[str, Any]:
        """For `metrics.json`."""
        blocks = {scheme: shifted.numbers() for scheme, shifted in self.shifted.items()}
        main = blocks.get(self.scheme) or self.performance.numbers() | self.score.named("score")
        if self.holdout:
            blocks["holdout"] = self.holdout[0].numbers() | self.holdout[1].named("score")
        placings = {placing.name: placing.score.value for placing in self.placings}
        return main | {"metric": self.scorer.name, "scheme": self.scheme, "leaderboard": placings} | blocks
