import numpy as np
import pandas as pd
import pytest

from evenfold import EvenfoldClassifier
from evenfold.models.recalibration import recalibrated


def population(seed, prevalence, offset):
    random = np.random.default_rng(seed)
    y = (random.random(3000) < prevalence).astype(int)
    return pd.DataFrame({"x": random.normal(1.5 * y + offset)}), y


def test_risks_and_decisions_follow_a_new_population():
    model = EvenfoldClassifier(n_jobs=1, tune={"families": ["logistic_regression"], "trials": 1})
    old = model.fit(*population(0, 0.1, 0), np.arange(3000)).predictor_
    (X, y), (later, truth) = population(1, 0.4, 1.5), population(2, 0.4, 1.5)
    columns = {"x": X["x"].to_numpy()}
    new = recalibrated(old, columns, old.assess(columns), y, {}, {})
    before, after = (each.assess({"x": later["x"].to_numpy()}) for each in (old, new))
    assert after.risks[:, 1].mean() == pytest.approx(0.4, abs=0.03)
    scores = [pd.Series(found.decisions == truth).groupby(truth).mean().mean() for found in (before, after)]
    assert scores[0] < 0.65 and scores[1] > 0.75


def test_rows_like_those_of_the_new_population_are_assessed():
    (X, y), (later, truth) = population(0, 0.2, 0), population(1, 0.2, 0)
    model = EvenfoldClassifier(n_jobs=1, tune={"families": ["lightgbm"], "trials": 1})
    old = model.fit(X.assign(year=np.arange(3000) % 3, lab=X["x"][::-1].to_numpy()), y, np.arange(3000)).predictor_
    columns = {"x": later["x"].to_numpy(), "year": np.full(3000, 9.0), "lab": np.full(3000, np.nan)}
    first = {name: values[:200] for name, values in columns.items()}
    new = recalibrated(old, columns, old.assess(columns), truth, {}, {}, np.arange(200))
    alone = recalibrated(old, first, old.assess(first), truth[:200], {}, {})
    np.testing.assert_allclose(new.assess(columns).risks, alone.assess(columns).risks, atol=1e-6)
    assert old.assess(columns).grounded.mean() == 0 and new.assess(columns).grounded.mean() > 0.98
    assert not new.assess(columns | {"year": np.full(3000, 90.0)}).grounded.any()
