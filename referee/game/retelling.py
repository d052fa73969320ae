"""Goes through a corrected log in order of time, to show the game as it stood at any time."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from referee.game.playback import Step
from referee.log.file import GameLog
from referee.rules.game import Game
from referee.rules.observations import Mark
from referee.rules.record import Record, in_force
from referee.rules.timeline import Corrected

if TYPE_CHECKING:  # A log is judged without loading NumPy, OpenCV or PyAV.
    from referee.video.frame import Frame
    from referee.video.track import Sound


class Retelling:
    """A corrected game from its start, as a referee who made no mistake would have called it."""

    def __init__(self, log: GameLog) -> None:
        record = Record(log.setup, log.observations)
        marks = [each for each in in_force(log.observations).values() if isinstance(each, Mark)]
        self.game = Game(record.setup, marks, self_check=False)
        self._events = [each for each in reversed(record.events) if not isinstance(each, Corrected)]
        self._ends_t = log.footage_ends_t

    def reach(self, t: float) -> Step:
        calls = []
        while self._events and self._events[-1].t <= t:
            calls += self.game.tell(self._events.pop(), t)
        return Step(None, None, calls + self.game.advance(t, t))

    def play(self, footage: Iterable["Frame | Sound"]) -> Iterator[Step]:
        """As `play_through` does for a referee. What the log holds past the footage's end is left out."""
        from referee.video.frame import Frame

        t = 0.0
        for piece in footage:
            if isinstance(piece, Frame):
                yield self.reach(t := piece.t)._replace(frame=piece)
            else:
                yield Step(None, piece, [])
        yield Step(None, None, self.game.finish(min(t, self._ends_t), t))
