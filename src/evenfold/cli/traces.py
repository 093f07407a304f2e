"""Measuring CTG traces, which needs no project or model."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .common import Sheet, say

app = typer.Typer()

Traces = Annotated[Path | None, Option(help="The folder of traces that the table's column `record` points at.")]
Rate = Annotated[float | None, Option(help="Samples a second, for traces that do not give it.", metavar="HZ")]


@app.command()
def trace(
    source: Annotated[Path, Argument(help="WFDB, EDF, CSV or a workbook.", metavar="FILE_OR_FOLDER")],
    output: Annotated[Path | None, Option("--output", "-o", help="A CSV file, with a row for each trace.")] = None,
    plot: Annotated[Path | None, Option(help="Draw the trace and its events, as PNG, SVG or PDF.")] = None,
    rate: Rate = None,
    sheet: Sheet = None,
) -> None:
    """Measure CTG traces: baseline, variability, events and lost signal."""
    from ..commands import traces

    say(traces.trace(source, output, plot, rate, sheet), aside=source.is_dir() and output is None)
