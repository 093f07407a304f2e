"""A family for classes that are grades of one thing, such as normal, suspect and pathological."""

from typing import Any, Self

import numpy as np

from ..calibration import softmax
from .family import Family, Range

_CENTILES = np.linspace(0, 1, 21)


class Ordinal:
    """An additive model of the class's rank: a ridge regression on a spline of each column's centile.

    All classes share that one score, so a rare class is learnt from its neighbours' rows too. A logistic regression
    on the leave-one-out scores turns it into probabilities.
    """

    def __init__(self, seed: int = 0, alpha: float = 10, knots: int = 4) -> None:
        self.alpha, self.knots = alpha, knots

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: Any = None) -> Self:
        from sklearn.linear_model import LogisticRegression

        weights = np.ones(len(y)) if sample_weight is None else sample_weight / np.mean(sample_weight)
        self.quantiles = np.quantile(X.astype(float), _CENTILES, axis=0).T
        basis = self._basis(X)
        centre, rank = np.average(basis, axis=0, weights=weights), y - np.average(y, weights=weights)
        basis -= centre
        solved = np.linalg.solve((basis.T * weights) @ basis + self.alpha * np.eye(len(centre)), basis.T * weights)
        self.coefficients = solved @ rank
        self.offset = centre @ self.coefficients

        leverages = np.einsum("ij,ji->i", basis, solved)
        left_out = (basis @ self.coefficients - leverages * rank) / (1 - leverages)
        link = LogisticRegression(C=100).fit(left_out[:, None], y, weights)
        self.slopes, self.intercepts = link.coef_[:, 0], link.intercept_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        scores = self._basis(X) @ self.coefficients - self.offset
        return softmax(scores[:, None] * self.slopes + self.intercepts)

    def _basis(self, X: np.ndarray) -> np.ndarray:
        """Linear B-splines. Beyond the training range, a column's effect stays what it was at the edge."""
        centiles = np.column_stack([np.interp(x, at, _CENTILES) for x, at in zip(X.T, self.quantiles, strict=True)])
        distances = centiles[:, :, None] * (self.knots - 1) - np.arange(self.knots)
        return np.maximum(1 - np.abs(distances), 0).reshape(len(X), -1)


FAMILIES = {
    "ordinal": Family(
        Ordinal,
        space={"alpha": Range(3.0, 1000.0, log=True), "knots": Range(3, 6)},
        starts=[{"alpha": 20.0, "knots": 4, "imbalance": "none"}, {"alpha": 200.0, "knots": 4, "imbalance": "none"}],
        inputs="filled",
        most_rows=20_000,
    )
}
