"""`evenfold outcomes` and `evenfold erase`: what a person changes in the prediction log."""

from collections import defaultdict
from contextlib import closing

import pandas as pd

from ..data.cells import listed, shown
from ..data.contract import Label
from ..errors import DataError
from ..monitoring.log import Log, case_id_of
from ..project import Project
from ..readers.columns.labels import read_labels
from ..readers.columns.names import LABEL, ColumnFinder, key
from ..readers.columns.values import only_column
from ..readers.contracts import load_contract
from ..readers.layout.header import read_raw_table
from ..readers.notes import counted, numbered, sentences
from .source import Source

CASE_ID = "case_id"


def outcomes(project: Project, source: Source) -> list[str]:
    data = project.settings.data
    given, notes = _read(source.under(data), load_contract(data.contract).label)
    with closing(Log(project)) as log:
        done = log.attach(given)
    unmatched = f"{counted(len(done.unmatched), 'id')}: {listed(map(shown, done.unmatched), 20)}."
    if len(done.unmatched) == len(given):
        raise DataError(f"No logged case matches any of the {unmatched} Letter case and leading zeros count.")
    if done.unmatched:
        notes.append(f"No logged case matches {unmatched}")
    if done.corrected:
        notes.append(f"Corrected: {listed(map(shown, done.corrected), 20)}.")
    counts = f"{len(done.corrected):,} corrected, {len(done.unchanged):,} unchanged, {len(done.unmatched):,} unmatched"
    return [*notes, f"Outcomes: {len(done.new):,} new, {counts}."]


def _read(source: Source, label: Label) -> tuple[dict[str, str], list[str]]:
    """Each case's class, and an account of the rows that give none."""
    wanted = {CASE_ID: (CASE_ID,), label.column: (label.column, *label.aliases, LABEL)}
    sought = {key(other): name for name, others in wanted.items() for other in others}
    raw = read_raw_table(source.file, sought, source.sheet, encoding=source.encoding)
    finder, columns = ColumnFinder(raw), []
    for name, spellings in wanted.items():
        if not (found := finder.find(*spellings)):
            raise DataError(f"Outcomes need the columns {listed(wanted)}, and {name} is not there. {finder.hint(name)}")
        columns.append(only_column(raw, found, name))
    labels, given, skipped = read_labels(raw, columns[1], label), defaultdict(set), defaultdict(list)
    for row, cell, name in zip(raw.rows.tolist(), raw.columns[columns[0]].to_pylist(), labels, strict=True):
        try:
            case = case_id_of(cell)
        except DataError as error:
            raise DataError(f"Row {row}: {error}") from None
        if case is None or pd.isna(name):
            skipped["no outcome" if case else f"no {CASE_ID}"].append(row)
        else:
            given[case].add(name)
    if torn := [case for case, names in given.items() if len(names) > 1]:
        raise DataError(f"The file gives different outcomes for {listed(map(shown, torn))}. Keep one for each case.")
    if not given:
        raise DataError(f"No row has both a {CASE_ID} and an outcome in {label.column}.")
    notes = sentences(raw.notes) + [f"Left out {numbered(rows, 10)}: {why}." for why, rows in skipped.items()]
    return {case: names.pop() for case, names in given.items()}, notes


def erase(project: Project, cells: list[str]) -> list[str]:
    case_ids = list(dict.fromkeys(case_id_of(cell) or "" for cell in cells))
    with closing(Log(project)) as log:
        erased = log.erase(case_ids)
    said = f"Erased {counted(len(erased), 'case')} from the log."
    if unknown := [case for case in case_ids if case not in erased]:
        raise DataError(f"No logged case matches {listed(map(shown, unknown), 20)}. {said}")
    return [said, "Backups, and any run that trained on the log, still hold what they took from it."]
