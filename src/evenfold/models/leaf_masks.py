"""LightGBM's margins for many rows, in a fifth of the time of `Booster.predict` (14,550 CTG-like rows).

This is QuickScorer (Lucchese et al., 2015). A split that sends a row right rules out the leaves on its left.
One table look-up for each column gathers that for all trees, and the row ends in the first leaf that remains.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

MOST_LEAVES, MOST_TABLE_CELLS = 32, 20_000_000
CELLS_AT_ONCE = 100_000  # rows times trees that stay in the processor's cache


@dataclass(frozen=True)
class LeafMasks:
    values: np.ndarray
    """Tree by leaf."""
    outputs: np.ndarray
    """Tree by output: 1 where the tree adds to that margin."""
    tables: list[tuple[int, np.ndarray, np.ndarray]]
    """A column, the upper edges of its bins, and bin by tree the leaves ruled out. The last bin is for gaps."""

    @classmethod
    def of(cls, dump: dict[str, Any]) -> Self | None:
        """From `Booster.dump_model`. None where the model does not suit the method."""
        trees = dump["tree_info"]
        width = max(tree["num_leaves"] for tree in trees)
        if width > MOST_LEAVES or dump["average_output"]:
            return None
        values, splits = np.zeros((len(trees), width)), defaultdict(list)

        def number_leaves(node: dict[str, Any], tree: int, first: int) -> int:
            if "split_feature" not in node:
                values[tree, first] = np.nan if "leaf_const" in node else node["leaf_value"]
                return first + 1
            middle = number_leaves(node["left_child"], tree, first)
            splits[node["split_feature"]].append((node, tree, 2**middle - 2**first))
            return number_leaves(node["right_child"], tree, middle)

        for index, tree in enumerate(trees):
            number_leaves(tree["tree_structure"], index, 0)
        edges = {column: _edges([node for node, *_ in nodes]) for column, nodes in splits.items()}
        zero_is_gap = any(node["missing_type"] == "Zero" for nodes in splits.values() for node, *_ in nodes)
        linear_leaves = np.isnan(values).any()
        if zero_is_gap or linear_leaves or not 0 < sum(map(len, edges.values())) * len(trees) <= MOST_TABLE_CELLS:
            return None
        tables = []
        for column, nodes in splits.items():
            table = np.zeros((len(edges[column]) + 1, len(trees)), np.min_scalar_type(2**width - 1))
            for node, tree, left_leaves in nodes:
                table[_goes_right(node, edges[column]), tree] |= left_leaves
            tables.append((column, edges[column], table))
        classes = dump["num_tree_per_iteration"]
        return cls(values, np.eye(classes)[np.arange(len(trees)) % classes], tables)

    def margins(self, X: np.ndarray) -> np.ndarray:
        bins = [edges.searchsorted(X[:, column]) for column, edges, _ in self.tables]  # NaN sorts after infinity
        starts, step = np.arange(0, self.values.size, self.values.shape[1]), CELLS_AT_ONCE // len(self.values) + 1
        margins = np.empty((len(X), self.outputs.shape[1]))
        for start in range(0, len(X), step):
            rows = slice(start, start + step)
            ruled_out: Any = 0
            for (*_, table), found in zip(self.tables, bins, strict=True):
                ruled_out |= table.take(found[rows], axis=0)
            leaves = np.bitwise_count(ruled_out & ~(ruled_out + 1))
            margins[rows] = self.values.take(leaves + starts) @ self.outputs
        return margins


def _levels(node: dict[str, Any]) -> list[int]:
    return [int(level) for level in str(node["threshold"]).split("||")]


def _edges(nodes: list[dict[str, Any]]) -> np.ndarray:
    if nodes[0]["decision_type"] == "==":
        return np.append(np.arange(max(max(_levels(node)) for node in nodes) + 1), np.inf)
    return np.unique([*(node["threshold"] for node in nodes), np.inf])


def _goes_right(node: dict[str, Any], edges: np.ndarray) -> np.ndarray:
    if node["decision_type"] == "==":
        return np.append(~np.isin(edges, _levels(node)), True)
    # Where training had no gaps, LightGBM reads one as zero.
    gap_left = node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] >= 0
    return np.append(edges > node["threshold"], not gap_left)
