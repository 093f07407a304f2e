"""The scores that a model states, in the order in which every display shows them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..search.scorers import SCORERS, Scorer

# By the name of the scheme, and of its block in `metrics.json`.
UNDER_SHIFT = {"forward": "on later rows", "by_site": "at new sites"}
USUAL = "on unseen groups"


@dataclass(frozen=True)
class Stated:
    scorer: Scorer
    where: str
    """Such as "on later rows"."""
    value: float
    low: float
    high: float
    metrics: Mapping[str, Any]
    """All the figures of this estimate."""

    def __str__(self) -> str:
        score = f"{self.value:.3f} (95% interval {self.low:.3f} to {self.high:.3f})"
        return f"{self.scorer.heading} {self.where}: {score}{self.withheld}"

    @property
    def withheld(self) -> str:
        """Said wherever it pulls the score down by a point or more."""
        share = self.metrics.get("not_assessed", 0)
        return f", with {share:.0%} of the rows not assessed" if share >= 0.01 else ""


def scorer_of(metrics: Mapping[str, Any]) -> Scorer:
    return SCORERS[metrics.get("metric", "balanced_accuracy")]


def stated_scores(metrics: Mapping[str, Any]) -> list[Stated]:
    """The main estimate and those under shift. One that is worse than the main one's interval comes first."""
    scorer, scheme = scorer_of(metrics), metrics.get("scheme", "")

    def stated(where: str, block: Mapping[str, Any]) -> Stated:
        key = "score" if "score" in block else scorer.name
        return Stated(scorer, where, block[key], block[f"{key}_low"], block[f"{key}_high"], block)

    main = stated(UNDER_SHIFT.get(scheme, USUAL), metrics)
    others = [stated(where, metrics[name]) for name, where in UNDER_SHIFT.items() if name in metrics and name != scheme]
    others.sort(key=lambda other: scorer.sign * other.value)
    edge = min(scorer.sign * main.low, scorer.sign * main.high)
    worse = sum(scorer.sign * other.value < edge for other in others)
    return [*others[:worse], main, *others[worse:]]
