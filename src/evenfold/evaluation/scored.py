"""Predictions of rows that the model never saw, beside the truth."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from .intervals import Bootstrap


@dataclass(frozen=True)
class Scored:
    """One line for each time that a row was tested. Repeats stay in their row's group, so they add no certainty."""

    frame: pd.DataFrame
    """See `search.nested`."""
    table_labels: np.ndarray
    table_groups: np.ndarray
    classes: list[str]
    draws: int = 1000
    seed: int = 0

    @cached_property
    def rows(self) -> np.ndarray:
        return self.frame["position"].to_numpy(int)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.table_labels[self.rows]

    @cached_property
    def groups(self) -> np.ndarray:
        return self.table_groups[self.rows]

    @cached_property
    def predictions(self) -> np.ndarray:
        return self.frame["prediction"].to_numpy(int)

    @cached_property
    def balanced_predictions(self) -> np.ndarray:
        """What the default rule said, whatever costs or floor were set."""
        return self.frame["balanced_prediction"].to_numpy(int)

    @cached_property
    def risks(self) -> np.ndarray:
        return self.frame[[f"risk_{label}" for label in range(len(self.classes))]].to_numpy(float)

    @cached_property
    def plausible(self) -> np.ndarray:
        return self.frame[[f"plausible_{label}" for label in range(len(self.classes))]].to_numpy(bool)

    @cached_property
    def fired(self) -> np.ndarray:
        """Line by rule of the contract."""
        return self.frame.filter(regex="^rule_").to_numpy(bool)

    @cached_property
    def rivals(self) -> dict[str, np.ndarray]:
        """The predictions of each candidate that every training set produced."""
        columns = self.frame.filter(regex="^rival_").dropna(axis=1)
        return {str(name).removeprefix("rival_"): column.to_numpy(int) for name, column in columns.items()}

    def risks_of(self, rival: str) -> np.ndarray:
        """They are kept only under a metric that needs them. Otherwise the winner's stand in, unread."""
        columns = [f"risks_of_{rival}_{label}" for label in range(len(self.classes))]
        return self.frame[columns].to_numpy(float) if columns[0] in self.frame else self.risks

    def take(self, lines: np.ndarray) -> Self:
        return replace(self, frame=self.frame.iloc[lines])

    @cached_property
    def sets(self) -> dict[str, np.ndarray]:
        """The lines that each training set was tested on."""
        return {str(name): np.asarray(at) for name, at in self.frame.groupby("set", sort=False).indices.items()}

    @cached_property
    def firsts(self) -> np.ndarray:
        """The line at which each row is first tested."""
        return np.flatnonzero(~self.frame["position"].duplicated())

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.labels, self.groups, len(self.classes), self.draws, self.seed)
