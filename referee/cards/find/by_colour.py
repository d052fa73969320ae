"""Cuts a lone card from a table by colour alone, for artwork that the finder does not take for a card."""

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Points
from referee.cards.find.log_colour import log_colour
from referee.cards.find.outline import filled, is_card_shaped, is_inside, largest_outline, opened

_SIDE_PX, _GRABCUT_PX = 256, 144
_FRAME_PX = 5  # this much of the photo's edge is taken to be table
_LEAST_CONTRAST = 0.12  # in log colour
_CONTRAST_OVER_GRAIN = 5  # times the table's median departure from its own smooth colour
_SHADOW_WEIGHT = 0.35  # darker than the table and of the same hue is more often a shadow than a card
_MOST_ELSEWHERE = 0.35  # of the shape's area; with more beside it, it is one picture of several on a cropped card
_SHARES_OF_PHOTO = (0.01, 0.93)
_LONGEST_CARD = 2.2  # times its breadth, with some foreshortening


def card_on_plain_table(image: Image) -> Points | None:
    """The outline of the one card-like shape that stands out from the table, if there is one."""
    small = _reduced(image, _SIDE_PX)
    contrast, grain = _contrast(log_colour(cv2.GaussianBlur(small, (3, 3), 0)))
    # The lowest threshold keeps a pale border; the higher ones shed shadows and vignetting.
    for harshness in (1, 1.6, 2.5, 4):
        mask = (contrast > harshness * max(_LEAST_CONTRAST, _CONTRAST_OVER_GRAIN * grain)).view(np.uint8)
        outline = largest_outline(mask)
        if outline is not None and _is_card_like(outline, small) and _is_alone(outline, mask):
            return _enlarged(cv2.approxPolyDP(outline, 0.7, True)[:, 0], small, image)
    return None


def card_on_any_table(image: Image) -> Points | None:
    """Slower and rougher: whatever card-like shape has other colours than the photo's margin."""
    small = _reduced(image, _GRABCUT_PX)
    height, width = small.shape[:2]
    labels = np.full((height, width), cv2.GC_BGD, np.uint8)
    labels[_FRAME_PX:-_FRAME_PX, _FRAME_PX:-_FRAME_PX] = cv2.GC_PR_BGD
    cv2.circle(labels, (width // 2, height // 2), min(height, width) // 4, (cv2.GC_PR_FGD,), -1)
    cv2.setRNGSeed(0)  # the same photo must give the same cut
    cv2.grabCut(small, labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 4, cv2.GC_INIT_WITH_MASK)
    outline = largest_outline(cv2.morphologyEx(labels & 1, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)) > 0)
    if outline is not None:  # sheds whatever of the table's pattern clings to the card
        outline = opened(outline, height, width, 7)
    if outline is None or not _is_card_like(outline, small) or not is_foreign(small, outline):
        return None
    return _enlarged(outline, small, image)


def is_foreign(image: Image, outline: Points) -> bool:
    """Whether much of the shape has colours that are rare around it. One square of a checked cloth has not."""
    inside = filled(outline, *image.shape[:2]).view(np.uint8)
    here, around = (cv2.calcHist([image], [0, 1, 2], mask, [8] * 3, [0, 256] * 3) for mask in (inside, 1 - inside))
    return bool(here[here / here.sum() > 8 * around / around.sum()].sum() > 0.4 * here.sum())


def _contrast(colours: Floats) -> tuple[Floats, float]:
    """How far each pixel is from the table, whose colour may vary smoothly, and how far the table's own are."""
    height, width = colours.shape[:2]
    x, y = np.meshgrid(np.linspace(-1, 1, width, dtype=np.float32), np.linspace(-1, 1, height, dtype=np.float32))
    light = np.stack([np.ones_like(x), x, y, x * x + y * y, x * y]).reshape(5, -1)
    planes = np.stack(cv2.split(colours)).reshape(3, -1)
    inner = np.zeros((height - 2 * _FRAME_PX, width - 2 * _FRAME_PX), bool)
    table = frame = np.pad(inner, _FRAME_PX, constant_values=True).ravel()
    for _ in range(3):
        terms = light * (table / np.float32(table.sum()))
        amounts = np.linalg.solve(terms @ light.T + np.diag([0, 1, 1, 1, 1]) * 1e-3, terms @ planes.T)
        difference = planes - amounts.T.astype(np.float32) @ light
        lightness = difference.mean(0)
        contrast = np.sqrt(
            ((difference - lightness) ** 2).sum(0) + np.maximum(lightness, -_SHADOW_WEIGHT * lightness) ** 2
        )
        grain = float(np.median(contrast[frame]))
        table = contrast <= max(3 * grain, 0.03)
    return contrast.reshape(height, width), grain


def _reduced(image: Image, side_px: int) -> Image:
    scale = side_px / max(image.shape[:2])
    size = [max(4 * _FRAME_PX, round(side * scale)) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _enlarged(outline: Points, small: Image, image: Image) -> Points:
    return np.asarray((outline + 0.5) * image.shape[1::-1] / small.shape[1::-1] - 0.5, np.float32)


def _is_card_like(outline: Points, small: Image) -> bool:
    height, width = small.shape[:2]
    is_sized = _SHARES_OF_PHOTO[0] < cv2.contourArea(outline) / (width * height) < _SHARES_OF_PHOTO[1]
    return is_sized and is_card_shaped(outline, _LONGEST_CARD) and is_inside(outline, height, width)


def _is_alone(outline: Points, mask: Image) -> bool:
    inside = filled(outline, *mask.shape)
    return bool(np.count_nonzero(mask[~inside]) < _MOST_ELSEWHERE * np.count_nonzero(inside))
