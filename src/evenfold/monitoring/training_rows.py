"""Finding a model's own training rows among new ones. It knows them by heart, so its answers there prove nothing."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ..data.contract import Contract
from ..evaluation.evidence import Evidence, group_keys, keys_under
from .rows import Rows


@dataclass(frozen=True)
class TrainingRows:
    evidence: Evidence
    keys: np.ndarray
    """Of the new rows."""
    same_rows: np.ndarray
    same_subjects: np.ndarray
    """Other rows of a subject that the model trained on."""

    @classmethod
    def among(cls, features: pd.DataFrame, groups: pd.Series | None, contract: Contract, evidence: Evidence) -> Self:
        keys = evidence.recognise(keys_under(contract, features)[0], features)
        same_rows, same_subjects = np.isin(keys, evidence.keys), np.zeros(len(keys), bool)
        if groups is not None:
            same_subjects = groups.isin(groups[same_rows]).to_numpy()
            if evidence.grouping == "named":
                same_subjects = same_subjects | np.isin(group_keys(groups), evidence.groups)
        return cls(evidence, keys, same_rows, same_subjects & ~same_rows)

    def held_out(self, rows: Rows) -> Rows:
        """Training rows get their out-of-fold predictions. Those that no fold tested lose their labels."""
        known = self.evidence.predictions_for(self.keys)
        tested, named = known.tested & ~rows.refused, known.votes.any(axis=1)
        risks = np.where(known.votes.any(axis=1, keepdims=True) & self.evidence.has_risks, known.risks, np.nan)
        return replace(
            rows,
            labels=np.where(self.same_rows & ~tested, -1, rows.labels),
            predictions=np.where(tested, np.where(named, known.votes.argmax(axis=1), -1), rows.predictions),
            risks=np.where(self.same_rows[:, None], risks, rows.risks),
        )
