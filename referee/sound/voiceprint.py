"""Measures one "stop" for telling voices apart: its pitch, and the spectra of its "s" and its vowel."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from referee.base.arrays import Floats
from referee.sound.features import RATE_HZ, STEP, band_filters

WORD = 12_000  # samples that are measured: 0.75 s
VOWEL_STARTS = 4_800  # roughly, in those
_SLICE, _FFT = 640, 1024  # 40 ms, which parts the harmonics of a man's voice
_BANDS = 48
_HZ = np.fft.rfftfreq(_FFT, 1 / RATE_HZ)
_VOWEL_BINS = (_HZ > 300) & (_HZ < 1_550)
# In slices of 10 ms: where the vowel's peak may be, how early it may start, its length, and the "s" before it.
_PEAK, _EARLIEST, _SHORTEST, _LONGEST, _S_FROM, _S_TO = slice(26, 46), 18, 6, 30, 16, 5
# The vowel lasts while it has this share of its peak's power. The quieter rest is mostly the room's echo.
_LOUD = 0.22
_FLOOR = 1e-4  # 40 dB under the vowel
_PITCHES_HZ = np.geomspace(70, 600, 112)  # a man's murmur to a child's shout
_TAPER = np.hanning(_SLICE)


def _combs() -> Floats:
    """For each pitch, positive on its first dozen harmonics and negative between them."""
    harmonic = _HZ[:, None] / _PITCHES_HZ
    within = (harmonic > 0.5) & (harmonic < 12.25) & (_HZ[:, None] < 2_500)
    combs = np.cos(2 * np.pi * harmonic) * within / np.sqrt(_HZ[:, None] + 100)
    return np.asarray(combs / np.linalg.norm(combs, axis=0), np.float32)


_COMBS = _combs()
_FILTERS = band_filters(_HZ, np.geomspace(560, 8_300, _BANDS + 2) - 500)
# Pitch is spread over overlapping steps, so that a slip of an octave moves a print no further than any other error.
_STEPS = np.exp(-0.5 * (np.log(_PITCHES_HZ[:, None] / np.geomspace(70, 600, 14)) / 0.17) ** 2)


def measure(word: Floats) -> Floats:
    """The same at any loudness. `word` has `WORD` samples."""
    power = np.abs(np.fft.rfft(sliding_window_view(word, _SLICE)[::STEP] * _TAPER, _FFT)) ** 2 + 1e-12
    loudness = np.convolve(power[:, _VOWEL_BINS].sum(1), np.ones(5), "same")
    start, end = _vowel(loudness)
    bands, middle = power @ _FILTERS, (start + end) // 2
    bands /= bands[start:end].mean()
    parts = (bands[start:middle], bands[middle:end], bands[start - _S_FROM : start - _S_TO])
    spectra = [*(np.log(part.mean(0) + _FLOOR) for part in parts), np.log(bands[start:end] + _FLOOR).mean(0)]
    # The weights bring pitch and length to the scale of the spectra.
    return np.concatenate(
        [*spectra, 6 * _pitch(power[start:end], loudness[start:end]), [2 * np.log(end - start)]], dtype=np.float32
    )


def _vowel(loudness: Floats) -> tuple[int, int]:
    peak = _PEAK.start + int(loudness[_PEAK].argmax())
    quiet = np.flatnonzero(loudness < _LOUD * loudness[peak])
    start = int(quiet[quiet < peak].max(initial=_EARLIEST - 1)) + 1
    end = int(quiet[quiet > peak].min(initial=len(loudness)))
    return start, min(max(end, start + _SHORTEST), start + _LONGEST, len(loudness))


def _pitch(power: Floats, loudness: Floats) -> Floats:
    flattened = power**0.25
    fit = np.maximum(flattened @ _COMBS / flattened.mean(1, keepdims=True), 0)
    likely = (loudness / loudness.sum() @ fit**2) ** 3
    return np.asarray(likely / (likely.sum() + 1e-12) @ _STEPS, np.float32)
