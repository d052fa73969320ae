"""What the table says that holds from its own time on: counts, seats, rules and pauses."""

from collections.abc import Mapping
from dataclasses import replace

from referee.base.errors import InputError, quote
from referee.base.language import later, tr
from referee.rules.counts.guess import Guess
from referee.rules.observations import (
    Adjustment,
    Award,
    BackIn,
    Counts,
    FixCount,
    Join,
    Leave,
    Move,
    Pause,
    Seating,
    SetRule,
    Swap,
)
from referee.rules.play.deals import lay_left_over
from referee.rules.play.position import AwaitingShout, Awarded, Disputed, Position
from referee.rules.play.slaps import give_pile
from referee.rules.play.table import Table
from referee.rules.rule_parsing import MAX_CARDS
from referee.rules.seats import Seat, check_seats, clean_name
from referee.rules.turns import GATHERING_S

# What a player who is tapped back in is taken to hold, until the table gives the count.
BACK_IN_CARDS = 1

_NO_MORE_CARDS = later("The deck has only {total} cards, and nobody else would have one left.")


def check_player(table: Table, name: str) -> None:
    if name not in table:
        raise InputError(tr("{name} is not among the players.", name=quote(name)))


def check_adjustment(position: Position, adjustment: Adjustment | Seating | Pause) -> None:
    """Raises `InputError` if it cannot be carried out in this position."""
    _check_possible(position, adjustment)
    table, best = position.table, position.best
    total = sum(best.cards.values()) + best.pile + table.aside
    match adjustment:
        case FixCount() if _counted(position, adjustment) > _most_cards(position, adjustment.player):
            raise InputError(tr(_NO_MORE_CARDS, total=total))
        case BackIn() if _most_cards(position, adjustment.player) < BACK_IN_CARDS:
            raise InputError(tr(_NO_MORE_CARDS, total=total))
        case Join(cards=cards) if table.players and (1 if cards is None else cards) > _most_cards(position, None):
            raise InputError(tr(_NO_MORE_CARDS, total=total))
        case SetRule() if position.rules.changed({adjustment.rule: adjustment.value}).deck_cards < len(table.players):
            raise InputError(tr("That is too few cards for {players} players.", players=len(table.players)))
        case SetRule():
            position.rules.changed({adjustment.rule: adjustment.value}).check_deal(table.players)


def _counted(position: Position, fix: FixCount) -> int:
    return fix.cards if fix.by is None else max(0, position.best.cards[fix.player] + fix.by)


def _most_cards(position: Position, name: str | None) -> int:
    """What this player, or a newcomer, would hold if everybody else were left with one card."""
    return sum(cards if each == name else max(0, cards - 1) for each, cards in position.best.cards.items())


def _check_possible(position: Position, adjustment: Adjustment | Seating | Pause) -> None:
    table = position.table
    seats = {player.name: Seat(player.name, player.clock) for player in table.players.values()}
    if not isinstance(adjustment, Pause | SetRule | Join):
        check_player(table, adjustment.player)
    match adjustment:
        case SetRule():
            position.rules.changed({adjustment.rule: adjustment.value})
        case Swap():
            check_player(table, adjustment.other)
        case Move() if len(seats) > 1:
            check_seats([*(seats | {adjustment.player: Seat(adjustment.player, adjustment.clock)}).values()])
        case Join() if seats:
            check_seats([*seats.values(), Seat(adjustment.player, adjustment.clock)])
        case Join():
            clean_name(adjustment.player)
        case Leave() if len(seats) == 1:
            raise InputError(tr("{player} is the last player at the table.", player=quote(adjustment.player)))
        case Award() if position.started_s is None or not (position.best.pile or position.claim):
            raise InputError(tr("There is no pile to give yet."))
    if isinstance(adjustment, FixCount | Join) and not 0 <= (adjustment.cards or 0) <= MAX_CARDS:
        raise InputError(tr("A player holds 0 to {most} cards, not {cards}.", most=MAX_CARDS, cards=adjustment.cards))


def apply_adjustment(position: Position, adjustment: Adjustment | Seating | Pause) -> None:
    """Carries it out, unless a correction to the past has since made that impossible. No card is invented."""
    try:
        _check_possible(position, adjustment)
    except InputError:
        return
    table = position.table
    match adjustment:
        case Pause():
            _pause(position, paused=adjustment.paused)
        case Award():
            give_pile(position, adjustment.player)
        case FixCount():
            _set_counts(position, {adjustment.player: _counted(position, adjustment)})
            position.counting = position.too_close_to_count and adjustment.by is not None and not position.winners
        case BackIn():
            _back_in(position, adjustment.player)
        case SetRule():
            _set_rule(position, adjustment)
        case Swap():
            one, other = table[adjustment.player], table[adjustment.other]
            one.clock, other.clock = other.clock, one.clock
        case Move():
            table[adjustment.player].clock = adjustment.clock
        case Join():
            _join(position, adjustment)
        case Leave():
            _leave(position, adjustment.player)
    if isinstance(adjustment, Swap | Move | Join | FixCount | BackIn):
        _find_due_again(position)


def apply_counts(position: Position, counts: Counts) -> None:
    """Leaves out whoever is not at the table by then."""
    if held := {fix.player: _counted(position, fix) for fix in counts.fixes if fix.player in position.table}:
        _set_counts(position, held)
        position.counting = False
        _find_due_again(position)


def _pause(position: Position, *, paused: bool) -> None:
    if paused and position.paused_t is None:
        position.paused_t = position.t
    elif not paused and position.paused_t is not None:
        position.stopped_s += position.t - position.paused_t
        position.paused_t = None
        position.lose_sight(of_the_top=False)
        position.still_since_s = max(position.still_since_s, position.now_s + GATHERING_S)


def _set_counts(position: Position, counts: Mapping[str, int], *, dealt: bool = False) -> None:
    """The order in which they were said matters only if they cannot all be true."""
    settled = position.best.copy()
    settled.set_counts({name: min(cards, _most_cards(position, name)) for name, cards in counts.items()}, dealt=dealt)
    position.belief = position.belief.with_counts({name: settled.cards[name] for name in sorted(counts)}, dealt=dealt)
    for name in sorted(counts):
        position.table[name].note_in(position.now_s)
        if position.best.cards[name]:
            position.put_back_in(name)


def _back_in(position: Position, name: str) -> None:
    """The table has said that they have cards, and not how many."""

    def keep_in(guess: Guess) -> None:
        if not guess.cards[name]:
            guess.keep_in(name, BACK_IN_CARDS)

    position.belief = position.belief.changed(keep_in)
    if position.best.cards[name]:
        position.put_back_in(name)


def _set_rule(position: Position, adjustment: SetRule) -> None:
    dealt = position.rules.deck_cards, position.rules.starting_cards
    position.rules = position.rules.changed({adjustment.rule: adjustment.value})
    if (position.rules.deck_cards, position.rules.starting_cards) != dealt:
        _deal_again(position)
    munchers = position.rules.munchers
    if not munchers:
        position.belief = position.belief.with_turns(
            lambda turns: turns.restarted(turns.due) if turns.muncher else turns
        )
    position.belief = position.belief.with_turns(lambda turns: turns._replace(munchers=munchers))


def _deal_again(position: Position) -> bool:
    """Before the first flip, a change of deck or players is a new deal."""
    if position.started_s is not None or position.stacks is not None:
        return False
    deal_seen, left_overs, position.pile.seen = position.belief.deal_seen, position.pile.seen, []
    position.deal()
    position.belief = replace(position.belief, deal_seen=deal_seen)
    if left_overs and position.table.aside:
        lay_left_over(position, left_overs[0])
    return True


def _join(position: Position, join: Join) -> None:
    table = position.table
    table.seat(join.player, join.clock, join.colour)
    position.contested = len(table.players) > 1
    position.belief = position.belief.with_player(join.player, table.order)
    if join.cards is None and _deal_again(position):
        return
    share = sum(position.best.cards.values()) // len(table.still_in())
    _set_counts(position, {join.player: max(1, share) if join.cards is None else join.cards}, dealt=True)


def _leave(position: Position, name: str) -> None:
    table, claim = position.table, position.claim
    position.belief = position.belief.without_player(name)
    if isinstance(claim, Awarded) and claim.player == name:
        position.claim = None
    elif isinstance(claim, AwaitingShout) and name in (*claim.touches_s, claim.taker):
        position.claim = Disputed(claim.since_s, None)
    position.out_of_turn = None
    del table.players[name]
    position.contested = len(table.players) > 1  # whoever is left alone waits for another to join
    if not table.still_in():
        position.put_back_in(next(iter(table.players)))
    _deal_again(position)


def _find_due_again(position: Position) -> None:
    """The order, or who is in it, has changed."""
    order, previous = position.table.order, position.pile.top_player
    position.belief = position.belief.with_turns(lambda turns: turns.reordered(order, previous))
