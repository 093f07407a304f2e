"""What the commands on new rows share: a version to compare them with, and the report of that."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ..errors import DataError, RegistryError
from ..evaluation.evidence import Evidence
from ..files import write_json, write_text
from ..monitoring.comparison import Comparison, outcome_lines
from ..monitoring.performance import Validation
from ..monitoring.periods import Period, by_period
from ..monitoring.rows import Reference, Rows
from ..monitoring.training_rows import TrainingRows
from ..project import Project
from ..readers.notes import counted
from ..readers.table import Table
from ..report.monitoring import Report
from ..scoring import score_table
from ..tracking.publishing import log_assessment
from ..tracking.registry import Registry, open_registry
from ..tracking.stored_model import StoredModel
from ..tracking.version_files import Damaged

MOST_MONTHS = 48
MOST_FINDINGS = 12
IF_NEW = "If the file shares no subject with the training rows, and any match is by chance, pass --new-subjects."


@dataclass(frozen=True)
class Conclusion:
    alarm: bool
    lines: list[str]


@dataclass(frozen=True)
class Version:
    model: StoredModel
    evidence: Evidence | None
    """None where its run is lost."""

    @classmethod
    def load(cls, registry: Registry, number: str | None = None) -> Self:
        """The champion, without a number."""
        model = registry.load(number or registry.require_champion())
        try:
            return cls(model, registry.evidence(model.version))
        except Damaged:
            return cls(model, None)

    def __str__(self) -> str:
        return f"version {self.model.version} of {self.model.name}"

    def rows(self, table: Table, answers: pd.DataFrame | None = None) -> Rows:
        """The table with the answers that it got, or else with this version's."""
        card = self.model.card
        if answers is None:
            answers = pd.concat(scored.drop(columns="warnings") for scored in score_table(self.model, table))
        reference = Reference(card.contract.classes, card.baseline, card.metrics, card.prior)
        return Rows.of(reference, table.features, answers, table.label, table.group)

    def training_rows(self, table: Table) -> TrainingRows | None:
        if self.evidence is None:
            return None
        return TrainingRows.among(table.features, table.group, self.model.card.contract, self.evidence)

    def periods(self, rows: Rows, dates: pd.Series | None) -> list[Period]:
        """Of a file, which may have no dates."""
        if dates is None or dates.dtype.kind != "M":
            return []
        unit = "year" if dates.dt.to_period("M").nunique() > MOST_MONTHS else "month"
        return by_period(rows, dates, unit, self.model.version)  # type: ignore[arg-type]

    def report(self, title: str, project: Project, table: Table, rows: Rows, judged: np.ndarray) -> Report:
        """Of those of the table's `rows` that the mask `judged` marks."""
        card, rows = self.model.card, rows.where(judged)
        comparison = Comparison.of(rows)
        validation = Validation.of(rows, {name: cells[judged] for name, cells in _subgroups(project, table).items()})
        about = card.contract, card.demo, card.metrics, card.coverage
        return Report(title, str(self), *about, comparison, validation, comparison.findings)


def unseen_rows(version: Version, table: Table, new_subjects: bool) -> tuple[np.ndarray, list[str]]:
    """A mask of the labelled rows that are new to the version, and notes on the others."""
    if table.label is None:
        column = version.model.card.contract.label.column
        ignored = "".join(f" {note.sentence()}" for note in table.notes if note.kind == "labels_ignored")
        raise DataError(
            f"This command needs the true classes in {column}, and the file gives none.{ignored} "
            "`evenfold drift` takes a file without them."
        )
    trained, reasons, notes = version.training_rows(table), {}, []
    if new_subjects:
        alike = f" {counted(int(trained.same_rows.sum()), 'row')} have a training row's values." if trained else ""
        notes.append(f"All subjects were taken as new, as asked.{alike}")
    elif trained is None:
        raise RegistryError(f"The run of {version} is lost, so its training rows cannot be told apart. {IF_NEW}")
    else:
        noun = group.noun if (group := version.model.card.contract.group) else "subject"
        reasons["the model trained on them"] = trained.same_rows
        reasons[f"the model trained on other rows of their {noun}"] = trained.same_subjects
    kept = np.ones(len(table.rows), bool)
    for reason, rows in (reasons | {"no label": table.label.isna().to_numpy()}).items():
        if left_out := int(np.sum(rows & kept)):
            notes.append(f"Left out {counted(left_out, 'row')}: {reason}.")
        kept &= ~rows
    if not kept.any():
        raise DataError(" ".join(["No row is left to use.", *notes, IF_NEW]))
    return kept, notes + [IF_NEW] * bool(trained and reasons and trained.same_subjects.any())


def _subgroups(project: Project, table: Table) -> dict[str, pd.Series]:
    """The site, and those of `evaluate.subgroups` that the table has."""
    found = {name: cells for name in project.settings.evaluate.subgroups if (cells := table.column(name)) is not None}
    return found if table.site is None else found | {str(table.site.name): table.site}


def save_report(project: Project, kind: str, version: Version, report: Report, params: Mapping[str, Any]) -> Path:
    """Write the report and `metrics.json` under `reports/KIND`, and log both to MLflow. Returns the report's path."""
    folder, html, metrics = project.report(kind), report.render(), report.numbers()
    write_text(folder / "report.html", html)
    write_json(folder / "metrics.json", {"version": version.model.version, **metrics})
    with open_registry(project) as registry:
        log_assessment(registry, version.model.version, kind, params, metrics, html)
    return (folder / "report.html").relative_to(project.root)


def conclusion(report: Report, opening: list[str], mark: str, verdict: str) -> Conclusion:
    """Each finding is printed behind `mark`, so that a log can be searched for it."""
    found = [f"{mark} {finding.text}" for finding in report.findings[:MOST_FINDINGS]]
    if more := len(report.findings) - len(found):
        found.append(f"And {more} more, in the report.")
    figures = outcome_lines(report.comparison.outcomes)
    return Conclusion(bool(found), [*opening, *report.notes, *figures, *found, verdict])
