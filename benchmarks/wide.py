"""What a whole `evenfold run` costs on a made table of 300 rows and thousands of columns.

`--release FOLDER` names the `src` of another release, which then runs on the same table, for a ratio.
"""

import argparse
import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from pipeline import measure, new_project, score
from sklearn.datasets import make_classification

ROWS = 300


def made_table(columns):
    """Three classes. Twenty columns carry the signal, and the rest are noise."""
    X, y = make_classification(
        ROWS, columns, n_informative=10, n_redundant=10, n_classes=3, weights=[0.6, 0.25], class_sep=1.5, random_state=0
    )
    return pd.DataFrame(X.round(4)).add_prefix("x").assign(y=y)


def run(columns):
    with tempfile.TemporaryDirectory() as folder:
        made_table(columns).to_csv(Path(folder, "made.csv"), index=False)
        project = new_project(Path(folder), "wide", "--data", "made.csv", "--target", "y")
        cost = measure(project, "evenfold", "run")
        print(f"{ROWS} rows of {columns:,} columns: {cost}, {score(project)}", flush=True)
        return cost


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--columns", nargs="+", type=int, default=[2000, 4999], help="besides the label")
    parser.add_argument("--release", type=Path)
    options = parser.parse_args()
    for columns in options.columns:
        cost = run(columns)
        if options.release:
            with patch.dict(os.environ, PYTHONPATH=str(options.release.resolve())):
                print(f"The first took {cost.cpu / run(columns).cpu:.2f} of the other release's CPU time.")
