"""Turns a few hundred recordings into as many different training windows as are wanted."""

import numpy as np
from scipy import fft
from scipy.signal import resample_poly

from referee.base.arrays import Floats
from referee.sound.features import BANDS, RATE_HZ, STEP, VOWEL_AT, WINDOW, band_power, levelled
from referee.training.stop import rooms
from referee.training.stop.clips import rms
from referee.training.stop.sources import Source, pick

_LENGTH = 20_480  # samples: a window at the fastest tempo
_MIDDLE = 11_200
_SOURCE_LENGTHS = (17_280, 18_432, 19_200, *[20_480] * 3, 21_600, 23_040, 24_576, 25_600, 27_000, 28_800)  # quick FFTs
# How far from its place the vowel may be in a window that counts as "stop", and must be in one that does not.
_NEAR_S, _FAR_S = 0.11, 0.36


class Examples:
    """Each example is one clip at a new pitch and tempo, in a new room, through a new microphone."""

    def __init__(self, sources: dict[str, Source], rng: np.random.Generator) -> None:
        self._sources, self._rng = sources, rng
        talk, words = sources["children"].clips, sources["words"].clips
        self._words = words + sources["other"].clips
        self._echoes = [fft.rfft(rooms.echo(rng), _LENGTH) for _ in range(300)]
        self._bangs = [rooms.bang(rng) for _ in range(200)]
        self._hums = [rooms.hum(4 * _LENGTH, rng) for _ in range(40)]
        self._babbles = [
            resample_poly(rooms.babble(pick([talk, talk, words], rng), 1 + n % 5, 12 * RATE_HZ, rng), 20, 17 + n % 8)
            for n in range(120)
        ]

    def make(self, count: int) -> tuple[Floats, Floats]:
        """Windows as the network takes them, in half precision, and whether each is "stop"."""
        shares = [source.share for source in self._sources.values()]
        names = self._rng.choice(list(self._sources), count, p=np.divide(shares, sum(shares)))
        windows = np.empty((count, WINDOW, BANDS), np.float16)
        for index, name in enumerate(names):
            windows[index] = levelled(self._example(name))
        return windows, np.array([self._sources[name].is_stop for name in names], np.float32)

    def _example(self, name: str) -> Floats:
        rng, source = self._rng, self._sources[name]
        lengths = {"any": _SOURCE_LENGTHS, "slight": _SOURCE_LENGTHS[1:8], "none": (_LENGTH,)}[source.speed]
        length = pick(lengths, rng)
        track = np.zeros(length, np.float32)
        if source.clips:
            self._speak(track, name)
        spectrum = fft.rfft(track)[: _LENGTH // 2 + 1]
        spectrum = np.pad(spectrum, (0, _LENGTH // 2 + 1 - len(spectrum)))
        if rng.random() < 0.5:
            spectrum *= pick(self._echoes, rng)
        power = band_power(self._at_table(fft.irfft(spectrum, _LENGTH), busy=not source.clips))
        tempo = 1 if source.speed == "none" else np.clip(rng.uniform(0.7, 1.25) * (_LENGTH / length) ** 0.5, 0.6, 1.25)
        slices = np.rint(_MIDDLE / STEP + (np.arange(WINDOW) - VOWEL_AT) * tempo).astype(int)
        return np.asarray(power[np.minimum(slices, len(power) - 1)] * self._microphone())

    def _speak(self, track: Floats, name: str) -> None:
        rng, source = self._rng, self._sources[name]
        clip = pick(source.clips, rng)
        scale = len(track) / _LENGTH
        place = clip.start + RATE_HZ // 20
        if name == "stop, out of place":
            off_s = rng.uniform(_FAR_S, 0.6) * pick([-1.3, 1.1], rng)
        elif source.is_stop or (name != "children" and rng.random() < 0.6):
            off_s = rng.uniform(-_NEAR_S, _NEAR_S)
        else:
            place, off_s = int(rng.integers(len(clip.samples))), 0
        at = round((_MIDDLE + off_s * RATE_HZ) * scale) - place
        rooms.add(track, clip.samples / clip.loudness, at)
        if rng.random() < 0.25:  # a word that leads straight into this one
            word = pick(self._words, rng).word() * rng.uniform(0.3, 1.1)
            rooms.add(track, word, at + clip.start - len(word) - round(rng.uniform(0, 0.25) * RATE_HZ))
        if source.speed != "none" and name != "stop, out of place" and rng.random() < 0.15:  # a chorus
            for _ in range(rng.integers(1, 3)):
                second = pick(source.clips, rng)
                late = round(rng.uniform(-0.15, 0.3) * RATE_HZ)
                rooms.add(
                    track, second.samples * (rng.uniform(0.3, 0.9) / second.loudness), at + place - second.start + late
                )

    def _at_table(self, sound: Floats, *, busy: bool) -> Floats:
        """Levels are set against a vowel of loudness 1."""
        rng = self._rng
        for bank, chance, low_db, high_db in ((self._babbles, 0.55, -28, -7), (self._hums, 0.6, -50, -14)):
            if busy or rng.random() < chance:
                noise = pick(bank, rng)
                at = rng.integers(len(noise) - _LENGTH)
                sound += noise[at : at + _LENGTH] * np.float32(10 ** (rng.uniform(low_db, high_db) / 20))
        if rng.random() < 0.3:
            for _ in range(rng.integers(1, 4)):
                rooms.add(sound, pick(self._bangs, rng) * 10 ** rng.uniform(-0.8, 0.4), int(rng.integers(_LENGTH)))
        if rng.random() < 0.2:  # a shout overloads a laptop's microphone
            limit = rng.uniform(0.6, 2.5)
            sound = np.clip(sound, -limit, limit)
        if rng.random() < 0.3:  # a file's start or end
            sound[: max(0, _MIDDLE - round(rng.uniform(0.35, 0.7) * RATE_HZ))] = 0
            sound[_MIDDLE + round(rng.uniform(0.3, 0.6) * RATE_HZ) :] = 0
        return sound / rms(sound) * 0.1

    def _microphone(self) -> Floats:
        """A gain for each band. The tilt also stands for a shout, whose vowel is brighter and whose "s" is weaker."""
        rng, bands = self._rng, np.arange(BANDS)
        gain_db = np.interp(bands, np.linspace(0, BANDS - 1, 7), rng.normal(0, 3.5, 7))
        gain_db += rng.normal(0, 7) * (bands / BANDS - 0.5)
        if rng.random() < 0.12:  # a headset or a video call, with little above 4 to 7 kHz
            gain_db -= np.clip(bands - rng.integers(29, 38), 0, 4) * 10
        if rng.random() < 0.2:  # a small microphone or loudspeaker, with no bass
            gain_db -= np.clip(rng.integers(2, 7) - bands, 0, None) * 5
        return np.asarray(10 ** (gain_db / 10), np.float32)
