"""The race for a Thief: of those who slapped, the first to have both touched and shouted wins.

A head start is taken off both of a player's times.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from referee.rules.head_start import hands_of
from referee.rules.observations import Slap
from referee.rules.play.position import AwaitingShout

# How long after the first hand on a Thief its shout may come.
SHOUT_WAIT_S = 1.0


class Finish(NamedTuple):
    """When somebody had done both. With no `player` it is too close to say who."""

    done_s: float
    player: str | None


def await_shout(slap: Slap, now_s: float, first: str | None, head_starts_ms: Mapping[str, int]) -> AwaitingShout:
    """`head_starts_ms` has every hand that counts, and `first` is the first of them with those allowed for."""
    lags_ms = {
        hand.player: (0 if index == 1 and not slap.player else hand.lag_ms) - head_starts_ms[hand.player]
        for index, hand in enumerate(hands_of(slap))
        if hand.player in head_starts_ms
    }
    if first is None:
        lags_ms |= dict.fromkeys(sorted(lags_ms, key=lags_ms.__getitem__)[:2], min(lags_ms.values()))
    touches_s = {name: round(now_s + lag_ms / 1000, 6) for name, lag_ms in lags_ms.items()}
    return AwaitingShout(slap.t, now_s, first, touches_s, {name: ms / 1000 for name, ms in head_starts_ms.items()})


def first_finish(wait: AwaitingShout, shouts_s: Mapping[str | None, float]) -> Finish | None:
    """By the shouts so far. One of an unknown voice is the first hand's."""

    def finish(name: str, shout_s: float) -> float:
        return max(wait.touches_s[name], round(shout_s - wait.head_starts_s[name], 6))

    finishes = [Finish(finish(name, shouts_s[name]), name) for name in wait.touches_s if name in shouts_s]
    leader = wait.player or min(wait.touches_s, key=wait.touches_s.__getitem__)
    if None in shouts_s:
        finishes.insert(0, Finish(finish(leader, shouts_s[None]), wait.player))
    first = min(finishes, key=lambda finish: finish.done_s, default=None)
    if first and wait.player is None and sum(each.done_s == wait.touches_s[leader] for each in finishes) > 1:
        return Finish(first.done_s, None)  # both had shouted, so it is down to the hands
    return first


def decided_s(wait: AwaitingShout, shouts_s: Mapping[str | None, float]) -> float:
    """When no further shout can change the winner."""
    first = first_finish(wait, shouts_s)
    last_chance_s = round(first.done_s + max(wait.head_starts_s.values()), 6) if first else math.inf
    return min(wait.since_s + SHOUT_WAIT_S, last_chance_s)
