"""Hears "stop" in a stream of sound, from a microphone or a sound track."""

import math
from collections import deque
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from referee.base.arrays import Floats
from referee.base.paths import MODELS
from referee.rules.observations import Shout
from referee.sound.features import BANDS, RATE_HZ, SLICE, STEP, VOWEL_AT, WINDOW, band_power, levelled
from referee.sound.speakers import Speakers
from referee.sound.voiceprint import WORD

Network: TypeAlias = Callable[[Floats], Floats]

# The least score, in log odds, that is a shout. Training sets it on speakers kept apart for that, and builds it into
# the network, so that new weights never meet an old threshold.
THRESHOLD = 0.0
# A word stays in the network's view for several windows, and a chance likeness seldom does: a score is their mean.
_AGREEING = 3
_HOP = 5 * STEP
_SPAN = (WINDOW - 1) * STEP + SLICE
# Vision reports a Thief up to about a second after it lands, and a quick child has shouted by then.
_LOOK_BACK_S = 1.5
# "Stop Thief!" lasts about this long, and a table shouts it in ragged chorus: all of that is one shout.
_ONE_SHOUT_S = 0.6
# One "stop" passes for 0.4 to 0.5 s. Should its score dip, it passes again within the second of these times.
_ONE_WORD_S, _FLICKER_S = 0.57, 0.22
# Timestamps wobble by less than this. More is a real gap, or a new start.
_GAP_S = 0.1
_PIECE = 5 * RATE_HZ  # of a long recording, judged in one batch
# The first window to pass holds the word a little late, and the "st" comes before the vowel: the word begins about
# this far into that window.
_WORD_S = VOWEL_AT * STEP / RATE_HZ - 0.1
# From the start of the word until it can be reported.
DELAY_S = _SPAN / RATE_HZ - _WORD_S


class Listener:
    """Keeps the last seconds of sound, and runs the network only while a shout is `wanted`.

    `network` gives the log odds of "stop" for a batch of windows; the default is the shipped one. With no `speakers`,
    no shout has a player.
    """

    def __init__(self, network: Network | None = None, speakers: Speakers | None = None) -> None:
        self._network, self._speakers = network, speakers
        self.best = -math.inf  # the highest score so far
        self.first_word = np.zeros(WORD, np.float32)  # of the first shout, or until then of the highest score
        self.last_sound = np.zeros(0, np.float32)  # in which the last shout was heard
        self._last_shout_t = -math.inf
        self._wanted = self._in_word = False
        self._chunks: deque[Floats] = deque()
        self._held = 0  # samples in `_chunks`, which start at the next window to be judged
        self._end_t = -math.inf
        self._scores: deque[float] = deque(maxlen=_AGREEING)

    @property
    def horizon(self) -> float:
        """No shout earlier than this is still being decided. It holds nothing back while no shout is wanted."""
        return self._end_t - DELAY_S if self._wanted else math.inf

    def feed(self, t: float, samples: Floats, wanted: bool) -> list[Shout]:
        """Takes mono samples at `RATE_HZ` that start at `t`. A shout's `t` is when its word began."""
        shouts = []
        if abs(t - self._end_t) > _GAP_S:
            shouts = self.flush()
            self._hold(np.zeros(VOWEL_AT * STEP, np.float32))  # so that a word at the very start is seen
        self._hold(np.array(samples, np.float32))
        self._end_t = t + len(samples) / RATE_HZ
        self._wanted = wanted
        if wanted:
            return shouts + self._judge()
        self._scores.clear()
        self._in_word = False
        while self._held - len(self._chunks[0]) > _LOOK_BACK_S * RATE_HZ + _SPAN:
            self._held -= len(self._chunks.popleft())
        return shouts

    def flush(self) -> list[Shout]:
        """The sound has ended: judges its end as if silence followed."""
        shouts = []
        if self._wanted:
            silence = np.zeros((WINDOW - VOWEL_AT) * STEP, np.float32)
            self._hold(silence)
            self._end_t += len(silence) / RATE_HZ
            shouts = self._judge()
        self._chunks.clear()
        self._scores.clear()
        self._held, self._end_t = 0, -math.inf
        self._wanted = self._in_word = False
        return shouts

    def hear_all(self, samples: Floats) -> list[Shout]:
        """The shouts in a whole recording."""
        pieces = (self.feed(at / RATE_HZ, samples[at : at + _PIECE], True) for at in range(0, len(samples), _PIECE))
        return [shout for shouts in pieces for shout in shouts] + self.flush()

    def _hold(self, samples: Floats) -> None:
        self._chunks.append(samples)
        self._held += len(samples)

    def _judge(self) -> list[Shout]:
        if self._held < _SPAN:
            return []
        sound = np.clip(np.nan_to_num(np.concatenate(self._chunks)), -4, 4)
        start_t = self._end_t - len(sound) / RATE_HZ
        starts = range(0, len(sound) - _SPAN + 1, _HOP)
        shouts = []
        for start, odds in zip(starts, self._odds(sound[: starts[-1] + _SPAN]), strict=True):
            self._scores.append(float(odds))
            if len(self._scores) < _AGREEING:
                continue
            score = sum(self._scores) / _AGREEING
            window = sound[start : start + _SPAN]
            if self.best < score and self.best <= THRESHOLD:
                self.first_word = window[-WORD:]
            self.best = max(self.best, score)
            t = start_t + start / RATE_HZ + _WORD_S
            was_in_word, self._in_word = self._in_word, score > THRESHOLD
            if self._in_word and self._is_new(abs(t - self._last_shout_t), was_in_word):
                self._last_shout_t, self.last_sound = t, window
                # Where one word runs into the next, it is not known where the second began, and so not whose it is.
                player = self._speakers.name(window[-WORD:]) if self._speakers and not was_in_word else None
                shouts.append(Shout(round(max(t, 0.0), 3), player))
        self._chunks = deque([sound[len(starts) * _HOP :]])
        self._held = len(self._chunks[0])
        return shouts

    def _is_new(self, since_last_s: float, was_in_word: bool) -> bool:
        """Once shouts have names, one that is lost in a chorus could cost its player the pile."""
        if self._speakers is None:
            return not was_in_word and since_last_s > _ONE_SHOUT_S
        return since_last_s > (_ONE_WORD_S if was_in_word else _FLICKER_S)

    def _odds(self, sound: Floats) -> Floats:
        """One score for each window in `sound`."""
        if self._network is None:
            self._network = shipped_network()
        windows = sliding_window_view(band_power(sound), (WINDOW, BANDS))[:: _HOP // STEP, 0]
        return self._network(levelled(windows))


def shipped_network() -> Network:
    from referee.base import onnx

    network = onnx.Network(MODELS / "stop.onnx")
    return lambda windows: network.run(windows)[0]
