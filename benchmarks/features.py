"""Every feature through every interface, on a small and a large made table with categories and gaps."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
from pipeline import measure
from sklearn.datasets import make_classification

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Folder, answers, free_port, wait_until

SIZES = {"small": 600, "large": 300_000}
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


def commands(project, old, new):
    old.to_csv(project.parent / "old.csv", index=False)
    yield "init", measure(project.parent, "evenfold", "init", project.name, "--data", "old.csv", "--target", "y").wall
    new.to_csv(project / "new.csv", index=False)
    new.head(20).to_csv(project / "few.csv", index=False)
    yield "pandas reads and writes the file", measure(project, "python", "-c", YARDSTICK).wall
    yield "run", measure(project, "evenfold", "run").wall
    yield "dvc repro, nothing to do", measure(project, "dvc", "repro").wall
    for line in ["check new.csv", "predict new.csv -o out.csv", "predict few.csv --explain -o out.csv"]:
        yield line, measure(project, "evenfold", *line.split()).wall
    for line in ["drift new.csv", "models", "export exported"]:
        yield line, measure(project, "evenfold", *line.split()).wall


def web(project, _, new):
    many = new.head(MOST_ROWS_IN_A_REQUEST).to_csv(index=False)
    case = new.drop(columns="y").dropna().iloc[0].to_dict()

    def post(path, **request):
        return min(timed(lambda: client.post(path, **request).raise_for_status()) for _ in range(3))

    url = f"http://127.0.0.1:{(port := free_port())}"
    client = httpx.Client(base_url=url, trust_env=False, timeout=300)
    with client, Folder(project).running("evenfold", "serve", "--port", port):
        yield "serve, until it answers", timed(lambda: wait_until(lambda: answers(f"{url}/ping")))
        yield "page: one case, explained", post("/page/case", json=case)
        yield "page: a file", post("/page/file", content=many)
        yield "REST: one row", post("/invocations", json={"dataframe_records": [case]})
        yield "REST: a file as CSV", post("/invocations", content=many, headers={"Content-Type": "text/csv"})


def python(_, old, new):
    from evenfold import EvenfoldClassifier

    model, X = EvenfoldClassifier(), new.drop(columns=["y", "patient"])
    yield "Python: fit", timed(lambda: model.fit(old[X.columns], old["y"], old["patient"]))
    yield "Python: predict, one row", min(timed(lambda: model.predict(X.head(1))) for _ in range(3))
    for method in (model.predict, model.predict_set, model.answer):
        yield f"Python: {method.__name__}", timed(lambda method=method: method(X))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=list(SIZES), choices=list(SIZES))
    seconds = {}
    for size in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as folder:
            given = Path(folder, size), made_table(SIZES[size], 0), made_table(SIZES[size], 1)
            seconds[f"{SIZES[size]:,} rows"] = dict(pair for part in (commands, web, python) for pair in part(*given))
    print(pd.DataFrame(seconds).to_markdown(floatfmt=".3g"))
