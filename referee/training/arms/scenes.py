"""Flat composites of tables, cards and arms, with exact labels: what the arm network learns from."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from referee.base.arrays import Floats, Image
from referee.training.arms.layers import GRID, Kit, Limb, arm, blurred, card, head, lay, lay_card, unit
from referee.training.common import paint
from referee.training.common.camera_faults import CameraFaults
from referee.training.common.paint import skin
from referee.vision.closeup.maps import MAP_PX, SIDE_PX, SPAN_WIDTHS

MAX_ARMS = 9
FACTS = 8  # of each arm: flat, over, under, left, its direction (2) and its palm (2)
IGNORED = -1.0
_NEIGHBOUR_SHARE = 0.4  # one player's left arm and the next one's right come in nearly side by side
_MIN_GAP_RAD = 0.03
# Overlaps, as shares of a squared hand length. Between the two, the label is left open.
_NO_OVERLAP, _CLEAR_OVERLAP = 0.003, 0.02
_CENTRE = np.full(2, (SIDE_PX - 1) / 2)


@dataclass(frozen=True, eq=False)
class Scene:
    pictures: Image  # the picture and the table, side by side in six channels
    planes: Image  # at the maps' size: arm, card and hand cover, and which arm is on top (0 for none)
    facts: Floats  # one row an arm, after an empty one


def random_scene(rng: Generator, kit: Kit) -> Scene:
    width = SIDE_PX / SPAN_WIDTHS * float(np.exp(rng.uniform(np.log(0.78), np.log(1.4))))
    deck = kit.decks[rng.integers(len(kit.decks))]
    picture, table = _still_life(rng, kit, deck, width)
    waiting = _waiting_limbs(rng, kit, width)
    limbs = waiting + _limbs(rng, kit, width)
    owner, hand = np.zeros((2, SIDE_PX, SIDE_PX), np.uint8)
    cover = np.zeros((SIDE_PX, SIDE_PX), np.float32)
    light, strength = rng.normal(0, 0.22 * width, 2), rng.uniform(0, 0.6)
    if rng.random() < 0.2:  # tossed
        tossed = card(rng, deck, _CENTRE + rng.normal(0, width, 2), width, tilted=True)
        lay(picture, blurred(tossed, rng.normal(0, 0.4 * width, 2)), is_card=True)
    for index, limb in enumerate(limbs, 1):
        _cast_shadow(rng, picture, limb, light, strength, width)
        held, above = _held_card(rng, deck, limb, width)
        if held is not None and not above:
            lay(picture, held, is_card=True)
            cover *= 1 - held[..., 3]
        lay(picture, limb.layer)
        if limb in waiting and rng.random() < 0.7:  # it has lain there so long that it is remembered with the table
            lay(table, np.roll(limb.layer, rng.integers(-2, 3, 2) * (rng.random() < 0.5), (0, 1)))
        cover += limb.layer[..., 3] * (1 - cover)
        seen = limb.layer[..., 3] > 0.4
        owner[seen], hand[seen] = index, limb.hand[seen] * np.uint8(255)
        if held is not None and above:
            lay(picture, held, is_card=True)
            cover *= 1 - held[..., 3]
    _augment_reference(rng, kit, table, picture, limbs, width)
    pictures = _photograph(rng, kit, picture[..., :3], table[..., :3])
    soft = np.dstack([cover, picture[..., 3]])
    if rng.random() < 0.15:  # the pile is near the edge of the camera's picture
        outside = np.rot90(GRID[0] < rng.uniform(2, 38), int(rng.integers(4)))
        pictures[outside], soft[outside] = 0, 0
    small = cv2.resize(soft, (MAP_PX, MAP_PX), interpolation=cv2.INTER_AREA)
    hard = np.dstack([hand, owner]).reshape(MAP_PX, 2, MAP_PX, 2, 2).max(axis=(1, 3))
    hard[small[..., 0] < 0.4] = 0
    return Scene(pictures, np.dstack([paint.to_image(small * 255), hard]), _facts(limbs))


def _still_life(rng: Generator, kit: Kit, deck: list[Image], width: float) -> tuple[Floats, Floats]:
    """The table now and earlier. The fourth plane says where cards lie."""
    picture = np.zeros((SIDE_PX, SIDE_PX, 4), np.float32)
    picture[..., :3] = kit.texture(rng) * (rng.uniform(0.03, 0.3) if rng.random() < 0.08 else 1)
    if rng.random() < 0.15:  # wood can be the very colour of a hand
        grey = picture[..., :3].mean(axis=2, keepdims=True)
        picture[..., :3] = grey / (grey.mean() + 1) * skin(rng) * rng.uniform((0.5, 0.8, 0.9), 1.1)
    for _ in range(rng.integers(4)):
        lay_card(rng, picture, deck[-1], _CENTRE + unit(rng.uniform(0, 7)) * rng.uniform(1.4, 3.4) * width, width)
    bare, spread = picture.copy(), rng.uniform(0.03, 0.35) * width
    centre = _CENTRE + rng.normal(0, 0.25 * width, 2)

    def pile(onto: Floats, cards: int) -> Floats:
        for _ in range(cards):
            lay_card(rng, onto, deck[rng.integers(len(deck))], centre + rng.normal(0, spread, 2), width)
        return onto

    table = pile(picture, int(rng.integers(6))).copy()
    change = rng.random()
    if change < 0.45:
        pile(picture, 1)
    elif change < 0.65:  # scattered, dragged or taken
        centre += rng.normal(0, 0.5 * width, 2)
        picture = pile(bare, int(rng.integers(5)))
    return picture, table


def _waiting_limbs(rng: Generator, kit: Kit, width: float) -> list[Limb]:
    """Hands that rest round the pile, on their stacks or ready to slap."""
    limbs = []
    for turn in rng.uniform(0, 7) + rng.permutation(7)[: rng.choice(4, p=(0.42, 0.3, 0.18, 0.1))] * 0.9:
        palm = _CENTRE + unit(turn + rng.normal(0, 0.2)) * rng.uniform(1.5, 3.4) * width
        limbs.append(arm(rng, kit, rng.random() < 0.6, palm, turn, width * rng.uniform(1.7, 3), skin(rng), np.zeros(2)))
    return limbs


def _limbs(rng: Generator, kit: Kit, width: float) -> list[Limb]:
    """From the lowest up."""
    count = int(rng.choice(6, p=(0.07, 0.27, 0.39, 0.19, 0.06, 0.02)))
    in_heap = rng.random() < (0.75 if count > 1 else 0.3)
    turns: list[float] = []
    while len(turns) < count:
        turn = rng.uniform(0, 2 * np.pi)
        if turns and rng.random() < _NEIGHBOUR_SHARE:
            turn = turns[rng.integers(len(turns))] + rng.normal(0, 0.35)
        if all(abs((turn - other + np.pi) % (2 * np.pi) - np.pi) > _MIN_GAP_RAD for other in turns):
            turns.append(turn)
    family, alike = skin(rng), rng.random() < 0.5
    size = width * (rng.uniform(1.7, 2.8) if rng.random() < 0.85 else rng.uniform(2.8, 3.8))
    limbs = []
    for turn in turns:
        down = in_heap and rng.random() < 0.85
        reach = rng.uniform(-0.1, 0.5) if down else rng.uniform(0.2, 3.2)
        palm = _CENTRE + (unit(turn) * reach + rng.normal(0, 0.28 if down else 0.45, 2)) * width
        moving = rng.random() < (0.22 if down else 0.45)
        smear = unit(turn + rng.normal(0, 0.3)) * width * min(rng.exponential(0.45), 1.6) * moving
        tone = family * rng.uniform(0.94, 1.06) if alike else skin(rng)
        length = min(size * rng.uniform(0.82, 1.2), 100)
        limbs.append(arm(rng, kit, rng.random() < (0.85 if down else 0.3), palm, turn, length, tone, smear))
    if rng.random() < 0.05:
        limbs.append(head(rng, kit, width))
    return limbs


def _cast_shadow(rng: Generator, picture: Floats, limb: Limb, light: Floats, strength: float, width: float) -> None:
    alpha, height = limb.layer[..., 3], rng.uniform(0.15, 1) if rng.random() < 0.7 else rng.uniform(1, 3)
    move = np.array([[1, 0, light[0] * height], [0, 1, light[1] * height]])
    far = cv2.warpAffine(alpha, move, alpha.shape, borderMode=cv2.BORDER_REPLICATE)
    shade = 1 - strength * cv2.blur(far, (1 + 2 * int(rng.uniform(0, 0.22) * width * height),) * 2)
    if rng.random() < 0.5:
        shade *= 1 - rng.uniform(0, 0.4) * cv2.blur(alpha, (int(rng.choice([3, 5, 7])),) * 2)
    picture *= cv2.merge([shade, shade, shade, np.ones_like(shade)])


def _held_card(rng: Generator, deck: list[Image], limb: Limb, width: float) -> tuple[Floats | None, bool]:
    if limb.flat or limb.tip is None or rng.random() < 0.55:
        return None, False
    in_palm = rng.random() < 0.2
    place = limb.palm * 0.6 + limb.tip * 0.4 if in_palm else limb.tip - limb.direction * rng.uniform(0, 0.45) * width
    held = card(rng, deck, place, width * rng.uniform(1, 1.2), tilted=rng.random() < 0.5)
    return blurred(held, limb.smear), in_palm or rng.random() < 0.1


def _augment_reference(
    rng: Generator, kit: Kit, table: Floats, picture: Floats, limbs: list[Limb], width: float
) -> None:
    """In play the table is only remembered, and the memory can be wrong."""
    fault = rng.random()
    if fault < 0.07:
        table[:] = picture
    elif fault < 0.1:
        table[..., :3] = kit.texture(rng)
    elif fault < 0.17:
        move = cv2.getRotationMatrix2D(tuple(_CENTRE), rng.normal(0, 2), 1)
        move[:, 2] = move[:, 2] + rng.normal(0, 0.25 * width, 2)
        table[:] = cv2.warpAffine(table, move, (SIDE_PX, SIDE_PX), borderMode=cv2.BORDER_REFLECT)
    elif fault < 0.23 and limbs:
        lay(table, np.roll(limbs[0].layer, rng.integers(-4, 5, 2), (0, 1)))
    elif fault < 0.36:
        turn = rng.uniform(0, 7)
        palm = _CENTRE + unit(turn) * rng.uniform(0, 3) * width
        lay(table, arm(rng, kit, rng.random() < 0.5, palm, turn, 2.2 * width, skin(rng), np.zeros(2)).layer)
    elif fault < 0.55:  # a shadow that was taken for the table
        table[..., :3] *= 1 - np.clip(kit.blotch(rng) - 0.5, 0, 1)[..., None] * rng.uniform(0.1, 0.5)


def _photograph(rng: Generator, kit: Kit, picture: Floats, table: Floats) -> Image:
    light = 1 + kit.blotch(rng) * rng.uniform(0, 0.15)
    gain = np.exp(rng.normal(0, 0.22 if rng.random() < 0.25 else 0.06, 3))
    gain *= rng.uniform(0.75, 1.2) if rng.random() < 0.8 else rng.uniform(0.25, 0.75)
    gain *= np.clip(np.sqrt(115 / max(picture[::4, ::4].mean(), 1)), 0.75, 1.4)  # the camera sets its own exposure
    drift = np.exp(rng.normal(0, 0.35 if rng.random() < 0.1 else 0.03))
    glare = np.clip(kit.blotch(rng) - 1, 0, 1)[..., None] * rng.uniform(0, 90) if rng.random() < 0.2 else 0
    grain, camera, shots = rng.uniform(0, 1) ** 2 * 4, CameraFaults(rng, loses_data=False), []
    for shot, exposure in ((picture, 1), (table, drift)):
        lit = cv2.transform((shot * light[..., None] + glare).astype(np.float32), np.diag(gain * exposure))
        shots.append(camera(paint.to_image(lit + kit.grain(rng) * grain), rng.uniform(0, 60)))
    return np.dstack(shots)


def _facts(limbs: list[Limb]) -> Floats:
    facts = np.zeros((MAX_ARMS + 1, FACTS), np.float32)
    solid = [limb.layer[..., 3] > 0.5 for limb in limbs]

    def crossing(index: int, others: range) -> float:
        areas = [np.count_nonzero(solid[index] & solid[other]) for other in others if limbs[other].tip is not None]
        share = max(areas, default=0) / limbs[index].length_px ** 2
        return 1.0 if share > _CLEAR_OVERLAP else 0.0 if share < _NO_OVERLAP else IGNORED

    for index, limb in enumerate(limbs):
        over, under = crossing(index, range(index)), crossing(index, range(index + 1, len(limbs)))
        row = (limb.flat, over, under, limb.left) if limb.tip is not None else (IGNORED,) * 4
        facts[index + 1] = (*row, *limb.direction, *((limb.palm - _CENTRE) / SIDE_PX * SPAN_WIDTHS))
    return facts
