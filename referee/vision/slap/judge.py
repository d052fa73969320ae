"""The slap judge: weighs whether a hand came down, has the first one named, and keeps the frames that show it."""

from referee.base.arrays import Floats
from referee.base.stopwatch import Stopwatch
from referee.rules.doubt import SURE, is_sure
from referee.rules.hint import Hint
from referee.rules.observations import Slap
from referee.vision.closeup.lanes import CLOCKS
from referee.vision.closeup.moments import OPEN_S, Moment
from referee.vision.closeup.shots import Shot, Shots
from referee.vision.scales import Evidence, Scales, chance
from referee.vision.seating import Seating
from referee.vision.slap.landmarks import ON_PILE_WIDTHS, Landmarks, Pose
from referee.vision.slap.order import Order, OrderNetwork
from referee.vision.slap.verdict import decide
from referee.vision.view import HandView, PhotoFinish, Still

_QUICK_S = 0.22  # after the first touch: long enough for a heap to settle, short enough to seem instant
_DOWN_S = 0.08  # after it, the first hand is sharp and has not yet rebounded
_HOPELESS_ODDS = -5.0  # MediaPipe cannot make a slap of this, so it is not asked
_STILL_PX = 320
_BEFORE_S = 0.25  # of the lunge, in the photo finish


class SlapJudge:
    def __init__(self, seating: Seating, scales: Scales, stopwatch: Stopwatch) -> None:
        self._seating, self._scales, self._stopwatch = seating, scales, stopwatch
        self._landmarks, self._orders = Landmarks(), OrderNetwork()
        self._poses: tuple[Moment, list[Pose]] | None = None

    def judge(self, moment: Moment, shots: Shots, pile: Floats, hint: Hint, *, last: bool) -> Slap | None:
        """The slap, as soon as it is plain. A doubtful one waits for the `last` chance, and an unlikely one is None."""
        if moment.odds > 0:
            self._orders.prepare(shots, moment.t)
        if moment.odds < _HOPELESS_ODDS or not (last or (shots.last.t - moment.t > _QUICK_S and moment.odds > 0)):
            return None
        if self._poses is None or self._poses[0] is not moment:
            with self._stopwatch.stage("mediapipe"):
                self._poses = moment, self._landmarks.poses(shots.nearest(moment.t + _DOWN_S), pile)
        poses, order = self._poses[1], self._orders.order(shots, moment.t)
        touch = chance(self._scales.odds("slap", _evidence(moment, order, poses, hint.slappable), moment))
        if touch < (0.5 if last else SURE):
            return None
        for clock in (order.clock, *CLOCKS[list(order.lags_s)]):
            self._seating.meet(moment.t, float(clock))
        verdict = decide(moment, order, poses, self._seating, self._scales)
        if verdict is None:
            return None
        # The hand that counts may still be on its way, behind that of a player who is out.
        counts = not hint.turns.order or verdict.player in (None, *hint.turns.order, *hint.last_cards)
        if not (last or (counts and (is_sure(verdict.confidence) or shots.last.t - moment.t > 1.4 * _QUICK_S))):
            return None
        if verdict.player and is_sure(verdict.confidence):
            self._seating.learn(verdict.player, order.clock, verdict.left, False)
        return Slap(
            moment.t, verdict.player, verdict.order, verdict.margin_ms, verdict.confidence, verdict.reason, touch
        )

    @staticmethod
    def is_over(moment: Moment, now: float) -> bool:
        return now - moment.t > OPEN_S

    def finish(self, slap: Slap, shots: Shots) -> PhotoFinish:
        stills = tuple(self._still(shot) for shot in shots.history if shot.t >= slap.t - _BEFORE_S)
        return PhotoFinish(slap.t, slap.player, slap.order, slap.margin_ms, slap.confidence or 0, slap.reason, stills)

    def close(self) -> None:
        self._landmarks.close()

    def _still(self, shot: Shot) -> Still:
        hands = tuple(
            HandView(
                self._seating.nearest(arm.clock, arm.left),
                tuple(shot.lens.to_cut(shot.lens.from_widths(line), _STILL_PX) for line in arm.outlines()),
            )
            for arm in shot.arms
        )
        return Still(shot.t, shot.lens.cut(shot.frame, _STILL_PX), hands)


def _evidence(moment: Moment, order: Order, poses: list[Pose], slappable: bool) -> Evidence:
    down = poses[0] if poses and poses[0].is_on_pile else None
    return {
        "noticed": moment.odds / 3,
        "ordered": min(max(order.odds, -9), 9) / 3,
        "slappable": slappable,
        "hand_down": down is not None,
        "hand_flat": max((down.straight - 0.9) / 0.1, -2) if down else 0,
        "palm_down": 1 - min(down.palm_widths, 2) if down else 0,
        "hand_short": down is None and bool(poses) and poses[0].gap_widths < 2 * ON_PILE_WIDTHS,
    }
