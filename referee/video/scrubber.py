"""The frame at any time, for a player that runs, jumps and steps. It keeps only the last few frames."""

import threading
from collections import deque
from collections.abc import Generator

from referee.video.footage import Footage
from referee.video.frame import Frame

_KEPT_FRAMES = 12  # for stepping back
_READ_ON_S = 0.7  # reading this far is quicker than seeking
_SLACK_S = 0.0006  # times go to the page and the log in milliseconds


class Scrubber:
    """Any thread may ask. Raises `InputError` if a file has gone."""

    def __init__(self, footage: Footage) -> None:
        self._footage = footage
        self._lock = threading.Lock()
        self._frames: Generator[Frame, None, None] | None = None
        self._kept: deque[Frame] = deque(maxlen=_KEPT_FRAMES)

    def at(self, t: float, step: int = 0) -> Frame:
        """The frame on show at `t`, or with a `step` of 1 or -1 its neighbour. Past an end, the frame at that end."""
        with self._lock:
            frame = self._at(max(0.0, t) + _SLACK_S)
            if step > 0:
                return next((later for later in self._kept if later.t > frame.t), frame)
            return self._at(max(0.0, frame.t - _SLACK_S)) if step < 0 else frame

    def close(self) -> None:
        with self._lock:
            self._drop()

    def _at(self, t: float) -> Frame:
        if self._frames is None or not self._kept or not self._kept[0].t <= t <= self._kept[-1].t + _READ_ON_S:
            self._drop()
            self._frames = self._footage.frames_from(max(0.0, t - 4 / self._footage.fps))
        while (not self._kept or self._kept[-1].t <= t) and (frame := next(self._frames, None)):
            self._kept.append(frame)
        return next((frame for frame in reversed(self._kept) if frame.t <= t), self._kept[0])

    def _drop(self) -> None:
        if self._frames:
            self._frames.close()
        self._frames = None
        self._kept.clear()
