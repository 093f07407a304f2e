"""`evenfold predict`: a file before the champion."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from rich.console import Console
from rich.progress import Progress

from ..errors import DataError
from ..project import Project
from ..readers.notes import Note, counted, sentences
from ..readers.pieces import Pieces, merged, read_pieces
from ..readers.table import Table, read_table
from ..scoring import as_spreadsheet, score_table
from ..spreadsheet import write_csv
from ..tracking.stored_model import UNGUARDED, StoredModel
from .champion import champion
from .output import check_output, writing
from .source import Source

DEMO = "This is the SYNTHETIC DEMO model. Its answers say nothing about real patients."


def predict(project: Project, source: Source, output: Path | None, explain: str | None) -> list[str]:
    """Write the answers to `output`, or else to standard output. Returns notes."""
    check_output(source.file, output, project)
    model = champion(project)
    contract, source = model.card.contract, source.under(project.settings.data)
    pieces: Pieces = read_pieces(source.file, contract, source.sheet, source.encoding)
    if contract.measures or source.traces:
        pieces = iter([(read_to_score(model, source)[0], 1)])
    tally, ids = _Tally(), None
    with _opened(output) as out, _progress(shown=output is not None or not sys.stdout.isatty()) as advance:
        for table, share in pieces:
            if ids is None and share == 1:
                _refuse_if_none_scorable(table, source.file)
            # Every piece gives the columns that the first one gave.
            ids, first = (table.ids, True) if ids is None else (ids, False)
            table = replace(table, ids=ids, extras=table.extras.reindex(columns=ids))
            for scored in score_table(model, table, explain):
                write_csv(as_spreadsheet(model, table, scored), out, header=first and scored.index[0] == 0)
                tally.classes.update(scored["prediction"].value_counts().to_dict())
            tally.add(table)
            advance(share)
    return tally.sentences(model) + _cautions(model)


@dataclass
class _Tally:
    """What is said at the end, gathered piece by piece."""

    classes: Counter[str] = field(default_factory=Counter)
    notes: list[Note] = field(default_factory=list)
    rows: int = 0
    unreadable: int = 0
    first_fault: str = ""

    def add(self, table: Table) -> None:
        self.notes += [note for note in table.notes if note.kind != "kept"]
        self.rows += len(table.rows)
        self.unreadable += len(table.problems)
        self.first_fault = self.first_fault or _first_fault(table)

    def sentences(self, model: StoredModel) -> list[str]:
        scored = self.classes.total()
        found = ", ".join(f"{name}: {self.classes[name]:,}" for name in model.card.contract.classes)
        summary = f"Scored {counted(scored, 'row')} with version {model.version} of {model.name} ({found})."
        if unassessed := self.rows - self.unreadable - scored:
            summary += f" Not assessed: {counted(unassessed, 'row')}; the column `warnings` says why."
        if self.unreadable:
            summary += f" Not readable: {counted(self.unreadable, 'row')}; the column `error` says why."
        return [*sentences(merged(self.notes)), *filter(None, [self.first_fault]), summary]


@contextmanager
def _opened(output: Path | None) -> Iterator[IO[str]]:
    if output is None:
        yield sys.stdout
    else:
        with writing(output) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
            yield out


@contextmanager
def _progress(shown: bool) -> Iterator[Callable[[float], None]]:
    """A bar on standard error, from the first piece that is not the last."""
    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, redirect_stdout=False, disable=not (shown and console.is_terminal))
    task = bar.add_task("Scoring", total=1)

    def advance(share: float) -> None:
        if share < 1:
            bar.start()
        bar.update(task, completed=share)

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()


def read_to_score(model: StoredModel, source: Source) -> tuple[Table, list[str]]:
    contract = model.card.contract
    if contract.measures or source.traces:
        from .traces import read_with_traces

        table = read_with_traces(source, contract, model.card.package)
    else:
        table = read_table(source.file, contract, purpose="predict", sheet=source.sheet, encoding=source.encoding)
    _refuse_if_none_scorable(table, source.file)
    return table, [*_cautions(model), *table.account, *filter(None, [_first_fault(table)])]


def _cautions(model: StoredModel) -> list[str]:
    return [DEMO] * model.card.demo + [f"Version {model.version} is from release 0.2.0. {UNGUARDED}"] * (
        not model.guarded
    )


def _refuse_if_none_scorable(table: Table, file: Path) -> None:
    if len(table.problems) == len(table.rows):
        raise DataError(f"No row of {file.name} can be scored. {_first_fault(table)}")


def _first_fault(table: Table) -> str:
    return next((f"Row {table.rows[row]}: {' '.join(why.values())}" for row, why in table.problems.items()), "")
