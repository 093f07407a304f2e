"""Commands on the registry."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .common import Encoding, File, NewSubjects, Rate, Sheet, Traces, here, say

app = typer.Typer()


@app.command()
def models() -> None:
    """List the versions with their scores and standing, and the champion's history."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from ..commands import versions

    name, lines, history = versions.models(here())
    table = Table(*lines[0], title=name, box=box.SIMPLE_HEAD, leading=1)
    for line in lines:
        table.add_row(*map(Text, line.values()))
    Console(width=None if sys.stdout.isatty() else 200).print(table)
    for move in history:
        by = f" ({move['by']}, {move['at']})" if "by" in move else ""
        print(f"{move['action']}: version {move['version']} became champion{by}")


@app.command()
def promote(version: int) -> None:
    """Make a version the champion, whatever the gate said."""
    from ..commands import versions

    print(versions.promote(here(), str(version)))


@app.command()
def rollback() -> None:
    """Go back to the previous champion."""
    from ..commands import versions

    print(versions.rollback(here()))


@app.command()
def recalibrate(
    file: File,
    new_subjects: NewSubjects = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    traces: Traces = None,
    rate: Rate = None,
) -> None:
    """Adapt the champion's risks and decision rule to labelled rows of a new population, as a new version."""
    from ..commands.recalibrate import recalibrate
    from ..commands.source import Source

    say(recalibrate(here(), Source(file, sheet, encoding, traces, rate), new_subjects))


@app.command()
def export(
    folder: Annotated[Path, Argument(metavar="DIR")],
    version: Annotated[str | None, Option(help="Default: the champion.")] = None,
) -> None:
    """Write a model folder that MLflow serves without Evenfold."""
    from ..commands import versions

    print(versions.export(here(), folder, version))


@app.command()
def ui(
    port: Annotated[int, Option(min=1, max=65535)] = 5001,
    version: Annotated[str | None, Option(help="Whose families and trials to link. Default: the champion.")] = None,
) -> None:
    """Open the MLflow UI on this project."""
    from ..commands.ui import ui

    ui(here(), port, version)
