"""The short sound that marks each kind of call, before a word of it is said."""

from functools import cache

import numpy as np

from referee.base.arrays import Floats
from referee.sound.piper import VOICE_RATE_HZ

# The name waits for the cue, and a tenth of a second is enough to tell rising from falling.
_CUE_S = 0.1
_LOUDNESS = 0.35
_EDGE_S = 0.004  # of each note, so that it does not click
# Pitches in hertz. A win rises, a penalty falls, and a question stays level.
_TUNES: dict[str, tuple[int, ...]] = {
    "double_decker": (784, 1175),
    "slamwich": (784, 1319, 1568),
    "thief": (1568, 2093, 1568, 2093),
    "slip_slap": (330, 220),
    "forgiven": (330, 220, 330),
    **dict.fromkeys(("muncher", "muncher_count"), (262, 392, 262)),
    "munched": (392, 523),
    "takes": (523, 659),
    "out": (523, 392, 262),
    "win": (523, 659, 784, 1047),
    "countdown": (392,),
    **dict.fromkeys(("tie", "unsure", "who_first", "who_shouted"), (660, 0, 660)),
}
_NOTICE = (880,)


@cache
def cue(call: str) -> Floats:
    """Mono samples at `VOICE_RATE_HZ`."""
    tune = _TUNES.get(call, _NOTICE)
    t = np.arange(round(_CUE_S * VOICE_RATE_HZ / max(2, len(tune)))) / VOICE_RATE_HZ
    level = _LOUDNESS * np.minimum(1, np.minimum(t, t[::-1]) / _EDGE_S)
    # The overtone carries a low note on a laptop's small loudspeaker.
    notes = [level * (np.sin(2 * np.pi * hz * t) + np.sin(6 * np.pi * hz * t) / 3) for hz in tune]
    return np.concatenate(notes, dtype=np.float32)
