"""A deal, the cards that it leaves over, and the stacks that it makes."""

from dataclasses import replace

from referee.rules.counts.guess import Guess
from referee.rules.counts.piles import after_stack
from referee.rules.doubt import doubt_of
from referee.rules.observations import Stack
from referee.rules.play.ending import name_winner_if_ended
from referee.rules.play.pile import Laid
from referee.rules.play.position import Position
from referee.rules.play.results import result_of
from referee.rules.seats import BY_STACK_HOURS, nearest_clock

# Vision reports a bare place within this long of the flip that left it so.
_STACK_LAG_S = 3.0


def judge_deal(position: Position, left_over: Laid | None) -> None:
    """Once play has begun, a deal ends that game and begins another."""
    if position.started_s is not None:
        name_winner_if_ended(position)
        position.earlier += (result_of(position),)
        position.stacks = None
        position.begin_game()
        position.say("new_game")
    position.belief = replace(position.belief, deal_seen=True)
    if left_over and position.table.players:
        lay_left_over(position, left_over)


def every_stack_has_played(position: Position) -> bool:
    """Whether the players who have flipped sit one by each stack of the deal, so that nobody is still to be found."""
    stacks = position.stack_clocks
    seats = [player.clock for player in position.table.players.values() if player.stats.flips]
    owned = {nearest_clock(seat, stacks, BY_STACK_HOURS) for seat in seats}
    return len(seats) == len(stacks) and owned == set(stacks)


def lay_left_over(position: Position, card: Laid) -> None:
    aside, position.table.aside = position.table.aside, 0

    def lay(guess: Guess) -> None:
        guess.pile += aside
        if not guess.pile and position.stacks:
            guess.pile = 1
        elif not guess.pile:  # The deal came out even on our count, so it did not on the table.
            guess.pay(max(guess.cards, key=guess.cards.__getitem__))

    position.belief, position.pile.seen = position.belief.changed(lay), [card]


def put_left_overs_aside(position: Position) -> None:
    def lift(guess: Guess) -> None:
        guess.pile = 0

    position.table.aside += position.best.pile
    position.belief, position.pile.seen = position.belief.changed(lift), []


def judge_stack(position: Position, stack: Stack) -> None:
    if stack.player not in position.table:
        return
    player = position.table[stack.player]
    player.has_stack = stack.present
    if position.started_s is not None and not position.time_up:
        just_flipped = position.now_s - player.flipped_s <= _STACK_LAG_S
        position.belief = after_stack(
            position.belief,
            stack.player,
            present=stack.present,
            wrong=doubt_of(stack.confidence),
            just_flipped=just_flipped,
        )
