"""ingest: check the settings, read the table under its contract, and account for what was done to it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import joblib
import numpy as np
import pandas as pd

from ..config import EXAMPLE_SOURCE, LOG_SOURCE, TRACE_EXAMPLES, require_classes
from ..data.cells import listed
from ..data.contract import Contract
from ..data.rules import inconsistencies
from ..errors import DataError, SettingsError
from ..files import digest, write_json, write_text
from ..models.encoding import columns_of
from ..profiling.audit import audit
from ..project import Project
from ..readers.columns.labels import too_few_classes
from ..readers.columns.names import key
from ..readers.contracts import load_contract, upgrade_advice
from ..readers.examples.ctg import find_ctg, synthetic_ctg
from ..readers.joining import files_at, join_tables, row_offsets
from ..readers.notes import counted, numbered, sentences
from ..readers.table import Table, read_table
from ..search.checks import check_settings
from ..search.versions import code_digest, library_versions
from ..splitting.grouping import row_keys
from ..splitting.synthetic import interpolated
from ..template import package_files
from ..tracking.memo import Memo
from .outputs import Ingested, write_frame

if TYPE_CHECKING:
    from ..readers.traces.windows import TraceFolder

DEMO_NOTICE = (
    "SYNTHETIC DEMO: the CTG workbook was not found, so this run uses made-up rows and says nothing about real "
    "patients. For the real model, put the UCI Cardiotocography workbook at data/raw/CTG.xls and run again."
)
_DEMO, _LOG, _TEST = "Made-up rows", "The prediction log", "Test file"


def run(project: Project) -> None:
    settings = project.settings
    contract = load_contract(settings.data.contract)
    check_settings(settings.tune, contract.classes)
    require_classes({"register.recall_floor": list(settings.registry.recall_floor)}, contract.classes)

    example, traces = _trace_source(project)
    parts = _training_tables(project, contract, example, traces)
    training = join_tables(parts, contract)
    assert training.label is not None
    if training.label.nunique() < 2:
        raise too_few_classes(contract.label.column, list(training.label.unique()))
    findings, names = _findings(training, parts, contract), list(parts)
    whole = training
    if name := settings.data.test_source:
        tests = _read_files(project, contract, _files(project, "test_source", name), traces)
        whole = join_tables({"data.source": training, "data.test_source": join_tables(tests, contract)}, contract)
        parts |= {_TEST + f" {name}" * (len(tests) > 1): table for name, table in tests.items()}
    package = digest(package_files("**/*.py", "report/templates/*"))
    frames = [whole.features, _rows(whole, parts, len(training.rows)), _side_columns(whole, project)]
    if not settings.split.independent_rows and (made := _oversampled(project, whole, package)).any():
        frames = [frame.reindex(np.flatnonzero(~made)).reset_index(drop=True) for frame in frames]
        findings.append(
            f"Left out {counted(made.sum(), 'row')} ({numbered(whole.rows[made], 5)}) that lie on a line between two "
            "others, as oversampling makes them. If they are real, set `split.independent_rows: true`."
        )
    features, rows, side_columns = frames

    Ingested(contract, features, rows).save(project)
    write_frame(project.work("account/subgroups.parquet"), side_columns)

    def notes(cells: bool) -> list[str]:
        prefixes = {name: "" if [name] == names else f"{name}: " for name in parts}
        return [prefixes[name] + line for name, table in parts.items() for line in sentences(table.notes, cells)]

    demo = DEMO_NOTICE if _DEMO in parts else None
    account = {"file": None if demo else listed(names), "demo": demo, "notes": notes(False), "findings": findings}
    advice = upgrade_advice(settings.data.contract)
    write_json(project.work("account/account.json"), account | {"advice": advice})
    # DVC cannot watch libraries or an installed package, so the later stages depend on these digests.
    write_text(project.work("package.txt"), package)
    write_json(project.work("code.json"), {"digest": code_digest(settings.tune.families), **library_versions()})
    print(*filter(None, [demo, *notes(True), *findings, advice, traces and traces.summary()]), sep="\n")


def _trace_source(project: Project) -> tuple[Path | None, "TraceFolder | None"]:
    data = project.settings.data
    if not (data.traces or data.source in TRACE_EXAMPLES):
        return None, None
    from .traces import locate

    return locate(project)


def _training_tables(
    project: Project, contract: Contract, example: Path | None, traces: "TraceFolder | None"
) -> dict[str, Table]:
    sources, paths, parts = project.settings.data.sources, [], {}
    for name in sources:
        if name == EXAMPLE_SOURCE:
            if workbook := find_ctg(project.home / "data" / "raw"):
                paths.append(workbook)
            elif len(sources) > 1:
                raise SettingsError("data.source: the CTG workbook was not found. Put it at data/raw/CTG.xls.")
            else:
                parts[_DEMO] = read_table(synthetic_ctg().to_csv(index=False).encode(), contract)
        elif name != LOG_SOURCE:
            paths += [example] if example else _files(project, "source", name)
    if test := project.settings.data.test_source:  # A folder may hold the test file too.
        tests = {path.resolve() for path in _files(project, "test_source", test)}
        paths = [path for path in paths if path.resolve() not in tests] or paths
    parts |= _read_files(project, contract, paths, traces, project.settings.data.sheet)
    if LOG_SOURCE in sources:
        from ..monitoring.cases import labelled_table

        if logged := labelled_table(project, contract):
            ungrouped = any(table.group is None for table in parts.values())
            parts[_LOG] = replace(logged, group=None) if ungrouped else logged
        elif parts:
            print(f"{_LOG} has no case with an outcome yet.")
        else:
            raise DataError(f"{_LOG} has no case with an outcome yet. Add some with `evenfold outcomes FILE`.")
    return parts


def _files(project: Project, setting: str, name: str) -> list[Path]:
    if not (paths := files_at(project.home, name)):
        path = project.home / Path(name).expanduser()
        raise SettingsError(f"data.{setting}: there is no {'table in' if path.is_dir() else 'file'} {path}")
    return paths


def _read_files(
    project: Project, contract: Contract, paths: list[Path], traces: "TraceFolder | None", sheet: str | None = None
) -> dict[str, Table]:
    """By each file's name, with as many of its folders as it takes to tell them apart."""
    paths, tables = list({path.resolve(): path for path in paths}.values()), {}
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    options: dict[str, Any] = {"sheet": sheet, "encoding": project.settings.data.encoding, "traces": traces}
    several = len(paths) > 1 or len(project.settings.data.sources) > 1 or project.settings.data.test_source
    for path in paths:
        name = "/".join(path.parts[-depth:])
        try:
            tables[name] = read_table(path, contract, partial=bool(several), **options)
        except DataError as error:
            raise DataError(f"{name}: {error}" if several else str(error)) from None
    return tables


def _findings(table: Table, parts: dict[str, Table], contract: Contract) -> list[str]:
    findings = audit(table, contract)
    if rows := sorted(inconsistencies(contract, columns_of(table.features))):
        findings.append(
            f"The contract's `consistent` or `whole` rules out {counted(len(rows), 'training row')} "
            f"({numbered(table.rows[rows], 8)}). Such rows are not assessed, and count as misses. Correct them, or "
            "loosen the contract if they are real."
        )
    if findings and len(parts) > 1:
        starts = listed(f"{name} from {at + 1}" for name, at in zip(parts, row_offsets([*parts.values()]), strict=True))
        findings.append(f"These findings number the rows through all files: {starts}.")
    return findings


def _oversampled(project: Project, table: Table, package: str) -> np.ndarray:
    """This stage always runs, so the last answer is kept: the search would add a third to a run with nothing to do."""
    assert table.label is not None
    groups = np.arange(len(table.rows)) if table.group is None else pd.factorize(table.group)[0]
    labels, memo = table.label.cat.codes.to_numpy(), Memo(project, "oversampled")
    stamp = joblib.hash((package, list(table.features), row_keys(table.features), labels, groups))
    if (made := memo.recall(stamp)) is None:
        memo.keep(stamp, made := interpolated(table.features, labels, groups))
    return made


def _side_columns(table: Table, project: Project) -> pd.DataFrame:
    """Those that `evaluate` breaks the results down by, or compares the model with."""
    chosen = {}
    for setting in ("subgroups", "compare"):
        for name in getattr(project.settings.evaluate, setting):
            if (cells := table.column(name)) is None:
                raise SettingsError(f"evaluate.{setting}: the table has no column '{name}'")
            if any(key(name) == key(each) for each in table.ids):
                raise SettingsError(f"evaluate.{setting}: '{name}' identifies rows, and the report holds no ids")
            chosen[name] = cells if cells.dtype.kind == "f" else cells.astype("str")
    return pd.DataFrame(chosen)


def _rows(table: Table, parts: dict[str, Table], trained_on: int) -> pd.DataFrame:
    assert table.label is not None
    columns = {
        "label": table.label.cat.codes,
        "file_row": np.concatenate([part.rows for part in parts.values()]),
        "held_out": np.arange(len(table.rows)) >= trained_on,
        "group": table.group,
        "time": table.time,
        "site": table.site,
    }
    files = np.repeat(np.array(list(parts), object), [len(part.rows) for part in parts.values()])
    if files[0] != files[trained_on - 1]:
        columns["file"] = files
    if _LOG in parts:
        columns["logged"] = files == _LOG
    return pd.DataFrame({name: column for name, column in columns.items() if column is not None})
