"""Saved views for the MLflow UI, whose own start page is about language models and whose list shows no score."""

import json

from .store import Store

VIEWS = {
    "versions": (
        "tags.kind = 'search'",
        ["metrics.`balanced_accuracy`", "metrics.`log_loss`", "params.`tune.preset`", "tags.`data_id`"],
    ),
    "families": (
        "tags.kind = 'study' AND tags.training_set = 'final'",
        ["metrics.`inner_balanced_accuracy`", "metrics.`inner_balanced_log_loss`", "params.`imbalance`"],
    ),
}


def save_views(store: Store, name: str) -> dict[str, str]:
    """The path of each view of this experiment, if it exists."""
    if not (experiment := store.client.get_experiment_by_name(name)):
        return {}
    for view, (runs, columns) in VIEWS.items():
        state = json.dumps({"searchFilter": runs, "selectedColumns": columns})
        store.client.set_experiment_tag(experiment.experiment_id, f"mlflow.sharedViewState.{view}", state)
    page = f"/#/experiments/{experiment.experiment_id}/runs?workflowType=machine_learning"
    return {view: f"{page}&viewStateShareKey={view}" for view in VIEWS}
