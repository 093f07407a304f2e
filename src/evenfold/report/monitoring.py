"""The report of `drift`, `validate` and `monitor`. It holds shares and scores, and never a row or a case's id."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..data.cells import listed
from ..data.contract import Contract
from ..evaluation.headline import scorer_of, stated_scores
from ..evaluation.intervals import Estimate
from ..monitoring.comparison import Comparison, Finding
from ..monitoring.performance import Outcomes
from ..monitoring.periods import Period
from ..monitoring.validation import Validation
from . import charts
from .monitoring_charts import period_panels
from .render import percent, render

PERIODS_PRINTED = 12


@dataclass(frozen=True)
class Page:
    title: str
    version: str
    """Such as "version 2 of fetal-health"."""
    contract: Contract
    demo: bool
    stated: Mapping[str, Any]
    coverage: float
    comparison: Comparison
    findings: list[Finding]
    notes: list[str]
    validation: Validation | None
    periods: list[Period]
    left_out: int = 0
    held_out: bool = False
    """Whether some rows have out-of-fold predictions, of which no plausible classes were kept."""
    span: str = ""
    """The dates of the logged cases that are judged."""
    late: Outcomes | None = None
    """Of earlier cases whose outcomes are new."""
    against_served: Estimate | None = None

    def render(self) -> str:
        risks = self.validation and self.validation.risks
        summary = {
            "page": self,
            "stated_scores": stated_scores(self.stated),
            "scorer": scorer_of(self.stated),
            "period_panels": period_panels(self.periods, self.contract.classes),
            "curve_panels": charts.ranking_panels(risks.curves) + charts.risk_panels(risks.curves) if risks else [],
        }
        return render(summary, "monitoring.html")

    def flagged(self, comparison: Comparison) -> float:
        """The share of rows that got any class but the first."""
        return sum(list(comparison.predicted.values())[1:])

    @property
    def flag(self) -> str:
        """What to call that share. Without an order of urgency, no class is a flag."""
        classes = self.contract.classes
        if self.contract.label.ordered:
            return "flagged"
        return f"called {classes[1]}" if len(classes) == 2 else f"called other than {classes[0]}"

    def numbers(self) -> dict[str, Any]:
        """For `metrics.json` and MLflow."""
        numbers = (self.validation.numbers() if self.validation else {}) | self.comparison.numbers()
        numbers |= {"left_out": self.left_out, "findings": len(self.findings), "flagged": self.flagged(self.comparison)}
        if outcomes := self.comparison.outcomes:
            for key, side in (("stated", "stated"), ("gap", "change")):
                numbers[key] = {"recall": {name: getattr(gap, side) for name, gap in outcomes.recall.items()}}
                numbers[key] |= {outcomes.scorer.name: getattr(outcomes.score, side)} if outcomes.score else {}
            numbers |= {"metric": outcomes.scorer.name} | (outcomes.score.now.named("score") if outcomes.score else {})
        return numbers | ({"against_served": self.against_served._asdict()} if self.against_served else {})


def period_lines(page: Page) -> list[str]:
    """The last periods, for the terminal."""
    form = "{:<9} {:>7} {:>9}  {:>" + str(len(page.flag)) + "} {:>13} {:>9}  {}"
    lines = [form.format("period", "version", "cases", page.flag, "not assessed", "outcomes", "findings")]
    for period in page.periods[-PERIODS_PRINTED:]:
        shares, found = ["-", "-"], "too few cases"
        if comparison := period.comparison:
            shares = [percent(share) for share in (page.flagged(comparison), comparison.unanswered)]
            found = listed(comparison.subjects, 2)
        lines.append(
            form.format(period.name, period.version, f"{period.rows:,}", *shares, f"{period.labelled:,}", found)
        )
    return [line.rstrip() for line in lines]
