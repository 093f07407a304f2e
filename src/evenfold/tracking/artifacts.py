"""One folder of an artifact store: a run's, a logged model's or an experiment's."""

import errno
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from ..errors import RegistryError
from ..files import write_text
from .locations import TEAM_URIS, without_password

KEPT = "then run again; a finished search is kept."


class Outage(RegistryError):
    """The store failed this time. That says nothing about what it holds."""


@dataclass(frozen=True)
class Artifacts:
    """MLflow's client would do, but it remembers each folder's place by id, which a copy of the project shares."""

    location: str
    tracking_uri: str

    def names(self) -> list[str]:
        with self._repository() as repository:
            return [file.path for file in repository.list_artifacts()]

    def download(self, into: Path, name: str = "") -> Path:
        into.mkdir(parents=True, exist_ok=True)
        with self._repository() as repository:
            return Path(repository.download_artifacts(name, str(into)))

    def upload(self, folder: Path) -> None:
        with self._repository() as repository:
            repository.log_artifacts(str(folder))

    def write(self, texts: Mapping[str, str]) -> None:
        """A reader of a local store sees each file's old content or its new, and never half."""
        with tempfile.TemporaryDirectory() as scratch, self._repository() as repository:
            for name, text in texts.items():
                write_text(Path(scratch, name), text)
                repository.log_artifact(str(Path(scratch, name)), name.rpartition("/")[0] or None)

    @contextmanager
    def _repository(self) -> Iterator[Any]:
        try:
            yield get_artifact_repository(self.location, tracking_uri=self.tracking_uri)
        except Exception as error:  # every kind of artifact store fails with errors of its own
            if isinstance(error, ModuleNotFoundError) or getattr(error, "errno", None) == errno.ENOSPC:
                raise
            raise Outage(f"The artifact store failed: {cause_of(error)}. Check it, {KEPT}") from error


def cause_of(error: Exception) -> str:
    """In one line, and without any password."""
    text = " ".join(str(error).split("\n[SQL")[0].split())
    for uri in TEAM_URIS.values():
        text = text.replace(uri.rstrip("/"), without_password(uri))
    if "too many 503" in text:
        return "it is unavailable (503)"
    return "it does not answer" if "Max retries exceeded" in text or "timeout" in text else text[:400].rstrip(".")
