"""Scores the arm network on photographed hands, laid as they are on new tables."""

from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from referee.base.arrays import Floats, Image
from referee.training.common import paint
from referee.training.common.hand_photos import HandPhoto, read_hand_photos, upright
from referee.training.common.hand_sprites import HAND_PX, PALM_PX
from referee.training.common.tables import random_table
from referee.vision.closeup.maps import MAP_PX, SIDE_PX, SPAN_WIDTHS, Layer
from referee.vision.closeup.shots import ArmNetwork

_SEED = 90_000  # no training scene's
_LARGER = 3  # a scene is drawn this many times larger, and then reduced


def report(hands: Path, tables: int, model: Path | None) -> None:
    """A photo's name starts with its group, as in dark-01.jpg."""
    rng, network, overlaps = np.random.default_rng(_SEED), ArmNetwork(model), defaultdict[str, list[float]](list)
    grounds = [random_table(rng, _LARGER * SIDE_PX) for _ in range(tables)]
    for photo in read_hand_photos(hands):
        for ground in grounds:
            picture, table, cover = _laid(rng, photo, ground)
            found = network.maps(picture, table)[Layer.ARM] > 0
            overlaps[photo.name.rpartition("-")[0]].append(np.sum(found & cover) / np.sum(found | cover))
    print("| Hands | Pictures | Mean overlap | Overlap of 0.8 or more |\n|---|---|---|---|")
    for group, each in overlaps.items():
        print(f"| {group} | {len(each)} | {np.mean(each):.3f} | {np.mean(np.array(each) >= 0.8):.1%} |")


def _laid(rng: Generator, photo: HandPhoto, ground: Image) -> tuple[Image, Image, Floats]:
    """The picture, the bare table and where the arm is."""
    cover, colours, _ = upright(photo)
    side = len(ground)
    move = cv2.getRotationMatrix2D(PALM_PX, rng.uniform(0, 360), side / SPAN_WIDTHS * rng.uniform(1.9, 2.8) / HAND_PX)
    move[:, 2] += side / 2 - np.array(PALM_PX) + rng.normal(0, side / 20, 2)
    planes = np.dstack([colours * photo.skin, cover]).astype(np.float32)
    arm = cv2.warpAffine(planes, move, (side, side), borderMode=cv2.BORDER_REPLICATE)
    shadow = cv2.blur(np.roll(arm[..., 3], rng.integers(-12, 13, 2), (0, 1)), (15, 15))[..., None]
    picture = ground * (1 - 0.35 * shadow) * (1 - arm[..., 3:]) + arm[..., :3] * arm[..., 3:]
    light = rng.uniform(0.45, 1.05)
    now, before = (
        paint.to_image(_reduced(each.astype(np.float32), SIDE_PX) * light + rng.normal(0, 2, (SIDE_PX, SIDE_PX, 1)))
        for each in (picture, ground)
    )
    return now, before, _reduced(arm[..., 3], MAP_PX) > 0.5


def _reduced(picture: Floats, side_px: int) -> Floats:
    return cv2.resize(picture, (side_px, side_px), interpolation=cv2.INTER_AREA)
