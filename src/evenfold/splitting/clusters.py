"""Clusters of like rows, which stand in for subjects in a table that lost both their names and its order."""

import numpy as np
import pandas as pd

from ..errors import DataError

# Each round of joining rows to their nearest makes groups of three or four times the size.
JOINING_ROUNDS, FEWEST_JOINED_GROUPS = 2, 15
MOST_JOINED_ROWS = 200_000


def join_nearest(features: pd.DataFrame, labels: np.ndarray) -> np.ndarray | None:
    """Join each row to its nearest, then each such cluster to its nearest, while every class keeps enough groups."""
    from scipy.sparse.csgraph import connected_components
    from sklearn.neighbors import kneighbors_graph
    from sklearn.preprocessing import OneHotEncoder

    if len(labels) > MOST_JOINED_ROWS:
        raise DataError(
            f"The table lacks the contract's group, which past {MOST_JOINED_ROWS:,} rows cannot be guessed. "
            "Add that column, or take `group` out of the contract if no two rows share a subject."
        )
    parts = [features.select_dtypes("number").rank(pct=True, na_option="bottom").to_numpy()]
    if len((levels := features.select_dtypes(exclude="number")).columns):
        parts.append(
            OneHotEncoder(max_categories=16, sparse_output=False).fit_transform(levels.astype("str").fillna("")) / 3
        )
    places, codes, joined = pd.DataFrame(np.hstack(parts)), np.arange(len(labels)), None
    for _ in range(JOINING_ROUNDS):
        nearest = kneighbors_graph(places.groupby(codes).mean().to_numpy(np.float32), 1)
        codes = connected_components(nearest, directed=False)[1][codes]
        if pd.Series(codes).groupby(labels).nunique().min() < FEWEST_JOINED_GROUPS:
            break
        joined = codes.astype(int)
    return joined
