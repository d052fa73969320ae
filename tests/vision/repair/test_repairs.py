"""A camera's faults come out of the picture, and a clean picture is not touched."""

from functools import cache

import cv2
import numpy as np
import pytest

from referee.training.common.tables import random_table
from referee.video.frame import Frame
from referee.vision.closeup.shots import differs, tones_of
from referee.vision.repair.repairer import Repairer
from referee.vision.steady import Steadier
from tests.vision import faults

SIZE = (480, 360)


@cache
def table(seed):
    rng = np.random.default_rng(seed)
    image = random_table(rng, SIZE)
    for x, y in ((90, 180), (390, 160), (250, 50), (220, 310), (240, 180), (120, 100), (350, 250)):
        face = cv2.resize(rng.integers(0, 256, (5, 4, 3), np.uint8), (50, 60), None, 0, 0, cv2.INTER_NEAREST)
        image[y - 30 : y + 30, x - 25 : x + 25] = face
    return cv2.GaussianBlur(image, (0, 0), 0.8)


def scene(t, seed=0):
    """An arm lies along most of its rows, and goes to and fro."""
    return cv2.rectangle(table(seed).copy(), (0, 150), (round(200 + 130 * np.sin(4 * t)), 210), (120, 150, 210), -1)


def film(picture, seconds):
    return [Frame(step / 30, picture(step / 30)) for step in range(round(30 * seconds))]


def repaired(frames):
    repairer, steadier = Repairer(), Steadier()
    return [steadier.see(ready) for frame in frames for ready in repairer.see(frame)]


def false_motion(frames, seed=0):
    """The greatest share of the table, away from the arm, that seems to change in the last third of a second."""
    tones = [tones_of(frame.image) for frame in frames[-10:]]
    return max(np.delete(differs(each, tones[0]), np.s_[135:225], 0)[10:-10, 10:-10].mean() for each in tones)


FAULTS = {
    "bands": faults.bands(),
    "broad bands going up": faults.bands(period=1.3, hz=-1.1, depths=(0.5,) * 3),
    "fine sharp bands": faults.bands(period=0.06, hz=7, sharpness=5),
    "coloured bands": faults.bands(depths=(0.5, 0.25, 0.05)),
    "bands of an upright phone": faults.sideways(faults.bands()),
    "wobble": faults.wobble(),
    "slow shear": faults.wobble(pixels=6, hz=4, waves=0.4),
    "a motor's ripple": faults.wobble(pixels=2.5, hz=52, waves=2.5),
    "wobble both ways": faults.wobble(down=0.7),
    "wobble of an upright phone": faults.sideways(faults.wobble()),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("seed", range(2))
def test_a_still_table_comes_out_still(fault, seed):
    frames = film(lambda t: FAULTS[fault](t, scene(t, seed)), 3)
    assert false_motion([frame.steadied for frame in repaired(frames)]) < false_motion(frames) / 8


@pytest.mark.parametrize("fault", ["bands", "wobble"])
def test_a_repair_ends_with_its_fault(fault):
    frames = film(lambda t: FAULTS[fault](t, scene(t)) if t < 1.5 else scene(t), 7)
    out = repaired(frames)
    assert not np.array_equal(out[40].image, frames[40].image)
    assert out[-1].image is frames[-1].image


@pytest.mark.parametrize("kind", [*faults.SPOILT, "stale above"])
@pytest.mark.parametrize("run", [1, 2])
def test_lone_bad_pictures_are_passed_over(kind, run):
    frames = film(scene, 1)
    spoil = faults.SPOILT.get(kind, lambda image: faults.below(np.roll(scene(1.2), -110, 0), image))
    spoilt = [Frame(frame.t, spoil(frame.image)) if 0 <= n - 12 < run else frame for n, frame in enumerate(frames)]
    assert [frame.t for frame in repaired(spoilt)] == [frame.t for frame in frames[:12] + frames[12 + run :]]


def planks(t):
    image = scene(0)
    image[np.arange(SIZE[1]) % 70 < 30] //= 2
    return cv2.warpAffine(image, np.array([[1, 0, 0], [0, 1, 9 * np.sin(5 * t)]]), SIZE, borderMode=cv2.BORDER_REFLECT)


def in_a_hand(t):
    move = cv2.getRotationMatrix2D((240, 180), 3 * np.sin(4 * t), 1 + 0.03 * np.sin(3 * t))
    return cv2.warpAffine(scene(t), move + np.array([[0, 0, 15 * np.sin(6 * t)], [0, 0, 0]]), SIZE)


@pytest.mark.parametrize(
    "picture",
    [
        pytest.param(scene, id="an arm"),
        pytest.param(lambda t: scene(t) // (1 + 2 * (t > 1)), id="a lamp goes off"),
        pytest.param(lambda t: np.roll(scene(t), 30 * (t > 1), 1), id="a bump"),
        pytest.param(lambda t: scene(t // 0.1 * 0.1), id="each picture three times"),
        planks,
        in_a_hand,
    ],
)
def test_a_clean_film_keeps_every_picture_as_it_was(picture):
    frames = film(picture, 3)
    out = repaired(frames)
    assert len(out) >= len(frames) - 4  # the last may still be held back
    assert all(after.image is before.image for after, before in zip(out, frames, strict=False))
