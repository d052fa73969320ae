"""Says whose shout it was, among voices that were taught a few shouts each."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from referee.base.arrays import Floats
from referee.base.errors import SetupError
from referee.base.language import tr
from referee.base.paths import MODELS
from referee.sound.features import RATE_HZ
from referee.sound.voiceprint import measure

MODEL = MODELS / "voices.npz"
# A name needs this lead, in log odds, over every other player, any two at once, and a stranger. The model takes its
# measurements for independent, so its odds are too sure of themselves. Set on speakers apart from those scored.
LEAD = 4.0
# A mix is much like its louder voice, and would claim one lone shout in four if it started level with the players.
_TOGETHER_ODDS = -5.0
# Two who shout at once are mixed from their own shouts, this far apart in seconds.
_TOGETHER_S = (-0.1, 0.0, 0.1)
_MIXED_SHOUTS = 3


class VoiceSpace(NamedTuple):
    """Along each of the `axes`, one speaker's words have a variance of 1, and speakers one of `spread`."""

    centre: Floats
    axes: Floats
    spread: Floats

    @staticmethod
    def load() -> "VoiceSpace":
        if not MODEL.is_file():
            raise SetupError(tr("The model {path} is missing. Install the referee again.", path=MODEL))
        with np.load(MODEL) as arrays:
            return VoiceSpace(*(arrays[name] for name in VoiceSpace._fields))

    def place(self, word: Floats) -> Floats:
        return np.asarray((measure(word) - self.centre) @ self.axes, np.float32)


class Speakers:
    """`words` holds each player's shouts, as the listener cuts them out."""

    def __init__(self, words: Mapping[str, Sequence[Floats]], space: VoiceSpace | None = None) -> None:
        self._space = space = space or VoiceSpace.load()
        pairs = itertools.combinations(words.values(), 2)
        together = [_mixed(one, other, apart_s) for one, other in pairs for apart_s in _TOGETHER_S]
        stranger: list[Floats] = []
        groups = [*words.values(), *together, stranger]
        self._names: list[str | None] = [*words, *[None] * (len(groups) - len(words))]
        # What is known of a voice after so many words: with none, only how voices are spread.
        doubt = np.array([1 / (1 / space.spread + len(group)) for group in groups])
        self._means = doubt * np.array([sum(map(space.place, group), np.zeros_like(space.spread)) for group in groups])
        self._variances = 1 + doubt
        self._odds_before = np.array([0.0] * len(words) + [_TOGETHER_ODDS] * len(together) + [0.0])

    def name(self, word: Floats) -> str | None:
        """None if the voice is doubtful, or two shout at once."""
        misfit = (self._space.place(word) - self._means) ** 2 / self._variances + np.log(self._variances)
        odds = self._odds_before - misfit.sum(1) / 2
        best = int(odds.argmax())
        return self._names[best] if odds[best] - np.delete(odds, best).max() >= LEAD else None


def _mixed(ones: Sequence[Floats], others: Sequence[Floats], apart_s: float) -> list[Floats]:
    """Equally loud, with the earlier voice where the listener would have put it."""
    early, late = (ones, others) if apart_s >= 0 else (others, ones)
    delay = round(abs(apart_s) * RATE_HZ)
    pairs = itertools.islice(zip(itertools.cycle(early), itertools.cycle(late)), _MIXED_SHOUTS)
    return [_levelled(first) + np.pad(_levelled(second), (delay, 0))[: len(first)] for first, second in pairs]


def _levelled(word: Floats) -> Floats:
    return np.asarray(word / (np.linalg.norm(word) + 1e-9), np.float32)
