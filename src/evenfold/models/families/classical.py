"""The families that scikit-learn provides. It is imported when one is built, so settings are checked at once."""

from importlib import import_module
from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from ..calibration import softmax
from .family import Family, Range
from .forest import Forest


def _sklearn(path: str, **fixed: Any) -> Any:
    def build(seed: int, **params: Any) -> Any:
        module, name = path.split(".")
        estimator = getattr(import_module(f"sklearn.{module}"), name)(**fixed | params)
        return estimator.set_params(random_state=seed) if "random_state" in estimator.get_params() else estimator

    return build


class Margins:
    """Probabilities as the softmax of an estimator's margins. The procedure calibrates them out of fold."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: Any = None) -> Self:
        self.estimator.fit(X, y, sample_weight)
        return self

    def margins(self, X: np.ndarray) -> np.ndarray:
        return self.estimator.decision_function(X)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.margins(X))


class Linear(Margins):
    """Kept as arrays, which are quicker to apply and load under any scikit-learn."""

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: Any = None) -> Self:
        super().fit(X, y, sample_weight)
        self.estimator = SimpleNamespace(coef_=self.estimator.coef_, intercept_=self.estimator.intercept_)
        return self

    def margins(self, X: np.ndarray) -> np.ndarray:
        return X.astype(float) @ self.estimator.coef_.T + self.estimator.intercept_


def _wrapped(wrapper: Any, path: str, **fixed: Any) -> Any:
    return lambda **params: wrapper(_sklearn(path, **fixed)(**params))


def _forest(name: str, *starts: dict[str, Any]) -> Family:
    return Family(
        _wrapped(Forest, f"ensemble.{name}"),
        space={
            "n_estimators": [60],
            "min_samples_leaf": Range(1, 20, log=True),
            "max_features": Range(0.1, 0.7),
        },
        starts=starts,
        inputs="filled",
        trials=3,
        most_rows=8_000,
    )


def _feed_forward(seed: int, units: int = 64, layers: int = 1, **params: Any) -> Any:
    return _sklearn("neural_network.MLPClassifier", max_iter=100)(seed, hidden_layer_sizes=[units] * layers, **params)


FAMILIES = {
    "extra_trees": _forest(
        "ExtraTreesClassifier",
        {"min_samples_leaf": 4, "max_features": 0.4, "imbalance": "weights"},
        {"min_samples_leaf": 1, "max_features": 0.4, "imbalance": "none"},
    ),
    "random_forest": _forest(
        "RandomForestClassifier",
        {"min_samples_leaf": 4, "max_features": 0.2, "imbalance": "weights"},
        {"min_samples_leaf": 1, "max_features": 0.2, "imbalance": "none"},
    ),
    "logistic_regression": Family(
        _wrapped(Linear, "linear_model.LogisticRegression", max_iter=150, tol=1e-3),
        space={"C": Range(0.003, 100.0, log=True)},
        starts=[
            {"C": 0.1, "imbalance": "weights"},
            {"C": 3.0, "imbalance": "none"},
            {"C": 0.3, "imbalance": "oversample"},
            {"C": 1.0, "imbalance": "undersample"},
        ],
        trials=6,
        most_rows=30_000,
    ),
    "decision_tree": Family(
        _sklearn("tree.DecisionTreeClassifier"),
        space={"max_depth": Range(2, 20), "min_samples_leaf": Range(1, 50, log=True)},
        starts=[{"max_depth": 6, "min_samples_leaf": 15, "imbalance": "weights"}],
        inputs="filled",
        trials=10,
    ),
    "gradient_boosting": Family(
        _sklearn("ensemble.GradientBoostingClassifier"),
        space={
            "learning_rate": Range(0.03, 0.3, log=True),
            "max_depth": Range(2, 5),
            "max_features": Range(0.1, 0.6),
        },
        starts=[{"learning_rate": 0.08, "max_depth": 3, "max_features": 0.25, "imbalance": "weights"}],
        inputs="filled",
        trials=3,
        most_rows=30_000,
    ),
    "adaboost": Family(
        _sklearn("ensemble.AdaBoostClassifier"),
        space={"n_estimators": Range(30, 200, log=True), "learning_rate": Range(0.1, 1.5, log=True)},
        starts=[{"n_estimators": 80, "learning_rate": 0.5, "imbalance": "weights"}],
        inputs="filled",
        trials=3,
        most_rows=30_000,
    ),
    "knn": Family(
        _sklearn("neighbors.KNeighborsClassifier"),
        space={"n_neighbors": Range(3, 60, log=True), "weights": ["uniform", "distance"]},
        starts=[{"n_neighbors": 15, "weights": "distance", "imbalance": "none"}],
        trials=8,
        most_rows=20_000,
    ),
    "svm": Family(
        _wrapped(Margins, "svm.SVC"),
        space={"C": Range(0.1, 100.0, log=True), "gamma": Range(0.001, 0.3, log=True)},
        starts=[{"C": 3.0, "gamma": 0.02, "imbalance": "weights"}],
        trials=6,
        most_rows=6_000,
    ),
    "naive_bayes": Family(
        _sklearn("naive_bayes.GaussianNB"),
        space={"var_smoothing": Range(1e-9, 1.0, log=True)},
        starts=[{"var_smoothing": 0.01, "imbalance": "none"}],
        trials=6,
    ),
    "feed_forward": Family(
        _feed_forward,
        space={
            "units": Range(16, 128, log=True),
            "layers": Range(1, 2),
            "alpha": Range(1e-4, 3.0, log=True),
            "learning_rate_init": Range(1e-3, 1e-2, log=True),
        },
        starts=[{"units": 48, "layers": 1, "alpha": 0.3, "learning_rate_init": 0.004, "imbalance": "weights"}],
        trials=3,
        most_rows=50_000,
    ),
}
