"""`evenfold init`: making a project."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from ..config import PARAMS_FILE
from ..errors import SettingsError
from ..template import TEMPLATE
from .git import git_ignores, in_git

COPIED = (PARAMS_FILE, "dvc.yaml", ".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore", "pipelines/stage.py")


def init(
    folder: Path,
    data: Path | None = None,
    contract: str | None = None,
    target: str | None = None,
    group: str | None = None,
    sheet: str | None = None,
    *,
    example: str | None = None,
    encoding: str | None = None,
    traces: Path | None = None,
    rate: float | None = None,
    **roles: Any,
) -> list[str]:
    """Write a project, but only once its table is known to be usable. Returns what the user should know."""
    if taken := [name for name in COPIED if (folder / name).exists()]:
        raise SettingsError(f"{folder} already holds {taken[0]}. Choose a new folder; nothing was changed.")
    if data and example:
        raise SettingsError("Give either --data FILE or --example NAME.")
    if data is None and (contract not in (None, "ctg") or any((target, group, traces, *roles.values()))):
        raise SettingsError("These options describe a table. Name it with --data FILE.")
    if rate is not None and not (traces and rate > 0):
        raise SettingsError("--rate is a number of samples a second, above 0, and goes with --traces FOLDER.")
    if data is None:
        return _init_example(folder, example or "ctg")

    from .source import Source
    from .tables import describe_new_table

    table = describe_new_table(
        Source(data, sheet, encoding, traces, rate), contract, target=target, group=group, **roles
    )
    source, contract_file = f"data/raw/{data.name}", f"pipelines/contracts/{table.name}.yaml"
    copy = folder / source
    if copy.exists() and not copy.samefile(data):
        raise SettingsError(f"{copy} already exists. Choose a new folder; nothing was changed.")
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(data, copy)
    settings = {
        ("data", "source"): source,
        ("data", "contract"): contract_file,
        ("data", "sheet"): sheet,
        ("data", "encoding"): encoding,
        ("data", "traces"): traces and str(traces.resolve()),
        ("data", "trace_rate"): rate,
        ("split", "outer_folds"): table.outer_folds,
        ("tune", "families"): table.families,
        ("register", "name"): None if table.name == "ctg" else table.name,
    }
    _write(folder, {contract_file: table.contract_text}, {key: value for key, value in settings.items() if value})
    return [*table.summary, "", f"The contract is {contract_file}. The project reads its own copy, {source}."]


def _init_example(folder: Path, name: str) -> list[str]:
    contract_file = f"pipelines/contracts/{name}.yaml"
    if name == "ctg":
        _write(folder, {contract_file: (TEMPLATE / contract_file).read_text(encoding="utf-8")}, {})
        return []

    from ..profiling.traces import example_contract, trace_families

    contract = example_contract(name)
    settings = {
        ("data", "source"): f"example:{name}",
        ("data", "contract"): contract_file,
        ("tune", "families"): trace_families(contract),
        ("register", "name"): f"trace-{name}",
    }
    metric = {("tune", "metric"): "roc_auc"} if name == "acidosis" else {}
    _write(folder, {contract_file: contract.to_yaml()}, settings | metric)
    return [contract.credit]


def _write(folder: Path, files: dict[str, str], settings: dict[tuple[str, str], Any]) -> None:
    for name, text in ({name: (TEMPLATE / name).read_text(encoding="utf-8") for name in COPIED} | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    yaml = YAML()  # keeps the comments
    yaml.width = 200
    yaml.representer.add_representer(type(None), lambda out, _: out.represent_scalar("tag:yaml.org,2002:null", "null"))
    params = yaml.load(folder / PARAMS_FILE)
    for (section, key), value in settings.items():
        params[section][key] = DoubleQuotedScalarString(value) if isinstance(value, str) else value
    yaml.dump(params, folder / PARAMS_FILE)
    if shutil.which("git") and (not in_git(folder) or git_ignores(folder, "dvc.yaml")):
        # `dvc exp` needs a commit. Where git has no name for the user, the project works without one.
        for step in (["init"], ["add", "--", *COPIED, *files], ["commit", "-m", "Start an Evenfold project"]):
            subprocess.run(["git", *step], cwd=folder, capture_output=True)
