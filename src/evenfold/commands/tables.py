"""Commands that read a table without a model."""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..config import PARAMS_FILE, Settings, SplitSettings
from ..data.contract import Contract
from ..errors import DataError, SettingsError
from ..profiling.audit import audit
from ..profiling.draft import infer_contract
from ..project import Project
from ..readers.contracts import contract_path, load_contract
from ..readers.notes import counted
from ..readers.table import Table
from ..splitting.grouping import Grouping, group_rows
from ..spreadsheet import write_csv
from .check_summary import summary
from .output import check_output, writing
from .source import Source

FEWEST_FOLDS = 3


def check(project: Project, source: Source, contract_name: str | None, output: Path | None) -> list[str]:
    """Without a contract's name, the project's own is used; outside a project, the CTG one."""
    check_output(source.file, output, project)
    settings = project.settings if (project.root / PARAMS_FILE).exists() else Settings()
    data, contract = settings.data, load_contract(contract_name or settings.data.contract)
    source = replace(source.under(data), sheet=source.sheet or data.sheet)
    if contract.measures and data.traces and not source.traces:
        source = replace(
            source, traces=project.home / Path(data.traces).expanduser(), rate=source.rate or data.trace_rate
        )
    table = source.read(contract)
    grouping = _grouping(table, contract, settings.split.independent_rows)
    if output:
        added = pd.DataFrame({"label": table.label, "group": grouping.codes if table.group is None else table.group})
        features = table.features.rename(columns={name: f"feature_{name}" for name in added})
        with writing(output) as scratch:
            write_csv(pd.concat([features, added], axis=1), scratch)
    questions, folds = audit(table, contract), settings.split.outer_folds
    if (sizes := _groups_in_class(table, grouping)).min() < folds:
        lower = f", or set split.outer_folds to {sizes.min()}" * int(sizes.min() >= FEWEST_FOLDS)
        questions.insert(0, f"{_smallest(sizes)}, too few to train with {folds} folds. {_leave_out(sizes)}{lower}.")
    return summary(table, contract, grouping, questions)


@dataclass(frozen=True)
class NewTable:
    name: str
    """For the project's model."""
    contract_text: str
    outer_folds: int | None
    """Where a class is too small for the usual number."""
    families: list[str] | None
    """Where the table calls for others than the default ones."""
    summary: list[str]


def describe_new_table(source: Source, contract_name: str | None, **roles: Any) -> NewTable:
    """`roles` are the arguments of `infer_contract`. Fails where no setting would let the pipeline run."""
    if contract_name and not any(roles.values()):
        path = contract_path(contract_name)
        contract, questions = Contract.from_yaml(path), list[str]()
        name, text = path.stem, path.read_text(encoding="utf-8")
    elif roles.get("target") and not contract_name:
        contract, questions = infer_contract(
            source.file, sheet=source.sheet, encoding=source.encoding, traces=bool(source.traces), **roles
        )
        name, text = source.file.name.partition(".")[0], contract.to_yaml()
    elif not contract_name:
        raise SettingsError("Name the column to predict with --target COLUMN. For a CTG file, give --contract ctg.")
    else:
        raise SettingsError("Give either --target COLUMN, with the options that name other roles, or --contract alone.")
    table = source.read(contract)
    if (sizes := _groups_in_class(table, _grouping(table, contract, independent=True))).min() < FEWEST_FOLDS:
        raise DataError(f"{_smallest(sizes)}, too few to train on. Add rows of it. {_leave_out(sizes)}.")
    grouping, folds = _grouping(table, contract, independent=False), None
    if (sizes := _groups_in_class(table, grouping)).min() < FEWEST_FOLDS:
        questions.append(
            f"{_smallest(sizes)} of like rows, so a run will stop. Name the subjects' column as `group`, or set "
            f"split.independent_rows if no two rows share a subject. {_leave_out(sizes)}."
        )
    elif sizes.min() < SplitSettings().outer_folds:
        folds = int(sizes.min())
        questions.append(
            f"{_smallest(sizes)}, so split.outer_folds is {folds} and its recall will say little. {_leave_out(sizes)}."
        )
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:100] or "model"
    families = None
    if contract.measures and contract.label.ordered:
        from ..profiling.traces import trace_families  # slow to import

        families = trace_families(contract)
    return NewTable(
        slug, text, folds, families, summary(table, contract, grouping, [*questions, *audit(table, contract)])
    )


def _grouping(table: Table, contract: Contract, independent: bool) -> Grouping:
    assert table.label is not None
    labels = table.label.cat.codes.to_numpy()
    return group_rows(table.features, labels, table.group, independent=independent, expected=bool(contract.group))


def _groups_in_class(table: Table, grouping: Grouping) -> pd.Series:
    return pd.Series(grouping.codes).groupby(table.label, observed=False).nunique()


def _smallest(sizes: pd.Series) -> str:
    return f"The class {sizes.idxmin()} has only {counted(sizes.min(), 'group')}"


def _leave_out(sizes: pd.Series) -> str:
    if len(sizes) == 2:
        return "It is one of two classes, so it cannot be left out"
    option = f"--leave-out {shlex.quote(str(sizes.idxmin()))}"
    return f"To leave the class out, list it under label.leave_out in the contract (`init` takes {option})"
