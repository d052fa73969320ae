"""The pile as it lay when it was last understood."""

from collections.abc import Sequence

import cv2
import numpy as np

from referee.base.arrays import Floats, Mask
from referee.vision.closeup.shots import CHANGE, Shot, area, carried, differs, grown

_LEAST_AREA = 0.06  # square widths: too little to compare
_UNMOVED = 0.85  # a card that has slid at all is less like itself than this


class PileMemory:
    """A pixel is `known` unless the pile changed while an arm lay over it. A shallow copy stays as it is."""

    def __init__(self, shot: Shot) -> None:
        self._lens, self._tones, self._known = shot.lens, shot.tones, ~grown(shot.arm)
        self._compared: tuple[Floats, Floats, Mask] | None = None

    def settle(self, shot: Shot, changed: Mask | None = None) -> None:
        """Takes the shot as how things lie. What cannot be seen of the `changed` pixels is no longer known."""
        seen = ~grown(shot.arm | shot.moving)
        self._tones = cv2.copyTo(shot.tones, seen.view(np.uint8), self._tones.copy())
        self._known = seen | (self._known if changed is None else self._known & ~grown(changed, 2))

    def aim(self, shot: Shot) -> None:
        """Goes on through this shot's lens."""
        if shot.lens is self._lens:
            return
        self._tones = carried(self._tones, self._lens, shot.lens, shot.tones)
        self._known = carried(self._known.view(np.uint8), self._lens, shot.lens, np.zeros_like(self._known, "u1")) > 0
        self._lens = shot.lens

    def changed(self, shot: Shot) -> Mask:
        return self._differs(shot) & self._known & ~grown(shot.arm)

    def unchanged(self, shot: Shot) -> Mask:
        return ~self._differs(shot) & self._known & ~grown(shot.arm)

    def fresh(self, shot: Shot) -> Mask:
        """Card pixels that look new, or that were never seen."""
        return (self._differs(shot) | ~self._known) & shot.card & ~grown(shot.arm)

    def likeness(self, shot: Shot, where: Mask) -> float | None:
        """To what lay there."""
        return _likeness(shot.tones, self._tones, where & self._known & ~grown(shot.arm, 2))

    def _differs(self, shot: Shot) -> Mask:
        """Each shot is asked about several times."""
        if not (self._compared and self._compared[0] is shot.tones and self._compared[1] is self._tones):
            self._compared = shot.tones, self._tones, differs(shot.tones, self._tones)
        return self._compared[2]


def has_not_moved(clear: Shot, other: Shot, card: Mask) -> bool | None:
    """Whether the `other` shot shows these pixels as the `clear` one does. None if too few of them show."""
    alike = _likeness(clear.tones, other.tones, card & ~grown(other.arm, 2))
    return None if alike is None else alike >= _UNMOVED


def came_to_rest(shots: Sequence[Shot], card: Mask) -> float:
    """Since when these pixels, as far as they showed, have looked as they do in the last shot."""
    t = shots[-1].t
    for earlier in reversed(shots[:-1]):
        if has_not_moved(shots[-1], earlier, card) is False:
            break
        t = earlier.t
    return t


def _likeness(now: Floats, before: Floats, where: Mask) -> float | None:
    """How well the detail agrees, from -1 to 1, whatever the light and shadows."""
    if area(where) < _LEAST_AREA:
        return None
    left, top, across, down = cv2.boundingRect(grown(where, 2).view(np.uint8))
    box = np.s_[top : top + down, left : left + across]
    inside = np.flatnonzero(where[box])
    a, b = (_detail(tones[box]).reshape(-1, 3).take(inside, 0).ravel() for tones in (now, before))
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) + 1e-6))


def _detail(tones: Floats) -> Floats:
    """Clipped, so that one glint or hard edge does not outweigh the print."""
    return np.asarray((tones - cv2.blur(tones, (5, 5))).clip(-CHANGE, CHANGE))
