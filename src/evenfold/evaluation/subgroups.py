"""The results within each level of a column."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from ..search.scorers import AREAS, BALANCED_ACCURACY, Scorer
from .calibration_line import CalibrationLine
from .curves import drawn_areas
from .disclosure import large_enough, nameable_levels
from .intervals import LEVEL, Bootstrap, Counts, Estimate
from .score import score_of
from .scored import Scored

MOST_LEVELS = 12
FEWEST_ROWS_FOR_A_RECALL = 5


@dataclass(frozen=True)
class Subgroup:
    name: str
    rows: int
    score: Estimate | None
    """Over the classes that it has. An area needs two."""
    lacks_a_class: bool
    recall: dict[str, float]
    prevalence: Estimate
    """This and the rest are of the most urgent class."""
    mean_risk: float
    roc_auc: Estimate | None
    calibration: CalibrationLine | None


def break_down(scored: Scored, column: pd.Series, scorer: Scorer = BALANCED_ACCURACY) -> list[Subgroup]:
    """`column` has a value for each row of the table. Subgroups too small to be anonymous are left out."""
    once = scored.rows[scored.firsts]
    values, groups = column.iloc[once], scored.table_groups[once]
    found = []
    for name, mask in _levels(values, groups):
        if large_enough(groups[mask]):
            found.append(subgroup(scored.take(np.flatnonzero(np.isin(scored.rows, once[mask]))), name, scorer))
    return found


def _levels(values: pd.Series, groups: np.ndarray) -> list[tuple[str, np.ndarray]]:
    missing = values.isna().to_numpy()
    if values.dtype.kind in "fiu" and values.nunique() > MOST_LEVELS:
        levels = _quarters(values.to_numpy(float))
    else:
        levels = nameable_levels(values, groups, MOST_LEVELS)
    rest = ~np.any([missing, *levels.values()], axis=0)
    return [*levels.items(), ("(all others)", rest), ("(missing)", missing)]


def _quarters(values: np.ndarray) -> dict[str, np.ndarray]:
    cuts = sorted({float(f"{cut:.4g}") for cut in np.nanquantile(values, [0.25, 0.5, 0.75])})
    levels = {f"up to {cuts[0]:g}": values <= cuts[0]}
    levels |= {f"over {low:g}, up to {high:g}": (values > low) & (values <= high) for low, high in pairwise(cuts)}
    return levels | {f"over {cuts[-1]:g}": values > cuts[-1]}


def subgroup(scored: Scored, name: str, scorer: Scorer) -> Subgroup:
    """Of all the lines of `scored`."""
    bootstrap, width = scored.bootstrap, len(scored.classes)
    sizes = np.bincount(scored.labels[scored.firsts], minlength=width)
    recall = Counts.of(scored.labels, scored.predictions, width).recall
    shown = {scored.classes[label]: float(recall[label]) for label in np.flatnonzero(sizes >= FEWEST_ROWS_FOR_A_RECALL)}
    truth, risks = scored.labels == width - 1, scored.risks[:, -1]
    ranked = min(sizes[-1], sizes[:-1].sum()) >= FEWEST_ROWS_FOR_A_RECALL
    scorable = scorer.name not in AREAS or np.count_nonzero(sizes) > 1
    return Subgroup(
        name=name,
        rows=len(scored.firsts),
        score=score_of(scorer, bootstrap, scored.predictions, scored.risks) if scorable else None,
        lacks_a_class=not sizes.all(),
        recall=shown,
        prevalence=bootstrap.mean(truth.astype(float)) if 0 < truth.sum() < len(truth) else _exact(truth, bootstrap),
        mean_risk=float(risks.mean()),
        roc_auc=Estimate.of(*(each[0] for each in drawn_areas(bootstrap, risks, width - 1))) if ranked else None,
        calibration=CalibrationLine.of(bootstrap, truth, risks) if ranked else None,
    )


def _exact(truth: np.ndarray, bootstrap: Bootstrap) -> Estimate:
    """Clopper and Pearson's interval for all or none, which no resampling can widen."""
    reach = 1 - ((1 - LEVEL) / 2) ** (1 / bootstrap.weights.shape[1])
    return Estimate(1, 1 - reach, 1) if truth.all() else Estimate(0, 0, reach)
