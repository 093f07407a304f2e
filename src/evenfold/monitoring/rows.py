"""The two sides of a comparison: what a model stated, and new rows with its answers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..evaluation.headline import Stated, stated_scores
from ..evaluation.scored import Scored
from ..search.results import prediction_lines
from .shares import Subjects


@dataclass(frozen=True)
class Reference:
    """The parts of a model's card that new rows are compared with."""

    classes: list[str]
    baseline: dict[str, Any]
    metrics: Mapping[str, Any]
    prior: Mapping[str, float]

    @cached_property
    def promise(self) -> Stated:
        """The stated score that leads. One no better than guessing could never be missed, so the next one counts."""
        stated = stated_scores(self.metrics)
        return next((one for one in stated if one.metrics["balanced_accuracy"] > 1 / len(self.classes)), stated[0])


@dataclass(frozen=True)
class Rows:
    reference: Reference
    features: pd.DataFrame
    groups: np.ndarray | None
    """A code for each row's subject, where they are named."""
    labels: np.ndarray
    """Class codes, with -1 for an unknown outcome."""
    predictions: np.ndarray
    """Class codes, with -1 where the model gave none."""
    risks: np.ndarray
    """Row by class. NaN where the model gave none."""
    plausible: np.ndarray
    refused: np.ndarray
    """Whether a row has an impossible or unreadable value."""

    @classmethod
    def of(
        cls,
        reference: Reference,
        features: pd.DataFrame,
        answers: pd.DataFrame,
        labels: pd.Series | None = None,
        groups: pd.Series | None = None,
    ) -> Self:
        """`answers` has the model's columns, and `error` if some rows were refused."""
        classes = reference.classes
        rows, codes = len(features), pd.Index(classes).get_indexer
        listed = answers["plausible"].reset_index(drop=True).explode().dropna()
        plausible = np.zeros((rows, len(classes)), bool)
        plausible[listed.index, codes(listed)] = True
        return cls(
            reference,
            features.reset_index(drop=True),
            None if groups is None else pd.factorize(groups, use_na_sentinel=False)[0],
            np.full(rows, -1) if labels is None else codes(labels),
            codes(answers["prediction"]),
            answers[[f"probability_{name}" for name in classes]].to_numpy(float, na_value=np.nan),
            plausible,
            answers["error"].notna().to_numpy() if "error" in answers else np.zeros(rows, bool),
        )

    def __len__(self) -> int:
        return len(self.labels)

    def where(self, mask: np.ndarray) -> Self:
        if mask.all():
            return self
        at, arrays = np.flatnonzero(mask), ("labels", "predictions", "risks", "plausible", "refused")
        groups = None if self.groups is None else self.groups[at]
        parts = {name: getattr(self, name)[at] for name in arrays}
        return replace(self, features=self.features.iloc[at], groups=groups, **parts)

    @cached_property
    def labelled(self) -> Self:
        return self.where(self.labels >= 0)

    @cached_property
    def with_risks(self) -> Self:
        return self.where(~np.isnan(self.risks[:, 0]))

    @cached_property
    def subjects(self) -> Subjects:
        return Subjects.of(self.groups, len(self), self.reference.baseline["group_size"])

    @cached_property
    def scored(self) -> Scored:
        """These rows, which must all have labels, as `evaluation` takes them.

        A row without probabilities has the training prevalence, since the model told nothing more about it.
        """
        risks = np.where(np.isnan(self.risks), [self.reference.prior[c] for c in self.reference.classes], self.risks)
        lines = prediction_lines(np.arange(len(self)), self.predictions, risks, self.plausible)
        return Scored(lines, self.labels, self.subjects.codes, self.reference.classes)
