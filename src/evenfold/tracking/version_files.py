"""A version's files in the artifact store: its model's folder and, with its run, the gate's evidence."""

import tempfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException

from ..errors import RegistryError
from ..evaluation.evidence import Evidence
from . import evidence
from .artifacts import Artifacts
from .history import unhidden
from .store import Store
from .stored_model import damaged_file


class Damaged(RegistryError):
    """The store answers, but a file is absent or cut."""


@dataclass(frozen=True)
class VersionFiles:
    store: Store
    version: ModelVersion

    @property
    def logged_id(self) -> str:
        """Of MLflow's logged model, which holds the folder."""
        return unhidden(self.version.tags).get("logged_model") or str(self.version.source).removeprefix("models:/")

    def of_model(self) -> Artifacts | None:
        """None if the logged model has been deleted."""
        logged = unless_absent(self.store.client.get_logged_model, self.logged_id)
        return logged and self.store.artifacts(logged.artifact_location)

    def download(self, into: Path) -> Path:
        if not ((stored := self.of_model()) and stored.names()):
            raise self.damage("has lost its files")
        if name := damaged_file(folder := stored.download(into), str(self.version.version)):
            raise self.damage(f"has a damaged or missing {name}")
        return folder

    def write(self, texts: Mapping[str, str]) -> None:
        """Replace files of the model's folder."""
        if not (stored := self.of_model()):
            raise self.damage("has lost its files")
        stored.write(texts)

    def of_run(self, name: str, into: Path) -> Path:
        stored = unless_absent(self.store.artifacts_of_run, str(self.version.run_id))
        if not (stored and name in stored.names()):
            raise self.damage(f"has lost its {name}")
        return stored.download(into, name)

    def evidence(self) -> Evidence:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                return evidence.read_evidence(self.of_run(evidence.FILE, Path(scratch)))
            except (BadZipFile, EOFError, KeyError, ValueError, zlib.error) as error:
                raise self.damage(f"has a damaged {evidence.FILE}") from error

    def damage(self, what: str) -> Damaged:
        return Damaged(
            f"Version {self.version.version} {what}. If the project's data and settings are still that version's, "
            "`evenfold run` writes its files again. Otherwise restore them from a backup, or `evenfold promote` "
            "another version."
        )


def save_evidence(store: Store, run: str, found: Evidence) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        evidence.write_evidence(Path(scratch, evidence.FILE), found)
        store.artifacts_of_run(run).upload(Path(scratch))


def unless_absent(get: Callable[[str], Any], name: str) -> Any:
    """Only not-found means absent. Any other failure is an outage."""
    try:
        return get(name)
    except MlflowException as error:
        if error.error_code == "RESOURCE_DOES_NOT_EXIST":
            return None
        raise
