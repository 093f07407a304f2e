"""Making a project, and running its pipeline."""

import fcntl
import io
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NoReturn

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from ..config import PARAMS_FILE
from ..errors import SettingsError
from ..project import Project
from ..template import TEMPLATE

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

    from .tables import Source, describe_new_table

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
        ("register", "name"): None if table.name == "ctg" else table.name,
    }
    _write(folder, {contract_file: table.contract_text}, {key: value for key, value in settings.items() if value})
    return [*table.summary, "", f"The contract is {contract_file}. The project reads its own copy, {source}."]


def _init_example(folder: Path, name: str) -> list[str]:
    contract_file = f"pipelines/contracts/{name}.yaml"
    if name == "ctg":
        _write(folder, {contract_file: (TEMPLATE / contract_file).read_text(encoding="utf-8")}, {})
        return []

    from ..profiling.traces import example_contract

    contract = example_contract(name)
    settings = {
        ("data", "source"): f"example:{name}",
        ("data", "contract"): contract_file,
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
    if shutil.which("git") and (not _in_git(folder) or _git_ignores(folder, "dvc.yaml")):
        # `dvc exp` needs a commit. Where git has no name for the user, the project works without one.
        for step in (["init"], ["add", "--", *COPIED, *files], ["commit", "-m", "Start an Evenfold project"]):
            subprocess.run(["git", *step], cwd=folder, capture_output=True)


def run(project: Project, arguments: Sequence[str]) -> NoReturn:
    _ = project.settings  # a typo is refused before DVC starts
    from dvc.cli import main as dvc

    _wait_for_turn(project.work("run.lock"))
    if ignored := _git_ignores(project.root, "dvc.yaml", "dvc.lock"):
        print(
            f"Git ignores {ignored[0]} here, so DVC runs without git. To use `dvc exp`, stop ignoring it.", flush=True
        )
    local = project.root / ".dvc" / "config.local"
    without_git = bool(ignored) or not _in_git(project.root)
    if without_git != (local.exists() and "no_scm = true" in local.read_text()):
        dvc(["config", "--local", *(["core.no_scm", "true"] if without_git else ["--unset", "core.no_scm"])])
    # The stages find this environment even if it is not activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    # A run ends on its own summary, and not on DVC's advice about its lock file, staging and pushing.
    for logger in ("dvc.dvcfile", "dvc.repo.scm_context"):
        logging.getLogger(logger).setLevel(logging.WARNING)
    with redirect_stdout(_NoPushAdvice(io.FileIO(sys.stdout.fileno(), "w", closefd=False), write_through=True)):
        sys.exit(dvc(["repro", *arguments]))


class _NoPushAdvice(io.TextIOWrapper):
    def write(self, text: str) -> int:
        return len(text) if text.startswith("Use `dvc push`") else super().write(text)


def _wait_for_turn(path: Path) -> None:
    """DVC fails when another run holds its files. This lock ends with the process."""
    path.parent.mkdir(exist_ok=True)
    lock = os.open(path, os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print("Waiting for another run in this project to finish.", flush=True)
        fcntl.flock(lock, fcntl.LOCK_EX)


def _in_git(folder: Path) -> bool:
    return any((parent / ".git").exists() for parent in (folder.resolve(), *folder.resolve().parents))


def _git_ignores(folder: Path, *names: str) -> list[str]:
    if not shutil.which("git"):
        return []
    asked = subprocess.run(["git", "check-ignore", "--no-index", *names], cwd=folder, capture_output=True, text=True)
    return asked.stdout.split()
