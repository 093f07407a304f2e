import numpy as np
import pytest

from evenfold.models.families import kernel
from evenfold.models.families.kernel import KernelRidge


def ring(rows, idle=0, seed=0):
    X = np.random.default_rng(seed).normal(size=(rows, 2 + idle)).astype(np.float32)
    return X, (np.hypot(X[:, 0], X[:, 1]) > 1.18).astype(int)


@pytest.mark.parametrize("width", [3, 700])
def test_the_directions_give_the_rbf_kernel(width):
    steps = np.random.default_rng(0).normal(size=(50, width)) / np.sqrt(width)
    found = np.cos(steps @ kernel._directions(width, 512, 0)).mean(axis=1)
    assert found == pytest.approx(np.exp(-(steps**2).sum(axis=1) / 2), abs=0.08)


def test_it_learns_a_ring_and_scales_idle_columns_down():
    model, (X, y) = KernelRidge(0).fit(*ring(400, idle=6)), ring(1200, idle=6, seed=1)
    assert (model.predict_proba(X).argmax(axis=1) == y).mean() > 0.9
    scales = model.frequencies.std(axis=1)
    assert scales[:2].min() > 1.5 * scales[2:].max()


def test_what_it_stores_does_not_grow_with_the_rows():
    few, many = (vars(KernelRidge(0).fit(*ring(rows))) for rows in (40, 600))
    assert {name: np.shape(value) for name, value in few.items()} == {name: np.shape(of) for name, of in many.items()}


def test_constant_columns_leave_it_unsure():
    X = np.zeros((20, 3), np.float32)
    assert KernelRidge(0).fit(X, np.arange(20) % 2).predict_proba(X) == pytest.approx(0.5)


def test_a_row_gets_the_same_answer_alone_and_in_a_batch():
    X, y = ring(100, idle=30)
    model = KernelRidge(0, alpha=0.003).fit(X, y)
    alone = np.concatenate([model.predict_proba(row[None]) for row in X])
    np.testing.assert_allclose(alone, model.predict_proba(X), atol=1e-8, rtol=0)
