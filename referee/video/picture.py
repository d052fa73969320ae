"""Turns what a decoder gives into what a player shows: upright, with square pixels, in ordinary colours."""

import functools

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange, ColorTrc, VideoReformatter

from referee.base.arrays import Floats, Image

MAX_SIDE_PX = 1280  # a card is then 55 pixels wide or more at any table that fits the picture
_SAME_SHAPE = 0.03  # rounding the sides changes a picture's shape by less
_BT601 = (2, 5, 6)  # FFmpeg's numbers for no colour matrix, which it reads as BT.601, and for that one's two names
_STRIP_ROWS = 32  # as floats, this much of a picture stays in the processor's cache
_GAMMA = 2.4  # BT.1886
# BT.2408: white paper is at 75% of the HLG signal, and at 203 nits in PQ.
_HLG_WHITE = 0.2650
_PQ_WHITE_NITS = 203.0
_KNEE = 0.88  # of white. Brighter things are squeezed in above it, so that a card in the sun keeps its picture.
# From the BT.2020 primaries to BT.709's (BT.2087), in BGR order.
_NARROW_GAMUT = np.array([[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]])
# A square root is far quicker than a power, and a table does the rest.
_LEVEL_OF_ROOT = np.round(255 * (np.arange(256) / 255) ** (2 / _GAMMA)).astype(np.uint8)


class Converter:
    """Every picture comes out at the size of the first, even if the video changes size part-way.

    One of another shape, as when a phone is turned, goes between black bars.
    """

    def __init__(self, first: VideoFrame, pixel_aspect: float = 1.0) -> None:
        self._width, self._height = fitted(round(first.width * pixel_aspect), first.height)
        self._aspect = pixel_aspect
        self._transposed, self._flip = _orientation(first)
        self._scaler, self._to_bgr = VideoReformatter(), VideoReformatter()

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the upright picture."""
        return (self._height, self._width) if self._transposed else (self._width, self._height)

    def convert(self, frame: VideoFrame) -> Image:
        transfer = frame.color_trc
        width, height = self._size_of(frame)
        if (frame.width, frame.height) != (width, height):
            # Two steps take two thirds of the time of one, because only an unscaled conversion is vectorised.
            frame = self._scaler.reformat(frame, width, height, interpolation="AREA", threads=1)
        if _suits_opencv(frame):
            image = cv2.cvtColor(frame.to_ndarray(), cv2.COLOR_YUV2BGR_I420)
        else:
            image = np.ascontiguousarray(self._to_bgr.reformat(frame, format="bgr24", threads=1).to_ndarray())
        if transfer in (ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084):
            image = _tone_mapped(image, transfer)
        if (width, height) != (self._width, self._height):
            across, down = self._width - width, self._height - height
            bars = (down // 2, down - down // 2, across // 2, across - across // 2)
            image = cv2.copyMakeBorder(image, *bars, cv2.BORDER_CONSTANT)
        if self._transposed:
            image = cv2.transpose(image)
        return image if self._flip is None else cv2.flip(image, self._flip)

    def _size_of(self, frame: VideoFrame) -> tuple[int, int]:
        stretch = frame.width * self._aspect / frame.height / (self._width / self._height)
        if abs(stretch - 1) < _SAME_SHAPE:
            return self._width, self._height
        return max(round(self._width * min(stretch, 1)), 1), max(round(self._height / max(stretch, 1)), 1)


def fitted(width: int, height: int) -> tuple[int, int]:
    """The size of a picture that is shrunk, if need be, until its longer side is `MAX_SIDE_PX`."""
    scale = MAX_SIDE_PX / max(width, height)
    if scale >= 1:
        return max(width, 1), height
    return max(2, round(width * scale / 2) * 2), max(2, round(height * scale / 2) * 2)


def _suits_opencv(frame: VideoFrame) -> bool:
    """OpenCV converts in a fraction of PyAV's time, but knows only this one kind of colour."""
    return (
        frame.format.name == "yuv420p"
        and frame.colorspace in _BT601
        and frame.color_range != ColorRange.JPEG
        and frame.width % 2 == frame.height % 2 == 0
    )


def _orientation(frame: VideoFrame) -> tuple[bool, int | None]:
    """Whether to transpose, then OpenCV's flip code. `frame.rotation` would miss a front camera's mirroring."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False, None
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    transposed = abs(b) > abs(a)
    across, down = (c, b) if transposed else (a, d)
    return transposed, {(True, False): 1, (False, True): 0, (True, True): -1}.get((across < 0, down < 0))


def _tone_mapped(image: Image, transfer: int) -> Image:
    """FFmpeg's own mapping takes several times as long as decoding."""
    roots = np.empty_like(image)
    for top in range(0, len(image), _STRIP_ROWS):
        rows = slice(top, top + _STRIP_ROWS)
        light = cv2.transform(cv2.LUT(image[rows], _light_of_signal(transfer)), _NARROW_GAMUT)
        cv2.threshold(light, 0, 0, cv2.THRESH_TOZERO, light)
        cv2.convertScaleAbs(cv2.sqrt(light, light), roots[rows], alpha=255)
    return cv2.LUT(roots, _LEVEL_OF_ROOT, roots)


@functools.cache
def _light_of_signal(transfer: int) -> Floats:
    """For each HDR signal level, the light that an ordinary screen should give, from 0 to 1."""
    signal = np.arange(256) / 255
    if transfer == ColorTrc.ARIB_STD_B67:  # The constants of both curves are BT.2100's.
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        shown = (scene / _HLG_WHITE) ** 1.2
    else:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
        shown = nits / _PQ_WHITE_NITS
    level = shown ** (1 / _GAMMA)
    over = np.maximum(level - _KNEE, 0)
    level = np.minimum(level, _KNEE) + over / (1 + over / (1 - _KNEE))
    return np.asarray(level**_GAMMA, np.float32)
