"""Tells from motion alone whether a game is going on, so that it works when every network is blind.

In a game, arms come to one place from one side after another, and each leaves it looking new. A dealer and a child who
tidies come from one side, and those who point and argue leave the place as it was.
"""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Mask
from referee.cards.find.outline import placement
from referee.vision.repair.samples import median
from referee.vision.steady import TableFrame

_THUMB_PX = 160
_GLANCE_S = 0.095
_GLANCING_S, _WEIGHING_S = 0.5, 3.0  # after a card, before pictures are kept, and before they are worth any work
_WINDOW_S = 12.0
_STILL_S, _TRAIL_S = 0.3, 0.35  # a place is at rest this long between two arms. An arm's trail is this long
_NOISES, _CONTRAST, _LEAST_LEVELS = 4.0, 0.06, 1.0  # a change is above the noise, and a share of the picture's range
_REACH, _PLACE = 0.3, 0.2  # of the spread of all motion: the least way to an arm's middle, and a pile's radius
_MIDDLE = 0.6  # of that spread: a pile lies among the players, and a stack further out
_LEAST_S = 6.0  # of such visits: longer than a slap, the taking of the pile and the next flip
_OTHER_SIDE = np.cos(np.radians(45))
_NEW_SHARE = 0.12  # of the place
_TURNS, _NEW_LOOKS = 3, 3  # changes of side, and looks that were new less those that were not


@dataclass(frozen=True)
class Play:
    """Where cards seem to be played, and how broad a hand is there, in the table's pixels."""

    x: float
    y: float
    hand_px: float


@dataclass(frozen=True, eq=False)
class _Glance:
    t: float
    before: Image  # the picture a glance earlier
    slack: float  # in levels
    trails: Mask
    reached: Mask  # where an arm has just come from afar
    turned: Mask  # and came from another side than last time


class Activity:
    """Weighs the motion since the last card that was read."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[float, Image]] = deque()
        self._glances: deque[_Glance] = deque()
        self._motion: _Motion | None = None
        self._since_t = self._glanced_t = -np.inf

    def restart(self, t: float) -> None:
        self._waiting.clear()
        self._glances.clear()
        self._motion, self._since_t = None, t

    def see(self, frame: TableFrame) -> Play | None:
        scale = min(_THUMB_PX / max(frame.image.shape[:2]), 1)
        if frame.t - self._glanced_t >= _GLANCE_S and frame.t - self._since_t > _GLANCING_S and not frame.jolted:
            self._glanced_t = frame.t
            self._waiting.append((frame.t, _thumbnail(frame, scale)))
        if not self._waiting or frame.t - self._since_t < _WEIGHING_S:
            return None
        for _ in range(min(len(self._waiting), 2)):
            self._weigh(*self._waiting.popleft())
        if not (self._motion and self._glances and self._glances[-1].reached.any()):
            return None
        return self._play(self._motion, scale)

    def _weigh(self, t: float, thumb: Image) -> None:
        if self._motion is None or self._motion.last.shape != thumb.shape:
            self._motion = _Motion(thumb)
            self._glances.clear()
            return
        self._glances.append(glance := self._motion.see(t, thumb))
        self._motion.turns += glance.turned
        while self._glances[0].t < t - _WINDOW_S:
            self._motion.turns -= self._glances.popleft().turned

    def _play(self, motion: "_Motion", scale: float) -> Play | None:
        turns = cv2.erode(motion.turns, np.ones((2, 2), np.uint8)) * self._glances[-1].reached
        turns *= motion.among_players
        if turns.max() < _TURNS:
            return None
        places = np.argwhere(turns == turns.max())
        y, x = places[np.abs(places - places.mean(axis=0)).sum(axis=1).argmin()].tolist()
        radius = max(round(_PLACE * motion.spread_px), 2)
        around = np.s_[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1]
        visits = [glance for glance in self._glances if glance.reached[y, x]]
        if visits[-1].t - visits[0].t < _LEAST_S:
            return None
        looks = [visit.before[around] for visit in visits]
        are_new = [
            all(np.mean(_change(look, earlier) > visit.slack) > _NEW_SHARE for earlier in looks[:index])
            for index, (look, visit) in enumerate(zip(looks, visits, strict=True))
        ][1:]
        if 2 * sum(are_new) - len(are_new) < _NEW_LOOKS:
            return None
        breadths = [cv2.distanceTransform(visit.trails.view(np.uint8), cv2.DIST_L2, 3).max() for visit in visits]
        return Play(x / scale, y / scale, 2 * float(median(np.array(breadths))) / scale)


class _Motion:
    """For each place: when it last moved, the way to the arm that last came, and how often that way has turned."""

    def __init__(self, first: Image) -> None:
        self.last = first
        self.turns = np.zeros(first.shape[:2], np.uint8)
        self.spread_px, self._middle = 0.0, (0.0, 0.0)
        self._moved_t = np.full(first.shape[:2], -np.inf)
        self._ways = np.zeros((*first.shape[:2], 2))

    @property
    def among_players(self) -> Mask:
        y, x = np.ogrid[: self.last.shape[0], : self.last.shape[1]]
        return np.asarray((x - self._middle[0]) ** 2 + (y - self._middle[1]) ** 2 < (_MIDDLE * self.spread_px) ** 2)

    def see(self, t: float, thumb: Image) -> _Glance:
        before, self.last = self.last, thumb
        gain = float(median(((thumb[::7, ::7, 1] + 1.0) / (before[::7, ::7, 1] + 1.0)).ravel()))
        change, levels = _change(thumb, before, gain), np.sort(thumb[::3, ::3, 1], None)
        contrast = float(levels[-1 - len(levels) // 500]) - float(levels[len(levels) // 500])
        noise = float(np.sort(change[::5, ::5], None)[: change[::5, ::5].size * 3 // 4 + 1].mean())
        slack = max(_NOISES * noise, _CONTRAST * contrast, _LEAST_LEVELS)
        moving = change > slack
        stirred = moving & (self._moved_t < t - _STILL_S - _GLANCE_S / 2)
        self._moved_t[moving] = t
        trails, reached, turned = self._moved_t > t - _TRAIL_S, np.zeros_like(moving), np.zeros_like(moving)
        if stirred.any():
            spread = cv2.moments((self._moved_t > t - _WINDOW_S).view(np.uint8), binaryImage=True)
            self.spread_px = ((spread["mu20"] + spread["mu02"]) / spread["m00"]) ** 0.5
            self._middle = spread["m10"] / spread["m00"], spread["m01"] / spread["m00"]
            _, parts, _, middles = cv2.connectedComponentsWithStats(cv2.dilate(trails.view(np.uint8), np.ones((5, 5))))
            y, x = np.nonzero(stirred)
            ways = middles[parts[y, x].astype(int)] - np.stack([x, y], axis=1)
            lengths = np.hypot(*ways.T)
            far = lengths > _REACH * self.spread_px
            y, x, ways = y[far], x[far], ways[far] / lengths[far, None]
            turned[y, x] = self._ways[y, x].any(axis=1) & ((ways * self._ways[y, x]).sum(axis=1) < _OTHER_SIDE)
            self._ways[y, x], reached[y, x] = ways, True
        return _Glance(t, before, slack, trails, reached, turned)


def _change(now: Image, before: Image, gain: float = 1) -> Floats:
    """Smoothed, since in the dark an arm is fainter than the noise."""
    blue, green, red = cv2.split(np.abs(cv2.blur(cv2.addWeighted(now, 1, before, -gain, 0, dtype=cv2.CV_32F), (3, 3))))
    return np.asarray(cv2.max(cv2.max(blue, green), red))


def _thumbnail(frame: TableFrame, scale: float) -> Image:
    size = [max(1, round(side * scale)) for side in frame.image.shape[1::-1]]
    move, flags = frame.to_image @ placement((0, 0), 0.5 / scale), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    double = cv2.warpAffine(frame.image, move[:2], [2 * side for side in size], None, flags, cv2.BORDER_REPLICATE)
    return cv2.resize(double, size, interpolation=cv2.INTER_AREA)
