"""A model recalibrated on some rows, and what that is worth on them, out of fold."""

from dataclasses import dataclass
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from ..config import Settings
from ..data.cells import check_columns
from ..errors import DataError
from ..models.predictor import Predictor
from ..models.recalibration import recalibrated
from ..search.results import prediction_lines
from ..search.scorers import Scorer
from ..splitting.folds import Units, stratified_folds
from .evidence import Predictions
from .gate_pairing import Paired
from .metrics import Performance
from .score import score_of
from .scored import Scored

FOLDS = 5


@dataclass(frozen=True)
class Recalibration:
    predictor: Predictor
    """Adapted to all the rows."""
    features: pd.DataFrame
    labels: np.ndarray
    groups: np.ndarray
    before: Predictions
    scored: Scored
    """Each row by a copy that was adapted without its group."""

    @classmethod
    def of(
        cls, model: Predictor, features: pd.DataFrame, labels: np.ndarray, groups: np.ndarray, settings: Settings
    ) -> Self:
        classes, everything = model.contract.classes, np.arange(len(labels))
        for label, name in enumerate(classes):
            if (count := len(np.unique(groups[labels == label]))) < FOLDS:
                raise DataError(f"Recalibration needs {FOLDS} subjects in each class. The class {name!r} has {count}.")
        columns = check_columns(model.contract, dict(features.items())).or_refuse()
        earlier = model.assess(columns)

        def adapted_to(rows: np.ndarray) -> Predictor:
            return recalibrated(model, columns, earlier, labels, settings.tune.costs, settings.tune.recall_floor, rows)

        random, lines = np.random.default_rng(settings.seed), []
        folds = stratified_folds(Units(labels, groups, classes), FOLDS, random, "the number of classes")
        for fold in range(FOLDS):
            found = adapted_to(folds != fold).assess({name: cells[folds == fold] for name, cells in columns.items()})
            lines.append(prediction_lines(everything[folds == fold], found.predictions, found.risks, found.plausible))
        frame = pd.concat(lines).sort_values("position", ignore_index=True)
        scored = Scored(frame, labels, groups, classes, settings.evaluate.bootstrap, settings.seed)
        before = Predictions.averaged(everything, earlier.predictions, earlier.risks, len(labels))
        return cls(adapted_to(everything), features.reset_index(drop=True), labels, groups, before, scored)

    @property
    def after(self) -> Predictions:
        return Predictions.averaged(self.scored.rows, self.scored.predictions, self.scored.risks, len(self.labels))

    def paired(self) -> Paired | None:
        return Paired.of(self.scored.classes, self.labels, self.groups, self.after, self.before)

    def metrics(self, scorer: Scorer) -> dict[str, Any]:
        score = score_of(scorer, self.scored.bootstrap, self.scored.predictions, self.scored.risks)
        return Performance.measure(self.scored).numbers() | {"metric": scorer.name} | score.named("score")

    def answers(self) -> pd.DataFrame:
        """In the columns of a model's answer."""
        scored, classes = self.scored, self.scored.classes
        risks = {f"probability_{name}": risks for name, risks in zip(classes, scored.risks.T, strict=True)}
        plausible = [list(compress(classes, row)) for row in scored.plausible.tolist()]
        # The code -1, for not assessed, picks the None.
        predictions = np.array([*classes, None])[scored.predictions]
        return pd.DataFrame({"prediction": predictions, **risks, "plausible": plausible})
