"""What the pipeline costs as a user runs it: CTG on one core and two, a large table, and growth with the rows."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import psutil
from sklearn.datasets import make_classification

from evenfold.cli.monitoring import ALARM_STATUS

BIN = Path(sys.executable).parent
STAGES = ["ingest", "split", "tune", "evaluate", "register"]
# The register stage, with a clock around the logging of the search.
TIMED_LOGGING = """
import time, evenfold.startup
evenfold.startup.collect_rarely()
from evenfold.stages import register, registration
log = registration._log
def timed(*arguments):
    started, run = time.perf_counter(), log(*arguments)
    open("logging-seconds", "w").write(str(time.perf_counter() - started))
    return run
registration._log = timed
register.run(register.Project.here())
"""


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:.1f} s, {self.cpu:.1f} CPU s, {self.megabytes:.0f} MB"


def measure(folder, *command, cores=None):
    """Memory is the peak of the sum over all of the command's processes."""
    pinned = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))]
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    started, before, peak = time.perf_counter(), os.times(), 0
    process = subprocess.Popen([*pinned, *map(str, command)], cwd=folder, env=env, stdout=subprocess.DEVNULL)
    while True:
        try:
            process.wait(0.25)
            break
        except subprocess.TimeoutExpired:
            family = psutil.Process(process.pid)
            peak = max(peak, sum(resident(member) for member in [family, *family.children(recursive=True)]))
    if process.returncode not in (0, ALARM_STATUS):
        sys.exit(f"{command} failed")
    return Cost(time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4]), peak / 1e6)


def resident(process):
    try:
        return process.memory_info().rss
    except psutil.NoSuchProcess:
        return 0


def new_project(scratch, name, *options):
    measure(scratch, "evenfold", "init", name, *options)
    return scratch / name


def score(project):
    return f"balanced accuracy {json.loads((project / 'reports/metrics.json').read_text())['balanced_accuracy']:.3f}"


def ctg(scratch):
    whole = new_project(scratch, "whole")
    two = measure(whole, "evenfold", "run", cores=2)
    one = measure(new_project(scratch, "one core"), "evenfold", "run", cores=1)
    print(f"CTG on two cores: {two}, {score(whole)}; on one: {one}; speed-up {one.wall / two.wall:.2f}")
    print(f"Nothing to do: {measure(whole, 'dvc', 'repro').wall:.1f} s")
    print(f"evenfold --help: {measure(whole, 'evenfold', '--help').wall:.2f} s")
    parts = new_project(scratch, "parts")
    stages = {stage: measure(parts, "python", "pipelines/stage.py", stage, cores=2).wall for stage in STAGES[:-1]}
    stages["register"] = measure(parts, "python", "-c", TIMED_LOGGING, cores=2).wall
    stages["of which logging runs"] = float((parts / "logging-seconds").read_text())
    print(*(f"  {name}: {seconds:.1f} s, {seconds / two.wall:.0%}" for name, seconds in stages.items()), sep="\n")
    shutil.rmtree(parts / "work/finished")
    alone = measure(parts, "python", "pipelines/stage.py", "tune", cores=1).wall
    print(f"tune alone: speed-up {alone / stages['tune']:.2f}")


def large(scratch):
    table = Path(os.environ["EVENFOLD_DATA"], "suite/diabetes_readmission.csv.gz").resolve()
    project = new_project(scratch, "large", "--data", table, "--target", "target", "--group", "patient_nbr")
    two = measure(project, "evenfold", "run", cores=2)
    for made in ("work", "mlruns"):
        shutil.rmtree(project / made)
    (project / "mlflow.db").unlink()
    (project / "dvc.lock").unlink()
    one = measure(project, "evenfold", "run", cores=1)
    print(f"diabetes_readmission on two cores: {two}, {score(project)}; speed-up {one.wall / two.wall:.2f}")


def growth(scratch):
    for rows in (500, 10_000, 100_000, 1_000_000):
        X, y = make_classification(rows, 20, n_informative=8, n_classes=3, weights=[0.8, 0.15], random_state=0)
        pd.DataFrame(X.round(4)).add_prefix("x").assign(y=y).to_csv(scratch / "made.csv", index=False)
        project = new_project(scratch, str(rows), "--data", "made.csv", "--target", "y")
        print(f"{rows:,} made rows: {measure(project, 'evenfold', 'run')}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ctg, large, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=list(parts), choices=list(parts))
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))
