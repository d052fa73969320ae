"""Finds the cards within their sleeves. A sleeve is a plain rectangle with square corners, the same for every card."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Mask, Points
from referee.cards.find.log_colour import BLACK_LIFT, log_colour
from referee.cards.find.outline import (
    as_shape,
    centre_and_width,
    evenly,
    filled,
    largest_outline,
    moved,
    opened,
    placement,
    resample,
    shape_gaps,
)

_WIDTH_PX = 168
_BAND_PX = (3, 6)  # how far within the outline the sleeve's colour is taken: nearer the edge may be table
_OTHER_COLOUR = 0.3  # in log colour, with lightness at half weight, since a sleeve has creases and a sheen
_LEAST_PLAIN = 0.6  # of the band
_WHITE_LEVEL, _WHITE_HUE = 0.75, 0.25  # of the card's lightest; a white band is a card's own border
_SPANS = (0.7, 0.97)  # of the sleeve's length and breadth that its card takes up
_LEAST_SOLIDITY = 0.9
_SQUARE_WIDTHS, _TRACING_WIDTHS = 0.033, 0.01  # how far from a square corner its outline passes, give or take
_SAME_SHAPE_WIDTHS = 0.07  # allows for a tilted camera


@dataclass(frozen=True, eq=False)
class _Framed:
    """What lies within a plain band of this log `colour`."""

    outline: Points
    colour: Floats


def out_of_sleeves(cards: Sequence[tuple[Image, Points]]) -> list[Points | None]:
    """For each card of a deck, given as a picture and an outline in it, its own outline if that was its sleeve's."""
    framed = {number: inner for number, card in enumerate(cards) if (inner := _framed(*card))}
    if not framed:
        return [None] * len(cards)
    colour = np.median([inner.colour for inner in framed.values()], 0)
    inners = {
        number: inner.outline for number, inner in framed.items() if _apart(inner.colour, colour) < 2 * _OTHER_COLOUR
    }
    outlines = [inners.get(number, outline) for number, (_, outline) in enumerate(cards)]
    gaps = np.median(shape_gaps([as_shape(outline)[0] for outline in outlines]), 1)
    inners = {number: inner for number, inner in inners.items() if gaps[number] < _SAME_SHAPE_WIDTHS}
    outer_corners, inner_corners = (
        np.median([_corner_gap(outline) for outline in some] or [np.inf])
        for some in ([cards[number][1] for number in inners], inners.values())
    )
    # A printed frame is squarer inside than out. Bands of several colours may tell faces apart.
    is_square = outer_corners < min(_SQUARE_WIDTHS, inner_corners + _TRACING_WIDTHS)
    is_squarer = (
        outer_corners < min(2 * _SQUARE_WIDTHS, inner_corners - 2 * _TRACING_WIDTHS) and len(inners) > len(cards) / 2
    )
    are_sleeves = (is_square or is_squarer) and len(inners) > 0.7 * len(framed)
    return [inners.get(number) if are_sleeves else None for number in range(len(cards))]


def _framed(image: Image, outline: Points) -> _Framed | None:
    centre, width_px = centre_and_width(outline)
    side = 2 * round(np.abs(outline - centre).max() * _WIDTH_PX / width_px) + 8
    to_image = placement(centre, width_px / _WIDTH_PX) @ placement((-side / 2,) * 2, 1)
    picture, outer = cv2.blur(resample(image, to_image, (side, side)), (3, 3)), moved(outline, np.linalg.inv(to_image))
    depth_px = cv2.distanceTransform(filled(outer, side, side).view(np.uint8), cv2.DIST_L2, 5)
    colours, band = log_colour(picture), (depth_px > _BAND_PX[0]) & (depth_px <= _BAND_PX[1])
    if not band.any():
        return None
    colour = np.median(colours[band], 0)
    lightest = np.quantile(picture[depth_px > 0], 0.98)
    is_white = np.ptp(colour) < _WHITE_HUE and np.exp(colour.max()) - BLACK_LIFT > _WHITE_LEVEL * lightest
    other = (_apart(colours, colour) > _OTHER_COLOUR) & (depth_px > _BAND_PX[0])
    if is_white or 1 - other[band].mean() < _LEAST_PLAIN:
        return None
    for margin_px in _BAND_PX:  # an outline that takes in much table needs the wider one
        if (inner := _solid(other & (depth_px > margin_px))) is not None:
            spans = np.sort(cv2.minAreaRect(inner)[1]) / np.sort(cv2.minAreaRect(outer)[1])
            if _SPANS[0] < spans.min() and spans.max() < _SPANS[1] and _usual_depth(inner, depth_px) > margin_px + 1:
                return _Framed(moved(cv2.approxPolyDP(inner, 0.7, True)[:, 0], to_image), colour)
    return None


def _solid(mask: Mask) -> Points | None:
    """The largest shape, less threads of table and of glare."""
    if (outline := largest_outline(mask)) is not None:
        outline = opened(outline, mask.shape[0], mask.shape[1], 5)
    if outline is None:
        return None
    hull = np.asarray(cv2.convexHull(outline)[:, 0], np.float32)
    # Artwork that has the sleeve's colour takes bites out of the edge.
    return outline if cv2.contourArea(outline) > _LEAST_SOLIDITY * cv2.contourArea(hull) else hull


def _usual_depth(outline: Points, depth_px: Floats) -> float:
    x, y = evenly(outline, 64).round().astype(int).T
    return float(np.median(depth_px[y, x]))


def _apart(colours: Floats, colour: Floats) -> Floats:
    difference = colours - colour
    return np.asarray(np.linalg.norm(difference - difference.mean(-1, keepdims=True) / 2, axis=-1))


def _corner_gap(outline: Points) -> float:
    """How far the outline keeps from the corners of the four-sided figure around it, in card widths."""
    hull = cv2.convexHull(evenly(as_shape(outline)[0] * _WIDTH_PX, 200).astype(np.float32))
    corners = cv2.approxPolyN(hull, 4).reshape(-1, 2).tolist()
    return float(np.median([-cv2.pointPolygonTest(hull, corner, True) for corner in corners])) / _WIDTH_PX
