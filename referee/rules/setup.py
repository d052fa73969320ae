"""What is settled before the first flip."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from referee.base.errors import InputError, quote
from referee.base.language import tr
from referee.rules.house import HouseRules
from referee.rules.seats import Seat, check_seats


@dataclass(frozen=True)
class Setup:
    """With no `seats`, vision finds them. With no `stacks` of cards by name, the deal is even.

    `unmarked` are labels of the deck that count as foods, and may be a Thief's or a Muncher's all the same.
    """

    seats: tuple[Seat, ...] = ()
    rules: HouseRules = field(default_factory=HouseRules)
    listening: bool = False
    stacks: Mapping[str, int] | None = None
    unmarked: tuple[str, ...] = ()

    def with_found_seat(self, seat: Seat) -> "Setup":
        """The same game, with one more player in the deal."""
        return replace(self, seats=(*self.seats, seat))

    def check(self) -> None:
        """Refuses a game that cannot be dealt."""
        if self.seats:
            check_seats(self.seats)
        names = [seat.name for seat in self.seats]
        if self.stacks is None:
            if self.rules.deck_cards < len(names):
                raise InputError(
                    tr(
                        'The house rule "cards" is {cards}: too few for {names} players.',
                        cards=self.rules.cards,
                        names=len(names),
                    )
                )
            return
        for name in self.stacks:
            if name not in names:
                raise InputError(tr('"stacks" gives cards to {name}, who is not among the players.', name=quote(name)))
