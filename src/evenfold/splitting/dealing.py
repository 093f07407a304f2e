"""Dealing whole groups into folds, so that each fold has its share of every class."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import DataError

ATTEMPTS = 20


@dataclass(frozen=True)
class Units:
    """The class and the group of each row, both as codes."""

    labels: np.ndarray
    groups: np.ndarray
    classes: Sequence[str]
    time: np.ndarray | None = None
    """Numbers that order the rows, with NaN for an undated one."""
    sites: np.ndarray | None = None
    """Codes, with -1 for a row without a site."""

    def take(self, rows: np.ndarray) -> "Units":
        time, sites = (None if role is None else role[rows] for role in (self.time, self.sites))
        return Units(self.labels[rows], pd.factorize(self.groups[rows])[0], self.classes, time, sites)

    @property
    def shifts(self) -> list[str]:
        """The schemes under shift that these rows have the column for."""
        return [scheme for scheme, role in (("forward", self.time), ("by_site", self.sites)) if role is not None]

    def counts(self) -> np.ndarray:
        """Rows of each class in each group."""
        shape = (self.groups.max() + 1, len(self.classes))
        return np.bincount(self.groups * shape[1] + self.labels, minlength=shape[0] * shape[1]).reshape(shape)

    def groups_in_class(self) -> np.ndarray:
        return (self.counts() > 0).sum(axis=0)


def stratified_folds(units: Units, count: int, random: np.random.Generator, key: str) -> np.ndarray:
    return _deal_until_complete(units, np.full(count, 1 / count), random, key)


def stratified_share(units: Units, share: float, random: np.random.Generator, key: str) -> np.ndarray:
    return _deal_until_complete(units, np.array([share, 1 - share]), random, key) == 0


def _deal_until_complete(units: Units, shares: np.ndarray, random: np.random.Generator, key: str) -> np.ndarray:
    require_groups(units, len(shares), key)
    counts = units.counts()
    for _ in range(ATTEMPTS):
        folds = _deal(counts, shares, random)
        if all(counts[folds == fold].any(axis=0).all() for fold in range(len(shares))):
            return folds[units.groups]
    raise DataError(f"The groups cannot be dealt so that each of {len(shares)} folds has every class. Lower {key}.")


def _deal(counts: np.ndarray, shares: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Rarest class first, hand each group to the fold that is shortest of that class.

    scikit-learn's StratifiedGroupKFold can leave a fold without a class, and is slow with many groups.
    """
    folds = np.full(len(counts), -1)
    for label in np.argsort((counts > 0).sum(axis=0), kind="stable"):
        sizes, dealt = counts[:, label], folds >= 0
        waiting = np.flatnonzero(~dealt & (sizes > 0))
        # Large groups go early, so that small ones can even things out; the noise keeps the deal random.
        waiting = waiting[np.argsort(-sizes[waiting] * random.lognormal(0, 0.7, len(waiting)))]
        held = np.bincount(folds[dealt], sizes[dealt], len(shares)) / shares
        queue = sorted(zip(held.tolist(), random.random(len(shares)), range(len(shares)), strict=True))
        steps, chosen = (1 / shares).tolist(), []
        for size in sizes[waiting].tolist():
            load, tie, fold = queue[0]
            heapq.heapreplace(queue, (load + size * steps[fold], tie, fold))
            chosen.append(fold)
        folds[waiting] = chosen
    return folds


def require_groups(units: Units, needed: int, key: str) -> None:
    groups = units.groups_in_class()
    rarest = int(groups.argmin())
    if groups[rarest] < needed:
        lower = f", or lower {key}" if groups[rarest] >= 3 else ""
        raise DataError(
            f"The class '{units.classes[rarest]}' has {np.sum(units.labels == rarest)} row(s) in {groups[rarest]} "
            f"independent group(s) here, too few for {needed} folds. Add rows of it, merge it with another class"
            f"{lower}. Without a group column, copies and blocks of like rows count as one group: "
            "name the group in the contract, or set split.independent_rows if no two rows share a subject."
        )
