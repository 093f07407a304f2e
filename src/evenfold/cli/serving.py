"""Serving the champion."""

from typing import Annotated

import typer
from typer import Option

from .common import here

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, Option(min=1, max=65535)] = 8000,
    host: Annotated[str, Option(help="Any but a loopback address needs EVENFOLD_TOKEN.")] = "127.0.0.1",
    log: Annotated[bool, Option("--log", help="Keep each case and its answer, for `evenfold monitor`.")] = False,
) -> None:
    """Serve the page and the REST endpoint, following the champion."""
    from ..web import server

    server.serve(here(), host, port, log)
