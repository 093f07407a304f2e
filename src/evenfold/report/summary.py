"""Everything that the report shows, worked out from what the earlier stages left."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..config import Settings
from ..data.contract import Contract
from ..evaluation.comparisons import Standing
from ..evaluation.metrics import Decisions, Performance, mean_cost
from ..evaluation.scored import Scored
from ..evaluation.subgroups import break_down
from ..models.predictor import Predictor
from ..splitting.folds import FINAL, Units
from . import charts
from .columns import correlations, spreads
from .importance import Importance
from .plan import folds_of
from .privacy import without_cells
from .row_split import split_both_ways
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
    versions: Mapping[str, str]


def summarise(
    run: Run, scored: Scored, performance: Performance, holdout: Performance | None, standings: list[Standing]
) -> dict[str, Any]:
    contract, final = run.contract, run.search["sets"][FINAL]
    units = Units(scored.table_labels, scored.table_groups, scored.classes)
    trained = np.flatnonzero(run.plan[FINAL] >= 0)
    importance, search = Importance.measure(scored, run.features, run.models), Search.of(run.search["sets"])
    leading, names = list(importance.permutation.index), _names_in(contract)
    named = run.split["grouping"] == "named"
    return {
        "run": run,
        "contract": contract,
        "classes": scored.classes,
        "noun": contract.group.noun if named and contract.group else "group",
        "named": named,
        "titles": {feature.name: feature for feature in contract.features},
        "notes": without_cells(run.account["notes"], names),
        "findings": without_cells(run.account["findings"], names),
        "class_rows": np.bincount(units.labels).tolist(),
        "class_groups": units.groups_in_class().tolist(),
        "trained_groups": len(pd.unique(units.groups[trained])),
        "scored": scored,
        "tested_groups": len(pd.unique(scored.groups)),
        "thin": [name for name, n in zip(scored.classes, scored.bootstrap.groups, strict=True) if n < FEW_GROUPS],
        "performance": performance,
        "suspicious": performance.overall["balanced_accuracy"].value >= SUSPICIOUSLY_GOOD,
        "misses": _misses(performance, scored.classes),
        "holdout": holdout,
        "rule": _rule(run.settings, scored, performance),
        "ranking_panels": charts.ranking_panels(performance.curves),
        "risk_panels": charts.risk_panels(performance.curves),
        "subgroups": {name: break_down(scored, column) for name, column in run.subgroups.items()},
        "spreads": spreads(run.features, units, leading),
        "correlations": correlations(run.features, leading),
        "folds": folds_of(run.plan, units, scored),
        "row_split": split_both_ways(contract, run.features, units, trained, scored.seed),
        "standings": standings,
        "final": final,
        "search": search,
        "history_panels": charts.history_panels(search.history, final["curves"]),
        "importance": importance,
    }


def _misses(performance: Performance, classes: list[str]) -> list[dict[str, Any]]:
    """Of many classes, those that are missed most. Of a few, all, with the most urgent first."""
    misses: list[dict[str, Any]] = []
    for label, name in reversed(list(enumerate(classes))):
        wrong = performance.confusion[label] * (np.arange(len(classes)) != label)
        taken_for = {classes[at]: int(wrong[at]) for at in np.argsort(-wrong, kind="stable")[:2] if wrong[at]}
        rows = int(performance.confusion[label].sum())
        misses.append({"name": name, "rows": rows, "missed": int(wrong.sum()), "taken_for": taken_for})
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


def _names_in(contract: Contract) -> list[str]:
    names = [name for role in (contract.label, contract.group) if role for name in (role.column, *role.aliases)]
    names += [name for feature in contract.features for name in (feature.name, *feature.aliases)]
    names += [name for label, others in contract.label.classes.items() for name in (label, *others)]
    return [*names, *contract.ids, *contract.never]
