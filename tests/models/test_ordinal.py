import numpy as np
import pytest

from evenfold.models.families.ordinal import Ordinal


def graded(rows, seed):
    """Both a low and a high first column are bad, as with a heart rate."""
    X = np.random.default_rng(seed).normal(size=(rows, 3))
    return X, np.digitize(np.abs(X[:, 0]) + X[:, 1], [1, 2.2])


def test_it_learns_grades_from_a_u_shaped_effect():
    X, y = graded(500, 1)
    assert (Ordinal(alpha=1, knots=5).fit(*graded(500, 0)).predict_proba(X).argmax(axis=1) == y).mean() > 0.85


def test_noise_leaves_it_unsure_even_where_it_fits_the_training_rows():
    rng = np.random.default_rng(0)
    model = Ordinal(alpha=0.1).fit(rng.normal(size=(120, 30)), np.arange(120) % 3)
    assert model.predict_proba(rng.normal(size=(200, 30))).max(axis=1).mean() == pytest.approx(1 / 3, abs=0.1)
