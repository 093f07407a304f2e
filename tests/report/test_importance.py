from types import SimpleNamespace

import numpy as np
import pytest

from evenfold.config import PreparationSettings
from evenfold.models.calibration import softmax
from evenfold.models.member import Recipe, fit_member
from evenfold.report import importance

SLOPES = np.array([0.05, 0, -0.02, 0.01])
X, DONORS = np.random.default_rng(0).normal(size=(2, 30, 4))


def known_model(risks, prior=(0.5, 0.5)):
    profile = SimpleNamespace(reference=DONORS[:2], reference_weights=np.array([0.75, 0.25]))
    return SimpleNamespace(risks=risks, profile=profile, ensemble=SimpleNamespace(prior=np.array(prior)))


@pytest.mark.parametrize("columns", [[0, 1, 2, 3], [2, 0]])
def test_the_shap_values_of_an_additive_model_are_its_terms(columns):
    model = known_model(lambda rows: 0.5 + np.outer(rows @ SLOPES, [-1, 1]))
    terms = SLOPES * (X - model.profile.reference_weights @ model.profile.reference)
    assert importance.contributions(model, X, np.ones(30, int), np.array(columns)) == pytest.approx(terms[:, columns])


@pytest.mark.parametrize("cells", [100, 10**6])
def test_a_swap_costs_what_the_loss_under_equal_priors_says(monkeypatch, cells):
    monkeypatch.setattr(importance, "CELLS_AT_ONCE", cells)
    model, y = known_model(lambda rows: softmax(rows @ SLOPES + np.log(1 / 9)), (0.9, 0.1)), np.ones(30, int)
    margins = (X @ SLOPES)[:, None]
    expected = np.logaddexp(0, -margins - SLOPES * (DONORS - X)) - np.logaddexp(0, -margins)
    assert importance.loss_rises(model, X, y, DONORS) == pytest.approx(expected)


@pytest.mark.parametrize("signal", ["category", "gap", "number"])
@pytest.mark.parametrize("preparation", [{}, {"polynomial": True}, {"drop_correlated": 0.9}])
def test_the_trees_gain_goes_back_to_the_column_that_carries_the_signal(signal, preparation):
    random = np.random.default_rng(0)
    table = random.normal(size=(300, 5))
    table[:, 0], table[:, 2] = random.integers(4, size=300), table[:, 1]
    table[random.random(300) < 0.3, 3] = np.nan
    column, y = {"category": (0, table[:, 0] == 2), "gap": (3, np.isnan(table[:, 3])), "number": (4, table[:, 4] > 0)}[
        signal
    ]
    recipe = Recipe("decision_tree", {"max_depth": 1}, preparation=PreparationSettings(**preparation))
    member = fit_member(recipe, table, y.astype(int), np.array([5, 0, 0, 0, 0]), 0)
    shares = importance.before_preparation(member, member.estimator.feature_importances_, 5)
    assert shares == pytest.approx(np.eye(5)[column])
