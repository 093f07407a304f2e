"""Whether one core keeps 200 beds assessed every ten seconds.

    python benchmarks/ward.py PROJECT [RECORDINGS]

PROJECT has a champion that reads traces. A real server and its worker are held to one core, while each bed's file
grows every second. The files start with `--hours` of RECORDINGS, or of made traces. Exits with 1 if a bed is late.
"""

import argparse
import os
import sys
import tempfile
import time
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path

import httpx
import numpy as np
import psutil

from evenfold.commands.replay import Monitor
from evenfold.readers.traces.files import find_traces, read_trace
from evenfold.traces.trace import Trace
from evenfold.web.ward import SECONDS_IN_A_ROUND

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from made_traces import CLASSES, made_labour
from support import Folder, free_port

DISTINCT = 20


def monitors_in(folder, recordings, beds, hours):
    if recordings:
        traces = [read_trace(paths[0]).trace for paths in islice(find_traces(recordings).values(), DISTINCT)]
    else:
        traces = [made_labour(CLASSES[seed % 3], seed=seed) for seed in range(DISTINCT)]
    monitors = []
    for number, trace in zip(range(beds), cycle(traces)):
        samples = int(2 * hours * 3600 * trace.rate)
        looped = Trace(np.resize(trace.fhr, samples), np.resize(trace.uc, samples), trace.rate)
        monitors.append(Monitor(folder / f"bed-{number}.csv", looped))
        monitors[-1].start(3600 * hours)
    return monitors


def cpu_seconds(server):
    return sum(sum(process.cpu_times()[:2]) for process in (server, *server.children(recursive=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("recordings", type=Path, nargs="?")
    parser.add_argument("--beds", type=int, default=200)
    parser.add_argument("--hours", type=float, default=1.5)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    url, core = f"http://127.0.0.1:{(port := free_port())}", str(min(os.sched_getaffinity(0)))
    with tempfile.TemporaryDirectory() as scratch, httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        project = Folder(options.project, {"EVENFOLD_TOKEN": ""}).copy_to(Path(scratch, "project"))
        (folder := Path(scratch, "ward")).mkdir()
        monitors = monitors_in(folder, options.recordings, options.beds, options.hours)

        def after_a_second():
            time.sleep(1 - time.monotonic() % 1)
            for monitor in monitors:
                monitor.advance(1)
            return client.get("/page/ward").json()["beds"]

        command = ["taskset", "-c", core, "evenfold", "serve", "--port", port, "--watch", folder, "--log"]
        with project.running(*command, ready=f"{url}/ping") as process:
            while not all(bed["answer"] or bed["trouble"] for bed in after_a_second()):
                pass
            server, start, ages = psutil.Process(process.pid), time.monotonic(), defaultdict(list)
            spent = cpu_seconds(server)
            while time.monotonic() < start + options.rounds * SECONDS_IN_A_ROUND:
                for bed in after_a_second():
                    assert bed["answer"], bed["trouble"]
                    ages[bed["file"]].append(bed["result_seconds"])
            share = (cpu_seconds(server) - spent) / (time.monotonic() - start)
    fewest = min(int((np.diff(each) < 0).sum()) for each in ages.values())
    print(f"{len(ages)} beds with {options.hours:g} hours each, for {options.rounds} rounds of {SECONDS_IN_A_ROUND} s")
    print(f"  share of one core: {share:.2f} (target under 1)")
    print(f"  fewest assessments of a bed: {fewest}; oldest result shown: {max(map(max, ages.values())):.1f} s")
    sys.exit(bool(share >= 1 or fewest < options.rounds - 1))


if __name__ == "__main__":
    main()
