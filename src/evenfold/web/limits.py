"""What one request may ask of the server, and how it is refused."""

from dataclasses import replace
from http import HTTPStatus

import orjson
from starlette.requests import Request
from starlette.responses import Response

from ..errors import EvenfoldError
from ..readers.limits import Limits

INLINE_BYTES = 16_000
"""A request this small is answered sooner than it could be handed to a worker."""
MOST_BYTES = 32_000_000
MOST_BYTES_IN_A_CASE = 1_000_000
MOST_ROWS = 100_000
UPLOAD = Limits(bytes=200_000_000, rows=MOST_ROWS, cells=10_000_000)
"""What an upload may unpack to."""
TRACE_UPLOAD = replace(UPLOAD, rows=2_000_000)
"""A trace has a row for each sample."""
MOST_SECONDS = 300
MOST_WAITING = 32
ADVICE = "Send it in parts. `evenfold predict` takes larger files."


class Refusal(EvenfoldError):
    """A request that gets another status than the 400 of a DataError."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    """An error in MLflow's form."""
    content = {"error_code": HTTPStatus(status).name, "message": message}
    return Response(orjson.dumps(content), status, headers, "application/json")


def check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise Refusal(413, f"One request takes at most {MOST_ROWS:,} rows. {ADVICE}")


async def read_body(request: Request, most: int = MOST_BYTES) -> bytes:
    """Refused by its stated length before any of it is read, or else as soon as it has grown too large."""
    _check_bytes(int(request.headers.get("content-length", 0)), most)
    chunks, size = [], 0
    async for chunk in request.stream():
        chunks.append(chunk)
        _check_bytes(size := size + len(chunk), most)
    return b"".join(chunks)


def _check_bytes(size: int, most: int) -> None:
    if size > most:
        raise Refusal(413, f"One request takes at most {most // 10**6} MB. {ADVICE}")
