"""What the search finds, and the plain records of it that later stages read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..models.calibration import Calibration, balanced_log_loss
from ..models.combining import Combiner
from ..models.member import Recipe
from ..models.predictor import Ensemble, Predictor, at_prevalence
from .scorers import SCORERS


def inner_score(held_out: np.ndarray, y: np.ndarray, metric: str, weights: np.ndarray | None = None) -> float:
    """Of calibrated out-of-fold probabilities under equal priors."""
    risks = at_prevalence(held_out, np.bincount(y) / len(y))
    return SCORERS[metric](y, held_out.argmax(axis=1) == y, risks, weights)


def inner_scores(held_out: np.ndarray, y: np.ndarray, metric: str) -> dict[str, float]:
    scores = {name: inner_score(held_out, y, name) for name in ("balanced_accuracy", metric)}
    return {"balanced_log_loss": balanced_log_loss(held_out, y), **scores}


def inner_loss(held_out: np.ndarray, y: np.ndarray, metric: str) -> float:
    """Balanced accuracy is too noisy on rare classes to search by, so the class-balanced log loss stands in for it."""
    if metric == "balanced_accuracy":
        return balanced_log_loss(held_out, y)
    score = inner_score(held_out, y, metric)
    return 1 - score if SCORERS[metric].sign > 0 else score


def prediction_lines(
    positions: np.ndarray, predictions: np.ndarray, risks: np.ndarray, plausible: np.ndarray
) -> pd.DataFrame:
    """A line for each tested row, as `evaluation.scored.Scored` reads them."""
    columns = {"position": positions, "prediction": predictions}
    for label in range(risks.shape[1]):
        columns |= {f"risk_{label}": risks[:, label], f"plausible_{label}": plausible[:, label]}
    return pd.DataFrame(columns)


@dataclass(frozen=True)
class Trial:
    number: int
    recipe: Recipe
    started: float
    seconds: float = 0
    state: Literal["complete", "pruned", "failed"] = "complete"
    error: str | None = None
    loss: float = np.nan
    """What the study minimises. See `inner_loss`."""
    scores: Mapping[str, float] = field(default_factory=dict)
    calibration: Calibration | None = None
    held_out: np.ndarray | None = None
    """Calibrated out-of-fold probabilities, under equal priors."""

    def record(self) -> dict[str, Any]:
        recipe, complete = self.recipe, self.state == "complete"
        kept = {"keep_features": recipe.keep_features} if recipe.keep_features else {}
        return {
            "family": recipe.family,
            "number": self.number,
            "state": self.state,
            "error": self.error,
            "params": {**recipe.params, "imbalance": recipe.imbalance, **kept},
            "loss": self.loss if complete else None,
            **dict.fromkeys(["balanced_log_loss", "balanced_accuracy"]),
            **self.scores,
            "started": self.started,
            "seconds": self.seconds,
        }


@dataclass(frozen=True)
class Study:
    family: str
    trials: list[Trial]

    @property
    def complete(self) -> list[Trial]:
        """Best first."""
        return sorted((trial for trial in self.trials if trial.state == "complete"), key=lambda trial: trial.loss)

    @property
    def loss(self) -> float:
        return min((trial.loss for trial in self.complete), default=np.inf)


@dataclass(frozen=True)
class Candidate:
    """A family's best trial, or an ensemble of trials, judged on the inner folds."""

    name: str
    trials: list[Trial]
    combiner: Combiner
    calibration: Calibration
    held_out: np.ndarray
    scores: Mapping[str, float]

    def record(self) -> dict[str, Any]:
        weights = getattr(self.combiner, "weights", np.full(len(self.trials), 1 / len(self.trials)))
        members = [
            {"family": trial.recipe.family, "number": trial.number, "weight": float(weight)}
            for trial, weight in zip(self.trials, weights, strict=True)
        ]
        return {**self.scores, "members": members}


@dataclass(frozen=True)
class Outcome:
    """The procedure's result for one training set."""

    predictor: Predictor
    rivals: dict[str, Ensemble]
    """Every candidate, refitted, where a leaderboard was asked for."""
    record: dict[str, Any]
