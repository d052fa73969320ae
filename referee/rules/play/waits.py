"""What happens when time passes and nothing is seen. The rules have no clock: they are told the time."""

import math
from collections.abc import Callable
from typing import NamedTuple

from referee.rules.play.ending import LAST_STILL_S, name_winner, name_winner_if_ended, settle, still_wait_s
from referee.rules.play.position import AwaitingShout, Disputed, Position
from referee.rules.play.slaps import end_shout_wait
from referee.rules.play.thief import decided_s

COACH_PATTERN_S = 2.0
# Longer than gathering a pile takes, so that the coach speaks only when the table has stalled.
COACH_TURN_S = 5.0
# A log that does not say when its footage ended is taken to have watched a still table for this long.
_UNRECORDED_STILL_S = 5.0


class _Wait(NamedTuple):
    ends_s: float
    end: Callable[[Position], None]
    outlasts_footage: bool  # a ruling that is owed, where the others only tell the time


def next_wait_t(position: Position) -> float:
    """When the next wait ends, on the camera's clock."""
    return min((_end_t(position, wait) for wait in _waits(position)), default=math.inf)


def run_waits(position: Position, before_t: float, footage_ends_t: float = math.inf) -> None:
    """Ends every wait that ends before `before_t`, which is infinite at the end of the footage.

    The game clock, the coach and the watch on a still table stop with the footage.
    """
    still_ends_t = footage_ends_t
    if math.isinf(before_t) and math.isinf(footage_ends_t):
        still_ends_t = position.still_since_s + position.stopped_s + _UNRECORDED_STILL_S

    def is_over(wait: _Wait) -> bool:
        last_t = still_ends_t if wait.end is name_winner else math.inf if wait.outlasts_footage else footage_ends_t
        return _end_t(position, wait) < min(before_t, last_t)

    while waits := list(filter(is_over, _waits(position))):
        wait = min(waits, key=lambda wait: wait.ends_s)
        position.t = max(position.t, _end_t(position, wait))
        wait.end(position)
        settle(position)
    still_s = still_ends_t - position.stopped_s - position.still_since_s
    if math.isinf(before_t) and position.paused_t is None and not position.winners and still_s >= LAST_STILL_S:
        position.t = max(position.t, round(still_ends_t - min(still_s - LAST_STILL_S, LAST_STILL_S), 6))
        name_winner_if_ended(position)


def game_ends_t(position: Position) -> float | None:
    """When a timed game that has begun will end, unless it is paused again."""
    if position.rules.minutes is None or position.started_s is None:
        return None
    return position.started_s + position.rules.minutes * 60 + position.stopped_s


def _end_t(position: Position, wait: _Wait) -> float:
    return round(wait.ends_s + position.stopped_s, 6)


def _waits(position: Position) -> list[_Wait]:
    if position.started_s is None or position.paused_t is not None or position.winners or position.time_up:
        return []
    waits = []
    claim, debt = position.claim, position.debt
    if isinstance(claim, AwaitingShout):
        waits.append(_Wait(decided_s(claim, position.shouters), _end_shout_wait, True))
    elif isinstance(claim, Disputed):
        pass  # the table decides, however long it takes
    elif debt and debt.closes_s is not None:
        if not debt.doubted:
            waits.append(_Wait(debt.closes_s, Position.munch, True))
    elif position.rules.coach:
        if not position.pattern_named and position.pattern and position.pile.top_player:
            waits.append(_Wait(position.pile.seen[0].landed_s + COACH_PATTERN_S, _name_pattern, True))
        elif position.quiet_since_s is not None and position.next_to_lay:
            waits.append(_Wait(position.quiet_since_s + COACH_TURN_S, _name_turn, False))
    if not isinstance(claim, AwaitingShout) and math.isfinite(still_s := still_wait_s(position)):
        waits.append(_Wait(position.still_since_s + still_s, name_winner, False))
    if position.rules.minutes is not None:
        waits.append(_Wait(position.started_s + position.rules.minutes * 60, _end_game, False))
    return waits


def _end_shout_wait(position: Position) -> None:
    if isinstance(position.claim, AwaitingShout):
        end_shout_wait(position, position.claim)


def _name_pattern(position: Position) -> None:
    position.say("coach_pattern", pattern=position.pattern or "")
    position.pattern_named, position.quiet_since_s = True, position.now_s


def _name_turn(position: Position) -> None:
    position.say("coach_penalty" if position.best.turns.offenders else "coach_turn", position.next_to_lay)
    position.quiet_since_s = None


def _end_game(position: Position) -> None:
    """A pile that was already earned still counts."""
    _end_shout_wait(position)
    if not position.claim and position.gatherer:
        position.munch()
    position.time_up, position.debt = True, None
    position.belief = position.belief.with_turns(lambda turns: turns.restarted(turns.due, turns.taker))
    position.say("time_up")
