"""The listener's handling of a stream, with a stand-in network for which a beep is the word."""

import math
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.base.arrays import Floats
from referee.rules.observations import Shout
from referee.sound.features import BANDS, RATE_HZ, VOWEL_AT, WINDOW, band_power, levelled
from referee.sound.listener import Listener

CHUNK = 800


class BeepNetwork:
    def __init__(self) -> None:
        self.windows = 0

    def __call__(self, windows: Floats) -> Floats:
        assert windows.shape[1:] == (WINDOW, BANDS) and windows.dtype == np.float32 and np.isfinite(windows).all()
        self.windows += len(windows)
        return np.where(windows[:, VOWEL_AT - 20 : VOWEL_AT + 5].max((1, 2)) > 1, 5.0, -5.0)


def beeps(length_s: float, *starts_s: float, beep_s: float = 0.1) -> Floats:
    t = np.arange(round(length_s * RATE_HZ)) / RATE_HZ
    on = sum(((start <= t) & (t < start + beep_s) for start in starts_s), np.zeros(len(t)))
    return np.asarray(0.5 * on * np.sin(2 * np.pi * 1000 * t), np.float32)


def stream(listener: Listener, sound: Floats, start_t: float = 0, wanted_from: float = 0) -> list[Shout]:
    times = ((at, start_t + at / RATE_HZ) for at in range(0, len(sound), CHUNK))
    return [shout for at, t in times for shout in listener.feed(t, sound[at : at + CHUNK], t >= wanted_from)]


def times(shouts: list[Shout]) -> list[float]:
    return [shout.t for shout in shouts]


@pytest.mark.parametrize("start_s", [0, 1, 1.9], ids=["start", "middle", "end"])
def test_a_word_is_heard_once_at_its_own_time_with_no_player(start_s: float) -> None:
    (shout,) = Listener(BeepNetwork()).hear_all(beeps(2, start_s))
    assert shout.t == pytest.approx(start_s, abs=0.15)
    assert shout.player is None


def test_a_chorus_or_a_long_word_is_one_shout_and_a_later_word_is_another() -> None:
    assert len(Listener(BeepNetwork()).hear_all(beeps(3, 1, 1.2, 1.4, 1.6, 1.8))) == 1
    assert len(Listener(BeepNetwork()).hear_all(beeps(3, 1, 2))) == 2


def test_the_network_rests_while_no_shout_is_wanted() -> None:
    network = BeepNetwork()
    listener = Listener(network)
    assert stream(listener, beeps(5, 2), wanted_from=math.inf) + listener.flush() == []
    assert network.windows == 0
    assert listener.horizon == math.inf


def test_a_shout_from_before_vision_reported_the_thief_is_found_but_no_old_one() -> None:
    shouts = stream(Listener(BeepNetwork()), beeps(8, 2, 5), wanted_from=6.2)
    assert times(shouts) == pytest.approx([5], abs=0.15)


def test_sound_that_starts_late_or_has_a_gap_stays_in_step() -> None:
    listener = Listener(BeepNetwork())
    shouts = stream(listener, beeps(1, 0.85), start_t=2.5) + stream(listener, beeps(2, 1), start_t=10)
    assert times(shouts) == pytest.approx([3.35, 11], abs=0.15)


@settings(max_examples=20)
@given(st.lists(st.integers(0, 3 * RATE_HZ), max_size=40))
def test_chunks_of_any_size_give_the_same_shouts_and_none_before_the_horizon(cuts: list[int]) -> None:
    sound, listener, shouts, horizon = beeps(3, 0.7, 2.1), Listener(BeepNetwork()), [], -math.inf
    for start, end in pairwise([0, *sorted(cuts), len(sound)]):
        new = listener.feed(start / RATE_HZ, sound[start:end], True)
        assert all(shout.t >= horizon for shout in new)
        shouts += new
        horizon = listener.horizon
    assert times(shouts + listener.flush()) == pytest.approx(times(Listener(BeepNetwork()).hear_all(sound)), abs=2e-3)


@pytest.mark.parametrize("sound", [np.zeros(0), np.zeros(1), np.full(RATE_HZ, np.nan), np.zeros(RATE_HZ)])
def test_no_sound_is_no_shout(sound: Floats) -> None:
    assert Listener(BeepNetwork()).hear_all(sound) == []


def test_samples_that_are_not_numbers_do_not_deafen_it() -> None:
    sound = beeps(4, 3)
    sound[100:103] = np.inf, -np.inf, np.nan
    assert times(Listener(BeepNetwork()).hear_all(sound))[-1] == pytest.approx(3, abs=0.15)


@pytest.mark.parametrize("wanted", [False, True])
def test_it_keeps_only_seconds_of_sound(wanted: bool) -> None:
    listener, second = Listener(BeepNetwork()), beeps(1)
    listener.feed(0, second, wanted)
    tracemalloc.start()
    for t in range(1, 60):
        listener.feed(t, second, wanted)
    kept_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept_bytes < 6 * second.nbytes


def test_the_network_sees_the_same_at_any_loudness() -> None:
    sound = np.random.default_rng(0).normal(0, 0.3, RATE_HZ).astype(np.float32)
    np.testing.assert_allclose(levelled(band_power(sound)), levelled(band_power(sound / 100)), atol=0.01)
