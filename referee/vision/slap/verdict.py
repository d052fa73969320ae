"""Names the first hand of a slap and those that followed, or says that it cannot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from referee.base.arrays import Floats
from referee.base.language import later
from referee.rules.doubt import NAMED, SURE
from referee.rules.seats import clock_gap_hours
from referee.vision.closeup.lanes import CLOCKS
from referee.vision.closeup.moments import Moment
from referee.vision.scales import Scales, chance, log_odds
from referee.vision.seats.seating import Seating
from referee.vision.slap.landmarks import Pose
from referee.vision.slap.order import Head, Order

_SAME_HAND_HOURS = 0.9
_SIDE_ODDS = 1.5  # what MediaPipe's "left" or "right" is worth
_TOGETHER_S = 0.033  # a frame


@dataclass(frozen=True)
class Verdict:
    player: str | None
    order: tuple[str, ...]
    margin_ms: float | None
    confidence: float
    reason: str
    left: float = 0  # the log-odds that the first hand is a left one
    order_confidence: float | None = None
    lags_ms: tuple[float, ...] = ()


def decide(
    moment: Moment, order: Order, poses: Sequence[Pose], seating: Seating, scales: Scales, *, heaped: bool
) -> Verdict | None:
    """None if there are no seats for the hands to belong to. They are `heaped` if one plainly lies under another."""
    down = [pose for pose in poses if pose.is_on_pile]
    lefts = order.heads[:, Head.LEFT] + sum((_near(pose) * (2 * pose.left - 1) * _SIDE_ODDS for pose in down), 0.0)
    owners = seating.owners(order.lanes, lefts, False)
    if not owners:
        return None
    first = max(owners, key=owners.__getitem__)
    lags_s = {name: lag_s for name, lag_s in _hands(order, lefts, seating).items() if name != first}
    rivals = sorted(lags_s, key=lags_s.__getitem__)
    # The hand that MediaPipe sees whole is the top one of a heap, so it is the first only if it is alone.
    whole = sum(2 * seating.chances(pose.clock)[first] - 1 for pose in down)
    noticed = seating.owners(moment.lanes, lefts, False)[first]
    evidence = {
        "ordered": log_odds(owners[first]) / 3,
        "noticed": log_odds(noticed) / 3,
        "alone": not rivals,
        "whole_in_heap": whole * bool(rivals),
        "whole_alone": whole * (not rivals),
    }
    confidence = chance(scales.odds("first", evidence, moment, first))
    hands, margin_ms = (first, *rivals), 1000 * max(lags_s[rivals[0]], 0) if rivals else None
    lags_ms = (0.0, *(1000 * max(lags_s[name], 0) for name in rivals))
    # Hands within a frame of each other may truly have tied, and then the networks can be sure of either.
    # Only a heap, in which the first lies lowest, still tells, and within half a frame only a very plain one.
    lag_s = lags_s[rivals[0]] if rivals else np.inf
    # A heap in which only one arm shows hides another from the same side, which may be a neighbour's.
    least = SURE if lag_s < _TOGETHER_S / 2 or (heaped and not rivals) else NAMED
    if confidence < least or (lag_s < _TOGETHER_S and not heaped):
        runner_up = sorted(owners, key=owners.__getitem__)[-2:-1]
        reason = later("too close to call") if rivals else later("could not tell whose hand")
        hands = hands if rivals else (first, *runner_up)
        return Verdict(None, hands, margin_ms, confidence, reason, lags_ms=lags_ms if rivals else ())
    reason = (
        later("the only hand")
        if not rivals
        else later("stopped first")
        if lags_s[rivals[0]] > _TOGETHER_S
        else later("at the bottom of the heap")
    )
    return Verdict(
        first,
        hands,
        margin_ms,
        confidence,
        reason,
        float(order.lanes @ lefts),
        _later_chance(order, lefts, seating, first) if rivals else None,
        lags_ms,
    )


def _hands(order: Order, lefts: Floats, seating: Seating) -> dict[str, float]:
    """How long after the first touch each player's hand came."""
    lags_s: dict[str, float] = {}
    for lane, lag_s in order.lags_s.items():
        if name := seating.nearest(CLOCKS[lane], lefts[lane]):
            lags_s[name] = min(lag_s, lags_s.get(name, np.inf))
    return lags_s


def _later_chance(order: Order, lefts: Floats, seating: Seating, first: str) -> float:
    """That every hand but the first player's came down, and is the player's whom it seems to be."""
    every = 1.0
    for lane in order.lags_s:
        owners = seating.chances(CLOCKS[lane], lefts[lane])
        if (name := max(owners, key=owners.__getitem__)) != first:
            every *= owners[name] * chance(float(order.heads[lane, Head.TOUCHED]))
    return every


def _near(pose: Pose) -> Floats:
    return np.array([clock_gap_hours(clock, pose.clock) < _SAME_HAND_HOURS for clock in CLOCKS], float)
