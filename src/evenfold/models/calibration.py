"""Calibration under equal class priors, where a rare class counts as much as a common one.

Multiplying the result by the training prevalence gives risks, whatever resampling or weights were used.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .resampling import balancing_weights

# A ridge penalty towards "already calibrated", as strong as this many pseudo-observations.
SHRINKAGE = 2.0


def softmax(margins: np.ndarray) -> np.ndarray:
    """A single column is taken as the log-odds of the second of two classes."""
    if margins.ndim == 1 or margins.shape[1] == 1:
        margins = np.column_stack([np.zeros(len(margins)), margins])
    # numpy reduces along a short last axis slowly, so classes go first.
    by_class = np.ascontiguousarray(margins.T, float)
    odds = np.exp(by_class - by_class.max(axis=0))
    return (odds / odds.sum(axis=0)).T


def balanced_log_loss(probabilities: np.ndarray, y: np.ndarray) -> float:
    losses = -np.log(np.maximum(probabilities[np.arange(len(y)), y], 1e-12))
    return float(losses @ balancing_weights(y) / len(y))


@dataclass(frozen=True)
class Calibration:
    """One temperature, and one offset for each class."""

    sharpness: float
    offsets: np.ndarray

    @classmethod
    def fit(cls, log_odds: np.ndarray, y: np.ndarray) -> Self:
        from scipy.optimize import minimize

        counts = np.bincount(y)
        # A search spends a twentieth of its time here. Classes go first, as in `softmax`, and the truth is summed once.
        weights, by_class = balancing_weights(y) / len(y), np.ascontiguousarray(log_odds.T, float)
        truth = np.append(weights @ by_class[y, np.arange(len(y))], np.bincount(y, weights))
        pull = SHRINKAGE / len(counts) * np.append(np.mean(1 / counts), 1 / counts)
        start = np.append(1.0, np.zeros(len(counts)))

        def loss_and_gradient(params: np.ndarray) -> tuple[float, np.ndarray]:
            margins, away = params[0] * by_class + params[1:, None], params - start
            odds = np.exp(margins - (top := margins.max(axis=0)))
            fitted = odds * (weights / (total := odds.sum(axis=0)))
            loss = weights @ (top + np.log(total)) - params @ truth
            gradient = np.append(np.vdot(fitted, by_class), fitted.sum(axis=1)) - truth
            return loss + pull @ away**2 / 2, gradient + pull * away

        bounds = [(0.02, 50)] + [(None, None)] * len(counts)
        best = minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-6).x
        return cls(best[0], best[1:])

    def __call__(self, log_odds: np.ndarray) -> np.ndarray:
        return softmax(self.sharpness * log_odds + self.offsets)
