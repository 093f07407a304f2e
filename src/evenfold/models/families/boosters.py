"""The three gradient boosters, over their native interfaces, which cost a fraction of their scikit-learn ones.

Each has `staged_proba`, so that the search scores many tree counts from one fit.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any, Self

import numpy as np

from ..calibration import softmax
from ..leaf_masks import MOST_LEAVES, LeafMasks
from .family import Family, Range, starts

MANY_ROWS = 200
# LightGBM takes each row through all its trees. Many rows go three times as fast through a few trees at a time, which
# stay in the processor's cache.
LEAVES_AT_ONCE = 2000
# A category is split into one level and the rest. Splits into two sets of levels overfit where there are many.
ONE_LEVEL_AT_A_TIME = {"max_cat_to_onehot": 1000}
# The bins of all columns together, and the rows for each bin at which bins cost little beside the rows.
ALL_BINS, ROWS_FOR_A_BIN = 4000, 16


def _bins(X: np.ndarray) -> int:
    """Labels often follow thresholds, which coarse bins blur. But on few rows of many columns, bins take the time."""
    return int(np.clip(max(ALL_BINS // X.shape[1], len(X) // ROWS_FOR_A_BIN), 32, 255))


class Booster:
    model: Any

    def __init__(self, seed: int, trees: int = 100, **params: Any) -> None:
        self.seed, self.trees, self.params = seed, trees, params

    def margins(self, X: np.ndarray, start: int, stop: int) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.margins(X, 0, self.trees))

    def staged_proba(self, X: np.ndarray, counts: Sequence[int]) -> Iterator[np.ndarray]:
        total: Any = 0
        for start, stop in pairwise([0, *counts]):
            total = total + self.margins(X, start, stop)
            yield softmax(total)


class LightGBM(Booster):
    def fit(self, X: np.ndarray, y: np.ndarray, cardinalities: np.ndarray, sample_weight: Any = None) -> Self:
        import lightgbm

        fixed = {"seed": self.seed, "num_threads": 1, "verbose": -1, "force_col_wise": True, "bagging_freq": 1}
        params: dict[str, Any] = fixed | {"max_bin": _bins(X)} | ONE_LEVEL_AT_A_TIME | self.params
        objective = "multiclassova" if params.pop("one_vs_all", False) else "multiclass"
        params |= {"objective": objective, "num_class": y.max() + 1} if y.max() > 1 else {"objective": "binary"}
        # A leaf must be able to hold the rarest class alone.
        params["min_child_samples"] = min(params.get("min_child_samples", 20), max(1, np.bincount(y).min() // 2))
        categorical = np.flatnonzero(cardinalities > 3).tolist()
        data = lightgbm.Dataset(X, y, weight=sample_weight, categorical_feature=categorical, params=params)
        self.model = lightgbm.train(params, data, self.trees, keep_training_booster=True).free_dataset()
        return self

    def margins(self, X: np.ndarray, start: int, stop: int) -> np.ndarray:
        leaves = self.params.get("num_leaves", 31) * self.model.num_model_per_iteration()
        step = 1 + LEAVES_AT_ONCE // leaves if len(X) >= MANY_ROWS else stop
        stretches = ((first, min(step, stop - first)) for first in range(start, stop, step))
        return reduce(np.add, (self.model.predict(X, *own, raw_score=True, num_threads=1) for own in stretches))

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return softmax(self._masks.margins(X)) if len(X) >= MANY_ROWS and self._masks else super().predict_proba(X)

    @cached_property
    def _masks(self) -> LeafMasks | None:
        # Dumping large trees takes half a second, only for them to be refused.
        return None if self.params.get("num_leaves", 0) > MOST_LEAVES else LeafMasks.of(self.model.dump_model())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_masks"}

    def importances(self) -> np.ndarray:
        return self.model.feature_importance("gain")


class XGBoost(Booster):
    def fit(self, X: np.ndarray, y: np.ndarray, cardinalities: np.ndarray, sample_weight: Any = None) -> Self:
        import xgboost

        many = {"objective": "multi:softprob", "num_class": y.max() + 1}
        task = many if y.max() > 1 else {"objective": "binary:logistic"}
        kinds = ["c" if count > 3 else "q" for count in cardinalities]
        data = xgboost.DMatrix(X, y, weight=sample_weight, feature_types=kinds, enable_categorical=True, nthread=1)
        fixed = {"seed": self.seed, "nthread": 1, "verbosity": 0, "max_bin": _bins(X)} | ONE_LEVEL_AT_A_TIME
        self.model = xgboost.train(task | fixed | self.params, data, self.trees)
        return self

    def margins(self, X: np.ndarray, start: int, stop: int) -> np.ndarray:
        # The intercept belongs to the first stretch alone.
        base = np.zeros_like(self.margins(X, 0, 1)) if start else None
        return self.model.inplace_predict(
            X, iteration_range=(start, stop), predict_type="margin", validate_features=False, base_margin=base
        )

    def __getstate__(self) -> dict[str, Any]:
        # XGBoost's pickles hold for one version, and its model format for all later ones.
        # The class goes too, since a model's requirements are read from the classes that it names.
        return vars(self) | {"model": (type(self.model), self.model.save_raw())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        booster, content = state["model"]
        vars(self).update(state, model=booster({"nthread": 1}, model_file=content))

    def importances(self) -> np.ndarray:
        gains = self.model.get_score(importance_type="total_gain")
        return np.array([gains.get(f"f{column}", 0) for column in range(self.model.num_features())])


class CatBoost(Booster):
    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: Any = None) -> Self:
        import catboost

        fixed = {
            "loss_function": "MultiClass" if y.max() > 1 else "Logloss",
            "iterations": self.trees,
            "random_seed": self.seed,
            "thread_count": 1,
            "border_count": min(128, _bins(X)),
            "bootstrap_type": "No",
            "leaf_estimation_iterations": 1,
            "logging_level": "Silent",
            "allow_writing_files": False,
        }
        # None hands a setting back to the library.
        settings = {key: value for key, value in (fixed | self.params).items() if value is not None}
        self.model = catboost.CatBoost(settings)
        self.model.fit(catboost.Pool(X, y, weight=sample_weight, thread_count=1))
        return self

    def margins(self, X: np.ndarray, start: int, stop: int) -> np.ndarray:
        return self.model.predict(X, "RawFormulaVal", start, stop, thread_count=1)

    def importances(self) -> np.ndarray:
        return self.model.get_feature_importance(thread_count=1)


FAMILIES = {
    "lightgbm": Family(
        LightGBM,
        space={
            "trees": [120],
            "learning_rate": Range(0.04, 0.3, log=True),
            "num_leaves": Range(3, 32, log=True),
            "min_child_samples": Range(3, 60, log=True),
            "colsample_bytree": Range(0.3, 1.0),
            "subsample": Range(0.6, 1.0),
            "reg_lambda": Range(0.1, 30.0, log=True),
            "one_vs_all": [True, False],
            "min_data_in_bin": [1],
        },
        starts=starts(
            "learning_rate num_leaves min_child_samples colsample_bytree subsample reg_lambda one_vs_all imbalance",
            (0.12, 6, 5, 0.7, 1.0, 1.0, True, "weights"),
            (0.09, 28, 10, 0.6, 0.85, 3.0, True, "weights"),
            (0.12, 4, 10, 0.5, 0.9, 1.0, False, "none"),
            (0.2, 3, 5, 0.8, 1.0, 1.0, True, "weights"),
            (0.1, 10, 10, 0.6, 0.8, 1.0, True, "smote"),
        ),
        inputs="raw",
        trials=8,
        screened=True,
    ),
    "xgboost": Family(
        XGBoost,
        space={
            "trees": [90],
            "learning_rate": Range(0.05, 0.35, log=True),
            "max_depth": Range(2, 6),
            "min_child_weight": Range(0.3, 20.0, log=True),
            "colsample_bytree": Range(0.3, 1.0),
            "subsample": Range(0.6, 1.0),
            "reg_lambda": Range(0.3, 30.0, log=True),
        },
        starts=starts(
            "learning_rate max_depth min_child_weight colsample_bytree subsample reg_lambda imbalance",
            (0.16, 3, 1.0, 0.7, 1.0, 1.0, "weights"),
            (0.26, 2, 1.0, 0.6, 0.9, 1.0, "oversample"),
        ),
        inputs="raw",
        trials=3,
        screened=True,
    ),
    "catboost": Family(
        CatBoost,
        space={
            "trees": [120],
            "learning_rate": Range(0.1, 0.4, log=True),
            "depth": Range(3, 6),
            "l2_leaf_reg": Range(0.5, 20.0, log=True),
            "rsm": Range(0.15, 0.6),
            "random_strength": [0.1],
        },
        starts=starts("learning_rate depth l2_leaf_reg rsm imbalance", (0.26, 4, 3.0, 0.3, "weights")),
        inputs="filled",
        trials=2,
        screened=True,
    ),
}
