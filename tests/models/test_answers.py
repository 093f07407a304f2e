import pickle

import numpy as np
import pytest
from support import made_table

from evenfold import EvenfoldClassifier
from evenfold.errors import DataError
from evenfold.models.explain import shapley_values

ROW = {"pulse": [105], "pressure": [118], "lactate": [2.0], "age": [50], "ward": ["east"]}


@pytest.fixture(scope="module")
def predictor():
    table = made_table()
    tune = {"trials": 1, "families": ["lightgbm", "logistic_regression"], "ensemble": "soft", "winner": "ensemble"}
    model = EvenfoldClassifier(n_jobs=1, tune=tune)
    return model.fit(table.drop(columns=["state", "patient"]), table["state"], table["patient"]).predictor_


@pytest.mark.parametrize(
    ("change", "warnings"),
    [
        ({}, []),
        ({"lactate": [None]}, ["lactate: missing"]),
        ({"ward": [None]}, ["ward: missing"]),
        ({"ward": ["roof"]}, ["ward: 'roof' was not seen in training"]),
        ({"age": [104]}, ["age: 104 is outside the training range 20 to 89"]),
    ],
)
def test_warnings_name_what_is_unusual(predictor, change, warnings):
    answer = predictor.answer(ROW | change)
    assert answer["warnings"] == [warnings]
    assert answer["prediction"][0] in answer["plausible"][0]


def test_a_category_in_another_letter_case_gets_the_same_answer(predictor):
    assert predictor.answer(ROW | {"ward": ["ACUTE."]}) == predictor.answer(ROW | {"ward": ["acute"]})
    assert predictor.answer(ROW | {"ward": ["ACUTE"]}) != predictor.answer(ROW)


def test_a_rare_level_is_known_but_not_stored():
    table = made_table().assign(ward=lambda rows: rows["ward"].mask(rows["state"] == "critical"))
    table.loc[25, "ward"] = "Doe's room"  # the only level in its class
    model = EvenfoldClassifier(n_jobs=1, tune={"trials": 1, "families": ["naive_bayes"]})
    model.fit(table[["pulse", "ward"]], table["state"], table["patient"])
    assert model.answer(table[["pulse", "ward"]].loc[[25]])["warnings"][25] == []
    assert b"Doe" not in pickle.dumps(model)


def test_many_rows_get_the_risks_that_each_gets_among_few(predictor):
    inputs = np.random.default_rng(0).normal([90, 115, 2, 50, 1], [15, 8, 1, 15, 0], (10_007, 5))
    few = np.concatenate([predictor.risks(part) for part in np.array_split(inputs, 60)])
    np.testing.assert_allclose(predictor.risks(inputs), few, atol=1e-9)


def test_a_wild_value_still_gives_probabilities(predictor):
    assert predictor.risks(np.array([[9e37, 118, 2, -9e37, 0]])).sum() == pytest.approx(1)


@pytest.mark.parametrize("cell", ["fast", True, float("inf"), [1]])
def test_a_bad_cell_is_refused_by_name(predictor, cell):
    with pytest.raises(DataError, match="Row 1: pulse"):
        predictor.answer(ROW | {"pulse": [cell]})


@pytest.mark.parametrize("method", ["shap", "lime"])
def test_explanations_point_at_the_cause(predictor, method):
    answer = predictor.answer(ROW | {"lactate": [None]}, method)
    [explanation] = answer["explanation"]
    contributions = explanation["contributions"]
    assert max(contributions, key=contributions.get) == "pulse"
    if method == "shap":
        total = explanation["base"] + sum(contributions.values())
        assert total == pytest.approx(answer[f"probability_{explanation['class']}"][0])


@pytest.mark.filterwarnings("ignore:::shap")  # it calls deprecated parts of matplotlib when imported
def test_shapley_values_agree_with_the_shap_package(predictor):
    shap = pytest.importorskip("shap")
    reference, row = predictor.profile.reference, np.array([105, 118, 2, 50, 0.0])
    exact = shap.KernelExplainer(predictor.risks, reference).shap_values(row, l1_reg=False, silent=True)
    _, ours = shapley_values(predictor.risks, row, reference, np.full(len(reference), 1 / len(reference)))
    np.testing.assert_allclose(ours, exact, atol=0.01)
