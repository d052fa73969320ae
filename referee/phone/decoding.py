"""Turns a phone's encoded pictures into images of one size, and never into a damaged one."""

from collections.abc import Iterator
from typing import cast

import av
import cv2
from av.video.codeccontext import VideoCodecContext

from referee.base.arrays import Image
from referee.phone.orientation import Orientation
from referee.phone.parcel import Kind, Part
from referee.video.picture import Converter

MAX_PICTURE_PIXELS = 1920 * 1088  # we ask for less than half of this
_CODECS = {Kind.H264: "h264", Kind.VP8: "vp8"}
_TICKS_PER_S = 1_000_000


class Decoding:
    """After a picture is lost, those that build on it are left out, and it `wants_key`: one that stands alone."""

    def __init__(self) -> None:
        self._codec: VideoCodecContext | None = None
        self._number = -1
        self._orientation = Orientation()
        self._first: Converter | None = None
        self._converter: tuple[tuple[int, int], Converter] | None = None

    @property
    def wants_key(self) -> bool:
        return self._codec is None

    def restart(self) -> None:
        """The pictures are numbered afresh."""
        self._codec, self._number = None, -1

    def images(self, part: Part) -> Iterator[tuple[float, Image]]:
        """Each with when it was taken."""
        if part.number <= self._number:  # sent again, because our answer was lost
            return
        follows, self._number = part.number == self._number + 1, part.number
        if part.kind in _CODECS:
            self._codec = _open(_CODECS[part.kind])
        elif not follows:
            self._codec = None
        if self._codec is None:
            return
        packet = av.Packet(part.content)
        packet.pts = round(part.taken_s * _TICKS_PER_S)
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            self._codec = None
            return
        for frame in frames:
            if frame.is_corrupt or frame.pts is None:
                self._codec = None
                return
            yield frame.pts / _TICKS_PER_S, self._convert(frame)

    def _convert(self, frame: av.VideoFrame) -> Image:
        """A phone that lies flat swings between upright and sideways by itself. Its picture keeps its shape."""
        size = frame.width, frame.height
        swung = self._converter is not None and self._converter[0] != size
        if self._converter is None or swung:
            self._converter = size, Converter(frame)
        self._first = self._first or Converter(frame)
        image, (width, height) = self._converter[1].convert(frame), self._first.size
        if (frame.width - frame.height) * (width - height) < 0:
            image = cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE if width > height else cv2.ROTATE_90_CLOCKWISE)
        if image.shape[:2] != (height, width):
            image = self._first.convert(av.VideoFrame.from_ndarray(image, "bgr24"))
        return self._orientation.upright(image, swung=swung)


def _open(name: str) -> VideoCodecContext:
    codec = cast(VideoCodecContext, av.CodecContext.create(name, "r"))
    codec.thread_count = 1  # each further thread holds a picture back
    codec.options = {"max_pixels": str(MAX_PICTURE_PIXELS), "flags": "low_delay", "err_detect": "explode"}
    return codec
