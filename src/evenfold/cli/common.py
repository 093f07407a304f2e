"""Arguments and helpers that several commands share."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from ..project import Project

File = Annotated[Path, Argument(help="A table: CSV, a workbook, Parquet, Stata, SPSS, SAS or ARFF.", metavar="FILE")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet, if the one found is not the right one.")]
Encoding = Annotated[str | None, Option(help="Of a text file, such as cp1250, if the one found is wrong.")]
Traces = Annotated[Path | None, Option(help="The folder of traces that the table's column `record` points at.")]
Rate = Annotated[float | None, Option(help="Samples a second, for traces that do not give it.", metavar="HZ")]
ContractName = Annotated[str | None, Option(help="ctg, or the path of a contract.")]
NewSubjects = Annotated[
    bool, Option("--new-subjects", help="Keep rows whose subject's name or values are also in the training rows.")
]


def here() -> "Project":
    from ..project import Project

    return Project.here()


def say(lines: Iterable[str], aside: bool = False) -> None:
    for line in lines:
        print(line, file=sys.stderr if aside else sys.stdout)
