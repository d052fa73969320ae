"""Something that comes over the pile and stops is raised as a slap, unless a moment explains it."""

import numpy as np
import pytest

from referee.vision.closeup.moments import Moment
from referee.vision.closeup.shots import Shots
from referee.vision.slap.stops import Stops
from tests.vision.drawn import PILE, ExactMaps, Lying, frame

CARDS = [Lying("thief")]


def raised(tips_y, moment=None, cards_from_t=0):
    """A broad arm's tip is at each of these places in turn, thirty times a second from 1 s on."""
    shots = Shots(ExactMaps(), PILE, frame(0))
    stops, found = Stops(shots), []
    for index in range(1, 70):
        t, y = index / 30, tips_y[min(max(index - 30, 0), len(tips_y) - 1)]
        if shots.see(frame(t, CARDS * (t > cards_from_t), [(-0.3, y), (0.3, y)])):
            found += stops.see([moment] if moment and t > moment.t else [], np.zeros(2))
    return [moment.t for moment in found]


LUNGE = (4, 2.6, 1.2, 0.2, -0.8)


def test_a_lunge_that_stops_on_the_pile_is_raised_at_its_touch():
    assert raised(LUNGE) == [pytest.approx(34 / 30)]


@pytest.mark.parametrize(("kind", "odds", "count"), [("slap", 2, 0), ("slap", -6, 1), ("card", 8, 0), ("card", 1, 1)])
def test_only_a_moment_that_is_believed_explains_it(kind, odds, count):
    assert len(raised(LUNGE, Moment(kind, 1.15, odds))) == count


def test_neither_an_arm_that_goes_back_nor_a_card_that_lands_is_raised():
    assert raised((*LUNGE, *LUNGE[::-1])) == []
    assert raised((4,), cards_from_t=1) == []
