"""Who is out and who has won. Each is said when the table shows it, and not when a number reaches zero."""

import math
from collections import Counter

from referee.rules.play.position import AwaitingShout, Disputed, Position

# How sure the referee must be to call a player out, to call them back in, and to say that play runs the other way.
OUT, BACK_IN, MIRRORED = 0.97, 0.8, 0.99
# A player who ran out longer ago than this is marked out without a word: the table has moved on.
STALE_OUT_S = 9.0
# How long the table must be still for a winner to be named, by the chance that the game is over on the play alone.
# Children stop for five seconds at one card in fifty, and for twenty hardly ever.
STILL_S_BY_CHANCE = ((0.998, 0.0), (0.98, 3.0), (0.7, 4.5), (0.3, 8.0), (0.1, 20.0), (0.03, 60.0), (0.01, 120.0))
# Footage that ends on a table that has been this still, and a new deal, end a game with even this chance.
LAST_STILL_S, LEAST_CHANCE = 2.5, 0.01
_ONE_WINNER = 0.9  # the share of the guesses at an end that must agree on the winner
_STACK_OVERLOOKED = 0.15  # that vision does not see a stack go, which it had in view
_CLEAR_LEAD_SDS = 2.0


def settle(position: Position) -> None:
    """Draws the consequences of the belief: who is back in, how a count stands, who is out and who has won."""
    if position.time_up:
        if not position.counting:
            _count_up(position)
        return
    if position.started_s is None:
        return
    _follow_direction(position)
    _put_back_in(position)
    position.follow_count()
    if not (position.contested and position.seats_known):
        return
    _put_out_the_empty(position)
    still_in = position.table.still_in()
    if len(still_in) == 1:
        _declare(position, (still_in[0].name,))
    elif position.winners:
        position.winners = ()
    elif not position.belief.exact and not _pile_is_open(position) and still_wait_s(position) == 0:
        name_winner(position)


def still_wait_s(position: Position) -> float:
    """How long the table must be still for a winner to be named."""
    chance = _likeliest_winner(position)[1]
    wait_s = next((wait_s for least, wait_s in STILL_S_BY_CHANCE if chance >= least), math.inf)
    return max(wait_s, STILL_S_BY_CHANCE[2][1]) if _last_card_is_open(position) else wait_s


def name_winner_if_ended(position: Position) -> None:
    """No more cards will come."""
    if not (position.winners or position.time_up) and _likeliest_winner(position)[1] >= LEAST_CHANCE:
        name_winner(position)


def name_winner(position: Position) -> None:
    """The table has shown that the game is over, so the guesses in which it goes on lose nearly all their weight."""
    winner = _likeliest_winner(position)[0]
    assert winner is not None
    belief = position.belief
    rest = belief.chance(lambda turns: turns.contenders == (winner,)) / 100
    position.belief = belief.weighed(lambda turns: 1.0 if turns.contenders == (winner,) else rest)
    position.claim = None if isinstance(position.claim, Disputed) else position.claim
    losers = sorted((each for each in position.table.still_in() if each.name != winner), key=lambda each: each.in_s)
    losers[-1].note_in(position.now_s)
    for player in losers:
        _put_out(position, player.name)
    _declare(position, (winner,))


def _likeliest_winner(position: Position) -> tuple[str | None, float]:
    """With the chance that the game is over and theirs. A belief that is exact needs no stillness to show it."""
    belief, table = position.belief, position.table
    if belief.exact or position.started_s is None or not (position.contested and position.seats_known):
        return None, 0.0
    ends, goes_on = Counter[str](), 0.0
    for guess in belief.guesses:
        contenders = guess.turns.contenders
        if len(contenders) != 1 or table[contenders[0]].out:
            goes_on += guess.weight
            continue
        in_view = any(player.has_stack and player.name != contenders[0] for player in table.still_in())
        ends[contenders[0]] += guess.weight * (_STACK_OVERLOOKED if in_view else 1.0)  # type: ignore[assignment]
    if not ends:
        return None, 0.0
    winner, weight = ends.most_common(1)[0]
    return winner, weight / (goes_on + ends.total()) if weight >= _ONE_WINNER * ends.total() else 0.0


def _follow_direction(position: Position) -> None:
    table, order = position.table, position.table.order
    against = (guess.weight for guess in position.belief.guesses if _runs_against(guess.turns.order, order))
    if len(order) > 2 and sum(against) >= MIRRORED:
        table.mirrored = not table.mirrored
        position.say("mirrored")


def _runs_against(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    return one[one.index(other[0]) - 1] == other[1]


def _put_back_in(position: Position) -> None:
    for player in position.table.players.values():
        if player.out and 1 - position.belief.chance_empty(player.name) >= BACK_IN:
            position.put_back_in(player.name)
    for name, cards in position.best.cards.items():
        if cards:
            position.put_back_in(name)


def _pile_is_open(position: Position) -> bool:
    return position.gatherer is not None or isinstance(position.claim, Disputed | AwaitingShout)


def _last_card_is_open(position: Position) -> bool:
    """Whether the top card may be its player's last, and may still win them the pile."""
    name = position.pile.top_player
    may_be_last = name is not None and name in position.table and position.belief.chance_empty(name) > 0.5
    return may_be_last and position.might_be_good


def _put_out_the_empty(position: Position) -> None:
    belief, table, debt = position.belief, position.table, position.debt
    top_player, is_open = position.pile.top_player, _pile_is_open(position)
    # If everybody has run out, the one who held a card longest is left.
    for player in sorted(table.still_in(), key=lambda player: player.name == top_player):
        name = player.name
        may_slap = name == top_player and position.might_be_good
        if may_slap or (debt and name in (debt.player, debt.ower if is_open else None)):
            player.note_still_open(position.now_s)
        elif is_open or len(table.still_in()) <= (1 if belief.exact else 2):
            continue  # unless the counts are exact, the last to go out does so as the winner is named
        elif belief.chance(lambda turns, name=name: name not in turns.contenders) >= OUT:  # type: ignore[misc]
            _put_out(position, name)


def _put_out(position: Position, name: str) -> None:
    is_news = position.belief.exact or position.now_s - position.table[name].in_s <= STALE_OUT_S
    position.put_out(name, aloud=is_news)


def _count_up(position: Position) -> None:
    """Most cards wins a timed game. If the counts leave that in doubt, the table is asked for one."""
    cards, belief = position.best.cards, position.belief
    most = max(cards.values(), default=0)
    leaders = tuple(name for name in position.table.players if cards[name] == most)
    doubted = {name: belief.variance(name, held) for name, held in cards.items() if belief.doubts(name, held)}
    spread = {name: math.sqrt(doubted.get(name, 0.0)) for name in cards}
    rivals = (name for name in cards if name != leaders[0])
    if any(most - cards[name] < _CLEAR_LEAD_SDS * (spread[name] + spread[leaders[0]]) for name in rivals):
        if not position.too_close_to_count:
            position.say("lost_count")
        position.too_close_to_count = True
    else:
        _declare(position, leaders)


def _declare(position: Position, winners: tuple[str, ...]) -> None:
    if winners and winners != position.winners:
        if len(winners) == 1:
            position.say("win", winners[0])
        else:
            position.say("draw")
    position.winners, position.debt = winners, None
