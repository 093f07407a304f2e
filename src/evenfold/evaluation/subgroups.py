"""The results within each level of a column."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from .disclosure import common_levels, large_enough
from .intervals import Bootstrap, Counts, Estimate
from .scored import Scored

MOST_LEVELS = 12
FEWEST_ROWS_FOR_A_RECALL = 5


@dataclass(frozen=True)
class Subgroup:
    name: str
    rows: int
    score: Estimate
    """Balanced accuracy, over the classes that it has."""
    lacks_a_class: bool
    recall: dict[str, float]


def break_down(scored: Scored, column: pd.Series) -> list[Subgroup]:
    """`column` has a value for each row of the table. Subgroups too small to be anonymous are left out."""
    once = scored.rows[scored.firsts]
    values, groups = column.iloc[once], scored.table_groups[once]
    found = []
    for name, mask in _levels(values, groups):
        if large_enough(groups[mask]):
            found.append(_subgroup(scored, name, once[mask]))
    return found


def _levels(values: pd.Series, groups: np.ndarray) -> list[tuple[str, np.ndarray]]:
    missing = values.isna().to_numpy()
    if values.dtype.kind in "fiu" and values.nunique() > MOST_LEVELS:
        levels = _quarters(values.to_numpy(float))
    else:
        levels = common_levels(values, groups, MOST_LEVELS)
    rest = ~np.any([missing, *levels.values()], axis=0)
    return [*levels.items(), ("(all others)", rest), ("(missing)", missing)]


def _quarters(values: np.ndarray) -> dict[str, np.ndarray]:
    cuts = sorted({float(f"{cut:.4g}") for cut in np.nanquantile(values, [0.25, 0.5, 0.75])})
    levels = {f"up to {cuts[0]:g}": values <= cuts[0]}
    levels |= {f"over {low:g}, up to {high:g}": (values > low) & (values <= high) for low, high in pairwise(cuts)}
    return levels | {f"over {cuts[-1]:g}": values > cuts[-1]}


def _subgroup(scored: Scored, name: str, rows: np.ndarray) -> Subgroup:
    lines, width = np.isin(scored.rows, rows), len(scored.classes)
    labels, predictions = scored.labels[lines], scored.predictions[lines]
    score = Bootstrap(labels, scored.groups[lines], width, scored.draws, scored.seed).balanced_accuracy(predictions)
    sizes, recall = (
        np.bincount(scored.table_labels[rows], minlength=width),
        Counts.of(labels, predictions, width).recall,
    )
    shown = {scored.classes[label]: float(recall[label]) for label in np.flatnonzero(sizes >= FEWEST_ROWS_FOR_A_RECALL)}
    return Subgroup(name, len(rows), score, not sizes.all(), shown)
