"""The rows that a cell splits. Every leak is made here, and nothing fitted on them outlives its job."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import joblib
import numpy as np
import pandas as pd

from ..data.contract import Contract
from ..errors import DataError
from ..models.preparation import Cleaning
from ..models.resampling import resample, thin_large_classes
from ..readers.table import Table
from ..splitting.folds import Units, outer_splits
from .protocol import Cell, Setup


@dataclass(frozen=True)
class Rows:
    contract: Contract
    features: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray
    """What a split keeps together: the patient, or just the row."""
    origins: np.ndarray
    """What an interval resamples: the patient, or a row with its copies."""

    @cached_property
    def fingerprint(self) -> str:
        return joblib.hash((self.contract.model_dump_json(), self.X, self.y, self.groups))

    @cached_property
    def X(self) -> np.ndarray:
        return self.features.to_numpy(np.float32)

    @property
    def units(self) -> Units:
        return Units(self.y, self.groups, self.contract.classes)


def arrange(table: Table, contract: Contract, cell: Cell, seed: int) -> Rows:
    if table.label is None or table.group is None:
        raise DataError("The studies need the workbook's sheet Raw Data, with its labels and file names.")
    setup, y = cell.setup, table.label.cat.codes.to_numpy(int)
    features = table.features.drop(columns=list(setup.drop))
    if cell.protocol == "honest":
        patients = pd.factorize(table.group)[0]
        return Rows(contract, features, y, patients, patients)
    if setup.pattern_columns:
        features = features.join(table.extras[list(contract.never)].astype(float))
    X, origins, cardinalities = features.to_numpy(float), np.arange(len(y)), np.zeros(features.shape[1], int)
    if "scaling" in setup.before_split:
        X = Cleaning.fit(X, cardinalities, setup.preparation.scaling)(X)
    if "resampling" in setup.before_split:
        X, y = thin(X, y, setup.rows_per_class, seed)
        X, y = resample(X, y, setup.imbalance, cardinalities > 0, seed)
        origins = np.unique(X, axis=0, return_inverse=True)[1]
    return Rows(contract, pd.DataFrame(X, columns=features.columns), y, np.arange(len(y)), origins)


def left_to_do(setup: Setup) -> Setup:
    """Without the steps that `arrange` took before the split."""
    done: dict[str, object] = {}
    if "scaling" in setup.before_split:
        done["preparation"] = setup.preparation.model_copy(update={"scaling": "none"})
    if "resampling" in setup.before_split:
        done |= {"rows_per_class": None} | ({} if setup.imbalance == "weights" else {"imbalance": "none"})
    return setup.model_copy(update=done | {"members": tuple(one.model_copy(update=done) for one in setup.members)})


def thin(X: np.ndarray, y: np.ndarray, rows_per_class: int | None, seed: int) -> tuple[np.ndarray, np.ndarray]:
    kept = thin_large_classes(y, rows_per_class * (y.max() + 1) if rows_per_class else len(y), seed)
    return X[kept], y[kept]


def splits(rows: Rows, setup: Setup, seed: int) -> list[np.ndarray]:
    """A mask of the test rows for each split."""
    # A protocol counts the rows left out, and the pipeline counts groups.
    groups = max(1, round(setup.split.leave_out * (rows.groups.max() + 1) / len(rows.y)))
    settings = setup.split.model_copy(update={"leave_out": groups})
    found = outer_splits(rows.units, settings, np.random.default_rng(seed))
    return [np.isin(np.arange(len(rows.y)), split.test) for split in islice(found, setup.most_splits)]
