"""`evenfold monitor` on a large log, against `evenfold predict` on as many rows.

    python benchmarks/monitor.py PROJECT [--cases 1000000]

PROJECT is a trained project, and is copied. Its rows are resampled into a year of cases, all with an outcome.
Exits with 1 if `monitor` is the slower.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import sqlalchemy as sql

from evenfold.commands.champion import champion
from evenfold.monitoring.log import CASES, DAY, FILE, URI_VARIABLE, Log
from evenfold.monitoring.recorder import Recorder
from evenfold.project import Project
from evenfold.stages.outputs import Ingested

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Folder

SERVED = 10_000


def fill(project, cases):
    """Log real answers to some cases, and copy those in SQL. The same rows go to `rows.csv`."""
    model, table = champion(project), Ingested.load(project)
    contract, drawn = model.card.contract, np.random.default_rng(0).integers(len(table.rows), size=SERVED)
    rows = table.features.iloc[drawn].reset_index(drop=True)
    cells = rows.astype(object).where(rows.notna(), None).to_dict("list")
    with closing(Recorder(project)) as recorder:
        recorder.add(model.name, model.version, contract, "rest", cells, model.ask(cells))
    with closing(Log(project)) as log, log.transaction() as connection:
        labels = [{"line": at + 1, "outcome": contract.classes[code]} for at, code in enumerate(table.labels[drawn])]
        connection.execute(CASES.update().where(CASES.c.id == sql.bindparam("line")), labels)
        columns = list(CASES.c)[1:]
        for _ in range(cases // SERVED - 1):
            connection.execute(CASES.insert().from_select(columns, sql.select(*columns).where(CASES.c.id <= SERVED)))
        answered = time.time() - (cases - CASES.c.id) * (365 * DAY / cases)
        ids = "case " + CASES.c.id.cast(sql.Text)
        connection.execute(CASES.update().values(case_id=ids, time=answered, outcome_time=answered))
    header, _, body = rows.to_csv(index=False).partition("\n")
    (project.root / "rows.csv").write_text(f"{header}\n{body * (cases // SERVED)}")


def timed(folder, *arguments):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, before = time.perf_counter(), spent()
    done = subprocess.run(["evenfold", *arguments], cwd=folder.path, env=folder.environment(), capture_output=True)
    assert done.returncode in (0, 3), done.stderr.decode()
    seconds = time.perf_counter() - started
    print(f"{' '.join(arguments):<32} {seconds:6.1f} s, {spent() - before:6.1f} s of CPU")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--cases", type=int, default=1_000_000, help=f"a multiple of {SERVED:,}")
    options = parser.parse_args()
    os.environ.pop(URI_VARIABLE, None)  # never a team's log
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(options.project).copy_to(Path(scratch, "project"))
        for path in (folder.path / FILE).parent.glob("*"):
            path.unlink()
        fill(Project(folder.path, folder.path), options.cases)
        print(f"{options.cases:,} cases take {(folder.path / FILE).stat().st_size / 1e6:,.0f} MB")
        ratio = timed(folder, "monitor") / timed(folder, "predict", "rows.csv", "-o", "scored.csv")
    print(f"monitor takes {ratio:.2f} of predict's time")
    sys.exit(ratio > 1)


if __name__ == "__main__":
    main()
