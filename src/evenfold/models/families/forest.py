"""scikit-learn's forests, kept as bare trees."""

from functools import cached_property
from typing import Any, Self

import numpy as np

ROWS_AT_ONCE = 2000
# A forest is not screened, so that weak signal in many columns still counts. It tries fewer at each split instead.
MOST_COLUMNS_AT_A_SPLIT = 60


class Forest:
    """Asks the trees directly: the forest's own `predict_proba` spends milliseconds on dispatch for one row."""

    def __init__(self, forest: Any) -> None:
        self.forest = forest

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: Any = None) -> Self:
        if isinstance(share := self.forest.max_features, float) and share * X.shape[1] > MOST_COLUMNS_AT_A_SPLIT:
            self.forest.max_features = MOST_COLUMNS_AT_A_SPLIT
        self.trees = [tree.tree_ for tree in self.forest.fit(X, y, sample_weight).estimators_]
        del self.forest
        seen = np.bincount(y, sample_weight)
        self.prior = seen / seen.sum()
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        X = np.ascontiguousarray(X, np.float32)
        values, firsts = self._nodes
        votes = np.empty((len(X), len(self.prior)))
        for rows in (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(X), ROWS_AT_ONCE)):
            piece = X[rows]
            leaves = np.array([tree.apply(piece) for tree in self.trees]) + firsts
            votes[rows] = values.take(leaves, axis=0).sum(axis=0)
        # One more vote, for the prior: a class that no tree names is unlikely, not impossible.
        return (votes + self.prior) / (len(self.trees) + 1)

    @cached_property
    def _nodes(self) -> tuple[np.ndarray, np.ndarray]:
        """The class shares of all trees' nodes in one array, and where each tree starts in it."""
        sizes = [tree.node_count for tree in self.trees]
        return np.concatenate([tree.value[:, 0] for tree in self.trees]), np.cumsum([0, *sizes[:-1]])[:, None]

    def importances(self) -> np.ndarray:
        return np.mean([tree.compute_feature_importances() for tree in self.trees], axis=0)

    def __getstate__(self) -> dict[str, Any]:
        # A pickled tree loads under one scikit-learn only, so its arrays are stored in its place.
        if not hasattr(self, "trees"):
            return vars(self)
        return {
            "prior": self.prior,
            "width": self.trees[0].n_features,
            "arrays": [t.__getstate__() for t in self.trees],
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "arrays" in state:
            state = {"prior": state["prior"], "trees": _regrown(state["arrays"], state["width"], len(state["prior"]))}
        vars(self).update(state)


def _regrown(stored: list[dict[str, Any]], width: int, classes: int) -> list[Any]:
    """A small fresh tree shows how the present scikit-learn makes one, and what it puts in fields that are new."""
    from sklearn.tree import DecisionTreeClassifier

    X = np.tile(np.arange(3 * classes)[:, None] // 3, width)
    make, arguments, fresh = DecisionTreeClassifier(random_state=0).fit(X, X[:, 0]).tree_.__reduce__()
    trees = []
    for state in stored:
        # The fresh tree's first node is a split, and its last a leaf.
        nodes = fresh["nodes"][np.where(state["nodes"]["left_child"] < 0, -1, 0)]
        for field in set(nodes.dtype.names) & set(state["nodes"].dtype.names):
            nodes[field] = state["nodes"][field]
        trees.append(make(*arguments))
        trees[-1].__setstate__(fresh | state | {"nodes": nodes})
    return trees
