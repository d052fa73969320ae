"""With no seats given, a Muncher bills nobody while a player may still be found between two others."""

import pytest

from referee.rules.game import Game
from referee.rules.observations import Card, Deal, SeatFound
from referee.rules.setup import Setup


@pytest.mark.parametrize(
    ("stacks", "call"),
    [
        ((5.2, 10.4), ("muncher", "5 o'clock")),
        ((), ("muncher_count", None)),
        ((1, 5, 9), ("muncher_count", None)),
        ((5, 12), ("muncher_count", None)),
    ],
    ids=["each stack has played", "no stacks", "a stack has not", "a player has no stack"],
)
def test_the_deals_stacks_show_that_everybody_has_played(stacks, call):
    game = Game(Setup(()))
    first = [SeatFound(8, "5 o'clock", 4.8), Deal(6, stack_clocks=stacks), Card(8, "egg", "5 o'clock")]
    for each in (*first, SeatFound(11, "9 o'clock", 9.1), Card(11, "muncher-2", "9 o'clock")):
        game.tell(each)
    assert [(each.call, each.player) for each in game.calls] == [call]
