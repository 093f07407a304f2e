"""Columns that give the label away."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

_SAMPLE_ROWS = 20_000
_GIVES_AWAY, _GIVES_ONE_AWAY = 0.95, 0.99
_RAREST_CLASSES, _FEWEST_TELLING_ROWS = 3, 10


def giveaways(
    features: pd.DataFrame, label: pd.Series, least: float = _GIVES_AWAY
) -> Iterator[tuple[list[str], float]]:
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


def class_giveaways(features: pd.DataFrame, label: pd.Series) -> Iterator[tuple[list[str], str]]:
    """Columns that tell one of the rarest classes from all others, as the days in hospital tell an admission."""
    sizes = label.value_counts()
    for name in sizes[sizes > 0].index[-_RAREST_CLASSES:] if np.count_nonzero(sizes) > 2 else ():
        yield from ((names, str(name)) for names, _ in giveaways(features, label == name, _GIVES_ONE_AWAY))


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
