"""The table stays put, however the camera moves."""

import cv2
import numpy as np
import pytest

from referee.cards.find.outline import moved, placement
from referee.training.common.tables import random_table
from referee.video.frame import Frame
from referee.vision.steady import Steadier

SIZE, MIDDLE = (640, 480), np.array([[320.0, 240.0]])


def table(seed):
    """Some tables are quite plain, but there are always stacks on them."""
    rng = np.random.default_rng(seed)
    image = random_table(rng, SIZE)
    for x, y in ((130, 240), (500, 220), (330, 90), (300, 390), (320, 240)):
        image[y - 35 : y + 35, x - 30 : x + 30] = cv2.resize(
            rng.integers(0, 256, (5, 4, 3), np.uint8), (60, 70), None, 0, 0, 0
        )
    return image


def pose(x=0.0, y=0.0, angle=0.0, zoom=1.0):
    return placement((320 + x, 240 + y), zoom, angle) @ placement((-320, -240), 1)


MOVES = {
    "held in a hand": lambda t: pose(20 * np.sin(3 * t), 15 * np.sin(5 * t), 0.04 * np.sin(2 * t)),
    "zoomed": lambda t: pose(zoom=1 + 0.2 * t),
    "turned slowly": lambda t: pose(angle=0.7 * t),
    "turned to portrait at once": lambda t: pose() if t < 1 else pose(angle=np.pi / 2, zoom=0.75),
}


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("seed", range(4))
def test_the_pile_and_a_seat_are_found_where_the_camera_has_put_them(seed, move):
    image, steadier, places = table(seed), Steadier(), np.array([[320.0, 240], [200, 240]])
    for t in np.arange(0, 2, 1 / 30):
        frame = steadier.see(Frame(t, cv2.warpAffine(image, MOVES[move](t)[:2], SIZE)))
    assert moved(places, frame.to_image) == pytest.approx(moved(places, MOVES[move](t)), abs=4)
    assert not frame.jolted


@pytest.mark.parametrize("seed", range(4))
def test_an_arm_and_a_lamp_do_not_move_the_table(seed):
    image, steadier = table(seed), Steadier()
    sleeve = cv2.resize(np.random.default_rng(0).integers(0, 256, (8, 30, 3), np.uint8), (640, 150), None, 0, 0, 0)
    for step in range(60):
        picture, reach = image.copy(), 8 * step + 1
        picture[170:320, :reach] = sleeve[:, -reach:]
        frame = steadier.see(Frame(step / 30, picture // (1 + (step > 30))))
        assert np.array_equal(frame.to_image, np.eye(3))
        assert not frame.jolted


@pytest.mark.parametrize("way", [(1, 0), (0, 1)])
def test_a_camera_that_has_been_still_is_followed_when_it_creeps(way):
    image, steadier = table(0), Steadier()
    for step in range(120):
        move = pose(*np.multiply(way, max(step - 30, 0) / 4))
        frame = steadier.see(Frame(step / 30, cv2.warpAffine(image, move[:2], SIZE)))
        assert moved(MIDDLE, frame.to_image) == pytest.approx(moved(MIDDLE, move), abs=5)
