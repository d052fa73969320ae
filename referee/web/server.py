"""The page's server, on loopback and on a thread of its own. It holds no state: it shows the session's."""

import asyncio
import contextlib
import functools
import json
import socket
import tempfile
import time
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request, WebSocket, WebSocketDisconnect
from fastapi.responses import FileResponse, JSONResponse, Response
from starlette.requests import ClientDisconnect

from referee.base.drafts import Draft
from referee.base.errors import InputError
from referee.base.language import language, tr
from referee.cards.find.photo import MAX_PHOTO_BYTES
from referee.web import family_data
from referee.web.guard import Guard
from referee.web.lobby.photo import find_cards
from referee.web.lobby.teaching import Teaching
from referee.web.match.screen import Match
from referee.web.pictures import live_jpeg, stills_of
from referee.web.report_routes import add_report_routes
from referee.web.review.routes import add_review_routes
from referee.web.review.screen import Review
from referee.web.secret import UnderSecret, page_secret
from referee.web.serving import MAX_REQUEST_BYTES, POLL_S, STATIC, ServerThread, body_of, fields_of, new_app
from referee.web.session import Session
from referee.web.words import page_words

USUAL_PORT = 8457  # the same every time, so that an open page finds a referee that was started again
_LOOPBACK = "127.0.0.1"
_PICTURE_EVERY_S = 1 / 16  # smooth enough, and the browser shares the processor with vision
_BEHIND_S = 0.12  # while vision is this far behind, the page gets few pictures
_RARE_PICTURE_EVERY_S = 0.5


def make_app(session: Session) -> FastAPI:
    """The page names these routes relative to its own address, which holds the secret."""
    app = new_app()

    @app.get("/")
    def page() -> Response:
        return FileResponse(STATIC / "index.html", media_type="text/html")

    @app.get("/words")
    def words(request: Request) -> Response:
        session.services.follow_browser(request.headers.get("accept-language", "").split(","))
        return JSONResponse(page_words(language()))

    @app.post("/do/{action}", status_code=204)
    async def do(action: str, request: Request, stamp: str | None = None) -> None:
        await asyncio.wrap_future(session.post(action, await fields_of(request), stamp))

    @app.post("/photo", status_code=204)
    async def photo(request: Request, name: str = "") -> None:
        with contextlib.suppress(ClientDisconnect):  # The table has tapped Cancel.
            found = await asyncio.to_thread(
                find_cards, await body_of(request, MAX_PHOTO_BYTES), name or tr("the photo")
            )
            if not await request.is_disconnected():
                await asyncio.wrap_future(session.post("add_photo", found))

    @app.get("/faces/{name}")
    def face(name: str) -> Response:
        screen = session.screen
        if not isinstance(screen, Match | Teaching | Review) or (jpeg := screen.deck.gallery.jpegs.get(name)) is None:
            raise HTTPException(404)
        return Response(jpeg, media_type="image/jpeg")

    @app.get("/finish/{key}")
    def finish(key: str) -> Response:
        screen = session.screen
        if not isinstance(screen, Match) or (shown := screen.finish) is None or shown.key != key:
            raise HTTPException(404)
        return JSONResponse(stills_of(shown.slap.t, shown.slap.stills, shown.colours))

    @app.get("/snapshot")
    def snapshot(game: str, t: float) -> Response:
        screen = session.screen
        if not isinstance(screen, Match) or screen.id != game or (jpeg := screen.snapshots.jpeg(t)) is None:
            raise HTTPException(404)
        return Response(jpeg, media_type="image/jpeg")

    @app.get("/family-data")
    def stored() -> Response:
        return Response(json.dumps(family_data.listing()), media_type="application/json")

    @app.get("/history/games")
    def games(start: int = 0) -> Response:
        return JSONResponse(session.past_games.page(session.tonight(), max(0, start)))

    @app.get("/history/evening")
    def evening() -> Response:
        return JSONResponse(session.past_games.evening(session.tonight()))

    @app.get("/history/bests")
    def bests() -> Response:
        return JSONResponse(session.past_games.bests(session.tonight()))

    @app.get("/code.svg")
    def code() -> Response:
        if (svg := session.devices.code_svg()) is None:
            raise HTTPException(404)
        return Response(svg, media_type="image/svg+xml")

    @app.get("/deck.pdf")
    def deck_pdf() -> Response:
        return Response(_deck_pdf(language()), media_type="application/pdf")

    @app.websocket("/live")
    async def live(page: WebSocket) -> None:
        await page.accept()
        session.pages += 1
        wants_picture = asyncio.Event()
        sending = asyncio.create_task(_send(session, page, wants_picture))
        try:
            while (await page.receive())["type"] == "websocket.receive":
                wants_picture.set()
        finally:
            session.pages -= 1
            sending.cancel()

    @functools.cache
    def scratch() -> Draft:
        return Draft(Path(tempfile.gettempdir()))

    def made(name: str) -> Path:
        """Where a file that was made on request waits to be fetched."""
        return scratch().folder / name

    add_review_routes(app, session, session.films.copies, made)
    add_report_routes(app, session, made)
    return app


async def _send(session: Session, page: WebSocket, wants_picture: asyncio.Event) -> None:
    """Only ever the newest state and the newest picture, so a slow page builds up no queue."""
    state, frame, pictured_at = None, None, 0.0
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):
        while True:
            if session.published != state:
                await page.send_text(state := session.published)
            newest = session.services.camera_input.frame
            pause_s = _RARE_PICTURE_EVERY_S if session.behind_s > _BEHIND_S else _PICTURE_EVERY_S
            if wants_picture.is_set() and newest and newest is not frame and time.monotonic() - pictured_at > pause_s:
                wants_picture.clear()
                frame, pictured_at = newest, time.monotonic()
                await page.send_bytes(live_jpeg(frame.image))
            await asyncio.sleep(POLL_S)


@functools.cache
def _deck_pdf(_language: str) -> bytes:
    from referee.cards.deck.printing import write_deck_pdf

    with tempfile.TemporaryDirectory() as folder:
        write_deck_pdf(Path(folder) / "deck.pdf")
        return (Path(folder) / "deck.pdf").read_bytes()


class PageServer:
    """With no `port` it takes the usual one, or any other if that is in use. Port 0 is any free one."""

    def __init__(self, session: Session, port: int | None) -> None:
        listening = _listen(port)
        host, port = listening.getsockname()
        secret = page_secret()
        app = UnderSecret(make_app(session), secret, port)
        self.url = f"http://{host}:{port}/{secret}/"
        self.ticket_url = f"http://{host}:{port}/{app.ticket}"  # the one that may go on a command line
        # A JPEG gets no smaller by deflating.
        options = {"ws_max_size": MAX_REQUEST_BYTES, "ws_per_message_deflate": False}
        self._server = ServerThread(Guard(app, port), listening, **options)

    def close(self) -> None:
        self._server.close()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            tr("--port {port} cannot be used: {cause}. Give another, or leave it out.", port=port, cause=cause)
        ) from None
