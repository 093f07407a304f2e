"""What the search's records say: its course, the hyperparameters that mattered, and how imbalance was handled."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import pandas as pd

from ..search.importance import hyperparameter_importances
from ..splitting.folds import FINAL, scheme_of

MOST_SETS = 10
# With fewer different combinations than this, they all change together and none can be credited.
FEWEST_TRIED = 6
LOSS = "loss"


@dataclass(frozen=True)
class Search:
    states: Counter[str]
    wins: Counter[str]
    """How many outer training sets each candidate won."""
    history: dict[str, pd.Series]
    """For each family on all the data, the loss of its complete trials, by number from 1."""
    importances: dict[str, pd.Series]
    """For each family, each hyperparameter's share of the variation in loss."""
    imbalance: list[dict[str, Any]]
    shipped: list[dict[str, Any]]
    """The trials that make up the final model, each with its weight."""

    @classmethod
    def of(cls, sets: Mapping[str, Mapping[str, Any]], metric: str = "balanced_accuracy") -> Self:
        outer = {name: record for name, record in sets.items() if name != FINAL and not scheme_of(name)}
        read = {**dict(islice(outer.items(), MOST_SETS)), FINAL: sets[FINAL]}
        trials = pd.DataFrame(
            [
                trial | {"set": name, "way": trial["params"]["imbalance"], "weight": _weight(record, trial)}
                for name, record in read.items()
                for trial in record["trials"]
            ]
        )
        complete = trials[trials["state"] == "complete"]
        final = complete[complete["set"] == FINAL]
        effects = {str(family): _importances(own) for family, own in complete.groupby("family", sort=False)}
        return cls(
            Counter(trial["state"] for record in sets.values() for trial in record["trials"]),
            Counter(record["winner"] for record in outer.values()),
            {
                str(family): pd.Series(own[LOSS].to_numpy(float), own["number"] + 1)
                for family, own in final.groupby("family", sort=False)
            },
            {family: shares for family, shares in effects.items() if len(shares)},
            [_way(str(way), own, metric) for way, own in trials.groupby("way", sort=False)],
            final[final["weight"] > 0].sort_values("weight", ascending=False).to_dict("records"),
        )


def _importances(trials: pd.DataFrame) -> pd.Series:
    """For the loss's rank within its training set, since each set has its own level of loss."""
    # The number of trees is picked after each fit, so it follows the loss rather than causes it.
    params = pd.DataFrame(list(trials["params"])).drop(columns="trees", errors="ignore")
    if len(params.astype(str).drop_duplicates()) < FEWEST_TRIED:
        return pd.Series(dtype=float)
    return pd.Series(hyperparameter_importances(params, trials.groupby("set")[LOSS].rank(pct=True)), dtype=float)


def _way(name: str, trials: pd.DataFrame, metric: str) -> dict[str, Any]:
    complete = trials[trials["state"] == "complete"]
    bests = complete.sort_values(LOSS).groupby(["family", "set"]).head(1)
    return {
        "name": name,
        "trials": len(trials),
        "complete": len(complete),
        "in_winners": int((trials["weight"] > 0).sum()),
        "scores": bests.groupby("family")[metric].mean().to_dict(),
    }


def _weight(record: Mapping[str, Any], trial: Mapping[str, Any]) -> float:
    members = record["candidates"][record["winner"]]["members"]
    return sum(m["weight"] for m in members if (m["family"], m["number"]) == (trial["family"], trial["number"]))
