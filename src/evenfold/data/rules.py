"""What a contract says of a whole row: its rules, and the values that cannot go together."""

from collections.abc import Mapping

import numpy as np

from .contract import Contract
from .formulas import kinds_in, truths

Columns = Mapping[str, np.ndarray]


def rule_truths(contract: Contract, columns: Columns) -> np.ndarray:
    """Rule by row. See `formulas.truths`."""
    return truths([rule.when for rule in contract.rules], columns)


def rule_floors(contract: Contract) -> np.ndarray:
    """For each rule, the code of the least urgent class that it allows."""
    return np.array([contract.classes.index(rule.at_least) for rule in contract.rules], int)


def inconsistencies(contract: Contract, columns: Columns) -> dict[int, list[str]]:
    """By position, why a row cannot be a real one. A gap is no inconsistency."""
    found: dict[int, list[str]] = {}
    for at, row in zip(*(truths(contract.consistent, columns) == 0).nonzero(), strict=True):
        values = ", ".join(f"{name} = {_shown(columns[name][row])}" for name in kinds_in(contract.consistent[at]))
        found.setdefault(int(row), []).append(f"Not possible together: {values}")
    if whole := [feature.name for feature in contract.features if feature.whole]:
        for at, row in zip(*(np.array([columns[name] for name in whole]) % 1 > 0).nonzero(), strict=True):
            found.setdefault(int(row), []).append(f"{whole[at]}: {columns[whole[at]][row]:g} is not a whole number")
    return found


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else repr(value)
