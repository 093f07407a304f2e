"""How the leading columns are spread within each class, and how they go together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..evaluation.disclosure import large_enough, nameable_levels
from ..models.resampling import thin_large_classes
from ..splitting.folds import Units
from .charts import MOST_LINES, Axis

MOST_ROWS = 20_000
MOST_STRIPS, FEWEST_SPREADS, MOST_SPREADS = 72, 3, 12
MOST_CORRELATED = 24
BINS = 24


@dataclass(frozen=True)
class Spread:
    column: str
    missing: float
    axis: Axis | None
    """For a number. A category has `levels` instead."""
    levels: list[str]
    shares: dict[str, list[float]]
    """For each class that is large enough to show: its rows in each bin or level."""


def spreads(features: pd.DataFrame, units: Units, leading: Sequence[str]) -> list[Spread]:
    rows = thin_large_classes(units.labels, MOST_ROWS, 0)
    labels, groups = units.labels[rows], units.groups[rows]
    classes = {name: labels == label for label, name in enumerate(units.classes)}
    found: list[Spread] = []
    for name in leading:
        column = features[name].iloc[rows]
        present = column.notna().to_numpy()
        shown = {label: own & present for label, own in classes.items() if large_enough(groups[own & present])}
        if not shown or column.nunique() < 2:
            continue
        missing = float(features[name].isna().mean())
        if column.dtype.kind in "fiu":
            axis, bins, count = _binned(column.to_numpy(float), present, list(shown.values()))
            counts = {label: np.bincount(bins[own], minlength=count) for label, own in shown.items()}
            found.append(Spread(name, missing, axis, [], {key: (n / n.max()).tolist() for key, n in counts.items()}))
        elif levels := nameable_levels(column, groups, MOST_LINES):
            shares = {label: [float(level[own].mean()) for level in levels.values()] for label, own in shown.items()}
            found.append(Spread(name, missing, None, list(levels), shares))
        if len(found) >= np.clip(MOST_STRIPS // len(classes) // 3 * 3, FEWEST_SPREADS, MOST_SPREADS):
            break
    return found


def _binned(values: np.ndarray, present: np.ndarray, classes: list[np.ndarray]) -> tuple[Axis, np.ndarray, int]:
    """The extremes go into the end bins: they would squeeze the rest, and each is one person's value."""
    ends = np.array([np.quantile(values[own], [0.02, 0.98]) for own in classes])
    axis = Axis.around("", ends.min(), ends.max())
    places = axis.place(np.where(present, values, axis.ticks[0])).clip(0, 1)
    # Bins narrower than the steps between the values would look like a comb.
    steps = np.diff(np.unique(places[present]))
    count = int(np.clip(round(1 / np.median(steps)), 4, BINS)) if len(steps) else BINS
    return axis, np.minimum(places * count + 1e-9, count - 1).astype(int), count


def correlations(features: pd.DataFrame, leading: Sequence[str]) -> pd.DataFrame:
    """Spearman's, of the leading numeric columns that vary, in the table's order. NaN where two never meet."""
    sample = features.select_dtypes("number").iloc[:: 1 + len(features) // MOST_ROWS]
    varying = set(sample.columns[sample.min() < sample.max()])
    chosen = [name for name in leading if name in varying][:MOST_CORRELATED]
    return sample.loc[:, sample.columns.isin(chosen)].rank().corr()
