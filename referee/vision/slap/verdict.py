"""Names the first hand of a slap and those that followed, or says that it cannot."""

from dataclasses import dataclass, replace

import numpy as np

from referee.base.arrays import Floats
from referee.base.language import later
from referee.rules.doubt import NAMED, is_sure
from referee.rules.observations import Slap
from referee.rules.seats import clock_gap_hours
from referee.vision.closeup.moments import Moment
from referee.vision.closeup.sectors import CLOCKS
from referee.vision.evidence import Weights, chance, log_odds
from referee.vision.seats.seating import Seating
from referee.vision.slap.landmarks import SAME_HAND_HOURS, Followed, Pose
from referee.vision.slap.order import Head, Order

_SIDE_ODDS = 1.5  # what MediaPipe's "left" or "right" is worth
_TOGETHER_S = 0.033  # a frame
_MOST_RETIMED_S = 0.1  # more might put the slap before its card
_STILL_WIDTHS = 0.25


@dataclass(frozen=True)
class Verdict:
    slap: Slap
    clock: float  # where the first hand comes from
    left: float = 0  # the log-odds that it is a left one


def decide(
    moment: Moment,
    order: Order,
    hands: Followed,
    seating: Seating,
    weights: Weights,
    *,
    heaped: bool,
    touch: float = 1.0,
) -> Verdict | None:
    """None if there are no seats for the hands to belong to. They are `heaped` if one plainly lies under another.

    `touch` is the chance that the first had come down. One that was hovering may have been beaten by a later one.
    """
    sides = (_near(pose) * (2 * pose.left - 1) * _SIDE_ODDS for pose in hands.down)
    lefts = order.heads[:, Head.LEFT] + sum(sides, 0.0)
    owners = seating.owners(order.sectors, lefts, False)
    if not owners:
        return None
    first = max(owners, key=owners.__getitem__)
    rivals = {name: sector for name, sector in _hands(order, lefts, seating).items() if name != first}
    noticed = None if moment.raised else seating.owners(moment.sectors, lefts, False)[first]
    evidence = {
        "ordered": log_odds(owners[first]) / 3 * hands.trust,
        "noticed": 0 if noticed is None else log_odds(noticed) / 3 * hands.trust,
        # Such a heap hides another arm from the same side, which may be a neighbour's.
        "hidden_arm": heaped and not rivals,
        "stranger": _sees_stranger(hands, order, seating, first),
    }
    tied = order.tied(None if heaped else next(iter(rivals.values()), None))
    confidence = chance(weights.odds("first", evidence, moment, first)) * (1 - tied)
    if hands.trust < 0.5:
        # MediaPipe sees the top of a heap and not what lies under it, so alone it names nobody.
        names = filter(None, (seating.nearest(pose.clock) for pose in hands.on_pile))
        reason = later("could not tell whose hand")
        clock = hands.down[0].clock if hands.down else order.clock
        return Verdict(Slap(moment.t, None, tuple(dict.fromkeys(names)), None, 0.0, reason), clock)
    lags_ms = tuple(1000 * max(order.lags_s[sector], 0) for sector in rivals.values())
    slap = Slap(
        moment.t + float(np.clip(order.after_s, -_MOST_RETIMED_S, _MOST_RETIMED_S)),
        first,
        (first, *rivals),
        lags_ms[0] if rivals else None,
        confidence,
        _reason(lags_ms, heaped=heaped),
        lags_ms=(0.0, *lags_ms),
        spreads_ms=(0.0, *(1000 * order.spread_s(sector) for sector in rivals.values())),
    )
    if confidence >= NAMED and (is_sure(touch) or not rivals):
        slap = replace(slap, order_confidence=_later_chance(order, lefts, seating, first) if rivals else None)
    elif rivals:
        slap = replace(slap, player=None, reason=later("too close to call"))
    else:
        either = (first, *sorted(owners, key=owners.__getitem__)[-2:-1])
        slap = Slap(slap.t, None, either, None, confidence, later("could not tell whose hand"))
    return Verdict(slap, order.clock, float(order.sectors @ lefts))


def _sees_stranger(hands: Followed, order: Order, seating: Seating, first: str) -> bool:
    """Whether MediaPipe has another player's hand at rest on the pile, which the order network lacks."""

    def is_known(pose: Pose) -> bool:
        return any(clock_gap_hours(CLOCKS[sector], pose.clock) < 2 * SAME_HAND_HOURS for sector in order.lags_s)

    moves = ((pose, Followed.moved_widths(pose, hands.after)) for pose in hands.down)
    stopped = [pose for pose, widths in moves if widths is not None and widths < _STILL_WIDTHS]
    return any(seating.chances(pose.clock)[first] < 0.5 and not is_known(pose) for pose in stopped)


def _reason(lags_ms: tuple[float, ...], *, heaped: bool) -> str:
    if not lags_ms:
        return later("the only hand")
    return later("at the bottom of the heap") if heaped and lags_ms[0] < 1000 * _TOGETHER_S else later("stopped first")


def _hands(order: Order, lefts: Floats, seating: Seating) -> dict[str, int]:
    """The sector of each player's first hand, in their order."""
    sectors: dict[str, int] = {}
    for sector in sorted(order.lags_s, key=order.lags_s.__getitem__):
        if name := seating.nearest(CLOCKS[sector], lefts[sector]):
            sectors.setdefault(name, sector)
    return sectors


def _later_chance(order: Order, lefts: Floats, seating: Seating, first: str) -> float:
    """That every hand but the first player's came down, and is the player's whom it seems to be."""
    every = 1.0
    for sector in order.lags_s:
        owners = seating.chances(CLOCKS[sector], lefts[sector])
        if (name := max(owners, key=owners.__getitem__)) != first:
            every *= owners[name] * chance(float(order.heads[sector, Head.TOUCHED]))
    return every


def _near(pose: Pose) -> Floats:
    return np.array([clock_gap_hours(clock, pose.clock) < SAME_HAND_HOURS for clock in CLOCKS], float)
