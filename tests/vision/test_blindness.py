"""It says when hands are playing and no card comes of it, and is quiet when nobody plays."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from referee.cards.find.outline import placement
from referee.rules.observations import Card, Slap, Take
from referee.video.file import VideoFile
from referee.video.frame import Frame
from referee.video.writer import VideoWriter
from referee.vision.blindness import Blindness
from referee.vision.closeup.lens import Lens
from referee.vision.steady import TableFrame

DATASETS = Path(__file__).parents[2] / "datasets"
SEATS = np.array([(320, 520), (-40, 120), (680, 120)])
PILE, STACKS = np.array([320, 240]), np.array([(320, 410), (90, 150), (550, 150)])
CLOTH = cv2.resize(np.random.default_rng(0).integers(70, 110, (12, 16, 3), np.uint8), (640, 480))


def card(image, place, number, face=None):
    """Each card lies a little differently. All backs have one `face`."""
    x, y = place + np.random.default_rng(number).integers(-8, 9, 2) - 30
    picture = np.random.default_rng(number if face is None else face).integers(0, 256, (3, 3, 3), np.uint8)
    image[y : y + 60, x : x + 60] = picture.repeat(20, 0).repeat(20, 1)


def table(t, seat_of, goal_of=lambda turn: PILE, lays=True, face=None, turn_s=1.2):
    """At each turn an arm goes from a seat to a goal, stays a moment, and goes back."""
    image, (turn, phase) = CLOTH.copy(), divmod(t / turn_s, 1)
    card(image, PILE, 99)
    for laid in range(int(turn) + (phase > 0.4) if lays else 0):
        card(image, goal_of(laid), laid, face)
    seat, reach = SEATS[seat_of(int(turn))], np.interp(phase, (0, 0.25, 0.55, 0.8), (0, 1, 1, 0))
    hand = seat + (goal_of(int(turn)) - seat) * reach
    return cv2.line(image, seat.tolist(), hand.astype(int).tolist(), (110, 140, 200), 80)


def game(t, **options):
    return table(t, lambda turn: turn % 3, **options)


def told(picture, seconds=10, pile=None, fault=None, cards=lambda t: []):
    blindness, gaps = Blindness(), []
    for t in np.arange(0, seconds, 0.1):
        blindness.note(t, cards(t))
        gaps += blindness.see(TableFrame(t, picture(t)), pile, fault)
    return [gap.reason for gap in gaps]


def noisy(image, t):
    return cv2.add(image, np.roll(_noise(), round(t * 370), 1), dtype=cv2.CV_8U)


@cache
def _noise():
    return np.random.default_rng(0).normal(0, 2, CLOTH.shape).astype(np.float32)


def far_away(image):
    return cv2.warpAffine(image, placement((220, 160), 0.3)[:2], (640, 480), borderValue=(90,) * 3)


def fogged(image):
    return cv2.convertScaleAbs(cv2.blur(image, (25, 25)), alpha=0.25, beta=150)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda image: image, "unreadable"),
        (fogged, "hazy"),
        (lambda image: cv2.blur(image, (25, 25)), "hazy"),
        (lambda image: image // 7, "too dark"),
        (lambda image: image // 100, "too dark"),
        (lambda image: cv2.convertScaleAbs(image, alpha=2.8), "too bright"),
        (lambda image: cv2.convertScaleAbs(image, alpha=9), "too bright"),
        (far_away, "too far"),
    ],
)
def test_a_game_that_shows_no_card_gets_its_cause_within_ten_seconds(spoil, cause):
    assert told(lambda t: noisy(spoil(game(t)), t)) == [cause]


@pytest.mark.parametrize("turn_s", [0.7, 2.2])
def test_brisk_and_slow_games_are_games(turn_s):
    assert told(lambda t: game(t, turn_s=turn_s)) == ["unreadable"]


def test_a_known_fault_or_a_pile_elsewhere_is_the_cause():
    assert told(game, fault="flicker") == ["flicker"]
    assert told(game, pile=Lens(80, 400, 60, 5.4)) == ["wrong place"]


@pytest.mark.parametrize(
    "picture",
    [
        pytest.param(lambda t: game(0), id="a pause"),
        pytest.param(
            lambda t: table(t, lambda _: 0, lambda turn: STACKS[1 + turn % 2], face=5, turn_s=0.6), id="a deal"
        ),
        pytest.param(lambda t: table(t, lambda _: 1), id="one child tidies the pile"),
        pytest.param(lambda t: game(t, lays=False), id="everybody points at it"),
        pytest.param(lambda t: game(t, goal_of=lambda turn: STACKS[turn % 3]), id="each sorts their own stack"),
    ],
)
def test_it_is_quiet_while_nobody_plays(picture):
    assert told(picture, 20) == []


@pytest.mark.parametrize(("label", "causes"), [("jam", []), ("unknown", ["unreadable"])])
def test_it_is_quiet_while_cards_are_read(label, causes):
    def cards(t):
        return [Card(t, label, None)] if round(t * 10) % 12 == 7 else []

    assert told(game, 20, Lens(*PILE, 60, 5.4), cards=cards) == causes


@pytest.mark.parametrize(("slapped", "causes"), [(True, []), (False, ["unreadable"])])
def test_the_late_taking_of_a_pile_that_was_won_accounts_for_the_arms_before_it(slapped, causes):
    seen = {0: [Card(0, "jam", None)], 5: [Slap(0.5, "Ann", ("Ann",))] * slapped, 65: [Take(6.5, "Ann")]}
    assert told(game, 12, Lens(*PILE, 60, 5.4), cards=lambda t: seen.get(round(t * 10), [])) == causes


@pytest.mark.parametrize(
    ("frame", "cause"), [({"jolted": True}, "unsteady"), ({"to_image": placement((400, 0), 1)}, "out of view")]
)
def test_a_lost_view_is_reported_once_and_a_passing_one_never(frame, cause):
    blindness, lens = Blindness(), Lens(*PILE, 70, 5.4)
    gaps = [
        gap
        for t in np.arange(0, 20, 0.1)
        for gap in blindness.see(TableFrame(t, CLOTH, **(frame if 1 < t < 2.5 or t > 10 else {})), lens, None)
    ]
    assert [(round(gap.t), gap.reason) for gap in gaps] in ([(12, cause)], [(13, cause)])


def test_replay_and_its_report_say_that_the_lens_is_fogged(tmp_path):
    truth = [json.loads(line) for line in (DATASETS / "short" / "game.truth.jsonl").read_text().splitlines()]
    first_t = next(line["t"] for line in truth if line["type"] == "card" and line["t"] > 0)
    video, writer = VideoFile(DATASETS / "short" / "game.mp4"), VideoWriter(tmp_path / "fog.mp4", 10)
    for frame in (frame for frame in video if round(frame.t * 30) % 3 == 0 and frame.t < first_t + 10):
        writer.write(Frame(frame.t, fogged(cv2.resize(frame.image, None, fx=0.6, fy=0.6))))
    writer.close()
    command = ["replay", tmp_path / "fog.mp4", "--deck", DATASETS / "deck", "--report", tmp_path / "report", "--mute"]
    done = subprocess.run([sys.executable, "-m", "referee", *command], capture_output=True, text=True, check=True)
    assert "Wipe the lens" in done.stdout
    assert "Wipe the lens" in (tmp_path / "report" / "index.html").read_text(encoding="utf-8")
