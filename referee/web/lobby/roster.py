"""The players as set-up gathers them: names first, and seats as they are given."""

from collections.abc import Sequence
from typing import Any

from referee.base.errors import InputError, quote
from referee.base.language import tr
from referee.rules.seats import MAX_PLAYERS, MIN_PLAYERS, Seat, clock_gap_hours, same_name, visible_name
from referee.show.colours import player_colour

# A name dropped this near another's seat is dropped on it. Neighbours' arms are further apart than this.
SAME_SEAT_HOURS = 0.6
_MINUTES_STEP = 5


class Roster:
    def __init__(self, seats: Sequence[Seat] = ()) -> None:
        self._clocks: dict[str, float | None] = {seat.name: seat.clock for seat in seats}
        self._before: dict[str, float | None] = {}

    @property
    def names(self) -> list[str]:
        return list(self._clocks)

    @property
    def unseated(self) -> list[str]:
        return [name for name, clock in self._clocks.items() if clock is None]

    @property
    def complete(self) -> bool:
        return len(self._clocks) >= MIN_PLAYERS and not self.unseated

    def seats(self) -> tuple[Seat, ...]:
        """Raises `InputError` unless it is complete."""
        if len(self._clocks) < MIN_PLAYERS:
            raise InputError(tr("Add at least {min_players} players first.", min_players=MIN_PLAYERS))
        if self.unseated:
            raise InputError(tr("{unseated} has no seat yet.", unseated=quote(self.unseated[0])))
        return tuple(Seat(name, clock) for name, clock in self._clocks.items() if clock is not None)

    def add(self, name: str) -> None:
        name = visible_name(name)
        if any(same_name(name, other) for other in self._clocks):
            raise InputError(tr("{name} is playing already. Each player needs a name of their own.", name=quote(name)))
        if len(self._clocks) == MAX_PLAYERS:
            raise InputError(tr("A game has at most {max_players} players.", max_players=MAX_PLAYERS))
        self._clocks[name] = None

    def remove(self, name: str) -> None:
        self._check(name)
        del self._clocks[name]

    def seat(self, name: str, clock: float) -> None:
        """Whoever sat there gets this player's old seat, or none."""
        self._check(name)
        clock = _rounded(clock)
        other = self.at(clock, but=name)
        if other is None:
            self._clocks[name] = clock
        else:
            self._clocks[name], self._clocks[other] = self._clocks[other], self._clocks[name]

    def at(self, clock: float, but: str | None = None) -> str | None:
        """Who sits where `seat` would put a player."""
        gaps = {
            name: clock_gap_hours(_rounded(clock), seat)
            for name, seat in self._clocks.items()
            if seat is not None and name != but
        }
        return min((name for name in gaps if gaps[name] < SAME_SEAT_HOURS), key=gaps.__getitem__, default=None)

    def unseat_all(self) -> None:
        self._before, self._clocks = self._clocks, dict.fromkeys(self._clocks)

    def seat_as_before(self) -> None:
        """Those whom `unseat_all` left standing go back to their seats, where those are still free."""
        before, self._before = self._before, {}
        for name in self.unseated:
            if (clock := before.get(name)) is not None and not self.at(clock):
                self._clocks[name] = clock

    def state(self) -> list[dict[str, Any]]:
        players = enumerate(self._clocks.items())
        return [{"name": name, "clock": clock, "colour": player_colour(number)} for number, (name, clock) in players]

    def _check(self, name: str) -> None:
        if name not in self._clocks:
            raise InputError(tr("{name} is not among the players.", name=quote(name)))


def _rounded(clock: float) -> float:
    return round(clock % 12 * 60 / _MINUTES_STEP) * _MINUTES_STEP % 720 / 60


def widest_gap(clocks: Sequence[float]) -> float:
    """The middle of the longest empty stretch of the table, for a player who joins."""
    ordered = sorted(clocks) or [0.0]
    gaps = [(after - before, before) for before, after in zip(ordered, [*ordered[1:], ordered[0] + 12], strict=True)]
    length, start = max(gaps)
    return round((start + length / 2) * 60) % 720 / 60
