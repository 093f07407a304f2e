"""A project's folder: its settings, and where each stage keeps its results."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from .config import Settings, load_settings

DEMO_SUFFIX = "-demo"


@dataclass(frozen=True)
class Project:
    root: Path
    """Where the settings and results are. Under `dvc exp run --temp`, a throwaway copy."""
    home: Path
    """The lasting folder, which holds the data, the store and finished studies."""
    experiment: str | None = None
    """The name of the DVC experiment that is running, if one is."""

    @classmethod
    def here(cls) -> Self:
        root = Path.cwd()
        if "DVC_EXP_BASELINE_REV" not in os.environ:
            return cls(root, root)
        return cls(root, Path(os.environ.get("DVC_ROOT", root)), os.environ.get("DVC_EXP_NAME", "experiment"))

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.root)

    def work(self, name: str) -> Path:
        return self.root / "work" / name

    def report(self, name: str) -> Path:
        return self.root / "reports" / name
