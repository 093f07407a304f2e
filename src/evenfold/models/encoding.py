"""From a contract's columns to the matrix that all families start from."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Self

import numpy as np
import pandas as pd

from ..data import formulas
from ..data.contract import Contract
from ..data.letter_case import in_known_case

Columns = Mapping[str, np.ndarray]

MOST_LEVELS = 120
FEWEST_ROWS_IN_A_LEVEL = 3
LARGEST = 1e30  # leaves room in float32, which the tree libraries work in


def columns_of(features: pd.DataFrame) -> dict[str, np.ndarray]:
    """A checked frame in the form that `check_columns` gives."""
    return {
        str(name): np.append(column.cat.categories.to_numpy(object), [None])[column.cat.codes]
        if isinstance(column.dtype, pd.CategoricalDtype)
        else column.to_numpy()
        for name, column in features.items()
    }


@dataclass(frozen=True)
class Encoder:
    """Numbers stay as they are. A category becomes its rank by frequency; rare and unseen ones share the last."""

    inputs: list[str]
    derived: dict[str, str]
    codes: dict[str, dict[str | None, int]]

    @classmethod
    def fit(cls, contract: Contract, features: pd.DataFrame) -> Self:
        codes = {}
        for name in (feature.name for feature in contract.features if feature.kind == "category"):
            counts = features[name].value_counts(dropna=False)
            levels = [(None if pd.isna(level) else str(level), rows) for level, rows in counts.items()]
            levels.sort(key=lambda pair: (-pair[1], pair[0] or ""))
            kept = [level for level, rows in levels[:MOST_LEVELS] if rows >= FEWEST_ROWS_IN_A_LEVEL]
            codes[name] = {level: code for code, level in enumerate(kept)}
        return cls(contract.feature_names, dict(contract.derived), codes)

    @property
    def names(self) -> list[str]:
        return [*self.inputs, *self.derived]

    @property
    def levels(self) -> np.ndarray:
        """How many codes each column of the matrix has; 0 for a number."""
        return np.array([len(self.codes[name]) + 1 if name in self.codes else 0 for name in self.names])

    def encode(self, columns: Columns) -> np.ndarray:
        """The inputs alone, which is what explanations and permutations vary."""
        return np.array([self._column(name, columns[name]) for name in self.inputs], dtype=float).T

    def extend(self, inputs: np.ndarray) -> np.ndarray:
        """Append the derived features."""
        by_name = dict(zip(self.inputs, inputs.T, strict=True)) if self.derived else {}
        matrix = np.empty((len(inputs), len(self.inputs) + len(self.derived)), np.float32)
        matrix[:, : len(self.inputs)] = inputs.clip(-LARGEST, LARGEST)
        if self.derived:
            derived = np.array([formulas.evaluate(formula, by_name) for formula in self.derived.values()])
            matrix[:, len(self.inputs) :] = derived.clip(-LARGEST, LARGEST).T
        return matrix

    def _column(self, name: str, values: np.ndarray) -> np.ndarray:
        if name not in self.codes:
            return values
        codes = self.codes[name]
        in_any_case = codes | {level: codes[known] for level, known in in_known_case(values, codes).items()}
        return np.fromiter(map(in_any_case.get, values, repeat(len(codes))), float, len(values))
