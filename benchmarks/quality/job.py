"""Fit one system on each outer training set of one repeat, in a process of its own, and store what it cost."""

import json
import resource
import sys
import time
from pathlib import Path

import pandas as pd
from systems import SYSTEMS


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def main(system, table_file, repeat, output):
    frame = pd.read_parquet(table_file)
    X, y, groups = frame.filter(regex="^[^@]"), frame["@label"].to_numpy(), frame["@group"].to_numpy()
    folds, fit, fits = frame[f"@fold{repeat}"].to_numpy(), SYSTEMS[system](Path(table_file).stem), []
    for test in (folds == fold for fold in range(folds.max() + 1)):
        wall, cpu = time.perf_counter(), cpu_seconds()
        answer = fit(X[~test].reset_index(drop=True), y[~test], groups[~test])
        cost = {"wall": time.perf_counter() - wall, "cpu": cpu_seconds() - cpu}
        answers = {name: [part.tolist() for part in parts] for name, parts in answer(X[test]).items()}
        cost["peak_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        fits.append({"cost": cost, "answers": answers})
    scratch = Path(output).with_suffix(".part")
    scratch.write_text(json.dumps(fits))
    scratch.replace(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
