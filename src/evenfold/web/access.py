"""Who may ask: the address, the Host header and the token. And what a browser may do with the answer."""

import ipaddress
import os
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import cookie_parser
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import SettingsError
from .limits import refusal

TOKEN, HOSTS = "EVENFOLD_TOKEN", "EVENFOLD_ALLOWED_HOSTS"
PROBES = ("/ping", "/health")
PAGE = "/page/"

PAGE_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# The report is one self-contained file. The sandbox keeps it away from the page and its cookie.
REPORT_POLICY = (
    b"sandbox allow-scripts allow-popups allow-downloads; default-src 'none'; script-src 'unsafe-inline'; "
    b"style-src 'unsafe-inline'; img-src data:; font-src data:; base-uri 'none'; form-action 'none'; "
    b"frame-ancestors 'none'"
)
HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]


@dataclass(frozen=True)
class Access:
    hosts: frozenset[str]
    token: str
    cookie: str
    sessions: set[str] = field(default_factory=set)
    """What browsers hold in place of the token. One lapses when its user signs out or the server stops."""

    @classmethod
    def for_address(cls, host: str, port: int) -> Self:
        token = os.environ.get(TOKEN, "").strip()
        if not token and not _is_loopback(host):
            raise SettingsError(
                f"Serving on {host!r} would let other machines in, so it needs a token. "
                f"Set {TOKEN} to a long random text, or leave out --host."
            )
        if not (token.isascii() and token.isprintable()):
            raise SettingsError(f"{TOKEN} travels in a header, so it may hold only printable ASCII characters.")
        named = filter(None, map(_host_name, os.environ.get(HOSTS, "").split(",")))
        # Browsers share cookies between the ports of a host, so each server names its own.
        return cls(frozenset({"localhost", "127.0.0.1", "::1", host.lower(), *named} - {""}), token, f"evenfold_{port}")

    def open_session(self) -> str:
        self.sessions.add(session := secrets.token_urlsafe())
        return session

    def objection(self, scope: Scope) -> Response | None:
        path, headers = scope["path"], Headers(scope=scope)
        if path in PROBES:  # An orchestrator asks by any address, and learns nothing but the status.
            return None
        if _host_name(headers.get("host", "")) not in self.hosts:
            return refusal(400, f"The Host header is not a name of this server. If it should be, add it to {HOSTS}.")
        if scope["method"] in ("POST", "DELETE") and headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return refusal(403, "Pages of other sites may not post to this server.")
        if not self.token or path == "/" or path.startswith("/static/") or self._knows(headers):
            return None
        advice = "Sign in again." if path.startswith(PAGE) else "Send it as `Authorization: Bearer TOKEN`."
        return refusal(401, f"The token is missing or wrong. {advice}", {"www-authenticate": "Bearer"})

    def _knows(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return secrets.compare_digest(given.strip().encode(), self.token.encode())
        return cookie_parser(headers.get("cookie", "")).get(self.cookie) in self.sessions


@dataclass
class Guard:
    """ASGI middleware that turns away whom `access` objects to, and adds the security headers."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = REPORT_POLICY if scope["path"] == "/report" else PAGE_POLICY
                message["headers"] = [*message["headers"], *HEADERS, (b"content-security-policy", policy)]
            await send(message)

        return await (self.access.objection(scope) or self.app)(scope, receive, send_with_headers)


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def _host_name(host_and_port: str) -> str | None:
    with suppress(ValueError):
        return urlsplit(f"//{host_and_port.strip()}").hostname
    return None
