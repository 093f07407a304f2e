import numpy as np
import pytest
import statsmodels.api as sm
from support import made_table

from evenfold import EvenfoldClassifier
from evenfold.report.coefficients import coefficients_of


def fitted(X, y, family="logistic_regression", **tune):
    return EvenfoldClassifier(n_jobs=1, tune={"families": [family], "trials": 1} | tune).fit(X, y, np.arange(len(y)))


def test_the_coefficients_give_the_served_probabilities():
    X = made_table().drop(columns="patient")
    y = X.pop("state")
    model = fitted(X, y)
    table, risks = coefficients_of(model.predictor_), model.answer(X)
    terms = X.assign(lactate=X["lactate"].fillna(X["lactate"].median()), **{"(intercept)": 1})
    terms = terms.assign(**{f"ward is {level}": X["ward"] == level for level in set(X["ward"])})
    terms["lactate is present"] = X["lactate"].notna()
    first = model.predictor_.contract.classes[0]
    for name, coefficients in table.items():
        odds = np.log(risks[f"probability_{name}"] / risks[f"probability_{first}"])
        sure = odds.abs() < 8  # beyond that, the probabilities are floored
        np.testing.assert_allclose((terms[table.index].astype(float) @ coefficients)[sure], odds[sure], atol=0.05)
    assert coefficients_of(fitted(X, y, "naive_bayes").predictor_) is None


def test_without_a_penalty_they_are_a_plain_logistic_regressions():
    random = np.random.default_rng(0)
    X = random.normal([50, 0], [10, 1], (4000, 2))
    y = random.logistic(X @ [0.08, -1] - 5) > 0
    model = fitted(X, y, space={"logistic_regression": {"C": [1e4]}}, imbalance=["none"])
    ours = coefficients_of(model.predictor_).iloc[:, 0].to_numpy()
    assert ours == pytest.approx(sm.Logit(y, sm.add_constant(X)).fit(disp=False).params, rel=0.05)
