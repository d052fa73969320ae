"""What the stop-word network sees of a sound. Playing and training share it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from referee.base.arrays import Floats

RATE_HZ = 16_000
STEP = 160  # samples from one slice of the spectrum to the next: 10 ms
SLICE = 400  # samples in a slice: 25 ms
BANDS = 40
# The network looks at this many slices, with the vowel of "stop" at slice `VOWEL_AT`: room for a drawn-out "sss"
# before it, and only as much after it as the "p" needs, since the call waits for that part.
WINDOW = 96
VOWEL_AT = 52
_FFT = 512
# Detail this far under a window's mean power (40 dB) tells more of the room than of the word.
_FLOOR = 1e-4
# The power of a band in the last bit of 16-bit sound: silence is not turned up until it looks like speech.
_SILENCE = 1e-6


def band_filters(bins_hz: Floats, edges_hz: Floats) -> Floats:
    """Bins x bands. Each band is a triangle over three edges in a row."""
    triangles = [np.interp(bins_hz, edges, (0, 1, 0)) for edges in sliding_window_view(edges_hz, 3)]
    return np.stack(triangles, 1, dtype=np.float32)


# On the mel scale, from 100 to 7,600 Hz.
_FILTERS = band_filters(np.fft.rfftfreq(_FFT, 1 / RATE_HZ), np.geomspace(800, 8_300, BANDS + 2) - 700)
_TAPER = np.hanning(SLICE).astype(np.float32)


def band_power(samples: Floats) -> Floats:
    """Slices x `BANDS`, for every whole slice in `samples`."""
    spectrum = np.fft.rfft(sliding_window_view(samples, SLICE)[::STEP] * _TAPER, _FFT)
    power: Floats = (spectrum.real**2 + spectrum.imag**2) @ _FILTERS
    return power


def levelled(windows: Floats) -> Floats:
    """The network's input for windows of band power (... x `WINDOW` x `BANDS`): the same at any loudness."""
    level = windows.mean(axis=(-2, -1), keepdims=True) + _SILENCE
    return np.asarray(np.log(windows / level + _FLOOR) / 4 + 1, np.float32)
