"""What the safeguards did on the outer folds, and what happens as the leading columns go missing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.contract import Contract, Rule
from ..evaluation.scored import Scored
from ..models.assessment import NOT_ASSESSED
from ..models.encoding import columns_of
from ..models.predictor import Predictor
from ..models.resampling import thin_large_classes
from ..search.scorers import ratio

EMPTIED = (0, 1, 2, 4)
# Each emptied row is scored once for every imputation.
MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 300, 60, 15_000


@dataclass(frozen=True)
class Fired:
    rule: Rule
    by_class: list[int]
    """The tested rows of each true class that met the rule."""


@dataclass(frozen=True)
class Emptied:
    """Each array has a share of the rows of each true class."""

    columns: Sequence[str]
    rows: int
    recall: np.ndarray
    not_assessed: np.ndarray
    least_urgent: np.ndarray


def rules_fired(contract: Contract, scored: Scored) -> list[Fired]:
    labels, fired = scored.labels[scored.firsts], scored.fired[scored.firsts].T
    counts = (np.bincount(labels[rows], minlength=len(scored.classes)).tolist() for rows in fired)
    return list(map(Fired, contract.rules, counts))


def as_columns_go_missing(
    scored: Scored, features: pd.DataFrame, models: Mapping[str, Predictor], leading: Sequence[str]
) -> list[Emptied]:
    sets, width = {name: lines for name, lines in scored.sets.items() if name in models}, len(scored.classes)
    lines, most = np.concatenate(list(sets.values())), np.clip(MOST_CELLS // len(leading), FEWEST_ROWS, MOST_ROWS)
    lines = lines[thin_large_classes(scored.labels[lines], max(most, width), scored.seed)]
    parts = {name: own[np.isin(own, lines)] for name, own in sets.items()}
    cells = {name: columns_of(features.iloc[scored.rows[own]]) for name, own in parts.items() if len(own)}
    labels, found = scored.labels[np.concatenate(list(parts.values()))], []
    for gone in (leading[:count] for count in EMPTIED if count < len(leading)):
        said = np.concatenate([models[name].assess(_without(own, gone)).predictions for name, own in cells.items()])
        marks = said == labels, said == NOT_ASSESSED, said == 0
        shares = (ratio(np.bincount(labels, mark, width), np.bincount(labels, minlength=width)) for mark in marks)
        found.append(Emptied(gone, len(labels), *shares))
    return found


def _without(columns: dict[str, np.ndarray], gone: Sequence[str]) -> dict[str, np.ndarray]:
    return columns | {name: np.full_like(columns[name], None) for name in gone}
