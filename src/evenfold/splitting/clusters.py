"""Clusters of like rows, which stand in for subjects in a table that lost both their names and its order."""

import numpy as np
import pandas as pd

from ..errors import DataError
from .blocks import MOST_COLUMNS

# Each round of joining rows to their nearest makes groups of three or four times the size.
FEWEST_ROUNDS, GROWTH = 2, 3
# Joining leaves each class this many groups, or down to the second number where it has few subjects.
USUAL_GROUPS, FEWEST_GROUPS = 15, 5
MOST_JOINED_ROWS, MOST_CATEGORIES, SAMPLE = 200_000, 30, 600
FEWEST_ROWS = 60
RANKS = 2 ** np.arange(8)
# A clump ends where distances grow this much faster than beyond it, and other classes become this much commoner.
STEEPER, MIXED_RATIO, MIXED_SHARE = 1.5, 1.5, 0.04


def by_clumps(features: pd.DataFrame, labels: np.ndarray, groups: np.ndarray, expected: bool) -> np.ndarray | None:
    """Clusters, if rows have close kin outside their `groups`, or are `expected` to."""
    if len(labels) > MOST_JOINED_ROWS:
        if not expected:
            return None
        raise DataError(
            f"The table lacks the contract's group, which past {MOST_JOINED_ROWS:,} rows cannot be guessed. "
            "Add that column, or take `group` out of the contract if no two rows share a subject."
        )
    features = features.iloc[:, :: 1 + features.shape[1] // MOST_COLUMNS]
    views = _views(features.select_dtypes("number"))
    # Only numbers can show a clump: the rows of a rare category lie together without being one subject's.
    for places in views if views[0].size else ():
        if (size := _clump_size(places, labels, groups)) > 1:
            return _join_nearest(_with_categories(places, features), labels, size)
    return _join_nearest(_with_categories(views[0], features), labels, 1) if expected else None


def _clump_size(places: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> int:
    """About how many rows lie in a tight clump of one class, as a subject's rows or near-copies do. 1 if none do.

    Only neighbours outside a row's group count. Among independent rows, the log distance to the kth nearest grows
    like digamma(k) at every scale, whatever the dimension (Levina and Bickel, 2004). At a clump's edge it jumps.
    """
    from scipy.special import digamma
    from sklearn.neighbors import NearestNeighbors

    # A whole class may honestly be a clump, so only smaller scales count.
    ranks = RANKS[np.median(np.bincount(labels)[labels]) >= 2 * RANKS]
    count = RANKS[len(ranks) - 1] + np.bincount(groups).max()
    if len(ranks) < 4 or len(labels) <= max(count, FEWEST_ROWS):
        return 1
    rows = np.random.default_rng(0).permutation(len(labels))[:SAMPLE]
    distances, nearest = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(places).kneighbors(places[rows])
    outside = np.argsort(groups[nearest] == groups[rows, None], axis=1, kind="stable")[:, ranks - 1]
    logs = np.log(np.take_along_axis(distances, outside, axis=1).clip(1e-3))
    slopes = np.diff(logs.mean(axis=0)) / np.diff(digamma(ranks))
    mixed = (labels[np.take_along_axis(nearest, outside, axis=1)] != labels[rows, None]).mean(axis=0)
    for at in reversed(range(len(slopes) - 1)):
        edge = slopes[at] > STEEPER * slopes[at + 1 :].mean()
        if edge and mixed[at + 2] > max(MIXED_RATIO * mixed[0], mixed[0] + MIXED_SHARE):
            return int(ranks[at + 1])
    return 1


def _join_nearest(places: np.ndarray, labels: np.ndarray, size: int) -> np.ndarray:
    """Join each row to its nearest, then each such cluster to its nearest, until clumps of `size` rows are whole."""
    codes = np.arange(len(labels))
    fewest = (np.bincount(labels) // size).clip(FEWEST_GROUPS, USUAL_GROUPS)
    for _ in range(max(FEWEST_ROUNDS, 1 + int(np.log(size) / np.log(GROWTH)))):
        if codes.any():
            holds = np.zeros((codes.max() + 1, len(fewest)), bool)
            holds[codes, labels] = True
            codes = _joined(pd.DataFrame(places).groupby(codes).mean().to_numpy(), holds, fewest)[codes]
    return codes


def _joined(centres: np.ndarray, holds: np.ndarray, fewest: np.ndarray) -> np.ndarray:
    """One round, the closest first. `holds` says which classes each cluster has, and `fewest` what each must keep."""
    from scipy.cluster.hierarchy import DisjointSet
    from sklearn.neighbors import NearestNeighbors

    distances, nearest = NearestNeighbors(n_neighbors=1).fit(centres).kneighbors()
    joined, spare = DisjointSet(range(len(centres))), holds.sum(axis=0) - fewest
    for at in np.argsort(distances[:, 0], kind="stable").tolist():
        one, other = joined[at], joined[int(nearest[at, 0])]
        if one != other and (spare[both := holds[one] & holds[other]] > 0).all():
            spare -= both
            holds[[one, other]] = holds[one] | holds[other]
            joined.merge(one, other)
    return pd.factorize(np.array([joined[at] for at in range(len(centres))]))[0]


def _views(numbers: pd.DataFrame) -> list[np.ndarray]:
    """The rows as points: by ranks, which suit skewed columns, and by z-scores, which added noise cannot scatter."""
    scores = ((numbers - numbers.mean()) / numbers.std()).clip(-3, 3).fillna(0) / 3.5  # as widely spread as ranks
    return [view.to_numpy(np.float32) for view in (numbers.rank(pct=True, na_option="bottom"), scores)]


def _with_categories(places: np.ndarray, features: pd.DataFrame) -> np.ndarray:
    from sklearn.preprocessing import OneHotEncoder

    levels = features.select_dtypes(exclude="number").iloc[:, :MOST_CATEGORIES].astype("str").fillna("")
    encoder = OneHotEncoder(max_categories=16, sparse_output=False)
    return np.hstack([places, encoder.fit_transform(levels) / 3], dtype=np.float32) if levels.size else places
