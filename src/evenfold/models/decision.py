"""From risks to one class, and to the set of classes that cannot be ruled out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

# From here a risk is shown as one in ten, and nobody would call that ruled out.
NEVER_RULED_OUT = 0.095


@dataclass(frozen=True)
class DecisionRule:
    """Picks the class of least expected cost."""

    costs: np.ndarray
    """True class by predicted class."""
    kind: Literal["balanced", "costs", "recall_floor"]

    @classmethod
    def fit(
        cls,
        risks: np.ndarray,
        y: np.ndarray,
        prior: np.ndarray,
        classes: Sequence[str],
        costs: Mapping[str, Mapping[str, float]],
        recall_floor: Mapping[str, float],
    ) -> Self:
        mistakes = 1 - np.eye(len(classes))
        # A miss that costs 1 / prior makes this the highest risk over prior, which maximises balanced accuracy.
        matrix = mistakes.copy() if costs else mistakes / prior[:, None]
        for truth, row in costs.items():
            for predicted, cost in row.items():
                matrix[classes.index(truth), classes.index(predicted)] = cost
        for name, floor in recall_floor.items():
            label = classes.index(name)
            matrix[label] += mistakes[label] * _surcharge(risks[y == label], matrix, label, floor)
        return cls(matrix, "recall_floor" if recall_floor else "costs" if costs else "balanced")

    def __call__(self, risks: np.ndarray) -> np.ndarray:
        return (risks @ self.costs).argmin(axis=1)


def _surcharge(risks: np.ndarray, costs: np.ndarray, label: int, floor: float) -> float:
    """The least extra cost of missing `label` at which a new row of it is caught with probability `floor`."""
    expected = risks @ costs
    needed = (expected[:, label] - np.delete(expected, label, axis=1).min(axis=1)) / risks[:, label]
    rank = min(int(np.ceil((len(needed) + 1) * floor)), len(needed))
    return max(0.0, float(np.sort(needed)[rank - 1]) * (1 + 1e-9)) if rank else 0.0


def conformal_thresholds(risks: np.ndarray, y: np.ndarray, coverage: float) -> np.ndarray:
    """For each class, the risk that `coverage` of its own rows reach. With too few rows it is never ruled out."""
    thresholds = np.zeros(risks.shape[1])
    for label in range(len(thresholds)):
        own = np.sort(risks[y == label, label])
        if rank := int((len(own) + 1) * (1 - coverage) + 1e-9):
            thresholds[label] = own[rank - 1]
    return thresholds.clip(max=NEVER_RULED_OUT)
