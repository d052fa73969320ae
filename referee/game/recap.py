"""Each game of a log once it is over: its result, and every slap with its hands and what came of it."""

import bisect
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from referee.log.file import GameLog
from referee.rules.calls import PATTERN_NAMES, SLAP_CALLS, Call
from referee.rules.game import Game
from referee.rules.head_start import Hand, hands_of
from referee.rules.house import HouseRules
from referee.rules.observations import Card, SetRule, Sighting, Slap
from referee.rules.record import Record
from referee.rules.state import Result
from referee.rules.timeline import Ruling

_time = attrgetter("t")
SLIPS = ("slip_slap", "forgiven")
_WINS = (*PATTERN_NAMES, "takes")
AWARDS = (*_WINS, "munched")  # the calls that give a pile
_ON_A_PATTERN = (*PATTERN_NAMES, "tie", "who_first", "who_shouted")


@dataclass(frozen=True)
class HandResult:
    """`lag_ms` is from the slap's first touch, and `reaction_ms` from the landing of the card that made it good."""

    player: str
    lag_ms: float | None
    reaction_ms: float | None


@dataclass(frozen=True)
class JudgedSlap:
    """`hands` and `margin_ms` are what the camera saw, even where the table has decided otherwise (`by_table`).

    `winner` is who had the pile in the end, and `calls` are those that the slap led to.
    """

    t: float
    hands: tuple[HandResult, ...]
    margin_ms: float | None
    winner: str | None
    by_table: bool
    calls: tuple[Call, ...]


@dataclass(frozen=True)
class Recap:
    """One game, from its first flip at `start_t` to its last call or card at `end_t`, with the `rules` of then."""

    result: Result
    rules: HouseRules
    start_t: float
    end_t: float
    sightings: tuple[Sighting, ...]
    slaps: tuple[JudgedSlap, ...]
    calls: tuple[Call, ...]


def recaps(log: GameLog) -> list[Recap]:
    """One for each deal. A log in which no card was flipped has one too, with the players as they sat down."""
    game = log.judged()
    state, history = game.state, game.history()
    calls = sorted(game.calls, key=_time)
    events = Record(log.setup, log.observations).events
    slaps = list(_slaps(game, history, calls, {event.t for event in events if isinstance(event, Ruling)}))
    changes = [event for event in events if isinstance(event, SetRule) and not game.refusal(event)]
    deals_t = [-math.inf, *(call.t for call in calls if call.call == "new_game"), math.inf]
    found = []
    for result, (after_t, until_t) in zip(state.results or (state.result,), itertools.pairwise(deals_t), strict=False):
        seen = tuple(each for each in history if max(0, after_t) < each.t <= until_t)
        cards = [each for each in seen if isinstance(each, Card)]
        its_calls = tuple(call for call in calls if after_t < call.t <= until_t and call.call != "new_game")
        its_slaps = tuple(slap for slap in slaps if after_t < slap.t <= until_t)
        times = [*(card.t for card in cards[-1:]), *(call.t for call in its_calls[-1:])]
        start_t = cards[0].t if cards else 0.0
        end_t, rules = max(times, default=0.0), log.setup.rules
        for change in changes:
            rules = rules.changed({change.rule: change.value}) if change.t <= end_t else rules
        found.append(Recap(result, rules, start_t, end_t, seen, its_slaps, its_calls))
    return found


def _slaps(game: Game, history: Sequence[Sighting], calls: Sequence[Call], ruled_t: set[float]) -> Iterator[JudgedSlap]:
    seen = {slap.t: slap for slap in game.slaps_as_seen}
    flips_t = [0.0, *(each.t for each in history if isinstance(each, Card)), math.inf]
    slaps = (each for each in history if isinstance(each, Slap))
    for flips, on_one_card in itertools.groupby(slaps, lambda slap: bisect.bisect(flips_t, slap.t)):
        for slap, its_calls in _with_calls(list(on_one_card), calls, flips_t[flips]):
            as_seen, last = seen.get(slap.t, slap), its_calls[-1] if its_calls else None
            is_good = flips_t[flips - 1] > 0 and any(call.call in _ON_A_PATTERN for call in its_calls)
            hands = _hands(as_seen, (slap.t - flips_t[flips - 1]) * 1000 if is_good else None)
            winner = last.player if last and last.call in _WINS else None
            by_table = last is not None and (slap.t in ruled_t or last.call == "takes")
            margin_ms = as_seen.margin_ms if as_seen.margin_ms is not None or len(hands) < 2 else hands[1].lag_ms
            yield JudgedSlap(slap.t, hands, margin_ms, winner, by_table, tuple(its_calls))


def _with_calls(slaps: list[Slap], calls: Sequence[Call], next_flip_t: float) -> list[tuple[Slap, list[Call]]]:
    """Of the slaps on one card, the one that was judged also gets the take with which the table settled it."""
    near = calls[bisect.bisect_left(calls, slaps[0].t, key=_time) : bisect.bisect(calls, next_flip_t, key=_time)]
    paired = [(slap, [c for c in near if c.t == slap.t and c.call in (*SLAP_CALLS, "takes")]) for slap in slaps]
    judged = next((its_calls for _, its_calls in reversed(paired) if its_calls), paired[0][1])
    if not any(call.call == "munched" or (call.call in SLIPS and call in judged) for call in near):
        judged += [call for call in near if call.call == "takes" and all(call.t != slap.t for slap in slaps)]
    return paired


def _hands(slap: Slap, first_reaction_ms: float | None) -> tuple[HandResult, ...]:
    def result(hand: Hand) -> HandResult:
        if not hand.timed:
            return HandResult(hand.player, None, None)
        reaction_ms = None if first_reaction_ms is None else round(first_reaction_ms + hand.lag_ms, 1)
        return HandResult(hand.player, hand.lag_ms, reaction_ms)

    return tuple(map(result, hands_of(slap)))
