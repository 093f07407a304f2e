"""Imputation, scaling and selection, fitted on one training set.

scikit-learn learns each step. What it learnt is kept as arrays, because its transformers spend longer
checking one row than the models spend scoring it.
"""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from ..config import PreparationSettings
from ..errors import SettingsError

Inputs = Literal["raw", "filled", "scaled"]
"""What a family needs: nothing; no gaps and one-hot categories; or that and comparable scales."""

ONE_HOT_LEVELS = 16
MOST_POLYNOMIAL_INPUTS = 100
FARTHEST = 1e6  # in scaled units: beyond it, one wild value would overflow a model's arithmetic


@dataclass(frozen=True)
class Cleaning:
    """Fills gaps and scales numbers, keeping the columns as they are. It comes before resampling."""

    fill: np.ndarray
    gappy: np.ndarray
    """Columns that get a flag for "was missing", since a gap can be informative."""
    offset: np.ndarray
    scale: np.ndarray
    limit: float

    @classmethod
    def fit(cls, X: np.ndarray, cardinalities: np.ndarray, scaling: str) -> Self:
        from sklearn.preprocessing import MinMaxScaler, StandardScaler

        gaps = np.isnan(X)
        fill = np.nanmedian(np.where(gaps.all(axis=0), 0, X), axis=0)
        filled = np.where(gaps, fill, X).astype(float)
        offset, scale = np.zeros(X.shape[1]), np.ones(X.shape[1])
        if scaling == "standard":
            standard = StandardScaler().fit(filled)
            offset, scale = standard.mean_, standard.scale_
        elif scaling == "minmax":
            minmax = MinMaxScaler().fit(filled)
            offset, scale = minmax.data_min_, 1 / minmax.scale_
        offset[cardinalities > 0], scale[cardinalities > 0] = 0, 1
        gappy = np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0))
        return cls(fill, gappy, offset, scale, np.inf if scaling == "none" else FARTHEST)

    def cardinalities(self, before: np.ndarray) -> np.ndarray:
        return np.append(before, np.full(len(self.gappy), 2))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        gaps = np.isnan(X)
        cleaned = ((np.where(gaps, self.fill, X) - self.offset) / self.scale).clip(-self.limit, self.limit)
        return np.concatenate([cleaned, gaps[:, self.gappy]], axis=1, dtype=np.float32)


@dataclass
class Expansion:
    """One-hot categories, products of numbers, and the columns that are then kept."""

    numbers: np.ndarray
    hot_columns: np.ndarray
    hot_codes: np.ndarray
    pairs: tuple[np.ndarray, ...] | None
    kept: np.ndarray | None = None

    @classmethod
    def fit(
        cls, X: np.ndarray, y: np.ndarray, cardinalities: np.ndarray, settings: PreparationSettings, keep: int | None
    ) -> Self:
        numbers = np.flatnonzero(cardinalities == 0)
        if settings.polynomial and len(numbers) > MOST_POLYNOMIAL_INPUTS:
            raise SettingsError(f"tune.preparation.polynomial: the limit is {MOST_POLYNOMIAL_INPUTS} numeric columns")
        # The last code, for rare and unseen levels, is the one with no column of its own.
        widths = [min(max(count - 1, 1), ONE_HOT_LEVELS) if count else 0 for count in cardinalities]
        codes = np.concatenate([np.arange(width) for width in widths])
        pairs = tuple(numbers[side] for side in np.triu_indices(len(numbers))) if settings.polynomial else None
        expansion = cls(numbers, np.repeat(np.arange(len(cardinalities)), widths), codes, pairs)
        if settings.drop_correlated or keep:
            expansion.kept = _select(expansion(X), y, settings, keep)
        return expansion

    def __call__(self, X: np.ndarray) -> np.ndarray:
        if len(self.hot_codes) or self.pairs:
            parts = [X[:, self.numbers], X[:, self.hot_columns] == self.hot_codes]
            if self.pairs:
                parts.append(X[:, self.pairs[0]] * X[:, self.pairs[1]])
            X = np.concatenate(parts, axis=1, dtype=np.float32)
        return X if self.kept is None else X[:, self.kept]


def _select(X: np.ndarray, y: np.ndarray, settings: PreparationSettings, keep: int | None) -> np.ndarray:
    from sklearn.feature_selection import RFE, SelectKBest
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    scaled = StandardScaler().fit_transform(X.astype(float))
    kept = np.flatnonzero(scaled.any(axis=0))
    if settings.drop_correlated:
        correlation = np.abs(scaled.T @ scaled) / len(scaled)
        distinct: list[int] = []
        for column in kept.tolist():
            if not (correlation[column, distinct] > settings.drop_correlated).any():
                distinct.append(column)
        kept = np.array(distinct, int)
    if keep and keep < len(kept):
        step = max(1, len(kept) // 25)
        elimination = RFE(LogisticRegression(max_iter=200), n_features_to_select=keep, step=step)
        selector = elimination if settings.selection == "rfe" else SelectKBest(k=keep)
        kept = kept[selector.fit(scaled[:, kept], y).get_support()]
    return kept
