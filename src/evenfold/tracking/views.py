"""Saved views for the MLflow UI, whose own start page is about language models and whose list shows no score."""

import json
from typing import Any

from ..search.scorers import SCORERS
from .registry import Registry

INNER_LOSS, OUTER_SCORE = "metrics.`inner_loss`", "metrics.`outer_score`"


def save_views(registry: Registry, number: str | None = None) -> dict[str, str]:
    """Each view's title and path. Those of one search show version `number`, or else the champion or the latest."""
    client, versions = registry.store.client, registry.versions()
    if not (experiment := client.get_experiment_by_name(registry.name)):
        return {}
    shown = ["tags.`standing`", "metrics.`balanced_accuracy`", "metrics.`log_loss`", "tags.`verdict`"]
    views = {"Compare versions": _view("tags.standing != ''", shown, "attributes.`end_time`")}
    if versions:
        version = registry.version(number or registry.champion() or str(versions[-1].version))
        search = f"tags.model_id = '{version.tags.get('search_id') or version.tags.get('model_id')}'"
        scorer = SCORERS[version.tags.get("metric", "balanced_accuracy")]
        inner = f"metrics.`inner_{scorer.name}`"
        views[f"Compare families in version {version.version}"] = _view(
            f"{search} AND tags.kind = 'candidate'", [OUTER_SCORE, inner], OUTER_SCORE, ascending=scorer.sign < 0
        )
        # A pruned trial has no score, and parallel coordinates would draw it above the best.
        trials = f"{search} AND tags.kind = 'trial' AND tags.training_set = 'final' AND tags.state = 'complete'"
        shown = [INNER_LOSS, inner, "params.`family`", "params.`imbalance`"]
        views[f"Finished trials of version {version.version}"] = _view(trials, shown, INNER_LOSS, ascending=True)
    page, paths = f"/#/experiments/{experiment.experiment_id}/runs?workflowType=machine_learning", {}
    for title, state in views.items():
        key = title.lower().replace(" ", "-")
        client.set_experiment_tag(experiment.experiment_id, f"mlflow.sharedViewState.{key}", json.dumps(state))
        paths[title] = f"{page}&viewStateShareKey={key}"
    return paths


def _view(runs: str, columns: list[str], order: str, ascending: bool = False) -> dict[str, Any]:
    """In any order but that of their start, the UI lists runs flat rather than under their parents."""
    return {"searchFilter": runs, "selectedColumns": columns, "orderByKey": order, "orderByAsc": ascending}
