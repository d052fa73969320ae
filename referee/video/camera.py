"""Live pictures from a webcam, a stream or a file."""

import dataclasses
import os
import re
import time
from collections.abc import Iterator

from referee.base.errors import InputError, RefereeError
from referee.base.language import tr
from referee.video.capture import Camera
from referee.video.file import VideoFile
from referee.video.frame import Frame
from referee.video.stream import Stream
from referee.video.track import Sound
from referee.video.watchdog import LiveCamera
from referee.video.webcam import Webcam

_PATIENT_FRAMES = 8  # a reader may be this far behind, as while it judges a slap, before the file waits


def open_camera(
    source: int | str | os.PathLike[str], loop: bool = False, *, start_s: float = 0.0, patient: bool = False
) -> Camera:
    """Opens a camera's index, a stream's address or a file. The other arguments are `FileCamera`'s.

    Call it on the main thread: macOS cannot ask for permission from any other.
    """
    if isinstance(source, int):
        return LiveCamera(Webcam(source))
    if isinstance(source, str):
        text = source.strip()
        if not text:
            raise InputError(tr("No camera was named. Give its number, a stream's address or a video file."))
        if index := re.fullmatch(r"(?:/dev/video)?(-?[0-9]{1,9})", text):
            return LiveCamera(Webcam(int(index[1])))
        if re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", text):
            return LiveCamera(Stream(text))
        # Camera apps show their address with no http://, and people copy what they see.
        if re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,3}){3}(:[0-9]+)?(/.*)?", text):
            return LiveCamera(Stream(f"http://{text}"))
    return FileCamera(VideoFile(source), loop, start_s, patient)


class FileCamera(Camera):
    """Plays a file at its own speed, from the first `read`, with the times that a replay would give.

    It leaves out what comes before `start_s`, and with `loop` starts again at its end. A `patient` one drops nothing:
    its clock stands still while the reader is behind.
    """

    def __init__(self, video: VideoFile, loop: bool, start_s: float, patient: bool) -> None:
        super().__init__(video.path.name)
        self._video, self._loop, self._start_s, self._patient = video, loop, start_s, patient
        self._next_t = start_s
        self._failure: str | None = None

    @property
    def warning(self) -> str | None:
        return self._failure or self._video.warning

    def now(self) -> float:
        t = max(super().now(), self._start_s)
        return min(t, self._next_t) if self._patient and not self._over else t

    def _first_read(self) -> None:
        self._start(self._play)

    def _play(self) -> None:
        try:
            for item in self._rounds():
                if self._closed.is_set():
                    break
                if item.t < self._start_s:
                    continue
                if self._zero_s is None:
                    self._zero_s = time.perf_counter() - item.t
                if isinstance(item, Sound):
                    with self._changed:
                        self._sounds.append(item)
                else:
                    self._show(item)
        except RefereeError as error:  # The file was moved or changed under us.
            self._failure = str(error)
        finally:
            with self._changed:
                self._over = True
                self._changed.notify_all()

    def _rounds(self) -> Iterator[Frame | Sound]:
        origin_t = t = 0.0
        while True:
            for item in self._video.with_sound():
                t = origin_t + item.t
                yield dataclasses.replace(item, t=t)
            if not self._loop or self._closed.is_set():
                return
            origin_t = t + 1 / self._video.fps

    def _show(self, frame: Frame) -> None:
        self._next_t = frame.t
        self._closed.wait(max(frame.t - self.now(), 0))
        with self._changed:
            if self._patient and self._is_full(frame):
                self._changed.wait_for(lambda: not self._is_full(frame))
                self._zero_s = time.perf_counter() - frame.t
            self._put(frame)

    def _is_full(self, frame: Frame) -> bool:
        return len(self._frames) >= _PATIENT_FRAMES or self._would_drop(frame)
