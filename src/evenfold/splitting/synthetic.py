"""Rows that oversampling made from others. They carry their sources across any split, so they are left out."""

import numpy as np
import pandas as pd

from .blocks import MOST_COLUMNS

NEIGHBOURS, SAMPLE, PASSES, MOST_ROWS = 60, 200, 3, 100_000
# A class was oversampled if this share of its rows lie between two others, in this many independent columns.
LEAST_SHARE, FEWEST_COLUMNS = 0.03, 3
ANGLE = 1e-4
"""How far a line may bend, in radians for each column. The more columns, the less does chance make it straight."""
MOST_DECIMALS = 5


def interpolated(features: pd.DataFrame, labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Rows on the straight line between two of their class, as SMOTE makes them. Within a group, they do no harm."""
    numbers = features.select_dtypes("number").iloc[:, :MOST_COLUMNS].dropna(axis=1)
    numbers = numbers.loc[:, (numbers % 1 != 0).any() & (numbers.std() > 0)]  # whole numbers may have been rounded
    values, found = ((numbers - numbers.mean()) / numbers.std()).to_numpy(float), np.zeros(len(labels), bool)
    sample = values[:: 1 + len(values) // 1000]
    if not values.size or (rank := np.linalg.matrix_rank(sample, 0.01 * np.sqrt(len(sample)))) < FEWEST_COLUMNS:
        return found
    straight = np.cos(np.pi - ANGLE * min(rank, 20))
    for label in np.flatnonzero(np.bincount(labels) <= MOST_ROWS):
        rows = np.flatnonzero(labels == label)
        # Values on a grid line up by chance, so a made row must have values of its own.
        novel = np.sum([~cells.duplicated(keep=False) for _, cells in numbers.iloc[rows].items()], 0) >= FEWEST_COLUMNS
        few = rows[novel][:: 1 + novel.sum() // SAMPLE]
        if len(few) and _between(values, groups, rows, few, straight).mean() >= LEAST_SHARE:
            for _ in range(PASSES):  # Made rows crowd their sources out of the nearest, so each pass reveals more.
                asked, among = rows[novel & ~found[rows]], rows[~found[rows]]
                for at in range(0, len(asked), SAMPLE):
                    found[asked[at : at + SAMPLE]] = _between(values, groups, among, asked[at : at + SAMPLE], straight)
    return found | _too_precise(numbers.to_numpy(float), np.isin(labels, labels[found]))


def _too_precise(values: np.ndarray, oversampled: np.ndarray) -> np.ndarray:
    """Rows of the oversampled classes with more decimals than any row of the others."""
    for decimals in range(MOST_DECIMALS + 1) if oversampled.any() and not oversampled.all() else ():
        exact = np.isclose(values, values.round(decimals), rtol=2e-7, atol=0).all(axis=1)
        if exact[~oversampled].all():
            return ~exact
    return np.zeros(len(values), bool)


def _between(
    values: np.ndarray, groups: np.ndarray, among: np.ndarray, asked: np.ndarray, straight: float
) -> np.ndarray:
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=min(len(among), NEIGHBOURS), algorithm="brute").fit(values[among])
    steps = values[nearest := among[search.kneighbors(values[asked])[1]]] - values[asked, None]
    steps *= ((groups[nearest] != groups[asked, None]) / np.linalg.norm(steps, axis=2).clip(1e-100))[:, :, None]
    # Where outliers set the scale, most steps run along one or two columns, and line up by chance.
    steps *= (np.abs(steps) > 0.05).sum(axis=2, keepdims=True) >= FEWEST_COLUMNS
    return (steps @ steps.transpose(0, 2, 1)).min(axis=(1, 2)) < straight
