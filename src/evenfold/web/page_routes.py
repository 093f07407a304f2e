"""The routes that only the page calls."""

from pathlib import Path

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse, JSONResponse, Response

from . import listing, page
from .access import Access
from .limits import INLINE_BYTES, MOST_BYTES_IN_A_CASE, read_body
from .service import Service

STATIC = Path(__file__).parent / "static"


def page_routes(service: Service, access: Access) -> APIRouter:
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
        server = {"signed_in": bool(access.token), "log": recorder and {"days": recorder.retention_days}}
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

    return routes
