"""With no seats given, the players are those who take turns."""

import numpy as np
import pytest

from referee.rules.seats import clock_gap_hours
from referee.vision.closeup.sectors import CLOCKS
from referee.vision.seats.seating import Seating

RIGHT, LEFT = -4, 4


def found(flips):
    seating = Seating(None)
    for t, (clock, left) in enumerate(flips):
        seating.meet(t + 1, clock % 12, left)
    return seating


def names(seating):
    return [seat.player for seat in seating.found]


def test_a_second_hand_is_no_player():
    rounds = [(5.2, RIGHT), (11.2, RIGHT)] * 2 + [(7.1, LEFT), (11.2, RIGHT), (5.2, RIGHT), (0.9, LEFT)]
    assert names(found(rounds)) == ["6 o'clock", "12 o'clock"]


def test_neighbours_whose_arms_come_from_one_place_are_two():
    assert names(found([(1.8, LEFT), (2.1, RIGHT), (7.2, RIGHT)] * 2)) == ["1 o'clock", "3 o'clock", "8 o'clock"]


def test_paying_a_muncher_makes_no_player():
    assert len(names(found([(5.2, RIGHT), (11.2, RIGHT), (10.9, RIGHT), (11.6, RIGHT), (5.3, RIGHT)]))) == 2


def test_a_stray_arm_is_given_up_once_it_has_been_passed_over():
    opening = [(5.2, RIGHT), (7.4, RIGHT), (11.2, RIGHT)]
    assert len(names(found(opening))) == 3
    assert names(found(opening + [(5.2, RIGHT), (11.2, RIGHT)] * 4)) == ["6 o'clock", "12 o'clock"]


def test_a_player_who_has_run_out_keeps_their_seat():
    assert len(names(found([(5.2, RIGHT), (8.2, RIGHT), (1.2, RIGHT)] * 11 + [(5.2, RIGHT), (1.2, RIGHT)] * 60))) == 3


def test_a_slap_by_somebody_who_has_not_yet_flipped_is_put_down_to_nobody_else():
    owners = found([(5.2, RIGHT), (8.2, RIGHT)]).owners(CLOCKS == 1, np.full(len(CLOCKS), RIGHT), False)
    assert max(owners.values()) < 0.1


@pytest.mark.parametrize("seed", range(12))
def test_any_table_has_its_own_players(seed):
    """Elbows in or out, either hand, either way round, Munchers, missed cards, and one arm in twenty misjudged."""
    rng = np.random.default_rng(seed)
    players, way = int(rng.integers(2, 7)), 1 if seed % 6 else -1
    seats = rng.uniform(0, 12) + way * (np.arange(players) + rng.uniform(-0.1, 0.1, players)) * 12 / players
    sides, elbow_hours = rng.choice([-1, 1], players, p=(0.75, 0.25)), rng.uniform(0.4, 1.2)
    seating, due = Seating(None), 0
    for t in range(1, 80):
        side = sides[due] * (-1 if rng.random() < 0.03 else 1)
        clock = seats[due] + side * elbow_hours + rng.normal(0, 0.6 if rng.random() < 0.05 else 0.15)
        if rng.random() > 0.02:
            seating.meet(t, clock % 12, 4 * side)
        due = (due + (rng.random() > 0.2)) % players
        if rng.random() < 0.15:
            seating.new_pile()
            due = int(rng.integers(players))
    nearest = [np.argmin([clock_gap_hours(seat.clock, true) for true in seats]) for seat in seating.found]
    assert sorted(nearest) == list(range(players))


def test_the_deals_stacks_say_where_nobody_sits():
    """An arm from a little before the first player's seat is their other one, unless a stack lay there."""

    def chance(stacks):
        seating = Seating(None)
        seating.expect(stacks)
        for t, clock in enumerate((3.8, 5.2, 7.7)):
            seating.meet(t + 1, clock, RIGHT if t else LEFT)
        return seating.chances(1.9, RIGHT)["3 o'clock"]

    assert chance((1.5, 3, 6, 8.5, 11)) < chance(()) < chance((0, 3, 6, 8.5))


def test_a_player_whose_stack_was_not_seen_is_found_all_the_same():
    seating = Seating(None)
    seating.expect((6, 12))
    for t, clock in enumerate((5.2, 8.2, 11.2) * 3):
        seating.meet(t + 1, clock, RIGHT)
    assert len(seating.found) == 3
