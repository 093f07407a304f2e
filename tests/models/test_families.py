"""One conformance test for every family, and every way of preparing its rows."""

from importlib.util import find_spec
from typing import get_args

import numpy as np
import pytest
from support import made_table

from evenfold import EvenfoldClassifier
from evenfold.config import Imbalance
from evenfold.models import storage
from evenfold.models.families import FAMILIES
from evenfold.models.member import Recipe, fit_member
from evenfold.models.resampling import resample, thin_large_classes

# One test row has a level that training never saw.
pytestmark = pytest.mark.filterwarnings("ignore:The model has no ground for 1 of")


def fitted_and_scored(classes=3, least=0.65, **tune):
    train, test = made_table(0, 50), made_table(1, 50)
    for table in (train, test):
        table["state"] = table["state"].replace("critical", "unwell" if classes == 2 else "critical")
        table["pulse [a:b], {c}"] = table.pop("pulse")
    test.loc[0, "ward"] = "never seen"
    model = EvenfoldClassifier(n_jobs=1, tune={"trials": 1, **tune})
    model.fit(train.drop(columns=["state", "patient"]), train["state"], train["patient"])
    assert not [trial["error"] for trial in model.search_["trials"] if trial["error"]]
    X = test.drop(columns=["state", "patient"])
    assert (model.predict(X) == test["state"]).groupby(test["state"]).mean().mean() > least
    return model, X


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_fits_predicts_saves_and_loads(name, classes, tmp_path):
    if (extra := FAMILIES[name].extra) and not find_spec(extra):
        pytest.skip(f"{extra} is not installed")
    model, X = fitted_and_scored(classes, families=[name])
    risks = model.predict_proba(X)
    np.testing.assert_allclose(risks.sum(axis=1), 1)
    np.testing.assert_allclose(model.predict_proba(X.iloc[[3]]), risks[[3]], atol=1e-4)
    storage.save(model, tmp_path / "model.pkl")
    np.testing.assert_array_equal(storage.load(tmp_path / "model.pkl").predict_proba(X), risks)


@pytest.mark.parametrize("imbalance", get_args(Imbalance))
def test_each_handling_of_imbalance_gives_risks_at_the_training_prevalence(imbalance):
    model, X = fitted_and_scored(families=["lightgbm", "logistic_regression"], imbalance=[imbalance])
    assert {trial["params"]["imbalance"] for trial in model.search_["trials"]} == {imbalance}
    np.testing.assert_allclose(model.predict_proba(X).mean(axis=0), [0.1, 0.2, 0.7], atol=0.06)


@pytest.mark.parametrize(
    ("preparation", "widths"),
    [
        ({"scaling": "minmax"}, [9]),
        ({"scaling": "standard", "polynomial": True}, [19]),
        ({"drop_correlated": 0.4}, range(1, 9)),
        ({"selection": "anova"}, range(1, 6)),
        ({"selection": "rfe"}, range(1, 6)),
    ],
)
def test_preparation_changes_the_columns_that_a_model_sees(preparation, widths):
    model, _ = fitted_and_scored(
        least=0.5 if "drop_correlated" in preparation else 0.65,  # so low a limit drops the best column
        families=["lightgbm", "logistic_regression"],
        preparation=preparation,
        ensemble="soft",
        winner="ensemble",
    )
    member, _ = model.predictor_.ensemble.members[1]
    assert member.prepare(np.zeros((1, 5), np.float32)).shape[1] in widths


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["lightgbm", "xgboost", "catboost"])
def test_a_stage_of_a_long_fit_equals_a_short_fit(name, classes):
    X = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
    y = np.digitize(X[:, 0], [0.3, 1][: classes - 1])
    long, short = (fit_member(Recipe(name, {"trees": n, "learning_rate": 0.1}), X, y, np.zeros(3), 0) for n in (30, 12))
    _, stage, _ = long.estimator.staged_proba(long.prepare(X), [5, 12, 30])
    np.testing.assert_allclose(stage, short.estimator.predict_proba(short.prepare(X)), atol=1e-5)


@pytest.mark.parametrize("categorical", [[False, True, True], [True, True, True]])
def test_smote_invents_no_category(categorical):
    X = np.random.default_rng(0).choice([0, 4, 9], (60, 3)).astype(np.float32)
    more, y = resample(X, np.repeat([0, 1], [50, 10]), "smote", np.array(categorical), 0)
    assert list(np.bincount(y)) == [50, 50] and set(more[:, 1]) <= {0, 4, 9}


def test_thinning_keeps_rare_classes_whole():
    y = np.repeat([0, 1, 2], [1000, 300, 20])
    assert list(np.bincount(y[thin_large_classes(y, 420, 0)])) == [200, 200, 20]
