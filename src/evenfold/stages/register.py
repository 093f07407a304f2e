"""register: log the search, add a version if the model is new, and put it through the gate.

It runs every time, and each step first looks at what the store already holds. So it mends a deleted
store or a run that was killed, and never undoes a promotion or a rollback.
"""

import json
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

from ..errors import RegistryError
from ..evaluation import gate
from ..evaluation.gate import Entrant, Verdict
from ..files import write_text
from ..project import DEMO_SUFFIX, Project
from ..report.verdict import with_verdict
from ..tracking.evidence import save_evidence
from ..tracking.packaging import build_model
from ..tracking.registry import ModelVersion, Registry
from ..tracking.runs import RunLog, git_commit, log_search
from ..tracking.store import open_store
from .challenger import Challenger
from .summary import print_summary


def run(project: Project) -> None:
    challenger = Challenger(project)
    name = project.settings.registry.name + (DEMO_SUFFIX if challenger.demo else "")
    with open_store(project.home, create=True) as store, store.lock():
        registry = Registry(store, name)
        tags = {**challenger.ids, "mlflow.source.git.commit": git_commit(project.root)}
        log = RunLog(store, store.experiment_id(name), tags)
        search_run = log.finished("search", model_id=tags["model_id"]) or _log(log, challenger)
        if project.experiment:
            known, headline = None, "Logged as an experiment"
            verdict = Verdict(False, "Experiments are not registered. Apply one and run `dvc repro` to try the gate.")
        else:
            known = next(filter(registry.has_files, registry.versions(tags["model_id"])), None)
            version = known or _add(registry, challenger, search_run, tags)
            verdict = _gate(registry, version, challenger)
            headline = _headline(version, verdict)
        report = _report(challenger, headline, verdict)
        log.record(search_run, {}, challenger.metrics)
        store.client.log_text(search_run, report, "report.html")
        champion, moves = registry.champion(), registry.history()
    write_text(project.report("report.html"), report)
    said = f"{'The model is not new. ' * bool(known)}{headline}. {verdict.reason}"
    print_summary(challenger, name, said, champion, by_hand=bool(moves) and moves[-1]["action"] != "gate")


def _log(log: RunLog, challenger: Challenger) -> str:
    project = challenger.project
    name = project.experiment or f"{project.settings.tune.preset} search {log.tags['model_id'][:6]}"
    settings = project.settings.model_dump(mode="json", include={"seed", "data", "split", "tune"})
    run = log_search(log, name, challenger.tuned.search, settings, challenger.scores_by_set())
    log.end(run)
    return run


def _add(registry: Registry, challenger: Challenger, run: str, tags: dict[str, str]) -> ModelVersion:
    scores = {key: f"{value:.4f}" for key, value in challenger.metrics.items() if key.startswith("balanced_accuracy")}
    facts = challenger.facts()
    save_evidence(registry.store, run, challenger.entrant.evidence)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        build_model(folder, challenger.project.work("tune/model.pkl"), challenger.report, **facts)
        origin = {
            "commit": tags["mlflow.source.git.commit"],
            "rows": facts["rows"],
            "answers_id": challenger.answers_id(),
        }
        version = registry.add(folder, run, challenger.ids | scores | origin)
    registry.store.client.update_run(run, name=f"version {version.version}")
    return version


def _gate(registry: Registry, version: ModelVersion, challenger: Challenger) -> Verdict:
    """A version is judged once. Only one that never was champion is judged again, if the floors have changed."""
    number, floors = str(version.version), challenger.project.settings.registry.recall_floor
    reigned = any(event["version"] == number for event in registry.history())
    if stored := json.loads(version.tags.get("gate", "null")):
        verdict = Verdict(**stored["verdict"])
        # A winner that never reigned was cut off before its promotion, and the champion may have changed since.
        if reigned or (stored["floors"] == floors and not verdict.promote):
            return verdict
    while True:
        champion = registry.champion()
        verdict = _judge(registry, champion, challenger, floors)
        if champion != number:  # the champion's files are never written to
            registry.stamp(version, _report(challenger, _headline(version, verdict), verdict))
        registry.tag(number, "verdict", f"{'Promoted' if verdict.promote else 'Not promoted'}. {verdict.reason}")
        registry.tag(number, "gate", json.dumps({"floors": floors, "verdict": asdict(verdict)}))
        if not verdict.promote or registry.crown(number, "gate", replacing=champion):
            return verdict


def _judge(registry: Registry, champion: str | None, challenger: Challenger, floors: dict[str, float]) -> Verdict:
    alone = gate.fit_to_serve(challenger.metrics, floors)
    if not (champion and alone.promote):
        return alone
    if twin := registry.deposed_twin(challenger.answers_id()):
        return Verdict(False, f"It answers as version {twin} does, which was replaced by hand. {gate.BY_HAND}")
    try:
        model, table = registry.load(champion), challenger.table
        defender = Entrant(model.card.contract, registry.evidence(champion))
    except RegistryError as error:
        return Verdict(False, f"It cannot be compared with the champion. {error} {gate.BY_HAND}")
    verdict = gate.contest(
        challenger.contestant(),
        defender,
        table.features,
        table.labels,
        lambda rows: model.answer(dict(rows.items()))["prediction"],
        floors,
    )
    return replace(verdict, comparison=verdict.comparison and verdict.comparison | {"champion_version": champion})


def _headline(version: ModelVersion, verdict: Verdict) -> str:
    return f"Version {version.version} was {'promoted to champion' if verdict.promote else 'not promoted'}"


def _report(challenger: Challenger, headline: str, verdict: Verdict) -> str:
    return with_verdict(challenger.report, headline=headline, reason=verdict.reason, comparison=verdict.comparison)
