"""What each release stored, opened by the present code."""

import io
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from support import Folder, made_project, made_table

ROOT = Path(__file__).parents[2]
FIT = """
import pickle, pandas, evenfold
X = pandas.read_csv("new.csv").drop(columns="patient")
y, tune = X.pop("state"), {"trials": 1, "ensemble": "soft", "winner": "ensemble"}
open("fitted.pkl", "wb").write(pickle.dumps(evenfold.EvenfoldClassifier(n_jobs=1, tune=tune).fit(X, y)))
"""
ASK = """
import pickle, pandas
X = pandas.read_csv("new.csv").drop(columns=["patient", "state"]).astype({"age": str})
with open("fitted.pkl", "rb") as file:
    print(pickle.load(file).answer(X).to_csv())
"""
RELEASES = {"0.2.0": "e9e2af9"}


@pytest.mark.parametrize("release", RELEASES)
def test_a_project_from_an_earlier_release_carries_on(release, tmp_path):
    archive = tmp_path / "release.tar"
    if subprocess.run(["git", "archive", "-o", archive, RELEASES[release]], cwd=ROOT, capture_output=True).returncode:
        pytest.skip("this copy has no history to take the release from")
    (tmp_path / "release").mkdir()
    Folder(tmp_path / "release").call("tar", "-xf", archive)
    project = made_project(tmp_path / "project", {"PYTHONPATH": str(tmp_path / "release/src")})
    assert "release" in project.call("python", "-c", "import evenfold; print(evenfold.__file__)").split("/")
    project.set({"tune.families": ["lightgbm", "xgboost", "catboost", "extra_trees", "logistic_regression"]})
    project.set({"tune.trials": 1, "tune.ensemble": "soft", "tune.winner": "ensemble"}).evenfold("run")
    made_table(3, patients=30, first=500).to_csv(project.path / "new.csv", index=False)
    project.evenfold("predict", "new.csv", "-o", "before.csv")
    score, answers = project.json("reports/metrics.json")["balanced_accuracy"], project.call("python", "-c", FIT + ASK)

    project.env = {}
    assert f"{score:.3f}" in project.evenfold("models")
    tables = (pd.read_csv(io.StringIO(text)) for text in (answers, project.call("python", "-c", ASK)))
    pd.testing.assert_frame_equal(*tables, rtol=1e-9)
    assert "No drift" in project.evenfold("drift", "new.csv")
    assert "It has no safeguards" in project.evenfold("predict", "new.csv")
    said = project.evenfold("run")
    assert "Version 2 was promoted" in said and "On the same 450 rows" in said and "safeguards" in said
    assert ",assessed," in project.evenfold("predict", "new.csv")
    project.evenfold("rollback")
    project.evenfold("predict", "new.csv", "-o", "after.csv")
    before, after = (pd.read_csv(project.path / name) for name in ("before.csv", "after.csv"))
    assert after[before.columns].equals(before)
