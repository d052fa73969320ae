"""A camera that is fed by a phone's parcels. Frames keep the phone's own times, however late they come."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable

import numpy as np

from referee.base.arrays import Floats
from referee.base.language import tr
from referee.phone.decoding import Decoding
from referee.phone.parcel import Kind, Parcel, Part
from referee.phone.rate_limit import RateLimit
from referee.sound.resample import Resampler
from referee.video.capture import LEAST_STEP_S, Camera
from referee.video.frame import Frame
from referee.video.stream import ClockSync
from referee.video.track import SOUND_RATE_HZ

MAX_PICTURES_PER_S = 125
# A stutter ends in a burst of up to this much, as long as the phone holds pictures back. It is judged late, but whole.
_BURST_S = 1.2
_SILENT_S = _BURST_S + 0.1  # with no picture for this long, the phone has dropped some, and is lost
_CATCHING_UP_S = 3.0
_BURST_FRAMES = 110  # that and the usual half second at 60 a second, and the bound on memory
_JUMP_S = 5.0  # a clock that gains this much on ours was set, and has not drifted


class PhoneCamera(Camera):
    """It is there before its phone is, so a game can be ready for the first picture. It is lost only after that one.

    `listeners` get each piece of sound at 16 kHz, with when it began by `time.perf_counter`.
    """

    def __init__(self) -> None:
        super().__init__(tr("My phone"))
        self.listeners: set[Callable[[float, Floats], None]] = set()
        self.filming_since: float | None = None  # by `time.perf_counter`; None while no pictures come
        self.device: int | None = 0  # the number of the phone that is paired, if one is
        self._seen_from: int | None = 0
        self._receiving = threading.Lock()
        self._decoding = Decoding()
        self._pictures = RateLimit(MAX_PICTURES_PER_S, 2 * MAX_PICTURES_PER_S)
        self._run: int | None = None
        self._past_runs: deque[int] = deque(maxlen=32)
        self._sync = ClockSync()
        self._shift_s = 0.0  # from the phone's clock to the frames'
        self._last_t = self._sound_taken_s = self._seen_at = -math.inf
        self._bursts: deque[tuple[float, float]] = deque(maxlen=256)  # when each came, and how late its first picture
        self._resampler: tuple[int, Resampler] | None = None

    @property
    def wants_key(self) -> bool:
        return self._decoding.wants_key

    def read(self, timeout_s: float) -> Frame | None:
        with self._changed:
            if self.filming_since is not None and time.perf_counter() - self._seen_at > _SILENT_S:
                self.filming_since = self.fps = None
                self._times.clear()
            if self.filming_since is None and self._seen_at > -math.inf:
                self.problem = self._why_silent()
        return super().read(timeout_s)

    def receive(self, parcel: Parcel, arrived_at: float) -> bool:
        """From any thread. False if a newer run has taken over, as when the page was opened a second time."""
        with self._receiving:
            if not parcel.parts:
                return parcel.run not in self._past_runs
            if parcel.run != self._run:
                if parcel.run in self._past_runs:
                    return False
                if self._run is not None:
                    self._past_runs.append(self._run)
                self._run = parcel.run
                self._decoding.restart()
                self._set_clock(parcel, arrived_at)
            zero_s = self._zero_s or 0.0
            if parcel.sent_s + self._shift_s > arrived_at - zero_s + _JUMP_S:
                self._set_clock(parcel, arrived_at)
            # The parcel that was caught in an outage comes at its end, and is from before the gap.
            stale = self.lost and arrived_at - (self._zero_s or 0.0) - parcel.sent_s - self._shift_s > _BURST_S
            # The network's delays and the clocks' drift move our idea of the present, and never a frame's time.
            sent_at = self._sync.taken(arrived_at, parcel.sent_s)
            self._zero_s, self.lag_s = sent_at - parcel.sent_s - self._shift_s, arrived_at - sent_at
            with self._changed:
                self._bursts.append((arrived_at, self.lag_s + parcel.sent_s - parcel.parts[0].taken_s))
            for part in parcel.parts:
                if part.kind == Kind.SOUND:
                    self._hear(part, self._zero_s)
                elif self._pictures.spend():
                    self._see(part, stale=stale)
            return True

    def _why_silent(self) -> str:
        if self.device is None:
            return tr("The phone was removed. Scan the new code, under “Phones and screens”, to go on.")
        if self.device != self._seen_from:
            return tr("Waiting for the phone…")
        return tr(
            "The phone has stopped sending pictures. Unlock it, keep the referee's page in front, and check "
            "its Wi-Fi. The game goes on when it is back."
        )

    def _set_clock(self, parcel: Parcel, arrived_at: float) -> None:
        """A phone's clock starts again with its page, and may stand still while it sleeps. Ours measures the break."""
        first_s = min(part.taken_s for part in parcel.parts)
        first_t = 0.0 if self._zero_s is None else arrived_at - self._zero_s - (parcel.sent_s - first_s)
        self._shift_s = max(first_t, self._last_t + LEAST_STEP_S) - first_s
        self._zero_s = arrived_at - parcel.sent_s - self._shift_s
        self._sync, self._sound_taken_s = ClockSync(), -math.inf

    def _see(self, part: Part, *, stale: bool) -> None:
        for taken_s, image in self._decoding.images(part):
            if (t := taken_s + self._shift_s) > self._last_t and not stale:
                with self._changed:
                    self._last_t, self._seen_at, self.problem = t, time.perf_counter(), None
                    self.filming_since, self._seen_from = self.filming_since or self._seen_at, self.device
                    self._put(Frame(t, image))

    def _hear(self, part: Part, zero_s: float) -> None:
        if part.taken_s <= self._sound_taken_s:  # sent again
            return
        self._sound_taken_s = part.taken_s
        if self._resampler is None or self._resampler[0] != part.number:
            self._resampler = part.number, Resampler(part.number, SOUND_RATE_HZ)
        samples = self._resampler[1](np.frombuffer(part.content, "<i2").astype(np.float32) / 2**15)
        for listener in tuple(self.listeners):
            listener(part.taken_s + self._shift_s + zero_s, samples)

    def _would_drop(self, frame: Frame) -> bool:
        while self._bursts and self._bursts[0][0] < time.perf_counter() - _CATCHING_UP_S:
            self._bursts.popleft()
        late_s = min(max((late_s for _, late_s in self._bursts), default=0.0), _BURST_S)
        return len(self._frames) >= _BURST_FRAMES or self._is_stale(frame.t - late_s)
