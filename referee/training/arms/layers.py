"""The parts of an arm scene, each a layer of premultiplied colour with its cover in a fourth plane."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from referee.base.arrays import Floats, Image, Mask
from referee.training.common import paint, photos
from referee.training.common.art import random_deck
from referee.training.common.hand_sprites import Sprite
from referee.training.common.tables import random_table
from referee.vision.closeup.maps import SIDE_PX

GRID = np.mgrid[:SIDE_PX, :SIDE_PX][::-1].astype(np.float32)
_SIZE = (SIDE_PX, SIDE_PX)
_SPRITE_PALM, _SPRITE_HAND_PX = np.array([128.0, 128.0]), 150
_SHRINKS = (0.3, 0.45, 0.7)  # sprites are kept at several sizes, so that none is sampled coarsely enough to alias


@dataclass(frozen=True, eq=False)
class Limb:
    layer: Floats
    hand: Mask
    flat: bool
    left: bool
    palm: Floats
    tip: Floats | None  # None for a head
    direction: Floats
    length_px: float
    smear: Floats


class Kit:
    """Everything that is slow to draw, drawn once."""

    def __init__(self, rng: Generator, sprites: Sequence[Sprite], tables: int, decks: int) -> None:
        self.decks = [[*faces, back] for faces, back in (random_deck(rng, 5, size_px=96) for _ in range(decks))]
        self.decks[::6] = [[photos.with_photo(rng, face) for face in deck] for deck in self.decks[::6]]
        self.decks = [[_shrunk(face, 0.42) for face in deck] for deck in self.decks]
        self._tables = [random_table(rng, 176) if n % 6 else photos.photo(rng, 176, 176) for n in range(tables)]
        self._blotches = [paint.noise(rng, *_SIZE, *[int(rng.integers(2, 7))] * 2)[..., 0] for _ in range(300)]
        self._grain = rng.normal(0, 1, (2 * SIDE_PX, 2 * SIDE_PX, 3)).astype(np.float32)
        self.hands: dict[bool, list[tuple[Sprite, list[Image]]]] = {True: [], False: []}
        for sprite in sprites:
            planes = np.dstack([sprite.alpha, paint.to_image(sprite.shade * (sprite.alpha[..., None] / 255))])
            self.hands[sprite.posture == "flat"].append((sprite, [_shrunk(planes, by) for by in _SHRINKS]))

    def texture(self, rng: Generator) -> Floats:
        move = cv2.getRotationMatrix2D((88, 88), rng.uniform(0, 360) * (rng.random() < 0.6), rng.uniform(0.8, 1.5))
        move[:, 2] = move[:, 2] - rng.uniform(16, 48, 2)
        table = self._tables[rng.integers(len(self._tables))]
        return cv2.warpAffine(table, move, _SIZE, borderMode=cv2.BORDER_REFLECT).astype(np.float32)

    def blotch(self, rng: Generator) -> Floats:
        return self._blotches[rng.integers(len(self._blotches))]

    def grain(self, rng: Generator) -> Floats:
        x, y = rng.integers(SIDE_PX, size=2)
        return self._grain[y : y + SIDE_PX, x : x + SIDE_PX]

    def mottle(self, rng: Generator, cells: int) -> Floats:
        return cv2.resize(np.ascontiguousarray(self.grain(rng)[:cells, :cells, 0]), _SIZE)


def unit(turn: float) -> Floats:
    return np.array([np.cos(turn), np.sin(turn)])


def lay(picture: Floats, layer: Floats, is_card: bool = False) -> None:
    """Draws a layer on a picture whose fourth plane says where cards show."""
    alpha = layer[..., 3]
    picture *= cv2.merge([1 - alpha] * 4)
    picture += layer
    if not is_card:
        picture[..., 3] -= alpha


def blurred(layer: Floats, smear: Floats) -> Floats:
    """Eight exposures along the smear, made by doubling."""
    if np.hypot(*smear) < 1:
        return layer
    for share in (0.5, 0.25, 0.125):
        ends = [np.column_stack([np.eye(2), smear * share * side]) for side in (-0.5, 0.5)]
        first, second = (cv2.warpAffine(layer, end, _SIZE, borderMode=cv2.BORDER_REPLICATE) for end in ends)
        layer = cv2.addWeighted(first, 0.5, second, 0.5, 0)
    return layer


def card(rng: Generator, deck: list[Image], centre: Floats, width: float, tilted: bool) -> Floats:
    face = deck[rng.integers(len(deck))]
    return _card_layer(rng, face, centre, width, rng.uniform(0.25, 1) if tilted else 1, _SIZE)


def lay_card(rng: Generator, picture: Floats, face: Image, centre: Floats, width: float) -> None:
    low, high = np.clip([centre - width, centre + width], 0, SIDE_PX).astype(int)
    if min(high - low) > 1:
        layer = _card_layer(rng, face, centre - low, width, rng.uniform(0.88, 1), tuple((high - low).tolist()))
        lay(picture[low[1] : high[1], low[0] : high[0]], layer, is_card=True)


def arm(
    rng: Generator, kit: Kit, flat: bool, palm: Floats, turn: float, length_px: float, tone: Floats, smear: Floats
) -> Limb:
    sprite, sizes = kit.hands[flat][rng.integers(len(kit.hands[flat]))]
    scale, along = length_px / _SPRITE_HAND_PX, unit(turn)
    mirrored = rng.random() < 0.5
    across = np.array([along[1], -along[0]]) * (-1 if mirrored else 1) * rng.uniform(0.78, 1.25)
    place = np.column_stack([across, along]) * scale
    level = min(int(np.searchsorted(_SHRINKS, scale * 1.1)), len(_SHRINKS) - 1)
    move = np.column_stack([place / _SHRINKS[level], palm - place @ _SPRITE_PALM])
    planes = cv2.warpAffine(sizes[level], move, _SIZE, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
    alpha = planes[..., 0] / 255
    shade = (planes[..., 2] / (128 * alpha + 1)) ** np.float32(rng.uniform(0.15, 1.6))
    hues = [(planes[..., channel] + 8) / (planes[..., 2] + 8) for channel in (1, 2, 3)]  # a photograph's own
    shade *= 1 + kit.mottle(rng, int(rng.integers(8, 70))) * np.float32(rng.uniform(0, 0.1))
    if rng.random() < 0.4:  # creases, veins and hair
        shade *= 1 + kit.mottle(rng, SIDE_PX) * np.float32(rng.uniform(0, 0.12))
    # Real skin is redder in shadow and paler where it shines.
    warmth = (shade - 1) * np.float32(rng.uniform(0, 0.35)) + kit.blotch(rng) * np.float32(rng.uniform(0, 0.06))
    channels = zip(tone, hues, (1, 0.7, 0), strict=True)
    colour = cv2.merge([shade * hue * (1 + warmth * by) * float(value) for value, hue, by in channels])
    up_arm = (GRID[0] - float(palm[0])) * float(along[0]) + (GRID[1] - float(palm[1])) * float(along[1])
    up_arm -= (sprite.wrist_y - _SPRITE_PALM[1]) * scale
    if rng.random() < 0.3:  # a thin forearm
        thin = cv2.erode(alpha, np.ones((1 + 2 * int(rng.uniform(0.02, 0.06) * length_px),) * 2, np.uint8))
        alpha = alpha + (thin - alpha) * np.clip(up_arm / (0.2 * length_px) + 0.5, 0, 1)
    if rng.random() < 0.15:  # a watch or a bracelet
        colour[np.abs(up_arm - 0.1 * length_px) < rng.uniform(0.02, 0.08) * length_px] = paint.colour(rng)
    if rng.random() < 0.55:
        sleeve = up_arm > length_px * (rng.uniform(-0.08, 0.2) if rng.random() < 0.6 else rng.uniform(0.2, 1.2))
        loose = cv2.dilate(alpha, np.ones((1 + 2 * int(rng.random() ** 2 * 0.13 * length_px),) * 2, np.uint8))
        cloth = kit.texture(rng) if rng.random() < 0.45 else np.array(paint.colour(rng), np.float32)
        folds = np.where(alpha > 0.5, shade, 0.7) * (
            1 + kit.mottle(rng, int(rng.integers(8, 40))) * rng.uniform(0, 0.25)
        )
        alpha, colour = np.where(sleeve, loose, alpha), np.where(sleeve[..., None], cloth * folds[..., None], colour)
    layer = np.dstack([colour * alpha[..., None], alpha]).astype(np.float32)
    tip = palm + place @ (np.asarray(sprite.tips)[:3].mean(axis=0) - _SPRITE_PALM)
    return Limb(blurred(layer, smear), up_arm < 0, flat, sprite.left != mirrored, palm, tip, along, length_px, smear)


def head(rng: Generator, kit: Kit, width: float) -> Limb:
    """Somebody leaning over the table."""
    along, radius = unit(rng.uniform(0, 7)), rng.uniform(1.2, 2.8) * width
    centre = SIDE_PX / 2 + along * rng.uniform(0.3, 1.6) * radius
    x, y = GRID[0] - centre[0], GRID[1] - centre[1]
    depth = 1 - np.hypot(x, y) / radius + kit.mottle(rng, 14) * rng.uniform(0, 0.05)
    body = (x * along[0] + y * along[1] > 0.8 * radius) & (np.abs(x * along[1] - y * along[0]) < 2 * radius)
    hair = (np.clip(depth, 0, 0.5) + 0.6 + kit.mottle(rng, 60) * rng.uniform(0, 0.2))[..., None] * paint.skin(rng)
    crown = np.clip(depth * radius / rng.uniform(1, 4), 0, 1)[..., None]
    shirt = body[..., None] * (1 - crown)
    layer = np.dstack([hair * rng.uniform(0.2, 0.9) * crown + kit.texture(rng) * shirt, crown + shirt])
    return Limb(layer.astype(np.float32), np.zeros(_SIZE, bool), False, False, centre, None, along, radius, np.zeros(2))


def _card_layer(
    rng: Generator, face: Image, centre: Floats, width: float, squash: float, size: tuple[int, ...]
) -> Floats:
    (cos, sin), scale = unit(rng.uniform(0, 7)), width / np.sqrt(face.shape[0] * face.shape[1] * 0.9)
    place = np.array([[cos * squash, -sin], [sin * squash, cos]]) * scale
    move = np.column_stack([place, centre - place @ np.array(face.shape[1::-1]) / 2])
    layer = cv2.warpAffine(face, move, size).astype(np.float32)
    alpha = layer[..., 3] / 255
    lit = alpha * np.float32(rng.uniform(0.85, 1.03))
    if rng.random() < 0.2:  # a bent card is darker on one side
        lit *= np.linspace(1, rng.uniform(0.55, 1), size[0], dtype=np.float32)
    return np.asarray(layer * cv2.merge([lit, lit, lit, np.full_like(lit, 1 / 255)]))


def _shrunk(image: Image, by: float) -> Image:
    return cv2.resize(image, None, fx=by, fy=by, interpolation=cv2.INTER_AREA)
