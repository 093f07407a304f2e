"""Commands that use the champion."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from .common import Encoding, File, Rate, Sheet, Traces, here, say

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
    from ..commands.predict import predict
    from ..commands.source import Source

    notes = predict(here(), Source(file, sheet, encoding, traces, rate), output, method if explain else None)
    say(notes, aside=output is None)


@app.command()
def serve(
    port: Annotated[int, Option(min=1, max=65535)] = 8000,
    host: Annotated[str, Option(help="Any but a loopback address needs EVENFOLD_TOKEN.")] = "127.0.0.1",
    log: Annotated[bool, Option("--log", help="Keep each case and its answer, for `evenfold monitor`.")] = False,
    watch: Annotated[Path | None, Option(help="Follow one growing trace for each bed.", metavar="FOLDER")] = None,
    rate: Rate = None,
) -> None:
    """Serve the page and the REST endpoint, following the champion."""
    from ..web import server

    server.serve(here(), host, port, log, watch, rate)


@app.command()
def replay(
    recordings: Annotated[Path, Argument(help="A trace, or a folder of them.")],
    folder: Annotated[Path, Argument(help="A new or empty folder, for `evenfold serve --watch`.")],
    beds: Annotated[int, Option(min=1)] = 8,
    speed: Annotated[float, Option(min=0.1, max=10_000, help="How many times faster than real time.")] = 1,
    start: Annotated[float, Option(min=0, help="Minutes of each recording to write at once.")] = 30,
    rate: Rate = None,
) -> None:
    """Play recordings into a folder, as the monitors of a ward would write them."""
    from ..commands import replay

    with suppress(KeyboardInterrupt):
        replay.replay(recordings, folder, beds, speed, start, rate, lambda line: print(line, flush=True))
