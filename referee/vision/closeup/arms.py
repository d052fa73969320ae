"""Groups the arm network's pixels into arms. Every pixel votes for a palm, a direction and a layer."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.base.arrays import Floats, Mask, Points
from referee.vision.closeup.maps import MAP_PX_PER_WIDTH, SHOULDER_WIDTHS, Layer, map_places

_PLACES = map_places()
_PIXEL_AREA = MAP_PX_PER_WIDTH**-2
# Votes of one arm agree to within this: a chord of the unit circle (17 degrees), and card widths.
_TURN_SPREAD, _PALM_SPREAD = 0.3, 0.8
_LAYER_WEIGHT = 0.9
_MIN_AREA = 0.35  # square widths: four fingers
_SUREST_THUMB = 0.97
_MAX_ARMS = 8
_MAX_VOTERS = 220


@dataclass(frozen=True, eq=False)
class Arm:
    """One arm in one picture. Places are in card widths from the middle."""

    palm: Floats
    direction: Floats  # a unit vector towards its owner
    left: float  # log-odds
    mask: Mask  # at the maps' size

    @property
    def shoulder(self) -> Floats:
        return self.palm + self.direction * SHOULDER_WIDTHS

    @property
    def clock(self) -> float:
        """Where its owner sits."""
        return clock_of(self.shoulder)

    def outlines(self) -> list[Points]:
        """In card widths."""
        smooth = cv2.blur(cv2.resize(self.mask.astype(np.uint8) * 255, None, fx=4, fy=4), (5, 5))
        contours, _ = cv2.findContours((smooth > 127).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_TC89_KCOS)
        middle, scale = (len(smooth) - 1) / 2, 4 * MAP_PX_PER_WIDTH
        return [(line[:, 0] - middle) / scale for line in contours if cv2.contourArea(line) > 0.08 * scale**2]


def clock_of(place: Floats) -> float:
    return float(np.arctan2(place[0], -place[1]) * 6 / np.pi % 12)


def find_arms(maps: Floats) -> tuple[Arm, ...]:
    """The arms in the network's planes."""
    y, x = np.nonzero(maps[Layer.ARM] > 0)
    if len(y) * _PIXEL_AREA < _MIN_AREA:
        return ()
    values = maps[:, y, x].T
    ways = values[:, Layer.FROM_X : Layer.PALM_X]
    sureness = np.linalg.norm(ways, axis=1).clip(1e-3, 1)
    palms = values[:, Layer.PALM_X :] + _PLACES[y, x]
    # Neighbours' arms can be parallel, with one palm on the other. Then only their layers differ.
    levels = np.tanh((values[:, [Layer.OVER]] - values[:, [Layer.UNDER]]) / 4) * _LAYER_WEIGHT
    votes = np.hstack([ways / sureness[:, None] / _TURN_SPREAD, palms / _PALM_SPREAD, levels])
    centres = _centres(votes, sureness**2)
    if not centres:
        return ()
    gaps = np.linalg.norm(votes[:, None] - np.array(centres), axis=2)
    nearest, arms = gaps.argmin(axis=1), []
    for index in range(len(centres)):
        own = (nearest == index) & (gaps[:, index] < 3.5)
        if not own.any():
            continue
        in_hand = values[own, Layer.HAND] > 0
        agreement = np.exp(-(gaps[own, index] ** 2) / 2) * sureness[own]
        near_palm = agreement * np.exp(-np.sum(values[own, Layer.PALM_X :] ** 2, axis=1) / 3)
        way = (agreement * np.where(in_hand, 0.2, 1)) @ ways[own]
        way /= np.linalg.norm(way) + 1e-9
        thumb = np.average(values[own, Layer.THUMB_X : Layer.FROM_X], 0, near_palm + 1e-9).tolist()
        left = 2 * float(np.arctanh(np.clip(thumb[0] * way[1] - thumb[1] * way[0], -_SUREST_THUMB, _SUREST_THUMB)))
        mask = np.zeros(maps.shape[1:], bool)
        mask[y[own], x[own]] = True
        palm = np.average(palms[own], 0, near_palm + 1e-9)
        arms.append(Arm(palm, way, left, mask))
    return tuple(arms)


def _centres(votes: Floats, weights: Floats) -> list[Floats]:
    """The densest places among the votes, densest first."""
    step = len(votes) // _MAX_VOTERS + 1
    sample = votes[::step]
    squares = np.sum(sample**2, axis=1)
    near = (squares[:, None] + squares - 2 * sample @ sample.T < 1).astype(np.float32)
    left, centres = weights[::step].copy(), []
    for _ in range(_MAX_ARMS):
        density = near @ left * (left > 0)
        best = int(density.argmax())
        area = density[best] * step * _PIXEL_AREA
        if area < _MIN_AREA:
            break
        centre = np.average(sample, 0, near[best] * left)
        left[np.linalg.norm(sample - centre, axis=1) < 1.45] = left[best] = 0
        centres.append(centre)
    return centres
