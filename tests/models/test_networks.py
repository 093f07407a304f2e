import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenfold.models.families import FAMILIES
from evenfold.models.families.networks import _as_arrays, validation_rows

torch = pytest.importorskip("torch", reason="the torch extra is not installed")

each_network = pytest.mark.parametrize("name", ["two_layer_network", "deep_perceptron"])


def clouds(sizes=(120, 40, 20), apart=3.0, seed=0):
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(seed).normal(size=(len(y), 4)) + apart * np.eye(4)[y]
    return X.astype(np.float32), y


def network(name, seed=0, **params):
    return FAMILIES[name].build(seed=seed, **{"epochs": 8, "learning_rate": 0.01, "batch_size": 32} | params)


@each_network
def test_it_learns_and_keeps_a_point_for_each_epoch(name):
    fitted, (X, y) = network(name).fit(*clouds()), clouds(seed=1)
    assert np.mean(fitted.predict_proba(X).argmax(axis=1) == y) > 0.85
    assert {key: len(line) for key, line in fitted.curves.items()} == {
        f"{part}_{measure}": 8 for part in ("training", "validation") for measure in ("loss", "accuracy")
    }


@each_network
def test_the_arrays_answer_as_pytorch_does(name):
    (X, y), made = clouds(), network(name)
    *_, model = made._train(X, y, np.ones(len(y)))
    made.layers = _as_arrays(model)
    expected = model.eval()(torch.tensor(X)).softmax(dim=1).detach().numpy()
    assert made.predict_proba(X) == pytest.approx(expected, abs=1e-5)


@each_network
def test_the_seed_alone_decides_and_global_state_is_left_as_it_was(name):
    X, y = clouds()
    threads, state = torch.get_num_threads(), torch.get_rng_state()
    first = network(name, epochs=2).fit(X, y).predict_proba(X)
    assert torch.get_num_threads() == threads and torch.equal(torch.get_rng_state(), state)
    torch.rand(1)
    assert np.array_equal(network(name, epochs=2).fit(X, y).predict_proba(X), first)
    assert not np.array_equal(network(name, seed=1, epochs=2).fit(X, y).predict_proba(X), first)


@each_network
def test_weights_move_the_answers(name):
    X, y = clouds((90, 90), apart=0)
    assert network(name).fit(X, y, np.where(y, 20, 1)).predict_proba(X)[:, 1].mean() > 0.75


def test_early_stopping_goes_back_to_the_best_epoch():
    X, y = clouds((90, 90), apart=0)
    fitted = network("deep_perceptron", epochs=100, patience=3).fit(X, y)
    losses, held = fitted.curves["validation_loss"], validation_rows(y, 0.1, 0)
    assert len(losses) == np.argmin(losses) + 1 + 3
    assert -np.log(fitted.predict_proba(X)[held, y[held]]).mean() == pytest.approx(min(losses))


def test_the_shapes_are_the_studies():
    assert network("two_layer_network").hidden == [(128, "Tanh"), (64, "Sigmoid")]
    for layers in range(1, 8):
        widths = [width for width, _ in network("deep_perceptron", layers=layers).hidden]
        assert len(set(widths)) == layers and widths == sorted(widths, reverse=True) and widths[-1] == 24
    five = network("deep_perceptron", layers=5)._model(21, 3)
    assert round(sum(part.numel() for part in five.parameters()), -3) == 51_000


@each_network
@settings(max_examples=15)
@given(sizes=st.lists(st.integers(1, 12), min_size=2, max_size=4), batch_size=st.integers(1, 40))
def test_tiny_classes_and_tables_give_probabilities(name, sizes, batch_size):
    X, y = clouds(sizes)
    probabilities = network(name, epochs=1, batch_size=batch_size).fit(X, y).predict_proba(X * 1e6)
    assert probabilities.shape == (len(y), len(sizes))
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_a_fitted_network_is_served_without_pytorch():
    X, y = clouds()
    script = "import pickle, sys; net, X = pickle.load(sys.stdin.buffer); print(net.predict_proba(X).shape)"
    stored = pickle.dumps((network("deep_perceptron", epochs=1).fit(X, y), X))
    done = subprocess.run(
        [sys.executable, "-c", f"{script}; print('torch' in sys.modules)"], input=stored, capture_output=True
    )
    assert done.stdout.split(b"\n")[:2] == [b"(180, 3)", b"False"], done.stderr
