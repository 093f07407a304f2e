"""The `evenfold` command. It parses and prints, and imports a command's code only when that command runs."""

from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

from ..errors import exit_on_error
from ..startup import collect_rarely
from . import monitoring, registry, serving, training

TASKS = {
    "Train": training,
    "Use the champion": serving,
    "Watch it on new rows": monitoring,
    "Manage versions": registry,
}


class ByTask(TyperGroup):
    """Typer groups commands only through Rich, whose import would double the time of `--help`."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for task, module in TASKS.items():
            commands = [each for each in self.commands.values() if each.callback.__module__ == module.__name__]
            with formatter.section(task):
                formatter.write_dl([(f"{each.name:<11}", each.get_short_help_str(120)) for each in commands])


app = typer.Typer(
    cls=ByTask,
    help="From a labelled table with rare classes to a served model whose score holds on new subjects.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in TASKS.values():
    app.add_typer(module.app)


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
