"""How fast each arm moves, by optical flow. A hand that is hidden still shows when it stopped, by its forearm."""

from enum import IntEnum

import cv2
import numpy as np

from referee.base.arrays import Floats, Image
from referee.vision.closeup.sectors import AXES, SECTORS, STRIP, Coarse, cells_of, small
from referee.vision.closeup.shots import PX_PER_WIDTH, Shot


class Flow(IntEnum):
    """What is said of each cell of a sector's strip, and then of the hand and the forearm of its own arm."""

    SPEED = 0
    ALONG = 1
    ACROSS = 2


FLOW_CELLS = len(Flow) * STRIP[0] * STRIP[1]
FLOWS = FLOW_CELLS + 2 * len(Flow)  # all lie between -1 and 1

_PATCH_PX = 6  # at half size, so about two thirds of a palm
_FASTEST = np.log1p(40)  # widths a second. On a log scale, so that a creep is told from a stop


def flows_of(before: Shot, shot: Shot) -> Floats:
    """`SECTORS` rows of `FLOWS`."""
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    finder.setFinestScale(1)
    finder.setPatchSize(_PATCH_PX)
    back_px = finder.calc(_grey(shot), _grey(before), None)  # type: ignore[call-overload, unused-ignore]
    x, y = cv2.split(back_px / np.float32((before.t - shot.t) * PX_PER_WIDTH))
    speed = cv2.magnitude(x, y) + 1e-6
    scaled, coarse = np.log1p(speed) / np.float32(_FASTEST), Coarse(shot)
    planes = np.stack([small(plane) for plane in (scaled, x / speed * scaled, y / speed * scaled)])
    hand, parts = coarse.hand[coarse.seen], []
    for part in (hand, 1 - hand):
        weights = coarse.own * (coarse.near * part)
        means = weights @ planes[:, coarse.seen].T / (weights.sum(1, keepdims=True) + 1)
        parts += [means[:, :1], np.einsum("lax,lx->la", AXES, means[:, 1:])]
    return np.hstack([cells_of(list(planes * coarse.arm)), *parts]).reshape(SECTORS, FLOWS).clip(-1, 1)


def _grey(shot: Shot) -> Image:
    return cv2.convertScaleAbs(cv2.cvtColor(shot.tones, cv2.COLOR_BGR2GRAY), alpha=16)
