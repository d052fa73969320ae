"""The players: where they sit, and who has been called out."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from referee.rules.seats import Seat
from referee.rules.state import Stats

_LAST_CARD_OPEN_S = 7.0  # three cards paid to a Muncher, and the wait for slaps


@dataclass
class Player:
    """`number` picks their colour.

    One who is `out` was `told_out`, unless that was old news, and went out at `out_s`.
    They were last seen to be in the game at `in_s`. `has_stack` is for one that vision saw, and has not seen go.
    """

    name: str
    clock: float
    number: int
    out: bool = False
    told_out: bool = False
    stats: Stats = field(default_factory=Stats)
    out_s: float = 0.0
    in_s: float = 0.0
    flipped_s: float = 0.0
    has_stack: bool = False

    def note_in(self, now_s: float) -> None:
        self.in_s = self.flipped_s = now_s

    def note_still_open(self, now_s: float) -> None:
        """Their last card may still win them the pile, unless it was laid too long ago for that."""
        if now_s - self.flipped_s <= _LAST_CARD_OPEN_S:
            self.in_s = now_s


class Table:
    def __init__(self, seats: Sequence[Seat], colours: Mapping[str, int]) -> None:
        self.players: dict[str, Player] = {}
        for seat in seats:
            self.seat(seat.name, seat.clock, colours.get(seat.name))
        self.aside = 0  # left over from the deal, and not seen on the pile
        self.mirrored = False

    def __contains__(self, name: object) -> bool:
        return name in self.players

    def __getitem__(self, name: str) -> Player:
        return self.players[name]

    @property
    def order(self) -> tuple[str, ...]:
        """The names as play goes, from the first of the list."""
        start, sign = next((player.clock for player in self.players.values()), 0.0), -1 if self.mirrored else 1
        return tuple(sorted(self.players, key=lambda name: sign * (self.players[name].clock - start) % 12))

    def deal(self, deck_cards: int, stacks: Mapping[str, int] | None) -> dict[str, int]:
        """Deals evenly. Those whom `stacks` names get that many instead, and the others share the rest."""
        given = stacks or {}
        others = [name for name in self.players if name not in given]
        rest = max(0, deck_cards - sum(given.values()))
        if others:
            self.aside = rest % len(others)
        else:
            self.aside = rest if rest < len(self.players) else 0
        return {name: given[name] if name in given else rest // len(others) for name in self.players}

    def still_in(self) -> list[Player]:
        return [player for player in self.players.values() if not player.out]

    def seat(self, name: str, clock: float, colour: int | None) -> None:
        taken = {player.number for player in self.players.values()}
        numbers = itertools.chain([] if colour is None else [colour], itertools.count())
        self.players[name] = Player(name, clock, next(number for number in numbers if number not in taken))
