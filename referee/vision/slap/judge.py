"""The slap judge: weighs whether a hand came down, has the first one named, and keeps the frames that show it."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from referee.base.arrays import Floats
from referee.base.stopwatch import Stopwatch
from referee.rules.doubt import SURE, is_sure
from referee.rules.hint import Hint
from referee.rules.observations import Slap
from referee.vision.closeup.maps import MAP_PX_PER_WIDTH, Layer
from referee.vision.closeup.moments import OPEN_S, Moment
from referee.vision.closeup.shots import Shot, Shots
from referee.vision.evidence import Evidence, Weights, chance
from referee.vision.seats.seating import Seating
from referee.vision.slap.landmarks import ON_PILE_WIDTHS, Followed, Landmarks
from referee.vision.slap.order import AFTER_S, Order, OrderNetwork
from referee.vision.slap.verdict import Verdict, decide
from referee.vision.view import HandView, PhotoFinish, Still

_QUICK_S = 0.21  # after the first touch: long enough for a heap to settle, short enough to seem instant
_DOUBTFUL_S = 0.27  # a name that is not sure by then gains little from waiting
_HEAPED_S, _BURIED_AREA = 0.15, 0.5  # by when a heap has formed, and how many square widths show of its lower hand
_HOPELESS_ODDS = -5.0  # MediaPipe cannot make a slap of this, so it is not asked
_STILL_PX = 320
_BEFORE_S = 0.25  # of the lunge, in the photo finish


class SlapJudge:
    def __init__(self, weights: Weights, stopwatch: Stopwatch) -> None:
        self._weights, self._stopwatch = weights, stopwatch
        self._landmarks, self._orders = Landmarks(), OrderNetwork()
        self._looked_t = WeakKeyDictionary[Moment, float]()  # a moment's time drifts, and each new shot is a new look

    def judge(
        self, moment: Moment, shots: Shots, pile: Floats, seating: Seating, hint: Hint, *, last: bool
    ) -> Verdict | None:
        """The slap, as soon as it is plain. A doubtful one waits for the `last` chance, and an unlikely one is None."""
        if moment.odds < _HOPELESS_ODDS or not (last or moment.odds > 0):
            return None
        # A hand with a head start can still win, for as long as the order network can see it.
        age_s, wait_s = shots.now - moment.t, min(_QUICK_S + hint.head_start_s, AFTER_S)
        with self._stopwatch.stage("mediapipe"):
            t = self._looked_t.setdefault(moment, moment.t)
            hands = self._landmarks.follow(shots, t, pile)
        if not (last or age_s > wait_s):
            self._orders.prepare(shots, moment.t)
            return None
        order = self._orders.order(shots, moment.t)
        touch = chance(self._weights.odds("slap", _evidence(moment, order, hands), moment))
        if touch < (0.5 if last else SURE):
            return None
        heaped = _is_heap(shots.nearest(moment.t + _HEAPED_S))
        if (verdict := decide(moment, order, hands, seating, self._weights, heaped=heaped, touch=touch)) is None:
            return None
        slap = replace(verdict.slap, touch_confidence=touch)
        # The hand that counts may still be on its way, behind that of a player who is out.
        counts = not hint.turns.order or slap.player in (None, *hint.playing)
        if not (last or (counts and (is_sure(slap.confidence) or age_s > _DOUBTFUL_S))):
            return None
        if slap.player:
            seating.learn(slap.player, verdict.clock, verdict.left, False)
        return replace(verdict, slap=slap)

    @staticmethod
    def is_over(moment: Moment, now: float) -> bool:
        return now - moment.t > OPEN_S

    def finish(self, slap: Slap, shots: Shots, seating: Seating) -> PhotoFinish:
        stills = tuple(still_of(shot, seating) for shot in shots.history if shot.t >= slap.t - _BEFORE_S)
        return PhotoFinish(slap.t, slap.player, slap.order, slap.margin_ms, slap.confidence or 0, slap.reason, stills)

    def close(self) -> None:
        self._landmarks.close()


def still_of(shot: Shot, seating: Seating) -> Still:
    hands = tuple(
        HandView(
            seating.nearest(arm.clock, arm.left),
            tuple(shot.lens.to_cut(shot.lens.from_widths(line), _STILL_PX) for line in arm.outlines()),
        )
        for arm in shot.arms
    )
    return Still(shot.t, shot.lens.cut(shot.frame, _STILL_PX), hands)


def _is_heap(shot: Shot) -> bool:
    buried = (shot.maps[Layer.UNDER] > 0) & (shot.maps[Layer.ARM] > 0)
    return bool(np.count_nonzero(buried) > _BURIED_AREA * MAP_PX_PER_WIDTH**2)


def _evidence(moment: Moment, order: Order, hands: Followed) -> Evidence:
    """Only what the hands did. Children hover most when there is a pattern, so one is no sign of a slap."""
    landmarks = dict.fromkeys(("down", "flat", "came", "stayed"), 0.0)
    # A hand that is still blurred at the touch may show in the heap.
    for pose in hands.on_pile[:1]:
        came, left = (Followed.moved_widths(pose, each) for each in (hands.before, hands.after if hands.down else ()))
        landmarks = {
            "down": 1,
            "flat": max((pose.straight - 0.9) / 0.1, -2),
            "came": 1 if came is None else min(came, 1),  # a lunge is too blurred to be found
            "stayed": 0 if left is None else 1 - min(2 * left, 2),
        }
    return {
        "noticed": max(moment.odds, _HOPELESS_ODDS) / 3 * hands.trust,
        "ordered": min(max(order.odds, -9), 9) / 3 * hands.trust,
        "hand_short": not landmarks["down"] and bool(hands.at) and hands.at[0].gap_widths < 2 * ON_PILE_WIDTHS,
        **{f"unmasked_{name}": value * (1 - hands.trust) for name, value in landmarks.items()},
    }
