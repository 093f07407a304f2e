"""Time reading and checking a large table against pandas.read_csv: python benchmarks/reading.py [ROWS]"""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd

from evenfold.readers.contracts import load_contract
from evenfold.readers.examples.ctg import synthetic_ctg
from evenfold.readers.table import read_table

TARGET, TURNS = 3.0, 5
DIALECTS = {"commas": {}, "semicolons and decimal commas": {"sep": ";", "decimal": ","}}


def write(path: Path, rows: int, dialect: dict) -> None:
    """Repeat one made block, under new patients each time."""
    block = synthetic_ctg(patients=1000).head(min(rows, 10_000))
    header, lines = block.to_csv(index=False, lineterminator="\n", **dialect).split("\n", 1)
    with path.open("w") as file:
        file.write(header + "\n")
        for copy in range(rows // len(block)):
            file.write(lines.replace("S", f"S{copy}"))


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(path: Path, dialect: dict | None) -> tuple[float, float]:
    """CPU seconds, and peak memory as a multiple of the frame's. Without a dialect, Evenfold reads."""
    contract = load_contract("ctg")
    memory, start = peak_megabytes(), time.process_time()
    frame = read_table(path, contract).features if dialect is None else pd.read_csv(path, **dialect)
    return time.process_time() - start, (peak_megabytes() - memory) / (frame.memory_usage().sum() / 1e6)


def main(rows: int) -> int:
    ratios = []
    fresh = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        path = Path(folder) / "table.csv"
        for name, dialect in DIALECTS.items():
            write(path, rows, dialect)
            # The best of a few turns each: a process's first touch of memory varies by more than the work does.
            turns = list(pool.map(measure, [path] * 2 * TURNS, [dialect, None] * TURNS))
            (plain, plain_memory), (checked, memory) = min(turns[::2]), min(turns[1::2])
            ratios.append(checked / plain)
            print(
                f"{rows:,} rows, {name}: {ratios[-1]:.2f} times the CPU time of pandas (target {TARGET:g}); "
                f"peak memory {memory:.1f} times the frame, against {plain_memory:.1f} for pandas"
            )
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000))
