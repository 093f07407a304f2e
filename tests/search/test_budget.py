"""The effort follows the table's shape."""

from collections import Counter

import numpy as np
import pytest
from support import made_table

from evenfold import EvenfoldClassifier
from evenfold.models.member import Recipe, fit_member
from evenfold.models.preparation import FEWEST_KEPT, Screening
from evenfold.report.importance import before_preparation
from evenfold.search import budget

Y = np.arange(200) % 2


def noise(columns=600):
    return np.random.default_rng(0).normal(size=(len(Y), columns)).astype(np.float32)


@pytest.mark.parametrize("signal", ["mean", "mean of large numbers", "spread", "gap", "level"])
def test_screening_keeps_a_column_however_the_classes_differ_in_it(signal):
    X, cardinalities = noise(2000), np.zeros(2000, int)
    X[:, :300], X[:, 300:600] = 0.1, np.nan
    X[:, -1] = {
        "mean": X[:, -1] + Y,
        "mean of large numbers": 1e6 + X[:, -1] + Y,
        "spread": np.resize([1, 1, -1, -1], len(Y)) * (1 + Y),
        "gap": np.where(Y, np.nan, np.resize([1, 1, -1, -1], len(Y))),
        "level": np.where(Y, np.resize([1, 1, 5, 5, 7, 7, 3, 3], len(Y)), np.resize([2, 2, 6, 6, 0, 0, 8, 8], len(Y))),
    }[signal]
    cardinalities[-1] = 10 * (signal == "level")
    kept = Screening.fit(X, Y, cardinalities).kept
    assert len(kept) == FEWEST_KEPT and kept[-1] == 1999 and kept[0] >= 600


def test_a_narrow_table_is_not_screened():
    assert Screening.fit(noise(FEWEST_KEPT), Y, np.zeros(FEWEST_KEPT, int)) is None


def test_a_screened_member_takes_whole_rows_and_credits_the_right_column():
    X = noise()
    X[:, 500] += 6 * Y
    member = fit_member(Recipe("lightgbm", {"trees": 3}), X, Y, np.zeros(600, int), 0)
    assert member.prepare(X).shape[1] == FEWEST_KEPT and (member.log_odds(X).argmax(axis=1) == Y).mean() > 0.95
    assert before_preparation(member, member.estimator.importances(), 600).argmax() == 500


def test_screening_does_not_make_noise_look_learnable():
    model = EvenfoldClassifier(n_jobs=1, tune={"families": ["kernel_ridge"], "trials": 1}).fit(noise(), Y, range(200))
    assert model.search_["trials"][0]["balanced_accuracy"] < 0.62


def test_trees_and_leaves_grow_with_the_rows_up_to_a_limit():
    found = {"trees": 100, "num_leaves": 8, "learning_rate": 0.1}
    assert budget.grown(found, 1) == found
    assert budget.grown(found, 4) == found | {"trees": 200, "num_leaves": 23}
    assert budget.grown(found, 1000) == found | {"trees": 250, "num_leaves": 32}
    assert budget.grown(found, 4, fixed=["num_leaves"]) == found | {"trees": 200}


def test_thorough_spends_its_trials_on_the_families_that_lead():
    table, families = made_table(patients=30), ["naive_bayes", "logistic_regression", "knn", "decision_tree"]
    y, groups = table.pop("state"), table.pop("patient")
    tune = {"families": families, "imbalance": ["none"], "space": {"decision_tree": {"min_samples_leaf": [999]}}}
    model = EvenfoldClassifier(n_jobs=1, preset="thorough", tune=tune | {"sampler": "random"}).fit(table, y, groups)
    counts = Counter(trial["family"] for trial in model.search_["trials"])
    assert [counts[name] for name in families] == [30, 30, 40, 10]
