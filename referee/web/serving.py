"""What the laptop's server and the phones' share: an app that reports nothing, bounded requests, and a thread."""

import socket
import threading
from pathlib import Path
from typing import Any

import pydantic_core
import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import PlainTextResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from referee.base.errors import InputError, RefereeError
from referee.base.language import tr

MAX_REQUEST_BYTES = 16_384  # the longest real one, a stream's address, is an eighth of this
STATIC = Path(__file__).parent / "static"
POLL_S = 0.02  # between looks at what the session has published
_STOP_WAIT_S = 2
_NO_TELEMETRY = dict.fromkeys(("tracing", "metrics", "logs", "operation_spans", "auto_configure"), False)
_MEDIA_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}


def new_app() -> FastAPI:
    """It serves the static files, and turns a `RefereeError` into its message."""
    app = FastAPI(telemetry=_NO_TELEMETRY, docs_url=None, redoc_url=None, openapi_url=None)  # type: ignore[arg-type]
    app.mount("/static", _Static(directory=STATIC))

    @app.exception_handler(RefereeError)
    def refuse(_: Request, error: RefereeError) -> Response:
        return PlainTextResponse(str(error).encode(errors="replace"), 400 if isinstance(error, InputError) else 503)

    return app


class _Static(StaticFiles):
    """Windows' registry can call a script plain text, which a browser then refuses to run."""

    def file_response(self, full_path, *rest, **more):  # type: ignore[no-untyped-def]
        response = super().file_response(full_path, *rest, **more)
        if kind := _MEDIA_TYPES.get(Path(full_path).suffix):
            response.headers["content-type"] = kind
        return response


async def body_of(request: Request, max_bytes: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > max_bytes:
            raise InputError(tr("The request is larger than the limit of {max_bytes} bytes.", max_bytes=max_bytes))
    return bytes(body)


async def fields_of(request: Request) -> dict[str, object]:
    body = await body_of(request, MAX_REQUEST_BYTES)
    try:
        fields = pydantic_core.from_json(body or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise InputError(tr("The request is not JSON: {error}.", error=error)) from None
    if not isinstance(fields, dict):
        raise InputError(tr("The request is not a JSON object."))
    return fields


class ServerThread:
    """Serves `app` on a socket that is listening already, until `close`. `options` are uvicorn's."""

    def __init__(self, app: ASGIApp, listening: socket.socket, **options: Any) -> None:
        config = uvicorn.Config(
            app,
            log_level="error",  # anybody can cause a warning, and the terminal is for the calls
            lifespan="off",
            loop="asyncio:SelectorEventLoop",  # Windows' usual loop prints a traceback whenever a tab is closed
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
            **options,
        )
        self._socket, self._server = listening, uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listening],), name="server", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join(_STOP_WAIT_S)
        self._socket.close()
