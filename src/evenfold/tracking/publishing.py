"""What MLflow's own UI says of the versions: tags, descriptions, links and reports."""

import json
import re
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mlflow.entities.model_registry import ModelVersion

from ..evaluation.headline import scorer_of, stated_scores
from .history import HIDDEN, PREFIX
from .registry import Registry
from .runs import RunLog
from .standing import Standing, reign
from .version_files import Damaged, VersionFiles, unless_absent

REPORT = "report.html"
LINK = f"{HIDDEN}link."
OWN_PARAGRAPH = re.compile(r"Champion|Former champion|Not promoted|\[Report\]\(#/.*|.*: [\d.]+ \(95% interval .*")


def score_tags(metrics: Mapping[str, Any]) -> dict[str, str]:
    plain = {key: f"{metrics[key]:.4f}" for key in metrics if key.startswith("balanced_accuracy")}
    return plain | {"metric": scorer_of(metrics).name, "scores": "; ".join(map(str, stated_scores(metrics)))}


def scores_of(version: ModelVersion) -> list[str]:
    """The leading one first. A version of release 0.2.0 has only its plain tags."""
    if "scores" in version.tags:
        return version.tags["scores"].split("; ")
    plain = {key: float(value) for key, value in version.tags.items() if key.startswith("balanced_accuracy")}
    return [str(score) for score in stated_scores(plain)] if len(plain) == 3 else []


def publish(registry: Registry) -> None:
    """Bring all of it up to date, after a verdict or a move. What is already right is not written again."""
    client, record, state = registry.store.client, registry.record(), registry.state()
    if not record:
        return
    for version in registry.versions():
        standing = Standing.of(version, *state)
        if "model_id" in version.tags and version.tags.get(f"{HIDDEN}published") != _stamp(version, standing):
            _publish_version(registry, version, standing)
    # A description that a person wrote is left alone.
    if not record.description or record.description.startswith(("The champion is version", "There is no champion")):
        client.update_registered_model(registry.name, f"{reign(*state)} `evenfold models` lists every move.")
    for key in [key for key in record.tags if key.startswith(PREFIX)]:
        client.set_registered_model_tag(registry.name, HIDDEN + key, record.tags[key])
        client.delete_registered_model_tag(registry.name, key)


def log_assessment(
    registry: Registry, number: str, kind: str, params: Mapping[str, Any], metrics: Mapping[str, Any], report: str
) -> str:
    """Log how a version did on new rows, such as a "validation", and link the latest of its kind from the version."""
    store = registry.store
    with store.lock():
        log = RunLog(store, store.experiment_id(registry.name), {"version": registry.version(number).version})
        run = log.start(f"{kind} of version {number}", kind)
        log.record(run, params, metrics)
        log.report(run, report)
        log.end(run)
        registry.tag(number, LINK + kind, _link(log.experiment_id, run))
        publish(registry)
    return run


def _publish_version(registry: Registry, version: ModelVersion, standing: Standing) -> None:
    client, number, files = registry.store.client, str(version.version), VersionFiles(registry.store, version)
    links = _links(version)
    if run := unless_absent(client.get_run, str(version.run_id)):
        links = {"report": _link(run.info.experiment_id, run.info.run_id)} | links
    if run and run.info.lifecycle_stage == "active":
        client.update_run(run.info.run_id, name=f"version {number}")
        for key, value in {"version": number, "standing": standing.role, "verdict": standing.reason}.items():
            client.set_tag(run.info.run_id, key, value)
        with tempfile.TemporaryDirectory() as scratch, suppress(Damaged):
            report = files.of_run(REPORT, Path(scratch)).read_text(encoding="utf-8", errors="replace")
            registry.store.artifacts(run.info.artifact_uri).write({REPORT: standing.written_into(report)})
    if files.of_model():  # or the UI calls the logged model "Not registered"
        listed = json.dumps([{"name": registry.name, "version": int(number)}])
        client.set_logged_model_tags(files.logged_id, {"mlflow.modelVersions": listed})
    own = [standing.role.capitalize(), *scores_of(version)]
    own.append(" · ".join(f"[{kind.capitalize()}]({link})" for kind, link in links.items()))
    client.update_model_version(registry.name, number, _description(version, "\n\n".join(own)))
    registry.tag(number, "verdict", str(standing))
    if "gate" in version.tags:
        registry.tag(number, f"{HIDDEN}gate", version.tags.get(f"{HIDDEN}gate", version.tags["gate"]))
        client.delete_model_version_tag(registry.name, number, "gate")
    registry.tag(number, f"{HIDDEN}published", _stamp(version, standing))


def _description(version: ModelVersion, own: str) -> str:
    """Evenfold's paragraphs, and then those that a person has added."""
    paragraphs = filter(None, (version.description or "").split("\n\n"))
    return "\n\n".join([own, *(text for text in paragraphs if not OWN_PARAGRAPH.fullmatch(text))])


def _stamp(version: ModelVersion, standing: Standing) -> str:
    return json.dumps([str(standing), scores_of(version), _links(version)])


def _links(version: ModelVersion) -> dict[str, str]:
    return {key.removeprefix(LINK): link for key, link in sorted(version.tags.items()) if key.startswith(LINK)}


def _link(experiment: str, run: str) -> str:
    return f"#/experiments/{experiment}/runs/{run}/artifacts/{REPORT}"
