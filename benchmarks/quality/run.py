"""Run every system on the same outer folds, one core for each fit. Finished repeats are kept, so it resumes."""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue

import pandas as pd
import tables
from systems import IN_PEER_ENVIRONMENT, SYSTEMS

HERE = Path(__file__).parent
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def stored_table(folder, name):
    """Write the table with its folds once, so that both environments read the very same rows."""
    path = folder / f"{name}.parquet"
    if not path.exists():
        table = tables.load(name)
        folds = {f"@fold{repeat}": folds for repeat, folds in enumerate(table.folds)}
        table.features.join(pd.DataFrame({"@label": table.labels, "@group": table.groups} | folds)).to_parquet(path)
    return path


def jobs(options):
    for name in options.tables:
        path = stored_table(options.results, name)
        for repeat in range(min(options.repeats, pd.read_parquet(path).filter(like="@fold").shape[1])):
            for system in options.systems:
                python = options.peer_python if system in IN_PEER_ENVIRONMENT else sys.executable
                output = options.results / f"{name}.{system}.{repeat}.json"
                if not output.exists():
                    yield [str(part) for part in (python, HERE / "job.py", system, path, repeat, output)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    others = [*tables.SUITE, *tables.UNSEEN, *tables.FURTHER]
    choices = [*tables.CTG, *others, *tables.DEVELOPMENT]
    parser.add_argument("--tables", nargs="+", default=["ctg", *others], choices=choices)
    default = ["evenfold", "lightgbm", "svm", "flaml", "autogluon", "autogluon-expert", "textbook"]
    parser.add_argument("--systems", nargs="+", default=default, choices=list(SYSTEMS))
    parser.add_argument("--repeats", type=int, default=3, help="CTG has three; the other tables have one")
    parser.add_argument("--results", type=Path, default=Path("work/bench"))
    parser.add_argument("--peer-python", default=".venv-peers/bin/python")
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    cores = Queue()
    for core in os.sched_getaffinity(0):
        cores.put(core)

    def run(command):
        core = cores.get()
        pinned = ["taskset", "-c", str(core), *command]
        done = subprocess.run(pinned, env=os.environ | ONE_THREAD, capture_output=True, text=True)
        cores.put(core)
        print(
            Path(command[-1]).stem,
            f"failed:\n{done.stderr[-800:]}" if done.returncode else "done",
            flush=True,
        )
        return done.returncode == 0

    with ThreadPoolExecutor(cores.qsize()) as pool:
        sys.exit(not all(list(pool.map(run, jobs(options)))))


if __name__ == "__main__":
    main()
