"""Jobs that take more than a moment run in other processes, where they cannot hold up one-row requests."""

import gc
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4
from weakref import WeakKeyDictionary

import anyio
import anyio.to_process

from ..readers import limits as reader_limits
from ..tracking.stored_model import StoredModel
from .limits import MOST_CELLS, MOST_ROWS, MOST_SECONDS, MOST_UNPACKED_BYTES, MOST_WAITING, Refusal


@dataclass(frozen=True)
class Reply:
    content: bytes
    """JSON, encoded by the job, since encoding a large answer takes time too."""
    predictions: dict[str, int] = field(default_factory=dict)
    """The number of rows of each class."""


Job = Callable[..., Reply]

_keys: WeakKeyDictionary[StoredModel, UUID] = WeakKeyDictionary()
_held: dict[UUID, StoredModel] = {}
"""In a worker: the model that it was last sent."""


class Lane:
    """One job at a time, in the order of arrival."""

    def __init__(self) -> None:
        self._turn = anyio.Semaphore(1)

    async def run(self, job: Job, model: StoredModel, *arguments: Any) -> Reply:
        """`job(model, *arguments)` in a worker, which is ended if it takes too long and replaced if it dies."""
        if self._turn.statistics().tasks_waiting >= MOST_WAITING:
            raise Refusal(429, f"{MOST_WAITING} large requests are waiting already. Try again in a moment.")
        key = _keys.setdefault(model, uuid4())
        try:
            async with self._turn:
                with anyio.fail_after(MOST_SECONDS):
                    reply = await anyio.to_process.run_sync(_work, job, key, None, arguments, cancellable=True)
                    reply = reply or await anyio.to_process.run_sync(
                        _work, job, key, model, arguments, cancellable=True
                    )
        except TimeoutError:
            raise Refusal(413, f"The request was stopped after {MOST_SECONDS} seconds. Send fewer rows.") from None
        except anyio.BrokenWorkerProcess:
            raise Refusal(422, "The work was cut off: the table may be damaged, or too large for memory.") from None
        assert reply
        return reply


def _work(job: Job, key: UUID, model: StoredModel | None, arguments: tuple[Any, ...]) -> Reply | None:
    """None asks for the model, which is too large to send with every job."""
    if model:
        if not _held:
            _set_up()
        _held.clear()
        _held[key] = model
    return job(_held[key], *arguments) if key in _held else None


def _set_up() -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # where cores are few, small requests go first
    # A small upload can unpack to a huge table. With these, the reader refuses it before the work starts.
    reader_limits.MAX_BYTES, reader_limits.MAX_ROWS = MOST_UNPACKED_BYTES, MOST_ROWS
    reader_limits.MAX_CELLS = MOST_CELLS
    gc.freeze()  # or each full collection walks all that the libraries hold
