"""What the search finds, and the plain records of it that later stages read."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..models.calibration import Calibration
from ..models.combining import Combiner
from ..models.member import Recipe
from ..models.predictor import Ensemble, Predictor


@dataclass(frozen=True)
class Trial:
    number: int
    recipe: Recipe
    started: float
    seconds: float = 0
    state: Literal["complete", "pruned", "failed"] = "complete"
    error: str | None = None
    loss: float = np.nan
    """Class-balanced log loss out of fold, which the study minimises."""
    score: float = np.nan
    """Balanced accuracy out of fold."""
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
            "balanced_log_loss": self.loss if complete else None,
            "balanced_accuracy": self.score if complete else None,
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


@dataclass(frozen=True)
class Candidate:
    """A family's best trial, or an ensemble of trials, judged on the inner folds."""

    name: str
    trials: list[Trial]
    combiner: Combiner
    calibration: Calibration
    held_out: np.ndarray
    loss: float
    score: float

    def record(self) -> dict[str, Any]:
        weights = getattr(self.combiner, "weights", np.full(len(self.trials), 1 / len(self.trials)))
        members = [
            {"family": trial.recipe.family, "number": trial.number, "weight": float(weight)}
            for trial, weight in zip(self.trials, weights, strict=True)
        ]
        return {"balanced_accuracy": self.score, "balanced_log_loss": self.loss, "members": members}


@dataclass(frozen=True)
class Outcome:
    """The procedure's result for one training set."""

    predictor: Predictor
    rivals: dict[str, Ensemble]
    """Every candidate, refitted, where a leaderboard was asked for."""
    record: dict[str, Any]
