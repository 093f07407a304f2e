import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenfold.models.families.boosters import LightGBM
from evenfold.models.leaf_masks import LeafMasks

LEVELS = np.array([0, 0, 0, 9])


def made(seed, gappy):
    random = np.random.default_rng(seed)
    X = np.column_stack([random.normal(size=(400, 2)), random.integers(-2, 3, 400), random.integers(9, size=400)])
    signal = X[:, 0] + X[:, 1] * X[:, 2] + X[:, 3] % 3
    X[:, gappy] = np.where(random.random((400, len(gappy))) < 0.2, np.nan, X[:, gappy])
    return X.astype(np.float32), signal


@given(st.integers(0, 99), st.sampled_from([2, 8, 9, 32]), st.integers(2, 3), st.sampled_from([1, 1000]))
def test_margins_equal_lightgbms_own(seed, leaves, classes, one_hot):
    X, signal = made(seed, [0])
    params = {"num_leaves": leaves, "min_child_samples": 3, "max_cat_to_onehot": one_hot, "min_data_per_group": 5}
    model = LightGBM(seed, 8, **params).fit(X, np.digitize(signal, [1, 2][: classes - 1]), LEVELS).model
    new, _ = made(seed + 1, [0, 1, 2])
    new[0, 3] = 50
    expected = model.predict(new, raw_score=True, num_threads=1).reshape(400, -1)
    np.testing.assert_allclose(LeafMasks.of(model.dump_model()).margins(new), expected, atol=1e-12)


@pytest.mark.parametrize("params", [{"num_leaves": 60}, {"linear_tree": True}, {"zero_as_missing": True}])
def test_other_models_are_left_to_lightgbm(params):
    X, signal = made(0, [0])
    booster = LightGBM(0, 5, min_child_samples=1, **params).fit(X, np.digitize(signal % 0.2, [0.1]), LEVELS)
    assert LeafMasks.of(booster.model.dump_model()) is None
    np.testing.assert_allclose(booster.predict_proba(X)[:, 1], booster.model.predict(X, num_threads=1))


@pytest.mark.parametrize("least_gain", [0, 1e9], ids=["all its trees", "stopped at once"])
def test_large_trees_score_many_rows_as_they_score_one(least_gain):
    X, signal = made(0, [0])
    params = {"num_leaves": 200, "min_child_samples": 1, "min_gain_to_split": least_gain}
    booster = LightGBM(0, 11, **params).fit(X, np.digitize(signal, [1, 2]), LEVELS)
    np.testing.assert_allclose(booster.predict_proba(X), booster.model.predict(X, num_threads=1))
    np.testing.assert_allclose(booster.predict_proba(X)[:1], booster.predict_proba(X[:1]))
