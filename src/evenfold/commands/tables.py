"""Commands that read a table without a model."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ..config import PARAMS_FILE, Settings, SplitSettings
from ..data.contract import Contract
from ..errors import SettingsError
from ..files import replacing
from ..profiling.audit import audit
from ..profiling.draft import infer_contract
from ..project import Project
from ..readers.contracts import contract_path, load_contract
from ..readers.table import Table, read_table
from ..splitting.folds import Units, nested_plan
from ..splitting.grouping import group_rows
from ..spreadsheet import write_csv


def check(project: Project, file: Path, contract_name: str | None, sheet: str | None, output: Path | None) -> list[str]:
    """Without a contract's name, the project's own is used; outside a project, the CTG one."""
    check_output(file, output)
    settings = project.settings if (project.root / PARAMS_FILE).exists() else Settings()
    contract = load_contract(contract_name or settings.data.contract)
    table = read_table(file, contract, sheet=sheet or settings.data.sheet)
    assert table.label is not None
    grouping = group_rows(
        table.features,
        table.label.cat.codes.to_numpy(),
        table.group,
        independent=settings.split.independent_rows,
        expected=bool(contract.group),
    )
    counts = ", ".join(f"{name}: {rows:,}" for name, rows in table.label.value_counts(sort=False).items())
    groups = f"{len(table.rows):,} rows in {grouping.codes.max() + 1:,} groups ({counts})."
    if output:
        added = pd.DataFrame({"label": table.label, "group": grouping.codes if table.group is None else table.group})
        features = table.features.rename(columns={name: f"feature_{name}" for name in added})
        with replacing(output) as scratch:
            write_csv(pd.concat([features, added], axis=1), scratch)
    return [*table.account, *audit(table, contract), grouping.describe(), groups]


def describe_new_table(
    file: Path, contract_name: str | None, target: str | None, group: str | None, sheet: str | None
) -> tuple[str, str, list[str]]:
    """A name for the project's model, the text of its contract, and notes. Fails where the pipeline would."""
    if contract_name and not (target or group):
        path = contract_path(contract_name)
        contract, notes = Contract.from_yaml(path), list[str]()
        name, text = path.stem, path.read_text(encoding="utf-8")
    elif target and not contract_name:
        contract, notes = infer_contract(file, target, group, sheet)
        name, text = file.name.partition(".")[0], contract.to_yaml()
    else:
        raise SettingsError("Give either --target COLUMN, with --group COLUMN if there is one, or --contract ctg.")
    table = read_table(file, contract, sheet=sheet)
    _try_split(table, contract)
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:100] or "model"
    return slug, text, [*table.account, *notes, *audit(table, contract)]


def _try_split(table: Table, contract: Contract) -> None:
    """Refuse only what no setting could mend."""
    assert table.label is not None
    labels = table.label.cat.codes.to_numpy(int)
    groups = group_rows(table.features, labels, table.group, independent=True).codes
    nested_plan(Units(labels, groups, contract.classes), SplitSettings(outer_folds=3), 0, np.zeros(len(labels), bool))


def check_output(file: Path, output: Path | None) -> None:
    if output and output.suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet"):
        raise SettingsError(f"{output.name} would not open, since tables are written as CSV. End the name in .csv.")
    if output and output.exists() and file.exists() and output.samefile(file):
        raise SettingsError(f"The output would overwrite {file}. Choose another name.")
