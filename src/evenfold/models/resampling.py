"""Ways of handling imbalance. They only ever see the rows that a model is about to be fitted on."""

import numpy as np

from ..config import Imbalance


def balancing_weights(y: np.ndarray) -> np.ndarray:
    """Row weights that average 1 and give each class the same total."""
    counts = np.bincount(y)
    return (len(y) / np.count_nonzero(counts)) / counts[y]


def thin_large_classes(y: np.ndarray, most_rows: int, seed: int) -> np.ndarray:
    """At most about `most_rows` positions, taken from the largest classes first, so rare ones stay whole."""
    if len(y) <= most_rows:
        return np.arange(len(y))
    sizes = np.sort(np.bincount(y))
    cap = int(((most_rows - (np.cumsum(sizes) - sizes)) / np.arange(len(sizes), 0, -1)).max())
    order = np.random.default_rng(seed).permutation(len(y))
    return np.sort(np.concatenate([order[y[order] == label][:cap] for label in range(len(sizes))]))


def resample(
    X: np.ndarray, y: np.ndarray, how: Imbalance, categorical: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    if how in ("none", "weights"):
        return X, y
    from imblearn.over_sampling import RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    neighbours = min(5, np.bincount(y).min() - 1)
    if how == "smote" and neighbours:
        return _smote(X, y, categorical, neighbours, seed)
    # A class of one row has no neighbour to move towards, so SMOTE comes down to copying.
    sampler = RandomUnderSampler if how == "undersample" else RandomOverSampler
    rows, y = sampler(random_state=seed).fit_resample(np.arange(len(y))[:, None], y)
    return X[rows.ravel()], y


def _smote(
    X: np.ndarray, y: np.ndarray, categorical: np.ndarray, neighbours: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC

    options = {"k_neighbors": neighbours, "random_state": seed}
    if categorical.all():
        sampler = SMOTEN(**options)
    else:
        sampler = SMOTENC(np.flatnonzero(categorical).tolist(), **options) if categorical.any() else SMOTE(**options)
    more, y = sampler.fit_resample(X, y)
    return more.astype(np.float32), y
