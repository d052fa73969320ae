"""Arms are drawn as bars with exact maps: a hand, and a wrist and forearm that may be in a sleeve."""

from typing import NamedTuple

import cv2
import numpy as np
import pytest

from referee.rules.observations import Move, Swap
from referee.rules.seats import parse_seats
from referee.vision.closeup.maps import MAP_PX, SIDE_PX, Layer, map_places
from referee.vision.closeup.moments import Moment
from referee.vision.closeup.sectors import CLOCKS
from referee.vision.closeup.shots import Shot, tones_of
from referee.vision.seats.arms import Arms
from referee.vision.seats.likeness import Likeness
from referee.vision.seats.looks import Look
from referee.vision.seats.seating import Learnt, Seating

LIGHT, DARK, RED, BLUE, CLOTH = (146, 174, 224), (54, 82, 126), (40, 40, 190), (190, 90, 30), (90, 130, 80)
RIGHT = -4
BETWEEN = 6.75  # Ann's left arm and Bo's right both come from here


class Person(NamedTuple):
    skin: tuple
    sleeve: tuple | None = None


def shots(*arms, light=(1, 1, 1)):
    """Each arm is a person, a clock and how far it lies to the side. A later one covers an earlier."""
    picture, maps = np.full((MAP_PX, MAP_PX, 3), CLOTH, float), np.full((len(Layer), MAP_PX, MAP_PX), -4, np.float32)
    places = map_places()
    for person, clock, aside in arms:
        way = np.array([np.sin(clock * np.pi / 6), -np.cos(clock * np.pi / 6)])
        along, across = places @ way, places @ (-way[1], way[0])
        arm = (along > -0.9) & (np.abs(across - aside) < 0.5)
        picture[arm], picture[arm & (along > 0.8)] = person.skin, person.sleeve or person.skin
        maps[:, arm] = 0
        maps[Layer.ARM, arm], maps[Layer.HAND, arm] = 4, np.where(along[arm] > 0.8, -4, 4)
        maps[Layer.FROM_X : Layer.PALM_X, arm], maps[Layer.PALM_X :, arm] = way[:, None], -places[arm].T
    now, table = (
        cv2.resize((each * light).astype(np.uint8), (SIDE_PX, SIDE_PX))
        for each in (picture, np.full_like(picture, CLOTH))
    )
    arm = cv2.resize(maps[Layer.ARM], (SIDE_PX, SIDE_PX)) > 0
    return [Shot(None, None, tones_of(now), table, maps, arm, np.zeros_like(arm), None)] * 3


def flip(seating, name, person, clock):
    """Returns whose flip it seems to be."""
    moment = Moment("card", 1.0)
    moment.heads[np.abs((CLOCKS - clock + 6) % 12 - 6).argmin()] = 20
    seating.show(moment, shots((person, clock, 0)), 2.4)
    seating.meet(1.0, clock, RIGHT, moment)
    owners = seating.owners(moment.sectors, np.full(len(CLOCKS), RIGHT), True, moment)
    seating.learn(name, clock, RIGHT, True, moment)
    return owners


def table(ann, bo, cy=None):
    """Ann and Bo are neighbours, and have flipped five times each, as has Cy if she is given."""
    seating = Seating(parse_seats("Ann@6,Bo@7:30,Cy@12"))
    for _ in range(5):
        for name, person, clock in (("Ann", ann, 5.25), ("Bo", bo, 6.75), ("Cy", cy, 11.25)):
            if person:
                flip(seating, name, person, clock)
    return seating


def slap(seating, *arms, left=0, **more):
    with seating.showing(shots(*arms, **more), 1.8):
        return seating.chances(BETWEEN, left)


@pytest.mark.parametrize("light", [(1, 1, 1), (0.4, 0.4, 0.4), (0.6, 0.8, 1.1)], ids=["same", "dim", "warm"])
@pytest.mark.parametrize(
    ("ann", "bo"),
    [(Person(LIGHT), Person(DARK)), (Person(LIGHT, RED), Person(LIGHT, BLUE)), (Person(DARK), Person(DARK, BLUE))],
    ids=["skin", "sleeves", "a bare arm"],
)
def test_a_look_tells_neighbours_apart_in_any_light(ann, bo, light):
    seating = table(ann, bo)
    assert seating.chances(BETWEEN)["Ann"] < 0.4
    assert slap(seating, (ann, BETWEEN, 0), light=light)["Ann"] > 0.7
    assert slap(seating, (bo, BETWEEN, 0), light=light)["Bo"] > 0.95


@pytest.mark.parametrize("shade", [0.7, 0.85, 1, 1.1])
def test_siblings_who_look_alike_are_told_by_direction_alone(shade):
    sister = Person(tuple(0.93 * np.array(LIGHT)))
    seating, arm = table(Person(LIGHT), sister), Person(tuple(shade * np.array(LIGHT)))
    assert slap(seating, (arm, BETWEEN, 0)) == pytest.approx(seating.chances(BETWEEN), abs=0.005)


def test_nobody_gains_on_a_player_whose_look_is_unknown():
    seating = table(None, Person(DARK), Person(LIGHT))
    assert slap(seating, (Person(DARK), BETWEEN, 0)) == pytest.approx(seating.chances(BETWEEN))


def test_a_hand_that_peeps_out_from_under_a_neighbours_makes_it_a_tie():
    seating = table(Person(DARK), Person(LIGHT, BLUE))
    assert seating.chances(BETWEEN, -2)["Bo"] > 0.9
    chances = slap(seating, (Person(DARK), BETWEEN, 0.35), (Person(LIGHT, BLUE), BETWEEN, 0), left=-2)
    assert chances["Bo"] == pytest.approx(0.5, abs=0.1)


def test_a_parents_arm_is_nobodys():
    seating, take = table(Person(LIGHT, RED), Person(LIGHT)), Moment("take", 1.0)
    parent = (Person(LIGHT, BLUE), 8.25, 0)
    assert seating.taker(CLOCKS == 8.5, None)[0] == "Bo"
    seating.show(take, shots(parent), 2.4)
    assert seating.taker(CLOCKS == 8.5, None, take)[0] is None


def test_a_jumper_that_comes_off_is_soon_learnt():
    seating = table(Person(LIGHT, RED), Person(LIGHT, BLUE))
    flip(seating, "Ann", Person(LIGHT), 5.25)
    assert slap(seating, (Person(LIGHT), BETWEEN, 0)) == pytest.approx(seating.chances(BETWEEN))
    for _ in range(3):
        flip(seating, "Ann", Person(LIGHT), 5.25)
    assert slap(seating, (Person(LIGHT), BETWEEN, 0))["Ann"] > 0.7
    assert seating.pop_moves() == []


@pytest.mark.parametrize(
    ("clock", "move"), [(2.25, Move(1.0, "Ann", 3.0, seen=True)), (11.25, Swap(1.0, "Ann", "Cy", seen=True))]
)
def test_a_child_who_moves_is_followed_after_two_flips(clock, move):
    ann = Person(LIGHT, RED)
    seating = table(ann, Person(LIGHT, BLUE), Person(DARK))
    assert flip(seating, "Cy", ann, clock)["Ann"] > 0.49
    assert seating.pop_moves() == []
    flip(seating, "Ann", ann, clock)
    assert seating.pop_moves() == [move]
    assert seating.nearest(clock, RIGHT) == "Ann"


def test_one_flip_from_elsewhere_moves_nobody_and_nor_does_a_twin():
    ann = Person(LIGHT, RED)
    seating, twins = table(ann, Person(LIGHT, BLUE), Person(DARK)), table(ann, Person(LIGHT, BLUE), ann)
    for clock in (2.25, 5.25, 2.25):
        flip(seating, "Ann", ann, clock)
        flip(twins, "Cy", ann, 11.25)
    assert seating.pop_moves() == twins.pop_moves() == []


@pytest.mark.parametrize(("today", "is_known"), [(RED, True), (BLUE, False)])
def test_a_stored_look_counts_once_a_flip_bears_it_out(today, is_known):
    seating = Seating(parse_seats("Ann@6,Bo@12"))
    stored = Likeness(shots((Person(LIGHT, RED), 6, 0)), 2.4, {}).look(6).numbers
    seating.recall({"Ann": Learnt(Arms.at(6), Look.from_numbers(stored))})
    assert not seating.looks.known
    flip(seating, "Ann", Person(LIGHT, today), 5.25)
    assert ("Ann" in seating.looks.known) == is_known
