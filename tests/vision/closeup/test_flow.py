"""Each sector's arm has its own speed, in card widths a second."""

import cv2
import numpy as np
import pytest

from referee.vision.closeup.flow import FLOW_CELLS, Flow, flows_of
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import MAP_PX, SIDE_PX, Layer, map_places
from referee.vision.closeup.shots import PX_PER_WIDTH, Shot, tones_of
from referee.vision.steady import TableFrame

SKIN = cv2.resize(np.random.default_rng(0).integers(40, 220, (20, 40, 3), np.uint8), (2 * SIDE_PX, SIDE_PX))
LEFT_SECTOR, RIGHT_SECTOR = 18, 6


def shot(t, left_speed):
    """Two hands that meet in the middle. The one from the right is still."""
    shift = round(left_speed * t * PX_PER_WIDTH)
    image = np.hstack([SKIN[:, 40 - shift :][:, : SIDE_PX // 2], SKIN[:, -SIDE_PX // 2 :]])
    maps, (x, y) = np.zeros((len(Layer), MAP_PX, MAP_PX), np.float32), map_places().transpose(2, 0, 1)
    maps[Layer.ARM] = maps[Layer.HAND] = np.where((np.abs(y) < 0.7) & (np.abs(x) > 0.5), 9, -9)
    maps[Layer.FROM_X], maps[Layer.PALM_X], maps[Layer.PALM_Y] = np.sign(x), np.sign(x) - x, -y
    still = np.zeros((SIDE_PX, SIDE_PX), np.float32)
    return Shot(TableFrame(t, image), Lens(56, 56, 20, 5.4), tones_of(image), image, maps, still > 0, still > 0, still)


def hands(speed, fps):
    return flows_of(shot(0, speed), shot(1 / fps, speed))[:, FLOW_CELLS:]


def test_a_hand_that_lunges_is_told_from_one_beside_it_that_has_stopped():
    flows = hands(6, 30)
    assert flows[LEFT_SECTOR, Flow.ALONG] < -0.4  # a sector runs outwards
    assert abs(flows[LEFT_SECTOR, Flow.ACROSS]) < 0.05
    assert flows[RIGHT_SECTOR, Flow.SPEED] < 0.1


def test_a_slow_camera_sees_the_same_speed():
    assert hands(3, 15)[LEFT_SECTOR] == pytest.approx(hands(3, 30)[LEFT_SECTOR], abs=0.04)
    assert hands(3, 30)[LEFT_SECTOR, Flow.SPEED] < hands(6, 30)[LEFT_SECTOR, Flow.SPEED] - 0.1


def test_an_arm_is_told_from_the_one_opposite_by_where_it_comes_from():
    hands, left, right = shot(0, 0), (SIDE_PX // 2, 20), (SIDE_PX // 2, SIDE_PX - 20)
    reached = {clock: (hands.reaching_from(clock)[left], hands.reaching_from(clock)[right]) for clock in (8, 12, 4)}
    assert reached == {8: (True, False), 12: (False, False), 4: (False, True)}
