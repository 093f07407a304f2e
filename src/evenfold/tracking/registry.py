"""Versions of one registered model, its champion, and the record of every move of that alias."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

from mlflow.artifacts import download_artifacts
from mlflow.entities import LoggedModelOutput
from mlflow.entities.model_registry import ModelVersion, RegisteredModel
from mlflow.exceptions import MlflowException
from mlflow.tracking.context.default_context import DefaultRunContext

from ..config import EXAMPLE_SOURCE
from ..errors import RegistryError
from ..evaluation.gate import Evidence
from ..files import read_json, write_json, write_text
from ..project import DEMO_SUFFIX, Project
from .evidence import load_evidence
from .history import PREFIX, Move, line_of_champions, moves_in
from .store import Store
from .stored_model import StoredModel

CHAMPION = "champion"


@dataclass(frozen=True)
class Registry:
    store: Store
    name: str

    @classmethod
    def of(cls, project: Project, store: Store) -> Self:
        """The project's model. The demo stands in only while the example has no real version."""
        real = cls(store, project.settings.registry.name)
        if project.settings.data.source != EXAMPLE_SOURCE or store.client.search_model_versions(
            f"name = '{real.name}'", 1
        ):
            return real
        demo = cls(store, real.name + DEMO_SUFFIX)
        return demo if demo._model() else real

    def champion(self) -> str | None:
        return _champion_of(self._model())

    def require_champion(self) -> str:
        if version := self.champion():
            return version
        raise RegistryError(f"'{self.name}' has no champion. Run `evenfold run`, or see why with `evenfold models`.")

    def versions(self, model_id: str | None = None) -> list[ModelVersion]:
        query = f"name = '{self.name}'" + (f" AND tags.model_id = '{model_id}'" if model_id else "")
        found = page = self.store.client.search_model_versions(query, 1000)
        while page.token:
            page = self.store.client.search_model_versions(query, 1000, page_token=page.token)
            found += page
        return sorted(found, key=lambda version: int(version.version))

    def version(self, number: str) -> ModelVersion:
        known = {str(version.version): version for version in self.versions()}
        if number not in known:
            raise RegistryError(f"'{self.name}' has no version {number}. `evenfold models` lists them.")
        return known[number]

    def download(self, number: str, into: Path) -> Path:
        with self._files_of(number):
            uri = self.store.client.get_model_version_download_uri(self.name, number)
            folder = Path(download_artifacts(uri, dst_path=str(into), tracking_uri=self.store.uri))
            if read_json(folder / "data/model/version.json")["version"] != number:
                raise RegistryError(f"Version {number} was cut off while it was registered. Run `evenfold run` again.")
        return folder

    def load(self, number: str) -> StoredModel:
        with tempfile.TemporaryDirectory() as scratch:
            return StoredModel(self.download(number, Path(scratch)))

    def evidence(self, number: str) -> Evidence:
        with self._files_of(number):
            return load_evidence(self.store, str(self.version(number).run_id))

    def has_files(self, version: ModelVersion) -> bool:
        return bool(_unless_absent(self.store.client.list_logged_model_artifacts, _logged_id(version)))

    @contextmanager
    def _files_of(self, number: str) -> Iterator[None]:
        try:
            yield
        except (MlflowException, FileNotFoundError) as error:
            self._model()  # an outage fails here too, and must not pass for a loss
            raise RegistryError(
                f"Version {number} has lost its files or its run. Restore them, or `evenfold promote` another version."
            ) from error

    def add(self, folder: Path, run: str, tags: dict[str, Any]) -> ModelVersion:
        """The files are all stored before the version exists, so no version points at half a model."""
        client = self.store.client
        if not self._model():
            client.create_registered_model(self.name)
        # A registered model's name may hold a dot, but not a logged one's.
        logged = client.create_logged_model(client.get_run(run).info.experiment_id, self.name.replace(".", "-"), run)
        client.log_model_artifacts(logged.model_id, str(folder))
        client.finalize_logged_model(logged.model_id, "READY")
        client.log_outputs(run, [LoggedModelOutput(logged.model_id, 0)])
        return client.create_model_version(self.name, logged.model_uri, run, tags, model_id=logged.model_id)

    def stamp(self, version: ModelVersion, report: str) -> None:
        """Give a new version what only registering it could tell: its number, and the report with its verdict."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "data", "model")
            write_json(folder / "version.json", {"name": self.name, "version": str(version.version)})
            write_text(folder / "report.html", report)
            self.store.client.log_model_artifacts(_logged_id(version), scratch)
        run = self.store.client.get_run(str(version.run_id)).info
        link = f"[Report](#/experiments/{run.experiment_id}/runs/{run.run_id}/artifacts/report.html)"
        self.store.client.update_model_version(self.name, str(version.version), link)

    def tag(self, number: str, key: str, value: str) -> None:
        self.store.client.set_model_version_tag(self.name, number, key, value)

    def crown(self, number: str, action: Literal["gate", "promote", "rollback"], replacing: str | None) -> bool:
        """Make a version the champion once it has loaded and answered, unless a teammate has just moved the alias."""
        self.load(number)
        if self.champion() != replacing:
            return False
        event = {
            "action": action,
            "version": number,
            "previous": replacing,
            "by": DefaultRunContext().tags()["mlflow.user"],
            "at": datetime.now(UTC).isoformat(timespec="seconds"),
            # Kept here too, because the replaced version may be deleted.
            "previous_answers": replacing and self.version(replacing).tags.get("answers_id"),
        }
        # Noted before and confirmed after, so that a kill in between neither hides a move nor invents one.
        client, key = self.store.client, f"{PREFIX}{time.time_ns()}"
        client.set_registered_model_tag(self.name, key, json.dumps(event))
        client.set_registered_model_alias(self.name, CHAMPION, number)
        client.set_registered_model_tag(self.name, key, json.dumps(event | {"done": True}))
        return True

    def history(self) -> list[Move]:
        model = self._model()
        return moves_in(model.tags if model else {}, _champion_of(model))

    def deposed_twin(self, answers_id: str) -> str | None:
        """A version with these very answers that a person replaced."""
        by_hand = [move for move in self.history() if move["action"] != "gate"]
        twins = {str(version.version) for version in self.versions() if version.tags.get("answers_id") == answers_id}
        twins |= {move["previous"] for move in by_hand if move.get("previous_answers") == answers_id}
        return min(twins & {move["previous"] for move in by_hand} - {self.champion()}, default=None)

    def previous_champion(self) -> str:
        champion, existing = self.require_champion(), {str(version.version) for version in self.versions()}
        for version in reversed(line_of_champions(self.history())):
            if version != champion and version in existing:
                return version
        raise RegistryError(f"Version {champion} has no earlier champion. Choose one with `evenfold promote VERSION`.")

    def _model(self) -> RegisteredModel | None:
        return _unless_absent(self.store.client.get_registered_model, self.name)


def _champion_of(model: RegisteredModel | None) -> str | None:
    return str(model.aliases[CHAMPION]) if model and CHAMPION in model.aliases else None


def _unless_absent(get: Callable[[str], Any], name: str) -> Any:
    try:
        return get(name)
    except MlflowException as error:
        if error.error_code == "RESOURCE_DOES_NOT_EXIST":
            return None
        raise


def _logged_id(version: ModelVersion) -> str:
    return str(version.source).removeprefix("models:/")
