"""Commands on the registry."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from ..errors import RegistryError
from ..evaluation.gate import Evidence
from ..project import Project
from ..tracking.registry import Registry
from ..tracking.store import open_store
from ..tracking.stored_model import StoredModel


@contextmanager
def _registry(project: Project) -> Iterator[Registry]:
    _ = project.settings  # outside a project, that is the error to give
    with open_store(project.home) as store:
        yield Registry.of(project, store)


def champion(project: Project) -> StoredModel:
    with _registry(project) as registry:
        return registry.load(registry.require_champion())


def champion_with_evidence(project: Project) -> tuple[StoredModel, Evidence | None]:
    with _registry(project) as registry:
        model = registry.load(registry.require_champion())
        try:
            return model, registry.evidence(model.version)
        except RegistryError:
            return model, None


def models(project: Project) -> tuple[str, list[dict[str, str]], list[dict[str, Any]]]:
    """The model's name, a line for each version, and the champion's history."""
    with _registry(project) as registry:
        current = registry.champion()
        lines = [_line(str(version.version), version.tags, current) for version in registry.versions()]
        if not lines:
            raise RegistryError(f"'{registry.name}' has no versions yet. Run `evenfold run` first.")
        return registry.name, lines, registry.history()


def _line(number: str, tags: dict[str, str], current: str | None) -> dict[str, str]:
    score, low, high = (tags.get(f"balanced_accuracy{end}", "?")[:6] for end in ("", "_low", "_high"))
    return {
        "version": number + ("\nchampion" if number == current else ""),
        "balanced accuracy": f"{score}\n{low}-{high}",
        "data": f"{tags.get('data_id', '?')[:8]}\n{tags.get('rows', '?')} rows",
        "commit": tags.get("commit", "?")[:8],
        "gate": tags.get("verdict", "Not judged: its run was cut off."),
    }


def promote(project: Project, number: str) -> str:
    with _registry(project) as registry, registry.store.lock():
        registry.version(number)
        return _move(registry, number, "promote")


def rollback(project: Project) -> str:
    with _registry(project) as registry, registry.store.lock():
        return _move(registry, registry.previous_champion(), "rollback")


def _move(registry: Registry, number: str, action: Literal["promote", "rollback"]) -> str:
    previous = registry.champion()
    if previous == number:
        return f"Version {number} is already the champion of {registry.name}."
    if not registry.crown(number, action, replacing=previous):
        raise RegistryError("Someone else has just moved the champion. See `evenfold models`, then try again.")
    instead = f", in place of version {previous}" if previous else ""
    return f"Version {number} is now the champion of {registry.name}{instead}."


def export(project: Project, folder: Path, number: str | None) -> str:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise RegistryError(f"{folder} is not empty. Choose a new folder.")
    with _registry(project) as registry:
        number = str(registry.version(number).version) if number else registry.require_champion()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            written = registry.download(number, Path(scratch, "model"))
            (written / ".gitignore").write_text("# A model says much about its training rows.\n*\n")
            written.replace(folder)
    said = f"Version {number} of {registry.name} is in {folder}."
    try:
        StoredModel(folder)
    except RegistryError as error:
        return f"{said} {error}"
    return said
