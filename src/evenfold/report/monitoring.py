"""The report on new rows. It holds shares and scores, and never a row or a case's id."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..data.cells import listed
from ..data.contract import Contract
from ..evaluation.headline import scorer_of, stated_scores
from ..evaluation.intervals import Estimate
from ..monitoring.comparison import Comparison, Finding
from ..monitoring.performance import Outcomes, Validation
from ..monitoring.periods import Period
from ..readers.notes import counted
from . import charts
from .monitoring_charts import period_panels
from .render import percent, render

PERIODS_PRINTED = 12


@dataclass(frozen=True)
class Report:
    title: str
    version: str
    """Such as "version 2 of fetal-health"."""
    contract: Contract
    demo: bool
    stated: Mapping[str, Any]
    coverage: float
    comparison: Comparison
    validation: Validation | None
    findings: list[Finding]
    notes: list[str] = field(default_factory=list)
    periods: list[Period] = field(default_factory=list)
    left_out: int = 0
    held_out: bool = False
    """Whether some rows have out-of-fold predictions, of which no plausible classes were kept."""
    span: str = ""
    """The dates of the logged cases that are judged."""
    late: Outcomes | None = None
    """Of earlier cases whose outcomes are new."""
    against_served: Estimate | None = None
    awaits_verdict: bool = False
    """Whether it is a new version's own report, into which the registry writes."""

    def render(self) -> str:
        risks = self.validation and self.validation.risks
        summary = {
            "report": self,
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
            for key, side in (("stated", "stated"), ("gap", "difference")):
                numbers[key] = {"recall": {name: getattr(gap, side) for name, gap in outcomes.recall.items()}}
                numbers[key] |= {outcomes.scorer.name: getattr(outcomes.score, side)} if outcomes.score else {}
            numbers |= {"metric": outcomes.scorer.name} | (outcomes.score.now.named("score") if outcomes.score else {})
        return numbers | ({"against_served": self.against_served._asdict()} if self.against_served else {})


def period_lines(report: Report) -> list[str]:
    """For the terminal: the last periods, and each earlier one that has a finding."""
    form = "{:<9} {:>7} {:>9}  {:>" + str(len(report.flag)) + "} {:>13} {:>9}  {}"
    lines = [form.format("period", "version", "cases", report.flag, "not assessed", "outcomes", "findings")]
    earlier, last = report.periods[:-PERIODS_PRINTED], report.periods[-PERIODS_PRINTED:]
    alarming = [period for period in earlier if period.comparison and period.comparison.findings]
    for period in alarming + last:
        shares, found = ["-", "-"], "too few cases"
        if comparison := period.comparison:
            shares = [percent(share) for share in (report.flagged(comparison), comparison.unanswered)]
            found = listed(comparison.subjects, 2)
        lines.append(
            form.format(period.name, period.version, f"{period.rows:,}", *shares, f"{period.labelled:,}", found)
        )
    if unprinted := len(earlier) - len(alarming):
        lines.append(f"The report also has {counted(unprinted, 'earlier period')} without a finding.")
    return [line.rstrip() for line in lines]
