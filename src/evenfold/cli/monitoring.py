"""Commands that watch a model on new rows."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from .common import File, Sheet, here, say

DRIFT_STATUS = 3

app = typer.Typer()


@app.command()
def drift(
    file: File,
    plot: Annotated[Path, Option(help="Where the plot goes.")] = Path("reports/drift.png"),
    sheet: Sheet = None,
) -> None:
    """Compare new rows with the champion's training rows. Exits with 3 on drift."""
    from ..commands.drift import drift

    found = drift(here(), file, sheet, plot)
    say(found.notes)
    raise typer.Exit(DRIFT_STATUS if found.drifted else 0)
