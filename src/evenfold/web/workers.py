"""Jobs that take more than a moment run in other processes, where they cannot hold up one-row requests."""

import asyncio
import gc
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar
from uuid import UUID, uuid4
from weakref import WeakKeyDictionary

import anyio
import anyio.to_process
from starlette.requests import ClientDisconnect, Request

from ..tracking.stored_model import StoredModel
from .limits import MOST_SECONDS, MOST_WAITING, Refusal
from .replies import Reply

SECONDS_OF_GRACE = 1
"""How long a job outlives its client. Most end by then, which costs less than starting another worker."""

Result = TypeVar("Result")

_keys: WeakKeyDictionary[StoredModel, UUID] = WeakKeyDictionary()
_held: dict[UUID, StoredModel] = {}
"""In a worker: the model that it was last sent."""


class Lane:
    """One job at a time, in the order of arrival."""

    def __init__(self, with_cases: bool) -> None:
        """Only a log needs a reply's cases, and many take long to pass between processes."""
        self._with_cases = with_cases
        self._turn = anyio.Semaphore(1)
        self._worker = anyio.CapacityLimiter(1)  # or all lanes would share one for each core

    def check_room(self) -> None:
        if self._turn.statistics().tasks_waiting >= MOST_WAITING:
            raise Refusal(429, f"{MOST_WAITING} large requests are waiting already. Try again in a moment.")

    async def run(
        self, request: Request | None, job: Callable[..., Result], model: StoredModel, *arguments: Any
    ) -> Result:
        """`job(model, *arguments)` in a worker, which is ended if it takes too long or the client has left."""
        self.check_room()
        with anyio.CancelScope() as scope:
            watching = request and asyncio.create_task(_cancel_when_abandoned(request, scope))
            try:
                async with self._turn:
                    if not (request and await request.is_disconnected()):
                        return await self._in_worker(job, model, arguments)
            finally:
                if watching:
                    watching.cancel()
        raise ClientDisconnect

    async def _in_worker(self, job: Callable[..., Result], model: StoredModel, arguments: tuple[Any, ...]) -> Result:
        key = _keys.setdefault(model, uuid4())

        async def send(model: StoredModel | None) -> Any:
            order = (job, key, model, arguments, self._with_cases)
            return await anyio.to_process.run_sync(_work, *order, cancellable=True, limiter=self._worker)

        try:
            with anyio.fail_after(MOST_SECONDS):
                return await send(None) or await send(model)
        except TimeoutError:
            raise Refusal(413, f"The request was stopped after {MOST_SECONDS} seconds. Send fewer rows.") from None
        except anyio.BrokenWorkerProcess:
            raise Refusal(422, "The work was cut off: the file may be damaged, or too large for memory.") from None


async def _cancel_when_abandoned(request: Request, scope: anyio.CancelScope) -> None:
    """The body has been read, so the only message still to come is that the client has gone."""
    await request.receive()
    await asyncio.sleep(SECONDS_OF_GRACE)
    scope.cancel()


def _work(job: Callable, key: UUID, model: StoredModel | None, arguments: tuple[Any, ...], with_cases: bool) -> Any:
    """None asks for the model, which is too large to send with every job."""
    if model:
        if not _held:
            _set_up()
        _held.clear()
        _held[key] = model
    if key not in _held:
        return None
    result = job(_held[key], *arguments)
    return replace(result, cases=None) if isinstance(result, Reply) and not with_cases else result


def _set_up() -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # where cores are few, small requests go first
    gc.freeze()  # or each full collection walks all that the libraries hold
