"""How much searching a table gets. The rules read the table's shape, never a clock, so results repeat."""

from dataclasses import dataclass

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


PRESETS: dict[Preset, Effort] = {
    "quick": Effort(trials=0.3, search_rows=2_500, refit_ratio=2, members=3),
    "default": Effort(trials=1, search_rows=6_000, refit_ratio=4, members=4),
    "thorough": Effort(trials=5, search_rows=20_000, refit_ratio=20, members=8),
}

# The `_work` of a table for which the families state their numbers of trials, and how far more work cuts them.
USUAL_WORK = 30_000
FEWEST_TRIALS_SHARE = 0.35
# From this much work, the final fits cost more than the search, and an ensemble gets half the members.
HEAVY_WORK = 500_000
# More rows bear more trees than a study found best on its sample: by the root of their ratio, up to this.
MOST_TREE_GROWTH = 2.5
# SMOTE's search for neighbours is quadratic.
MOST_SMOTE_ROWS = 15_000
# Of a time limit, what the studies may use. The rest is left for the final fits.
SEARCH_SHARE = 0.6


def _work(y: np.ndarray, columns: int) -> float:
    return len(y) * np.sqrt(columns) * (y.max() + 1)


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


def tree_count(found_best: int, search_rows: int, rows: int) -> int:
    return max(1, round(found_best * min(np.sqrt(rows / search_rows), MOST_TREE_GROWTH)))


def study_seconds(settings: TuneSettings, training_sets: int, workers: int) -> float | None:
    if settings.time_limit is None:
        return None
    studies = training_sets * len(settings.families)
    return settings.time_limit * SEARCH_SHARE * min(workers, studies) / studies


def refit_rows(y: np.ndarray, preset: Preset) -> int:
    effort, counts = PRESETS[preset], np.bincount(y)
    return int(np.minimum(counts, max(effort.search_rows, effort.refit_ratio * counts.min())).sum())
