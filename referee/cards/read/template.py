"""A card's picture, prepared for aligning with what the camera sees."""

from functools import cached_property

import cv2
import numpy as np

from referee.base.arrays import Floats
from referee.cards.find.outline import filled, moved, placement
from referee.cards.read.colour import greyed, is_grey
from referee.cards.read.cutout import CENTRE, TO_PIXELS, WIDTH_PX, Cutout
from referee.cards.read.patch import FINE_PX, MIDDLE_PX, Patch
from referee.cards.read.strokes import Strokes

_RIM_WIDTHS = 0.035  # this much of the edge is left out: outlines are inexact, and what lies beyond them changes
_SOLVING_PIXELS = 800

# The rows of a basis. A view of the card is close to a weighted sum of them.
LIGHTNESS, COLOUR, BLUR = 0, 1, 2
MOTION = slice(3, 11)  # the eight ways in which a homography can change
LIGHT = slice(11, 19)  # a colour cast, and lightness that varies smoothly over the card


class Grid:
    """The card at one resolution. Arrays of `values` hold its pixels in the order of `inside`, a colour at a time."""

    def __init__(self, patch: Patch, outline: Floats, px: int) -> None:
        self.px = px
        level, to_level = patch.level(px)[..., :3], patch.to_level(px)
        mask = filled(moved(outline, to_level), *level.shape[:2]).view(np.uint8)
        left, top, width, height = cv2.boundingRect(mask)
        box = np.s_[top : top + height, left : left + width]
        depth = cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[box]
        self.size = (width, height)
        self.to_card = np.linalg.inv(to_level) @ placement((left, top), 1)
        kept = depth > min(_RIM_WIDTHS * px + 1, depth.max() / 2)
        self.inside = np.flatnonzero(kept)

        x, y = moved(np.argwhere(kept)[:, ::-1], self.to_card).T
        colours = self.values(level[box])
        colours -= colours.mean(1, keepdims=True)
        across = self.values(cv2.Sobel(level, -1, 1, 0, ksize=1, scale=px / 2)[box])
        down = self.values(cv2.Sobel(level, -1, 0, 1, ksize=1, scale=px / 2)[box])
        outward = across * x + down * y
        lightness, red, yellow = np.eye(3, dtype=np.float32)[:, :, None] * np.ones_like(x)
        basis = [colours * lightness, colours * (red + yellow)]
        basis += [self.values((cv2.GaussianBlur(level, (0, 0), 1.3) - level)[box])]
        basis += [across * x, across * y, across, down * x, down * y, down, -outward * x, -outward * y]
        basis += [red, yellow, *(lightness * term for term in (1, x, y, x * x, x * y, y * y))]
        rows = np.array(basis, np.float32)
        self.basis = rows.reshape(len(basis), -1)
        # The pose and the light have few unknowns, and are solved for on a sample of the pixels.
        self.stride = max(1, len(self.inside) // _SOLVING_PIXELS) | 1
        self.sample = rows[..., :: self.stride].copy()
        self.colourfulness = float((colours[1:] ** 2).sum() / ((colours**2).sum() + 1e-9))  # hue's share of the print

    def values(self, picture: Floats) -> Floats:
        """The card's pixels of a picture of this grid's size, as channels x pixels."""
        return np.ascontiguousarray(picture.reshape(-1, picture.shape[2]).take(self.inside, 0).T)


class Template:
    """A cut-out with its grids, each made when first needed. One that `is_tinted` has only its camera's hue."""

    def __init__(self, cutout: Cutout, is_tinted: bool = False) -> None:
        self.cutout = cutout
        self._is_tinted = is_tinted

    @cached_property
    def is_grey(self) -> bool:
        return self._is_tinted or is_grey(self.cutout.image, moved(self.cutout.outline * 0.9, TO_PIXELS))

    @cached_property
    def grey(self) -> "Template":
        return Template(Cutout(greyed(self.cutout.image), self.cutout.outline))

    @cached_property
    def patch(self) -> Patch:
        return Patch(self.cutout.image, CENTRE, WIDTH_PX, 1)

    @cached_property
    def middle(self) -> Grid:
        return Grid(self.patch, self.cutout.outline, MIDDLE_PX)

    @cached_property
    def fine(self) -> Grid:
        return Grid(self.patch, self.cutout.outline, FINE_PX)

    @cached_property
    def strokes(self) -> Strokes:
        return Strokes(self.cutout.image, TO_PIXELS, self.cutout.outline)
