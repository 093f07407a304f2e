"""How a project's folder stands to git."""

import shutil
import subprocess
from pathlib import Path


def in_git(folder: Path) -> bool:
    return any((parent / ".git").exists() for parent in (folder.resolve(), *folder.resolve().parents))


def git_ignores(folder: Path, *names: str) -> list[str]:
    if not shutil.which("git"):
        return []
    asked = subprocess.run(["git", "check-ignore", "--no-index", *names], cwd=folder, capture_output=True, text=True)
    return asked.stdout.split()
