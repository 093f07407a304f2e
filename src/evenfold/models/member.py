"""One fitted model: preparation, handling of imbalance and an estimator, fitted on the same rows."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..config import Imbalance, PreparationSettings
from .families import family_named
from .preparation import Cleaning, Expansion, Screening
from .resampling import balancing_weights, resample

SMALLEST_PROBABILITY = 1e-7


@dataclass(frozen=True)
class Recipe:
    family: str
    params: Mapping[str, Any] = field(default_factory=dict)
    imbalance: Imbalance = "none"
    preparation: PreparationSettings = field(default_factory=PreparationSettings)
    keep_features: int | None = None


@dataclass(frozen=True)
class Member:
    steps: list[Callable[[np.ndarray], np.ndarray]]
    estimator: Any
    log_prior: np.ndarray
    """Of the classes as the estimator saw them, after resampling and weights."""

    def prepare(self, X: np.ndarray) -> np.ndarray:
        for step in self.steps:
            X = step(X)
        return X

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        """Log-odds as if all classes were equally common: the scale on which any two models can be compared."""
        return self.without_prior(self.estimator.predict_proba(self.prepare(X)))

    def without_prior(self, probabilities: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(probabilities, SMALLEST_PROBABILITY), dtype=float) - self.log_prior


def fit_member(recipe: Recipe, X: np.ndarray, y: np.ndarray, cardinalities: np.ndarray, seed: int) -> Member:
    """`cardinalities` gives the number of codes in each column of X, or 0 for a number."""
    family, settings = family_named(recipe.family), recipe.preparation
    scaling = settings.scaling
    if scaling == "auto":
        scaling = "standard" if family.inputs == "scaled" else "none"
    expand = family.inputs != "raw" or settings.polynomial or settings.drop_correlated or recipe.keep_features
    steps: list[Callable[[np.ndarray], np.ndarray]] = []
    # A selection that the user asked for takes its place.
    if family.screened and not recipe.keep_features and (screening := Screening.fit(X, y, cardinalities)):
        X, cardinalities = screening(X), cardinalities[screening.kept]
        steps.append(screening)
    if expand or scaling != "none" or (recipe.imbalance == "smote" and np.isnan(X).any()):
        cleaning = Cleaning.fit(X, cardinalities, scaling)
        X, cardinalities = cleaning(X), cleaning.cardinalities(cardinalities)
        steps.append(cleaning)
    expansion = Expansion.fit(X, y, cardinalities, settings, recipe.keep_features) if expand else None
    X, y = resample(X, y, recipe.imbalance, cardinalities > 0, seed)
    if expansion:
        X = expansion(X)
        cardinalities = np.zeros(X.shape[1], int)
        steps.append(expansion)

    estimator = family.build(seed=seed, **recipe.params)
    accepted = inspect.signature(estimator.fit).parameters
    extras = {"cardinalities": cardinalities} if "cardinalities" in accepted else {}
    # An estimator that takes no weights loses little: dividing by the prior does the same job afterwards.
    if recipe.imbalance == "weights" and "sample_weight" in accepted:
        extras["sample_weight"] = balancing_weights(y)
    estimator.fit(X, y, **extras)
    seen = np.bincount(y, extras.get("sample_weight"))
    return Member(steps, estimator, np.log(seen / seen.sum()))
