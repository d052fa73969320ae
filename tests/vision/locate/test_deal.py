import numpy as np
import pytest

from referee.vision.locate.deal import DealWatch
from tests.vision.drawn import PILE, ExactMaps, Lying, frame

PLACES = [(-3, 0), (3, 1)]
BACKS = [Lying("back", *place) for place in PLACES]


def watched(before, arrivals, expected=False):
    watch = DealWatch(ExactMaps())
    watch.see(frame(0, before), expected=expected)
    for number, card in enumerate(arrivals):
        watch.arrive(frame(1 + number / 2, [card]), card.found)
    return watch


def test_backs_that_come_to_bare_places_in_turn_are_a_deal():
    watch = watched([], [back._replace(turn=turn) for turn in range(4) for back in BACKS])
    assert watch.span == (1, 4.5)
    assert watch.is_dealt_to(4.5, BACKS[0].found)
    assert not watch.is_dealt_to(4.5, Lying("jam").found)


def test_stacks_that_are_fiddled_with_are_no_deal():
    assert watched(BACKS, [back._replace(turn=turn) for turn in range(4) for back in BACKS]).span is None


def test_a_pile_of_faces_beside_a_stack_is_no_deal():
    faces = [Lying(label) for label in ("jam", "lettuce", "tomato", "tuna")]
    assert watched([], [card for face in faces for card in (face, BACKS[0])]).span is None


@pytest.mark.parametrize("expected", [False, True])
def test_one_heap_is_a_deal_only_once_the_game_is_over(expected):
    assert (watched([], [BACKS[0]._replace(turn=turn) for turn in range(6)], expected).span is not None) == expected


@pytest.mark.parametrize(
    ("clocks", "stacks"),
    [((3, 9), (3, 9)), ((11.8, 0.2, 4, 8.5), (0, 4, 8.5)), ((4, 8), ()), ((1, 3.5, 6, 8.5), ())],
    ids=["two", "a stack that lies in two heaps", "room for a third", "room for a fifth"],
)
def test_the_stacks_are_told_only_if_they_leave_no_room_for_another(clocks, stacks):
    backs = [Lying("back", 3 * np.sin(clock * np.pi / 6), -3 * np.cos(clock * np.pi / 6)) for clock in clocks]
    watch = watched([], [back._replace(turn=turn) for turn in range(4) for back in backs])
    assert sorted(round(clock, 1) % 12 for clock in watch.stack_clocks(PILE)) == list(stacks)
