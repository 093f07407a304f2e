"""Versions of one registered model, its champion, and the record of every move of that alias."""

import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

from mlflow.entities import LoggedModelOutput
from mlflow.entities.model_registry import ModelVersion, RegisteredModel
from mlflow.tracking.context.default_context import DefaultRunContext

from ..config import EXAMPLE_SOURCE
from ..errors import RegistryError
from ..evaluation.evidence import Evidence
from ..files import write_text
from ..project import DEMO_SUFFIX, Project
from .history import HIDDEN, PREFIX, Move, line_of_champions, moves_in
from .standing import Standing, reign
from .store import Store, open_store
from .stored_model import REPORT, Cut, StoredModel
from .version_files import VersionFiles, unless_absent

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
        return demo if demo.record() else real

    def record(self) -> RegisteredModel | None:
        return unless_absent(self.store.client.get_registered_model, self.name)

    def champion(self) -> str | None:
        return _champion_of(self.record())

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

    def files(self, number: str) -> VersionFiles:
        return VersionFiles(self.store, self.version(number))

    def download(self, number: str, into: Path) -> Path:
        """The model's folder, whose report then says where the version stands today."""
        folder = self.files(number).download(into)
        write_text(folder / REPORT, self.restated(number, (folder / REPORT).read_text(encoding="utf-8")))
        return folder

    def load(self, number: str) -> StoredModel:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                return StoredModel(self.download(number, Path(scratch)))
            except Cut as error:
                raise self.files(number).damage("has a damaged model.pkl") from error

    def evidence(self, number: str) -> Evidence:
        return self.files(number).evidence()

    def add(self, folder: Path, run: str, tags: dict[str, Any]) -> str:
        """The files are all stored before the version exists, so no version points at half a model."""
        client = self.store.client
        if not self.record():
            client.create_registered_model(self.name)
        # A registered model's name may hold a dot, but not a logged one's.
        logged = client.create_logged_model(client.get_run(run).info.experiment_id, self.name.replace(".", "-"), run)
        self.store.artifacts(logged.artifact_location).upload(folder)
        client.finalize_logged_model(logged.model_id, "READY")
        client.log_outputs(run, [LoggedModelOutput(logged.model_id, 0)])
        # A registry of its own does not know the tracking store's logged models.
        apart = self.store.registry_uri != self.store.uri
        source, model_id = (logged.artifact_location, None) if apart else (logged.model_uri, logged.model_id)
        tags = tags | {f"{HIDDEN}logged_model": logged.model_id}
        return str(client.create_model_version(self.name, source, run, tags, model_id=model_id).version)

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
        client, key = self.store.client, f"{HIDDEN}{PREFIX}{time.time_ns()}"
        client.set_registered_model_tag(self.name, key, json.dumps(event))
        client.set_registered_model_alias(self.name, CHAMPION, number)
        client.set_registered_model_tag(self.name, key, json.dumps(event | {"done": True}))
        return True

    def history(self) -> list[Move]:
        return self.state()[0]

    def state(self) -> tuple[list[Move], str | None]:
        """The moves and the champion, from one look at the registry."""
        model = self.record()
        return moves_in(model.tags if model else {}, _champion_of(model)), _champion_of(model)

    def restated(self, number: str, report: str) -> str:
        """The version's report, saying what is so today."""
        state = self.state()
        return Standing.of(self.version(number), *state).written_into(report, reign(*state))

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


@contextmanager
def open_registry(project: Project) -> Iterator[Registry]:
    _ = project.settings  # outside a project, that is the error to give
    with open_store(project.home) as store:
        yield Registry.of(project, store)


def _champion_of(model: RegisteredModel | None) -> str | None:
    return str(model.aliases[CHAMPION]) if model and CHAMPION in model.aliases else None
