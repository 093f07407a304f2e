"""`evenfold recalibrate`: the champion, adapted to the population of a file, as a new version."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from ..config import require_classes
from ..errors import RegistryError
from ..evaluation import gate
from ..evaluation.evidence import Evidence, group_keys, keys_under, rounded_keys
from ..evaluation.headline import scorer_of
from ..evaluation.recalibration import Recalibration
from ..files import write_text
from ..models import storage
from ..models.predictor import Predictor
from ..monitoring.baseline import baseline_of
from ..project import Project
from ..readers.table import Table
from ..splitting.grouping import group_rows
from ..stages.summary import score_lines
from ..stages.verdict import put_through_gate
from ..tracking.lineage import commit_of, git_tags, log_dataset
from ..tracking.packaging import build_model
from ..tracking.publishing import score_tags
from ..tracking.registry import Registry, open_registry
from ..tracking.runs import RunLog
from ..tracking.standing import Standing, reign
from ..tracking.stored_model import DATA
from ..tracking.version_files import save_evidence
from .comparing import Version, unseen_rows
from .predict import read_to_score
from .source import Source
from .versions import RECALIBRATION_REPORT, announce


def recalibrate(project: Project, source: Source, new_subjects: bool) -> list[str]:
    settings = project.settings
    with open_registry(project) as registry, registry.store.lock(), tempfile.TemporaryDirectory() as scratch:
        parent = registry.require_champion()
        earlier = registry.evidence(parent)
        champion = Version(registry.load(parent), earlier)
        predictor = _predictor(registry, champion, Path(scratch))
        floors, scorer = settings.registry.recall_floor, scorer_of(champion.model.card.metrics)
        named = settings.tune.class_names() | {"register.recall_floor": list(floors)}
        require_classes(named, predictor.contract.classes)
        table, reading = read_to_score(champion.model, source.under(project.settings.data))
        kept, notes = unseen_rows(champion, table, new_subjects)
        kept[list(table.problems)] = False
        features, labels = table.features[kept], np.asarray(pd.Categorical(table.label).codes[kept], int)
        groups = group_rows(features, labels, None if table.group is None else table.group[kept]).codes
        adapted = Recalibration.of(predictor, features, labels, groups, settings)

        notes.append(f"Each row was scored by a copy of {champion} that was recalibrated on the other folds.")
        metrics, report = adapted.metrics(scorer), _report(project, champion, table, kept, adapted, notes)
        evidence = _evidence(earlier, table, kept, adapted)
        tags = _tags(project, registry, parent, evidence, adapted)
        if known := registry.versions(tags["model_id"]):
            number = str(known[-1].version)
        else:
            run = _log(project, registry, tags, source, adapted, metrics, report)
            save_evidence(registry.store, run, evidence)
            storage.save(adapted.predictor, Path(scratch, "model.pkl"))
            build_model(Path(scratch, "new"), Path(scratch, "model.pkl"), report, **_facts(champion, adapted, metrics))
            number = registry.add(Path(scratch, "new"), run, tags | score_tags(metrics))

        def judge(current: str | None) -> gate.Verdict:
            if current != parent:
                return gate.held(f"It adapts version {parent}, which someone has just replaced.")
            alone = gate.fit_to_serve(metrics, floors)
            return gate.contest_of_calibration(adapted.paired(), predictor.contract, scorer) if alone.promote else alone

        put_through_gate(registry, number, report, floors, judge)
        announce(project, registry)
        write_text(project.report(RECALIBRATION_REPORT), registry.restated(number, report))
        state = registry.state()
        standing = Standing.of(registry.version(number), *state)
    said = [*reading, *notes, *score_lines(metrics), f"{'The model is not new. ' * bool(known)}{standing}"]
    return [*said, reign(*state), f"Report: reports/{RECALIBRATION_REPORT}"]


def _predictor(registry: Registry, champion: Version, scratch: Path) -> Predictor:
    """The champion's own copy of the code cannot be recalibrated, so today's code must give the same risks."""
    folder = registry.download(champion.model.version, scratch / "champion")
    sys.path.insert(0, str(folder / "code"))  # for a family of one's own
    try:
        if champion.model.guarded:
            return storage.Versioned(folder / DATA).predictor
    except (AttributeError, ImportError, RegistryError):
        pass
    raise RegistryError(f"An earlier Evenfold made {champion}. Retrain with `evenfold run`, and then recalibrate.")


def _report(
    project: Project, champion: Version, table: Table, kept: np.ndarray, adapted: Recalibration, notes: list[str]
) -> str:
    answers = adapted.answers().set_axis(np.flatnonzero(kept)).reindex(range(len(kept)))
    report = champion.report("Recalibration", project, table, champion.rows(table, answers), kept)
    return replace(report, findings=[], notes=notes, awaits_verdict=True).render()


def _evidence(earlier: Evidence, table: Table, kept: np.ndarray, adapted: Recalibration) -> Evidence:
    """The training rows stay in it, since the new version knows them as well as the champion does."""
    features = adapted.features
    groups = adapted.groups + len(earlier.keys) if table.group is None else group_keys(table.group[kept])
    return replace(
        earlier,
        keys=np.append(earlier.keys, keys_under(adapted.predictor.contract, features)[0]),
        groups=np.append(earlier.groups, groups.astype(earlier.groups.dtype)),
        predictions=earlier.predictions.followed_by(adapted.after),
        rounded=[(way, np.append(keys, rounded_keys(features, way))) for way, keys in earlier.rounded],
        adapted=earlier.adapted + len(features),
    )


def _tags(
    project: Project, registry: Registry, parent: str, evidence: Evidence, adapted: Recalibration
) -> dict[str, str]:
    earlier, tune = registry.version(parent).tags, project.settings.tune
    data_id = joblib.hash((evidence.keys[-len(adapted.labels) :], adapted.labels))[:12]
    made_from = (earlier["model_id"], data_id, project.settings.seed, tune.costs, tune.recall_floor)
    return {
        "model_id": joblib.hash(made_from)[:12],
        "data_id": data_id,
        "search_id": earlier.get("search_id", earlier["model_id"]),
        "recalibrates": parent,
        "rows": str(len(adapted.labels)),
        "commit": commit_of(git_tags(project.root)),
        "safeguards": earlier["safeguards"],
    }


def _log(
    project: Project,
    registry: Registry,
    tags: dict[str, str],
    source: Source,
    adapted: Recalibration,
    metrics: dict[str, Any],
    report: str,
) -> str:
    ids = {key: tags[key] for key in ("model_id", "data_id", "recalibrates")}
    log = RunLog(registry.store, registry.store.experiment_id(registry.name), ids | git_tags(project.root))
    run = log.start(f"recalibration of version {tags['recalibrates']}", "recalibration")
    log.record(run, {"file": source.file.name, "seed": project.settings.seed}, metrics)
    contract = adapted.predictor.contract
    log_dataset(log.store, run, source.file.name, str(source.file), tags["data_id"], contract, adapted.labels)
    log.report(run, report)
    log.end(run)
    return run


def _facts(champion: Version, adapted: Recalibration, metrics: dict[str, Any]) -> dict[str, Any]:
    """Drift is from now on measured against the new population."""
    card, labels = champion.model.card, pd.Categorical.from_codes(adapted.labels, adapted.predictor.contract.classes)
    baseline = baseline_of(adapted.features, adapted.answers()["prediction"], adapted.groups, labels)
    return {"demo": card.demo, "metrics": metrics, "rows": card.rows, "groups": card.groups, "baseline": baseline}
