"""Counts and times for Prometheus, and a log of faults. Neither ever holds a value from a request."""

import logging
import time
import traceback
from dataclasses import dataclass

from prometheus_client import Counter, Gauge, Histogram, Info
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .limits import refusal

log = logging.getLogger("evenfold.serve")

BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)
REQUESTS = Counter("evenfold_requests", "Requests answered.", ["route", "status"])
SECONDS = Histogram("evenfold_request_seconds", "Time taken to answer.", ["route"], buckets=BUCKETS)
PREDICTIONS = Counter("evenfold_predictions", "Rows scored.", ["version", "status", "prediction"])
MODEL = Info("evenfold_model", "The model being served.")
FOLLOWING = Gauge("evenfold_following_champion", "1 if the last look at the registry found the champion served.")
UNLOGGED = Gauge("evenfold_unlogged_cases", "Answered cases that are not in the prediction log.", ["state"])


@dataclass
class Observer:
    """ASGI middleware that measures each request."""

    app: ASGIApp
    routes: frozenset[str]
    """Any other path counts as "other", so that a caller's text never becomes a label."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        route = scope["path"] if scope["path"] in self.routes else "other"
        start, status = time.perf_counter(), 0

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, send_and_note)
        except ClientDisconnect:
            return
        except Exception as error:
            # The exception's own message may quote a patient's values.
            log.error(
                "%s in %s, at\n%s", type(error).__name__, route, "".join(traceback.format_tb(error.__traceback__))
            )
            if not status:
                await refusal(500, "The server failed. Its log says where.")(scope, receive, send_and_note)
        REQUESTS.labels(route, status).inc()
        SECONDS.labels(route).observe(time.perf_counter() - start)
