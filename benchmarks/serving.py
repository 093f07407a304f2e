"""Both servers beside a stock MLflow one, `evenfold predict` on a million rows, and a load test, in one run.

    EVENFOLD_DATA=... python benchmarks/serving.py PROJECT

PROJECT is a trained CTG project. It is copied, and all requests go to loopback. Exits with 1 if a target is missed.
"""

import argparse
import http.client
import os
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import numpy as np
import orjson
import psutil

from evenfold.commands import versions
from evenfold.commands.champion import champion as open_champion
from evenfold.project import Project
from evenfold.readers.contracts import load_contract
from evenfold.readers.table import read_table
from evenfold.web.limits import MOST_ROWS

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import Folder, free_port

ROUNDS, CLIENTS = 10, 16
# Run from a small process of its own, because a child's peak memory starts at its parent's.
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == 'darwin' else 1024))"
)
missed = []


class Client:
    """One keep-alive connection, through the standard library, whose own cost is small beside a request's."""

    def __init__(self, url):
        self.connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=300)

    def post(self, body, path="/invocations"):
        """The seconds taken, and the answer."""
        start = time.perf_counter()
        self.connection.request("POST", path, body, {"content-type": "application/json"})
        response = self.connection.getresponse()
        content = response.read()
        if response.status != 200:
            raise http.client.HTTPException(f"{response.status}: {content[:200]}")
        return time.perf_counter() - start, content


def body_of(rows):
    return orjson.dumps({"dataframe_split": rows.to_dict("split", index=False)})


def judge(name, value, least=None, most=None):
    met = value >= least if least is not None else value <= most
    target = f"at least {least}" if least is not None else f"at most {most}"
    print(f"  {name}: {value:.3g} (target {target}) {'met' if met else 'MISSED'}", flush=True)
    if not met:
        missed.append(name)


def save_stock(table, folder):
    """Default LightGBM after SMOTE, in MLflow's sklearn flavor with a signature."""
    import mlflow.sklearn
    from imblearn.over_sampling import SMOTE
    from imblearn.pipeline import make_pipeline
    from lightgbm import LGBMClassifier
    from mlflow.models import infer_signature

    model = make_pipeline(SMOTE(random_state=0), LGBMClassifier(random_state=0, verbose=-1))
    model.fit(table.features, table.label.cat.codes)
    signature = infer_signature(table.features, model.predict(table.features))
    mlflow.sklearn.save_model(
        model, folder, signature=signature, serialization_format="cloudpickle", pip_requirements=[]
    )


def compare(urls, features):
    """The servers take turns, so that a change in the machine's load falls on all alike."""
    medians = {}
    for size, requests in ((1, 100), (1000, 8)):
        bodies = [body_of(features.sample(size, random_state=seed)) for seed in range(requests)]
        seconds = {name: [] for name in urls}
        for turn in range(ROUNDS + 1):
            for name, url in urls.items():
                client = Client(url)
                answers = [client.post(body) for body in bodies]
                assert all(len(orjson.loads(content)["predictions"]) == size for _, content in answers)
                seconds[name] += [taken for taken, _ in answers if turn]  # the first turn warms up
        medians[size] = {name: median(taken) for name, taken in seconds.items()}
    one, many = medians[1], medians[1000]
    print("Median over one keep-alive connection")
    for name in urls:
        print(f"  {name:<20} 1 row {1000 * one[name]:6.2f} ms   1,000 rows {1000 * many[name]:6.1f} ms")
    judge("evenfold serve, one-row requests a second over stock's", one["stock"] / one["evenfold serve"], least=3)
    judge("evenfold serve, time for 1,000 rows over stock's", many["evenfold serve"] / many["stock"], most=1.5)
    judge("mlflow models serve, time for one row over stock's", one["mlflow models serve"] / one["stock"], most=1.25)


def cost_of_the_log(project, url, server, features):
    """By the client's clock, and by the server's CPU time, which also counts the thread that writes."""
    bodies = [body_of(features.sample(1, random_state=seed).assign(case_id=seed)) for seed in range(300)]
    logging = f"http://127.0.0.1:{(port := free_port())}"
    with project.running("evenfold", "serve", "--log", "--port", port, ready=f"{logging}/ping") as other:
        processes = {url: server, logging: psutil.Process(other.pid)}
        clients, seconds = {address: Client(address) for address in processes}, {address: [] for address in processes}
        for body in bodies:  # to warm up
            for client in clients.values():
                client.post(body)
        before = {address: sum(process.cpu_times()[:2]) for address, process in processes.items()}
        for body in bodies * ROUNDS:
            for address, client in clients.items():  # in turns, so that the machine's load falls on both alike
                seconds[address].append(client.post(body)[0])
        spent = {address: sum(process.cpu_times()[:2]) - before[address] for address, process in processes.items()}
    print(f"With --log, the server's CPU time for one-row requests is {spent[logging] / spent[url]:.2f} times as much")
    judge("median time of a request with --log over without", median(seconds[logging]) / median(seconds[url]), most=1.1)


def upload_beside_requests(url, features):
    upload = features.sample(MOST_ROWS, replace=True, random_state=0).to_csv(index=False).encode()
    client, body = Client(url), body_of(features[:1])
    alone, beside = [client.post(body)[0] for _ in range(2000)], []
    with ThreadPoolExecutor() as pool:
        job = pool.submit(Client(url).post, upload, "/page/file")
        while not job.done():
            beside.append(client.post(body)[0])
    taken, content = job.result()
    assert len(orjson.loads(content)["rows"]) == MOST_ROWS
    print(f"An upload of {MOST_ROWS:,} rows ({len(upload) / 1e6:.0f} MB) took {taken:.1f} s")
    for name, seconds in (("alone", alone), ("beside it", beside)):
        middle, high, top = 1000 * np.percentile(seconds, [50, 99, 100])
        print(f"  one row {name}: median {middle:.2f} ms, 99th percentile {high:.2f} ms, slowest {top:.0f} ms")
    judge("median beside the upload over median alone", median(beside) / median(alone), most=2)
    judge("slowest one-row request over the upload's time", max(beside) / taken, most=0.05)


def load_test(url, server, project, other, features, seconds):
    """One-row requests, with one in a hundred of 1,000 rows. A promotion comes at a third, a rollback at two."""
    bodies = [body_of(features.sample(1 if seed else 1000, random_state=seed)) for seed in range(100)]
    start, seen, memory, delays = time.monotonic(), {}, [], []

    def hammer(number):
        client, counts = Client(url), Counter()
        while time.monotonic() < start + seconds:
            try:
                content = client.post(bodies[(7 * number + counts.total()) % len(bodies)])[1]
                version = orjson.loads(content)["predictions"][0]["model_version"]
                seen[version] = time.monotonic()
                counts[version] += 1
            except (OSError, http.client.HTTPException):
                client = Client(url)
                counts["errors"] += 1
        return counts

    def move(at, version, command, *arguments):
        time.sleep(max(0, start + at - time.monotonic()))
        command(Project(project.path, project.path), *arguments)
        moved = time.monotonic()
        while seen.get(version, 0) < moved and time.monotonic() < start + seconds:
            time.sleep(0.01)
        delays.append(time.monotonic() - moved if seen.get(version, 0) >= moved else float("inf"))

    first = orjson.loads(Client(url).post(bodies[1])[1])["predictions"][0]["model_version"]
    with ThreadPoolExecutor(CLIENTS + 2) as pool:
        clients = [pool.submit(hammer, number) for number in range(CLIENTS)]
        promotion = pool.submit(move, seconds / 3, other, versions.promote, other)
        rollback = pool.submit(move, 2 * seconds / 3, first, versions.rollback)
        while time.monotonic() < start + seconds:
            memory.append(sum(process.memory_info().rss for process in (server, *server.children(recursive=True))))
            time.sleep(0.25)
    promotion.result()
    rollback.result()
    counts = sum((client.result() for client in clients), Counter())
    tenths = [median(part) / 1e6 for part in np.array_split(memory, 10)]
    print(f"{seconds} s of load from {CLIENTS} clients: {counts.total() / seconds:,.0f} requests a second")
    print(f"  answers by version: {first}: {counts[first]:,}, {other}: {counts[other]:,}")
    print(f"  memory with the workers, in each tenth of the time: {' '.join(f'{mb:.0f}' for mb in tenths)} MB")
    judge("errors", counts["errors"], most=0)
    judge("seconds until the promotion or rollback was served", max(delays), most=5)
    judge("memory in the last tenth over the third", tenths[-1] / tenths[2], most=1.1)


def predict_many(project, features, most):
    print("evenfold predict")
    peaks = []
    for rows in (most // 10, most):
        file, output = project.path / "many.csv", project.path / "scored.csv"
        features.sample(rows, replace=True, random_state=0).to_csv(file, index=False)
        start = time.perf_counter()
        said = project.call("python", "-c", PEAK, "evenfold", "predict", file, "-o", output)
        taken = time.perf_counter() - start
        assert f"Scored {rows:,} rows" in said
        peaks.append(next(int(line) for line in said.splitlines() if line.isdigit()))
        size = file.stat().st_size
        print(f"  {rows:,} rows ({size / 1e6:.0f} MB): {taken:.0f} s, peak memory {peaks[-1] / 1e6:,.0f} MB")
    judge("peak memory for ten times the rows over that for a tenth", peaks[1] / peaks[0], most=3)


def another_version(project, champion):
    """A version to promote, trained quickly if the project has only its champion."""

    def others():
        numbers = (line["version"].split()[0] for line in versions.models(Project(project.path, project.path))[1])
        return [number for number in numbers if number != champion]

    if not others():
        project.set({"tune.preset": "quick", "tune.families": ["lightgbm"], "seed": 1}).evenfold("run")
        project.evenfold("promote", champion)
    return others()[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--load-seconds", type=int, default=300, help="0 leaves the load test out")
    parser.add_argument("--predict-rows", type=int, default=1_000_000, help="0 leaves `evenfold predict` out")
    options = parser.parse_args()
    workbook = Path(os.environ.get("EVENFOLD_DATA", ""), "ctg", "CTG.xls")
    if not workbook.exists() or "MLFLOW_TRACKING_URI" in os.environ:
        parser.error("set EVENFOLD_DATA to the folder with ctg/CTG.xls, and unset MLFLOW_TRACKING_URI")
    table = read_table(workbook, load_contract("ctg"))
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        project = Folder(options.project, {"EVENFOLD_TOKEN": ""}).copy_to(Path(scratch, "project"))
        champion = open_champion(Project(project.path, project.path))
        other = another_version(project, champion.version) if options.load_seconds else None
        save_stock(table, Path(scratch, "stock"))
        url = f"http://127.0.0.1:{(port := free_port())}"
        server = stack.enter_context(project.running("evenfold", "serve", "--port", port, ready=f"{url}/ping"))
        with (
            project.mlflow_serving(Path(scratch, "stock")) as stock,
            project.mlflow_serving(f"models:/{champion.name}@champion") as standard,
        ):
            compare({"stock": stock, "mlflow models serve": standard, "evenfold serve": url}, table.features)
        cost_of_the_log(project, url, psutil.Process(server.pid), table.features)
        if options.load_seconds:
            load_test(url, psutil.Process(server.pid), project, other, table.features, options.load_seconds)
        upload_beside_requests(url, table.features)
        if options.predict_rows:
            predict_many(project, table.features, options.predict_rows)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
