"""One job: fit one method on some rows with the pipeline's own parts, and answer for others."""

import math
import time
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..config import SplitSettings, TuneSettings
from ..models.encoding import columns_of
from ..models.families.networks import validation_rows
from ..models.member import Recipe, fit_member
from ..search.procedure import TrainingSet, run_procedure
from ..search.study import Assignment, Sample, run_study
from ..search.workers import Workers
from ..splitting.folds import inner_folds
from .protocol import DEFAULT, Method
from .rows import Rows, thin

GRID_FOLDS = 5
# The families trade these for speed. Where a study states no setting, it gets the library's own.
LIBRARY_DEFAULTS: dict[str, dict[str, Any]] = {
    "lightgbm": {"trees": 100, "max_bin": 255},
    "xgboost": {"trees": 100, "max_bin": 256},
    # Naming the number of iterations would turn off CatBoost's own choice of learning rate.
    "catboost": {"trees": 1000, "border_count": 254, "bootstrap_type": "Bayesian", "leaf_estimation_iterations": None},
    "logistic_regression": {"max_iter": 100, "tol": 1e-4},
    "feed_forward": {"units": 100, "max_iter": 200},
}


@dataclass(frozen=True)
class Fitted:
    """What is kept of a fit. The model itself is not, so none can be registered."""

    rows: np.ndarray
    probabilities: np.ndarray
    curves: dict[str, list[float]]
    seconds: float


@dataclass(frozen=True)
class Fit:
    method: Method
    rows: Rows
    train: np.ndarray
    test: np.ndarray
    seed: int
    scored: str = "test"

    @cached_property
    def key(self) -> tuple[Any, ...]:
        masks = np.packbits([self.train, self.test]).tobytes()
        return self.method.model_dump_json(), self.rows.fingerprint, masks, self.seed, self.scored

    def folds(self, count: int) -> np.ndarray:
        return inner_folds(self.rows.units.take(self.train), count, self.seed)


def run_fit(fit: Fit) -> Fitted:
    started = time.process_time()
    fitted = _default(fit) if fit.method.family == DEFAULT else _member(fit)
    return replace(fitted, seconds=time.process_time() - started)


def _member(fit: Fit) -> Fitted:
    method, cardinalities = fit.method, np.zeros(fit.rows.X.shape[1], int)
    params = LIBRARY_DEFAULTS.get(method.family, {}) | method.params
    recipe = Recipe(method.family, params, method.imbalance, method.preparation, method.keep_features)
    if method.grid:
        recipe = _best_of_grid(fit, recipe, cardinalities)
    X, y = thin(fit.rows.X[fit.train], fit.rows.y[fit.train], method.rows_per_class, fit.seed)
    member = fit_member(recipe, X, y, cardinalities, fit.seed)
    rows = np.flatnonzero(fit.test if fit.scored == "test" else fit.train)
    if fit.scored != "test":
        held = validation_rows(fit.rows.y[rows], getattr(member.estimator, "validation_share", 0), fit.seed)
        rows = rows[held == (fit.scored == "validation")]
    # The studies take the most probable class, so the prior stays in, unlike in `Member.log_odds`.
    probabilities = member.estimator.predict_proba(member.prepare(fit.rows.X[rows]))
    return Fitted(rows, probabilities, getattr(member.estimator, "curves", {}), 0)


def _best_of_grid(fit: Fit, recipe: Recipe, cardinalities: np.ndarray) -> Recipe:
    choices = {name: (value,) for name, value in recipe.params.items()} | fit.method.grid
    if recipe.keep_features:
        choices["keep_features"] = (recipe.keep_features,)
    trials = fit.method.trials or math.prod(map(len, choices.values()))
    sample = Sample(fit.rows.X[fit.train], fit.rows.y[fit.train], fit.folds(GRID_FOLDS), cardinalities)
    task = Assignment(
        sample=sample,
        family=recipe.family,
        trials=trials,
        seed=fit.seed,
        sampler="grid",
        imbalance=[recipe.imbalance],
        preparation=recipe.preparation,
        choices=choices,
    )
    return run_study(task).complete[0].recipe


def _default(fit: Fit) -> Fitted:
    rows, folds = fit.rows, fit.folds(SplitSettings().inner_folds)
    training = TrainingSet(rows.contract, rows.features[fit.train], rows.y[fit.train], folds)
    [outcome] = run_procedure([training], TuneSettings.parse(fit.method.params, DEFAULT), fit.seed, Workers(1), [False])
    predictor = outcome.predictor
    found = predictor.assess(columns_of(rows.features[fit.test]))
    # Its rules and decision are part of what is scored. As in the studies, every row gets a class.
    return Fitted(np.flatnonzero(fit.test), np.eye(found.risks.shape[1])[found.guesses], {}, 0)
