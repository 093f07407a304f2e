import pickle

import numpy as np
import pytest
from numpy.lib.recfunctions import append_fields, drop_fields

from evenfold.models.families import FAMILIES, forest

X = np.random.default_rng(0).normal(size=(300, 4)).astype(np.float32)
Y = np.digitize(X[:, 0] + X[:, 1], [0, 1])


@pytest.mark.parametrize("family", ["extra_trees", "random_forest", "logistic_regression", "kernel_ridge"])
def test_a_stored_model_holds_no_object_of_scikit_learn(family):
    estimator = FAMILIES[family].build(seed=0).fit(X, Y)
    stored = pickle.dumps(estimator)
    assert b"sklearn" not in stored
    np.testing.assert_array_equal(pickle.loads(stored).predict_proba(X), estimator.predict_proba(X))


def test_trees_are_regrown_from_nodes_with_other_fields():
    fitted = FAMILIES["extra_trees"].build(seed=0).fit(X, Y)
    state = fitted.__getstate__()
    for tree in state["arrays"]:
        nodes = drop_fields(tree["nodes"], "missing_go_to_left")
        tree["nodes"] = append_fields(nodes, "retired", np.ones(len(nodes)), usemask=False)
    regrown = forest.Forest(None)
    regrown.__setstate__(state)
    np.testing.assert_array_equal(regrown.predict_proba(X), fitted.predict_proba(X))
