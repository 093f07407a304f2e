"""`evenfold run`: `dvc repro`, in any folder and without DVC's advice."""

import fcntl
import io
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import NoReturn

from ..project import Project
from .git import git_ignores, in_git


def run(project: Project, arguments: Sequence[str]) -> NoReturn:
    _ = project.settings  # a typo is refused before DVC starts
    from dvc.cli import main as dvc

    _wait_for_turn(project.work("run.lock"))
    if ignored := git_ignores(project.root, "dvc.yaml", "dvc.lock"):
        print(
            f"Git ignores {ignored[0]} here, so DVC runs without git. To use `dvc exp`, stop ignoring it.", flush=True
        )
    local = project.root / ".dvc" / "config.local"
    without_git = bool(ignored) or not in_git(project.root)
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
