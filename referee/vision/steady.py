"""Follows the table as the camera moves, so that the pile and the seats stay where they are."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Mask, Points
from referee.cards.find.outline import moved, placement
from referee.video.frame import Frame
from referee.vision.repair.samples import detail_of, median, thumbnail
from referee.vision.repair.wobble import Wobble

_MOST_CORNERS, _LEAST_CORNERS = 70, 8
_AGREE_PX, _STILL_PX = 1.0, 0.3  # of the thumbnail
_STILL_SHARE = 0.15  # of the corners. Hands move the rest, but nothing else holds so many in place
_AGREE_SHARE = 0.35
_SPREAD = 0.13  # of the thumbnail: corners that move together within less are one arm's
_QUIET_LEVELS = 3  # of change on the key's edges, below which there is nothing to track
_KEY_S = 2.0  # after this long the cards and hands in a key frame are out of date
_SEARCH_GAP_S, _GIVE_UP_S = 0.25, 1.0
_UPSET_SHARE = 0.88  # of the edges changing: more than arms can cover
_PROBES, _PROBE_GRID, _PROBE_CELL = 150, 160, 5  # each way: pixels on edges, one a cell of a grid this wide
_PROBE_PX = 0.25  # of the picture itself: how far an edge may have moved
_PROBE_GAP_S = 0.12  # before they are chosen again
_UNMOVED = np.eye(3)


@dataclass(frozen=True, eq=False)
class TableFrame:
    """A frame, and where the table lies in it. The table's pixels are those of the picture in which play began.

    It is `jolted` if the picture has changed and the table could not be followed, and `smeared` if it builds on
    packets that were lost.
    """

    t: float
    image: Image
    to_image: Floats = field(default_factory=lambda: _UNMOVED)
    jolted: bool = False
    smeared: bool = False

    @cached_property
    def steadied(self) -> Frame:
        """The whole picture, in the table's pixels."""
        if self.to_image is _UNMOVED:
            return Frame(self.t, self.image)
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, self.image.shape[1::-1]
        return Frame(self.t, cv2.warpAffine(self.image, self.to_image[:2], size, None, flags, cv2.BORDER_REPLICATE))

    @property
    def strayed(self) -> float:
        """How far the camera has moved since play began, as a share of the picture's longer side."""
        if self.to_image is _UNMOVED:
            return 0.0
        height, width = self.image.shape[:2]
        corners = np.array([(0, 0), (width, 0), (0, height), (width, height)], np.float32)
        return float(np.linalg.norm(moved(corners, self.to_image) - corners, axis=1).max() / max(height, width))


class _Key:
    """A thumbnail to track against. `from_table` maps the table to it, both at the thumbnail's scale."""

    def __init__(self, t: float, grey: Image, from_table: Floats) -> None:
        self.t, self.grey, self.detail, self.from_table = t, grey, detail_of(grey), from_table
        # Black bars stay put whatever the camera does.
        lit = cv2.erode((grey > 4).view(np.uint8), np.ones((13, 13), np.uint8), borderValue=0)
        found = cv2.goodFeaturesToTrack(self.detail, _MOST_CORNERS, 0.02, max(grey.shape) / 16, mask=lit, blockSize=5)
        self.corners: Points = np.zeros((0, 2), np.float32) if found is None else found.reshape(-1, 2)


class _Probes:
    """A few pixels on edges. While most keep their level the camera is still, and the picture need not be read."""

    def __init__(self, frame: Frame) -> None:
        self._shape = frame.image.shape
        step = max(max(self._shape) // _PROBE_GRID, 1)
        rows, columns = ((side - 2) // (step * _PROBE_CELL) for side in self._shape[:2])
        y, x = (np.arange(max(cells, 0) * _PROBE_CELL) * step + 1 for cells in (rows, columns))
        cells = (y[:, None] * self._shape[1] + x).reshape(max(rows, 0), _PROBE_CELL, max(columns, 0), _PROBE_CELL)
        greens = 3 * cells.swapaxes(1, 2).reshape(-1, _PROBE_CELL**2) + 1
        levels, places, slacks = frame.image.reshape(-1), [], []
        for to_next in (3, 3 * self._shape[1]):
            slopes = np.abs(levels[greens + to_next].astype(np.int16) - levels[greens - to_next]) / 2
            steepest = np.argsort(slopes.max(axis=1))[-_PROBES:]
            places.append(greens[steepest, slopes[steepest].argmax(axis=1)])
            slacks.append(_PROBE_PX * slopes[steepest].max(axis=1))
        self._places, self._slacks = np.array(places), np.array(slacks)
        self._levels = levels[self._places] + 0.5

    def are_still(self, image: Image) -> bool:
        """Both those across and those down: a camera can slide along the grain of a table."""
        if image.shape != self._shape or not self._places.size:
            return False
        now = image.reshape(-1)[self._places] + 0.5
        # Less light flattens the edges too, so a picture that has gone black is not a still one.
        same = np.abs(now / median((now / self._levels).ravel()) - self._levels) < self._slacks
        return bool(2 * same.sum(axis=1).min() > same.shape[1])


class Steadier:
    def __init__(self) -> None:
        self._wobble = Wobble()
        self._probes: _Probes | None = None
        self._to_image = _UNMOVED
        self._probed_t = -np.inf
        self._key: _Key | None = None
        self._pose = _UNMOVED  # from the table to the thumbnail
        self._tracked: tuple[Image, Mask] | None = None  # the last detail that was tracked, and its edges
        self._held_t = self._searched_t = -np.inf

    @property
    def is_wobbling(self) -> bool:
        return self._wobble.is_found

    def see(self, frame: Frame) -> TableFrame:
        if self._probes and not self._wobble.is_found and self._probes.are_still(frame.image):
            self._held_t = frame.t
            return TableFrame(frame.t, frame.image, self._to_image, smeared=frame.is_smeared)
        frame = self._wobble.straightened(frame)
        grey, scale = thumbnail(frame.image)
        if self._key is None or self._key.grey.shape != grey.shape:
            self._key, self._tracked, self._held_t = _Key(frame.t, grey, self._pose), None, frame.t
        detail, jolted, pose = detail_of(grey), False, self._pose
        change = cv2.absdiff(detail, self._tracked[0])[self._tracked[1]] if self._tracked else np.array([255])
        if change.size and np.count_nonzero(change > _QUIET_LEVELS) > change.size / 2:
            self._probes = None
            upset = float(np.mean(change > _QUIET_LEVELS)) > _UPSET_SHARE
            jolted = not self._follow(frame.t, self._key, grey, detail, upset) and upset
            edges = cv2.morphologyEx(detail, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
            self._tracked = detail, edges > max(float(np.percentile(edges[::5, ::5], 96)), 12)
        else:
            self._held_t = frame.t
            if frame.t - self._probed_t > _PROBE_GAP_S and not self._wobble.is_found:
                self._probes, self._probed_t = _Probes(frame), frame.t
        if self._pose is not pose:
            to_thumb = placement(((scale - 1) / 2,) * 2, scale)
            self._to_image = np.linalg.inv(to_thumb) @ self._pose @ to_thumb
        return TableFrame(frame.t, frame.image, self._to_image, jolted, frame.is_smeared)

    def anchor(self) -> None:
        """The picture as it is now becomes the table."""
        self._key, self._probes, self._pose, self._to_image = None, None, _UNMOVED, _UNMOVED

    def _follow(self, t: float, key: _Key, grey: Image, detail: Image, upset: bool) -> bool:
        pose, share = self._track(key, detail, self._pose)
        if pose is None and upset and t - self._searched_t >= _SEARCH_GAP_S and len(key.corners) >= _LEAST_CORNERS:
            self._searched_t, guess = t, _search(key.grey, grey)
            pose, share = (None, 0) if guess is None else self._track(key, detail, guess @ key.from_table)
        if pose is not None:
            self._pose, self._held_t = pose, t
        if t - self._held_t > _GIVE_UP_S or (pose is not None and (t - key.t > _KEY_S or share < 2 * _AGREE_SHARE)):
            self._key, self._held_t = _Key(t, grey, self._pose), t
        return pose is not None or len(key.corners) < _LEAST_CORNERS

    @staticmethod
    def _track(key: _Key, detail: Image, pose: Floats) -> tuple[Floats | None, float]:
        """A better pose, and the share of the key's corners that bear it out."""
        if len(key.corners) < _LEAST_CORNERS:
            return None, 0
        from_key, size = pose @ np.linalg.inv(key.from_table), detail.shape[::-1]
        aligned = cv2.warpAffine(detail, from_key[:2], size, None, cv2.WARP_INVERSE_MAP | 1, borderValue=128)
        places = moved(key.corners, from_key)
        corners = key.corners[((places > 4) & (places < np.subtract(size, 4))).all(axis=1)]
        if len(corners) < _LEAST_CORNERS:
            return None, 0
        stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05)
        ends, found, _ = cv2.calcOpticalFlowPyrLK(
            key.detail, aligned, corners, corners.copy(), winSize=(11, 11), maxLevel=2, criteria=stop
        )
        starts, ends = corners[found[:, 0] > 0], ends[found[:, 0] > 0]
        steps = np.linalg.norm(ends - starts, axis=1)
        stayed = starts[steps < _STILL_PX]
        step, agreeing = _similarity(starts, ends, _AGREE_PX) if len(stayed) < len(corners) / 2 else (None, starts)
        # The middle of a zoom stays too, but there the move says that it should.
        held = len(stayed) >= max(_STILL_SHARE * len(corners), _LEAST_CORNERS / 2)
        if held and (step is None or np.median(np.linalg.norm(moved(stayed, step) - stayed, axis=1)) > 2 * _STILL_PX):
            return pose, np.count_nonzero(steps < _AGREE_PX) / len(key.corners)
        if step is None or len(agreeing) < _AGREE_SHARE * len(corners) or agreeing.std(0).max() < _SPREAD * max(size):
            return None, 0
        return from_key @ step @ key.from_table, len(agreeing) / len(key.corners)


def _search(key: Image, grey: Image) -> Floats | None:
    """From the key to a picture that has jumped or turned. A cloth's pattern matches everywhere, and so has no say."""
    sift = cv2.SIFT.create(600)
    (old, old_marks), (new, new_marks) = (sift.detectAndCompute(picture, None) for picture in (key, grey))
    if min(len(old), len(new)) < _LEAST_CORNERS:
        return None
    pairs = [a for a, b in cv2.BFMatcher().knnMatch(new_marks, old_marks, 2) if a.distance < 0.75 * b.distance]
    starts, ends = [old[pair.trainIdx].pt for pair in pairs], [new[pair.queryIdx].pt for pair in pairs]
    return _similarity(np.array(starts, np.float32), np.array(ends, np.float32), 3 * _AGREE_PX)[0]


def _similarity(starts: Points, ends: Points, slack_px: float) -> tuple[Floats | None, Points]:
    """The move that most points agree on, and those points."""
    if len(starts) < _LEAST_CORNERS:
        return None, starts
    move, agree = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=slack_px, maxIters=200)
    if move is None or agree.sum() < _LEAST_CORNERS or not 0.1 < np.linalg.det(move[:, :2]) < 10:
        return None, starts
    return np.vstack([move, (0, 0, 1)]), starts[agree[:, 0] > 0]
