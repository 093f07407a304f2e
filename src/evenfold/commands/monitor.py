"""`evenfold monitor`: the prediction log by period, and its latest cases against what the model stated."""

from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

import numpy as np
import pandas as pd

from ..errors import DataError, RegistryError
from ..evaluation.comparisons import difference
from ..monitoring.cases import Cases
from ..monitoring.comparison import Finding, performance_findings
from ..monitoring.log import CASES, Log, LogError
from ..monitoring.performance import Outcomes
from ..monitoring.periods import Period, Unit, by_period, latest
from ..monitoring.rows import Rows
from ..project import Project
from ..readers.notes import counted
from ..readers.table import Table, read_table
from ..report.monitoring import Report, period_lines
from ..tracking.registry import open_registry
from .comparing import Conclusion, Version, conclusion, save_report

FEWEST_NAMED = 0.8
FEWEST_CASES = 30
"""That are judged, so that one stray case after a pause does not hide all before it."""


@dataclass(frozen=True)
class Logged:
    """Logged cases, as a version's contract reads them."""

    version: Version
    cases: Cases
    table: Table
    dates: pd.Series

    @classmethod
    def read(cls, version: Version, cases: Cases) -> Self:
        contract = version.model.card.contract
        table = read_table(cases.as_table(contract), contract, purpose="predict")
        if contract.group and cases.has(contract.group.column).mean() < FEWEST_NAMED:
            table = replace(table, group=None)  # a day's cases as one subject would hide most faults
        return cls(version, cases, table, cases.dates(table.time))

    def as_served(self) -> Rows:
        return self.version.rows(self.table, self.cases.answers.to_pandas(types_mapper=pd.ArrowDtype))

    def since(self, start: datetime | None) -> np.ndarray:
        if not (mask := (self.dates >= (start or self.dates.min())).to_numpy()).any():
            raise DataError(f"No case is that recent: the last is of {self.dates.max():%Y-%m-%d}.")
        return mask

    def periods(self, rows: Rows, unit: Unit) -> list[Period]:
        return by_period(rows, self.dates, unit, self.version.model.version)

    def report(self, title: str, project: Project, rows: Rows, window: np.ndarray, unit: Unit) -> Report:
        """All periods are shown, and the cases in `window` are judged."""
        span = f"{self.dates[window].min():%Y-%m-%d} to {self.dates[window].max():%Y-%m-%d}"
        report = self.version.report(title, project, self.table, rows, window)
        return replace(report, periods=self.periods(rows, unit), span=span)


def monitor(project: Project, unit: Unit, since: datetime | None, replay: str | None) -> Conclusion:
    _ = project.settings  # outside a project, that is the error to give
    with closing(Log(project)) as log:
        with open_registry(project) as registry:
            name, champion = registry.name, registry.champion()
            challenger = Version.load(registry, replay) if replay else None
        if (cases := Cases.read(log, CASES.c.model == name)) is None:
            raise LogError(f"The prediction log {log.place} holds no case of {name}. `evenfold serve --log` adds them.")
    if challenger:
        version, report = challenger, _replayed(project, Logged.read(challenger, cases), unit, since)
    else:
        version, report = _served(project, cases, unit, since)
        if champion and champion != version.model.version:
            report.notes.append(f"The champion is now version {champion}, which did not answer the last logged case.")
    params = {"by": unit, "cases": report.span, "replay": bool(replay)}
    path = save_report(project, "monitoring", version, report, params)
    found = counted(len(report.findings), "finding") if report.findings else "No finding"
    verdict = f"{found} in {counted(report.comparison.rows, 'case')} of {report.span}, for {version}."
    return conclusion(report, period_lines(report), "FINDING", f"{verdict} Report: {path}")


def _served(project: Project, cases: Cases, unit: Unit, since: datetime | None) -> tuple[Version, Report]:
    """Each case against the version that answered it. Only the one that answered last can have findings."""
    answered_by, periods, notes = cases.facts["version"], [], []
    *earlier, last = answered_by.drop_duplicates(keep="last")
    for number in earlier:
        try:
            logged = _logged(project, cases, number)
            periods += logged.periods(logged.as_served(), unit)
        except RegistryError as error:
            notes.append(f"The cases of version {number} are not shown. {error}")
    logged = _logged(project, cases, last)
    rows, window = logged.as_served(), logged.since(since) if since else latest(logged.dates, unit, FEWEST_CASES)
    report = logged.report("Monitoring", project, rows, window, unit)
    periods = sorted(periods + report.periods, key=lambda period: period.span)

    # Outcomes can come long after their cases have left the window, and must still be judged once.
    arrived = pd.to_datetime(logged.cases.facts["outcome_time"], unit="s")
    late = None if since else Outcomes.of(rows.where(latest(arrived, unit) & ~window))
    found = [f._replace(text=f"Earlier cases with new outcomes. {f.text}") for f in performance_findings(late)]
    if late is None and report.comparison.outcomes is None:
        notes.append("Performance was not checked: these cases have no outcomes. `evenfold outcomes` attaches them.")
    return logged.version, replace(report, findings=found + report.findings, notes=notes, periods=periods, late=late)


def _logged(project: Project, cases: Cases, number: str) -> Logged:
    with open_registry(project) as registry:
        version = Version(registry.load(number), None)
    return Logged.read(version, cases.where((cases.facts["version"] == number).to_numpy()))


def _replayed(project: Project, logged: Logged, unit: Unit, since: datetime | None) -> Report:
    """All cases through one version, and paired with the answers that they really got."""
    version, window = logged.version, logged.since(since)
    if (trained := version.training_rows(logged.table)) is None:
        raise RegistryError(f"The run of {version} is lost, so the cases that it trained on cannot be told apart.")
    rows = trained.held_out(version.rows(logged.table))
    report = logged.report("Replay", project, rows, window, unit)
    report = replace(report, findings=report.comparison.shortfalls)
    if known := int(np.sum(trained.same_rows & window)):
        report.notes.append(f"It trained on {counted(known, 'case')}: their out-of-fold predictions count.")

    served = pd.Index(rows.reference.classes).get_indexer(logged.cases.answers["prediction"].to_pandas())
    differing = np.mean((served != rows.predictions)[window])
    report.notes.append(f"Its class differs from the one that was served in {differing:.1%} of the cases.")
    gap = None
    if (paired := window & (rows.labels >= 0)).any():
        gap = difference(rows.where(paired).scored.bootstrap, rows.predictions[paired], served[paired])
        text = "Balanced accuracy less that of the served answers: {:+.3f} ({:+.3f} to {:+.3f}).".format(*gap)
        if gap.high < 0:
            report.findings.insert(0, Finding("performance", "worse than served", text))
        else:
            report.notes.append(text)
    else:
        report.notes.append("Performance was not checked: no case has both an outcome and a fair prediction.")
    return replace(report, against_served=gap, held_out=bool(known))
