"""One game's footage on one clock: its files in order, as a camera split them, at the speed at which it was played."""

import bisect
import itertools
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

import cv2

from referee.video.container import video_tag
from referee.video.file import VideoFile
from referee.video.frame import Frame
from referee.video.track import Sound

# Android writes slow motion at an ordinary rate, and gives the camera's own in this tag. An ordinary video has the tag
# too, and in dim light falls far short of it, so only a rate that no ordinary video has counts.
_CAPTURE_RATE_TAG = "com.android.capture.fps"
_SLOW_MOTION_FPS = (100, 8000)


class Footage:
    """Reads as a `VideoFile` does. `speed` is how many times it was slowed, if not what the files themselves say."""

    def __init__(self, paths: Sequence[Path], speed: float | None = None) -> None:
        self.files = [VideoFile(path) for path in paths]
        self.speeds = [speed or _stated_speed(file) for file in self.files]
        lengths_s = [_length_s(file) for file in self.files[:-1]] + [self.files[-1].duration_s]
        ends = list(itertools.accumulate(each / by for each, by in zip(lengths_s, self.speeds, strict=True)))
        self.starts_t, self.duration_s = [0.0, *ends[:-1]], ends[-1]
        self.size, self.fps = self.files[0].size, self.files[0].fps * self.speeds[0]

    @property
    def heard(self) -> list[VideoFile]:
        """The files whose sound is of use. Slowed speech is not."""
        return [file for file, speed in zip(self.files, self.speeds, strict=True) if file.has_sound and speed == 1]

    @property
    def warning(self) -> str | None:
        return " ".join(filter(None, (file.warning for file in self.files))) or None

    def __iter__(self) -> Generator[Frame, None, None]:
        return self.frames_from(0.0)

    def frames_from(self, t: float) -> Generator[Frame, None, None]:
        """From the frame that is on show at `t`."""
        for number, file, file_t in self._files_from(t):
            for frame in file.frames_from(file_t) if file_t > 0 else file:
                yield self._placed(frame, number)

    def with_sound(self, from_t: float = 0.0) -> Iterator[Frame | Sound]:
        for number, file, file_t in self._files_from(from_t):
            for piece in file.with_sound(file_t):
                if isinstance(piece, Frame):
                    yield self._placed(piece, number)
                elif self.speeds[number] == 1:
                    yield Sound(self.starts_t[number] + piece.t, piece.samples)

    def _files_from(self, t: float) -> Iterator[tuple[int, VideoFile, float]]:
        """Each with its number, and `t` on its own clock."""
        for number in range(max(0, bisect.bisect(self.starts_t, t) - 1), len(self.files)):
            yield number, self.files[number], (t - self.starts_t[number]) * self.speeds[number]

    def _placed(self, frame: Frame, number: int) -> Frame:
        image = frame.image
        if image.shape[1::-1] != self.size:
            image = cv2.resize(image, self.size, interpolation=cv2.INTER_AREA)
        speed = self.speeds[number]
        return Frame(self.starts_t[number] + frame.t / speed, image, frame.since_loss_s / speed)


def _stated_speed(file: VideoFile) -> float:
    try:
        captured_fps = float(video_tag(file.path, _CAPTURE_RATE_TAG))
    except ValueError:
        return 1
    least, most = _SLOW_MOTION_FPS
    return max(1, round(captured_fps / file.fps)) if least <= captured_fps <= most else 1


def _length_s(file: VideoFile) -> float:
    """To the end of its last picture. What a file claims may count its sound, or a part that was cut off."""
    return max(frame.t for frame in file.frames_from(max(0.0, file.duration_s - 2 / file.fps))) + 1 / file.fps
