"""What a model made of some rows, with the grounds for it, and how that is put in words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.contract import Contract
from ..data.rules import rule_floors

NOT_ASSESSED = -1
"""In place of a class's code."""
NEEDED, FAR = "needed for an answer", "far outside"
UNLIKE = "Unlike the training rows: these values do not usually go together"


@dataclass(frozen=True)
class Assessment:
    contract: Contract
    inputs: np.ndarray
    """Encoded, with a typical value in each gap that training did not know."""
    risks: np.ndarray
    decisions: np.ndarray
    """The model's own class for each row, with or without ground."""
    likely: np.ndarray
    """Row by class: what the risks alone do not rule out."""
    fired: np.ndarray
    """Rule by row."""
    needed: np.ndarray
    """Row by column: gaps that could change the class."""
    far: np.ndarray
    """Row by column: values far outside the training range."""
    unlike: np.ndarray
    """Rows whose values do not go together as they did in training."""
    inconsistent: dict[int, list[str]]

    @cached_property
    def grounded(self) -> np.ndarray:
        """The rows for which the model's risks can be taken at their word."""
        grounded = ~((self.needed | self.far).any(axis=1) | self.unlike)
        if self.inconsistent:
            grounded[list(self.inconsistent)] = False
        return grounded

    @cached_property
    def floors(self) -> np.ndarray:
        """The least urgent class that the rules allow; 0 where none fired."""
        return (self.fired * rule_floors(self.contract)[:, None]).max(axis=0, initial=0)

    @property
    def guesses(self) -> np.ndarray:
        """A class for every row, for callers that cannot take none."""
        return np.maximum(self.decisions, self.floors)

    @cached_property
    def predictions(self) -> np.ndarray:
        return self.guarded(self.decisions)

    def guarded(self, decisions: np.ndarray) -> np.ndarray:
        """Any decisions for these rows, after the rules, and withheld where neither rule nor model has ground."""
        return np.where(self.grounded | (self.floors > 0), np.maximum(decisions, self.floors), NOT_ASSESSED)

    @property
    def plausible(self) -> np.ndarray:
        """Row by class. Under a rule, no class is ruled out above its own or above a likely one."""
        plausible = self.likely | ~self.grounded[:, None]
        if (ruled := self.floors > 0).any():
            lowest = np.minimum(self.floors, plausible.argmax(axis=1))
            plausible[ruled] = np.arange(plausible.shape[1]) >= lowest[ruled, None]
        return plausible

    @property
    def statuses(self) -> list[str]:
        pairs = zip(self.floors.tolist(), self.grounded.tolist(), strict=True)
        return ["rule" if floor else "assessed" if grounded else "not_assessed" for floor, grounded in pairs]

    def warnings(self, by_column: dict[int, dict[str, str]]) -> list[list[str]]:
        """For each row: its rules, why the model had no ground, and what `Profile.oddities` found."""
        warnings: list[list[str]] = [[] for _ in range(len(self.risks))]
        for rule, row in np.argwhere(self.fired).tolist() if self.floors.any() else ():
            warnings[row].append(f"Rule: {self.contract.rules[rule].reason}")
        # Where the least urgent class is not the commonest, the decision rule can give it at a low probability.
        doubtful = (self.predictions == 0) & (self.risks[:, 0] < 0.5) & self.contract.label.ordered
        for row in np.flatnonzero(doubtful).tolist():
            warnings[row].append(f"More likely than not in a more urgent class than {self.contract.classes[0]}")
        if not self.grounded.all():
            self._add_grounds(warnings, by_column)
        for row, oddities in by_column.items():
            warnings[row] += [f"{name}: {oddity}" for name, oddity in oddities.items()]
        return warnings

    def _add_grounds(self, warnings: list[list[str]], by_column: dict[int, dict[str, str]]) -> None:
        names = self.contract.feature_names
        for row, faults in self.inconsistent.items():
            warnings[row] += faults
        for row, column in np.argwhere(self.far).tolist():
            oddities = by_column.setdefault(row, {})
            oddities[names[column]] = oddities.get(names[column], "outside the usual range").replace("outside", FAR)
        for row, column in np.argwhere(self.needed).tolist():
            oddities = by_column.setdefault(row, {})
            gap = oddities.get(names[column], "missing")
            oddities[names[column]] = f"{gap}, and {'' if gap == 'missing' else 'a known value is '}{NEEDED}"
        explained = (self.needed | self.far).any(axis=1)
        for row in np.flatnonzero(self.unlike & ~explained).tolist():
            if row not in self.inconsistent:
                warnings[row].append(UNLIKE)
