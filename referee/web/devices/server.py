"""The one server on the home network: HTTPS on one address. Everything that a device can ask for is in this file."""

import asyncio
import contextlib
import hashlib
import re
import socket
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, Protocol

from fastapi import HTTPException, Request
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from referee.base.errors import SetupError
from referee.base.language import language, tr
from referee.phone.camera import PhoneCamera
from referee.phone.certificate import tls_context
from referee.phone.pairing import Device, Pairing, Role
from referee.phone.parcel import MAX_PARCEL_BYTES, read_parcel
from referee.phone.rate_limit import RateLimit
from referee.web.devices.arrivals import ADDRESSES_KEPT, Arrivals
from referee.web.guard import Guard
from referee.web.serving import POLL_S, STATIC, ServerThread, body_of, fields_of, new_app
from referee.web.words import page_words

USUAL_PORT = 8458  # the same every time, so that a firewall and a phone need to be told only once
MAX_UNPAIRED_PER_S, MAX_UNPAIRED_BURST = 20, 120  # requests from one address. The page is about thirty files
MAX_CONNECTIONS = 24  # from one address. A browser opens six
_NEWS_WAIT_S = 1.0
_REMOVED = "removed"  # the page knows this word
_KINDS = re.compile("iPhone|iPad|Android|Macintosh|Windows|Linux(?!; Android)")


class Shared(Protocol):
    """All that this server reaches of the session."""

    pairing: Pairing
    for_camera: dict[str, Any]
    for_screens: str
    face_jpegs: Mapping[str, bytes]
    answer: Callable[[dict[str, Any], str | None], Future[None]]

    @property
    def camera(self) -> PhoneCamera | None: ...


class DeviceServer:
    """Open until `close`."""

    def __init__(self, shared: Shared, address: str) -> None:
        context, listening = tls_context(address), Arrivals(_listen(address))
        self.address, self.port = listening.getsockname()
        self.url = f"https://{self.address}:{self.port}/"
        self.arrivals = listening
        app = Guard(_Authentication(_make_app(shared), shared.pairing, listening), self.port, self.address)
        self._server = ServerThread(app, listening, ssl_context_factory=lambda *_: context, http=_Connection, ws="none")

    def close(self) -> None:
        self._server.close()


def _make_app(shared: Shared) -> ASGIApp:
    app = new_app()

    @app.exception_handler(ClientDisconnect)
    def gone(*_: object) -> Response:
        return Response(status_code=400)

    @app.get("/")
    def page() -> Response:
        return FileResponse(STATIC / "device" / "index.html", media_type="text/html")

    @app.get("/words")
    def words() -> Response:
        return JSONResponse(page_words(language()))

    @app.post("/pair")
    async def pair(request: Request) -> Response:
        fields, kind = await fields_of(request), _KINDS.search(request.headers.get("user-agent", ""))
        device = shared.pairing.pair(
            str(fields.get("code")),
            kind[0] if kind else "",
            _peer(request.scope),
            before=request.scope["device"],
            can_film=fields.get("can_film") is not False,
        )
        if device is None:
            return PlainTextResponse(tr("That code has expired, or has been used. Scan the one on the laptop."), 403)
        return JSONResponse({"key": device.key})

    @app.get("/role")
    async def role(request: Request) -> Response:
        device = _device(request, None)
        return JSONResponse({"role": device.role} | (shared.for_camera if device.role == "camera" else {}))

    @app.post("/feed")
    async def feed(request: Request) -> Response:
        device = _device(request, "camera")
        body = await body_of(request, MAX_PARCEL_BYTES)
        arrived_at, camera = time.perf_counter(), shared.camera
        if not device.volume.spend(len(body)):
            raise HTTPException(429)
        if camera is None or device not in shared.pairing.devices:
            raise HTTPException(401, _REMOVED)
        if not await asyncio.to_thread(camera.receive, read_parcel(body), arrived_at):
            raise HTTPException(409)
        return JSONResponse(shared.for_camera | {"wants_key": camera.wants_key, "listening": bool(camera.listeners)})

    @app.get("/table")
    async def table(request: Request, seen: str = "") -> Response:
        """Waits a while for news, if the screen has `seen` the state that there is."""
        device, deadline = _device(request, "screen"), time.monotonic() + _NEWS_WAIT_S
        while _tag(state := shared.for_screens) == seen and time.monotonic() < deadline:
            await asyncio.sleep(POLL_S)
        if device not in shared.pairing.devices:
            raise HTTPException(401, _REMOVED)
        return Response(state, media_type="application/json", headers={"X-Tag": _tag(state)})

    @app.get("/faces/{name}")
    async def face(request: Request, name: str) -> Response:
        _device(request, "screen")
        if (jpeg := shared.face_jpegs.get(name)) is None:
            raise HTTPException(404)
        return Response(jpeg, media_type="image/jpeg")

    @app.post("/answer", status_code=204)
    async def answer(request: Request, stamp: str | None = None) -> None:
        _device(request, "screen")
        await asyncio.wrap_future(shared.answer(await fields_of(request), stamp))

    return app


def _device(request: Request, role: Role | None) -> Device:
    device: Device | None = request.scope["device"]
    if device is None:
        raise HTTPException(401, _REMOVED if request.scope["removed"] else None)
    if role and device.role != role:
        raise HTTPException(403)
    return device


def _tag(state: str) -> str:
    return hashlib.sha256(state.encode()).hexdigest()[:16]


def _peer(scope: Scope) -> str:
    return str((scope.get("client") or ("",))[0])


class _Authentication:
    """Finds whose request it is, and holds each to a rate of its own, so that nobody can use up a paired device's."""

    def __init__(self, app: ASGIApp, pairing: Pairing, arrivals: Arrivals) -> None:
        self._app, self._pairing, self._arrivals = app, pairing, arrivals
        self._unpaired: dict[str, RateLimit] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if key := Headers(scope=scope).get("authorization", "").removeprefix("Bearer "):
            self._arrivals.forget(_peer(scope))
        device = self._pairing.holder(key)
        if (device.requests if device else self._limit_for(_peer(scope))).spend():
            await self._app({**scope, "device": device, "removed": self._pairing.was_removed(key)}, receive, send)
        else:
            await PlainTextResponse(tr("Too many requests. Wait a moment."), 429)(scope, receive, send)

    def _limit_for(self, address: str) -> RateLimit:
        if address not in self._unpaired:
            if len(self._unpaired) == ADDRESSES_KEPT:
                del self._unpaired[next(iter(self._unpaired))]
            self._unpaired[address] = RateLimit(MAX_UNPAIRED_PER_S, MAX_UNPAIRED_BURST)
        return self._unpaired[address]


class _Connection(H11Protocol):
    """uvicorn's own limit is on all connections together, and would shut out the camera with the stranger."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # An answer is written in two pieces, and the second must not wait for the first to be acknowledged.
        with contextlib.suppress(OSError):
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        peers = [each.client[0] for each in self.connections if isinstance(each, _Connection) and each.client]
        if self.client and peers.count(self.client[0]) > MAX_CONNECTIONS:
            transport.abort()

    def shutdown(self) -> None:
        """A polite end to TLS would wait for a phone that may be asleep."""
        self.transport.abort()


def _listen(address: str) -> socket.socket:
    with contextlib.suppress(OSError):
        return socket.create_server((address, USUAL_PORT))
    try:
        return socket.create_server((address, 0))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise SetupError(tr("No phone can be let in at {address}: {cause}.", address=address, cause=cause)) from None
