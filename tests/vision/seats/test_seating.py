import numpy as np
import pytest

from referee.rules.seats import parse_seats
from referee.vision.closeup.sectors import CLOCKS
from referee.vision.seats.seating import Seating


def sectors(*clocks):
    return np.isin(CLOCKS, clocks) / len(clocks)


@pytest.mark.parametrize(("clock", "player"), [(6.4, "Ann"), (11.7, "Cy"), (0.4, "Cy"), (8, "Bo")])
def test_an_arm_belongs_to_the_nearest_seat(clock, player):
    assert Seating(parse_seats("Ann@6,Bo@9,Cy@12")).nearest(clock) == player


def test_doubt_about_the_sector_is_doubt_about_the_player():
    owners = Seating(parse_seats("Ann@6,Bo@9,Cy@12")).owners(sectors(6, 9), np.zeros(len(CLOCKS)), False)
    assert owners == pytest.approx({"Ann": 0.5, "Bo": 0.5, "Cy": 0}, abs=0.01)


def test_a_take_overrules_the_call_only_if_its_arm_is_plain():
    seating = Seating(parse_seats("Ann@6,Bo@9"))
    plain, either = (seating.taker(sectors(*clocks), "Ann") for clocks in ((9.5,), (6, 9)))
    assert (plain, either) == (("Bo", pytest.approx(1, abs=0.02)), ("Ann", pytest.approx(0.5, abs=0.15)))
    assert seating.taker(sectors(6, 9), None) == (None, None)


def test_a_seat_typed_an_hour_out_is_put_right_by_its_flips():
    seating = Seating(parse_seats("Ann@6,Bo@8"))
    assert seating.nearest(6.9, left=-4) == "Bo"
    for _ in range(8):
        seating.learn("Ann", 6.2, -4, True)
        seating.learn("Bo", 7.8, -4, True)
    assert seating.nearest(6.9, left=-4) == "Ann"


def test_between_two_neighbours_it_takes_the_side_of_the_hand_to_decide():
    seating = Seating(parse_seats("Ann@1:30,Bo@3"))
    assert max(seating.chances(2.25).values()) < 0.7
    assert seating.chances(2.25, left=4)["Ann"] > 0.9
    assert seating.chances(2.25, left=-4)["Bo"] > 0.9


def test_the_arm_that_never_flips_is_learnt_from_slaps():
    seating = Seating(parse_seats("Ann@6,Bo@8"))
    seating.learn("Ann", 5.5, -4, True)
    before = seating.chances(7.1, left=1)["Ann"]
    for _ in range(3):
        seating.learn("Ann", 7.0, 4, False)
    assert seating.chances(7.1, left=1)["Ann"] > before + 0.1
