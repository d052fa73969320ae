"""A video file as frames: upright, in ordinary colours, and timed by its own timestamps."""

import heapq
import itertools
import math
import os
from collections.abc import Generator, Iterator
from operator import attrgetter
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from referee.base.errors import InputError
from referee.base.language import tr
from referee.video.ahead import read_ahead
from referee.video.clock import Clock
from referee.video.container import Decoder, open_media
from referee.video.frame import Frame
from referee.video.picture import Converter
from referee.video.seeking import decoded_from
from referee.video.track import Sound, sound_stream, sounds

MAX_VIDEO_SIDE_PX = 8192  # 8K, the most that a phone records
_ONE_THREAD_PIXELS = 1280 * 720  # up to this, more decoding threads cost more than they save
_USUAL_FPS = 30.0  # for a file that does not say
_MISSING_S = 1.0  # a file that ends this long before it says it does was cut off


class VideoFile:
    """Can be iterated any number of times, and holds nothing open in between. Raises `InputError` if unreadable.

    `duration_s` and `fps` are what the file claims; the duration is 0 if it does not say. After a pass to the end,
    `warning` says whether the file was cut off or damaged.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.warning: str | None = None
        with open_media(self.path, tr("a video")) as container:
            stream = self._pictures(container)
            decoder = Decoder(container, stream)
            first = next(iter(decoder), None)
            if first is None:
                raise InputError(
                    tr("{path} has no picture that can be decoded: it is damaged, or was cut off.", path=self.path)
                )
            self._origin_s = decoder.stamp(first) or 0.0
            self._end_s = _claimed_end_s(container, stream)
            self._pixel_aspect = min(max(float(stream.sample_aspect_ratio or 1), 0.25), 4.0)
            self.size = Converter(first, self._pixel_aspect).size
            self.duration_s = max(self._end_s - self._origin_s, 0.0)
            self.fps = float(stream.average_rate or stream.guessed_rate or _USUAL_FPS)
            self.has_sound = sound_stream(container) is not None

    def __iter__(self) -> Generator[Frame, None, None]:
        return read_ahead(self._frames())

    def _frames(self) -> Generator[Frame, None, None]:
        with open_media(self.path, tr("a video")) as container:
            stream = self._pictures(container)
            if stream.width * stream.height > _ONE_THREAD_PIXELS:
                stream.thread_type, stream.thread_count = "AUTO", min(os.cpu_count() or 1, 4)
            decoder, clock = Decoder(container, stream), Clock(1 / self.fps)
            converter, t = None, 0.0
            for frame in decoder:
                converter = converter or Converter(frame, self._pixel_aspect)
                t = clock.time(decoder.stamp(frame))
                yield Frame(t, converter.convert(frame), decoder.since_loss_s)
        if max(decoder.reached_s, self._origin_s + t + 1 / self.fps) < self._end_s - _MISSING_S:
            self.warning = tr(
                "{path} is cut off at {t:.1f} s of {whole:.1f} s. It was read that far.",
                path=self.path,
                t=t,
                whole=self.duration_s,
            )
        elif decoder.damaged:
            self.warning = tr("{path} is damaged or cut off. What could be read of it was used.", path=self.path)

    def frames_from(self, t: float) -> Generator[Frame, None, None]:
        """From the frame that is on show at `t`. A file that cannot be entered there is read from its start."""
        with open_media(self.path, tr("a video")) as container:
            stream = self._pictures(container)
            stream.thread_type, stream.thread_count = "AUTO", min(os.cpu_count() or 1, 4)
            decoded = decoded_from(container, stream, self._origin_s + t)
            if decoded is not None:
                timed = ((stamp - self._origin_s, frame) for stamp, frame in decoded)
                yield from self._converted_from(timed, t)
                return
        with open_media(self.path, tr("a video")) as container:
            decoder, clock = Decoder(container, self._pictures(container)), Clock(1 / self.fps)
            yield from self._converted_from(((clock.time(decoder.stamp(frame)), frame) for frame in decoder), t)

    def _converted_from(self, timed: Iterator[tuple[float, av.VideoFrame]], t: float) -> Iterator[Frame]:
        converter, last_t = None, -math.inf
        for (frame_t, frame), (next_t, _) in itertools.pairwise(itertools.chain(timed, [(math.inf, av.VideoFrame())])):
            if next_t > t and frame_t > last_t:
                converter, last_t = converter or Converter(frame, self._pixel_aspect), frame_t
                yield Frame(frame_t, converter.convert(frame))

    def with_sound(self, from_t: float = 0.0) -> Iterator[Frame | Sound]:
        """Frames and pieces of the sound track, in order of `t`. Each has its own reader, however they are stored."""
        frames = self.frames_from(from_t) if from_t > 0 else iter(self)
        if not self.has_sound:
            return frames
        return heapq.merge(
            frames, (each for each in sounds(self.path, self._origin_s) if each.t >= from_t), key=attrgetter("t")
        )

    def _pictures(self, container: InputContainer) -> VideoStream:
        streams = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
        if not streams:
            raise InputError(tr("{path} is not a video: it has no pictures.", path=self.path))
        stream, form = streams[0], container.format.name
        if stream.codec_context is None:
            raise InputError(
                tr("{path} is coded in a way that the referee cannot read. Save it as an MP4 (H.264).", path=self.path)
            )
        # A bare stream of JPEGs is a webcam's video, and is told from one JPEG by its name alone.
        if form == "image2" or (form.endswith("_pipe") and self.path.suffix.lower() not in (".mjpg", ".mjpeg")):
            raise InputError(
                tr("{path} is a still picture, not a video. `referee identify` reads pictures.", path=self.path)
            )
        if max(stream.width, stream.height) > MAX_VIDEO_SIDE_PX:
            raise InputError(
                tr(
                    "{path} is {width} by {height} pixels; the limit is {max_video_side_px} a side.",
                    path=self.path,
                    width=stream.width,
                    height=stream.height,
                    max_video_side_px=MAX_VIDEO_SIDE_PX,
                )
            )
        stream.thread_count = 1
        stream.codec_context.options = {"max_pixels": str(MAX_VIDEO_SIDE_PX**2)}
        return stream


def _claimed_end_s(container: InputContainer, stream: VideoStream) -> float:
    """The timestamp at which the file says that it ends."""
    if stream.duration and stream.time_base:
        return float(((stream.start_time or 0) + stream.duration) * stream.time_base)
    # Matroska and FLV count their duration from timestamp zero, the others from their first timestamp.
    from_zero = container.format.name.startswith(("matroska", "flv"))
    return ((container.duration or 0) + (0 if from_zero else container.start_time or 0)) / av.time_base
