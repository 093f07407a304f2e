"""Runs independent jobs on this machine's cores or on a Dask cluster, and remembers the finished ones."""

import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
from threadpoolctl import threadpool_limits

from ..errors import SearchError
from ..files import replacing
from ..startup import collect_rarely
from .cluster import Cluster

MOST_STORED_BYTES = 2 * 2**30


@dataclass(frozen=True)
class Job:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    key: object
    """Whatever decides the result, besides the code."""


@dataclass
class Workers:
    local: int | None = None
    """How many processes; all cores if None."""
    cluster: Cluster | None = None
    store: Path | None = None
    """A folder for finished jobs. Only this process uses it, so a cluster needs no shared disk.

    `joblib.Memory` takes twice as long over CTG's 70 results (0.23 s against 0.11 s to write, 0.13 s against 0.06 s to
    read). Used in the usual way, it also needs a disk that the workers share, and logs the rows among its arguments.
    """
    code: str = ""
    """A digest of the code, without which stored results could be stale."""
    progress: Callable[[int, int, int], None] | None = None
    """Told how many jobs were done, reused and expected."""
    done: int = 0
    reused: int = 0
    expected: int = 0

    @property
    def count(self) -> int:
        return self.cluster.size if self.cluster else joblib.effective_n_jobs(self.local or -1)

    def expect(self, jobs: int) -> None:
        self.expected += jobs

    def run(self, jobs: Sequence[Job]) -> list[Any]:
        paths = [self.store / f"{joblib.hash((self.code, job.key))}.pkl" if self.store else None for job in jobs]
        results = {index: found for index, path in enumerate(paths) if (found := _recall(path)) is not None}
        self.reused += len(results)
        self._report()
        calls = [(index, job.function, job.arguments) for index, job in enumerate(jobs) if index not in results]
        for index, result in self._as_completed(calls):
            results[index] = result
            if path := paths[index]:
                with replacing(path) as scratch:
                    scratch.write_bytes(pickle.dumps(result))
            self.done += 1
            self._report()
        if self.store:
            _forget_oldest(self.store)
        return [results[index] for index in range(len(jobs))]

    def _as_completed(self, calls: list[tuple[Any, ...]]) -> Iterator[tuple[int, Any]]:
        if self.cluster:
            yield from self.cluster.as_completed(_call, calls)
            return
        parallel = joblib.Parallel(
            self.count, return_as="generator_unordered", batch_size=1, max_nbytes=None, initializer=collect_rarely
        )
        try:
            with warnings.catch_warnings():
                # joblib takes a large import for a leak, and replaces the worker. No job is lost.
                warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
                yield from parallel(joblib.delayed(_call)(*call) for call in calls)
        except (BrokenProcessPool, MemoryError):
            raise SearchError(
                "A worker was killed or ran out of memory. Lower tune.workers and run again; finished work is kept."
            ) from None

    def _report(self) -> None:
        if self.progress:
            self.progress(self.done, self.reused, self.expected)


def _call(index: int, function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[int, Any]:
    import sklearn.linear_model  # noqa: F401 - loads the thread pools, which must exist to be limited

    # One thread for each job gives the same sums on any number of workers. A poor setting's warnings,
    # such as slow convergence, are expected in a search and show in its score.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return index, function(*arguments)


def _recall(path: Path | None) -> Any:
    if not (path and path.exists()):
        return None
    path.touch()
    try:
        return pickle.loads(path.read_bytes())
    except (pickle.UnpicklingError, EOFError):  # cut short by a power failure, so the job runs again
        return None


def _forget_oldest(store: Path) -> None:
    kept = 0
    for path in sorted(store.glob("*.pkl"), key=lambda path: -path.stat().st_mtime):
        kept += path.stat().st_size
        if kept > MOST_STORED_BYTES:
            path.unlink()
