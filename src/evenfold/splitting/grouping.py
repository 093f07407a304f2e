"""Which rows must stay on the same side of every split, when no column says so."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from .blocks import block_length, cut_into_blocks, unsorted_columns
from .clusters import by_clumps
from .fingerprints import by_fingerprint

BY_CHANCE = 1e-6


@dataclass(frozen=True)
class Grouping:
    codes: np.ndarray
    kind: Literal["named", "independent", "copies", "runs", "alike"]
    """Blocks of rows are stored as "runs", in the gate's evidence of every release."""
    block_length: int = 1

    def describe(self) -> str:
        return {
            "named": "The table names the groups.",
            "independent": "The settings state that the rows are independent.",
            "copies": "No column names a group, so only copies of a row stay together.",
            "runs": "No column names a group, but neighbouring rows are much more alike than random ones, "
            f"so blocks of about {self.block_length} rows stay together, and copies with them.",
            "alike": "The rows seem to come from repeated subjects, but neither a column nor their order shows which. "
            "So each row stays with those most like it.",
        }[self.kind]


def row_keys(features: pd.DataFrame) -> np.ndarray:
    """A hash of each row's values: equal for copies, whatever the file, order or index."""
    return pd.util.hash_pandas_object(features[sorted(features.columns)], index=False).to_numpy()


def with_their_copies(features: pd.DataFrame, groups: np.ndarray) -> np.ndarray:
    """Named groups, joined where they share a row that two subjects would not share by chance."""
    _, firsts, copies = np.unique(row_keys(features), return_index=True, return_inverse=True)
    originals = groups[firsts][copies]
    if not (shared := groups != originals).any():
        return groups
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    coded = (pd.factorize(cells)[0] + 1 for _, cells in features.items())  # A shared gap, now 0, is no evidence.
    chances = sum(np.log(np.bincount(codes[firsts])[codes] / len(firsts)) * (codes > 0) for codes in coded)
    shared &= chances < np.log(BY_CHANCE / len(firsts))
    links = (np.ones(shared.sum()), (groups[shared], originals[shared]))
    return pd.factorize(connected_components(coo_array(links, (groups.max() + 1,) * 2), directed=False)[1][groups])[0]


def group_rows(
    features: pd.DataFrame,
    labels: np.ndarray,
    named: object = None,
    *,
    independent: bool = False,
    expected: bool = False,
) -> Grouping:
    """`expected` says that the rows are known to come in groups, as they are if the contract names one."""
    if named is not None:
        return Grouping(pd.factorize(np.asarray(named), use_na_sentinel=False)[0], "named")
    if independent:
        return Grouping(np.arange(len(labels)), "independent")
    copies = pd.factorize(row_keys(features))[0]
    # Copies follow their first row, or an oversampled table would chain all its blocks into one group.
    firsts = np.unique(copies, return_index=True)[1]
    features, labels = features.iloc[firsts], labels[firsts]
    length = block_length(distinct := unsorted_columns(features), labels)
    blocks = cut_into_blocks(distinct, labels, length) if length > 1 else np.arange(len(firsts))
    alike = by_fingerprint(features, labels) if length == 1 else None
    if alike is None and (alike := by_clumps(features, labels, blocks, expected and length == 1)) is None:
        return Grouping(blocks[copies], "runs" if length > 1 else "copies", length)
    return Grouping(alike[copies], "alike")
