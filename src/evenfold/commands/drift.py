"""`evenfold drift`: whether a file still looks like the champion's training rows, and is scored as well."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..files import write_text
from ..project import Project
from ..readers.notes import counted
from ..report.drift_plot import plot_changes
from ..tracking.registry import open_registry
from .comparing import Conclusion, Version, conclusion
from .output import check_output, check_picture, writing
from .predict import read_to_score
from .source import Source

NO_EVIDENCE = "Performance was not checked: the champion's run is lost, so its training rows cannot be told apart."


def drift(project: Project, source: Source, plot: Path) -> Conclusion:
    check_picture(plot)
    check_output(source.file, plot, project)
    with open_registry(project) as registry:
        version = Version.load(registry)
    table, reading = read_to_score(version.model, source.under(project.settings.data))
    notes, trained = [], version.training_rows(table)
    if trained is None:
        rows = version.rows(replace(table, label=None))
        notes.append(NO_EVIDENCE)
    else:
        rows = trained.held_out(version.rows(table))
        if known := int(trained.same_rows.sum()):
            notes.append(f"The model trained on {counted(known, 'row')}: their out-of-fold predictions count.")
        if not len(rows.labelled):
            notes.append("Performance was not checked, as that needs labelled rows.")

    report = replace(
        version.report("Drift", project, table, rows, np.ones(len(rows), bool)),
        notes=notes,
        periods=version.periods(rows, table.time),
        held_out=bool(trained and trained.same_rows.any()),
    )
    write_text(project.report("drift.html"), report.render())
    with writing(plot) as scratch:
        plot_changes(report.comparison.changes, scratch)
    verdict = f"{'Drift' if report.findings else 'No drift'} in {counted(len(rows), 'row')}, against {version}."
    return conclusion(report, reading, "DRIFT", f"{verdict} Plot: {plot}. Report: reports/drift.html")
