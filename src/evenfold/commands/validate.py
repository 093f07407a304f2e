"""`evenfold validate`: the full evidence for a version on labelled rows that it never saw."""

from dataclasses import replace

import numpy as np

from ..data.cells import listed
from ..project import Project
from ..readers.notes import counted
from ..tracking.registry import open_registry
from .comparing import Conclusion, Version, conclusion, save_report, unseen_rows
from .predict import read_to_score
from .source import Source


def validate(project: Project, source: Source, number: str | None, new_subjects: bool) -> Conclusion:
    with open_registry(project) as registry:
        version = Version.load(registry, number)
    table, reading = read_to_score(version.model, source.under(project.settings.data))
    kept, notes = unseen_rows(version, table, new_subjects)
    rows = version.rows(table)
    report = version.report("Validation", project, table, rows, kept)
    if drifted := dict.fromkeys(finding.subject for finding in report.findings if finding.kind == "drift"):
        notes.append(f"Unlike the training rows in: {listed(drifted)}.")
    report = replace(
        report,
        findings=report.comparison.shortfalls,
        notes=notes,
        periods=version.periods(rows, None if table.time is None else table.time.where(kept)),
        left_out=int(np.sum(~kept)),
    )
    path = save_report(project, "validation", version, report, {"file": source.file.name})
    worse = "worse" if report.findings else "not shown to be worse"
    verdict = f"On {counted(report.comparison.rows, 'row')}, {version} is {worse} than it stated."
    return conclusion(report, reading, "WORSE", f"{verdict} Report: {path}")
