"""A hand over a pattern that may only be hovering. From above the two look alike, so what happens next decides."""

from dataclasses import dataclass, replace

from referee.base.arrays import Floats
from referee.base.language import later
from referee.rules.doubt import NAMED
from referee.rules.observations import Slap
from referee.vision.closeup.shots import Shot, area, differs, within
from referee.vision.view import PhotoFinish

_HOVER_S = 1.3  # a hand that stays longer has come down
_TAKING_S = 2.5  # one that has left, and has not taken the pile by now, never came down
_HAND_AREA = 0.15  # square widths


@dataclass
class Hover:
    """`slap` is what to report if it proves to be one, and `clock` where its arm comes from. It lay as in `shot`."""

    slap: Slap
    clock: float
    finish: PhotoFinish
    shot: Shot
    left_t: float | None = None

    def follow(self, shot: Shot, pile: Floats) -> None:
        """The arm network may not see the hand at all, so it has left only once the picture has changed too."""
        there = within(pile, 0.6)
        masked = area(shot.arm & shot.reaching_from(self.clock) & there) >= _HAND_AREA
        if self.left_t is None and not masked and area(differs(shot.tones, self.shot.tones) & there) > 3 * _HAND_AREA:
            self.left_t = shot.t

    def has_come_down(self, now: float) -> bool:
        return self.left_t is None and now - self.slap.t > _HOVER_S

    def has_lapsed(self, now: float) -> bool:
        return now - self.slap.t > _TAKING_S

    def followed_by(self, slap: Slap) -> Slap:
        """The later slap is the real one, unless this hand was still there, when either may have been first."""
        if slap.player == self.slap.player or (self.left_t is not None and self.left_t < slap.t):
            return slap
        hands = tuple(dict.fromkeys((*self.slap.order, *slap.order)))
        untimed = replace(slap, margin_ms=None, lags_ms=(), spreads_ms=())
        return replace(untimed, player=None, order=hands, reason=later("too close to call"))


def is_hover(slap: Slap) -> bool:
    """Whether it may be one, so that it wins no pile until it is borne out."""
    return (slap.touch_confidence or 1) < NAMED
