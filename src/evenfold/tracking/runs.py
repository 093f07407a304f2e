"""Runs in MLflow: a search, under it each candidate and training set, under that each study, then each trial."""

import itertools
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from mlflow.entities import Metric, Param

from ..search.scorers import SCORERS
from .store import Store

STATUS = {"complete": "FINISHED", "pruned": "KILLED", "failed": "FAILED"}


@dataclass(frozen=True)
class RunLog:
    """Writes runs that share an experiment and some tags."""

    store: Store
    experiment_id: str
    tags: Mapping[str, str]

    def start(self, name: str, kind: str, parent: str | None = None, at: float | None = None, **tags: Any) -> str:
        lineage = {"mlflow.parentRunId": parent} if parent else {}
        started = _milliseconds(at) if at else None
        all_tags = {**self.tags, **lineage, "kind": kind, **{key: value for key, value in tags.items() if value}}
        return self.store.client.create_run(self.experiment_id, started, all_tags, name).info.run_id

    def record(self, run: str, params: Mapping[str, Any], metrics: Mapping[str, Any], curves: Any = None) -> None:
        """Nested keys are joined with dots, and only numbers are metrics. `curves` holds a value for each step."""
        now = _milliseconds(time.time())
        points = [Metric(key, float(value), now, 0) for key, value in _flatten(metrics) if isinstance(value, Real)]
        points += [Metric(key, y, now, x) for key, line in _flatten(curves or {}) for x, y in enumerate(line)]
        self.store.client.log_batch(run, points, [Param(key, str(value)) for key, value in _flatten(params)])

    def report(self, run: str, html: str) -> None:
        self.store.artifacts_of_run(run).write({"report.html": html})

    def end(self, run: str, status: str = "FINISHED", at: float | None = None) -> None:
        self.store.client.set_terminated(run, status, _milliseconds(at) if at else None)

    def finished(self, kind: str, **tags: str) -> str | None:
        """The latest run of this kind with these tags that was logged to its end."""
        terms = [f"tags.{key} = '{value}'" for key, value in {"kind": kind, **tags}.items()]
        query = " AND ".join([*terms, "status = 'FINISHED'"])
        found = self.store.client.search_runs([self.experiment_id], query, max_results=1)
        return found[0].info.run_id if found else None


def log_search(
    log: RunLog,
    name: str,
    search: dict[str, Any],
    settings: dict[str, Any],
    scores: dict[str, Any],
    leaderboard: dict[str, float],
) -> str:
    """`scores` holds each training set's metrics on its test rows. The run is left open for its dataset."""
    trials = [trial for record in search["sets"].values() for trial in record["trials"]]
    # A search that was cut off while it was being logged is hidden, rather than shown twice.
    query = f"tags.model_id = '{search['model_id']}' AND status = 'RUNNING' AND tags.kind = 'search'"
    for broken in log.store.client.search_runs([log.experiment_id], query):
        _delete_tree(log, broken.info.run_id)
    top = log.start(name, "search", at=min(trial["started"] for trial in trials))
    log.record(top, settings, {})
    for set_name, record in search["sets"].items():
        _log_set(log, top, set_name, record, scores.get(set_name, {}))
    for candidate, score in leaderboard.items():
        run, inner = log.start(candidate, "candidate", top), search["sets"]["final"]["candidates"].get(candidate)
        log.record(run, {"candidate": candidate}, {"outer_score": score} | (_inner(inner) if inner else {}))
        log.end(run)
    return top


def _log_set(log: RunLog, parent: str, name: str, record: dict[str, Any], scores: dict[str, Any]) -> None:
    started, ended = _span(record["trials"])
    run = log.start(name, "training set", parent, started, training_set=name)
    winner = record["candidates"][record["winner"]]
    members = ", ".join(f"{one['weight']:.2f} {one['family']} #{one['number']}" for one in winner["members"])
    params = {"winner": record["winner"], "members": members, "rows": record["rows"]}
    log.record(run, params, _inner(winner) | scores, record["curves"])
    for family, found in itertools.groupby(record["trials"], lambda trial: trial["family"]):
        _log_study(log, run, name, family, list(found))
    log.end(run, at=ended)


def _log_study(log: RunLog, parent: str, set_name: str, family: str, trials: list[dict[str, Any]]) -> None:
    (started, ended), tags = _span(trials), {"training_set": set_name, "family": family}
    study = log.start(f"{family}, {set_name}", "study", parent, started, **tags)
    complete = [trial for trial in trials if trial["state"] == "complete"]
    if complete:
        best = min(complete, key=lambda trial: trial["loss"])
        log.record(study, {"family": family, **best["params"]}, _inner(best) | {"trials": len(trials)})
    for trial in trials:
        name = f"{family} #{trial['number']}, {set_name}"
        run = log.start(name, "trial", study, trial["started"], state=trial["state"], error=trial["error"], **tags)
        log.record(run, {"family": family, **trial["params"]}, _inner(trial) | {"seconds": trial["seconds"]})
        log.end(run, STATUS[trial["state"]], trial["started"] + trial["seconds"])
    log.end(study, "FINISHED" if complete else "FAILED", ended)


def _delete_tree(log: RunLog, run: str) -> None:
    while children := log.store.client.search_runs([log.experiment_id], f"tags.mlflow.parentRunId = '{run}'"):
        for child in children:
            if child.data.tags["kind"] == "trial":
                log.store.client.delete_run(child.info.run_id)
            else:
                _delete_tree(log, child.info.run_id)
    log.store.client.delete_run(run)


def _inner(record: dict[str, Any]) -> dict[str, Any]:
    return {f"inner_{key}": record[key] for key in ("loss", "balanced_log_loss", *SCORERS) if key in record}


def _span(trials: list[dict[str, Any]]) -> tuple[float, float]:
    return min(trial["started"] for trial in trials), max(trial["started"] + trial["seconds"] for trial in trials)


def _milliseconds(seconds: float) -> int:
    return int(seconds * 1000)


def _flatten(content: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in content.items():
        name = prefix + _allowed(key)
        yield from _flatten(value, f"{name}.") if isinstance(value, Mapping) else [(name, value)]


def _allowed(key: str) -> str:
    """MLflow refuses most punctuation in names. Spelling it out keeps "<30" and ">30" apart."""
    words = {"<": "lt", ">": "gt", "=": "eq", "+": "plus"}
    return re.sub(r"[^\w. -]", lambda found: f"_{words.get(found[0], f'{ord(found[0]):x}')}_", key)[:100]
