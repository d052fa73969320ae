"""The slap judge: weighs whether a hand came down, has the first one named, and keeps the frames that show it."""

import numpy as np

from referee.base.arrays import Floats
from referee.base.stopwatch import Stopwatch
from referee.rules.doubt import SURE, is_sure
from referee.rules.hint import Hint
from referee.rules.observations import Slap
from referee.vision.closeup.maps import MAP_PX_PER_WIDTH, Layer
from referee.vision.closeup.moments import OPEN_S, Moment
from referee.vision.closeup.shots import Shot, Shots
from referee.vision.scales import Evidence, Scales, chance
from referee.vision.seats.seating import Seating
from referee.vision.slap.landmarks import ON_PILE_WIDTHS, Landmarks, Pose
from referee.vision.slap.order import Order, OrderNetwork
from referee.vision.slap.verdict import decide
from referee.vision.view import HandView, PhotoFinish, Still

_QUICK_S = 0.22  # after the first touch: long enough for a heap to settle, short enough to seem instant
_DOWN_S = 0.08  # after it, the first hand is sharp and has not yet rebounded
_HEAPED_S, _BURIED_AREA = 0.15, 0.5  # by when a heap has formed, and how many square widths show of its lower hand
_HOPELESS_ODDS = -5.0  # MediaPipe cannot make a slap of this, so it is not asked
_STILL_PX = 320
_BEFORE_S = 0.25  # of the lunge, in the photo finish


class SlapJudge:
    def __init__(self, scales: Scales, stopwatch: Stopwatch) -> None:
        self._scales, self._stopwatch = scales, stopwatch
        self._landmarks, self._orders = Landmarks(), OrderNetwork()
        self._poses: tuple[Moment, list[Pose]] | None = None

    def judge(
        self, moment: Moment, shots: Shots, pile: Floats, seating: Seating, hint: Hint, *, last: bool
    ) -> Slap | None:
        """The slap, as soon as it is plain. A doubtful one waits for the `last` chance, and an unlikely one is None."""
        if moment.odds > 0:
            self._orders.prepare(shots, moment.t)
        if moment.odds < _HOPELESS_ODDS or not (last or (shots.last.t - moment.t > _QUICK_S and moment.odds > 0)):
            return None
        if self._poses is None or self._poses[0] is not moment:
            with self._stopwatch.stage("mediapipe"):
                self._poses = moment, self._landmarks.poses(shots.nearest(moment.t + _DOWN_S), pile)
        poses, order = self._poses[1], self._orders.order(shots, moment.t)
        touch = chance(self._scales.odds("slap", _evidence(moment, order, poses), moment))
        if touch < (0.5 if last else SURE):
            return None
        verdict = decide(
            moment, order, poses, seating, self._scales, heaped=_is_heap(shots.nearest(moment.t + _HEAPED_S))
        )
        if verdict is None:
            return None
        # The hand that counts may still be on its way, behind that of a player who is out.
        counts = not hint.turns.order or verdict.player in (None, *hint.playing)
        if not (last or (counts and (is_sure(verdict.confidence) or shots.last.t - moment.t > 1.4 * _QUICK_S))):
            return None
        if verdict.player:
            seating.learn(verdict.player, order.clock, verdict.left, False)
        return Slap(
            moment.t,
            verdict.player,
            verdict.order,
            verdict.margin_ms,
            verdict.confidence,
            verdict.reason,
            touch,
            verdict.order_confidence,
            verdict.lags_ms,
            tuple(10 + lag_ms / 8 if index else 0 for index, lag_ms in enumerate(verdict.lags_ms)),
        )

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


def _evidence(moment: Moment, order: Order, poses: list[Pose]) -> Evidence:
    """Only what the hands did. Children hover most when there is a pattern, so one is no sign of a slap."""
    down = poses[0] if poses and poses[0].is_on_pile else None
    return {
        "noticed": moment.odds / 3,
        "ordered": min(max(order.odds, -9), 9) / 3,
        "hand_down": down is not None,
        "hand_flat": max((down.straight - 0.9) / 0.1, -2) if down else 0,
        "palm_down": 1 - min(down.palm_widths, 2) if down else 0,
        "hand_short": down is None and bool(poses) and poses[0].gap_widths < 2 * ON_PILE_WIDTHS,
    }
