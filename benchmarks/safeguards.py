"""What the safeguards catch and cost, on held-out groups. Needs EVENFOLD_DATA."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from evenfold import EvenfoldClassifier
from evenfold.readers.contracts import load_contract
from evenfold.readers.table import read_table

DATA = Path(os.environ["EVENFOLD_DATA"])
HEART_RATES = ["LB", "Min", "Max", "Mode", "Mean", "Median"]
RANDOM_SETS = 200


def ctg():
    table = read_table(DATA / "ctg/CTG.xls", load_contract("ctg"))
    X, y, random = table.features, table.label.astype(str), np.random.default_rng(0)
    folds = random.permutation(table.group.nunique())[pd.factorize(table.group)[0]] % 5
    models = [EvenfoldClassifier("ctg").fit(X[folds != k], y[folds != k], table.group[folds != k]) for k in range(5)]

    def said(rows):
        answers = (model.answer(rows[folds[rows.index] == k]) for k, model in enumerate(models))
        return pd.concat(answers)["prediction"].sort_index()

    def missed(emptied):
        return (said(X[y == "Pathological"].assign(**dict.fromkeys(emptied, np.nan))) == "Normal").mean()

    normal, plain = X[y == "Normal"], said(X)
    print(f"Balanced accuracy {(plain == y).groupby(y).mean().mean():.1%}; not assessed {plain.isna().mean():.2%}")
    for baseline in (60, 200):
        moved = normal.assign(**normal[HEART_RATES].add(baseline - normal["LB"], axis=0).clip(30, 300))
        print(f"Normal rows moved to {baseline} bpm that stay Normal: {(said(moved) == 'Normal').mean():.1%}")
    sets = [[name] for name in X] + [
        random.choice(X.columns, random.integers(2, 21), False) for _ in range(RANDOM_SETS)
    ]
    print(f"Pathological called Normal: {missed([]):.1%}; at worst, with columns emptied: {max(map(missed, sets)):.1%}")
    for name in ("Nzeros", "Tendency", "Nmax", "ASTV"):
        print(f"Not assessed without {name}: {said(X.assign(**{name: np.nan})).isna().mean():.1%}")


def suite():
    for path in sorted((DATA / "suite").glob("*.csv.gz")):
        X = pd.read_csv(path, na_values="?", keep_default_na=False, low_memory=False)
        y, random = X.pop("target"), np.random.default_rng(0)
        groups = pd.factorize(X.pop("patient_nbr") if "patient_nbr" in X else pd.util.hash_pandas_object(X, False))[0]
        X, test = X.drop(columns="encounter_id", errors="ignore"), random.permutation(groups.max() + 1)[groups] % 4 == 0
        model = EvenfoldClassifier(preset="quick").fit(X[~test], y[~test], groups[~test])
        print(f"{path.name}: {model.answer(X[test])['prediction'].isna().mean():.2%} not assessed")


if __name__ == "__main__":
    ctg()
    suite()
