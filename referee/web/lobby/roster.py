"""The players as set-up gathers them: names first, and seats as they are given. Each keeps their colour."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from referee.base.errors import InputError, quote
from referee.base.language import tr
from referee.rules.seats import (
    COLOURS,
    MAX_PLAYERS,
    MIN_PLAYERS,
    Seat,
    clock_gap_hours,
    name_key,
    same_name,
    visible_name,
)
from referee.show.colours import player_colour

# A name dropped this near another's seat is dropped on it. Neighbours' arms are further apart than this.
SAME_SEAT_HOURS = 0.6
_MINUTES_STEP = 5
_MOST_ABSENT_SHOWN = 12


class Roster:
    """`known` has the colours of those who have played before, as the settings do."""

    def __init__(self, seats: Sequence[Seat] = (), known: Mapping[str, int] | None = None) -> None:
        self._known = dict(known or {})
        self.colours = choose_colours((seat.name for seat in seats), self._known)
        self._empty_seats: list[float] = []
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

    @property
    def remembered(self) -> dict[str, int]:
        """For the settings. A name that was typed and removed again is not among them."""
        return with_players(self._known, self.colours)

    def seats(self) -> tuple[Seat, ...]:
        """Raises `InputError` unless it is complete."""
        if len(self._clocks) < MIN_PLAYERS:
            raise InputError(tr("Add at least {min_players} players first.", min_players=MIN_PLAYERS))
        if self.unseated:
            raise InputError(tr("{unseated} has no seat yet.", unseated=quote(self.unseated[0])))
        return tuple(Seat(name, clock) for name, clock in self._clocks.items() if clock is not None)

    def add(self, name: str) -> None:
        """A newcomer takes the empty seat."""
        name = visible_name(name)
        if any(same_name(name, other) for other in self._clocks):
            raise InputError(tr("{name} is playing already. Each player needs a name of their own.", name=quote(name)))
        if len(self._clocks) == MAX_PLAYERS:
            raise InputError(tr("A game has at most {max_players} players.", max_players=MAX_PLAYERS))
        self._clocks[name] = None
        self.colours |= choose_colours([name], self._known, self.colours)
        self._fill_empty_seats()

    def remove(self, name: str) -> None:
        self._check(name)
        del self.colours[name]
        if (clock := self._clocks.pop(name)) is not None:
            self._empty_seats.append(clock)
            self._fill_empty_seats()

    def forget(self, name: str) -> None:
        self._known.pop(name, None)

    def rename(self, old: str, typed: str) -> str | None:
        """The seat and the colour go with it. None if the new name is somebody else's, and then nothing changes."""
        new = visible_name(typed)
        if any(same_name(new, name) and not same_name(old, name) for name in (*self._known, *self._clocks)):
            return None
        self._known = {new if same_name(name, old) else name: colour for name, colour in self._known.items()}
        self._clocks = {new if same_name(name, old) else name: clock for name, clock in self._clocks.items()}
        self.colours = {new if same_name(name, old) else name: colour for name, colour in self.colours.items()}
        return new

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
        self._before, self._clocks, self._empty_seats = self._clocks, dict.fromkeys(self._clocks), []

    def seat_as_before(self) -> None:
        """Those whom `unseat_all` left standing go back to their seats, where those are still free."""
        before, self._before = self._before, {}
        for name in self.unseated:
            if (clock := before.get(name)) is not None and not self.at(clock):
                self._clocks[name] = clock

    def state(self) -> list[dict[str, Any]]:
        players = self._clocks.items()
        return [{"name": name, "clock": clock, "colour": player_colour(self.colours[name])} for name, clock in players]

    def absent(self) -> list[dict[str, str]]:
        """Those who have played before and are not at the table, the latest first."""
        playing = set(map(name_key, self._clocks))
        others = [name for name in self._known if name_key(name) not in playing][:_MOST_ABSENT_SHOWN]
        return [{"name": name, "colour": player_colour(self._known[name])} for name in others]

    def _fill_empty_seats(self) -> None:
        for name in self.unseated:
            self._empty_seats = [clock for clock in self._empty_seats if not self.at(clock)]
            self._clocks[name] = self._empty_seats.pop(0) if self._empty_seats else None

    def _check(self, name: str) -> None:
        if name not in self._clocks:
            raise InputError(tr("{name} is not among the players.", name=quote(name)))


def choose_colours(
    names: Iterable[str], known: Mapping[str, int], at_table: Mapping[str, int] | None = None
) -> dict[str, int]:
    """Each player's own, or for a newcomer the one that fewest have. One that is taken `at_table` is not given twice.

    Only once more than twelve are known can two at one table have the same. The later then borrows another.
    """
    own = {name_key(name): colour for name, colour in known.items()}
    names, chosen = list(names), dict(at_table or {})
    for name in sorted(names, key=lambda name: name_key(name) not in own):
        free = [colour for colour in range(COLOURS) if colour not in chosen.values()]
        uses = Counter(own.values())
        chosen[name] = own[name_key(name)] if own.get(name_key(name)) in free else min(free, key=uses.__getitem__)
    return {name: chosen[name] for name in names}


def with_players(known: Mapping[str, int], playing: Mapping[str, int]) -> dict[str, int]:
    """The settings' roster with these players first. A colour that was only borrowed is not kept."""
    own = {name_key(name): colour for name, colour in known.items()}
    first = {name: own.get(name_key(name), colour) for name, colour in playing.items()}
    keys = set(map(name_key, first))
    return first | {name: colour for name, colour in known.items() if name_key(name) not in keys}


def _rounded(clock: float) -> float:
    return round(clock % 12 * 60 / _MINUTES_STEP) * _MINUTES_STEP % 720 / 60


def empty_seat(clocks: Sequence[float], at_the_deal: Sequence[float]) -> float:
    """For a player who joins: a seat that has been left since the deal, or else the middle of the widest gap."""
    for seat in at_the_deal:
        if all(clock_gap_hours(seat, clock) >= SAME_SEAT_HOURS for clock in clocks):
            return seat
    ordered = sorted(clocks) or [0.0]
    gaps = [(after - before, before) for before, after in zip(ordered, [*ordered[1:], ordered[0] + 12], strict=True)]
    length, start = max(gaps)
    return round((start + length / 2) * 60) % 720 / 60
