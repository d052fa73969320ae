"""The loudspeaker and the microphone as the system offers them. The one place that imports sounddevice."""

import abc
import contextlib
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Protocol

from referee.base.arrays import Floats
from referee.base.errors import SetupError
from referee.base.language import tr
from referee.base.system import PORTAUDIO, install_line
from referee.sound.resample import Resampler

# Sound that the device holds in hand: enough to ride out a slow frame of vision, too little to feel as a delay.
_BUFFER_S = 0.1
# The microphone hands over this much at a time.
_CHUNK_S = 0.05


class Output(Protocol):
    """Where the voice goes. `write` takes about as long as its samples last."""

    def write(self, samples: Floats) -> None: ...
    def close(self) -> None: ...


class Input(Protocol):
    """An open microphone, which calls back with its sound until it is closed."""

    def close(self) -> None: ...


class _Device(abc.ABC):
    """PortAudio lists the devices only as it starts, and starting it again ends every stream. So all are known here."""

    _lock = threading.RLock()
    _all: ClassVar[weakref.WeakSet["_Device"]] = weakref.WeakSet()

    def __init__(self, thing: str) -> None:
        self._thing = thing
        self._stream: Any = None
        with self._lock:
            try:
                self._connect()
            except SetupError:
                if any(device._is_busy() for device in self._all):
                    raise
                self._list_again()
                self._connect()
            self._all.add(self)

    def close(self) -> None:
        with self._lock:
            self._all.discard(self)
            self._disconnect()

    @abc.abstractmethod
    def _open(self, portaudio: Any) -> Any: ...

    def _is_busy(self) -> bool:
        return False

    def _connect(self) -> None:
        with _explained(self._thing) as portaudio:
            self._stream = self._open(portaudio)
            try:
                self._stream.start()
            except portaudio.PortAudioError:
                self._disconnect()
                raise

    def _disconnect(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            stream.close(ignore_errors=True)

    def _list_again(self) -> None:
        with _explained(self._thing) as portaudio:
            for device in self._all:
                device._disconnect()
            with contextlib.suppress(portaudio.PortAudioError):  # it is not running if its last start failed
                portaudio._terminate()
            portaudio._initialize()
        for device in self._all:
            with contextlib.suppress(SetupError):  # its owner notices, and opens another
                device._connect()


class Loudspeaker(_Device):
    """The system's default output."""

    def __init__(self, rate_hz: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._rate_hz, self._clock = rate_hz, clock
        self._runs_dry_at, self._writing = clock(), False
        super().__init__(tr("The loudspeaker"))

    def write(self, samples: Floats) -> None:
        with self._lock:
            if self._stream is None:
                self._connect()
            self._writing = True
        try:
            with _explained(self._thing):
                # ALSA complains on the terminal of every pause between two calls, unless the stream starts afresh.
                if sys.platform == "linux" and self._clock() > self._runs_dry_at:
                    self._stream.abort()
                    self._stream.start()
                self._runs_dry_at = max(self._runs_dry_at, self._clock()) + len(samples) / self._rate_hz
                self._stream.write(self._resample(samples))
        finally:
            self._writing = False

    def close(self) -> None:
        with self._lock:
            if self._stream:
                self._stream.stop(ignore_errors=True)  # plays what the device still holds
            super().close()

    def _open(self, portaudio: Any) -> Any:
        device_hz = _rate(portaudio, "output", self._rate_hz)
        self._resample = Resampler(self._rate_hz, device_hz)
        return portaudio.OutputStream(device_hz, channels=1, dtype="float32", latency=_BUFFER_S)

    def _is_busy(self) -> bool:
        return self._writing or self._clock() < self._runs_dry_at


class NoLoudspeaker:
    """Takes as long as a loudspeaker and plays nothing: for timing the voice on a machine that has none."""

    def __init__(self, rate_hz: int) -> None:
        self._rate_hz = rate_hz

    def write(self, samples: Floats) -> None:
        time.sleep(len(samples) / self._rate_hz)

    def close(self) -> None:
        """There is nothing to let go of."""


class Recording(_Device):
    """The system's default microphone. Calls `deliver` with mono samples at `rate_hz`, on the system's own thread."""

    def __init__(self, rate_hz: int, deliver: Callable[[Floats], None]) -> None:
        self._rate_hz, self._deliver = rate_hz, deliver
        super().__init__(tr("The microphone"))

    def _open(self, portaudio: Any) -> Any:
        device_hz = _rate(portaudio, "input", self._rate_hz)
        resample = Resampler(device_hz, self._rate_hz)
        return portaudio.InputStream(
            device_hz,
            blocksize=round(_CHUNK_S * device_hz),
            channels=1,
            dtype="float32",
            latency=_BUFFER_S,
            callback=lambda block, *_: self._deliver(resample(block[:, 0].copy())),
        )


def default_device(kind: str) -> str:
    """The name of the system's "input" or "output". Raises `SetupError` with the cure if there is none."""
    with _explained(tr("The sound system")) as portaudio:
        return str(_describe(portaudio, kind)["name"])


def _describe(portaudio: Any, kind: str) -> Any:
    try:
        return portaudio.query_devices(kind=kind)
    except (portaudio.PortAudioError, ValueError) as error:
        if kind == "input":
            raise SetupError(tr("This machine has no microphone. Plug one in and start again.")) from error
        raise SetupError(tr("This machine has no loudspeaker. Plug one in and start again.")) from error


def _rate(portaudio: Any, kind: str, wanted_hz: int) -> float:
    own_hz = float(_describe(portaudio, kind)["default_samplerate"])
    check = portaudio.check_input_settings if kind == "input" else portaudio.check_output_settings
    try:
        check(channels=1, dtype="float32", samplerate=wanted_hz)
    except portaudio.PortAudioError:
        return own_hz
    return wanted_hz


@contextlib.contextmanager
def _explained(thing: str) -> Iterator[Any]:
    """Yields the library, and turns its failures into one line for the user."""
    try:
        import sounddevice
    except Exception as error:  # OSError with no PortAudio; its own class, which cannot be named yet, with no server
        cure = (
            tr("Run: {install_line}", install_line=install_line([PORTAUDIO]))
            if sys.platform == "linux"
            else tr("Install the referee again.")
        )
        raise SetupError(tr("The sound library does not load ({cause}). {cure}", cause=error, cure=cure)) from error
    try:
        yield sounddevice
    except sounddevice.PortAudioError as error:
        raise SetupError(
            tr("{thing} does not work ({cause}). Check that it is plugged in and free.", thing=thing, cause=error)
        ) from error
