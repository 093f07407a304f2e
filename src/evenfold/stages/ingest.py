"""ingest: check the settings, read the table under its contract, and account for what was done to it."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from ..config import EXAMPLE_SOURCE, require_classes
from ..data.contract import Contract
from ..errors import DataError, SettingsError
from ..files import digest, write_json, write_text
from ..profiling.audit import audit
from ..project import Project
from ..readers.contracts import load_contract
from ..readers.example import find_ctg, synthetic_ctg
from ..readers.table import Table, read_table
from ..search.checks import check_settings
from ..search.versions import code_digest, library_versions
from ..template import package_files
from .outputs import Ingested, write_frame

DEMO_NOTICE = (
    "SYNTHETIC DEMO: the CTG workbook was not found, so this run uses made-up rows and says nothing about real "
    "patients. For the real model, put the UCI Cardiotocography workbook at data/raw/CTG.xls and run again."
)


def run(project: Project) -> None:
    settings = project.settings
    contract = load_contract(settings.data.contract)
    check_settings(settings.tune, contract.classes)
    require_classes({"register.recall_floor": list(settings.registry.recall_floor)}, contract.classes)

    source = _locate(project)
    tables = [read_table(source, contract, sheet=settings.data.sheet) if source else _stand_in(contract)]
    notes, findings = list(tables[0].account), audit(tables[0], contract)
    if settings.data.test_source:
        tables.append(read_table(_existing(project, "test_source", settings.data.test_source), contract))
        notes += [f"Test file: {note}" for note in tables[1].account]
    subgroups = pd.concat([_subgroups(table, settings.evaluate.subgroups) for table in tables], ignore_index=True)

    ingested = _join(contract, tables)
    ingested.save(project)
    write_frame(project.work("account/subgroups.parquet"), subgroups)
    demo_notice = None if source else DEMO_NOTICE
    account = {
        "file": source.name if source else None,
        "demo": demo_notice,
        "notes": notes,
        "findings": findings,
    }
    write_json(project.work("account/account.json"), account)
    # DVC cannot watch libraries or an installed package, so the later stages depend on these digests.
    write_text(project.work("package.txt"), digest(package_files("**/*.py", "report/templates/*")))
    write_json(project.work("code.json"), {"digest": code_digest(settings.tune.families), **library_versions()})
    print(*filter(None, [demo_notice, *notes, *findings]), sep="\n")


def _locate(project: Project) -> Path | None:
    source = project.settings.data.source
    if source == EXAMPLE_SOURCE:
        return find_ctg(project.home / "data" / "raw")
    return _existing(project, "source", source)


def _existing(project: Project, key: str, name: str) -> Path:
    path = project.home / Path(name).expanduser()
    if not path.is_file():
        raise SettingsError(f"data.{key}: there is no file {path}")
    return path


def _stand_in(contract: Contract) -> Table:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "synthetic.csv")
        synthetic_ctg().to_csv(path, index=False)
        return read_table(path, contract)


def _subgroups(table: Table, names: tuple[str, ...]) -> pd.DataFrame:
    columns = {**dict(table.extras.items()), **dict(table.features.items())}
    for name in names:
        if name not in columns:
            raise SettingsError(f"evaluate.subgroups: the table has no column '{name}'")
        if name in table.ids:
            raise SettingsError(f"evaluate.subgroups: '{name}' identifies rows, and the report holds no identifiers")
    chosen = pd.DataFrame({name: columns[name] for name in names})
    return chosen.astype(dict.fromkeys(chosen.select_dtypes(exclude="number"), "str"))


def _join(contract: Contract, tables: list[Table]) -> Ingested:
    rows = pd.DataFrame(
        {
            "label": np.concatenate([table.label.cat.codes for table in tables if table.label is not None]),
            "file_row": np.concatenate([table.rows for table in tables]),
            "held_out": np.repeat([False, True][: len(tables)], [len(table.rows) for table in tables]),
        }
    )
    groups = [table.group for table in tables if table.group is not None]
    if len(groups) == len(tables):
        rows["group"] = pd.concat(groups, ignore_index=True)
    elif groups:
        raise DataError("Only one of data.source and data.test_source names the groups. Both must, or neither.")
    for role, columns in (("time", [t.time for t in tables]), ("site", [t.site for t in tables])):
        if known := [column for column in columns if column is not None]:
            if len({column.dtype for column in known}) > 1:
                raise DataError(f"{known[0].name} holds dates in one file, and other numbers in another.")
            parts = [
                known[0][:0].reindex(t.features.index) if c is None else c for t, c in zip(tables, columns, strict=True)
            ]
            rows[role] = pd.concat(parts, ignore_index=True)
    features = pd.concat([table.features for table in tables], ignore_index=True)
    return Ingested(contract, features, rows)
