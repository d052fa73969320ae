"""A game as it happens: a camera and a microphone in front of the referee, a voice and a recorder behind it."""

import math
import time
from collections.abc import Callable

from referee.game.referee import Referee
from referee.rules.calls import Call, is_current
from referee.rules.observations import Correction, Experience, Listen, Pause
from referee.sound.microphone import Microphone
from referee.sound.voice import Voice
from referee.video.capture import Camera
from referee.video.frame import Frame
from referee.video.recorder import Recorder
from referee.video.track import Sound

_OVERLOADED_S = 5.0  # long enough for the table to read of it


class LiveGame:
    """The caller owns the loop, the camera and the voice. The referee, microphone and recorder close with it."""

    def __init__(
        self,
        referee: Referee,
        camera: Camera,
        on_call: Callable[[Call], None],
        *,
        voice: Voice | None = None,
        microphone: Microphone | None = None,
        recorder: Recorder | None = None,
    ) -> None:
        self.referee = referee
        self.recorder = recorder
        self.ended = False  # no more frames will be judged
        self.delivered = 0
        self.dropped = 0  # frames that came while the referee was too far behind
        self.overloaded = False  # some were dropped just now
        self._dropped_t = -math.inf
        self._camera = camera
        self._on_call = on_call
        self._voice = voice
        self._microphone = microphone
        self._prepared: tuple[list[str], bool] | None = None
        self._voiced_revision = referee.revision
        self._listening = True
        self._paused_for_camera = False
        self._dropped_before = camera.dropped
        self._prepare_voice()

    @property
    def microphone_open(self) -> bool:
        return self._microphone is not None

    @property
    def problems(self) -> list[str]:
        """What the game is doing without."""
        parts = (self._microphone, self.recorder)
        return [line for line in (self.referee.log_problem, *(part.problem for part in parts if part)) if line]

    def step(self, frame: Frame | None) -> list[Call]:
        """Takes what the camera's `read` gave, and returns the new calls."""
        if self.ended:
            return []
        calls = self._announce(self._hear())
        if self._microphone and self._listening != (self._microphone.problem is None):
            calls += self.correct(Listen(0, not self._listening))
        if frame:
            self._count(frame)
            calls += self._announce(self.referee.see(frame))
            if self.recorder:
                self.recorder.write(frame)
            if self._paused_for_camera and not self._camera.lost:
                calls += self.correct(Pause(0, paused=False))
        elif self._camera.ended:
            calls += self.finish()
        elif self._camera.lost:
            calls += self.await_camera()
        return calls

    def await_camera(self) -> list[Call]:
        """Pauses until the next frame, unless the table has paused."""
        if self.referee.state.paused:
            return []
        calls = self.correct(Pause(0))
        self._paused_for_camera = True
        return calls

    def correct(self, correction: Correction) -> list[Call]:
        calls = self.referee.correct(correction)
        if isinstance(correction, Pause):
            self._paused_for_camera = False
        elif isinstance(correction, Listen):
            self._listening = correction.listening
        self._prepare_voice()
        return self._announce(calls)

    def recall(self, experience: Experience) -> list[Call]:
        return self._announce(self.referee.recall(experience))

    def finish(self) -> list[Call]:
        """The footage has ended. Corrections still count."""
        if self.ended:
            return []
        self.ended = True
        calls = self._announce(self.referee.finish())
        self._stop_capturing()
        return calls

    def close(self) -> None:
        """A game that was not finished can be resumed from its log."""
        self._stop_capturing()
        self.referee.close()

    def _count(self, frame: Frame) -> None:
        dropped = self._camera.dropped - self._dropped_before
        if dropped > self.dropped:
            self._dropped_t = frame.t
        self.delivered, self.dropped = self.delivered + 1, dropped
        self.overloaded = frame.t - self._dropped_t < _OVERLOADED_S

    def _stop_capturing(self) -> None:
        if self._microphone:
            self._microphone.close()
            self._microphone = None
        if self.recorder:
            self.recorder.close()

    def _hear(self) -> list[Call]:
        sounds = self._camera.sounds()
        if self._microphone:
            to_frames_s = self._camera.now() - time.perf_counter()
            sounds = [Sound(t + to_frames_s, samples) for t, samples in self._microphone.read()]
        calls = []
        for sound in sounds:
            calls += self.referee.hear(sound.t, sound.samples)
            if self.recorder and self.referee.setup.listening:
                self.recorder.add_sound(sound.t, sound.samples)
        return calls

    def _announce(self, calls: list[Call]) -> list[Call]:
        if self._voice and (calls or self._voiced_revision != self.referee.revision):
            self._voiced_revision, state = self.referee.revision, self.referee.state
            self._voice.keep_only(lambda call: is_current(call, state))
            for call in calls:
                if is_current(call, state):
                    self._voice.say(call)
        for call in calls:
            self._on_call(call)
        return calls

    def _prepare_voice(self) -> None:
        state = self.referee.state
        names, full = [player.name for player in state.players], state.rules.full_calls
        if self._voice and (names, full) != self._prepared:
            self._prepared = names, full
            self._voice.prepare(names, full=full)
