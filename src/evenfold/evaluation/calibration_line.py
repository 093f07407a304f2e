"""Cox's calibration of one class's risks: the slope, the intercept, and observed over expected."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from .intervals import Bootstrap, Estimate

SMALLEST_RISK = 1e-9
# So weak a penalty changes no digit that is shown, but keeps the slope finite where the risks part the classes fully.
INVERSE_PENALTY = 1e4


@dataclass(frozen=True)
class CalibrationLine:
    slope: Estimate
    """Below 1, the risks are too extreme."""
    intercept: Estimate
    """With the slope held at 1. Above 0, the risks are too low."""
    observed_over_expected: Estimate

    @classmethod
    def of(cls, bootstrap: Bootstrap, truth: np.ndarray, risks: np.ndarray) -> Self:
        """`truth` must hold both values."""
        log_odds = log_odds_of(risks)
        line = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000, tol=1e-7).fit(log_odds[:, None], truth)
        intercept = intercept_for(log_odds, truth.sum())
        ones, expected = np.ones((len(truth), 1)), max(risks.mean(), SMALLEST_RISK)
        fitted = line.predict_proba(log_odds[:, None])[:, 1]
        return cls(
            _last_coefficient(bootstrap, line.coef_[0, 0], np.column_stack([ones, log_odds]), truth, fitted),
            _last_coefficient(bootstrap, intercept, ones, truth, expit(log_odds + intercept)),
            Estimate(*(share / expected for share in bootstrap.mean(truth.astype(float)))),
        )


def log_odds_of(risks: np.ndarray) -> np.ndarray:
    return logit(risks.clip(SMALLEST_RISK, 1 - SMALLEST_RISK))


def intercept_for(log_odds: np.ndarray, events: float) -> float:
    """What must be added to the log-odds for them to predict so many events."""
    return brentq(lambda by: expit(log_odds + by).sum() - events, -100, 100)


def _last_coefficient(
    bootstrap: Bootstrap, value: float, X: np.ndarray, truth: np.ndarray, fitted: np.ndarray
) -> Estimate:
    """Each draw takes one Newton step from the fit, in place of a fit of its own."""
    information = X.T @ (X * (fitted * (1 - fitted))[:, None])
    influence = X @ np.linalg.pinv(information)[-1] * (truth - fitted)
    return bootstrap.student(value, bootstrap.sums(influence) - influence.sum())
