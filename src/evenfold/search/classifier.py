"""The procedure as a scikit-learn estimator."""

import warnings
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
from ..data.cells import check_columns, listed
from ..data.contract import Contract
from ..errors import DataError
from ..models.assessment import NOT_ASSESSED, Assessment
from ..models.encoding import Encoder
from ..profiling.draft import contract_of_frame
from ..profiling.urgency import by_urgency
from ..readers.contracts import load_contract
from ..readers.frames import as_levels, as_numbers, as_pandas, cells_of, features_of, labels_of
from ..readers.notes import counted
from ..splitting.folds import Units, inner_folds
from ..splitting.grouping import group_rows
from .checks import check_settings
from .cluster import connect
from .procedure import TrainingSet, run_procedure
from .workers import Workers


class NotAssessedWarning(UserWarning):
    """The estimator answered for rows that the REST endpoint would not assess."""


class EvenfoldClassifier(ClassifierMixin, BaseEstimator):
    """Hyperparameter search, ensemble, calibration and decision rule in one classifier, for rare classes.

    `fit` runs the procedure of the `tune` stage, without DVC or MLflow. It states no score: cross-validate it for one.

    Parameters
    ----------
    contract : str, Path or Contract, default=None
        "ctg", or a contract or its path. It brings names, checks, derived features, rules and the order of urgency,
        and columns are then found by name. Without one, every column is a feature.
    random_state : int, RandomState or None, default=0
        Seeds the folds, the search and the models. An int gives the same model for any `n_jobs`.
    n_jobs : int or None, default=-1
        The number of processes for `fit`. -1 uses all cores, and None one.
    preset : {"quick", "default", "thorough"}, default="default"
        The budget of the search.
    tune : dict, default=None
        Other keys of the `tune` section of `params.yaml`, such as ``{"recall_floor": {"Pathological": 0.95}}``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels of `y`, in the order of the columns of `predict_proba`.
    order_ : ndarray of shape (n_classes,)
        The position of each of `classes_` among the contract's classes.
    predictor_ : Predictor
        The fitted model, as a registered version holds it. Its `contract` shows each feature's kind.
    search_ : dict
        The search's record: the `winner`, the `candidates` with their inner scores, and all `trials`.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, where `X` was a data frame whose names are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from evenfold import EvenfoldClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> EvenfoldClassifier(preset="quick").fit(X, y).predict(X[:2])
    array([0, 0])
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
        target, y = str(getattr(y, "name", None) or ""), _labels(y)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        check_consistent_length(X, y, groups)
        frame = self._frame(X, reset=True)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise DataError("y holds one class; at least two are needed.")
        contract = self._contract(frame, target)
        check_settings(settings, contract.classes)
        # The model keeps the contract's order of classes, and scikit-learn expects them sorted.
        self.order_ = (
            labels_of(self.classes_, contract)
            if self.contract
            else np.array([contract.classes.index(str(name)) for name in self.classes_])
        )
        features, labels, seed = features_of(frame, contract), self.order_[codes], self._seed()
        units = Units(
            labels, group_rows(features, labels, groups, expected=bool(contract.group)).codes, contract.classes
        )
        _require_two_groups(units, named=groups is not None)
        folds = inner_folds(units, SplitSettings().inner_folds, seed)
        training = TrainingSet(contract, features, labels, folds, units.groups)
        with connect(settings.scheduler, settings.families) as cluster:
            [outcome] = run_procedure([training], settings, seed, Workers(self.n_jobs or 1, cluster), [False])
        self.predictor_, self.search_ = outcome.predictor, outcome.record
        _warn_of_idle_categories(features, self.predictor_.encoder)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Risks at the training prevalence, in the order of `classes_`. Rules do not change them."""
        found = self._assess(X)
        _warn_without_ground(~found.grounded)
        return found.risks[:, self.order_]

    def predict(self, X: Any) -> np.ndarray:
        """A class for every row, by the decision rule and the contract's rules, so not always the most probable one.

        Warns where the model had no ground for it. `answer` says which rows, and why.
        """
        found = self._assess(X)
        _warn_without_ground(found.predictions == NOT_ASSESSED)
        return self.classes_[np.argsort(self.order_)[found.guesses]]

    def predict_set(self, X: Any) -> list[list[Any]]:
        """For each row, the classes that cannot be ruled out. Those are all of them where it is not assessed."""
        plausible = self._assess(X).plausible[:, self.order_]
        return [list(compress(self.classes_.tolist(), row)) for row in plausible.tolist()]

    def answer(self, X: Any, explain: str | None = None) -> pd.DataFrame:
        """What the REST endpoint answers, warnings included. `explain` is "shap" or "lime"."""
        cells = self._cells(X)
        return pd.DataFrame(
            self.predictor_.answer(cells, explain), index=X.index if isinstance(X, pd.DataFrame) else None
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _assess(self, X: Any) -> Assessment:
        cells = self._cells(X)
        return self.predictor_.assess(check_columns(self.predictor_.contract, cells).or_refuse())

    def _cells(self, X: Any) -> dict[str, pd.Series]:
        check_is_fitted(self, "predictor_")
        frame, contract = self._frame(X, reset=False), self.predictor_.contract
        if self.contract:
            cells = cells_of(frame, contract)
        else:
            # scikit-learn compares only names that are strings.
            pairs = zip(map(str, frame.columns), contract.feature_names, strict=True)
            moved = [given for given, known in pairs if given != known and given in contract.feature_names]
            if moved and as_pandas(X) is not None:
                raise DataError(f"The columns {listed(moved)} must be in the same order as they were in fit.")
            cells = dict(zip(contract.feature_names, (column for _, column in frame.items()), strict=True))
        codes = self.predictor_.encoder.codes
        return {name: as_levels(of, codes[name]) if name in codes else as_numbers(of) for name, of in cells.items()}

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if (frame := as_pandas(X)) is None:
            return pd.DataFrame(validate_data(self, X, reset=reset, ensure_all_finite="allow-nan"))
        # Under a contract, columns are found by name, whatever their order or spelling.
        if reset or not self.contract:
            validate_data(self, frame, reset=reset, skip_check_array=True)
        return frame

    def _contract(self, frame: pd.DataFrame, target: str) -> Contract:
        if self.contract is None:
            names = [str(name) for name in self.classes_]
            return contract_of_frame(frame, by_urgency(names, target) or names, target)
        return self.contract if isinstance(self.contract, Contract) else load_contract(self.contract)

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))


def _labels(y: Any) -> np.ndarray:
    """scikit-learn would turn nullable integers and booleans into floats."""
    if (frame := as_pandas(y)) is not None and frame.shape[1] == 1:
        y = np.asarray(frame.iloc[:, 0])[:, None]
    return column_or_1d(np.asarray(y), warn=True)


def _require_two_groups(units: Units, named: bool) -> None:
    if (sizes := units.groups_in_class()).min() < 2:
        guessed = (
            " Without `groups`, copies and blocks of like rows count as one group. Pass each row's subject as "
            "`groups`, or `groups=range(len(y))` if no two rows share one."
        )
        raise DataError(
            f"The class {units.classes[int(sizes.argmin())]} has only 1 group of rows, and the inner folds need two. "
            f"Add rows of it or leave it out.{'' if named else guessed}"
        )


def _warn_of_idle_categories(features: pd.DataFrame, encoder: Encoder) -> None:
    shares = {name: features[name].dropna().isin(levels).mean() for name, levels in encoder.codes.items()}
    if idle := [name for name, share in shares.items() if share < 0.2]:
        warnings.warn(
            f"Read as categories whose levels are nearly all too rare to learn from: {listed(idle)}. If a column "
            "holds numbers, convert it with pandas.to_numeric. If it holds ids or free text, drop it.",
            stacklevel=3,
        )


def _warn_without_ground(rows: np.ndarray) -> None:
    if rows.any():
        warnings.warn(
            f"The model has no ground for {rows.sum():,} of {counted(len(rows), 'row')}, so its output there is a "
            "guess. `answer` gives each row's status and the reason.",
            NotAssessedWarning,
            stacklevel=3,
        )
