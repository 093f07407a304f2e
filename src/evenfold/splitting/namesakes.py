"""Ids that stand in both the training file and a test file."""

import numpy as np
import pandas as pd

# With fewer shared ids than this, their values cannot show whether they are the same subjects.
FEWEST_SHARED = 40
# The chance of taking two numberings for one.
FALSE_ALARMS = 0.01


def same_subjects(values: pd.DataFrame, groups: np.ndarray, tested: np.ndarray) -> bool:
    """Whether the ids that stand in both files name the same subjects. Two hospitals may both count from 1.

    They do, unless most ids are shared and a subject in one file tells nothing about its namesake in the other.
    """
    from scipy.special import ndtri

    shared = np.isin(groups, np.intersect1d(groups[tested], groups[~tested]))
    count = len(np.unique(groups[shared]))
    fewest = min(len(np.unique(groups[side])) for side in (tested, ~tested))
    if count < max(FEWEST_SHARED, fewest / 2):
        return True
    coded = values[shared].apply(lambda cells: cells if cells.dtype.kind in "fi" else pd.factorize(cells)[0])
    one, other = (coded[side].groupby(groups[shared][side]).mean().rank() for side in (tested[shared], ~tested[shared]))
    with np.errstate(invalid="ignore"):  # a constant column has no correlation
        strengths = (one.corrwith(other) * np.sqrt((one.notna() & other.notna()).sum())).dropna()
    return bool(strengths.empty or strengths.max() > ndtri(1 - FALSE_ALARMS / len(strengths)))
