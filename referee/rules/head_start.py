"""Head starts: who wins a slap once they are allowed for, and which would make a table even."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

from referee.rules.doubt import is_likely
from referee.rules.observations import Slap
from referee.rules.rule_parsing import MAX_HEAD_START_MS
from referee.rules.seats import name_key

# The chance that it takes to name a winner. Most slaps are far from this edge, so over 98% of winners are right.
_WINNING = 0.95
# Of vision's margins against the truth of rendered slaps, for a log that is too old to give each hand's own.
_UNSTATED_SPREAD_MS = 25.0

MIN_SLAPS = 8  # from fewer, nothing is suggested
_RECENT_SLAPS = 150  # children get quicker, so older ones are left out
_STEP_MS = 10


class Hand(NamedTuple):
    """It came down `lag_ms` after the first touch. One that was not `timed` came no sooner than that."""

    player: str
    lag_ms: float
    spread_ms: float
    timed: bool


class PastSlap(NamedTuple):
    """A good slap: who was in the game, and how long after the first touch each timed hand came down."""

    players: tuple[str, ...]
    lags_ms: Mapping[str, float]


def hands_of(slap: Slap) -> list[Hand]:
    """The first comes first. A slap with only a margin has a time for two hands, and one with no doubt is exact."""
    names = tuple(dict.fromkeys(filter(None, (slap.player, *slap.order))))
    has_lags = names == slap.order and len(slap.lags_ms) == len(names)
    lags_ms = slap.lags_ms if has_lags else (0.0,) if slap.margin_ms is None else (0.0, slap.margin_ms)
    unstated_ms = 0.0 if slap.confidence is None else _UNSTATED_SPREAD_MS
    spreads_ms = slap.spreads_ms if has_lags and len(slap.spreads_ms) == len(names) else None
    return [
        Hand(
            name,
            lags_ms[min(index, len(lags_ms) - 1)],
            spreads_ms[index] if spreads_ms else unstated_ms if index else 0.0,
            index < len(lags_ms),
        )
        for index, name in enumerate(names)
    ]


def first_hand(slap: Slap, head_starts_ms: Mapping[str, int]) -> str | None:
    """Of the players in `head_starts_ms`, who was first with theirs taken off. None if it is too close to call.

    Where vision could not tell which of two hands was first, the winner has to win either way round.
    """
    hands = hands_of(slap)
    readings = [hands]
    if slap.player is None and len(hands) > 1:
        one, other, *rest = hands
        readings.append([one._replace(player=other.player), other._replace(player=one.player), *rest])
    winners = {_winner(reading, head_starts_ms, is_likely(slap.order_confidence)) for reading in readings}
    return winners.pop() if len(winners) == 1 else None


def _winner(hands: Sequence[Hand], head_starts_ms: Mapping[str, int], later_hands_are_real: bool) -> str | None:
    def beats(hand: Hand, rival: Hand) -> float:
        gain_ms = head_starts_ms[hand.player] - head_starts_ms[rival.player]
        # Vision knows the first hand from more than its time: it lies lowest.
        if gain_ms >= 0 and (hand is hands[0] or (hand.timed and not rival.timed)):
            return 1.0
        if not hand.timed or (gain_ms <= 0 and rival is hands[0]):
            return 0.0
        lead_ms, spread_ms = rival.lag_ms - hand.lag_ms + gain_ms, math.hypot(hand.spread_ms, rival.spread_ms)
        return NormalDist(0, spread_ms).cdf(lead_ms) if spread_ms else float(lead_ms > 0)

    counted = [hand for hand in hands if hand.player in head_starts_ms]
    for hand in counted if later_hands_are_real else counted[:1]:
        if math.prod(beats(hand, rival) for rival in counted if rival is not hand) >= _WINNING:
            return hand.player
    return None


def suggest_head_starts(players: Collection[str], past: Sequence[PastSlap]) -> dict[str, int]:
    """Those with which each would have won an equal share of the slaps that they played against each other.

    `past` has the newest first. A player with too few is left out. If chance explains the shares, all get 0.
    """
    spelt = {name_key(name): name for name in players}
    theirs = (_among(slap, spelt) for slap in past)
    slaps = list(itertools.islice((slap for slap in theirs if len(slap.players) > 1 and slap.lags_ms), _RECENT_SLAPS))
    fair = {name: [1 / len(slap.players) for slap in slaps if name in slap.players] for name in players}
    head_starts_ms = {name: 0 for name in players if len(fair[name]) >= MIN_SLAPS}

    def shortfalls() -> dict[str, float]:
        won = Counter(
            min(slap.lags_ms, key=lambda name: slap.lags_ms[name] - head_starts_ms.get(name, 0)) for slap in slaps
        )
        return {name: math.fsum(fair[name]) - won[name] for name in head_starts_ms}

    short = shortfalls()
    if all(short[name] ** 2 <= sum(share * (1 - share) for share in fair[name]) for name in short if short[name] > 0):
        return head_starts_ms
    quickest = min(short, key=short.__getitem__)
    while behind := [
        name for name in short if name != quickest and short[name] > 0 and head_starts_ms[name] < MAX_HEAD_START_MS
    ]:
        head_starts_ms[max(behind, key=short.__getitem__)] += _STEP_MS
        short = shortfalls()
    return head_starts_ms


def _among(slap: PastSlap, spelt: Mapping[str, str]) -> PastSlap:
    """With only the players in `spelt`, which has their names by `name_key`."""
    names = {name: spelt[name_key(name)] for name in slap.players if name_key(name) in spelt}
    return PastSlap(tuple(names.values()), {names[name]: ms for name, ms in slap.lags_ms.items() if name in names})
