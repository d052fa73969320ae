"""Passes over a lone bad picture: shifted, torn, green, grey or partly stale.

Whatever its kind, it differs at once from the picture before it, and the picture after it goes back.
"""

from collections import deque

import cv2
import numpy as np

from referee.base.arrays import Image, Mask
from referee.video.frame import Frame
from referee.vision.repair.samples import median

_CHANGE_LEVELS = 20  # more than noise
_SUDDEN, _SUDDEN_SHARE = 1.5, 0.015  # times the change of the last few pictures, plus this share of the picture
_USUAL_PICTURES = 4  # a camera in dim light shows each one up to three times
_LONGEST_S = 0.11  # a change that outlasts this is real
_BACK_SHARE = 0.01  # of the picture: more than a hand that rebounds uncovers again
_GROSS_SHARE = 0.1  # a smaller change is waited on for one picture alone, since it may be a slap


class SpoiltPictures:
    def __init__(self) -> None:
        self._last: Image | None = None
        self._shares: deque[float] = deque(maxlen=_USUAL_PICTURES)
        self._held: list[tuple[Frame, Image, Mask]] = []

    def see(self, frame: Frame, samples: Image) -> list[Frame]:
        """The frames that can be trusted now. One that changed suddenly waits for the next."""
        if self._last is None or self._last.shape != samples.shape:
            self._last = samples
            return [*self.flush(), frame]
        changed = _changed(samples, self._last)
        share = np.count_nonzero(changed) / changed.size
        if self._held and all(_went_back(held, changed) for _, _, held in self._held):
            self._held.clear()
        elif self._held:
            self._held.append((frame, samples, changed))
            first, _, first_changed = self._held[0]
            return [] if first_changed.mean() > _GROSS_SHARE and frame.t - first.t < _LONGEST_S else self._release()
        elif self._shares and share > _SUDDEN * max(self._shares) + _SUDDEN_SHARE:
            self._held.append((frame, samples, changed))
            return []
        self._shares.append(share)
        self._last = samples
        return [frame]

    def flush(self) -> list[Frame]:
        held, self._held = self._held, []
        return [frame for frame, _, _ in held]

    def _release(self) -> list[Frame]:
        """The first held picture showed a real change, so the rest are compared with it."""
        (first, self._last, changed), *rest = self._held
        self._held = []
        self._shares.append(float(changed.mean()))
        return [first, *(ready for frame, samples, _ in rest for ready in self.see(frame, samples))]


def _changed(now: Image, before: Image) -> Mask:
    """Where they differ, once a flicker of the light is taken out."""
    ratios = (now[1::6, 1::6, 1] + np.float32(1)) / (before[1::6, 1::6, 1] + np.float32(1))
    gain = min(max(float(median(ratios.ravel())), 0.8), 1.25) if ratios.size else 1
    same = cv2.inRange(cv2.absdiff(now, cv2.convertScaleAbs(before, alpha=gain)), (0,) * 3, (_CHANGE_LEVELS,) * 3)
    return np.asarray(same == 0)


def _went_back(suspect: Mask, after: Mask) -> bool:
    """Whether, above or below some row, more went back than stayed changed.

    A hand that crosses the picture leaves two places changed for each one that it passes through.
    """
    from_top = np.cumsum((suspect & ~after).sum(axis=1) - after.sum(axis=1)) / suspect.size
    return bool(max(from_top.max(), (from_top[-1] - from_top).max()) > _BACK_SHARE)
