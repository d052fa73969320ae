"""One face aligned with a card, and what the places where they differ say."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from referee.base.arrays import Floats
from referee.cards.read.fit import Fit
from referee.cards.read.patch import Patch
from referee.cards.read.strokes import STROKE_PX, Clash
from referee.cards.read.template import Template

_INTRUDER = 0.45  # a mismatch this strong that reaches in from the edge is a finger or another card, not print
# A difference that peaks nearer than this to the edge of what is compared comes from an inexact outline or a fingertip.
_PRINT_DEPTH_WIDTHS, _SHAPE_DEPTH_WIDTHS = 0.07, 0.1
_BOLD_DEPTH_WIDTHS, _ARM_GAP_WIDTHS = 0.02, 0.15
LEAST_MISPRINT = 0.26  # a small digit gives 0.3 or more, and the same print seldom 0.2
_ONE_CARD_WIDTHS, _EDGE_PX = 0.15, 4  # centres this near are one card's; how far a stray bit of table is felt
_COLOUR_ONLY_WEIGHT = 3  # between faces with the same strokes, colour is all there is
_DECISIVE = 0.45  # no fault in a picture gives a lead this large
_TELLING_WEIGHT = 1.5  # one small place has less noise than a whole card, so a smaller lead there will do
_SHAPE_WEIGHT = 0.7  # glare can hide a shape, but cannot make strokes clash, so a lead in shapes counts for less


@dataclass(eq=False)
class Face:
    """One artwork. `seen_here` is the same card as this table's camera shows it, in the same coordinates."""

    label: str
    template: Template
    seen_here: Template | None = None


@dataclass(eq=False)
class Match:
    """`template` is whichever of the face's pictures was aligned."""

    face: Face
    template: Template
    patch: Patch
    fit: Fit

    @cached_property
    def clash(self) -> Clash:
        return self.template.strokes.clash(self.patch, self.fit.pose)

    @cached_property
    def misprint(self) -> float:
        """How clearly some place on the card is printed differently, such as with another digit."""
        return _printed_peak(self.clash, self.clash.seen * self._unobstructed) - self.clash.usual

    @property
    def stray_shape(self) -> float:
        """How clearly one picture has a shape, away from the edge, where the other has none."""
        return _inner_peak(self.fit.mismatch - self._intrusion, self.fit.seen, _SHAPE_DEPTH_WIDTHS * self.fit.grid.px)

    def differs_anywhere(self, amount: float) -> bool:
        """By this much, in any way."""
        return bool(self.fit.mismatch.max() >= amount or self.clash.amount.max() >= amount)

    def lead_over(self, other: "Match") -> float:
        """How clearly some place fits this face and not the other, less the same the other way."""
        # Two faces that claim one card share its edge, and differ there only by how their photos were cut.
        one_card = np.hypot(*(self.fit.pose - other.fit.pose)[:2, 2]) < _ONE_CARD_WIDTHS
        ours, theirs = ((m.clash.amount, m.clash.seen * m._unobstructed, m.clash.to_patch) for m in (self, other))
        shapes = _lead(
            *((m.fit.mismatch, m._within if one_card else m.fit.seen, m.fit.to_patch) for m in (self, other))
        )
        tints = max(0, other.fit.tint - 2 * self.fit.tint) - max(0, self.fit.tint - 2 * other.fit.tint)
        lead = _lead(ours, theirs) + _SHAPE_WEIGHT * shapes + tints
        if abs(lead) > _DECISIVE:
            return lead
        if (telling := self._telling_place(other)) is None:
            return lead + _COLOUR_ONLY_WEIGHT * tints
        # The two differ by a digit or the like. Faults elsewhere in either picture must not decide.
        return _TELLING_WEIGHT * _lead((ours[0], ours[1] * telling, ours[2]), theirs)

    @cached_property
    def _within(self) -> Floats:
        """What can be seen, less the edge."""
        return cv2.erode(self.fit.seen, np.ones((3, 3), np.uint8), iterations=_EDGE_PX, borderValue=0)

    def _telling_place(self, other: "Match") -> Floats | None:
        """On the clash's pixels, 1 where the two faces' own pictures are printed differently. None if they are not."""
        between = other.template.strokes.clash(self.template.patch, np.linalg.inv(self.fit.pose) @ other.fit.pose)
        peak = _printed_peak(between, between.seen)
        if peak - between.usual < LEAST_MISPRINT:
            return None
        place = (between.amount > 0.6 * peak).astype(np.float32)
        return _carried(place, self.fit.pose @ between.to_patch, self.clash.amount, self.clash.to_patch)

    @cached_property
    def _intrusion(self) -> Floats:
        """The part of the mismatch that is joined to the edge of what can be seen."""
        mismatch, kernel = self.fit.mismatch, np.ones((3, 3), np.uint8)
        rim = cv2.erode((self.fit.seen > 0.9).view(np.uint8), kernel, iterations=2, borderValue=0) == 0
        reached: Floats = mismatch * rim
        for _ in range(max(mismatch.shape) * 2 // 3):
            reached = cv2.min(cv2.dilate(reached, kernel), mismatch)
        return reached

    @cached_property
    def _unobstructed(self) -> Floats:
        """On the clash's pixels, 1 away from anything that lies on the card."""
        intruder = cv2.dilate((self._intrusion > _INTRUDER).view(np.uint8), np.ones((7, 7), np.uint8))
        return 1 - _carried(intruder.astype(np.float32), self.fit.to_patch, self.clash.amount, self.clash.to_patch)


def _printed_peak(clash: Clash, seen: Floats) -> float:
    """The worst clash that is the card's own. Near the card's edge only bold print counts, and near an arm none."""
    side = 2 * round(_ARM_GAP_WIDTHS * STROKE_PX) + 1
    at_edge = clash.bold & ~cv2.dilate(clash.hidden.view(np.uint8), np.ones((side, side), np.uint8)).view(bool)
    return _inner_peak(clash.amount, seen, np.where(at_edge, _BOLD_DEPTH_WIDTHS, _PRINT_DEPTH_WIDTHS) * STROKE_PX)


def _inner_peak(values: Floats, seen: Floats, depth_px: float | Floats) -> float:
    """The highest local maximum that lies well within what can be seen."""
    depth = cv2.distanceTransform(np.pad(seen > 0.9, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    peaks = values >= cv2.dilate(values, np.ones((3, 3), np.uint8))
    return float(values[peaks & (depth > depth_px)].max(initial=0))


def _carried(picture: Floats, to_patch: Floats, like: Floats, like_to_patch: Floats) -> Floats:
    """`picture` on the pixels of another map of the same patch."""
    return cv2.warpPerspective(picture, np.linalg.inv(like_to_patch) @ to_patch, like.shape[::-1])


def _lead(ours: tuple[Floats, Floats, Floats], theirs: tuple[Floats, Floats, Floats]) -> float:
    """Each side is a map of differences, a map of where it has any say, and their place in the patch."""
    mine, seen, to_patch = ours
    other, other_seen = (_carried(picture, theirs[2], mine, to_patch) for picture in theirs[:2])
    both = (seen > 0.9) & (other_seen > 0.9)
    mine, other = mine[both], other[both]
    return float((other - 2 * mine).max(initial=0) - (mine - 2 * other).max(initial=0))
