"""Records at set-up how a name is said, and what a player's shout sounds like."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from referee.base.arrays import Floats
from referee.base.errors import InputError, quote
from referee.base.language import tr
from referee.sound import voice_store
from referee.sound.features import RATE_HZ
from referee.web.services import Services

SHOUTS = 3
_RECORDING_S = 2.5  # time to read the prompt and say a name
_LONGEST_NAME_S = 1.5
_STEP = RATE_HZ // 50
# Speech is this many times louder than the room, and a name lasts while it has this share of its loudest step.
_OVER_ROOM, _LOUD = 4, 0.1
_PAUSE_STEPS, _MARGIN_STEPS, _CLICK_STEPS = 12, 3, 5  # inside one name; kept around it; shorter than any name
_PEAK = 0.9


@dataclass
class _Recording:
    kind: Literal["name", "shout"]
    name: str
    sounds: list[Floats] = field(default_factory=list)


class VoiceRecorder:
    """`names` gives those who are playing. What was taught before stays until a new recording is complete."""

    def __init__(self, services: Services, names: Callable[[], list[str]]) -> None:
        self._services, self._names = services, names
        self._recording: _Recording | None = None
        self._problem: str | None = None

    def hear(self, samples: Floats, shout: Floats | None) -> None:
        """Takes the microphone's next `samples`, and the sound of a `shout` that has just been heard."""
        if (recording := self._recording) is None:
            return
        try:
            if recording.kind == "name":
                recording.sounds.append(samples)
                if sum(map(len, recording.sounds)) >= _RECORDING_S * RATE_HZ:
                    self._recording = None
                    voice_store.keep_recording(recording.name, _name_in(np.concatenate(recording.sounds)))
                    self._services.renew_names([recording.name])
                    self.do_say_name(recording.name)
            elif shout is not None:
                recording.sounds.append(shout)
                if len(recording.sounds) == SHOUTS:
                    self._recording = None
                    voice_store.keep_shouts(recording.name, recording.sounds)
        except InputError as error:
            self._problem = str(error)

    def stop(self) -> None:
        self._recording = self._problem = None

    def state(self) -> dict[str, Any]:
        recording = self._recording
        players = [
            {
                "name": name,
                "spelling": voice_store.spelling_of(name),
                "recorded": voice_store.recording_of(name) is not None,
                "taught": bool(voice_store.shouts_of(name)),
            }
            for name in self._names()
        ]
        return {
            "players": players,
            "recording": recording and {"kind": recording.kind, "name": recording.name, "heard": len(recording.sounds)},
            "problem": self._problem,
            "shouts": SHOUTS,
            "spelling_chars": voice_store.MAX_SPELLING_CHARS,
        }

    def do_say_name(self, name: str) -> None:
        if self._services.voice:
            self._services.voice.say_name(self._player(name))

    def do_respell_name(self, name: str, spelling: str) -> None:
        voice_store.keep_spelling(self._player(name), spelling.strip())
        self._services.renew_names([name])

    def do_record_name(self, name: str) -> None:
        self._recording, self._problem = _Recording("name", self._player(name)), None

    def do_teach_shout(self, name: str) -> None:
        self._recording, self._problem = _Recording("shout", self._player(name)), None

    def do_forget_voice(self, name: str | None) -> None:
        """With no name it forgets everybody, whether or not they are playing."""
        self.stop()
        voice_store.forget(None if name is None else self._player(name))
        self._services.renew_names(self._names())

    def _player(self, name: str) -> str:
        if name not in self._names():
            raise InputError(tr("{name} is not among the players.", name=quote(name)))
        return name


def _name_in(sound: Floats) -> Floats:
    """The stretch of speech with the most sound in it, at the loudness of the voice."""
    steps = sound[: len(sound) // _STEP * _STEP].reshape(-1, _STEP).std(1)
    loud = np.flatnonzero(steps > max(_LOUD * steps.max(), _OVER_ROOM * np.quantile(steps, 0.2)))
    stretches = np.split(loud, np.flatnonzero(np.diff(loud) > _PAUSE_STEPS) + 1)
    spoken = max(stretches, key=lambda stretch: steps[stretch].sum() * (len(stretch) > _CLICK_STEPS))
    if len(spoken) <= _CLICK_STEPS:
        raise InputError(tr("I heard no name. Try again, nearer the microphone."))
    name = sound[max(0, spoken[0] - _MARGIN_STEPS) * _STEP : (spoken[-1] + _MARGIN_STEPS) * _STEP]
    name = name[: round(_LONGEST_NAME_S * RATE_HZ)]
    return np.asarray(name * _PEAK / abs(name).max(), np.float32)
