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
FEWEST_SUBJECTS_IN_A_LEVEL = 3
LARGEST = 1e30  # leaves room in float32, which the tree libraries work in


def columns_of(features: pd.DataFrame) -> dict[str, np.ndarray]:
    """A checked frame in the form that `check_columns` gives."""
    return {
        str(name): np.append(column.cat.categories.to_numpy(object), [None])[column.cat.codes]
        if isinstance(column.dtype, pd.CategoricalDtype)
        else column.to_numpy()
        for name, column in features.items()
    }


def common_levels(column: pd.Series, groups: np.ndarray | None = None) -> list[str | None]:
    """The levels that may be stored, commonest first. One that few subjects share may be a name, however many rows
    they have. Without `groups`, each row is a subject."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    rows = subjects = np.bincount(codes)
    if groups is not None:
        subjects = pd.Series(np.asarray(groups)).groupby(codes).nunique().to_numpy()
    common = subjects >= FEWEST_SUBJECTS_IN_A_LEVEL
    levels = [None if pd.isna(level) else str(level) for level in values[common]]
    ranked = sorted(zip(levels, rows[common], strict=True), key=lambda pair: (-pair[1], pair[0] or ""))
    return [level for level, _ in ranked[:MOST_LEVELS]]


@dataclass(frozen=True)
class Encoder:
    """Numbers stay as they are. A category becomes its rank by frequency; rare and unseen ones share the last."""

    inputs: list[str]
    derived: dict[str, str]
    codes: dict[str, dict[str | None, int]]

    @classmethod
    def fit(cls, contract: Contract, features: pd.DataFrame, groups: np.ndarray | None = None) -> Self:
        codes = {
            feature.name: {level: code for code, level in enumerate(common_levels(features[feature.name], groups))}
            for feature in contract.features
            if feature.kind == "category"
        }
        return cls(contract.feature_names, dict(contract.derived), codes)

    @property
    def names(self) -> list[str]:
        return [*self.inputs, *self.derived]

    @property
    def cardinalities(self) -> np.ndarray:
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
