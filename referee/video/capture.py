"""The queue between a capture thread, which never waits, and the reader of its frames."""

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Self

from referee.base.language import tr
from referee.video.frame import Frame
from referee.video.track import Sound

MIN_FPS = 24  # below this, two hands land in one frame too often
LEAST_STEP_S = 0.001  # keeps times rising when pictures come in a burst
_FPS_SLACK = 0.5  # so that a camera of exactly 24 is not called slow
_QUEUE_S = 0.5  # rides out the judging of a slap; a frame older than this would make its call late
_QUEUE_FRAMES = 64  # half a second at 120 a second, and the bound on memory when a stream comes in a burst
_QUEUE_SOUNDS = 512  # about ten seconds
_RATE_WINDOW_S = 2.0
_UNEVEN = 2.5  # a driver that pads 20 pictures a second to 30 makes some steps twice as long as others
_CLOSE_WAIT_S = 1.0


class Camera:
    """The reader's end: the last half second of frames, and how capture is going.

    Every frame captured since the first `read` has been read, is counted in `dropped`, or is still waiting.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.dropped = 0
        self.fps: float | None = None  # measured, so None for the first second
        self.lag_s = 0.0  # how far a stream has fallen behind its best
        self.problem: str | None = None  # why it is lost
        self._frames: deque[Frame] = deque()
        self._sounds: deque[Sound] = deque(maxlen=_QUEUE_SOUNDS)
        self._times: deque[float] = deque()
        self._uneven = False
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._reading = False
        self._over = False
        self._read_t = 0.0
        self._zero_s: float | None = None
        self._threads: list[threading.Thread] = []

    @property
    def lost(self) -> bool:
        """It has stopped giving pictures, and is being tried again."""
        return self.problem is not None

    @property
    def ended(self) -> bool:
        """No frame will ever come again."""
        return self._over and not self._frames

    @property
    def slow(self) -> bool:
        """The camera itself takes too few pictures."""
        return self._too_few and not self._uneven

    @property
    def starved(self) -> bool:
        """Too few pictures come, because a busy processor loses them on the way."""
        return self._too_few and self._uneven

    @property
    def _too_few(self) -> bool:
        return self.fps is not None and self.fps < MIN_FPS - _FPS_SLACK

    @property
    def warning(self) -> str | None:
        """Something that spoils the calls without stopping them."""
        if self.starved:
            return tr(
                "{name} gives {fps} pictures a second, because the computer is too busy. Close other programs, and "
                "plug the laptop in.",
                name=self.name,
                fps=format(self.fps, ".0f"),
            )
        if not self.slow:
            return None
        return tr(
            "{name} gives {fps} pictures a second, and close slaps need {min_fps}. Add light: cameras slow "
            "down in a dim room.",
            name=self.name,
            fps=format(self.fps, ".0f"),
            min_fps=MIN_FPS,
        )

    def now(self) -> float:
        """The present on the frames' clock. It runs on while the camera is lost."""
        return 0.0 if self._zero_s is None else time.perf_counter() - self._zero_s

    def read(self, timeout_s: float) -> Frame | None:
        """The oldest waiting frame, or None if none comes in time or the camera has ended."""
        with self._changed:
            if not self._reading and not self._over:
                self._reading = True
                self._first_read()
            self._changed.wait_for(lambda: self._frames or self._over, timeout_s)
            if not self._frames:
                return None
            frame = self._frames.popleft()
            self._read_t = frame.t
            self._changed.notify_all()
            return frame

    def sounds(self) -> list[Sound]:
        """The pieces of a file's sound track that start before the last frame read, each given once."""
        with self._changed:
            due = []
            while self._sounds and (self._sounds[0].t < self._read_t or self.ended):
                due.append(self._sounds.popleft())
            return due

    def close(self) -> None:
        """Safe to call twice, and returns even if the driver is stuck."""
        with self._changed:
            self._closed.set()
            self._over = True
            self._frames.clear()
            self._changed.notify_all()
        deadline = time.perf_counter() + _CLOSE_WAIT_S
        for thread in list(self._threads):
            thread.join(max(deadline - time.perf_counter(), 0))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _first_read(self) -> None:
        pass

    def _start(self, work: Callable[[], None]) -> threading.Thread:
        thread = threading.Thread(target=work, name="camera", daemon=True)
        thread.start()
        self._threads = [*(other for other in self._threads if other.is_alive()), thread]
        return thread

    def _would_drop(self, frame: Frame) -> bool:
        return self._is_stale(frame.t) or len(self._frames) >= _QUEUE_FRAMES

    def _is_stale(self, t: float) -> bool:
        """Whether the oldest waiting frame is too old by then."""
        return bool(self._frames) and self._frames[0].t < t - _QUEUE_S

    def _put(self, frame: Frame) -> None:
        with self._changed:
            if self._over:
                return
            while self._would_drop(frame):
                self._frames.popleft()
                self.dropped += self._reading
            self._frames.append(frame)
            self._times.append(frame.t)
            while len(self._times) > 2 and self._times[0] < frame.t - _RATE_WINDOW_S:
                self._times.popleft()
            if (span_s := frame.t - self._times[0]) >= _RATE_WINDOW_S / 2:
                self.fps = (len(self._times) - 1) / span_s
                self._uneven = self._too_few and _is_uneven(self._times)
            self._changed.notify_all()


def _is_uneven(times: Iterable[float]) -> bool:
    """A camera in dim light slows down evenly. One whose pictures are lost shows its true rate between the stalls."""
    steps_s = sorted(later - earlier for earlier, later in itertools.pairwise(times))
    quick_s = steps_s[len(steps_s) // 5]
    return quick_s < 1 / MIN_FPS and steps_s[-1] > _UNEVEN * quick_s
