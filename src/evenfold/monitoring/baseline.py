"""What a model's card keeps of its training rows. Each column is reduced to a few events, such as "is missing".

The keys are a stored format. Release 0.2.0 wrote no `misses`.
"""

from typing import Any

import numpy as np
import pandas as pd

from ..data.letter_case import in_known_case, respelt
from ..models.encoding import common_levels
from .shares import Share, design_effect, group_size, intraclass_correlation

CUTS = (0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99)
MOST_LEVELS = 8
MISSING = "missing"


def baseline_of(
    features: pd.DataFrame, predictions: pd.Series, groups: np.ndarray, labels: pd.Categorical | None = None
) -> dict[str, Any]:
    """`predictions` are class names from the outer folds, missing where not assessed, and indexed by row position."""
    tested = groups[predictions.index]
    classes = {"levels": predictions.value_counts().index.tolist()}
    baseline = {
        "group_size": group_size(groups),
        "features": {name: _measured(column, _outline(column, groups), groups) for name, column in features.items()},
        "predictions": _measured(predictions, classes, tested),
    }
    if labels is not None:
        truth = np.asarray(labels)[predictions.index]
        missed = (predictions != truth).to_numpy()
        baseline["misses"] = {
            name: _clustering(missed[truth == name], tested[truth == name]) for name in np.unique(truth)
        }
    return baseline


def events_of(column: pd.Series, known: dict[str, Any]) -> dict[str, np.ndarray]:
    events = {MISSING: column.isna().to_numpy()}
    if "cuts" in known:
        values = column.to_numpy(float)
        return events | {f"at most {cut:.10g}": values <= cut for cut in known["cuts"]}
    levels = pd.Categorical(column)
    levels = respelt(levels, in_known_case(levels.categories, known["levels"]))
    events |= {f"is '{level}'": np.asarray(levels == level) for level in known["levels"]}
    return events | {"a rare or new level": ~np.any(list(events.values()), axis=0)}


def shares_of(known: dict[str, Any], size: float) -> list[Share]:
    """In the order of `events_of`."""
    stored = zip(known["shares"], known["likeness"], known["independent_rows"], strict=True)
    return [Share.of(*each, size) for each in stored]


def _outline(column: pd.Series, groups: np.ndarray) -> dict[str, Any]:
    if pd.api.types.is_numeric_dtype(column):
        return {"cuts": column.quantile(CUTS, interpolation="lower").dropna().unique().tolist()}
    return {"levels": [level for level in common_levels(column, groups) if level is not None][:MOST_LEVELS]}


def _measured(column: pd.Series, outline: dict[str, Any], groups: np.ndarray) -> dict[str, Any]:
    events = events_of(column, outline).values()
    clustering = pd.DataFrame(_clustering(event, groups) for event in events).drop(columns="group_size")
    return outline | {"shares": [float(event.mean()) for event in events]} | clustering.to_dict("list")


def _clustering(event: np.ndarray, groups: np.ndarray) -> dict[str, float]:
    size, correlation = group_size(groups), intraclass_correlation(event, groups)
    rows = len(groups) / design_effect(size, correlation)
    return {"group_size": size, "likeness": correlation, "independent_rows": rows}
