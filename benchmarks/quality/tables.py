"""The benchmark's tables and outer folds. Read with plain pandas, so no system has an edge."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

SUITE = [
    "maternal_health",
    "sick",
    "wine_quality_white",
    "ann_thyroid",
    "adult",
    "shuttle",
    "diabetes_readmission",
]
CTG = ["ctg", "ctg_by_row", "ctg_fresh"]
CTG_FEATURES = "LB AC FM UC DL DS DP ASTV MSTV ALTV MLTV Width Min Max Nmax Nzeros Mode Mean Median Variance Tendency"
FRESH_SEED = 20270


@dataclass
class Benchmark:
    features: pd.DataFrame
    labels: np.ndarray
    groups: np.ndarray
    folds: np.ndarray
    """The test fold of each row, for each repeat."""


def load(name):
    shared = Path(os.environ["EVENFOLD_DATA"])
    return _ctg(shared / "ctg", name) if name in CTG else _suite(shared / "suite" / f"{name}.csv.gz")


def _ctg(folder, name):
    frame, frozen = pd.read_csv(folder / "forms/kaggle_fetal_health.csv"), pd.read_csv(folder / "folds.csv")
    labels = frame.pop("fetal_health").to_numpy(int) - 1
    frame.columns = CTG_FEATURES.split()
    groups = frozen["row" if name == "ctg_by_row" else "patient"].to_numpy()
    if name == "ctg_fresh":
        folds = np.array([_folds(labels, groups, 5, FRESH_SEED + repeat) for repeat in range(3)])
    else:
        folds = frozen.filter(like="by_row" if name == "ctg_by_row" else "by_patient").to_numpy().T
    return Benchmark(frame, labels, groups, folds)


def _suite(path):
    frame = pd.read_csv(path, na_values="?", keep_default_na=False, low_memory=False)
    labels = pd.factorize(frame.pop("target"), sort=True)[0]
    frame = frame.drop(columns="encounter_id", errors="ignore")
    subject = frame.pop("patient_nbr") if "patient_nbr" in frame else pd.util.hash_pandas_object(frame, False)
    groups = pd.factorize(subject)[0]
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))
    return Benchmark(frame, labels, groups, _folds(labels, groups, 3, 0)[None])


def _folds(labels, groups, count, seed):
    folds = np.empty(len(labels), int)
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    for fold, (_, test) in enumerate(splitter.split(labels, labels, groups)):
        folds[test] = fold
    return folds
