"""Takes out the bands that a flickering lamp draws on a rolling shutter.

Each row of the sensor is lit for its own moment, so a band is one gain for a whole row. No shape, width or speed is
assumed. A phone that films upright has its rows down the picture.
"""

from collections import deque
from dataclasses import replace

import cv2
import numpy as np

from referee.base.arrays import Floats, Image
from referee.video.frame import Frame
from referee.vision.repair.samples import log_levels, median

_LOOK_GAP_S = 0.12  # between looks for bands, on a clean picture
_SLOWEST_S = 1.5  # bands that take longer to move visibly are only uneven light
_MOVES = 4  # running. A lamp that is switched makes one, and a spoilt picture two
_LEAST_DEPTH = 0.012  # the deviation of the log gain over the rows
_MOST_DEPTH = 0.07  # no row counts for more, so a black border that moves is no band
_STRIPS, _AGREEMENT = 4, 0.5  # every strip of the picture must show the same bands, to within this share of them
_COLUMNS = 48  # that a row's gain is measured at
_TABLE_SLACK, _TABLE_RATE = 0.05, 0.25  # in log gain: how near the table a sample must be, and how fast that adapts
_MEAN_S, _EXPOSURE_S = 10.0, 1.0  # a row is brought to its mean light over this long, and the whole picture to its own
_MOST_GAIN = 1.6  # in logs: beyond five times there is only noise to bring up
_GONE_S = 3.0


class Bands:
    def __init__(self) -> None:
        self._rows: _RowGains | None = None
        self._before: tuple[float, Floats] | None = None
        self._looked_t = -np.inf
        self._moves: list[bool] = []  # whether each was across the picture

    @property
    def are_found(self) -> bool:
        return self._rows is not None

    def removed(self, frame: Frame) -> Frame:
        if self._rows and (self._rows.have_gone(frame.t) or self._rows.shape != frame.image.shape):
            self._rows = None
        return replace(frame, image=self._rows.evened(frame)) if self._rows else frame

    def look(self, frame: Frame, samples: Image) -> None:
        if self._rows or frame.t - self._looked_t < _LOOK_GAP_S or min(samples.shape[:2]) < 4 * _STRIPS:
            return
        self._looked_t, now = frame.t, log_levels(cv2.cvtColor(samples, cv2.COLOR_BGR2GRAY))
        if self._before is None or frame.t - self._before[0] > _SLOWEST_S or self._before[1].shape != now.shape:
            self._before, self._moves = (frame.t, now), []
            return
        for sideways in (False, True):
            if _are_banded(*((each.T if sideways else each) for each in (now, self._before[1]))):
                self._before = frame.t, now
                self._moves.append(sideways)
                if self._moves.count(sideways) >= _MOVES:
                    self._rows, self._before = _RowGains(frame, sideways), None
                return


def _are_banded(now: Floats, before: Floats) -> bool:
    """A camera that moves over planks or stripes changes whole rows too, but then what lies on them has moved."""
    if not _rows_agree(now - before):
        return False
    along = [np.ascontiguousarray(np.diff(each, axis=1)) for each in (before, now)]  # which no band alters
    (x, y), _ = cv2.phaseCorrelate(*along)
    moved = np.array([[1, 0, x], [0, 1, y]])
    aligned = cv2.warpAffine(np.ascontiguousarray(before), moved, now.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    # Stripes that are finer than the samples cannot be aligned, so on a moving camera only broad bands count.
    return max(abs(x), abs(y)) < 0.1 or _rows_agree(cv2.blur(now - aligned, (1, 7)) / 2)


def _rows_agree(change: Floats) -> bool:
    height, width = change.shape
    strips = median(change[:, : width - width % _STRIPS].reshape(height, _STRIPS, -1))
    strips = np.clip(strips - median(strips, 0), -_MOST_DEPTH, _MOST_DEPTH)
    rows = strips.mean(axis=1, keepdims=True)
    depth = float(np.abs(rows).mean())
    return depth > _LEAST_DEPTH and bool(np.abs(strips - rows).mean(axis=0).max() < _AGREEMENT * depth)


class _RowGains:
    """Measures each row against the table as it has lately looked, in each colour."""

    def __init__(self, first: Frame, sideways: bool) -> None:
        self.shape = first.image.shape
        self._sideways = sideways
        self._table = self._last = self._sampled(first.image)
        self._mean = np.zeros((*self._table.shape[:2], 1), np.float32)
        self._started_t = self._t = self._moved_t = first.t
        self._earlier: deque[tuple[float, Floats]] = deque([(first.t, self._mean)])

    def have_gone(self, t: float) -> bool:
        return t - self._moved_t > _GONE_S

    def evened(self, frame: Frame) -> Image:
        step_s, self._t = min(frame.t - self._t, _EXPOSURE_S), frame.t
        gains = self._measured(self._sampled(frame.image), step_s)
        off = gains - self._mean
        share = step_s / min(frame.t - self._started_t + step_s + 1e-6, _MEAN_S)
        self._mean = self._mean + off * share + off.mean() * max(step_s / _EXPOSURE_S - share, 0)
        self._note(frame.t, gains)
        off = np.clip(gains - self._mean, -_MOST_GAIN, _MOST_GAIN)
        factors = np.exp(-off).reshape((1, -1, 3) if self._sideways else (-1, 1, 3))
        spread = cv2.repeat(factors, *((self.shape[0], 1) if self._sideways else (1, 1)))
        spread = cv2.resize(spread, self.shape[1::-1], interpolation=cv2.INTER_NEAREST)
        return cv2.multiply(frame.image, spread, dtype=cv2.CV_8U)

    def _measured(self, now: Floats, step_s: float) -> Floats:
        """Arms may cover most of a row, but seldom move over most of it. So the last picture says which is table."""
        guess = median(now - self._last)[..., None]
        left = now - self._table - guess
        is_table = (np.abs(left) < _TABLE_SLACK).all(axis=1, keepdims=True)
        gains = guess + (left * is_table).sum(axis=2, keepdims=True) / (is_table.sum(axis=2, keepdims=True) + 1)
        gains = gains.astype(np.float32)
        self._last = now - gains
        self._table = self._table + np.clip(self._last - self._table, -_TABLE_RATE * step_s, _TABLE_RATE * step_s)
        return np.asarray(gains)

    def _note(self, t: float, gains: Floats) -> None:
        if float((gains - self._earlier[0][1]).std()) > _LEAST_DEPTH:
            self._moved_t = t
        self._earlier.append((t, gains))
        while self._earlier[0][0] < t - _SLOWEST_S:
            self._earlier.popleft()

    def _sampled(self, image: Image) -> Floats:
        """By row, colour and column."""
        height, width = image.shape[:2]
        few = cv2.resize(image, (width, _COLUMNS) if self._sideways else (_COLUMNS, height))
        return np.ascontiguousarray(log_levels(few).transpose((1, 2, 0) if self._sideways else (0, 2, 1)))
