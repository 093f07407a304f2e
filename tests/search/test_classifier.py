from datetime import timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from sklearn.model_selection import StratifiedGroupKFold, cross_validate
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import made_table

from evenfold import EvenfoldClassifier
from evenfold.data.contract import Rule
from evenfold.errors import DataError
from evenfold.profiling.draft import contract_of_frame
from evenfold.readers.contracts import load_contract
from evenfold.readers.examples.ctg import synthetic_ctg
from evenfold.search.classifier import NotAssessedWarning

SMALL = {"n_jobs": 1, "tune": {"families": ["logistic_regression"], "trials": 1}}
pytestmark = pytest.mark.filterwarnings("ignore::evenfold.search.classifier.NotAssessedWarning")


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


def small_table():
    """The label needs each of the columns."""
    random = np.random.default_rng(0)
    X = pd.DataFrame({"kind": random.choice(["a", "b"], 200), "flag": random.random(200) < 0.5})
    X["size"] = random.normal(size=200).round(3)
    return X, (X["size"] + 2 * (X["kind"] == "a") + 2 * X["flag"] > 2).to_numpy()


@pytest.fixture(scope="module")
def fitted():
    return EvenfoldClassifier(**SMALL).fit(*small_table())


def with_size(convert):
    return lambda X: X.assign(size=X["size"].map(convert).astype(object))


@pytest.mark.parametrize(
    "held",
    [
        pa.Table.from_pandas,
        pl.from_pandas,
        pd.DataFrame.convert_dtypes,
        with_size(float),
        with_size(str),
        with_size(lambda size: Decimal(str(size))),
        with_size(lambda size: timedelta(seconds=size)),
        lambda X: pl.from_pandas(X.assign(size=pd.to_timedelta(X["size"], "s"))),
        lambda X: X.assign(size=X["size"].astype(pd.ArrowDtype(pa.decimal128(9, 3)))),
        lambda X: X.assign(flag=X["flag"].astype(int)),
    ],
)
def test_how_a_table_is_held_does_not_matter(fitted, held):
    X, y = small_table()
    np.testing.assert_allclose(fitted.predict_proba(held(X)), fitted.predict_proba(X), atol=1e-6)
    refitted = EvenfoldClassifier(**SMALL).fit(held(X), y)
    assert refitted.score(X, y) == refitted.score(held(X), y) > 0.9
    assert len(refitted.answer(held(X))) == len(y)


@pytest.mark.parametrize("dtype", ["datetime64[s]", object])
def test_dates_are_numbers(dtype):
    X, y = small_table()
    X["size"] = (pd.Timestamp("2024-01-01") + pd.to_timedelta(X["size"], "D")).astype(dtype)
    assert EvenfoldClassifier(**SMALL).fit(X, y).score(X, y) > 0.9


def test_swapped_columns_with_integer_names_are_refused():
    X, y = small_table()
    X = X.set_axis([0, 1, 2], axis=1)
    with pytest.raises(DataError, match="same order"):
        EvenfoldClassifier(**SMALL).fit(X, y).predict(X[[1, 0, 2]])


@pytest.mark.parametrize(("dtype", "kind"), [("Int64", "i"), ("boolean", "b"), ("int64[pyarrow]", "i")])
def test_labels_keep_their_type(dtype, kind):
    X, y = small_table()
    assert EvenfoldClassifier(**SMALL).fit(X, pd.Series(y).astype(dtype)).predict(X).dtype.kind == kind


def test_a_column_that_cannot_be_learnt_from_is_named():
    X, y = small_table()
    with pytest.warns(UserWarning, match="too rare to learn from: size"):
        EvenfoldClassifier(**SMALL).fit(X.assign(size=X["size"].astype(str) + " cm"), y)


def test_the_advice_for_a_lone_group_is_the_estimators_own():
    X, y = small_table()
    with pytest.raises(DataError, match=r"class 2 has only 1 group.*groups=range"):
        EvenfoldClassifier(**SMALL).fit(X, np.r_[2, y[1:]])


def test_classes_are_in_order_of_urgency_only_where_their_names_tell(fitted):
    X, y = small_table()
    names = np.where(y, "ill", "well")
    model = EvenfoldClassifier(**SMALL).fit(X, names)
    assert model.predictor_.contract.classes == ["well", "ill"] and model.score(X, names) > 0.9
    assert model.predictor_.contract.label.ordered and not fitted.predictor_.contract.label.ordered


def test_without_ground_it_warns_and_under_a_rule_it_follows_the_rule():
    X, y = small_table()
    contract = contract_of_frame(X, ["well", "ill"])
    contract = contract.model_copy(update={"rules": (Rule(when="size < -50", at_least="ill", reason="tiny"),)})
    model = EvenfoldClassifier(contract, **SMALL).fit(X, np.where(y, "ill", "well"))
    new = pd.DataFrame({"kind": "b", "flag": False, "size": [0, -40, -60]})
    with pytest.warns(NotAssessedWarning, match="1 of 3 rows"):
        assert list(model.predict(new)) == ["well", "well", "ill"]
    with pytest.warns(NotAssessedWarning, match="2 of 3 rows"):
        model.predict_proba(new)
    answer = model.answer(new)
    assert list(answer["status"]) == ["assessed", "not_assessed", "rule"] and pd.isna(answer["prediction"][1])
    assert model.predict_set(new) == list(map(sorted, answer["plausible"]))
    assert model.predict_set(new)[1] == ["ill", "well"]
