"""Columns that give the label away, by their values or by their gaps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.cells import listed

_SAMPLE_ROWS = 20_000
_GIVES_AWAY, _GIVES_ONE_AWAY, _GAPS_GIVE_AWAY = 0.95, 0.99, 0.9
_RAREST_CLASSES, _FEWEST_TELLING_ROWS = 3, 10
_PLACEHOLDER = re.compile(r"[-\u2013\u2014._/]+|not applicable", re.IGNORECASE)
_PURE, _BY_CHANCE = 0.97, 1e-5


@dataclass(frozen=True)
class Leak:
    columns: tuple[str, ...]
    """One column, or the indicators of one category."""
    how: str
    """Ends a sentence about them. It quotes no cell but a class's name."""

    def __str__(self) -> str:
        one = len(self.columns) == 1
        return f"{self.columns[0] if one else f'The set of indicators {listed(self.columns, 20)}'} {self.how}"


def find_leaks(features: pd.DataFrame, label: pd.Series, groups: np.ndarray | pd.Series | None = None) -> list[Leak]:
    """All that the audit names, each column once. `label` holds each row's class, and none is missing."""
    found = [*_class_leaks(features, label), *value_leaks(features, label), *gap_leaks(features, label, groups)]
    return list({leak.columns: leak for leak in found}.values())


def value_leaks(features: pd.DataFrame, label: pd.Series) -> Iterator[Leak]:
    for names, score in _telling(features, label, _GIVES_AWAY):
        yield Leak(tuple(names), f"alone gives the label away (balanced accuracy {score:.1%})")


def gap_leaks(features: pd.DataFrame, label: pd.Series, groups: np.ndarray | pd.Series | None) -> Iterator[Leak]:
    """Columns that are filled in for one class only, as a cause of death is, or are empty for one class only."""
    classes, names = pd.factorize(label)
    subjects = np.arange(len(classes)) if groups is None else pd.factorize(groups)[0]
    for column, cells in features.items():
        empty = cells.isna().to_numpy()
        if cells.dtype == "category" and "+" not in cells.cat.categories:  # Beside a plus, a dash is a result.
            empty = (
                empty | cells.isin(list(filter(_PLACEHOLDER.fullmatch, cells.cat.categories.astype(str)))).to_numpy()
            )
        for state, rows in (("filled in", ~empty), ("empty", empty)) if 0 < empty.sum() < len(empty) else ():
            if (marked := _class_marked_by(rows, classes, subjects)) is not None:
                only = "only" if (classes[rows] == marked).all() else "mainly"
                yield Leak((str(column),), f"gives the label away: it is {state} {only} for the class {names[marked]}")
                break


def _class_marked_by(rows: np.ndarray, classes: np.ndarray, subjects: np.ndarray) -> int | None:
    """The class that a mask of rows singles out, beyond chance."""
    sizes = np.bincount(classes)
    counts = np.bincount(classes[rows], minlength=len(sizes))
    within, outside = counts / sizes, (counts.sum() - counts) / np.maximum(len(rows) - sizes, 1)
    # A few rows of the majority class often share a gap for some honest cause, so there it takes most of them.
    pure = (counts >= _PURE * counts.sum()) & ((within > 0.5) | (sizes < len(rows) / 2))
    for marked in np.flatnonzero(pure | ((within + 1 - outside) / 2 >= _GAPS_GIVE_AWAY)).tolist():
        from scipy.stats import hypergeom  # slow to import, and seldom needed

        own = classes == marked
        both, *margins = (len(np.unique(subjects[mask])) for mask in (rows & own, np.s_[:], own, rows))
        if hypergeom.sf(both - 1, *margins) < _BY_CHANCE:
            return marked
    return None


def _telling(features: pd.DataFrame, label: pd.Series, least: float) -> Iterator[tuple[list[str], float]]:
    """Columns, and sets of indicator columns, that tell the label almost without fail, with their score."""
    classes = pd.factorize(label)[0]
    if len(classes) - np.bincount(classes).max() < _FEWEST_TELLING_ROWS:
        return
    # Each class gets an equal share of the sample, so that the rare ones stay whole.
    order = np.random.default_rng(0).permutation(len(classes))
    share = _SAMPLE_ROWS // (classes.max() + 1)
    sample = order[pd.Series(classes[order]).groupby(classes[order]).cumcount().to_numpy() < share]
    classes = classes[sample]
    indicators, alone = {}, set()
    for name, column in features.items():
        cells = column.iloc[sample]
        codes, values = pd.factorize(cells, sort=True)
        if len(values) == 2:
            indicators[str(name)] = codes == 1
        if cells.dtype.kind == "f" and len(values) > 30:
            bins = min(100, max(2, len(sample) // 10))
            codes = np.where(codes < 0, -1, cells.rank(pct=True).fillna(0).to_numpy() * bins).astype(int)
        if (score := _lookup_score(codes + 1, classes)) >= least:
            alone.add(name)
            yield [str(name)], score
    for names in _one_hot_sets(indicators):
        codes = sum((i + 1) * indicators[name] for i, name in enumerate(names))
        if alone.isdisjoint(names) and (score := _lookup_score(np.asarray(codes), classes)) >= least:
            alone.update(names)
            yield names, score


def _class_leaks(features: pd.DataFrame, label: pd.Series) -> Iterator[Leak]:
    """Columns that tell one of the rarest classes from all others, as the days in hospital tell an admission."""
    sizes = label.value_counts()
    for name in sizes[sizes > 0].index[-_RAREST_CLASSES:] if np.count_nonzero(sizes) > 2 else ():
        for names, _ in _telling(features, label == name, _GIVES_ONE_AWAY):
            yield Leak(tuple(names), f"alone gives the class {name} away")


def _lookup_score(codes: np.ndarray, classes: np.ndarray) -> float:
    """Balanced accuracy of looking each row's class up among the other rows with its code."""
    sizes = np.bincount(classes)
    counts = np.bincount(codes * len(sizes) + classes, minlength=(codes.max() + 1) * len(sizes))
    counts = counts.reshape(-1, len(sizes))
    shares, own = counts / sizes, (counts - 1) / sizes
    second, best = np.sort(shares, axis=1)[:, -2:].T[:, :, None]
    right = own > np.where(shares == best, second, best)
    return float(((counts * right).sum(axis=0) / sizes).mean())


def _one_hot_sets(indicators: dict[str, np.ndarray]) -> Iterator[list[str]]:
    """The longest series of neighbouring indicators of which no row has two set: one category, spread out."""
    names: list[str] = []
    any_set: np.ndarray | int = 0
    for name, is_set in indicators.items():
        if np.any(any_set & is_set) and len(names) > 1:
            yield list(names)
        while np.any(any_set & is_set):
            any_set = any_set ^ indicators[names.pop(0)]
        names.append(name)
        any_set = any_set | is_set
    if len(names) > 1:
        yield names
