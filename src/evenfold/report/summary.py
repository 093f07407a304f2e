"""Everything that the report shows, worked out from what the earlier stages left."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..config import Settings
from ..data.contract import Contract
from ..evaluation.existing import beside_existing
from ..evaluation.headline import stated_scores
from ..evaluation.metrics import Decisions, Performance, mean_cost
from ..evaluation.results import Results
from ..evaluation.scored import Scored
from ..evaluation.subgroups import break_down
from ..models.predictor import Predictor
from ..splitting.folds import FINAL, Units
from . import charts
from .coefficients import coefficients_of
from .columns import correlations, spreads
from .importance import Importance
from .plan import folds_of
from .row_split import split_both_ways
from .safeguards import as_columns_go_missing, rules_fired
from .trials import Search

SUSPICIOUSLY_GOOD = 0.98
FEW_GROUPS = 20
MISSES_NAMED = 3


@dataclass(frozen=True)
class Run:
    """What the earlier stages wrote. See `stages.outputs`."""

    settings: Settings
    contract: Contract
    features: pd.DataFrame
    subgroups: pd.DataFrame
    account: Mapping[str, Any]
    plan: pd.DataFrame
    split: Mapping[str, Any]
    search: Mapping[str, Any]
    models: Mapping[str, Predictor]
    final_model: Predictor
    versions: Mapping[str, str]


def summarise(run: Run, results: Results) -> dict[str, Any]:
    scored, performance, scorer, settings = results.outer, results.performance, results.scorer, run.settings.evaluate
    contract, final = run.contract, run.search["sets"][FINAL]
    units = Units(scored.table_labels, scored.table_groups, scored.classes)
    trained = np.flatnonzero(run.plan[FINAL] >= 0)
    importance, search = (
        Importance.measure(scored, run.features, run.models),
        Search.of(run.search["sets"], scorer.name),
    )
    leading = list(importance.permutation.index)
    named = run.split["grouping"] == "named"
    return {
        "run": run,
        "contract": contract,
        "classes": scored.classes,
        "noun": contract.group.noun if named and contract.group else "group",
        "named": named,
        "titles": {feature.name: feature for feature in contract.features},
        "notes": run.account["notes"],
        "findings": run.account["findings"],
        "class_rows": np.bincount(units.labels).tolist(),
        "class_groups": units.groups_in_class().tolist(),
        "trained_groups": len(pd.unique(units.groups[trained])),
        "scored": scored,
        "tested_groups": len(pd.unique(scored.groups)),
        "thin": [name for name, n in zip(scored.classes, scored.bootstrap.groups, strict=True) if n < FEW_GROUPS],
        "performance": performance,
        "suspicious": performance.overall["balanced_accuracy"].value >= SUSPICIOUSLY_GOOD,
        "misses": _misses(performance, scored.classes),
        "results": results,
        "scorer": scorer,
        "stated": stated_scores(results.numbers()),
        "holdout": results.holdout and results.holdout[0],
        "shift_panels": {
            scheme: charts.shift_panel(shifted.parts, scorer) for scheme, shifted in results.shifted.items()
        },
        "fired": rules_fired(contract, scored),
        "emptied": as_columns_go_missing(scored, run.features, run.models, leading),
        "existing": [beside_existing(scored, run.subgroups[name], contract.label) for name in settings.compare],
        "coefficients": coefficients_of(run.final_model),
        "rule": _rule(run.settings, scored, performance),
        "ranking_panels": charts.ranking_panels(performance.curves),
        "risk_panels": charts.risk_panels(performance.curves),
        "subgroups": {name: break_down(scored, run.subgroups[name], scorer) for name in settings.subgroups},
        "spreads": spreads(run.features, units, leading),
        "correlations": correlations(run.features, leading),
        "folds": folds_of(run.plan, units, scored),
        "row_split": split_both_ways(contract, run.features, units, trained, scored.seed),
        "final": final,
        "search": search,
        "history_panels": charts.history_panels(search.history, final["curves"], scorer),
        "importance": importance,
    }


def _misses(performance: Performance, classes: list[str]) -> list[dict[str, Any]]:
    """Of many classes, those that are missed most. Of a few, all, with the most urgent first."""
    misses: list[dict[str, Any]] = []
    for label, name in reversed(list(enumerate(classes))):
        wrong = performance.confusion[label] * (np.arange(len(classes)) != label)
        taken_for = {classes[at]: int(wrong[at]) for at in np.argsort(-wrong, kind="stable")[:2] if wrong[at]}
        unassessed = int(performance.not_assessed[label])
        counts = {"rows": int(performance.confusion[label].sum()) + unassessed, "missed": int(wrong.sum()) + unassessed}
        misses.append({"name": name, **counts, "taken_for": taken_for, "not_assessed": unassessed})
    if len(misses) <= MISSES_NAMED + 1:
        return misses
    return sorted(misses, key=lambda miss: -miss["missed"] / miss["rows"])[:MISSES_NAMED]


def _rule(settings: Settings, scored: Scored, performance: Performance) -> dict[str, Any] | None:
    """What the user's costs or floor did, beside the default rule on the same probabilities."""
    costs = settings.tune.costs
    if not costs and not settings.tune.recall_floor:
        return None
    both = scored.balanced_predictions, scored.predictions
    return {
        "sides": [Decisions.of(scored, scored.balanced_predictions), performance],
        "costs": [mean_cost(scored, predictions, costs) for predictions in both] if costs else None,
    }
