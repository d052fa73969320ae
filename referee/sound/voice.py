"""Says the calls aloud, on threads of its own, so that a frame never waits for speech."""

import atexit
import math
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from referee.base.arrays import Floats
from referee.base.errors import SetupError
from referee.base.language import language, tr
from referee.rules.calls import LAST_WORDS_S, TOGETHER_S, Call
from referee.sound.cues import cue
from referee.sound.devices import Loudspeaker, Output
from referee.sound.phrases import Engine, Phrases, Piece, pieces, usual_pieces
from referee.sound.piper import VOICE_RATE_HZ, Piper

# More calls than any one announcement has.
_MOST_WAITING = 12
# Sound is handed over in blocks this long, so a new call cuts in within one.
_BLOCK_S = 0.04
# The device's buffer and the room's echo: the word is still in the air this long after it was handed over.
_ECHO_S = 0.5
# Time for piper to load or to finish a sentence. A process that exits while a thread is inside it aborts.
_FINISH_S = 5.0
# No call has the word, but a name may: Christopher.
_STOP = re.compile("stop|стоп", re.IGNORECASE)
_SILENCE = np.zeros(0, np.float32)


@dataclass(eq=False)
class _Saying:
    call: Call | None  # None for a name that is said by itself
    pieces: list[Piece]
    made_at: float
    cut: bool = False


class Voice:
    """The referee's voice. Only `synthesize`, `wait_ready` and `close` ever wait, and only `synthesize` raises.

    `on_problem` is given each new `problem` line, and `on_first_sound` a call as its cue goes out. Both are called on
    the voice's threads.
    """

    def __init__(
        self,
        *,
        on_problem: Callable[[str], None] | None = None,
        on_first_sound: Callable[[Call], None] | None = None,
        output: Callable[[int], Output] = Loudspeaker,
        engine: Callable[[], Engine] = Piper,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._on_problem = on_problem
        self._on_first_sound = on_first_sound
        self._open = output
        self._engine = engine
        self._clock = clock
        self._language, self._phrases = language(), Phrases(engine)
        self._names: list[str] = []
        self._full = False
        self._changed = threading.Condition()
        self._waiting: deque[_Saying] = deque(maxlen=_MOST_WAITING)
        self._saying: _Saying | None = None
        self._needed: deque[Piece] = deque()  # of the call being said
        self._to_prepare: deque[Piece] = deque()
        self._player: threading.Thread | None = None
        self._maker = threading.Thread(target=self._make, name="voice-maker", daemon=True)
        self._no_sound: str | None = None  # why the loudspeaker plays nothing
        self._no_words: str | None = None  # why it plays only the cues
        self._opened = self._closed = False
        self._stop_in_air_until = -math.inf

    @property
    def problem(self) -> str | None:
        """One line on why the calls are not spoken."""
        return self._no_sound or self._no_words

    def prepare(self, names: Iterable[str] | None = None, *, full: bool | None = None) -> None:
        """Starts getting the voice, the names and the calls. Call it again when these or the language change."""
        with self._changed:
            if self._language != language():
                self._language, self._phrases, self._no_words = language(), Phrases(self._engine), None
            self._names = self._names if names is None else list(names)
            self._full = self._full if full is None else full
            self._to_prepare = deque(usual_pieces(self._names, self._full))
            self._wake()

    def say(self, call: Call) -> None:
        """Cuts off whatever is being said, unless that is part of the same announcement."""
        if call.spoken:
            self._queue(call, pieces(call.speech, call.player), TOGETHER_S)

    def say_name(self, name: str) -> None:
        self._queue(None, [Piece(name, is_name=True)], -math.inf)

    def renew(self, names: Iterable[str]) -> None:
        """These are to be said in another way now."""
        for name in names:
            self._phrases.forget(Piece(name, is_name=True))
        self.prepare()

    def keep_only(self, wanted: Callable[[Call], bool]) -> None:
        """Cuts off any other call."""
        with self._changed:
            for saying in (self._saying, *self._waiting):
                if saying and saying.call and not wanted(saying.call):
                    saying.cut = True
            self._changed.notify_all()

    def synthesize(self, call: Call) -> Floats:
        """A call's words at `VOICE_RATE_HZ`. Needs no loudspeaker. Raises `SetupError` if there is no voice."""
        return np.concatenate([_SILENCE, *map(self._phrases.sound, pieces(call.speech, call.player))])

    @property
    def ready(self) -> bool:
        """Whether everything is prepared and a call would be heard."""
        return self._opened and not self._to_prepare and self.problem is None

    def wait_ready(self, timeout_s: float | None = None) -> bool:
        """Waits until the voice is `ready` or has a `problem`, and returns `ready`."""
        with self._changed:
            self._wake()
            self._changed.wait_for(lambda: self.ready or self.problem or self._closed, timeout_s)
        return self.ready

    @property
    def saying_stop(self) -> bool:
        """Whether a microphone could be hearing the referee's own "stop" now."""
        return self._clock() < self._stop_in_air_until

    def close(self, linger_s: float = 0.0) -> None:
        """Goes on speaking for at most `linger_s`, so that a game's last call is heard, and then falls silent."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or not (self._waiting or self._saying), linger_s)
            self._closed = True
            self._changed.notify_all()
        if self._player:
            self._player.join(_ECHO_S)
        if self._maker.is_alive():
            self._maker.join(_FINISH_S)
        atexit.unregister(self.close)

    def _queue(self, call: Call | None, parts: list[Piece], together_s: float) -> None:
        now = self._clock()
        with self._changed:
            for older in (self._saying, *self._waiting):
                if older and now - older.made_at > together_s:
                    older.cut = True
            self._waiting.append(_Saying(call, parts, now))
            self._wake()

    def _wake(self) -> None:
        if self._player is None and not self._closed:
            self._player = threading.Thread(target=self._play, name="voice", daemon=True)
            self._player.start()
        self._changed.notify_all()

    def _report(self, error: Exception) -> str:
        line = tr("No voice, so calls are captions only. {cause}", cause=error)
        if line != self.problem and self._on_problem:
            self._on_problem(line)
        return line

    def _play(self) -> None:
        try:
            output: Output | None = self._open(VOICE_RATE_HZ)
        except SetupError as error:
            line = self._report(error)
            with self._changed:
                self._no_sound, self._closed = line, True  # and spare a silent machine the download
                self._changed.notify_all()
            return
        with self._changed:
            self._opened = True
            if not self._closed:
                # Registered after the sound library's own handler, so that it runs while the library is still there.
                atexit.register(self.close)
                self._maker.start()
        while saying := self._next():
            try:
                if output is None:
                    output = self._open(VOICE_RATE_HZ)
                    self._no_sound = None
                self._speak(saying, output)
            except SetupError as error:  # headphones pulled out, say: the next call tries again
                self._no_sound = self._report(error)
                if output:
                    output.close()
                output = None
        if output:
            output.close()

    def _next(self) -> _Saying | None:
        with self._changed:
            self._saying = None
            while self._saying is None:
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._closed or self._waiting)
                if self._closed:
                    return None
                saying = self._waiting.popleft()
                if not saying.cut and not self._is_stale(saying):
                    self._saying, self._needed = saying, deque(saying.pieces)
            self._changed.notify_all()
            return self._saying

    def _is_stale(self, saying: _Saying) -> bool:
        """A call may wait for the longest announcement to end, but not for a hung device or a download."""
        return self._clock() - saying.made_at > LAST_WORDS_S

    def _speak(self, saying: _Saying, output: Output) -> None:
        """The cue needs no making, and pieces that are not ready are made while it plays."""
        if saying.call:
            if self._on_first_sound:
                self._on_first_sound(saying.call)
            output.write(cue(saying.call.call))
        block = round(_BLOCK_S * VOICE_RATE_HZ)
        for piece in saying.pieces:
            sound = self._sound_of(piece, saying)
            for start in range(0, len(sound), block):
                if saying.cut or self._closed:
                    return
                if _STOP.search(piece.text):
                    self._stop_in_air_until = self._clock() + _BLOCK_S + _ECHO_S
                output.write(sound[start : start + block])

    def _sound_of(self, piece: Piece, saying: _Saying) -> Floats:
        """Empty if the call stops mattering before the piece is made."""
        with self._changed:
            while not (saying.cut or self._closed or self._no_words or self._is_stale(saying)):
                if (sound := self._phrases.ready(piece)) is not None:
                    return sound
                if piece not in self._needed:  # it was made, and then the language changed
                    self._needed.appendleft(piece)
                    self._changed.notify_all()
                self._changed.wait()
            saying.cut = True
            return _SILENCE

    def _make(self) -> None:
        while True:
            with self._changed:
                self._changed.notify_all()
                self._changed.wait_for(
                    lambda: self._closed or (not self._no_words and (self._needed or self._to_prepare))
                )
                if self._closed:
                    return
                phrases, queue = self._phrases, self._needed or self._to_prepare
                make, piece = phrases.sound if self._needed else phrases.prepare, queue[0]
            try:
                make(piece)
            except Exception as error:  # noqa: BLE001 - whatever piper raises, the game goes on with cues and captions
                if phrases is self._phrases:
                    self._no_words = self._report(error)
            if queue is self._to_prepare and len(queue) == 1:
                phrases.rest()
            with self._changed:
                queue.remove(piece)
