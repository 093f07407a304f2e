"""What the project's own store last gave, for as long as none of its files has changed.

Importing MLflow is half of a short command. This spares it without knowing anything of the registry.
"""

import hashlib
import pickle
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from ..files import replacing
from ..project import Project
from .locations import ARTIFACT_ROOT, ARTIFACTS, DATABASE, TEAM_URIS


@dataclass(frozen=True)
class Memo:
    project: Project
    name: str

    def stamp(self, *inputs: object) -> str | None:
        """Of the store's files, the settings and `inputs`. None for a store elsewhere, whose changes cannot be seen."""
        home, settings = self.project.home.resolve(), self.project.settings
        if TEAM_URIS or ARTIFACT_ROOT or self.project.experiment:
            return None
        paths = [home / DATABASE, home / f"{DATABASE}-wal", *sorted((home / ARTIFACTS).rglob("*"))]
        states = []
        for path in paths:
            with suppress(FileNotFoundError):
                if (state := path.stat()).st_size:  # SQLite's journal comes and goes while it is empty
                    states.append((str(path), state.st_size, state.st_ctime_ns))
        return hashlib.sha256(repr((states, settings, version("mlflow"), inputs)).encode()).hexdigest()

    def recall(self, stamp: str | None) -> Any:
        """None unless it was kept under this stamp."""
        # Whatever is wrong with a copy, the store has the original.
        with suppress(Exception), self.project.work(f"memo/{self.name}.pkl").open("rb") as file:
            return pickle.load(file) if stamp and pickle.load(file) == stamp else None
        return None

    def keep(self, stamp: str | None, value: object) -> None:
        if stamp:
            with suppress(OSError), replacing(self.project.work(f"memo/{self.name}.pkl")) as scratch:
                scratch.write_bytes(pickle.dumps(stamp) + pickle.dumps(value))
