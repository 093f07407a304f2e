"""`evenfold validate`: the full evidence for a version on labelled rows that it never saw."""

import numpy as np

from ..data.cells import listed
from ..errors import DataError
from ..monitoring.comparison import Comparison, outcome_lines
from ..monitoring.validation import Validation
from ..project import Project
from ..readers.notes import counted
from ..tracking.registry import open_registry
from .comparing import Result, Version, listing, publish, subgroups_of, unseen_rows
from .predict import read_to_score
from .source import Source


def validate(project: Project, source: Source, number: str | None, new_subjects: bool) -> Result:
    with open_registry(project) as registry:
        version = Version.load(registry, number)
    table, reading = read_to_score(version.model, source.under(project.settings.data))
    if table.label is None:
        ignored = [note.sentence() for note in table.notes if note.kind == "labels_ignored"]
        column = version.model.card.contract.label.column
        raise DataError(
            " ".join([f"Validation needs the true classes in {column}, and {source.file.name} gives none.", *ignored])
            + " `evenfold drift` takes a file without them."
        )
    kept, notes = unseen_rows(version, table, table.label.notna().to_numpy(), new_subjects)
    rows = version.rows(table).where(kept)

    comparison = Comparison.of(rows)
    worse = comparison.shortfalls
    if drifted := list(dict.fromkeys(finding.subject for finding in comparison.findings if finding.kind == "drift")):
        notes.append(f"Unlike the training rows in: {listed(drifted)}.")
    page = version.page(
        "Validation",
        comparison=comparison,
        findings=worse,
        notes=notes,
        validation=Validation.of(rows, {name: of[kept] for name, of in subgroups_of(project, table).items()}),
        periods=version.periods(rows, None if table.time is None else table.time[kept]),
        left_out=int(np.sum(~kept)),
    )
    report = publish(project, "validation", version, page, {"file": source.file.name})
    verdict = f"On {counted(len(rows), 'row')}, {version} is {'' if worse else 'not shown to be '}worse than it stated."
    said = [*reading, *notes, *outcome_lines(comparison.outcomes), *listing("WORSE", worse)]
    return Result(bool(worse), [*said, f"{verdict} Report: {report}"])
