"""The `evenfold` command. It parses and prints, and imports a command's code only when that command runs."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from .errors import exit_on_error
from .startup import collect_rarely

if TYPE_CHECKING:
    from .project import Project

DRIFT_STATUS = 3

app = typer.Typer(
    help="From a labelled table with rare classes to a served model whose score holds on new subjects.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

File = Annotated[Path, Argument(help="A CSV, TSV, xls, xlsx, ods or Parquet file.", metavar="FILE")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet, if the one found is not the right one.")]
ContractName = Annotated[str | None, Option(help="ctg, or the path of a contract.")]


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


def _here() -> "Project":
    from .project import Project

    return Project.here()


def _say(lines: Iterable[str], aside: bool = False) -> None:
    for line in lines:
        print(line, file=sys.stderr if aside else sys.stdout)


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    data: Annotated[Path | None, Option(help="Your table. Without it, the CTG example.")] = None,
    contract: ContractName = None,
    target: Annotated[str | None, Option(help="The column to predict.")] = None,
    group: Annotated[str | None, Option(help="The column that names the patient or other subject.")] = None,
    sheet: Sheet = None,
) -> None:
    """Make a new project."""
    from .commands import projects

    _say([*projects.init(folder, data, contract, target, group, sheet), f"Next, in {folder}: evenfold run"])


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the pipeline. This is `dvc repro`, and takes its arguments."""
    from .commands import projects

    projects.run(_here(), context.args)


@app.command()
def check(
    file: File,
    contract: ContractName = None,
    sheet: Sheet = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write the table as it was read.")] = None,
) -> None:
    """Say how a file is read, and fail where ingest would."""
    from .commands import tables

    _say(tables.check(_here(), file, contract, sheet, output))


@app.command()
def predict(
    file: File,
    output: Annotated[Path | None, Option("--output", "-o", help="A CSV file. Default: standard output.")] = None,
    explain: Annotated[bool, Option("--explain", help="Add each column's contribution.")] = False,
    method: Annotated[Literal["shap", "lime"], Option(help="How --explain explains.")] = "shap",
    sheet: Sheet = None,
) -> None:
    """Score a file with the champion."""
    from .commands import scoring

    _say(scoring.predict(_here(), file, sheet, output, method if explain else None), aside=output is None)


@app.command()
def drift(
    file: File,
    plot: Annotated[Path, Option(help="Where the plot goes.")] = Path("reports/drift.png"),
    sheet: Sheet = None,
) -> None:
    """Compare new rows with the champion's training rows. Exits with 3 on drift."""
    from .commands.drift import drift

    found = drift(_here(), file, sheet, plot)
    _say(found.notes)
    raise typer.Exit(DRIFT_STATUS if found.drifted else 0)


@app.command()
def serve(
    port: Annotated[int, Option(min=1, max=65535)] = 8000,
    host: Annotated[str, Option(help="Any but a loopback address needs EVENFOLD_TOKEN.")] = "127.0.0.1",
) -> None:
    """Serve the page and the REST endpoint, following the champion."""
    from .web import server

    server.serve(_here(), host, port)


@app.command()
def models() -> None:
    """List the versions, the gate's verdicts and the champion's history."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from .commands import versions

    name, lines, history = versions.models(_here())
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
    from .commands import versions

    print(versions.promote(_here(), str(version)))


@app.command()
def rollback() -> None:
    """Go back to the previous champion."""
    from .commands import versions

    print(versions.rollback(_here()))


@app.command()
def export(
    folder: Annotated[Path, Argument(metavar="DIR")],
    version: Annotated[str | None, Option(help="Default: the champion.")] = None,
) -> None:
    """Write a model folder that MLflow serves without Evenfold."""
    from .commands import versions

    print(versions.export(_here(), folder, version))


@app.command()
def ui(port: Annotated[int, Option(min=1, max=65535)] = 5001) -> None:
    """Open the MLflow UI on this project."""
    from .commands import projects

    projects.ui(_here(), port)


@app.command()
def papers(study: Annotated[str | None, Argument(help="A to E, or best. Default: all.")] = None) -> None:
    """Run the published CTG studies, as published and without leaks."""
    from .papers import runner

    runner.run(_here(), study)
