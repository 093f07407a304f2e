"""The routes. They move bytes; the work is done in `protocol` and `page`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, PlainTextResponse, Response
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from ..errors import DataError
from ..tracking.stored_model import StoredModel
from . import page, protocol
from .access import Access, Guard
from .champion import Champion
from .limits import Refusal, read_body, refusal
from .metrics import Observer, count_predictions
from .openapi import with_invocations
from .workers import Lane, Reply

STATIC = Path(__file__).parent / "static"
INLINE_BYTES = 16_000
"""A request this small is answered sooner than it could be handed to a worker."""
QUICK_BYTES = 1_000_000
# FastAPI's own telemetry can record bodies and the messages of exceptions.
NO_TELEMETRY: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}


def build_app(champion: Champion, access: Access) -> FastAPI:
    # Two lanes, so that a clinician's one case never waits behind somebody's file.
    quick, slow = Lane(), Lane()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # A worker takes seconds to start, which the first case should not have to wait for.
        warming = champion.model and asyncio.create_task(quick.run(page.describe, champion.model))
        yield
        if warming:
            warming.cancel()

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
        body, model = await read_body(request), champion.require()
        if len(body) <= INLINE_BYTES:
            question = protocol.parse(model, body, kind)
            if not question.explain:
                return _respond(model, protocol.reply_to(model, question))
            lane = quick if question.rows == 1 else slow
        else:
            lane = quick if len(body) <= QUICK_BYTES and b'"explain"' not in body else slow
        return _respond(model, await lane.run(protocol.invoke, model, body, kind))

    # A plain route, and the first: FastAPI's handling of parameters would be much of a one-row request.
    app.add_route("/invocations", invocations, ["POST"])

    @app.get("/ping", summary="200 once a model is being served, 503 until then")
    async def ping() -> Response:
        champion.require()
        return Response("\n", media_type=protocol.JSON)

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
        model = champion.model
        return JSONResponse(with_invocations(app.openapi(), model.card if model else None))

    pages = _page_routes(champion, access, quick, slow)
    paths = frozenset(getattr(route, "path", "") for route in (*app.routes, *pages.routes))
    app.include_router(pages)
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guard, access)
    app.add_middleware(Observer, paths)
    return app


def _page_routes(champion: Champion, access: Access, quick: Lane, slow: Lane) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.get("/")
    async def front() -> Response:
        return FileResponse(STATIC / "index.html")

    @routes.get("/docs")
    async def docs() -> Response:
        return FileResponse(STATIC / "docs.html")

    @routes.post("/page/session")
    async def sign_in(request: Request) -> Response:
        response, secure = JSONResponse({}), request.url.scheme == "https"
        response.set_cookie(access.cookie, access.session, httponly=True, samesite="strict", secure=secure)
        return response

    @routes.get("/page/model")
    async def describe() -> Response:
        model = champion.require()
        return _respond(model, page.describe(model))

    @routes.post("/page/case")
    async def assess(request: Request) -> Response:
        body, model = await read_body(request), champion.require()
        return _respond(model, await quick.run(page.assess, model, body))

    @routes.post("/page/pasted")
    async def pasted(request: Request) -> Response:
        body, model = await read_body(request), champion.require()
        lane = quick if len(body) <= INLINE_BYTES else slow
        return _respond(model, await lane.run(page.score_pasted, model, body))

    @routes.post("/page/file")
    async def upload(request: Request, sheet: str = "") -> Response:
        body, model = await read_body(request), champion.require()
        return _respond(model, await slow.run(page.score_upload, model, body, sheet or None))

    return routes


def _respond(model: StoredModel, reply: Reply) -> Response:
    count_predictions(model.version, reply.predictions)
    return Response(reply.content, media_type=protocol.JSON)


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, f"{error.detail}. /docs lists the routes.", dict(error.headers or {}))
    return refusal(error.status, error.message) if isinstance(error, Refusal) else refusal(400, str(error))
