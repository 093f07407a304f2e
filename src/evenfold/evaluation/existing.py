"""The model beside a score or a reading that the table already holds, on the same rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.contract import Label
from ..errors import SettingsError
from ..readers.columns.labels import class_key
from ..search.scorers import BALANCED_ACCURACY, SCORERS, Scorer
from .comparisons import difference, gap_between, mcnemar
from .curves import drawn_areas
from .intervals import Estimate
from .scored import Scored


@dataclass(frozen=True)
class Existing:
    column: str
    scorer: Scorer
    rows: int
    own: Estimate
    model: Estimate
    gap: Estimate
    """The model's less the column's."""
    mcnemar: float | None = None
    reversed: bool = False
    """Whether the score's low values were taken as the urgent ones, which can only favour it."""


def beside_existing(scored: Scored, column: pd.Series, label: Label) -> Existing:
    """A column that names the classes is a reading. Any other numbers are a score for the most urgent class."""
    scored = scored.take(np.flatnonzero(column.notna().to_numpy()[scored.rows]))
    cells, name, urgent = column.iloc[scored.rows], str(column.name), len(scored.classes) - 1
    if not (scored.labels == urgent).any() or (scored.labels == urgent).all():
        raise SettingsError(f"evaluate.compare: {name} needs values in rows of '{scored.classes[-1]}' and of others")
    codes = {class_key(s): at for at, (one, others) in enumerate(label.classes.items()) for s in (one, *others)}
    read = {cell: codes.get(class_key(str(cell))) for cell in cells.unique()}
    if None not in read.values():
        return _beside_reading(scored, name, cells.map(read).to_numpy(int))
    if cells.dtype.kind not in "fiu":
        raise SettingsError(f"evaluate.compare: {name} must hold either numbers or the classes' names")
    both = [drawn_areas(scored.bootstrap, sign * cells.to_numpy(float), urgent) for sign in (1, -1)]
    is_reversed = bool(both[0][0][0] < 0.5)
    areas = drawn_areas(scored.bootstrap, scored.risks[:, urgent], urgent), both[is_reversed]
    model, own = ((values[0], draws[0]) for values, draws in areas)
    gap = gap_between(scored.bootstrap, model, own)
    return Existing(
        name, SCORERS["roc_auc"], len(scored.firsts), Estimate.of(*own), Estimate.of(*model), gap, None, is_reversed
    )


def _beside_reading(scored: Scored, name: str, readings: np.ndarray) -> Existing:
    bootstrap, both = scored.bootstrap, (scored.predictions, readings)
    model, own = map(bootstrap.balanced_accuracy, both)
    chance = mcnemar(*((each == scored.labels)[scored.firsts] for each in both))
    return Existing(name, BALANCED_ACCURACY, len(scored.firsts), own, model, difference(bootstrap, *both), chance)
