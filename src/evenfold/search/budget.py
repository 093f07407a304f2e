"""How much searching a table gets. The rules read the table's shape, never a clock, so results repeat."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from ..config import Imbalance, Preset, TuneSettings
from ..models.families import Family


@dataclass(frozen=True)
class Effort:
    trials: float
    """Multiplies each family's own number of trials."""
    search_rows: int
    """Studies see at most this many rows; the large classes are thinned to get there."""
    refit_ratio: int
    """In the final fits, no class is more than this many times the rarest (but see `search_rows`)."""
    members: int
    leaders: int = 0
    """If set, all families first get the default's trials, and only this many of the best go on to the rest."""


PRESETS: dict[Preset, Effort] = {
    "quick": Effort(trials=0.3, search_rows=2_500, refit_ratio=2, members=3),
    "default": Effort(trials=1, search_rows=6_000, refit_ratio=4, members=4),
    "thorough": Effort(trials=5, search_rows=20_000, refit_ratio=20, members=8, leaders=3),
}

# The `_work` of a table for which the families state their numbers of trials, and how far more work cuts them.
USUAL_WORK = 30_000
FEWEST_TRIALS_SHARE = 0.35
# From this much work, the final fits cost more than the search, and an ensemble gets half the members.
HEAVY_WORK = 500_000
# More rows bear more trees and leaves than a study found best on its sample: by these powers of their ratio.
GROWTH, MOST_RATIO = {"trees": 0.5, "num_leaves": 0.75}, 6.25
# SMOTE's search for neighbours is quadratic.
MOST_SMOTE_ROWS = 15_000
# Of a time limit, what the studies may use. The rest is left for the final fits.
SEARCH_SHARE = 0.6


def _work(y: np.ndarray, columns: int) -> float:
    return len(y) * np.sqrt(columns) * (y.max() + 1)


def leader_count(settings: TuneSettings) -> int:
    """0 for a search in one round. Trials or seconds that the user has set are for every family."""
    leaders = PRESETS[settings.preset].leaders
    return leaders if leaders < len(settings.families) and not (settings.trials or settings.time_limit) else 0


def trial_count(family: Family, settings: TuneSettings, y: np.ndarray, columns: int) -> int:
    share = np.clip(USUAL_WORK / _work(y, columns), FEWEST_TRIALS_SHARE, 1)
    return settings.trials or max(1, round(family.trials * PRESETS[settings.preset].trials * share))


def member_count(preset: Preset, y: np.ndarray, columns: int) -> int:
    members = PRESETS[preset].members
    return members if _work(y, columns) < HEAVY_WORK else max(2, members // 2)


def imbalance_choices(settings: TuneSettings, y: np.ndarray) -> tuple[Imbalance, ...]:
    """SMOTE is left out where its final fit could not use the rows that the others get, unless it stands alone."""
    others = tuple(choice for choice in settings.imbalance if choice != "smote")
    return others if others and refit_rows(y, settings.preset) > MOST_SMOTE_ROWS else settings.imbalance


def grown(params: Mapping[str, Any], ratio: float, fixed: Container[str] = ()) -> dict[str, Any]:
    """The hyperparameters for `ratio` times the rows that they suit, apart from those that the user has fixed."""
    powers = {name: power for name, power in GROWTH.items() if name in params and name not in fixed}
    return {**params, **{name: ceil(params[name] * min(ratio, MOST_RATIO) ** power) for name, power in powers.items()}}


def study_seconds(settings: TuneSettings, training_sets: int, workers: int) -> float | None:
    if settings.time_limit is None:
        return None
    studies = training_sets * len(settings.families)
    return settings.time_limit * SEARCH_SHARE * min(workers, studies) / studies


def refit_rows(y: np.ndarray, preset: Preset) -> int:
    effort, counts = PRESETS[preset], np.bincount(y)
    return int(np.minimum(counts, max(effort.search_rows, effort.refit_ratio * counts.min())).sum())
