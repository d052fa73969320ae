"""Live sound with its times, without the referee's own "stop"."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable

import numpy as np

from referee.base.arrays import Floats
from referee.base.errors import SetupError
from referee.base.language import tr
from referee.sound.devices import Input, Recording
from referee.sound.features import RATE_HZ
from referee.sound.voice import Voice

# About five seconds of chunks. A reader that is further behind has no use for the oldest.
_MOST_CHUNKS = 100
# No sound for this long is an unplugged microphone.
_STALL_S = 2.0
# It is looked for again this often, which leaves a reopened one the time to deliver.
_CHECK_S = 2.0
# A working microphone always hears some hiss. Pure zeros for this long mean that it is muted or not permitted.
MUTED_S = 3.0
# A chunk that comes this much later than the count of samples says follows lost sound, not just a busy machine.
_LOST_S = 0.3
# A sound card's clock may run slower than the system's. This is ten times the usual worst.
_DRIFT = 1e-3
# The level meter is empty at this loudness, and full at full scale.
_METER_FLOOR_DB = -60


class Microphone:
    """Listens from `start` to `close`, and never raises or waits: what is wrong is in `problem`.

    While `voice` says "stop", the sound is replaced by silence.
    """

    def __init__(
        self,
        voice: Voice | None,
        *,
        record: Callable[[int, Callable[[Floats], None]], Input] = Recording,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        self.level = 0.0  # loudness now, from 0 to 1, for a meter
        self._voice = voice
        self._record = record
        self._clock = clock
        self._chunks: deque[tuple[float, Floats]] = deque(maxlen=_MOST_CHUNKS)
        self._input: Input | None = None
        self._failure: str | None = tr("The microphone is off.")
        self._closed = threading.Event()
        self._watchdog: threading.Thread | None = None
        self._next_t = self._delivered_at = self._heard_at = -math.inf

    def start(self) -> bool:
        """Opens the device, and says whether that worked. One that is lost later is opened again by itself."""
        if self._watchdog is None and self._open():
            self._delivered_at = self._heard_at = self._clock()
            self._closed.clear()
            self._watchdog = threading.Thread(target=self._watch, name="microphone", daemon=True)
            self._watchdog.start()
        return self._failure is None

    @property
    def problem(self) -> str | None:
        """One line on why no shout can be heard now."""
        if self._failure:
            return self._failure
        if self._clock() - self._delivered_at > _STALL_S:
            return tr("The microphone has stopped. Check that it is plugged in.")
        if self._clock() - self._heard_at > MUTED_S:
            return tr(
                "The microphone is silent, so a Thief goes to the first hand. Unmute it, and let this program "
                "use it in the system's privacy settings."
            )
        return None

    def read(self) -> list[tuple[float, Floats]]:
        """The chunks since the last read: when each began, by `time.perf_counter`, and mono samples at `RATE_HZ`."""
        return [self._chunks.popleft() for _ in range(len(self._chunks))]

    def close(self) -> None:
        self._closed.set()
        if self._watchdog:
            self._watchdog.join(_STALL_S)
        self._failure, self.level, self._watchdog = tr("The microphone is off."), 0.0, None
        self._chunks.clear()

    def _open(self) -> bool:
        try:
            self._input, self._failure = self._record(RATE_HZ, self._deliver), None
        except SetupError as error:
            self._input, self._failure = None, str(error)
        return self._input is not None

    def _watch(self) -> None:
        while not self._closed.wait(_CHECK_S):
            if self._clock() - self._delivered_at > _STALL_S:
                self.level = 0.0
                if self._input:
                    self._input.close()
                self._open()
        if self._input:
            self._input.close()

    def _deliver(self, samples: Floats) -> None:
        now = self._delivered_at = self._clock()
        length_s = len(samples) / RATE_HZ
        # A chunk can come late but never early, so counting samples from the promptest one gives steady times.
        t = now - length_s
        if t - self._next_t < _LOST_S:
            t = min(t, self._next_t + length_s * _DRIFT)
        self._next_t = t + length_s
        self._keep(t, samples, own_stop=self._voice is not None and self._voice.saying_stop)

    def _keep(self, t: float, samples: Floats, *, own_stop: bool) -> None:
        if peak := float(np.abs(samples).max(initial=0)):
            self._heard_at = self._clock()
        self.level = min(1.0, max(0.0, 1 - 20 * math.log10(peak) / _METER_FLOOR_DB)) if peak > 0 else 0.0
        self._chunks.append((t, np.zeros_like(samples) if own_stop else samples))
