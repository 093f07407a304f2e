"""The `evenfold` command. It parses and prints, and imports a command's code only when that command runs."""

from typing import Annotated

import typer
from typer import Option

from ..errors import exit_on_error
from ..startup import collect_rarely
from . import monitoring, predicting, registry, serving, traces, training

app = typer.Typer(
    help="From a labelled table with rare classes to a served model whose score holds on new subjects.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for task in (training, traces, predicting, serving, monitoring, registry):
    app.add_typer(task.app)


def main() -> None:
    collect_rarely()
    with exit_on_error():
        app()


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"evenfold {version('evenfold')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, Option("--version", help="Show the version.", callback=_print_version)] = False,
) -> None:
    pass
