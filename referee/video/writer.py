"""Writes frames, at their own times, and a sound track, as H.264 and AAC."""

import contextlib
import os
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import Colorspace, VideoReformatter

from referee.base.arrays import Floats
from referee.base.drafts import Draft
from referee.base.errors import InputError, SetupError
from referee.base.files import cause, is_device, put_in_place
from referee.base.language import tr
from referee.video.container import video_tag
from referee.video.frame import Frame

_FORMATS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
_TICKS_PER_S = 90_000  # every usual frame rate is a whole number of these
_SOUND_WAIT_S = 1.0  # the track is written this far behind the picture, so sound may be handed in that late
_JOIN_S = 0.02  # a piece that starts this near the end of the last one continues it
_SMPTE_170M = 6  # FFmpeg's number for the colour matrix that we write with
# The index is written every half second, not at the end, and nothing is held back in a buffer.
_CRASH_PROOF = {
    "flush_packets": "1",
    "cluster_time_limit": "500",
    "frag_duration": "500000",
    "movflags": "empty_moov+default_base_moof+delay_moov",
}


class VideoWriter:
    """Times in the file count from its first frame, whose size every frame takes.

    A path that cannot be written is refused at once. A file that is there stays until the new one is closed, whole;
    only a `crash_proof` one is written in place.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        fps: float = 30.0,
        sound_rate_hz: int | None = None,
        crf: int = 23,
        preset: str = "veryfast",
        crash_proof: bool = False,
        comment: str = "",
    ) -> None:
        self.path = Path(path)
        _check_writable(self.path)
        self._fps, self._rate_hz, self._crash_proof = fps, sound_rate_hz, crash_proof
        self._options = {"crf": str(crf), "preset": preset} | ({"tune": "zerolatency"} if crash_proof else {})
        self._comment = comment
        self._container: OutputContainer | None = None
        self._video: Any = None
        self._audio: Any = None
        self._converter = VideoReformatter()
        self._first_t = 0.0
        self._ticks = -1
        self._pieces: list[tuple[float, Floats]] = []
        self._sound_end_t = -np.inf
        self._written = 0  # samples
        self._closed = False
        self._target = Path(os.path.realpath(path))
        self._draft: Draft | None = None

    def write(self, frame: Frame) -> None:
        if self._closed:
            raise ValueError("The writer is closed.")
        with self._explained():
            container = self._container or self._open(frame)
            height, width = frame.image.shape[:2]
            even = np.ascontiguousarray(frame.image[: height // 2 * 2, : width // 2 * 2])
            picture = self._converter.reformat(
                av.VideoFrame.from_ndarray(even, format="bgr24"),
                self._video.width,
                self._video.height,
                "yuv420p",
                dst_colorspace=Colorspace.ITU601,
                threads=1,
            )
            self._ticks = max(round((frame.t - self._first_t) * _TICKS_PER_S), self._ticks + _TICKS_PER_S // 1000)
            picture.pts, picture.time_base = self._ticks, Fraction(1, _TICKS_PER_S)
            container.mux(self._video.encode(picture))
            self._write_sound(container, frame.t - _SOUND_WAIT_S)

    def mix_in(self, t: float, samples: Floats) -> None:
        """The same as `add_sound`, at exactly `t`: for sound that is laid over a microphone's."""
        if self._rate_hz is not None:
            self._pieces.append((t, samples))

    def add_sound(self, t: float, samples: Floats) -> None:
        """Mixes in mono float samples that start at `t` on the frames' clock. With no sound track, does nothing."""
        if self._rate_hz is not None:
            if abs(t - self._sound_end_t) < _JOIN_S:  # A microphone's times jitter, which would be heard as clicks.
                t = self._sound_end_t
            self._pieces.append((t, np.asarray(samples, np.float32)))
            self._sound_end_t = t + len(samples) / self._rate_hz

    def close(self) -> None:
        """Sound that runs past the last frame is kept. Safe to call twice."""
        container, self._container, self._closed = self._container, None, True
        if container is None:
            return
        with self._explained():
            self._finish(container)
            if self._draft:
                put_in_place(self._draft.folder / self._target.name, self._target)
                self._draft.close()

    def abandon(self) -> None:
        """Leaves the path as it was, unless the video is crash proof or closed already."""
        container, self._container, self._closed = self._container, None, True
        if container:
            with contextlib.suppress(av.FFmpegError, OSError):
                container.close()
        if self._draft:
            self._draft.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind and not self._crash_proof:
            self.abandon()
        self.close()

    def _finish(self, container: OutputContainer) -> None:
        with container:
            container.mux(self._video.encode(None))
            if self._rate_hz is not None:
                ends = [t + len(samples) / self._rate_hz for t, samples in self._pieces]
                self._write_sound(container, max([self._first_t + self._ticks / _TICKS_PER_S + 1 / self._fps, *ends]))
                container.mux(self._audio.encode(None))

    def _open(self, first: Frame) -> OutputContainer:
        options = _CRASH_PROOF if self._crash_proof else {"movflags": "faststart"}
        form = _FORMATS[self.path.suffix.lower()]
        if not (self._crash_proof or is_device(self._target)):
            self._draft = Draft(self._target.parent)
        file = self._draft.folder / self._target.name if self._draft else self._target
        container = av.open(f"file:{file}", "w", form, container_options=dict(options))
        if self._comment:
            container.metadata["comment"] = self._comment
        rate = Fraction(self._fps).limit_denominator(1001)
        self._video = container.add_stream("libx264", rate, self._options, time_base=Fraction(1, _TICKS_PER_S))
        self._video.height, self._video.width = (side // 2 * 2 for side in first.image.shape[:2])
        self._video.pix_fmt, self._video.thread_count = "yuv420p", 1
        self._video.codec_context.colorspace = _SMPTE_170M
        if self._rate_hz is not None:
            self._audio = container.add_stream("aac", self._rate_hz, layout="mono")
        self._container, self._first_t = container, first.t
        self._ticks = -_TICKS_PER_S
        return container

    def _write_sound(self, container: OutputContainer, until_t: float) -> None:
        if self._rate_hz is None:
            return
        while (count := min(round((until_t - self._first_t) * self._rate_hz) - self._written, self._rate_hz)) > 0:
            mix, unfinished = np.zeros(count, np.float32), []
            for t, samples in self._pieces:
                start = round((t - self._first_t) * self._rate_hz) - self._written
                part = samples[max(-start, 0) : max(count - start, 0)]
                mix[max(start, 0) :][: len(part)] += part
                if start + len(samples) > count:
                    unfinished.append((t, samples))
            sound = av.AudioFrame.from_ndarray(mix.clip(-1, 1)[None], format="fltp", layout="mono")
            sound.sample_rate, sound.pts, sound.time_base = self._rate_hz, self._written, Fraction(1, self._rate_hz)
            container.mux(self._audio.encode(sound))
            self._pieces, self._written = unfinished, self._written + count

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (av.FFmpegError, OSError) as error:
            if not self._crash_proof:
                self.abandon()
            raise SetupError(tr("Writing {path} failed: {cause}.", path=self.path, cause=cause(error))) from error


def comment_of(path: Path) -> str:
    """What a video was given as its `comment`. Empty for any other file."""
    try:
        return video_tag(path, "comment")
    except InputError:
        return ""


def _check_writable(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(tr("Cannot write the video {path}: its name must end in .mp4, .mov or .mkv.", path=path))
    try:
        target = Path(os.path.realpath(path))
        existed = os.path.lexists(target)
        target.open("ab").close()
        if not existed:
            target.unlink()
        elif target.is_file():
            Draft(target.parent).close()
    except FileNotFoundError:
        raise InputError(
            tr("Cannot write the video {path}: there is no folder {parent}.", path=path, parent=path.parent)
        ) from None
    except OSError as error:
        raise InputError(tr("Cannot write the video {path}: {cause}.", path=path, cause=cause(error))) from error
