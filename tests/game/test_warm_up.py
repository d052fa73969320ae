"""The warm-up's course and verdict, with vision's reports scripted."""

import numpy as np
import pytest

from referee.game.taught import Taught
from referee.game.warm_up.players import from_store, to_store
from referee.game.warm_up.run import WarmUpRun
from referee.rules.observations import Card, Slap, WarmUp
from referee.rules.seats import parse_seats
from referee.video.frame import Frame
from referee.vision.closeup.lens import Lens
from referee.vision.seats.looks import Look
from referee.vision.seats.seating import Seating
from referee.vision.warm_up_watch import Act

PLAIN, DARK = np.full((240, 320, 3), 150, np.uint8), np.full((240, 320, 3), 20, np.uint8)
CHECKED = np.dstack([(np.indices((240, 320)) // 15).sum(0) % 2 * 180 + 40] * 3).astype(np.uint8)
ARMS = {"Ann": (4.9, 7.1), "Bo": (11.3, 0.7)}  # Ann's elbows are out


def look(shade):
    return Look(np.full((3, 3), shade), np.full((3, 3), 0.02))


class Table:
    """Stands in for the watch."""

    def __init__(self, picture=PLAIN, has_card=True):
        self.card = Lens(160, 120, 50, 5.4) if has_card else None
        self.knows_deck = True
        self.stirred_t, self.jolts, self.t, self.picture, self.acts = -1, 0, 0, picture, []
        self.run = WarmUpRun(list(ARMS), self)
        self.wait(0.1)

    def seat(self, seats, players):
        pass

    def see(self, frame):
        acts, self.acts = self.acts, []
        return acts

    def wait(self, seconds):
        for _ in range(round(seconds * 10)):
            self.t += 0.1
            self.run.see(Frame(self.t, self.picture))

    def flip(self, name, card="egg"):
        self.acts = [Act(Card(self.t + 0.05, card, name, 0.99), ARMS[name][0], -4, self.look_of(name))]
        self.wait(1)

    def slap(self, name, arm=0, named=None, tie=False, confidence=0.99):
        named = named or name
        seen = Slap(self.t + 0.05, None if tie else named, (named,), None, confidence, touch_confidence=0.99)
        self.acts = [Act(seen, ARMS[name][arm], 0, self.look_of(name))]
        self.wait(1)

    def unseen(self):
        self.stirred_t = self.t + 2
        self.wait(7.2)

    def look_of(self, name):
        return look(0.5 if name == "Ann" else -0.5)

    def play(self, **instead):
        steps = {
            "ann_flips": lambda: self.flip("Ann"),
            "bo_flips": lambda: self.flip("Bo"),
            "ann_slaps": lambda: self.slap("Ann"),
            "ann_again": lambda: self.slap("Ann", 1),
            "bo_slaps": lambda: self.slap("Bo", 1),
            "bo_again": lambda: self.slap("Bo"),
            "together": lambda: self.slap("Bo"),
        }
        for step in (steps | instead).values():
            step()
        return self.run.verdict


def test_a_warm_up_finds_each_seat_between_its_arms():
    table = Table()
    verdict = table.play()
    assert (verdict.words, verdict.passed, verdict.advice) == ("I saw 7 of 7.", True, [])
    assert verdict.tally == WarmUp(0, 2, 2, 5, 5, 0)
    assert {name: round(clock, 1) % 12 for name, clock in table.run.seats.items()} == {"Ann": 6, "Bo": 0}


@pytest.mark.parametrize(("seats", "owner"), [("Ann@6,Bo@8", "Ann"), ("Ann@5:30,Bo@7", "Bo")], ids=["same", "moved"])
def test_stored_arms_hold_only_in_the_same_seat(seats, owner):
    stored = Taught.model_validate_json(Taught(players=to_store(Table().play().players)).model_dump_json())
    seating = Seating(parse_seats(seats))
    seating.recall(from_store(stored))
    assert seating.nearest(7.3, 4) == owner


def test_an_eager_child_does_not_answer_for_the_next():
    table = Table()
    verdict = table.play(
        bo_flips=lambda: (table.flip("Ann"), table.slap("Ann"), table.flip("Bo")),
        ann_slaps=lambda: (table.slap("Bo"), table.slap("Ann")),
    )
    assert verdict.words == "I saw 7 of 7."
    assert table.run.seats["Ann"] == pytest.approx(6)


def test_a_child_who_does_nothing_is_asked_again_before_the_table_is_blamed():
    table = Table()
    asks = table.run.asks
    table.wait(7.2)
    assert (table.run.step.words, table.run.asks, table.run.marks) == ("Ann! Flip a card onto it.", asks + 1, [])
    table.wait(7.2)
    assert table.run.marks == [False]


@pytest.mark.parametrize("card", ["unknown", "face-1"])
def test_one_card_that_is_not_read_fails_the_table(card):
    table = Table()
    verdict = table.play(ann_flips=lambda: table.flip("Ann", card))
    assert (verdict.words, verdict.passed) == ("I saw 6 of 7.", False)


def test_a_tie_is_a_miss_unless_its_arm_is_new():
    table = Table()
    verdict = table.play(
        ann_slaps=lambda: table.slap("Ann", tie=True), ann_again=lambda: table.slap("Ann", 1, tie=True)
    )
    assert table.run.marks[2:4] == [False, True]
    assert (verdict.words, verdict.passed) == ("I saw 6 of 7.", True)


def test_a_slap_that_the_arm_network_lost_is_a_miss_even_with_a_new_arm():
    table = Table()
    verdict = table.play(ann_again=lambda: table.slap("Ann", 1, tie=True, confidence=0.0))
    assert verdict.words == "I saw 6 of 7."


def test_one_wrong_name_fails_the_table():
    other = Table()
    verdict = other.play(bo_again=lambda: other.slap("Bo", named="Ann"))
    assert (verdict.words, verdict.passed, verdict.tally.slaps_misnamed) == ("I saw 6 of 7.", False, 1)


@pytest.mark.parametrize(
    ("picture", "title"), [(DARK, "More light."), (CHECKED, "A plain cloth."), (PLAIN, "A higher camera.")]
)
def test_a_table_that_shows_nothing_is_soon_told_what_to_change(picture, title):
    table = Table(picture)
    for _ in range(3):
        table.unseen()
    verdict = table.run.verdict
    assert (verdict.words, verdict.passed, verdict.advice[0].title) == ("I saw 0 of 3.", False, title)


def test_with_no_card_in_the_middle_it_says_so():
    table = Table(has_card=False)
    table.wait(21)
    assert (table.run.verdict.words, table.run.verdict.passed) == ("I could not find the card.", False)
