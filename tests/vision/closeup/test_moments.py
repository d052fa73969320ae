"""What the network says shot by shot is gathered into moments."""

import numpy as np
import pytest

from referee.vision.closeup.heads import AGES_S, DILATIONS, KINDS, WIDTH, Head
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import MAP_PX, SIDE_PX, Layer
from referee.vision.closeup.moments import Moments
from referee.vision.closeup.sectors import SECTORS, sectors_of
from referee.vision.closeup.shots import Shot, tones_of
from referee.vision.evidence import chance
from referee.vision.steady import TableFrame

BLANK = np.full((SIDE_PX, SIDE_PX, 3), 100, np.uint8)


def shot(t, maps=None):
    maps = np.full((len(Layer), MAP_PX, MAP_PX), -9, np.float32) if maps is None else maps
    still = np.zeros((SIDE_PX, SIDE_PX), np.float32)
    return Shot(TableFrame(t, BLANK), Lens(56, 56, 20, 5.4), tones_of(BLANK), BLANK, maps, still > 0, still > 0, still)


class Scripted:
    """Says that the newest of some cards, each a time, a sector and its chance by age, landed."""

    def __init__(self, cards):
        self.cards, self.t = cards, 0.0

    def run(self, _):
        ages, heads = np.full((len(KINDS), len(AGES_S) + 1), 1e-6), np.zeros((SECTORS, len(Head)))
        ages[:, -1] = 1
        for t, sector, sure in self.cards:
            if 0 <= (age_s := self.t - t) <= AGES_S[-1]:
                ages[0] *= 1 - sure(age_s)
                ages[0, :-1] += sure(age_s) * np.maximum(1 - np.abs(AGES_S - age_s) / AGES_S[1], 0)
                heads[:, Head.CARD] = 9 * (np.arange(SECTORS) == sector)
        return heads, np.append(np.log(ages), -9), np.zeros((len(DILATIONS), SECTORS, WIDTH))


def noticed(*cards):
    network, found = Scripted(cards), []
    moments = Moments(network, 0)
    for network.t in np.arange(1, 75) / 30:
        found += moments.see(shot(network.t))
    return found


def test_flips_that_overlap_are_two_moments_and_the_second_is_no_evidence_against_the_first():
    found = noticed((1.0, 6, lambda _: 0.99), (1.3, 12, lambda _: 0.99))
    assert [moment.t for moment in found] == pytest.approx([1.0, 1.3], abs=0.02)
    assert [moment.clock for moment in found] == pytest.approx([3, 6], abs=0.1)
    assert all(chance(moment.odds) > 0.98 for moment in found)


def test_later_shots_overturn_a_first_impression():
    (moment,) = noticed((1.0, 6, lambda age_s: 0.9 if age_s < 0.1 else 0.01))
    assert chance(moment.odds) < 0.05


def test_an_arm_from_another_seat_only_changes_sectors():
    maps = np.random.default_rng(0).normal(0, 2, (len(Layer), MAP_PX, MAP_PX)).astype(np.float32)
    turned = np.ascontiguousarray(np.rot90(maps, -1, (1, 2)))
    for x in (Layer.THUMB_X, Layer.FROM_X, Layer.PALM_X):
        turned[[x, x + 1]] = -turned[x + 1], turned[x].copy()
    sectors, turned_sectors = (sectors_of(shot(0, each), None, 0.03) for each in (maps, turned))
    assert np.abs(turned_sectors - np.roll(sectors, SECTORS // 4, 0)).max() < 0.05
