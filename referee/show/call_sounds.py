"""Calls as sound for a video's track."""

from collections.abc import Callable

import numpy as np

from referee.base.arrays import Floats
from referee.base.errors import SetupError
from referee.base.language import tr
from referee.rules.calls import Call
from referee.sound.cues import cue
from referee.sound.piper import VOICE_RATE_HZ
from referee.sound.resample import Resampler
from referee.sound.voice import Voice
from referee.video.track import SOUND_RATE_HZ


class CallSounds:
    """If there is no voice to be had, `warn` is told, once, and a call is its cue alone."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._speech: Callable[[Call], Floats] | None = _piper_speech()

    def of(self, call: Call) -> Floats:
        """At `SOUND_RATE_HZ`."""
        samples = cue(call.call)
        try:
            samples = np.concatenate([samples, self._speech(call)]) if self._speech else samples
        except SetupError as error:
            self._speech = None
            self._warn(tr("No voice, so the video's calls are captions only. {cause}", cause=error))
        return Resampler(VOICE_RATE_HZ, SOUND_RATE_HZ)(samples, last=True)


def _piper_speech() -> Callable[[Call], Floats]:
    return Voice().synthesize
