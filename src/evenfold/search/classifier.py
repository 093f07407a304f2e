"""The procedure as a scikit-learn estimator."""

from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from ..config import SplitSettings, TuneSettings
from ..data.cells import check_columns
from ..data.contract import Contract
from ..errors import DataError
from ..profiling.draft import contract_of_frame
from ..readers.contracts import load_contract
from ..readers.frames import cells_of, features_of, labels_of
from ..splitting.folds import Units, inner_folds
from ..splitting.grouping import group_rows
from .checks import check_settings
from .cluster import connect
from .procedure import TrainingSet, run_procedure
from .workers import Workers


class EvenfoldClassifier(ClassifierMixin, BaseEstimator):
    """Searches, ensembles and calibrates as the `tune` stage does, for the best balanced accuracy.

    contract: "ctg", or a contract's path, for its checks and derived features. Without one, every column is a feature.
    preset: "quick", "default" or "thorough".
    tune: any other keys of the `tune` section of `params.yaml`, such as {"recall_floor": {"Pathological": 0.95}}.

    `predict` follows the decision rule, so it may name a rare class that is not the most probable one.
    """

    # With metadata routing on, groups reach `fit` without being asked for.
    __metadata_request__fit = {"groups": True}

    def __init__(
        self,
        contract: str | Path | Contract | None = None,
        random_state: Any = 0,
        n_jobs: int | None = -1,
        preset: str = "default",
        tune: dict[str, Any] | None = None,
    ) -> None:
        self.contract = contract
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.preset = preset
        self.tune = tune

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows that share a value of `groups` stay together. Without it, so do copies and blocks of like rows."""
        settings = TuneSettings.parse({"preset": self.preset, **(self.tune or {})}, "EvenfoldClassifier")
        if y is None:
            raise DataError("EvenfoldClassifier requires y to be passed, but the target y is None.")
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        check_consistent_length(X, y, groups)
        frame = self._frame(X, reset=True)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise DataError("y holds one class; at least two are needed.")
        contract = self._contract(frame)
        check_settings(settings, contract.classes)
        # The model keeps the contract's order of classes, and scikit-learn expects them sorted.
        self.order_ = labels_of(self.classes_, contract) if self.contract else np.arange(len(self.classes_))
        features, labels, seed = features_of(frame, contract), self.order_[codes], self._seed()
        units = Units(
            labels, group_rows(features, labels, groups, expected=bool(contract.group)).codes, contract.classes
        )
        training = TrainingSet(contract, features, labels, inner_folds(units, SplitSettings().inner_folds, seed))
        with connect(settings.scheduler, settings.families) as cluster:
            [outcome] = run_procedure([training], settings, seed, Workers(self.n_jobs or 1, cluster), [False])
        self.predictor_, self.search_ = outcome.predictor, outcome.record
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Risks at the training prevalence, in the order of `classes_`."""
        return self._risks(X)[:, self.order_]

    def predict(self, X: Any) -> np.ndarray:
        risks = self._risks(X)
        return self.classes_[np.argsort(self.order_)[self.predictor_.rule(risks)]]

    def predict_set(self, X: Any) -> list[list[Any]]:
        """For each row, the classes that cannot be ruled out."""
        risks, classes = self._risks(X), self.classes_.tolist()
        return [list(compress(classes, row)) for row in self.predictor_.decide(risks)[1][:, self.order_].tolist()]

    def answer(self, X: Any, explain: str | None = None) -> pd.DataFrame:
        """What the REST endpoint answers, warnings included. `explain` is "shap" or "lime"."""
        cells = self._cells(X)
        return pd.DataFrame(self.predictor_.answer(cells, explain), index=getattr(X, "index", None))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _risks(self, X: Any) -> np.ndarray:
        cells = self._cells(X)
        columns = check_columns(self.predictor_.contract, cells).or_refuse()
        return self.predictor_.risks(self.predictor_.encoder.encode(columns))

    def _cells(self, X: Any) -> dict[str, pd.Series]:
        check_is_fitted(self, "predictor_")
        frame, contract = self._frame(X, reset=False), self.predictor_.contract
        if self.contract:
            return cells_of(frame, contract)
        return dict(zip(contract.feature_names, (column for _, column in frame.items()), strict=True))

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            return pd.DataFrame(validate_data(self, X, reset=reset, ensure_all_finite="allow-nan"))
        # Under a contract, columns are found by name, whatever their order or spelling.
        if reset or not self.contract:
            validate_data(self, X, reset=reset, skip_check_array=True)
        return X

    def _contract(self, frame: pd.DataFrame) -> Contract:
        if self.contract is None:
            return contract_of_frame(frame, [str(name) for name in self.classes_])
        return self.contract if isinstance(self.contract, Contract) else load_contract(self.contract)

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))
