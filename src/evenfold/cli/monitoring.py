"""Commands that watch a model on new rows."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from .common import Encoding, File, NewSubjects, Rate, Sheet, Traces, here, say

if TYPE_CHECKING:
    from ..commands.comparing import Conclusion

ALARM_STATUS = 3

app = typer.Typer()


@app.command()
def drift(
    file: File,
    plot: Annotated[Path, Option(help="Where the plot goes.")] = Path("reports/drift.png"),
    sheet: Sheet = None,
    encoding: Encoding = None,
    traces: Traces = None,
    rate: Rate = None,
) -> None:
    """Compare new rows with the champion's training rows. Exits with 3 on drift."""
    from ..commands.drift import drift
    from ..commands.source import Source

    _conclude(drift(here(), Source(file, sheet, encoding, traces, rate), plot))


@app.command()
def validate(
    file: File,
    version: Annotated[str | None, Option(help="A version other than the champion.", metavar="N")] = None,
    new_subjects: NewSubjects = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    traces: Traces = None,
    rate: Rate = None,
) -> None:
    """Score a version on new labelled rows. Exits with 3 if it is worse than it stated."""
    from ..commands.source import Source
    from ..commands.validate import validate

    _conclude(validate(here(), Source(file, sheet, encoding, traces, rate), version, new_subjects))


@app.command()
def outcomes(file: File, sheet: Sheet = None, encoding: Encoding = None) -> None:
    """Attach true classes to logged cases. FILE has the columns case_id and the label."""
    from ..commands.outcomes import outcomes
    from ..commands.source import Source

    say(outcomes(here(), Source(file, sheet, encoding)))


@app.command()
def monitor(
    by: Annotated[Literal["week", "month"], Option(help="The length of a period.")] = "month",
    since: Annotated[
        datetime | None, Option(formats=["%Y-%m-%d"], help="Judge the cases from this date on, not just the latest.")
    ] = None,
    replay: Annotated[str | None, Option(help="Judge version N on the logged cases.", metavar="N")] = None,
) -> None:
    """Report on the prediction log by period. Exits with 3 on a finding in the latest cases or outcomes."""
    from ..commands.monitor import monitor

    _conclude(monitor(here(), by, since, replay))


@app.command()
def erase(case_ids: Annotated[list[str], Argument(metavar="CASE_ID...", help="As the requests gave them.")]) -> None:
    """Delete cases from the prediction log, for good."""
    from ..commands.outcomes import erase

    say(erase(here(), case_ids))


def _conclude(conclusion: "Conclusion") -> None:
    say(conclusion.lines)
    raise typer.Exit(ALARM_STATUS if conclusion.alarm else 0)
