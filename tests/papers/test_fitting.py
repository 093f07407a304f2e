from dataclasses import replace

import numpy as np
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from xgboost import XGBClassifier

from evenfold.papers.fitting import LIBRARY_DEFAULTS, run_fit

HOLDOUT = {"split": {"scheme": "holdout"}}


def honest_fit(plan):
    return list(plan.fits.values())[-1]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")  # the defaults stop early here
@pytest.mark.parametrize(
    ("family", "params", "library"),
    [
        ("lightgbm", {}, LGBMClassifier(random_state=0, n_jobs=1, verbose=-1)),
        ("xgboost", {}, XGBClassifier(random_state=0, n_jobs=1)),
        ("catboost", {"trees": 30}, CatBoostClassifier(30, thread_count=1, verbose=0, allow_writing_files=False)),
        ("logistic_regression", {}, LogisticRegression()),
        ("feed_forward", {}, MLPClassifier(random_state=0)),
    ],
    ids=list(LIBRARY_DEFAULTS),
)
def test_a_family_without_settings_is_its_librarys_default(plan_of, family, params, library):
    fit = honest_fit(plan_of(family=family, params=params, **HOLDOUT))
    expected = library.fit(fit.rows.X[fit.train], fit.rows.y[fit.train]).predict_proba(fit.rows.X[fit.test])
    assert run_fit(fit).probabilities == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("family", "library"), [("svm", SVC(break_ties=True)), ("random_forest", RandomForestClassifier(random_state=0))]
)
def test_the_class_is_the_librarys_own_and_not_the_prior_rules(plan_of, family, library):
    fit = honest_fit(plan_of(family=family, **HOLDOUT))
    expected = library.fit(fit.rows.X[fit.train], fit.rows.y[fit.train]).predict(fit.rows.X[fit.test])
    assert np.array_equal(run_fit(fit).probabilities.argmax(axis=1), expected)


@pytest.mark.parametrize(
    "setup",
    [
        {"family": "knn", "imbalance": "smote", "preparation": {"scaling": "minmax"}, "rows_per_class": 30},
        {"family": "svm", "grid": {"C": [0.1, 10]}, "preparation": {"selection": "anova"}, "keep_features": 5},
        {"family": "evenfold", "params": {"families": ["logistic_regression"], "trials": 2}},
    ],
    ids=["prepared", "searched", "procedure"],
)
def test_other_test_rows_and_their_labels_change_no_answer(plan_of, setup):
    fit = honest_fit(plan_of(**setup, **HOLDOUT))
    spoilt = np.flatnonzero(fit.test)[40:]
    features, y = fit.rows.features.copy(), np.where(fit.test, 2 - fit.rows.y, fit.rows.y)
    features.iloc[spoilt] *= 50
    changed = replace(fit, rows=replace(fit.rows, features=features, y=y))
    assert np.array_equal(run_fit(changed).probabilities[:40], run_fit(fit).probabilities[:40])


def test_a_grid_ends_with_its_best_point(plan_of):
    scaled = {"family": "svm", "preparation": {"scaling": "standard"}} | HOLDOUT
    searched = run_fit(honest_fit(plan_of(grid={"C": [1], "gamma": [1000, 0.02, 100]}, **scaled)))
    fixed = run_fit(honest_fit(plan_of(params={"gamma": 0.02}, **scaled)))
    assert np.array_equal(searched.probabilities, fixed.probabilities)


@pytest.mark.parametrize("part", ["training", "validation"])
def test_a_networks_training_and_validation_rows_are_those_of_its_curves(plan_of, part):
    pytest.importorskip("torch", reason="the torch extra is not installed")
    network = {"family": "two_layer_network", "params": {"epochs": 3, "learning_rate": 0.01}}
    fit = honest_fit(plan_of(scored=part, **network, **HOLDOUT))
    fitted = run_fit(fit)
    loss = -np.log(fitted.probabilities[np.arange(len(fitted.rows)), fit.rows.y[fitted.rows]]).mean()
    assert loss == pytest.approx(fitted.curves[f"{part}_loss"][-1])
