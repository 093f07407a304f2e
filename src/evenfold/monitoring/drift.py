"""Whether new rows still look like the training rows, allowing for how alike one subject's rows are.

Each column is reduced to a few events, such as "at most the median" or "is missing". An event has drifted
when its share has moved both beyond chance and by enough to matter.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

FALSE_ALARMS = 0.01
SMALLEST_SHIFT = 0.15
CUTS = (0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99)
COMMON_LEVELS = 8


@dataclass(frozen=True)
class Shift:
    """A column's most telling event."""

    column: str
    event: str
    before: float
    now: float
    drifted: bool


def baseline_of(features: pd.DataFrame, predictions: pd.Series, groups: np.ndarray) -> dict[str, Any]:
    """`predictions` are class names from the outer folds, indexed by row position."""
    sizes = np.bincount(groups)
    return {
        "group_size": _group_size(sizes),
        "features": {name: _column_baseline(column, groups) for name, column in features.items()},
        "predictions": _column_baseline(predictions, groups[predictions.index]),
    }


def shifts(
    baseline: dict[str, Any], features: pd.DataFrame, predictions: pd.Series, groups: np.ndarray | None
) -> list[Shift]:
    """Without `groups`, the rows are taken to come from subjects with as many rows as in training."""
    rows = len(features)
    sizes = None if groups is None else np.bincount(groups)
    group_size = min(baseline["group_size"], rows) if sizes is None else _group_size(sizes)
    columns = [(str(name), column, baseline["features"][name]) for name, column in features.items()]
    columns.append(("predicted class", predictions, baseline["predictions"]))
    level = FALSE_ALARMS / sum(len(known["shares"]) for *_, known in columns)
    return [_shift(name, column, known, group_size, level) for name, column, known in columns]


def _events(column: pd.Series, known: dict[str, Any]) -> dict[str, np.ndarray]:
    events = {"missing": column.isna().to_numpy()}
    if "cuts" in known:
        return events | {f"at most {cut:.10g}": (column <= cut).to_numpy() for cut in known["cuts"]}
    events |= {f"is '{level}'": (column == level).to_numpy() for level in known["levels"]}
    return events | {"a rare or new level": ~np.any(list(events.values()), axis=0)}


def _column_baseline(column: pd.Series, groups: np.ndarray) -> dict[str, Any]:
    known: dict[str, Any]
    if pd.api.types.is_numeric_dtype(column):
        known = {"cuts": column.quantile(CUTS, interpolation="lower").dropna().unique().tolist()}
    else:
        counts = column.value_counts().head(COMMON_LEVELS)
        known = {"levels": counts.index[counts >= 5].tolist()}
    events, sizes = _events(column, known).values(), np.bincount(groups)
    alike = np.array([_likeness(event, groups, sizes) for event in events])
    independent = _independent_rows(len(groups), _group_size(sizes), alike)
    shares = [float(event.mean()) for event in events]
    return known | {"shares": shares, "likeness": alike.tolist(), "independent_rows": independent.tolist()}


def _likeness(event: np.ndarray, groups: np.ndarray, sizes: np.ndarray) -> float:
    """The correlation of an event between two rows of one group; 1, the cautious value, where it cannot be told."""
    pairs, centred = sizes @ (sizes - 1), event - event.mean()
    if not pairs or not centred.any():
        return 1.0
    totals = np.bincount(groups, centred)
    return float(np.clip((totals @ totals - centred @ centred) / pairs / centred.var(), 0, 1))


def _group_size(sizes: np.ndarray) -> float:
    """The size of a random row's group."""
    return float(sizes @ sizes / sizes.sum())


def _independent_rows(rows: int, group_size: float, likeness: np.ndarray) -> np.ndarray:
    return rows / (1 + (group_size - 1) * likeness)


def _shift(name: str, column: pd.Series, known: dict[str, Any], group_size: float, level: float) -> Shift:
    from scipy.special import chdtrc, xlogy

    events = _events(column, known)
    shares = np.array([known["shares"], [event.mean() for event in events.values()]])
    rows = np.array(
        [known["independent_rows"], _independent_rows(len(column), group_size, np.array(known["likeness"]))]
    )
    # A likelihood-ratio test of two shares, on as many independent rows as each side is worth.
    pooled = np.clip((shares * rows).sum(axis=0) / rows.sum(axis=0), 1e-12, 1 - 1e-12)
    ratios = xlogy(shares, shares / pooled) + xlogy(1 - shares, (1 - shares) / (1 - pooled))
    chance = chdtrc(1, np.maximum(2 * (rows * ratios).sum(axis=0), 0))
    moved = np.abs(shares[1] - shares[0])
    drifted = (chance < level) & (moved >= SMALLEST_SHIFT)
    worst = int(np.argmax(moved + drifted))
    return Shift(name, list(events)[worst], float(shares[0, worst]), float(shares[1, worst]), bool(drifted[worst]))
