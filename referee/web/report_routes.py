"""The report and the highlights of the game on show, live or in review, made when the page asks."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from fastapi import FastAPI, HTTPException, Query
from fastapi.responses import FileResponse, Response

from referee.base.errors import InputError
from referee.base.language import tr
from referee.game.dates import played_on
from referee.game.filmed import FilmedGame
from referee.game.recap import Recap, recaps
from referee.log.file import GameLog
from referee.review.stills import filmed_stills
from referee.rules.calls import clock_text
from referee.show.clips import StillsAt, all_clips, usual_clips
from referee.show.colours import NOBODY_COLOUR, player_colours
from referee.show.highlights import write_highlights
from referee.show.report import report
from referee.web.match.screen import Match
from referee.web.review.screen import Review
from referee.web.session import Session

_HIGHLIGHTS = "highlights.mp4"
# The report is one file, with its style and pictures in it, and the page shows it in a frame. It has no script.
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"


class _Shown(NamedTuple):
    log: GameLog
    games: list[Recap]
    day: date
    stills_at: StillsAt


def add_report_routes(app: FastAPI, session: Session, made: Callable[[str], Path]) -> None:
    """They run on the server's worker threads, so judging and taps go on meanwhile."""
    making = threading.Lock()
    reports: list[bytes] = []  # the last one

    @app.post("/report")
    def make_report() -> dict[str, Any]:
        with making, _shown(session.screen) as shown:
            reports[:] = [report(*shown)]
        return {"day": shown.day.isoformat()}

    @app.get("/report.html")
    def last_report() -> Response:
        if not reports:
            raise HTTPException(404)
        return Response(reports[0], media_type="text/html", headers={"Content-Security-Policy": _REPORT_POLICY})

    @app.post("/highlights")
    def make_highlights(clip: Annotated[list[float] | None, Query()] = None) -> dict[str, Any]:
        """With the times of the clips, or else of the usual ones."""
        warnings: list[str] = []
        with making, _shown(session.screen) as (_, games, day, stills_at):
            chosen = set(clip or (each.t for game in games for each in usual_clips(game)))
            write_highlights(made(_HIGHLIGHTS), games, day, stills_at, warnings.append, chosen)
        return {"day": day.isoformat(), "clips": list(_choices(games)), "chosen": sorted(chosen), "warnings": warnings}

    @app.get("/highlights.mp4")
    def last_highlights() -> Response:
        if not made(_HIGHLIGHTS).is_file():
            raise HTTPException(404)
        return FileResponse(made(_HIGHLIGHTS))


@contextmanager
def _shown(screen: object) -> Iterator[_Shown]:
    """The results are of the last deal, and a review is of all that was filmed."""
    if isinstance(screen, Match):
        log = screen.live.referee.as_log()
        yield _Shown(log, recaps(log)[-1:], date.today(), screen.stills.at)
    elif isinstance(screen, Review):
        filmed = FilmedGame(screen.film.log)
        games = recaps(filmed.log)
        with filmed_stills(filmed.footage, filmed.deck, games) as stills_at:
            yield _Shown(filmed.log, games, played_on(filmed.path, filmed.log.header), stills_at)
    else:
        raise InputError(tr("There is no game to show."))


def _choices(games: list[Recap]) -> Iterator[dict[str, Any]]:
    for game in games:
        colours = player_colours(game.result)
        for clip in all_clips(game):
            yield {
                "t": clip.t,
                "clock": clock_text(clip.t),
                "text": clip.call.text if clip.call else tr("The first card"),
                "colour": colours.get((clip.call and clip.call.player) or "", NOBODY_COLOUR),
                "best_of": clip.best_of,
                "by_table": bool(clip.slap and clip.slap.by_table),
            }
