"""Parcels in, frames out."""

import contextlib
import itertools
import random
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee import InputError
from referee.base.paths import DEMO
from referee.phone import camera as camera_module
from referee.phone.camera import MAX_PICTURES_PER_S, PhoneCamera
from referee.phone.microphone import PhoneMicrophone
from referee.phone.orientation import Orientation
from referee.phone.parcel import MAX_PARTS, Kind, read_parcel
from referee.video.file import VideoFile
from tests.phone.sender import Encoder, grey, packed

CLOCK_S = 7000.0  # the phone's, which has nothing to do with ours


class Rig:
    """Our clock is `now`, and stands still unless a parcel comes."""

    def __init__(self, patch):
        self.now = 100.0
        clock = SimpleNamespace(perf_counter=lambda: self.now, monotonic=lambda: self.now)
        for module in ("phone.camera", "phone.rate_limit", "video.capture"):
            patch.setattr(f"referee.{module}.time", clock)
        self.camera, self.encoder = PhoneCamera(), Encoder()
        self.camera.read(0)

    def pictures(self, times, **options):
        return [self.encoder.part(grey(100), CLOCK_S + t, **options) for t in times]

    def post(self, parts, t, delay_s=0.0, run=1):
        self.now = max(self.now, 100 + t + delay_s)
        return self.camera.receive(read_parcel(packed(parts, CLOCK_S + t, run)), self.now)

    def frames(self):
        return list(iter(lambda: self.camera.read(0), None))

    def times(self):
        return [frame.t for frame in self.frames()]


@pytest.fixture
def rig(monkeypatch):
    return Rig(monkeypatch)


@pytest.mark.parametrize("kind", [Kind.H264, Kind.VP8])
def test_each_picture_comes_out_at_once_at_the_time_that_it_was_taken(rig, kind):
    dice, encoder, taken = random.Random(2), Encoder(kind), np.arange(40) / 60
    for index, t in enumerate(taken):
        rig.post([encoder.part(grey(40 + 4 * index), CLOCK_S + t)], t, dice.uniform(0, 0.3))
        (frame,) = rig.frames()
        assert frame.t == pytest.approx(t, abs=1e-5)
        assert frame.image.mean() == pytest.approx(40 + 4 * index, abs=4)


def test_the_burst_after_a_stutter_is_judged_whole(rig):
    rig.post(rig.pictures([0]), 0)
    rig.post(rig.pictures(np.arange(1, 61) / 60), 1.0)
    assert (len(rig.frames()), rig.camera.dropped) == (61, 0)


def test_a_reader_that_is_simply_too_slow_still_loses_old_frames(rig):
    for t in np.arange(60) / 30:
        rig.post(rig.pictures([t]), t)
    assert rig.times()[0] == pytest.approx(59 / 30 - 0.5, abs=0.04)


def test_a_parcel_that_is_sent_again_counts_once(rig):
    first, second = rig.pictures([0, 0.1]), rig.pictures([0.2])
    rig.post(first, 0.1)
    rig.post(first + second, 0.2)
    rig.post(first, 0.1, 0.2)
    assert (rig.times(), rig.camera.wants_key) == (pytest.approx([0, 0.1, 0.2]), False)


@pytest.mark.parametrize("fate", ["lost", "damaged"])
def test_no_picture_is_built_on_one_that_did_not_arrive(rig, fate):
    parts = rig.pictures([0, 0.1, 0.2])
    parts[1:2] = [] if fate == "lost" else [(*parts[1][:3], b"\0\0\1\x41" + bytes(range(255, 200, -1)))]
    rig.post(parts, 0.2)
    assert (rig.times(), rig.camera.wants_key) == ([0], True)
    rig.post(rig.pictures([0.3], key=True), 0.3)
    assert (rig.times(), rig.camera.wants_key) == (pytest.approx([0.3]), False)


def test_it_is_lost_only_after_a_first_picture_and_a_new_run_shows_the_true_break(rig):
    rig.now += 60
    assert (rig.frames(), rig.camera.lost) == ([], False)
    rig.post(rig.pictures([0]), 0)
    assert rig.times() == [0]
    rig.now += 20
    assert (rig.frames(), rig.camera.lost) == ([], True)
    rig.encoder = Encoder()
    rig.post(rig.pictures([0.1]), 0.1, run=2)  # its clock stood still while it slept
    assert (rig.times(), rig.camera.lost) == (pytest.approx([20]), False)
    assert not rig.post(rig.pictures([0.2]), 0.2, run=1)
    assert rig.frames() == []


@pytest.mark.parametrize("outage_s", [1.5, 3.2])
def test_the_parcel_that_was_caught_in_an_outage_does_not_end_it(rig, outage_s):
    rig.post(rig.pictures([0]), 0)
    caught = rig.pictures([0.03])
    rig.now += outage_s
    assert rig.times() == [0]
    rig.post(caught, 0.03, outage_s)
    assert (rig.frames(), rig.camera.lost) == ([], True)
    rig.post(rig.pictures([outage_s - 0.1], key=True), outage_s + 0.05)
    assert (rig.times(), rig.camera.lost) == (pytest.approx([outage_s - 0.1]), False)


def test_a_clock_that_jumps_ahead_does_not_take_the_game_with_it(rig):
    rig.post(rig.pictures([0]), 0)
    rig.now += 0.1
    rig.camera.receive(read_parcel(packed(rig.pictures([9e6]), CLOCK_S + 9e6)), rig.now)
    assert rig.times() == pytest.approx([0, 0.1], abs=1e-4)


def test_a_phone_that_swings_upright_keeps_the_size_of_its_cards(rig):
    wide = grey(30)
    wide[60:120, 40:100] = 220
    images = [wide, np.ascontiguousarray(np.rot90(wide, -1)), grey(90, (240, 180))]
    rig.post([rig.encoder.part(image, CLOCK_S + index / 10) for index, image in enumerate(images)], 0.2)
    first, turned, narrow = (frame.image for frame in rig.frames())
    assert np.abs(turned.astype(int) - first).mean() < 2
    assert (narrow.shape, narrow[:, :38].max()) == (first.shape, 0)


@pytest.mark.parametrize("turns", [(0, 1, 2, 3, 0), (0, 2, 2, 0), (0, 3, 2, 1), (1, 2, 3, 0), (1, 3, None, 1)], ids=str)
def test_the_table_stays_the_same_way_up_however_the_phone_swings(rig, turns):
    """Meanwhile the game goes on, and the light changes."""
    game = (frame.image for frame in itertools.islice(VideoFile(DEMO / "game.mp4"), 0, None, 12))
    tables = [cv2.convertScaleAbs(cv2.resize(next(game), (320, 180)), alpha=1 - n / 8) for n in range(len(turns))]
    images = [grey(0) if turn is None else np.rot90(table, turn) for table, turn in zip(tables, turns, strict=True)]
    rig.post([rig.encoder.part(each.copy(), CLOCK_S + n / 20, key=True) for n, each in enumerate(images)], 0.3)
    for frame, table, turn in zip(rig.frames(), tables, turns, strict=True):
        assert turn is None or np.abs(frame.image.astype(int) - np.rot90(table, turns[0])).mean() < 4


def test_no_picture_of_a_game_is_turned_round_though_seconds_are_lost_between_them():
    orientation = Orientation()
    for frame in itertools.islice(VideoFile(DEMO / "game.mp4"), 0, 600, 45):
        assert orientation.upright(frame.image, swung=False) is frame.image


def test_neither_a_lamp_on_the_other_side_nor_flickering_bands_turn_the_picture():
    table, orientation = next(iter(VideoFile(DEMO / "game.mp4"))).image, Orientation()
    rows, columns = np.indices(table.shape[:2]) / np.reshape(table.shape[:2], (2, 1, 1))
    bands = (0.6 + 0.4 * np.sin(3 * 2 * np.pi * rows + phase) for phase in range(0, 30, 2))
    for light in (0.1 + 0.9 * columns, 1 - 0.9 * columns, *bands):
        image = (table * light[..., None]).astype(np.uint8)
        assert orientation.upright(image, swung=False) is image


def test_a_picture_past_the_limit_is_not_decoded(rig):
    rig.post([rig.encoder.part(grey(100, (2560, 1440)), CLOCK_S)], 0)
    assert rig.frames() == []


def test_pictures_past_the_rate_are_not_decoded(rig):
    for first in (0, 150, 300):
        rig.post(rig.pictures(np.arange(first, first + 150) / 1000), 0.5)
    assert len(rig.frames()) + rig.camera.dropped == 2 * MAX_PICTURES_PER_S


@pytest.mark.parametrize(
    "body",
    [
        b"",
        packed([], float("nan")),
        packed([(9, 0, 0, b"x")], 0),
        packed([(Kind.H264, 0, 0, b"xyz")], 0)[:-1],
        packed([(Kind.SOUND, 1, 0, b"xx")], 0),
        packed([(Kind.SOUND, 48_000, 0, b"x")], 0),
        packed([(Kind.CHANGE, 0, 0, b"x")] * (MAX_PARTS + 1), 0),
    ],
    ids=lambda body: len(body),
)
def test_a_bad_parcel_is_refused(body):
    with pytest.raises(InputError, match="cannot be read"):
        read_parcel(body)


_PARTS = st.tuples(st.integers(0, 4), st.sampled_from([0, 1, 2, 8000, 44_100]), st.floats(-20, 20), st.binary())


@settings(max_examples=150)
@given(st.lists(st.tuples(st.lists(_PARTS, max_size=4), st.floats(-20, 20), st.integers(0, 2)), max_size=4))
def test_whatever_came_before_a_good_run_is_seen(parcels):
    camera = PhoneCamera()
    for parcel in parcels:
        with contextlib.suppress(InputError):
            camera.receive(read_parcel(packed(*parcel)), time.perf_counter())
    camera.receive(read_parcel(packed([Encoder().part(grey(100, (64, 48)), 5)], 5, run=9)), time.perf_counter())
    assert camera.read(0).image.shape == (48, 64, 3)


def sound(t, level=0.25):
    return Kind.SOUND, 48_000, CLOCK_S + t, np.full(4800, level * 2**15, "<i2").tobytes()


def listening(rig, voice=None):
    microphone = PhoneMicrophone(voice, rig.camera)
    microphone._clock = camera_module.time.perf_counter
    assert microphone.start()
    return microphone


def test_late_sound_keeps_its_place_among_the_frames(rig):
    microphone = listening(rig)
    rig.post(rig.pictures([0]), 0)
    rig.post([sound(0.2), sound(0.2), sound(0.3)], 0.4, delay_s=0.5)
    chunks = microphone.read()
    assert [t + rig.camera.now() - rig.now for t, _ in chunks] == pytest.approx([0.2, 0.3])
    assert (len(chunks[1][1]), chunks[1][1].mean()) == (1600, pytest.approx(0.25, abs=0.01))
    microphone.close()
    assert not rig.camera.listeners


def test_the_referees_own_stop_is_silenced_however_late_it_arrives(rig):
    microphone = listening(rig, voice := SimpleNamespace(saying_stop=True))
    rig.post(rig.pictures([0]), 0)
    rig.now += 0.25
    microphone.read()
    voice.saying_stop = False
    rig.post([sound(0.2), sound(0.3)], 0.4, delay_s=0.6)
    assert [bool(samples.any()) for _, samples in microphone.read()] == [False, True]


def test_a_phone_that_films_but_sends_no_sound_has_no_microphone(rig):
    microphone = listening(rig)
    rig.now += 30
    assert microphone.problem is None
    for t in range(30, 35):
        rig.post([*rig.pictures([t]), sound(t, level=0)], t)
    assert "no sound" in microphone.problem
    rig.post([sound(35)], 35)
    assert microphone.problem is None
