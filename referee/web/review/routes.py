"""What a review serves besides its state: frames, the timeline, and the files that it makes on request."""

import asyncio
import contextlib
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request
from fastapi.responses import FileResponse, Response
from starlette.requests import ClientDisconnect

from referee.base.drafts import Draft
from referee.base.errors import InputError
from referee.base.files import cause
from referee.base.language import tr
from referee.cards.deck.learnt import learnt_name
from referee.game.filmed import FilmedGame
from referee.log.fields import MAX_T_S
from referee.review.saved_moment import CLIP_NAME, save_moment
from referee.review.stills import slap_stills
from referee.show.colours import player_colours
from referee.show.rendering import Rendering, render_corrected
from referee.video.file import VideoFile
from referee.web.match import view
from referee.web.pictures import still_jpeg, stills_of
from referee.web.review import stored
from referee.web.review.copies import Copies
from referee.web.review.films import Screens
from referee.web.review.screen import Review

_Seconds = Annotated[float, Query(ge=0, le=MAX_T_S)]
_ZIP, _RENDERED = "moment.zip", "game.mp4"


def add_review_routes(app: FastAPI, session: Screens, copies: Copies, made: Callable[[str], Path]) -> None:
    """They run on the server's worker threads, and read a game from its log, so judging and taps go on meanwhile."""
    making = threading.Lock()

    def review() -> Review:
        if not isinstance(screen := session.screen, Review):
            raise HTTPException(404, tr("No game is being reviewed."))
        return screen

    @app.get("/review/frame")
    def frame(t: _Seconds, step: int = 0) -> Response:
        shown = review().scrubber.at(t, step)
        return Response(still_jpeg(shown.image), headers={"x-time": f"{shown.t:.4f}"}, media_type="image/jpeg")

    @app.get("/review/timeline")
    def timeline() -> Response:
        return Response(review().timeline, media_type="application/json")

    @app.get("/review/counts")
    def counts(t: _Seconds) -> list[dict[str, Any]]:
        return list(view.table_state(review().judging.referee.state_at(t), t)["players"])

    @app.get("/review/finish")
    def finish(t: _Seconds) -> list[dict[str, Any]]:
        filmed = FilmedGame(review().film.log)
        return stills_of(t, slap_stills(filmed, t), player_colours(filmed.game.state_at(t)))

    @app.get("/review/photos/{name}")
    def photo(name: str) -> Response:
        with contextlib.suppress(OSError, StopIteration):
            path = next(path for _, path in review().photos if learnt_name(path) == name)
            return Response(path.read_bytes(), media_type="image/png")
        raise HTTPException(404)

    @app.post("/review/moment")
    def moment(t: _Seconds) -> dict[str, Any]:
        with making:
            saved = save_moment(FilmedGame(review().film.log), t)
            made(_ZIP).write_bytes(saved.zip)
            made(CLIP_NAME).write_bytes(saved.clip)
        return {"seconds": saved.seconds, "names": saved.names, "files": saved.files, "bytes": len(saved.zip)}

    @app.post("/review/render")
    async def render(request: Request) -> dict[str, Any]:
        """It stops when the page no longer waits for it."""
        screen, warnings = review(), list[str]()
        filmed = await asyncio.to_thread(FilmedGame, screen.film.log)
        try:
            with (
                contextlib.closing(Rendering(made(_RENDERED), filmed.footage.fps, warnings.append)) as rendering,
                contextlib.closing(render_corrected(filmed.log, filmed.footage, rendering)) as times,
            ):
                while (t := await asyncio.to_thread(next, times, None)) is not None:
                    screen.rendered_t = t
                    if await request.is_disconnected():
                        break
        finally:
            screen.rendered_t = None
        return {"warnings": warnings}

    @app.get("/made/{name}")
    def download(name: str) -> Response:
        if name not in (_ZIP, _RENDERED, CLIP_NAME) or not made(name).is_file():
            raise HTTPException(404)
        return FileResponse(made(name))

    @app.post("/video")
    async def video(request: Request, name: str) -> dict[str, str]:
        """A browser never tells where a file is, so the referee keeps a copy."""
        try:
            stored.videos_folder().mkdir(parents=True, exist_ok=True)
            with Draft(stored.videos_folder()) as folder:
                draft = folder / stored.file_name(name)
                with draft.open("wb") as file:
                    async for chunk in request.stream():
                        await asyncio.to_thread(file.write, chunk)
                try:
                    await asyncio.to_thread(VideoFile, draft)
                except InputError as error:
                    raise InputError(str(error).replace(str(draft), name)) from None
                return {"file": str(copies.keep(draft))}
        except ClientDisconnect:  # The table has tapped Cancel.
            return {}
        except OSError as error:
            raise InputError(
                tr(
                    "The video cannot be copied to {folder}: {cause}.",
                    folder=stored.videos_folder(),
                    cause=cause(error),
                )
            ) from None
