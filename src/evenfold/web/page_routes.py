"""The routes that only the page calls."""

import asyncio
import tempfile
from pathlib import Path

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse, JSONResponse, Response

from . import beds, listing, page, strip
from .access import Access
from .limits import INLINE_BYTES, MOST_BYTES_IN_A_CASE, Refusal, read_body
from .replies import page_reply
from .service import Service
from .ward import Ward

STATIC = Path(__file__).parent / "static"


def page_routes(service: Service, access: Access, ward: Ward | None) -> APIRouter:
    routes, champion = APIRouter(include_in_schema=False), service.champion

    @routes.get("/")
    async def front() -> Response:
        return FileResponse(STATIC / "index.html")

    @routes.get("/docs")
    async def docs() -> Response:
        return FileResponse(STATIC / "docs.html")

    @routes.post("/page/session")
    async def sign_in(request: Request) -> Response:
        response, secure = JSONResponse({}), request.url.scheme == "https"
        response.set_cookie(access.cookie, access.open_session(), httponly=True, samesite="strict", secure=secure)
        return response

    @routes.delete("/page/session")
    async def sign_out(request: Request) -> Response:
        access.sessions.discard(request.cookies.get(access.cookie, ""))
        response = JSONResponse({})
        response.delete_cookie(access.cookie)
        return response

    @routes.get("/page/model")
    async def describe() -> Response:
        model, recorder = champion.require(), service.recorder
        log = recorder and {"days": recorder.retention_days}
        server = {"signed_in": bool(access.token), "log": log, "ward": bool(ward)}
        return service.respond(model, "page", page.describe(model, server))

    @routes.post("/page/case")
    async def assess(request: Request, record: bool = True) -> Response:
        body, model = await read_body(request, MOST_BYTES_IN_A_CASE), champion.require()
        return service.respond(model, "page", await service.quick.run(request, page.assess, model, body, record))

    @routes.post("/page/pasted")
    async def pasted(request: Request) -> Response:
        body, model = await read_body(request), champion.require()
        lane = service.quick if len(body) <= INLINE_BYTES else service.slow
        reply = await lane.run(request, listing.list_pasted, model, body, service.context_columns(model))
        return service.respond(model, "page", reply)

    @routes.post("/page/file")
    async def upload(request: Request, sheet: str = "") -> Response:
        service.slow.check_room()
        body, model = await read_body(request), champion.require()
        context = service.context_columns(model)
        reply = await service.slow.run(request, listing.list_upload, model, body, context, sheet or None)
        return service.respond(model, "page", reply)

    @routes.post("/page/trace")
    async def upload_trace(request: Request) -> Response:
        service.slow.check_room()
        body, model = await read_body(request), champion.require()
        with tempfile.TemporaryDirectory() as folder:  # made here, since a worker that is ended cannot tidy up
            path, typed = await asyncio.to_thread(strip.unpack_upload, body, Path(folder))
            reply = await service.slow.run(request, strip.review_upload, model, path, typed)
        return service.respond(model, "page", reply)

    @routes.get("/page/ward")
    async def overview() -> Response:
        model = champion.require()
        if not ward:
            raise Refusal(404, "This server follows no ward.")
        return service.respond(model, "ward", page_reply(model, ward.overview(model)))

    @routes.post("/page/bed")
    async def bed(request: Request) -> Response:
        """The bed is named in the body, since a proxy logs addresses and a file may bear a patient's name."""
        name, model = await read_body(request, MOST_BYTES_IN_A_CASE), champion.require()
        if not (ward and (found := ward.beds.get(name.decode(errors="replace")))):
            raise Refusal(404, "This bed is no longer in the ward.")
        reply = await service.slow.run(request, beds.review_bed, model, found.path, ward.rate)
        return service.respond(model, "ward", reply)

    return routes
