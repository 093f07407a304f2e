"""Made-up rows that stand for many training rows, so that a model need keep none of those. All are encoded."""

import numpy as np
import pandas as pd

FEWEST_ROWS_IN_A_SUMMARY = 5
MOST_IMPUTATIONS, MOST_OF_A_CLASS = 30, 10
MOST_CLUSTERED_ROWS = 2000


def typical_values(inputs: np.ndarray, numeric: np.ndarray) -> np.ndarray:
    """The median of each number, and the commonest code of each category."""
    typical = pd.DataFrame(inputs).median().to_numpy(copy=True)
    for column in np.flatnonzero(~numeric):
        typical[column] = np.bincount(inputs[:, column].astype(int)).argmax()
    return typical


def cluster_centres(
    inputs: np.ndarray, numeric: np.ndarray, most: int, rows_each: int
) -> tuple[np.ndarray, np.ndarray]:
    """The typical values of clusters of about `rows_each` rows or more, and each cluster's share of the rows."""
    from sklearn.cluster import KMeans

    ranks = pd.DataFrame(inputs).rank(pct=True).fillna(0.5)
    count = int(np.clip(len(np.unique(ranks.to_numpy(), axis=0)) // rows_each, 1, most))
    clusters = KMeans(count, n_init=1, random_state=0).fit_predict(ranks.to_numpy())
    sizes = np.bincount(clusters)
    # The centre of a very small cluster would be somebody's row.
    large = np.flatnonzero(sizes >= min(FEWEST_ROWS_IN_A_SUMMARY, sizes.max()))
    centres = np.array([typical_values(inputs[clusters == cluster], numeric) for cluster in large])
    return centres, sizes[large] / sizes[large].sum()


def imputations(inputs: np.ndarray, y: np.ndarray, numeric: np.ndarray) -> np.ndarray:
    """What a missing value might have been: that of a cluster of any class, or a low or a high one."""
    classes = [inputs[y == label] for label in np.unique(y)]
    most = int(np.clip(MOST_IMPUTATIONS // len(classes), 1, MOST_OF_A_CLASS))
    sampled = (rows[:: 1 + len(rows) // MOST_CLUSTERED_ROWS] for rows in classes)
    centres = [cluster_centres(rows, numeric, most, 2 * FEWEST_ROWS_IN_A_SUMMARY)[0] for rows in sampled]
    ends, typical = pd.DataFrame(inputs).quantile([0.02, 0.98]).to_numpy(), typical_values(inputs, numeric)
    found = np.vstack([*centres, np.where(numeric, ends, typical)])
    return np.where(np.isnan(found), typical, found)
