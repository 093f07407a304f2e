"""Scoring a file with the champion."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from .common import Encoding, File, Sheet, here, say
from .traces import Rate, Traces

app = typer.Typer()


@app.command()
def predict(
    file: File,
    output: Annotated[Path | None, Option("--output", "-o", help="A CSV file. Default: standard output.")] = None,
    explain: Annotated[bool, Option("--explain", help="Add each column's contribution.")] = False,
    method: Annotated[Literal["shap", "lime"], Option(help="How --explain explains.")] = "shap",
    sheet: Sheet = None,
    encoding: Encoding = None,
    traces: Traces = None,
    rate: Rate = None,
) -> None:
    """Score a file with the champion."""
    from ..commands import predict as command

    notes = command.predict(here(), file, sheet, output, method if explain else None, encoding, traces, rate)
    say(notes, aside=output is None)
