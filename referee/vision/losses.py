"""Doubts what was seen while lost packets smeared the picture, since a smear can pass for a hand or hide one."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from referee.base.language import later
from referee.rules.doubt import SURE, is_sure
from referee.rules.hint import Hint
from referee.rules.observations import Card, Gap, Seen, Slap
from referee.video.frame import Frame
from referee.vision.view import PhotoFinish

_REASON = "damaged picture"
_KEPT_SLAPS = 8  # whose photo finishes may still be to come
_KEPT_S = 10.0  # a candidate for the pile holds its observations back for less
_BEFORE_S, _AFTER_S = 0.3, 0.2  # the pictures around a moment that it is judged from
_ORDER_S = 0.13  # a loss this near the touch, or a margin this small after one, leaves the order open
_PLAIN_TOUCH = 0.995
_DOUBTED = SURE - 0.01  # enough to call a pattern, and too little to fine anybody
_FREQUENT_FRAMES = 60  # of those kept: two seconds
_UNSEEN_CHANCE = 0.05  # that a card was missed in one smeared stretch


class Losses:
    def __init__(self) -> None:
        self._smeared: deque[tuple[float, float]] = deque()  # each such frame's time, and that of the loss
        self._is_smeared = False
        self._unnamed_t: deque[float] = deque(maxlen=_KEPT_SLAPS)

    @property
    def is_frequent(self) -> bool:
        return len(self._smeared) > _FREQUENT_FRAMES

    def see(self, frame: Frame) -> list[Gap]:
        """A gap, when a smeared stretch has ended."""
        was_smeared, self._is_smeared = self._is_smeared, frame.is_smeared
        if self._is_smeared:
            self._smeared.append((frame.t, frame.t - frame.since_loss_s))
        while self._smeared and self._smeared[0][0] < frame.t - _KEPT_S:
            self._smeared.popleft()
        return [Gap(frame.t, _REASON, _UNSEEN_CHANCE)] if was_smeared and not self._is_smeared else []

    def doubted(self, seen: Sequence[Seen], hint: Hint) -> list[Seen]:
        return [self._doubted(each, hint) for each in seen]

    def agreeing(self, finish: PhotoFinish) -> PhotoFinish:
        """The photo finish of a slap that lost its name names nobody either."""
        if finish.t not in self._unnamed_t:
            return finish
        return replace(finish, player=None, margin_ms=None, reason=later("could not tell whose hand"))

    def _doubted(self, seen: Seen, hint: Hint) -> Seen:
        losses_t = [lost_t for t, lost_t in self._smeared if -_BEFORE_S < t - seen.t < _AFTER_S]
        if losses_t and isinstance(seen, Card):
            return replace(seen, confidence=min(seen.confidence or 1, _DOUBTED))
        if not (losses_t and isinstance(seen, Slap)):
            return seen
        # On a pattern even a doubtful hand is told of, or the rules would take it that nobody slapped.
        if (seen.touch_confidence or 1) < _PLAIN_TOUCH and not hint.slappable:
            return Gap(seen.t, _REASON, _UNSEEN_CHANCE)
        # An old smear leaves the hands' motion whole. A new loss takes away the very frames that give their order.
        is_cut = any(abs(lost_t - seen.t) < _ORDER_S for lost_t in losses_t)
        is_clear = not is_cut or (seen.margin_ms or 0) > 1000 * _ORDER_S
        touch = min(seen.touch_confidence or 1, _DOUBTED)
        if is_clear and is_sure(seen.confidence) and is_sure(seen.touch_confidence):
            return replace(seen, touch_confidence=touch)
        self._unnamed_t.append(seen.t)
        return Slap(seen.t, None, confidence=0.0, reason=_REASON, touch_confidence=touch)
