"""Kernel ridge regression on random Fourier features (Rahimi and Recht, 2007).

It does the work of an RBF support vector machine. That would store training rows, and this stores only weights.
"""

from functools import lru_cache
from typing import Any, Self

import numpy as np

from ..calibration import softmax
from .family import Family, Range, starts

# The time grows with the square of the rows or of the frequencies, whichever are fewer.
FREQUENCIES, FEW_ROWS, FREQUENCIES_FOR_FEW_ROWS = 512, 700, 1024
PILOT_FREQUENCIES, GRADIENT_ROWS = 192, 300
SHARPNESS = 8  # brings regressions on 0 and 1 near the scale of log-odds, where calibration starts
ROWS_AT_ONCE = 500


class KernelRidge:
    """`gamma` is the RBF kernel's, times the number of standardised columns.

    A small pilot fit comes first. Each column is then scaled by the size of the pilot's gradient along it, so that
    idle columns do not blur the distances (the diagonal recursive feature machine of Radhakrishnan et al., 2024).
    """

    frequencies: np.ndarray
    weights: np.ndarray

    def __init__(self, seed: int, gamma: float = 1.0, alpha: float = 0.1) -> None:
        self.seed, self.gamma, self.alpha = seed, gamma, alpha

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: Any = None) -> Self:
        self._solve(X, y, sample_weight, np.ones(X.shape[1]), PILOT_FREQUENCIES)
        count = FREQUENCIES_FOR_FEW_ROWS if len(X) <= FEW_ROWS else FREQUENCIES
        self._solve(X, y, sample_weight, self._gradient_sizes(X[:: 1 + len(X) // GRADIENT_ROWS]), count)
        # Single precision is enough to fit, but its sums would make a row's answer depend on the size of its batch.
        self.frequencies, self.weights = self.frequencies.astype(float), self.weights.astype(float)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        pieces = [self._waves(X[at : at + ROWS_AT_ONCE]) @ self.weights for at in range(0, len(X), ROWS_AT_ONCE)]
        return softmax(SHARPNESS * (np.concatenate(pieces) + self.intercepts))

    def _solve(self, X: np.ndarray, y: np.ndarray, sample_weight: Any, scales: np.ndarray, count: int) -> None:
        from sklearn.linear_model import Ridge

        spread = X.var(axis=0) @ scales**2
        scales = scales * np.sqrt(2 * self.gamma / (spread or np.inf))
        self.frequencies = (scales[:, None] * _directions(X.shape[1], count, self.seed)).astype(np.float32)
        # The kernel is the waves' mean product, and Ridge takes their sum.
        ridge = Ridge(self.alpha * count, copy_X=False)
        ridge.fit(self._waves(X), np.eye(y.max() + 1, dtype=np.float32)[y], sample_weight)
        self.weights, self.intercepts = ridge.coef_.T, ridge.intercept_

    def _waves(self, X: np.ndarray) -> np.ndarray:
        phases = (X @ self.frequencies).astype(np.float32, copy=False)
        return np.concatenate([np.cos(phases), np.sin(phases)], axis=1)

    def _gradient_sizes(self, X: np.ndarray) -> np.ndarray:
        cos, sin = np.split(self._waves(X), 2, axis=1)
        gradients = (
            (cos * of_sin - sin * of_cos) @ self.frequencies.T
            for of_cos, of_sin in zip(*np.split(self.weights.T, 2, axis=1), strict=True)
        )
        return np.sqrt(sum(np.square(gradient, dtype=float).sum(axis=0) for gradient in gradients))


@lru_cache(8)
def _directions(width: int, count: int, seed: int) -> np.ndarray:
    """Standard normal columns in orthogonal blocks, which approach the kernel sooner than independent ones."""
    random = np.random.default_rng(seed)
    blocks = np.linalg.qr(random.standard_normal((-(-count // width), width, min(width, count)))).Q
    return np.hstack(list(blocks))[:, :count] * np.sqrt(random.chisquare(width, count))


FAMILIES = {
    "kernel_ridge": Family(
        KernelRidge,
        space={"gamma": Range(0.05, 5.0, log=True), "alpha": Range(0.003, 10.0, log=True)},
        starts=starts(
            "gamma alpha imbalance",
            (0.3, 0.03, "weights"),
            (1.5, 0.3, "weights"),
            (0.3, 2.0, "weights"),
            (0.1, 0.004, "weights"),
        ),
        trials=5,
        most_rows=20_000,
        screened=True,
    )
}
