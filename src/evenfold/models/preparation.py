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
# Screening keeps more columns where there are the rows to support them.
FEWEST_KEPT, ROWS_FOR_A_COLUMN = 120, 6
FARTHEST = 1e6  # in scaled units: beyond it, one wild value would overflow a model's arithmetic


@dataclass(frozen=True)
class Screening:
    """Keeps the columns that differ most between the classes, so that a wide table stays cheap. It comes first."""

    kept: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, y: np.ndarray, cardinalities: np.ndarray) -> Self | None:
        """None where the table is narrow enough as it is."""
        if X.shape[1] <= (count := max(FEWEST_KEPT, len(X) // ROWS_FOR_A_COLUMN)):
            return None
        return cls(np.sort(np.argsort(-relevance_of(X, y, cardinalities), kind="stable")[:count]))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return X[:, self.kept]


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
        gappy = np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0))
        fill = np.median(np.where(gaps, 0, X), axis=0)
        fill[gappy] = np.nanmedian(X[:, gappy], axis=0)  # several times slower
        filled = np.where(gaps, fill, X).astype(float)
        offset, scale = np.zeros(X.shape[1]), np.ones(X.shape[1])
        if scaling == "standard":
            standard = StandardScaler().fit(filled)
            offset, scale = standard.mean_, standard.scale_
        elif scaling == "minmax":
            minmax = MinMaxScaler().fit(filled)
            offset, scale = minmax.data_min_, 1 / minmax.scale_
        offset[cardinalities > 0], scale[cardinalities > 0] = 0, 1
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


def relevance_of(X: np.ndarray, y: np.ndarray, cardinalities: np.ndarray) -> np.ndarray:
    """How much the classes differ in a column: in its mean, its spread, its gaps or the share of one level."""
    gaps, values = np.isnan(X), np.nan_to_num(X.astype(float))
    centred = np.where(gaps, 0, values - values.sum(axis=0) / (~gaps).sum(axis=0).clip(1))
    views = [centred, np.abs(centred), *([gaps] if gaps.any() else [])]
    relevance = np.max([_explained_share(view, y) for view in views], axis=0)
    categories = np.flatnonzero(cardinalities > 2)
    for code in range(min(int(cardinalities.max()), ONE_HOT_LEVELS)):
        relevance[categories] = np.maximum(relevance[categories], _explained_share(X[:, categories] == code, y))
    return relevance


def _explained_share(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of each column's variance, the share between the classes. It ranks as ANOVA's F does, and is 0 for a constant."""
    X, members = X - X.mean(axis=0), np.unique(y)[:, None] == y
    between, total = (1 / members.sum(axis=1)) @ (members @ X) ** 2, np.einsum("ij,ij->j", X, X)
    return between / np.where(np.ptp(X, axis=0) > 0, total, np.inf)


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
