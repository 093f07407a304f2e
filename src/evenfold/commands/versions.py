"""Commands on the registry."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from ..errors import RegistryError
from ..files import write_text
from ..project import Project
from ..report.verdict import version_in
from ..tracking.publishing import publish, scores_of
from ..tracking.registry import ModelVersion, Registry, open_registry
from ..tracking.standing import Standing
from ..tracking.stored_model import UNGUARDED, StoredModel

RECALIBRATION_REPORT = "recalibration/report.html"


def models(project: Project) -> tuple[str, list[dict[str, str]], list[dict[str, Any]]]:
    """The model's name, a line for each version, and the champion's history."""
    with open_registry(project) as registry:
        moves, current = registry.state()
        lines = [_line(version, Standing.of(version, moves, current)) for version in registry.versions()]
        if not lines:
            raise RegistryError(f"'{registry.name}' has no versions yet. Run `evenfold run` first.")
        return registry.name, lines, moves


def _line(version: ModelVersion, standing: Standing) -> dict[str, str]:
    tags = version.tags
    commit, dash, dirty = tags.get("commit", "?").partition("-")
    data = f"{tags.get('data_id', '?')[:8]}\n{tags.get('rows', '?')} rows\ncommit {commit[:8]}{dash}{dirty}"
    return {
        "version": f"{version.version}" + "\nchampion" * (standing.role == "champion"),
        "scores": "\n".join(scores_of(version)),
        "made from": data,
        "standing": str(standing) + ("" if "safeguards" in tags else " It has no safeguards."),
    }


def promote(project: Project, number: str) -> str:
    with open_registry(project) as registry, registry.store.lock():
        return _move(project, registry, number, "promote")


def rollback(project: Project) -> str:
    with open_registry(project) as registry, registry.store.lock():
        return _move(project, registry, registry.previous_champion(), "rollback")


def _move(project: Project, registry: Registry, number: str, action: Literal["promote", "rollback"]) -> str:
    previous = registry.champion()
    if previous == number:
        return f"Version {number} is already the champion of {registry.name}."
    if not registry.crown(number, action, replacing=previous):
        raise RegistryError("Someone else has just moved the champion. See `evenfold models`, then try again.")
    announce(project, registry)
    instead = f", in place of version {previous}" if previous else ""
    unguarded = "" if "safeguards" in registry.version(number).tags else f" {UNGUARDED}"
    return f"Version {number} is now the champion of {registry.name}{instead}.{unguarded}"


def announce(project: Project, registry: Registry) -> None:
    """After a move, let MLflow and the project's reports say what is so now."""
    publish(registry)
    for path in filter(Path.exists, map(project.report, ("report.html", RECALIBRATION_REPORT))):
        report = path.read_text(encoding="utf-8", errors="replace")
        if number := version_in(report):
            with suppress(RegistryError):  # the version has been deleted
                write_text(path, registry.restated(number, report))


def export(project: Project, folder: Path, number: str | None) -> str:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise RegistryError(f"{folder} is not empty. Choose a new folder.")
    with open_registry(project) as registry:
        number = number or registry.require_champion()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            written = registry.download(number, Path(scratch, "model"))
            (written / ".gitignore").write_text("# A model says much about its training rows.\n*\n")
            written.replace(folder)
    said = f"Version {number} of {registry.name} is in {folder}."
    try:
        return said if StoredModel(folder).guarded else f"{said} {UNGUARDED}"
    except RegistryError as error:
        return f"{said} {error}"
