"""The reader and the tracker, on a drawn pile. Where the moments network would see a card land, a test says so."""

from itertools import product

import numpy as np
import pytest

from referee.base.stopwatch import Stopwatch
from referee.cards.deck.faces import Faces
from referee.cards.find.finder import CardFinder
from referee.rules.game import Game
from referee.rules.hint import Hint
from referee.rules.observations import Card, Gap
from referee.rules.seats import parse_seats
from referee.rules.setup import Setup
from referee.rules.turns import Turns
from referee.vision.closeup.heads import Head
from referee.vision.closeup.moments import Moment
from referee.vision.closeup.sectors import ACROSS, CLOCKS, OUTWARD
from referee.vision.closeup.shots import Shots
from referee.vision.evidence import Weights
from referee.vision.pile.backs import Backs
from referee.vision.pile.looks import Looker
from referee.vision.pile.reader import PileReader
from referee.vision.pile.tracker import PileTracker
from referee.vision.seats.seating import Seating
from tests.vision.drawn import PILE, ExactMaps, Lying, deck, frame

SEATS = parse_seats("Ann@6,Bo@12")
JAM, EGG = Lying("jam", -0.1, 0.05, 0.3), Lying("egg", 0.15, -0.1, 1.1)


class Table:
    def __init__(self, taught=True, seats=SEATS):
        self.t, self.told = 0.0, []
        self.shots = Shots(ExactMaps(), PILE, frame(0))
        looker = Looker(Faces(deck() if taught else None), Backs(), CardFinder(), Stopwatch())
        self.tracker = PileTracker(PileReader(looker, Weights(), self.shots, None), Seating(seats))

    def show(self, *cards, seconds=1.0, fingers=(), landing=None, clock=5.5, hint=None):
        """`landing` is where the network sees the arm from `clock` put a card as this picture begins."""
        image, noticed = frame(0, cards, fingers), []
        if landing:
            moment = Moment("card", self.t + 0.05, 7.0)
            moment.heads[:, Head.CARD] = np.where(clock == CLOCKS, 9, -9)
            moment.heads[:, Head.PLACE_ALONG], moment.heads[:, Head.PLACE_ACROSS] = OUTWARD @ landing, ACROSS @ landing
            noticed = [moment]
        for _ in range(round(seconds * 10)):
            self.t += 0.1
            shot = self.shots.see(type(image)(self.t, image.image))
            self.told += self.tracker.see(shot, noticed, hint or Hint())
            noticed = []
        return self

    def flip(self, *cards, **options):
        """Lays the last of the cards."""
        return self.show(*cards, landing=cards[-1][1:3], **options)

    @property
    def cards(self):
        return [each.card for each in Game(Setup(SEATS), self.told).history() if isinstance(each, Card)]

    @property
    def gaps(self):
        return [each for each in Game(Setup(SEATS), self.told).gaps if isinstance(each, Gap)]


@pytest.mark.parametrize("taught", [True, False])
def test_a_card_that_misses_the_pile_and_is_pushed_on_is_one_card(taught):
    table = Table(taught).flip(JAM).show(JAM, EGG._replace(x=1.3), landing=(0.3, 0)).flip(JAM, EGG)
    assert table.cards == (["jam", "egg"] if taught else ["face-1", "face-2"])


@pytest.mark.parametrize(
    ("flippers", "skips"), [("Ann Cy Bo Ann", 1), ("Ann Cy Ann Cy", 2)], ids=["mirrored", "missed"]
)
def test_play_that_runs_backwards_is_not_taken_for_missed_cards(flippers, skips):
    seats = parse_seats("Ann@6,Bo@10,Cy@2")
    clocks, pile = (
        {seat.name: seat.clock for seat in seats},
        [JAM, EGG, Lying("tuna", 0, 0.1, 2), Lying("onion", 0.1, 0)],
    )
    table, turns = Table(seats=seats), Turns(tuple(clocks))
    for count, name in enumerate(flippers.split(), 1):
        table.flip(*pile[:count], clock=clocks[name], hint=Hint(turns=turns))
        turns = turns.after(name, "jam")
    assert [each.reason for each in table.told if isinstance(each, Gap)] == ["skipped turn"] * skips


def test_a_card_that_lies_untouched_is_read_once(monkeypatch):
    table, reads, read = Table().flip(JAM), [], Faces.read
    monkeypatch.setattr(Faces, "read", lambda *given: reads.append(given) or read(*given))
    looker = Looker(Faces(deck()), Backs(), CardFinder(), Stopwatch())
    labels = [looker.at_middle(table.show(*pile, seconds=0.2).shots.last).guess for pile in ([JAM], [JAM], [EGG])]
    assert labels == ["jam", "jam", "egg"]
    assert sum(given[0] is looker.faces for given in reads) == 2


def test_a_food_on_itself_is_two_cards():
    assert Table().flip(JAM).flip(JAM, EGG).flip(JAM, EGG, Lying("egg", -0.3, 0.2, 2.4)).cards == ["jam", "egg", "egg"]


def test_a_card_that_is_uncovered_again_is_no_new_one():
    table = Table().flip(JAM).flip(JAM, EGG).show(JAM._replace(x=-0.3), EGG._replace(x=1.2), landing=(-0.3, 0))
    assert table.cards == ["jam", "egg"]


def test_a_card_that_never_left_the_hand_is_none():
    table = Table().flip(JAM).flip(JAM, EGG, fingers=[(0.15, 0.25)], seconds=0.5)
    assert table.cards == ["jam", "egg"]
    assert table.show(JAM).cards == ["jam"]


def test_an_arm_that_leaves_nothing_brings_no_card_and_no_doubt():
    table = Table().show(fingers=[(0, 0)], seconds=0.2, landing=(0, 0)).show()
    assert (table.cards, table.gaps) == ([], [])


@pytest.mark.parametrize(("clock", "cards"), [(5.5, ["jam"]), (11.5, ["jam", "unknown"])], ids=["its arm", "another"])
def test_a_slap_that_the_network_later_takes_for_a_flip_too_brings_no_card(clock, cards):
    table, hand = Table().flip(JAM), list(product(np.linspace(-0.4, 0.4, 5), repeat=2))
    slap = table.tracker.reader.slap = Moment("slap", table.t + 0.05, 7.0)
    slap.heads[:, Head.SLAP] = np.where(clock == CLOCKS, 9, -9)
    assert table.show(JAM, fingers=hand, landing=(0, 0), seconds=2).cards == cards


def test_two_flips_by_one_lingering_arm_are_two():
    table = Table().flip(JAM, fingers=[(0, 0.3)]).flip(JAM, EGG, fingers=[(0.1, 0.2)]).show(JAM, EGG)
    assert table.cards == ["jam", "egg"]


@pytest.mark.parametrize("seconds", [0.3, 0.6, 1.4])
def test_a_face_that_was_read_is_not_overwritten_by_a_card_that_came_unnoticed(seconds):
    pile = [Lying("muncher-2", 0.2, 0.2), JAM, Lying("muncher-2", 0, -0.2, 2)]
    table = Table().flip(*pile[:1]).flip(*pile[:2]).flip(*pile, seconds=seconds).show(*pile, EGG, seconds=1.5)
    assert table.cards[:3] == ["muncher-2", "jam", "muncher-2"]
