"""Commands that make and train a project."""

import csv
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from .common import ContractName, Encoding, File, Rate, Sheet, Traces, here, say

app = typer.Typer()


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    data: Annotated[Path | None, Option(help="Your table. Without it, the CTG example.")] = None,
    contract: ContractName = None,
    target: Annotated[str | None, Option(help="The column to predict.")] = None,
    group: Annotated[str | None, Option(help="The column that names the patient or other subject.")] = None,
    time: Annotated[str | None, Option(help="The column that says when a row was recorded.")] = None,
    site: Annotated[str | None, Option(help="The column that names the hospital or other site.")] = None,
    order: Annotated[str, Option(help="The classes from the least urgent to the most, such as well,ill.")] = "",
    leave_out: Annotated[list[str] | None, Option(help="A class not to train on. May be repeated.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    traces: Traces = None,
    rate: Rate = None,
    example: Annotated[
        Literal["ctg", "readings", "acidosis"] | None,
        Option(help="In place of your table. The last two use the CTU-UHB traces, which are for non-commercial use."),
    ] = None,
) -> None:
    """Make a new project."""
    from ..commands.init import init as make_project

    said = make_project(
        folder,
        data,
        contract,
        target,
        group,
        sheet,
        time=time,
        site=site,
        order=next(csv.reader([order], skipinitialspace=True)),
        leave_out=leave_out or (),
        example=example,
        encoding=encoding,
        traces=traces,
        rate=rate,
    )
    say([*said, f"Next, in {folder}: evenfold run"])


@app.command()
def check(
    file: File,
    contract: ContractName = None,
    sheet: Sheet = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write the table as it was read.")] = None,
    encoding: Encoding = None,
    traces: Traces = None,
    rate: Rate = None,
) -> None:
    """Say how a file is read, and fail where ingest would."""
    from ..commands.source import Source
    from ..commands.tables import check

    say(check(here(), Source(file, sheet, encoding, traces, rate), contract, output))


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the pipeline. This is `dvc repro`, and takes its arguments."""
    from ..commands.run import run as run_pipeline

    run_pipeline(here(), context.args)


@app.command()
def papers(study: Annotated[str | None, Argument(help="A to E, or best. Default: all.")] = None) -> None:
    """Run the published CTG studies, as published and without leaks."""
    from ..papers import runner

    runner.run(here(), study)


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
