"""The whole of vision on the start of one rendered game, spoilt in the ways that cameras and rooms spoil one."""

import json
import shutil
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np
import pytest

import referee
from referee.rules.doubt import is_likely, is_sure
from referee.video.file import VideoFile
from referee.vision.closeup.moments import Moments
from referee.vision.locate.deal import DealWatch
from referee.vision.locate.scanner import TableScanner
from referee.vision.slap.hand_finder import HandFinder
from tests.vision import faults

DATASETS = Path(__file__).parents[2] / "datasets"
SETUP, *TRUTH = map(json.loads, (DATASETS / "short" / "game.truth.jsonl").read_text().splitlines())
SLAP = next(line for line in TRUTH if line["type"] == "slap")
CALL = next(line for line in TRUTH if line["type"] == "call" and line["t"] == SLAP["t"])
CARDS = [line for line in TRUTH if line["type"] == "card" and 0 < line["t"] < SLAP["t"]]
BETWEEN_FLIPS_T = CARDS[0]["t"] + 0.45


@pytest.fixture(scope="module")
def frames():
    """Up to half a second after the first touch."""
    video = VideoFile(DATASETS / "short" / "game.mp4")
    return [(frame.t, frame.image) for frame in takewhile(lambda frame: frame.t <= SLAP["t"] + 0.5, video)]


@pytest.fixture
def watch(tmp_path):
    def run(pictures, **options):
        options = {"deck": DATASETS / "deck", "players": SETUP["players"]} | options
        calls = list(referee.watch(pictures, events=tmp_path / "log.jsonl", **options))
        lines = map(json.loads, (tmp_path / "log.jsonl").read_text().splitlines())
        return [line for line in lines if line["type"] == "card" and line["t"] > 0], calls

    return run


def assert_right(cards, calls):
    assert [(card["card"], card["player"]) for card in cards] == [(card["card"], card["player"]) for card in CARDS]
    assert [(call.call, call.player) for call in calls if call.t > CARDS[-1]["t"]] == [(CALL["call"], CALL["player"])]


def test_a_video_cut_off_half_a_second_after_the_touch_has_its_call(frames, watch):
    cards, calls = watch(frames)
    assert_right(cards, calls)
    assert calls[-1].t == pytest.approx(SLAP["t"], abs=0.06)
    assert calls[-1].at < SLAP["t"] + 0.4


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda t, image: cv2.convertScaleAbs(image, alpha=1 + 0.08 * np.sin(t * 63)), id="flicker"),
        pytest.param(lambda t, image: image // 3 if t > BETWEEN_FLIPS_T else image, id="a lamp goes off"),
        pytest.param(lambda t, image: np.roll(image, (14, 22), (0, 1)) if t > BETWEEN_FLIPS_T else image, id="a bump"),
        pytest.param(lambda t, image: cv2.convertScaleAbs(image, alpha=min(t * 2, 1)), id="the camera warms up"),
        pytest.param(faults.bands(period=0.2, hz=-1.3, depths=(0.3, 0.4, 0.5)), id="bands"),
        pytest.param(faults.wobble(pixels=6, hz=13, waves=1.5), id="wobble"),
        pytest.param(faults.now_and_then(faults.SPOILT.values()), id="spoilt pictures"),
        pytest.param(faults.clock_and_dot, id="a clock and a blinking dot"),
    ],
)
def test_light_and_bumps_change_no_call(frames, watch, spoil):
    assert_right(*watch((t, spoil(t, image)) for t, image in frames))


def moved(image, x=0.0, y=0.0, degrees=0.0, zoom=1.0):
    height, width = image.shape[:2]
    move = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, zoom) + np.array([[0, 0, x], [0, 0, y]])
    return cv2.warpAffine(image, move, (width, height))


def between_bars(image):
    image = image.copy()
    image[:, :280] = image[:, -280:] = 0
    return image


@pytest.mark.parametrize(
    "camera",
    [
        pytest.param(
            lambda t, image: moved(image, 20 * np.sin(3 * t), 16 * np.sin(4.3 * t), np.sin(2 * t)), id="in a hand"
        ),
        pytest.param(
            lambda t, image: moved(image, 200 * max(0.7 - t, 0), 0, 60 * max(0.7 - t, 0)), id="swung into place"
        ),
        pytest.param(lambda t, image: moved(image, zoom=np.clip(1 + (t - BETWEEN_FLIPS_T) / 3, 1, 1.4)), id="zoomed"),
        pytest.param(
            lambda t, image: cv2.GaussianBlur(image, (0, 0), 0.1 + 4 * max(np.sin(3 * t), 0) ** 4), id="hunting"
        ),
        pytest.param(lambda t, image: between_bars(image), id="between black bars"),
        pytest.param(
            lambda t, image: moved(image, degrees=90, zoom=0.56) if t > BETWEEN_FLIPS_T else image,
            id="turned to portrait",
        ),
    ],
)
def test_a_camera_that_moves_changes_no_call(frames, watch, camera):
    assert_right(*watch((t, camera(t, image)) for t, image in frames))


def test_ten_pictures_a_second_padded_to_thirty_will_do(frames, watch):
    assert_right(*watch((t, frames[index - index % 3][1]) for index, (t, _) in enumerate(frames)))


def test_a_picture_of_a_card_that_comes_and_goes_elsewhere_is_not_the_pile(frames, watch):
    faces = [cv2.resize(cv2.imread(str(DATASETS / "deck" / f"{name}.webp")), (72, 78)) for name in ("egg", "jam")]

    def with_lid(t, image):
        image = image.copy()
        image[20:98, 30:102] = faces[t > 0.6]
        return image

    assert_right(*watch((t, with_lid(t, image)) for t, image in frames))


def test_a_card_that_shows_as_the_winner_squares_the_pile_does_not_undo_their_win(frames, watch):
    buried = next(image for t, image in frames if t > CARDS[-1]["t"] - 0.6)
    assert_right(*watch([*frames, *((frames[-1][0] + n / 30, buried) for n in range(1, 40))]))


def test_nobody_is_fined_for_a_card_that_landed_while_there_was_no_picture(frames, watch):
    _, calls = watch((t, image) for t, image in frames if not -1 < t - CARDS[-1]["t"] < 0.3)
    assert [call.call for call in calls] in (["unsure"], [CALL["call"]])


@pytest.mark.parametrize("shape", [(10, 1280), (1280, 10)])
def test_a_picture_of_any_shape_is_judged(watch, shape):
    rng = np.random.default_rng(0)
    assert watch((n / 15, rng.integers(0, 256, (*shape, 3), np.uint8)) for n in range(10)) == ([], [])


def test_half_the_frames_will_do(frames, watch):
    assert_right(*watch(frames[::2]))


def test_the_slap_is_judged_when_mediapipe_loses_every_hand(frames, watch, monkeypatch):
    monkeypatch.setattr(HandFinder, "find", lambda *_: [])
    assert_right(*watch(frames))


def test_with_no_deck_and_no_players_faces_are_grouped_and_seats_found(frames, watch):
    cards, calls = watch(frames, deck=None, players=None)
    for field in ("card", "player"):
        seen, true = ([card[field] for card in each] for each in (cards, CARDS))
        assert [seen.index(value) for value in seen] == [true.index(value) for value in true]
    assert calls[-1].call == CALL["call"]
    assert calls[-1].player.endswith("o'clock")


@pytest.mark.parametrize("side", [2, 37, 480])
def test_noise_and_darkness_make_no_card_and_no_call(watch, side):
    rng = np.random.default_rng(0)
    pictures = [(n / 15, rng.integers(0, 256 if n > 10 else 1, (side, side, 3), np.uint8)) for n in range(30)]
    assert watch(pictures) == ([], [])


def logged(folder, kind):
    return [line for line in map(json.loads, (folder / "log.jsonl").read_text().splitlines()) if line["type"] == kind]


@pytest.mark.parametrize(("start_t", "gaps"), [(0, []), (CARDS[1]["t"] - 0.25, ["hidden pile"])])
def test_a_pile_that_is_first_seen_under_a_hand_may_hold_more_than_was_seen(frames, watch, tmp_path, start_t, gaps):
    watch((t, image) for t, image in frames if t >= start_t)
    assert [gap["reason"] for gap in logged(tmp_path, "gap")] == gaps


def test_a_face_that_the_deck_lacks_is_learnt_but_is_not_sure(frames, watch, tmp_path):
    lacked = CARDS[0]["card"]
    shutil.copytree(DATASETS / "deck", tmp_path / "deck", ignore=shutil.ignore_patterns(f"{lacked}.*"))
    cards, calls = watch(frames, deck=tmp_path / "deck")
    assert [card["card"].startswith("face-") for card in cards] == [card["card"] == lacked for card in CARDS]
    assert (is_likely(cards[0]["confidence"]), is_sure(cards[0]["confidence"])) == (True, False)
    assert (calls[-1].call, calls[-1].player) == (CALL["call"], CALL["player"])


def test_a_first_card_that_the_finder_is_slow_to_see_was_still_flipped(frames, watch, monkeypatch):
    now, find = [0.0], TableScanner._find
    monkeypatch.setattr(
        TableScanner, "_find", lambda *given: [] if 0.5 < now[0] < CARDS[0]["t"] + 0.55 else find(*given)
    )
    assert_right(*watch((now[0], image) for now[0], image in frames))


def test_a_card_on_top_of_another_is_no_left_over_however_busy_its_player_was(frames, watch, monkeypatch):
    monkeypatch.setattr(DealWatch, "dealer_before", lambda *_: CARDS[1]["player"])
    cards, _ = watch((t - BETWEEN_FLIPS_T, image) for t, image in frames if t >= BETWEEN_FLIPS_T)
    assert [card["player"] for card in cards] == [card["player"] for card in CARDS[1:]]


def test_a_pile_whose_taking_the_network_misses_has_gone_once_its_place_is_empty(watch, tmp_path, monkeypatch):
    """The network calls the place empty only after the picture has settled, when nothing is changing any more."""
    take, see = next(line for line in TRUTH if line["type"] == "take"), Moments.see

    def slow(moments, shot):
        noticed = see(moments, shot)
        moments.empty *= shot.t > take["t"] + 0.7
        return [moment for moment in noticed if moment.kind != "take"]

    monkeypatch.setattr(Moments, "see", slow)
    video = takewhile(lambda frame: frame.t <= take["t"] + 1.3, VideoFile(DATASETS / "short" / "game.mp4"))
    watch((frame.t, frame.image) for frame in video)
    lines = map(json.loads, (tmp_path / "log.jsonl").read_text().splitlines())
    assert [line["t"] for line in lines if line["type"] == "take"] == [pytest.approx(take["t"] + 1, abs=0.35)]
