"""`evenfold predict`: a file before the champion."""

import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from ..data.cells import listed
from ..errors import DataError
from ..project import Project
from ..readers.notes import counted
from ..readers.table import Table, read_table
from ..scoring import as_spreadsheet, score_table
from ..spreadsheet import write_csv
from ..tracking.stored_model import StoredModel
from .output import check_output, writing
from .versions import champion

DEMO = "This is the SYNTHETIC DEMO model. Its answers say nothing about real patients."


def predict(
    project: Project,
    file: Path,
    sheet: str | None,
    output: Path | None,
    explain: str | None,
    encoding: str | None = None,
    traces: Path | None = None,
    rate: float | None = None,
) -> list[str]:
    """Write the answers to `output`, or else to standard output. Returns notes."""
    check_output(file, output, project)
    model = champion(project)
    table, notes = read_to_score(model, file, sheet, traces, rate, encoding or project.settings.data.encoding)
    counts = Counter[str]()
    with ExitStack() as stack:
        out = sys.stdout
        if output:
            out = stack.enter_context(stack.enter_context(writing(output)).open("w", encoding="utf-8", newline=""))
        for scored in score_table(model, table, explain):
            write_csv(as_spreadsheet(model, table, scored), out, header=scored.index[0] == 0)
            counts.update(scored["prediction"].value_counts().to_dict())
    found = ", ".join(f"{name}: {counts[name]:,}" for name in model.card.contract.classes)
    summary = f"Scored {counted(counts.total(), 'row')} with version {model.version} of {model.name} ({found})."
    if unassessed := len(table.rows) - len(table.problems) - counts.total():
        summary += f" Not assessed: {counted(unassessed, 'row')}; the column `warnings` says why."
    if table.problems:
        summary += f" Not readable: {counted(len(table.problems), 'row')}; the column `error` says why."
    return [*notes, summary]


def read_to_score(
    model: StoredModel,
    file: Path,
    sheet: str | None,
    traces: Path | None = None,
    rate: float | None = None,
    encoding: str | None = None,
) -> tuple[Table, list[str]]:
    contract = model.card.contract
    if contract.measures or traces:
        from .traces import read_with_traces

        table = read_with_traces(file, contract, sheet, traces, rate)
    else:
        table = read_table(file, contract, purpose="predict", sheet=sheet, encoding=encoding)
    notes = [DEMO] * model.card.demo + table.account
    if bad := list(table.problems):
        first = f"Row {table.rows[bad[0]]}: {' '.join(table.problems[bad[0]].values())}"
        if len(bad) == len(table.rows):
            raise DataError(f"No row of {file.name} can be scored. {first}")
        notes.append(f"{counted(len(bad), 'row')} cannot be scored ({listed(table.rows[bad])}). {first}")
    return table, notes
