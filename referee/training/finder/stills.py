"""Deck photos and pictures of piles, with their truth, on which to score the finder and the classifier."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from referee.base.arrays import Floats, Image, Mask, Points
from referee.cards.find.outline import largest_outline, moved
from referee.training.common import paint
from referee.training.common.art import random_deck
from referee.training.common.tables import random_table
from referee.training.finder.clutter import lit_harshly, random_surface, strew
from referee.training.finder.props import hand_sprite, lay, photograph, placed, tilt

_PHOTO_PX = 400
_PILE_SPAN_WIDTHS = 3.2
_PILE_WIDTHS_PX = (56, 120)  # from a 480p camera high above the table to a 720p one close to it


@dataclass(frozen=True, eq=False)
class Picture:
    """`outline` is the top card's, and `hidden` is True under a hand."""

    image: Image
    outline: Points
    hidden: Mask


def new_deck(rng: Generator, foods: int, outline: str | None = None) -> dict[str, Image]:
    """Faces in BGRA by label. The three Munchers differ only by a small digit near a top corner."""
    faces = random_deck(rng, foods + 3, outline, size_px=200)[0]
    deck = {f"food-{number + 1}": face for number, face in enumerate(faces[1 : foods + 1])}
    height, width = faces[0].shape[:2]
    centre, size = (width * rng.choice([0.27, 0.73]), height * 0.25), np.sqrt(height * width) * rng.uniform(0.13, 0.22)
    for digit in "123":
        face = faces[0][..., :3].copy()
        cv2.circle(face, (round(centre[0]), round(centre[1])), round(size * 0.72), (245, 245, 245), -1, cv2.LINE_AA)
        paint.write(face, digit, centre, size, (30, 30, 30), 2)
        deck[f"muncher-{digit}"] = np.dstack([face, faces[0][..., 3]])
    return deck


def deck_photo(rng: Generator, face: Image, table: Image) -> Picture:
    """One card near the middle of a table, at any angle, from up to 20 degrees off overhead."""
    canvas = cv2.resize(table, (_PHOTO_PX, _PHOTO_PX))
    place = _PHOTO_PX * rng.normal(0.5, 0.025, 2)
    pose = tilt(rng, _PHOTO_PX, 20) @ _pose(face, place, rng.uniform(0, 7), _PHOTO_PX * rng.uniform(0.25, 0.48))
    lay(canvas, face, pose, (*rng.normal(0, 2, 2), rng.uniform(0.1, 0.4)), 1)
    return Picture(photograph(rng, canvas, _PHOTO_PX), _outline(face, pose), np.zeros(canvas.shape[:2], bool))


def busy_photo(rng: Generator, face: Image) -> Picture:
    """One card among other things, near or far, in hard light, from up to 30 degrees off overhead."""
    surfaces = [random_surface(rng, _PHOTO_PX) for _ in range(3)]
    canvas = surfaces[0].copy()
    strew(rng, canvas, surfaces)
    place, width = _PHOTO_PX * rng.uniform(0.33, 0.67, 2), _PHOTO_PX * rng.uniform(0.16, 0.4)
    pose = tilt(rng, _PHOTO_PX, 30) @ _pose(face, place, rng.uniform(0, 7), width)
    lay(canvas, face, pose, (*rng.normal(0, 2, 2), rng.uniform(0.1, 0.4)), 1)
    image = photograph(rng, lit_harshly(rng, canvas), _PHOTO_PX)
    return Picture(image, _outline(face, pose), np.zeros(canvas.shape[:2], bool))


def pile_picture(rng: Generator, cards: list[Image], fingers: bool = False) -> Picture:
    """A pile of `cards`, lowest first, on a new table and in a new light, from up to 30 degrees off overhead."""
    width = rng.uniform(*_PILE_WIDTHS_PX)
    side = round(width * _PILE_SPAN_WIDTHS)
    canvas, camera = random_table(rng, side), tilt(rng, side, 30)
    shadow, spread = (*rng.normal(0, width / 70, 2), rng.uniform(0.15, 0.45)), width * rng.uniform(0.05, 0.22)
    for card in cards:
        place = side / 2 + np.clip(rng.normal(0, spread, 2), -0.45 * width, 0.45 * width)
        pose = camera @ _pose(card, place, rng.uniform(0, 7), width)
        lay(canvas, cv2.GaussianBlur(card, (0, 0), 50 / width), pose, shadow, 1)
    hidden = np.zeros((side, side), bool)
    if fingers:
        hand, angle = hand_sprite(rng), rng.uniform(0, 7)
        away = np.array([-np.sin(angle), np.cos(angle)]) * rng.uniform(1.9, 2.4) * width
        reach = placed(hand, place + away, angle, width * 0.02)
        hidden = lay(canvas, hand, reach, (*rng.normal(0, width / 15, 2), rng.uniform(0.1, 0.35)), 1) > 127
    return Picture(photograph(rng, canvas, side), _outline(cards[-1], pose), hidden)


def _pose(card: Image, place: Points, angle: float, width_px: float) -> Floats:
    return placed(card, place, angle, width_px / np.sqrt(np.count_nonzero(card[..., 3])))


def _outline(card: Image, pose: Floats) -> Points:
    outline = largest_outline(card[..., 3] > 127)
    assert outline is not None
    return moved(outline, pose)
