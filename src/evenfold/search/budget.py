"""How much searching a table gets. The rules read the table's shape, never a clock, so results repeat."""

from dataclasses import dataclass

import numpy as np

from ..config import Preset, TuneSettings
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

# The `work` of a table for which the families state their numbers of trials.
USUAL_WORK = 30_000
FEWEST_TRIALS_SHARE, MOST_TRIALS_SHARE = 0.3, 1.5
# Of a time limit, what the studies may use. The rest is left for the final fits.
SEARCH_SHARE = 0.6


def trial_count(family: Family, settings: TuneSettings, rows: int, columns: int, classes: int) -> int:
    if settings.trials:
        return settings.trials
    work = rows * np.sqrt(columns) * (classes if classes > 2 else 1)
    share = np.clip(USUAL_WORK / work, FEWEST_TRIALS_SHARE, MOST_TRIALS_SHARE)
    return max(1, round(family.trials * PRESETS[settings.preset].trials * share))


def study_seconds(settings: TuneSettings, training_sets: int, workers: int) -> float | None:
    if settings.time_limit is None:
        return None
    studies = training_sets * len(settings.families)
    return settings.time_limit * SEARCH_SHARE * min(workers, studies) / studies


def refit_rows(y: np.ndarray, preset: Preset) -> int:
    effort, counts = PRESETS[preset], np.bincount(y)
    return int(np.minimum(counts, max(effort.search_rows, effort.refit_ratio * counts.min())).sum())
