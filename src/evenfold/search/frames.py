"""Data frames and labels from Python, put under a contract."""

import numpy as np
import pandas as pd

from ..data.contract import Contract
from ..data.values import check_columns, level_of
from ..errors import DataError


def features_of(frame: pd.DataFrame, contract: Contract) -> pd.DataFrame:
    checked = check_columns(contract, dict(frame.items()))
    if checked.problems:
        raise DataError(str(checked.problems))
    return pd.DataFrame({n: pd.Categorical(v) if v.dtype == object else v for n, v in checked.columns.items()})


def labels_of(found: np.ndarray, contract: Contract) -> np.ndarray:
    known = {s: i for i, (name, others) in enumerate(contract.label.classes.items()) for s in (name, *others)}
    return np.array([known[level_of(value)] for value in found])
