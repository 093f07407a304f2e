"""A Dask cluster as a place to run jobs. Dask itself runs a lost worker's jobs again elsewhere."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ..errors import SearchError
from .versions import code_digest

CONNECT_SECONDS, WORKER_SECONDS = 5, 30
MISMATCH = (
    "lacks this Evenfold, its libraries' versions or your own families. "
    "Install the same environment there, and restart it."
)


@dataclass(frozen=True)
class Cluster:
    client: Any
    families: tuple[str, ...]

    @property
    def size(self) -> int:
        return max(1, len(self.client.nthreads()))

    def as_completed(self, function: Callable[..., Any], calls: list[tuple[Any, ...]]) -> Iterator[Any]:
        from distributed import KilledWorker, as_completed
        from distributed.client import FutureCancelledError

        code = self.families, code_digest(self.families)
        # Rows travel inside each task: scattered data would be lost with the worker that held it.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            futures = [self.client.submit(_with_same_code, *code, function, call, pure=False) for call in calls]
        try:
            for future in as_completed(futures, loop=self.client.loop):
                yield future.result()
        except (KilledWorker, FutureCancelledError, OSError) as error:
            raise SearchError(f"The cluster failed: {error} Finished work is kept, so run again.") from None


@contextmanager
def connect(address: str | None, families: tuple[str, ...]) -> Iterator[Cluster | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise SearchError("tune.scheduler needs Dask. Run `pip install distributed`.") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise SearchError(
            f"tune.scheduler: no Dask scheduler answers at {address}. Start one, or set the key to null."
        ) from None
    with client:
        _require_matching_workers(client, address, families)
        yield Cluster(client, families)


def _require_matching_workers(client: Any, address: str, families: tuple[str, ...]) -> None:
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise SearchError(f"The scheduler has no workers. Start some with `dask worker {address}`.") from None
    expected = code_digest(families)
    for worker, digest in client.run(code_digest, families, on_error="return").items():
        if digest != expected:
            raise SearchError(f"The worker {worker} {MISMATCH}")


def _with_same_code(
    families: tuple[str, ...], expected: str, function: Callable[..., Any], call: tuple[Any, ...]
) -> Any:
    if code_digest(families) != expected:
        raise SearchError(f"A worker that joined during the run {MISMATCH}")
    return function(*call)
