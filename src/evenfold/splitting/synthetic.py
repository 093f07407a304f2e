"""Rows that oversampling made from others. They carry their sources across any split, so they are left out."""

from functools import partial

import numpy as np
import pandas as pd

from .blocks import MOST_COLUMNS

NEIGHBOURS, SAMPLE, PASSES, MOST_ROWS = 60, 200, 3, 100_000
# A class was oversampled if this share of its rows lie between two others, in this many independent columns.
LEAST_SHARE, FEWEST_COLUMNS = 0.03, 3
# Oversampling brings a class towards the size of one that it leaves alone: to within this ratio.
BALANCE = 4
ANGLE = 1e-4
"""How far a line may bend, in radians for each column. The more columns, the less does chance make it straight."""
MOST_DECIMALS = 5


def interpolated(features: pd.DataFrame, labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Rows on the straight line between two of their class, as SMOTE makes them. Within a group, they do no harm."""
    numbers = features.select_dtypes("number").iloc[:, :MOST_COLUMNS]
    # Whole numbers may have been rounded. SMOTE takes no gaps, so a row with one is real.
    numbers = numbers.loc[:, (numbers % 1 > 0).any() & (numbers.std() > 0) & (numbers.count() > len(numbers) / 2)]
    found, complete = np.zeros(len(labels), bool), numbers.notna().all(axis=1).to_numpy()
    if numbers.shape[1] >= FEWEST_COLUMNS and complete.sum() > NEIGHBOURS:
        found[complete] = _interpolated(numbers[complete], labels[complete], groups[complete])
    return found


def _interpolated(numbers: pd.DataFrame, labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    values = ((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy(float)
    sample, found = values[:: 1 + len(values) // 1000], np.zeros(len(labels), bool)
    if (rank := np.linalg.matrix_rank(sample, 0.01 * np.sqrt(len(sample)))) < FEWEST_COLUMNS:
        return found
    between = partial(_between, values, groups, np.cos(np.pi - ANGLE * min(rank, 20)))
    # Values on a grid line up by chance, so a made row must have values of its own.
    own = np.column_stack([~pd.DataFrame({0: c, 1: labels}).duplicated(keep=False) for _, c in numbers.items()])
    novel, sizes = own.sum(axis=1) >= FEWEST_COLUMNS, np.bincount(labels)
    shares = np.zeros(len(sizes))
    for label in np.unique(labels[novel]):
        asked = np.flatnonzero(novel & (labels == label))
        shares[label] = between(np.flatnonzero(labels == label), asked[:: 1 + len(asked) // SAMPLE]).mean()
    # Real rows line up too, as doses by weight or imputed values do, but then they do so in the large classes alike.
    untouched = sizes[shares < LEAST_SHARE / 3].max(initial=0)
    balanced = (untouched >= sizes.max() / 2) & (sizes >= untouched / BALANCE)
    for label in np.flatnonzero((shares >= LEAST_SHARE) & balanced & (sizes <= MOST_ROWS)):
        for _ in range(PASSES):  # Made rows crowd their sources out of the nearest, so each pass reveals more.
            among = np.flatnonzero((labels == label) & ~found)
            asked = among[novel[among]]
            for at in range(0, len(asked), SAMPLE):
                found[asked[at : at + SAMPLE]] = between(among, asked[at : at + SAMPLE])
    return found | _too_precise(numbers.to_numpy(float), own, np.isin(labels, labels[found]))


def _too_precise(values: np.ndarray, own: np.ndarray, oversampled: np.ndarray) -> np.ndarray:
    """Rows of the oversampled classes with a value of their `own` that has more decimals than any in the others."""
    for decimals in range(MOST_DECIMALS + 1) if oversampled.any() else ():
        exact = np.isclose(values, values.round(decimals), rtol=2e-7, atol=0)
        if exact[~oversampled].all():
            return (own & ~exact).any(axis=1)
    return np.zeros(len(values), bool)


def _between(
    values: np.ndarray, groups: np.ndarray, straight: float, among: np.ndarray, asked: np.ndarray
) -> np.ndarray:
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=min(len(among), NEIGHBOURS), algorithm="brute").fit(values[among])
    steps = values[nearest := among[search.kneighbors(values[asked])[1]]] - values[asked, None]
    steps *= ((groups[nearest] != groups[asked, None]) / np.linalg.norm(steps, axis=2).clip(1e-100))[:, :, None]
    # Where outliers set the scale, most steps run along one or two columns, and line up by chance.
    steps *= (np.abs(steps) > 0.05).sum(axis=2, keepdims=True) >= FEWEST_COLUMNS
    return (steps @ steps.transpose(0, 2, 1)).min(axis=(1, 2)) < straight
