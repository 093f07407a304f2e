"""Two PyTorch networks. Only training needs PyTorch: a fitted network is a list of numpy arrays."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Self

import numpy as np

from ..calibration import softmax
from .family import Family, Range

# Under the names of the PyTorch modules that they stand in for.
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Tanh": np.tanh,
    "Sigmoid": lambda values: (1 + np.tanh(values / 2)) / 2,  # this form cannot overflow
    "ReLU": lambda values: np.maximum(values, 0),
}
LAST_WIDTH = 24


@dataclass
class Network:
    seed: int
    hidden: Sequence[tuple[int, str]]
    """The width and activation of each hidden layer."""
    epochs: int
    batch_size: int
    learning_rate: float
    validation_share: float
    dropout: float = 0
    batch_norm: bool = False
    patience: int | None = None
    """Stop after this many epochs without a lower validation loss, and go back to the lowest."""
    layers: list[tuple[np.ndarray, np.ndarray]] = field(init=False, repr=False)
    curves: dict[str, list[float]] = field(init=False, repr=False)

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: Any = None) -> Self:
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        held = validation_rows(y, self.validation_share, self.seed)
        parts = {"training": ~held} | ({"validation": held} if held.any() else {})
        self.curves, by_epoch = {}, []
        with _private_torch(self.seed):
            for model in self._train(X[~held], y[~held], weights[~held]):
                self.layers = _as_arrays(model)
                by_epoch.append(self.layers)
                for part, rows in parts.items():
                    self._measure(part, X[rows], y[rows], weights[rows])
                if self.patience and held.any():
                    best = int(np.argmin(self.curves["validation_loss"]))
                    self.layers = by_epoch[best]
                    if len(by_epoch) - best > self.patience:
                        break
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        for (weights, bias), (_, activation) in zip(self.layers[:-1], self.hidden, strict=True):
            X = ACTIVATIONS[activation](X @ weights + bias)
        weights, bias = self.layers[-1]
        return softmax(X @ weights + bias)

    def _train(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Iterator[Any]:
        """Yield the PyTorch model after each epoch."""
        import torch

        model = self._model(X.shape[1], int(y.max()) + 1)
        optimiser = torch.optim.Adam(model.parameters(), self.learning_rate, fused=True)
        inputs, shares = torch.tensor(X, dtype=torch.float32), torch.tensor(weights / weights.mean()).float()
        labels = torch.tensor(y, dtype=torch.long)
        for _ in range(self.epochs):
            # The rows left over are spread among the batches, since a batch of one cannot be normalised.
            for batch in torch.randperm(len(y)).tensor_split(max(1, len(y) // max(2, self.batch_size))):
                losses = torch.nn.functional.cross_entropy(model(inputs[batch]), labels[batch], reduction="none")
                optimiser.zero_grad()
                (losses * shares[batch]).mean().backward()
                optimiser.step()
            yield model

    def _model(self, columns: int, classes: int) -> Any:
        from torch import nn

        model = nn.Sequential()
        for (before, _), (width, activation) in pairwise([(columns, ""), *self.hidden]):
            model.append(nn.Linear(before, width))
            if self.batch_norm:
                model.append(nn.BatchNorm1d(width))
            model.append(getattr(nn, activation)())
            if self.dropout:
                model.append(nn.Dropout(self.dropout))
        return model.append(nn.Linear(self.hidden[-1][0], classes))

    def _measure(self, part: str, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
        probabilities = self.predict_proba(X)
        losses = -np.log(np.maximum(probabilities[np.arange(len(y)), y], 1e-12))
        self.curves.setdefault(f"{part}_loss", []).append(float(np.average(losses, weights=weights)))
        self.curves.setdefault(f"{part}_accuracy", []).append(float(np.mean(probabilities.argmax(axis=1) == y)))


def validation_rows(y: np.ndarray, share: float, seed: int) -> np.ndarray:
    """That share of each class, rounded down, so that every class keeps a row to train on."""
    order, held = np.random.default_rng(seed).permutation(len(y)), np.zeros(len(y), bool)
    for label, size in enumerate(np.bincount(y)):
        held[order[y[order] == label][: min(int(size * share), size - 1)]] = True
    return held


@contextmanager
def _private_torch(seed: int) -> Iterator[None]:
    """One thread and this seed, with the caller's own put back afterwards."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]), torch.enable_grad():
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def _as_arrays(model: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each layer's weights and bias, with its batch normalisation folded in."""
    from torch import nn

    layers = []
    for module in model:
        state = {name: values.double().numpy() for name, values in module.state_dict().items()}
        if isinstance(module, nn.Linear):
            layers.append((state["weight"].T, state["bias"]))
        elif isinstance(module, nn.BatchNorm1d):
            weights, bias = layers.pop()
            scale = state["weight"] / np.sqrt(state["running_var"] + module.eps)
            layers.append((weights * scale, (bias - state["running_mean"]) * scale + state["bias"]))
    return layers


def _two_layer_network(seed: int, **params: Any) -> Network:
    published: dict[str, Any] = {"epochs": 50, "batch_size": 32, "learning_rate": 0.0005, "validation_share": 0.25}
    return Network(seed, [(128, "Tanh"), (64, "Sigmoid")], **published | params)


def _deep_perceptron(seed: int, layers: int = 5, units: int = 232, **params: Any) -> Network:
    """The widths fall evenly on a log scale, from `units` to the last. Five layers hold about 51,000 parameters."""
    widths = np.geomspace(LAST_WIDTH, units, layers)[::-1].round().astype(int).tolist()
    usual: dict[str, Any] = {"epochs": 100, "batch_size": 128, "learning_rate": 0.005, "validation_share": 0.1}
    usual |= {"dropout": 0.2, "batch_norm": True, "patience": 10}
    return Network(seed, [(width, "ReLU") for width in widths], **usual | params)


FAMILIES = {
    "two_layer_network": Family(
        _two_layer_network,
        space={"learning_rate": Range(0.0003, 0.01, log=True)},
        starts=[{"learning_rate": 0.0005, "imbalance": "weights"}, {"learning_rate": 0.003, "imbalance": "weights"}],
        trials=2,
        most_rows=10_000,
        extra="torch",
    ),
    "deep_perceptron": Family(
        _deep_perceptron,
        space={"layers": Range(1, 7), "dropout": Range(0.0, 0.5), "learning_rate": Range(0.001, 0.02, log=True)},
        starts=[{"layers": 3, "dropout": 0.2, "learning_rate": 0.005, "imbalance": "weights"}],
        trials=3,
        most_rows=20_000,
        extra="torch",
    ),
}
