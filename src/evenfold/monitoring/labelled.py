"""The logged cases that have an outcome, as a table to train on."""

from contextlib import closing
from dataclasses import replace

from ..data.contract import Contract
from ..project import Project
from ..readers.notes import Note, counted
from ..readers.table import Table, read_table
from .cases import Cases
from .log import CASES, Log


def labelled_table(project: Project, contract: Contract) -> Table | None:
    """None while no case has an outcome."""
    if not Log.exists(project):
        return None
    with closing(Log(project)) as log:
        cases = Cases.read(log, CASES.c.outcome.is_not(None))
    if cases is None:
        return None
    table = read_table(cases.as_table(contract), contract, partial=True)
    table = replace(table, notes=[note for note in table.notes if note.kind != "format"])
    kept = cases.where(cases.facts.index.isin(table.rows - 2))  # row 1 would be a file's header
    if contract.time and (table.time is None or table.time.dtype.kind == "M"):
        table = replace(table, time=kept.dates(table.time))
    if (group := contract.group) and (nameless := int((~kept.has(group.column)).sum())):
        said = (
            f"{counted(nameless, 'case')} came without {group.column}, so those of one day count as one {group.noun}. "
            f"Send {group.column} with each request."
        )
        table.notes.append(Note("said", detail=said))
    return table
