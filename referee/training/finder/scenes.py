"""Small pictures of cards on tables, with the outline of each uncovered card, for the finder to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from referee.base.arrays import Floats, Image, Points
from referee.training.common import paint, photos
from referee.training.common.art import random_deck
from referee.training.common.camera_faults import CameraFaults
from referee.training.common.hand_photos import HandPhoto
from referee.training.common.tables import random_table
from referee.training.finder.props import hand_sprite, lay, photo_hand, photograph, placed, tilt

SIDE_PX = 128
MASK_PX = SIDE_PX // 4  # the network draws masks at a quarter of its input
_CANVAS_PX = 176  # drawn larger, then reduced, as a lens and a sensor would
_SCENES_A_DECK = 20
_SCENES_A_TABLE = 8
_PHOTO_SHARE = 1 / 6  # of the decks, and of the tables
_FAULTY_SHARE = 0.4
# Some scenes are so close that the card overflows them. They teach that the pictures on a card are not cards.
_SCENES_A_CLOSE_UP, _SCENES_A_LARGE_DECK = 9, 90
# A card is still "uncovered" with this much of it under other cards, under hands, or outside the picture.
_MOST_UNDER_CARDS, _MOST_UNDER_HANDS, _MOST_OUTSIDE = 0.03, 0.4, 0.15


@dataclass(frozen=True, eq=False)
class Scene:
    """`boxes` holds (left, top, right, bottom) as shares of the side; `masks` is how much of each cell a card fills."""

    image: Image
    boxes: Floats
    masks: Image


def make_scenes(seed: int, count: int, real_hands: Sequence[HandPhoto]) -> list[Scene]:
    """With `real_hands` come other photographs and camera faults. Without them, everything is drawn."""
    rng = np.random.default_rng(seed)
    hands = [hand_sprite(rng) for _ in range(min(200, count))]
    hands += [photo_hand(rng, real_hands[index]) for index in rng.permutation(len(real_hands))[: 2 * len(hands)]]
    scenes = []
    for number in range(count):
        if number % _SCENES_A_DECK == 0:
            faces, back = random_deck(rng, 6, size_px=112)
            if real_hands and rng.random() < _PHOTO_SHARE:
                faces = [photos.with_photo(rng, face) for face in faces]
            deck = [*faces[:5], back]
        if number % _SCENES_A_TABLE == 0:
            is_photo = real_hands and rng.random() < _PHOTO_SHARE
            table = photos.photo(rng, 256, 256) if is_photo else random_table(rng, 256)
        if number % _SCENES_A_LARGE_DECK == 0:
            faces, back = random_deck(rng, 3, size_px=330)
            large = [*faces, *faces[:2], back]
        if number % _SCENES_A_CLOSE_UP == _SCENES_A_CLOSE_UP - 1:
            scenes.append(_scene(rng, large, table, [], _CANVAS_PX * rng.uniform(0.95, 2.2)))
        else:
            share = float(np.clip(np.exp(rng.normal(np.log(0.34), 0.25)), 0.17, 0.6))
            scenes.append(_scene(rng, deck, table, hands, _CANVAS_PX * share))
        if real_hands and rng.random() < _FAULTY_SHARE:
            scenes[-1].image[:] = CameraFaults(rng, loses_data=False)(scenes[-1].image, rng.uniform(0, 60))
    return scenes


def _scene(rng: Generator, deck: list[Image], table: Image, hands: list[Image], width: float) -> Scene:
    turn: Floats = cv2.getRotationMatrix2D((128, 128), rng.choice([0, 90, rng.uniform(0, 360)]), rng.uniform(0.8, 1.8))
    turn[:, 2] -= rng.uniform(20, 60, 2)
    canvas = cv2.warpAffine(table, turn, (_CANVAS_PX, _CANVAS_PX), borderMode=cv2.BORDER_REFLECT)
    if rng.random() < 0.08:  # the card's own paper as the table: only a shadow shows the edge
        canvas[:] = np.median(deck[0][::8, ::8, :3], (0, 1)) * rng.uniform(0.85, 1.05)
    for _ in range(rng.choice([0, 0, 0, 1, 2])):
        paint.doodle(rng, canvas, tuple(rng.random(2) * _CANVAS_PX), width * rng.uniform(0.1, 0.45))
    camera, centre = tilt(rng, _CANVAS_PX, 35), _CANVAS_PX / 2 + rng.normal(0, 0.3, 2) * (_CANVAS_PX - width * 1.4) / 2
    shadow = (*rng.normal(0, 0.9, 2), rng.uniform(0.05, 0.5))
    if rng.random() < 0.08:  # a curled card under a single lamp
        shadow = (*rng.normal(0, 2.5, 2), rng.uniform(0.4, 0.85))
    scale = width / np.sqrt(np.count_nonzero(deck[0][..., 3]))
    shapes = []
    for place, angle, face in _layout(rng, centre, width):
        pose = camera @ placed(deck[face], place, angle, scale)
        shapes.append((lay(canvas, deck[face], pose, shadow, rng.uniform(0.93, 1.03)), width**2))
    skin = np.zeros(canvas.shape[:2], np.uint8)
    for _ in range(rng.choice([0, 1, 2], p=(0.55, 0.35, 0.1)) if hands else 0):
        hand, angle = hands[rng.integers(len(hands))], rng.uniform(0, 7)
        away = np.array([-np.sin(angle), np.cos(angle)]) * rng.uniform(1.6, 3.1) + rng.normal(0, 0.35, 2)
        pose = placed(hand, centre + away * width, angle, width * rng.uniform(0.017, 0.024))
        skin |= lay(canvas, hand, pose, (*rng.normal(0, 5, 2), rng.uniform(0.1, 0.45)), 1)
    boxes, masks = _uncovered(shapes, skin > 127)
    return Scene(photograph(rng, canvas, SIDE_PX), boxes, masks)


def _layout(rng: Generator, centre: Points, width: float) -> list[tuple[Points, float, int]]:
    """The place, angle and face of each card, lowest first: stray cards and stacks, then one card or a pile."""
    cards = []
    for _ in range(rng.choice([0, 1, 2, 3], p=(0.55, 0.25, 0.12, 0.08))):
        bearing, angle = rng.uniform(0, 7, 2)
        place = centre + np.array([np.cos(bearing), np.sin(bearing)]) * width * rng.uniform(0.9, 2.2)
        face = int(rng.choice([5, int(rng.integers(5))]))
        cards.append((place + rng.normal(0, 0.03 * width, 2), angle + rng.normal(0, 0.06), face))
        cards += [(place, angle, face)] * int(rng.integers(2))
    count = rng.choice([0, 1, 2, 3, 5, 8, 16], p=(0.05, 0.18, 0.18, 0.18, 0.2, 0.14, 0.07))
    spread, twist = rng.choice([0.07, 0.14, 0.22, 0.36]) * width, rng.choice([0.12, 0.5, 3, 3])
    angle = rng.choice([0, rng.uniform(0, 7), rng.uniform(0, 7)])
    for _ in range(count):
        cards.append((centre + rng.normal(0, spread, 2), angle + rng.normal(0, twist), int(rng.integers(5))))
    return cards


def _uncovered(shapes: list[tuple[Image, float]], skin: Image) -> tuple[Floats, Image]:
    above = np.zeros_like(skin)
    boxes, masks = [], []
    for alpha, whole_area in reversed(shapes):
        inside = alpha > 127
        area = np.count_nonzero(inside)
        x, y, width, height = cv2.boundingRect(inside.view(np.uint8))
        at_edge = min(x, y) == 0 or max(x + width, y + height) == _CANVAS_PX
        if (
            area > (1 - _MOST_OUTSIDE) * whole_area * at_edge
            and np.count_nonzero(inside & above) <= _MOST_UNDER_CARDS * area
            and np.count_nonzero(inside & skin) <= _MOST_UNDER_HANDS * area
        ):
            boxes.append((x, y, x + width, y + height))
            masks.append(cv2.resize(alpha, (MASK_PX, MASK_PX), interpolation=cv2.INTER_AREA))
        above |= inside
    return (
        np.array(boxes, np.float32).reshape(-1, 4) / _CANVAS_PX,
        np.array(masks, np.uint8).reshape(-1, MASK_PX, MASK_PX),
    )
