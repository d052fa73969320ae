"""Straightens the picture of a rolling shutter that trembles.

Each row of the sensor is read at its own moment, so each has its own shift. The shifts are fitted, as a smooth curve
over the rows, to the edges of a key picture. A phone that films upright has its rows down the picture.
"""

from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from referee.base.arrays import Floats, Image
from referee.video.frame import Frame
from referee.vision.repair.samples import detail_of, edges_of, median, thumbnail

_KNOTS = 25  # of the curve: enough for four waves
_CELL_PX = 8  # of the thumbnail. Each cell gives its best edge across and its best edge down
_LEVELS = ((4.0, 3), (2.0, 3), (0.8, 4))  # from coarse to fine: the blur in pixels of the thumbnail, and the steps
_NOISE_LEVELS, _SLACK = 1.0, 0.2  # an edge that is further off than this share of the blur is an arm's
_STIFFNESS, _SLACK_PRIOR = 3.0, 0.002  # what it costs to bend the curve, and to move it at all
_RESTLESS_S, _NEXT_S = 0.3, 0.11  # a slap's jolt is over sooner. Frames further apart had a still one between them
_LOOK_GAPS_S = (0.25, 3.0)  # between looks at a camera that keeps moving, doubling while they find nothing
_LOOKS, _MOST_LOOKS = 4, 10  # that find one, more than those that do not
_GAIN = 0.12  # of the edges: how many more the curve must explain than a move of the whole picture
_LEAST_BEND_PX, _GONE_S = 0.1, 2.0  # a picture that bends less for this long is left alone again
_KEY_S, _MEAN_S = 0.4, 2.0  # how long a key lasts, and the time over which the rows' mean place is taken
_REACH_PX = 6.0  # a camera that goes further has moved, and is the steadier's to follow
_NEW_EDGE = 0.15  # the weight of an edge that was not there in the key before


class Wobble:
    def __init__(self) -> None:
        self._rows: _RowShifts | None = None
        self._before: Image | None = None
        self._t = self._due_t = -np.inf
        self._gap_s = _LOOK_GAPS_S[0]
        self._bends: list[Floats] = []

    @property
    def is_found(self) -> bool:
        return self._rows is not None

    def straightened(self, frame: Frame) -> Frame:
        """Give it each frame while it `is_found`, and otherwise those in which the camera may have moved."""
        if self._rows and (self._rows.has_gone(frame.t) or self._rows.shape != frame.image.shape):
            self._rows = None
        if self._rows:
            return replace(frame, image=self._rows.straightened(frame))
        if frame.t - self._t > _NEXT_S:
            self._before, self._due_t, self._gap_s = None, frame.t + _RESTLESS_S, _LOOK_GAPS_S[0]
        self._t = frame.t
        if frame.t >= self._due_t:
            self._look(frame)
        return frame

    def _look(self, frame: Frame) -> None:
        now, before = detail_of(thumbnail(frame.image)[0]), self._before
        self._before = now
        if before is None or before.shape != now.shape or min(now.shape) < 4 * _CELL_PX:
            return
        bends = [_Key(before, sideways).bend(now) for sideways in (False, True)]
        sideways = bends[1][0] > bends[0][0]
        gain, shifts = bends[sideways]
        self._bends = [*self._bends, shifts] if gain > _GAIN else self._bends[1:]
        # An arm that slides along the rows bends them too, but always the same way.
        if len(self._bends) >= _LOOKS and any(shifts @ earlier < 0 for earlier in self._bends):
            self._rows, self._bends = _RowShifts(frame, sideways), []
        if len(self._bends) not in range(1, _MOST_LOOKS):
            self._bends = []
            self._before, self._due_t = None, frame.t + self._gap_s
            self._gap_s = min(2 * self._gap_s, _LOOK_GAPS_S[1])


class _Key:
    """A thumbnail's edges. A `shifts` vector has each knot's shift along the rows, then across, a zoom and a turn."""

    def __init__(self, detail: Image, sideways: bool, before: "_Key | None" = None) -> None:
        self._sideways = sideways
        self._levels = self._blurred(detail)
        self.size = self._levels[0].shape[::-1]
        x, y, _ = edges_of(self._levels[-1], _CELL_PX)
        self._places = np.stack([x, y]).astype(np.float32)
        self._motion = self.motion_at(*self._places)
        self._values = [level[y, x] for level in self._levels]
        self._slopes = [
            np.stack([level[y, x + 1] - level[y, x - 1], level[y + 1, x] - level[y - 1, x]]) / 2
            for level in self._levels
        ]
        self._trust = np.ones(len(x), np.float32)
        if before:
            self._trust[np.abs(before._levels[-1][y, x] - self._values[-1]) > 3 * self._tolerance(-1)] = _NEW_EDGE

    def motion_at(self, x: Floats, y: Floats) -> Floats:
        """How each place moves with each of the shifts, along the rows and across them."""
        width, height = self.size
        knots = np.maximum(1 - np.abs(y[:, None] / (height - 1) * (_KNOTS - 1) - np.arange(_KNOTS)), 0)
        motion = np.zeros((2, len(x), 2 * _KNOTS + 2), np.float32)
        motion[0, :, :_KNOTS] = motion[1, :, _KNOTS:-2] = knots
        motion[0, :, -2] = motion[1, :, -1] = 2 * x / width - 1
        return motion

    @cached_property
    def to_rigid(self) -> Floats:
        return np.asarray(self.rigid @ np.linalg.pinv(self.rigid))

    @cached_property
    def rigid(self) -> Floats:
        """The shifts of the four moves of a whole picture."""
        width, height = self.size
        slope, moves = np.linspace(-1, 1, _KNOTS) * height / width, np.zeros((2 * _KNOTS + 2, 4), np.float32)
        moves[:_KNOTS, 0] = moves[_KNOTS:-2, 1] = moves[-2, 2] = moves[-1, 3] = 1
        moves[_KNOTS:-2, 2], moves[:_KNOTS, 3] = slope, -slope
        return moves

    def bend(self, detail: Image) -> tuple[float, Floats]:
        """The share of the edges that only the curve explains, and the curve. It must move most rows."""
        levels, start = self._blurred(detail), np.zeros(2 * _KNOTS + 2, np.float32)
        whole = self._fit(levels, start, self.rigid)[1]
        if whole > 1 - 2 * _GAIN:
            return 0.0, start
        shifts, share = self._fit(levels, start, np.eye(len(start), dtype=np.float32))
        return share - whole if self.bent_px(shifts) > _LEAST_BEND_PX else 0.0, shifts

    def bent_px(self, shifts: Floats) -> float:
        """How far most rows are from any move of the whole picture."""
        bend = np.abs(shifts - self.to_rigid @ shifts)[:-2].reshape(2, -1)
        return float(median(bend).max())

    def shifts(self, detail: Image, start: Floats) -> Floats:
        return self._fit(self._blurred(detail), start, np.eye(len(start), dtype=np.float32))[0]

    def _fit(self, levels: list[Floats], start: Floats, moves: Floats) -> tuple[Floats, float]:
        """By Gauss and Newton, within `moves`. Also the share of the edges along the rows or across that then fit."""
        shifts, prior = start, _PRIOR
        for index, (level, (_, steps)) in enumerate(zip(levels, _LEVELS, strict=True)):
            slopes, tolerance = self._slopes[index], self._tolerance(index)
            change = (self._motion[0] * slopes[0, :, None] + self._motion[1] * slopes[1, :, None]) / tolerance[:, None]
            for step in range(steps):
                x, y = (self._places + self._motion @ shifts)[:, None]
                found = cv2.remap(level, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]
                off = (self._values[index] - found) / tolerance
                fits = 1 / (1 + (off / (2 + 6 * 0.4**step)) ** 2) ** 2
                weighed = change.T * (fits * self._trust)
                normal, pull = weighed @ change + prior, weighed @ off - prior @ (shifts - start)
                shifts = shifts + moves @ np.linalg.solve(moves.T @ normal @ moves, moves.T @ pull)
        sharp = np.hypot(*slopes) > 2 * _NOISE_LEVELS
        return shifts, float(fits[sharp].sum() / (sharp.sum() + _KNOTS))

    def _tolerance(self, level: int) -> Floats:
        blur_px = _LEVELS[level][0]
        return np.asarray(np.hypot(_NOISE_LEVELS / (1 + blur_px), _SLACK * blur_px * np.hypot(*self._slopes[level])))

    def _blurred(self, detail: Image) -> list[Floats]:
        picture = (cv2.transpose(detail) if self._sideways else detail).astype(np.float32)
        return [cv2.GaussianBlur(picture, (0, 0), blur_px) for blur_px, _ in _LEVELS]


def _prior() -> Floats:
    bends = np.kron(np.eye(2), np.diff(np.eye(_KNOTS), 2, axis=0))
    prior = np.eye(2 * _KNOTS + 2) * _SLACK_PRIOR
    prior[:-2, :-2] += _STIFFNESS * bends.T @ bends
    return prior.astype(np.float32)


_PRIOR = _prior()


class _RowShifts:
    """Brings each row to where it lies on average."""

    def __init__(self, first: Frame, sideways: bool) -> None:
        self.shape = first.image.shape
        self._sideways = sideways
        self._key = _Key(detail_of(thumbnail(first.image)[0]), sideways)
        self._mean = self._last = np.zeros(2 * _KNOTS + 2, np.float32)
        self._started_t = self._t = self._key_t = self._bent_t = first.t

    def has_gone(self, t: float) -> bool:
        return t - self._bent_t > _GONE_S

    def straightened(self, frame: Frame) -> Image:
        grey, scale = thumbnail(frame.image)
        to_rigid = self._key.to_rigid
        shifts = self._key.shifts(detail_of(grey), self._mean + to_rigid @ (self._last - self._mean) / 2)
        step_s = min(frame.t - self._t, _MEAN_S)
        if self._key.bent_px(shifts - self._last) > _LEAST_BEND_PX:
            self._bent_t = frame.t
        self._t, self._last = frame.t, shifts
        share = step_s / min(frame.t - self._started_t + step_s + 1e-6, _MEAN_S)
        self._mean = self._mean + (shifts - self._mean) * share
        moved = to_rigid @ (shifts - self._mean)
        self._mean = self._mean + moved * max(1 - _REACH_PX / (np.abs(moved).max() + 1e-6), 0)
        image = self._warped(frame.image, shifts - self._mean, scale)
        if frame.t - self._key_t > _KEY_S:
            self._key, self._key_t = _Key(detail_of(thumbnail(image)[0]), self._sideways, self._key), frame.t
            self._last, self._mean = shifts - self._mean, np.zeros_like(shifts)
        return image

    def _warped(self, image: Image, shifts: Floats, scale: float) -> Image:
        height, width = image.shape[1::-1] if self._sideways else image.shape[:2]
        x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)
        knots_y, side, shifts = np.linspace(0, height - 1, _KNOTS), 2 * x / width - 1, shifts / scale
        along, across = (np.interp(y, knots_y, each) for each in shifts[:-2].reshape(2, -1))
        parts = [(along, x + shifts[-2] * side), (y + across, shifts[-1] * side)]
        parts = [(by_column, by_row) for by_row, by_column in parts[::-1]] if self._sideways else parts
        from_x, from_y = (down.astype(np.float32)[:, None] + right.astype(np.float32) for down, right in parts)
        return cv2.remap(image, from_x, from_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
