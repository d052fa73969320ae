"""Goes through a corrected log in order of time, to show the game as it stood at any time."""

from referee.log.file import GameLog
from referee.rules.calls import Call
from referee.rules.game import Game
from referee.rules.observations import Mark
from referee.rules.record import Record, in_force
from referee.rules.timeline import Corrected


class Retelling:
    """A corrected game from its start, as a referee who made no mistake would have called it."""

    def __init__(self, log: GameLog) -> None:
        record = Record(log.setup, log.observations)
        marks = [each for each in in_force(log.observations).values() if isinstance(each, Mark)]
        self.game = Game(record.setup, marks, self_check=False)
        self._events = [each for each in reversed(record.events) if not isinstance(each, Corrected)]

    def reach(self, t: float) -> list[Call]:
        """Returns the calls that were made on the way."""
        calls = []
        while self._events and self._events[-1].t <= t:
            calls += self.game.tell(self._events.pop(), t)
        return calls + self.game.advance(t, t)
