"""Every command through every interface, on small and large made tables and traces."""

import argparse
import json
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
from pipeline import measure
from sklearn.datasets import make_classification

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from made_traces import as_record, made_labour, write_labours, write_trace
from support import Folder, answers, free_port, wait_until

ROWS = {"small": 600, "large": 300_000}
# How many traces train a model, and the minutes of the one that it assesses.
TRACES = {"small": (45, 40), "large": (600, 24 * 60)}
MOST_ROWS_IN_A_REQUEST = 50_000
# What the file commands are set against: a script that only loads pandas, reads the file and writes it again.
YARDSTICK = "import pandas; pandas.read_csv('new.csv').to_csv('copy.csv')"


def made_table(rows, seed):
    X, y = make_classification(2 * rows, 16, n_informative=7, n_classes=3, weights=[0.85, 0.1], random_state=1)
    table = pd.DataFrame(X.round(3)).add_prefix("x").assign(y=np.array(["well", "ill", "grave"])[y])
    table[["x0", "x1", "x2"]] = table[["x0", "x1", "x2"]].round().map("level {:.0f}".format)
    table["x3"] = table["x3"].mask(table["x4"] > 2)
    return table.assign(patient=np.arange(2 * rows) // 3).iloc[seed * rows : (seed + 1) * rows]


def timed(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def each(project, *lines):
    for line in lines:
        yield line, measure(project, "evenfold", *line.split()).wall


@contextmanager
def served(project, *options):
    """Gives the seconds until it answers, and a function for the best time of three requests."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    client = httpx.Client(base_url=url, trust_env=False, timeout=300)

    def post(path, **request):
        return min(timed(lambda: client.post(path, **request).raise_for_status()) for _ in range(3))

    with client, Folder(project).running("evenfold", "serve", "--port", port, *options) as server:
        yield timed(lambda: wait_until(lambda: answers(f"{url}/ping"))), post
        server.terminate()  # so that it writes the rest of its log
        server.wait()


def commands(folder, size):
    project, old, new = folder / "table", made_table(ROWS[size], 0), made_table(ROWS[size], 1)
    old.to_csv(folder / "old.csv", index=False)
    yield from each(folder, "init table --data old.csv --target y")
    new.to_csv(project / "new.csv", index=False)
    new.head(20).to_csv(project / "few.csv", index=False)
    yield "pandas reads and writes the file", measure(project, "python", "-c", YARDSTICK).wall
    yield from each(project, "check new.csv", "run")
    yield "dvc repro, nothing to do", measure(project, "dvc", "repro").wall
    yield from each(project, "predict new.csv -o out.csv", "predict few.csv --explain -o out.csv")
    yield from each(project, "drift new.csv", "validate new.csv", "models", "export exported")

    cases = new.head(MOST_ROWS_IN_A_REQUEST).rename_axis("case_id").reset_index()
    many, case = cases.drop(columns="y").to_csv(index=False), new.drop(columns="y").dropna().iloc[0].to_dict()
    with served(project, "--log") as (start, post):
        yield "serve --log, until it answers", start
        yield "page: one case, explained", post("/page/case", json=case)
        yield "page: a file", post("/page/file", content=many)
        yield "REST: one row", post("/invocations", json={"dataframe_records": [case]})
        yield "REST: a file as CSV", post("/invocations", content=many, headers={"Content-Type": "text/csv"})
    cases[["case_id", "y"]].to_csv(project / "outcomes.csv", index=False)
    yield from each(project, "outcomes outcomes.csv", "monitor", f"erase {cases['case_id'].iloc[0]}")
    yield from each(project, "recalibrate new.csv")


def python(_, size):
    from evenfold import EvenfoldClassifier

    old, X = made_table(ROWS[size], 0), made_table(ROWS[size], 1).drop(columns=["y", "patient"])
    model = EvenfoldClassifier()
    yield "Python: fit", timed(lambda: model.fit(old[X.columns], old["y"], old["patient"]))
    yield "Python: predict, one row", min(timed(lambda: model.predict(X.head(1))) for _ in range(3))
    for method in (model.predict, model.answer):
        yield f"Python: {method.__name__}", timed(lambda method=method: method(X))


def traces(folder, size):
    project, (records, minutes) = folder / "labour", TRACES[size]
    write_labours(folder, records)
    file = write_trace(made_labour("Suspect", minutes, seed=records), folder / "new.csv")
    yield from each(folder, "trace new.csv", "trace new.csv --plot strip.png", "trace traces -o measures.csv")
    yield from each(folder, "init labour --data labels.csv --target reading --traces traces")
    yield "run, on traces", measure(project, "evenfold", "run").wall
    yield from each(project, "predict ../new.csv -o minutes.csv")
    last_hour = as_record(made_labour("Suspect", min(minutes, 60)))
    upload = f"{json.dumps([[file.name, file.stat().st_size]])}\n{{}}\n".encode() + file.read_bytes()
    with served(project) as (_, post):
        yield "page: a trace", post("/page/trace", content=upload)
        yield "REST: a trace's last hour", post("/invocations", json={"dataframe_records": [last_hour]})


if __name__ == "__main__":
    parts = {part.__name__: part for part in (commands, python, traces)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=list(ROWS), choices=list(ROWS))
    parser.add_argument("--only", nargs="+", default=list(parts), choices=list(parts))
    options = parser.parse_args()
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            for part in options.only:
                for feature, seconds in parts[part](Path(folder), size):
                    print(f"{size:6} {feature:64} {seconds:.3g} s", flush=True)
