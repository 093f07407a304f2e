"""Serving the champion."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .common import here

app = typer.Typer()
Rate = Annotated[float | None, Option(help="Samples a second, for files that do not give it.", metavar="HZ")]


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
