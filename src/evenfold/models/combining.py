"""Ways of joining several models' probabilities. Each takes an array of model by row by class."""

from dataclasses import dataclass

import numpy as np

TINY = 1e-12


@dataclass(frozen=True)
class Blend:
    weights: np.ndarray

    def __call__(self, opinions: np.ndarray) -> np.ndarray:
        return np.log(np.einsum("m,mrc->rc", self.weights, opinions) + TINY)


@dataclass(frozen=True)
class Majority:
    def __call__(self, opinions: np.ndarray) -> np.ndarray:
        votes = np.eye(opinions.shape[2])[opinions.argmax(axis=2)].sum(axis=0)
        # The mean probability is worth less than one vote, so it only breaks ties.
        return np.log(votes + opinions.mean(axis=0) / 2 + TINY)


@dataclass(frozen=True)
class Stack:
    """A logistic regression over the members' probabilities."""

    coefficients: np.ndarray
    intercepts: np.ndarray

    def __call__(self, opinions: np.ndarray) -> np.ndarray:
        return np.hstack(list(opinions)) @ self.coefficients.T + self.intercepts


Combiner = Blend | Majority | Stack
