"""The application, and the routes for programs. Routes only move bytes; the work is done elsewhere."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from ..errors import DataError
from . import page, protocol
from .access import PAGE, Access, Guard
from .limits import INLINE_BYTES, Refusal, read_body, refusal
from .metrics import Observer
from .openapi import with_invocations
from .page_routes import STATIC, page_routes
from .service import Service
from .ward import Ward
from .wording import for_clinicians

QUICK_BYTES = 1_000_000
# FastAPI's own telemetry can record bodies and the messages of exceptions.
NO_TELEMETRY: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}


def build_app(service: Service, access: Access, ward: Ward | None = None) -> FastAPI:
    champion, quick, slow = service.champion, service.quick, service.slow

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        tasks: list[asyncio.Task] = [asyncio.create_task(ward.follow())] if ward else []
        if champion.model:  # A worker takes seconds to start, which the first case should not have to wait for.
            tasks.append(asyncio.create_task(quick.run(None, page.describe, champion.model, {})))
        yield
        for task in tasks:
            task.cancel()
        if service.recorder:  # here, since uvicorn ends the process on SIGTERM as soon as it has shut down
            service.recorder.close()

    app = FastAPI(
        title="Evenfold",
        summary="Scores rows with the champion. It supports decisions and is not a medical device.",
        version=version("evenfold"),
        openapi_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        exception_handlers=dict.fromkeys((DataError, Refusal, HTTPException), _refuse),
        telemetry=NO_TELEMETRY,
    )

    async def invocations(request: Request) -> Response:
        kind = protocol.media_type(request.headers.get("content-type", ""))
        if int(request.headers.get("content-length", 0)) > QUICK_BYTES:
            slow.check_room()
        body, model = await read_body(request), champion.require()
        context = service.context_columns(model)
        if len(body) <= INLINE_BYTES:
            question = protocol.parse(model, body, kind, context)
            if not question.explain:
                return service.respond(model, "rest", protocol.reply_to(model, question))
            lane = quick if question.rows == 1 else slow
        else:
            lane = quick if len(body) <= QUICK_BYTES and b'"explain"' not in body else slow
        return service.respond(model, "rest", await lane.run(request, protocol.invoke, model, body, kind, context))

    # A plain route, and the first: FastAPI's handling of parameters would be much of a one-row request.
    app.add_route("/invocations", invocations, ["POST"])

    @app.get("/ping", summary="200 once a model is being served, 503 until then")
    async def ping() -> Response:
        champion.require()
        return await health()

    @app.get("/health", summary="200 while the server runs, with or without a model")
    async def health() -> Response:
        return Response("\n", media_type=protocol.JSON)

    @app.get("/metrics", summary="Metrics for Prometheus", response_class=PlainTextResponse)
    async def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/report", summary="The report of the model being served", response_class=HTMLResponse)
    async def report() -> Response:
        return HTMLResponse(champion.require().report)

    @app.get("/openapi.json", include_in_schema=False)
    async def openapi() -> Response:
        return JSONResponse(with_invocations(app.openapi(), champion.model))

    pages = page_routes(service, access, ward)
    paths = frozenset(getattr(route, "path", "") for route in (*app.routes, *pages.routes))
    app.include_router(pages)
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guard, access)
    app.add_middleware(Observer, paths)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, f"{error.detail}. /docs lists the routes.", dict(error.headers or {}))
    status, message = (error.status, error.message) if isinstance(error, Refusal) else (400, str(error))
    return refusal(status, for_clinicians(message) if request.url.path.startswith(PAGE) else message)
