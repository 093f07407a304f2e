import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.model_selection import StratifiedGroupKFold, cross_validate
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import made_table

from evenfold import EvenfoldClassifier
from evenfold.errors import DataError
from evenfold.readers.contracts import load_contract
from evenfold.readers.example import synthetic_ctg

SMALL = {"n_jobs": 1, "tune": {"families": ["logistic_regression"], "trials": 1}}


@parametrize_with_checks([EvenfoldClassifier(**SMALL)])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("routing", [False, True])
def test_it_cross_validates_a_frame_with_groups_categories_and_gaps(routing):
    X = made_table()
    y, groups = X.pop("state"), X.pop("patient")
    options = {"params": {"groups": groups}} | ({} if routing else {"groups": groups})
    with sklearn.config_context(enable_metadata_routing=routing):
        scores = cross_validate(
            EvenfoldClassifier(**SMALL), X, y, cv=StratifiedGroupKFold(3), scoring="balanced_accuracy", **options
        )
    assert scores["test_score"].mean() > 0.75


def test_a_contract_brings_its_names_checks_and_derived_features():
    contract = load_contract("ctg")
    table = synthetic_ctg(patients=60)
    X, y = table[contract.feature_names], table["NSP"]
    model = EvenfoldClassifier("ctg", **SMALL).fit(X, y, table["FileName"])
    assert len(model.predictor_.encoder.names) == 28
    assert set(model.predict(X)) == set(y)
    other_names = X.rename(columns={feature.name: feature.aliases[0] for feature in contract.features})
    np.testing.assert_array_equal(model.predict_proba(other_names.iloc[:, ::-1]), model.predict_proba(X))
    with pytest.raises(DataError, match="LB = 900 is impossible"):
        model.predict(X.assign(LB=900))
    with pytest.raises(DataError, match="0"):
        EvenfoldClassifier("ctg", **SMALL).fit(X, y - 1)


def test_probabilities_follow_the_sorted_classes_whatever_the_contracts_order():
    table = synthetic_ctg(patients=60)
    y = table.pop("NSP").map({1: "Normal", 2: "Suspect", 3: "Pathological"})
    model = EvenfoldClassifier("ctg", **SMALL).fit(table, y, table["FileName"])
    answer = model.answer(table)
    np.testing.assert_allclose(answer[[f"probability_{name}" for name in model.classes_]], model.predict_proba(table))
    assert list(answer["prediction"]) == list(model.predict(table))
    assert list(map(sorted, answer["plausible"])) == model.predict_set(table)


def test_a_table_of_categories_alone_works():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"a": random.choice(list("xyz"), 300), "b": random.random(300) < 0.5, "empty": None})
    y = (X["a"] == "x") & X["b"]
    model = EvenfoldClassifier(n_jobs=1, preset="quick").fit(X, y, groups=np.arange(300))
    assert (model.predict(X) == y).all()
