"""What is settled before the first flip."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from referee.base.errors import InputError, quote
from referee.base.language import tr
from referee.rules.house import HouseRules
from referee.rules.seats import Seat, check_seats, names_at


@dataclass(frozen=True)
class Setup:
    """With no `seats`, vision finds them. With no `stacks` of cards by name, the `rules` say how many each is dealt.

    `unmarked` are labels of the deck that count as foods, and may be a Thief's or a Muncher's all the same.
    `colours` has a number by name. Without one, a player gets the first that is free.
    """

    seats: tuple[Seat, ...] = ()
    rules: HouseRules = field(default_factory=HouseRules)
    listening: bool = False
    stacks: Mapping[str, int] | None = None
    unmarked: tuple[str, ...] = ()
    colours: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def typed(cls, seats: tuple[Seat, ...], rules: Mapping[str, object]) -> "Setup":
        """From the options of one game. Raises `InputError` for a handicap that could be nobody's."""
        setup = cls(seats, HouseRules().changed(rules))
        setup.rules.check_names(names_at(seats))
        return setup

    def check(self) -> None:
        """Refuses a game that cannot be dealt."""
        if self.seats:
            check_seats(self.seats)
        names = [seat.name for seat in self.seats]
        if self.stacks is None:
            self.rules.check_deal(names)
            return
        for name in self.stacks:
            if name not in names:
                raise InputError(tr('"stacks" gives cards to {name}, who is not among the players.', name=quote(name)))
