"""What is too small to show: a label or a distribution of a few people could identify them."""

import numpy as np
import pandas as pd

from ..data.cells import level_of

FEWEST_ROWS, FEWEST_GROUPS = 10, 5
# Where no column names the groups, one person's many rows look like many people. A rare level may be a name.
SMALLEST_LEVEL = 0.02


def large_enough(groups: np.ndarray) -> bool:
    """Whether the rows with these groups may be described."""
    return len(groups) >= FEWEST_ROWS and len(pd.unique(groups)) >= FEWEST_GROUPS


def nameable_levels(column: pd.Series, groups: np.ndarray, most: int) -> dict[str, np.ndarray]:
    """The commonest levels that may be named, each with a mask of its rows."""
    codes, levels = pd.factorize(column)
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    commonest = [code for code in np.argsort(-counts, kind="stable") if counts[code] >= SMALLEST_LEVEL * len(codes)]
    names = [*map(level_of, levels.to_numpy())] if levels.dtype.kind == "f" else levels
    masks = ((str(names[code]), codes == code) for code in commonest[:most])
    return {name: mask for name, mask in masks if large_enough(groups[mask])}
