"""This checkout against an earlier release, turn by turn in one run: what a user waits for.

    EVENFOLD_DATA=... python benchmarks/release.py [--only ctg many_rows wide large]

The release is taken from git's history, and runs on the libraries that are installed now.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from features import Folder, made_table
from pipeline import measure, score
from sklearn.datasets import make_classification

ROOT, RELEASE = Path(__file__).parents[1], "e9e2af9"
CTG = Path(os.environ.get("EVENFOLD_DATA", ""), "ctg").resolve()
TURNS = 3


class Sides:
    """A project of the same name for each of the two."""

    def __init__(self, scratch, commit):
        self.scratch, self.sources = scratch, {"now": ROOT / "src", "release": scratch / "archive/src"}
        subprocess.run(["git", "archive", "-o", scratch / "release.zip", commit], cwd=ROOT, check=True)
        shutil.unpack_archive(scratch / "release.zip", scratch / "archive")

    def folder(self, side, project):
        return self.scratch / side / project

    def call(self, side, project, *arguments, cores=None):
        self.folder(side, project).mkdir(parents=True, exist_ok=True)
        with patch.dict(os.environ, PYTHONPATH=str(self.sources[side])):
            return measure(self.folder(side, project), "evenfold", *arguments, cores=cores)

    def init(self, project, *options):
        for side in self.sources:
            self.call(side, "", "init", project, *options)

    def compare(self, title, project, *arguments, turns=1, cores=None):
        """The best of some turns."""
        costs = [[self.call(side, project, *arguments, cores=cores) for side in self.sources] for _ in range(turns)]
        now, then = (min(own, key=lambda cost: cost.wall) for own in zip(*costs, strict=True))
        print(f"{title}: {now} against {then}: {now.wall / then.wall:.2f}, CPU {now.cpu / then.cpu:.2f}", flush=True)
        return now, then

    def scores(self, project):
        print("  " + " against ".join(score(self.folder(side, project)) for side in self.sources), flush=True)


def ctg_rows(path, rows):
    table = pd.read_csv(CTG / "forms/kaggle_fetal_health.csv").drop(columns="fetal_health")
    header, _, body = table.head(min(rows, 2000)).to_csv(index=False).partition("\n")
    path.write_text(f"{header}\n{body * max(1, rows // 2000)}")
    return path


def ctg(sides):
    for project in ("ctg", "no estimate", "one core"):
        sides.init(project, "--data", CTG / "CTG.xls", "--contract", "ctg")
    Folder(sides.folder("now", "no estimate")).set({"split.shift_estimates": False})
    two = sides.compare("run on CTG", "ctg", "run", cores=2)
    sides.scores("ctg")
    sides.compare("run without the forward estimate", "no estimate", "run", cores=2)
    one = sides.compare("run on one core", "one core", "run", cores=1)
    print("  two cores against one:", " against ".join(f"{a.wall / b.wall:.2f}" for a, b in zip(one, two, strict=True)))
    sides.compare("run with nothing to do", "ctg", "run", turns=TURNS)
    few = ctg_rows(sides.scratch / "few.csv", 16)
    sides.compare("predict 16 rows", "ctg", "predict", few, "-o", "out.csv", turns=TURNS)


def many_rows(sides):
    if not sides.folder("now", "ctg").exists():
        ctg(sides)
    many = ctg_rows(sides.scratch / "many.csv", 10_000_000)
    sides.compare("predict ten million rows", "ctg", "predict", many, "-o", "out.csv")


def wide(sides):
    """Three classes. Twenty columns carry the signal, and the rest are noise."""
    for columns in (2000, 4999):
        shape = {"n_informative": 10, "n_redundant": 10, "n_classes": 3, "weights": [0.6, 0.25], "class_sep": 1.5}
        X, y = make_classification(300, columns, **shape, random_state=0)
        pd.DataFrame(X.round(4)).add_prefix("x").assign(y=y).to_csv(sides.scratch / "wide.csv", index=False)
        sides.init(project := f"{columns} columns", "--data", sides.scratch / "wide.csv", "--target", "y")
        if columns == 2000:
            sides.compare(f"run on 300 rows of {project}", project, "run")
            sides.scores(project)
        else:  # which would take the release a quarter of an hour
            print(f"run on {project}: {sides.call('now', project, 'run')}, {score(sides.folder('now', project))}")


def large(sides):
    for seed, name in enumerate(["old.csv", "new.csv"]):
        made_table(300_000, seed).to_csv(sides.scratch / name, index=False)
    sides.init("large", "--data", sides.scratch / "old.csv", "--target", "y", "--group", "patient")
    sides.compare("run on 300,000 rows", "large", "run")
    sides.scores("large")
    sides.compare("predict 300,000 rows", "large", "predict", sides.scratch / "new.csv", "-o", "out.csv")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ctg, many_rows, wide, large)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", default=list(parts), choices=list(parts))
    parser.add_argument("--commit", default=RELEASE, help="of the release; 0.2.0 by default")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        both = Sides(Path(folder), options.commit)
        for name in options.only:
            parts[name](both)
