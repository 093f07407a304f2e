"""What the search's own records say: its course, the settings that mattered, and the ways of handling imbalance."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd

from ..splitting.folds import FINAL

MOST_SETS = 10
# With fewer different settings than this, they all change together and none can be credited.
FEWEST_SETTINGS_TRIED = 6
LOSS, SCORE = "balanced_log_loss", "balanced_accuracy"


@dataclass(frozen=True)
class Search:
    states: Counter[str]
    wins: Counter[str]
    """How many outer training sets each candidate won."""
    history: dict[str, pd.Series]
    """For each family on all the data, the loss of its complete trials, by number from 1."""
    settings: dict[str, pd.Series]
    """For each family, the share of the variation in loss that goes with each setting."""
    imbalance: list[dict[str, Any]]
    shipped: list[dict[str, Any]]
    """The trials that make up the final model, each with its weight."""

    @classmethod
    def of(cls, sets: Mapping[str, Mapping[str, Any]]) -> Self:
        read = {**dict(islice(sets.items(), MOST_SETS)), FINAL: sets[FINAL]}
        trials = pd.DataFrame(
            [
                trial | {"set": name, "way": trial["params"]["imbalance"], "weight": _weight(record, trial)}
                for name, record in read.items()
                for trial in record["trials"]
            ]
        )
        complete = trials[trials["state"] == "complete"]
        final = complete[complete["set"] == FINAL]
        effects = {str(family): setting_effects(own) for family, own in complete.groupby("family", sort=False)}
        return cls(
            Counter(trial["state"] for record in sets.values() for trial in record["trials"]),
            Counter(record["winner"] for name, record in sets.items() if name != FINAL),
            {
                str(family): pd.Series(own[LOSS].to_numpy(float), own["number"] + 1)
                for family, own in final.groupby("family", sort=False)
            },
            {family: shares for family, shares in effects.items() if len(shares)},
            [_way(str(way), own) for way, own in trials.groupby("way", sort=False)],
            final[final["weight"] > 0].sort_values("weight", ascending=False).to_dict("records"),
        )


def setting_effects(trials: pd.DataFrame) -> pd.Series:
    """Omega squared of each setting, in thirds, on the loss's rank within its training set."""
    # The number of trees is picked after each fit, so it follows the loss rather than causes it.
    settings = pd.DataFrame(list(trials["params"]), trials.index).drop(columns="trees", errors="ignore")
    ranks = trials.groupby("set")[LOSS].rank(pct=True)
    ranks -= ranks.groupby(trials["set"]).transform("mean")
    total = (ranks**2).sum()
    if len(settings.astype(str).drop_duplicates()) < FEWEST_SETTINGS_TRIED or not total:
        return pd.Series(dtype=float)
    shares = {}
    for name, values in settings.items():
        levels = np.ceil(3 * values.rank(pct=True)) if values.dtype.kind in "fi" and values.nunique() > 3 else values
        within = ranks.groupby(levels.astype(str), dropna=False)
        if 1 < within.ngroups < len(ranks):
            between = (within.transform("mean") ** 2).sum()
            noise = (total - between) / (len(ranks) - within.ngroups)
            shares[name] = max(0, (between - (within.ngroups - 1) * noise) / (total + noise))
    return pd.Series(shares, dtype=float).sort_values(ascending=False, kind="stable")


def _way(name: str, trials: pd.DataFrame) -> dict[str, Any]:
    complete = trials[trials["state"] == "complete"]
    bests = complete.sort_values(LOSS).groupby(["family", "set"]).head(1)
    return {
        "name": name,
        "trials": len(trials),
        "complete": len(complete),
        "in_winners": int((trials["weight"] > 0).sum()),
        "scores": bests.groupby("family")[SCORE].mean().to_dict(),
    }


def _weight(record: Mapping[str, Any], trial: Mapping[str, Any]) -> float:
    members = record["candidates"][record["winner"]]["members"]
    return sum(m["weight"] for m in members if (m["family"], m["number"]) == (trial["family"], trial["number"]))
