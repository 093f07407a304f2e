"""`evenfold predict`: a file before the champion."""

import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from ..data.cells import listed
from ..errors import DataError
from ..files import replacing
from ..project import Project
from ..readers.table import Table, read_table
from ..scoring import as_spreadsheet, score_table
from ..spreadsheet import write_csv
from ..tracking.stored_model import StoredModel
from .tables import check_output
from .versions import champion

DEMO = "This is the SYNTHETIC DEMO model. Its answers say nothing about real patients."


def predict(project: Project, file: Path, sheet: str | None, output: Path | None, explain: str | None) -> list[str]:
    """Write the answers to `output`, or else to standard output. Returns notes."""
    check_output(file, output)
    model = champion(project)
    table, notes = read_to_score(model, file, sheet)
    counts = Counter[str]()
    with ExitStack() as stack:
        out = sys.stdout
        if output:
            out = stack.enter_context(stack.enter_context(replacing(output)).open("w", encoding="utf-8", newline=""))
        for scored in score_table(model, table, explain):
            write_csv(as_spreadsheet(model, table, scored), out, header=scored.index[0] == 0)
            counts.update(scored["prediction"].dropna().value_counts().to_dict())
    found = ", ".join(f"{name}: {counts[name]:,}" for name in model.card.contract.classes)
    return [*notes, f"Scored {counts.total():,} rows with version {model.version} of {model.name} ({found})."]


def read_to_score(model: StoredModel, file: Path, sheet: str | None) -> tuple[Table, list[str]]:
    table = read_table(file, model.card.contract, purpose="predict", sheet=sheet)
    notes = [DEMO] * model.card.demo + table.account
    if bad := list(table.problems):
        first = f"Row {table.rows[bad[0]]}: {' '.join(table.problems[bad[0]].values())}"
        if len(bad) == len(table.rows):
            raise DataError(f"No row of {file.name} can be scored. {first}")
        notes.append(f"{len(bad):,} rows cannot be scored ({listed(table.rows[bad])}). {first}")
    return table, notes
