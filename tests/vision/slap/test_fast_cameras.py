"""The pictures between those that vision follows are a second view of a slap, and cost nothing until there is one."""

import numpy as np
import pytest

from referee.vision.closeup.shots import Shots
from referee.vision.slap.order import OrderNetwork
from tests.vision.drawn import PILE, ExactMaps, Lying, frame


class CountedMaps(ExactMaps):
    runs = 0

    def maps(self, picture, table):
        self.runs += 1
        return super().maps(picture, table)


def lunge(spare_every):
    """An arm comes in for a second, at 60 pictures a second."""
    network = CountedMaps()
    shots = Shots(network, PILE, frame(0, [Lying("thief")]))
    for index in range(1, 61):
        picture = frame(index / 60, [Lying("thief")], [(0, 1.4 - index / 25)])
        if index % 2 == 0:
            shots.see(picture)
        elif index // 2 % spare_every == 0:
            shots.keep_spare(picture)
    return shots, network


def test_every_picture_around_a_slap_is_used_and_no_other_spare_one():
    shots, network = lunge(1)
    assert network.runs == 31
    views = OrderNetwork().prepare(shots, 0.605)
    ages_s = np.sort(np.concatenate([ages_s for _, ages_s in views]))
    assert (len(views), np.diff(ages_s)) == (2, pytest.approx(1 / 60))
    assert network.runs == 31 + len(views[1][1]) + 1


def test_a_few_early_pictures_of_an_uneven_camera_are_no_second_view():
    assert len(OrderNetwork().prepare(lunge(4)[0], 0.605)) == 1
