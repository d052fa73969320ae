"""Judges footage on a thread of its own, so that the table can correct the start while the end is still to come."""

import math
import threading
from dataclasses import replace
from pathlib import Path
from typing import Self

from referee.base.errors import RefereeError
from referee.cards.deck.faces import Faces
from referee.game.playback import play
from referee.game.referee import RESUME_GAP_S, Referee
from referee.log.file import GameLog
from referee.rules.hint import Hint
from referee.rules.observations import Card, Slap, Take
from referee.rules.seats import Seat
from referee.video.footage import Footage
from referee.video.frame import Frame
from referee.vision.view import PhotoFinish, View

_RUN_UP_S = 6.0  # a few flips, in which vision finds the pile again


class Judging:
    """`logged_until_t` is where an earlier judging stopped. With no `footage` there is nothing left to judge."""

    def __init__(self, referee: Referee, footage: Footage | None, logged_until_t: float | None = None) -> None:
        self.referee = referee
        self.problem: str | None = None
        self.done = footage is None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(footage, logged_until_t), name="judging", daemon=True)
        self._thread.start()

    @classmethod
    def reopen(cls, path: Path, log: GameLog, footage: Footage, faces: Faces) -> Self:
        if log.footage_ends_t < math.inf:
            return cls(Referee(log.setup, faces, path, watcher=_NoWatcher(), past=log, finished=True), None)
        # An answer is dated later than this, and what was then still being decided is not in the log.
        seen_t = max((each.t for each in log.observations if isinstance(each, Card | Slap | Take)), default=None)
        past = replace(log, last_t=-RESUME_GAP_S if seen_t is None else seen_t)
        return cls(Referee(log.setup, faces, path, past=past), footage, seen_t)

    @property
    def running(self) -> bool:
        return self._thread.is_alive() and not self.done

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()
        self.referee.close()

    def _run(self, footage: Footage | None, logged_until_t: float | None) -> None:
        if footage is None:
            return
        referee, start_t = self.referee, max(0.0, (logged_until_t or 0) - _RUN_UP_S)
        try:
            for piece in footage.with_sound(start_t) if referee.setup.listening else footage.frames_from(start_t):
                if self._stopping.is_set():
                    return
                if logged_until_t is None or piece.t > logged_until_t:
                    play(referee, piece)
                elif isinstance(piece, Frame):
                    referee.run_up(piece)
            referee.finish()
            self.problem, self.done = footage.warning, True
        except RefereeError as error:  # The file has gone.
            self.problem = str(error)


class _NoWatcher:
    """For a game whose footage has all been judged, so that no model is loaded."""

    horizon, view = math.inf, View()

    def see(self, frame: Frame, hint: Hint) -> list[Card]:
        return []

    def flush(self) -> list[Card]:
        return []

    def pop_finishes(self) -> list[PhotoFinish]:
        return []

    def recall(self, players: object) -> None:
        pass

    def reseat(self, seats: tuple[Seat, ...]) -> None:
        pass

    def close(self) -> None:
        pass
