"""Guesses the outline that the cards in a photo share, from the shapes that recur in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Points
from referee.cards.find.log_colour import log_colour
from referee.cards.find.outline import as_shape, centre_and_width, evenly, is_card_shaped, is_inside, shape_gaps

_SIDE_PX = 1100
_WIDTHS = (1 / 22, 0.6)  # of the photo's mean side: from a whole deck with much table around it, to two cards
_LEVELS = np.linspace(0.04, 0.96, 12)  # quantiles of a colour at which the photo is cut into regions
_SLOPES = (0.012, 0.025, 0.05, 0.1)  # and changes of log colour in a pixel
_SAME_SIZE, _SAME_SHAPE_WIDTHS = 0.09, 0.035
_LEAST_PRINT = 0.06  # the deviation of log colour within a card; a square of a cloth or a floor has less
_MANY = 6  # a card may show five peanuts
_MOST_REGIONS = 500
_FINDERS_WEIGHT = 2  # the finder knows a card from a picture on one


@dataclass(frozen=True, eq=False)
class Outlines:
    """Outlines that may be cards'. `votes` is how much each one counts."""

    outlines: list[Points]
    votes: Floats


def card_like_outlines(image: Image, found: Sequence[Points]) -> Outlines:
    """The finder's outlines, which are `found`, and card-like regions. Larger ones count for more."""
    regions: list[Points] = []
    seen = np.zeros((0, 3))
    for region in _regions(image):
        (x, y), width_px = centre_and_width(region)
        if not (np.abs(seen - (x, y, width_px)).max(1) < _SAME_SIZE / 3 * width_px).any():
            regions.append(region)
            seen = np.vstack([seen, (x, y, width_px)])
    outlines = [*found, *sorted(regions, key=cv2.contourArea, reverse=True)[:_MOST_REGIONS]]
    votes = np.array([centre_and_width(outline)[1] ** 1.5 for outline in outlines])
    votes[: len(found)] *= _FINDERS_WEIGHT
    kept = np.flatnonzero([not _is_under_cards(outline, outlines) for outline in outlines])
    return Outlines([outlines[number] for number in kept], votes[kept])


def _is_under_cards(outline: Points, outlines: Sequence[Points]) -> bool:
    """Whether it holds many small things of one shape and size, as a table, a mat or a tray of cards does."""
    most_area = cv2.contourArea(outline) / (2 * _MANY)
    inner = [
        one
        for one in outlines
        if cv2.contourArea(one) < most_area and cv2.pointPolygonTest(outline, one[0].tolist(), False) > 0
    ]
    if len(inner) < _MANY:
        return False
    centres, widths = (np.array(each) for each in zip(*map(centre_and_width, inner), strict=True))
    alike = (gaps_between(inner) < 1) & (np.abs(np.log(widths / widths[:, None])) < 2 * _SAME_SIZE)
    again = np.triu(np.linalg.norm(centres - centres[:, None], axis=2) < widths / 2, 1)
    return any((row & ~again[row].any(0)).sum() >= _MANY for row in alike)


def gaps_between(outlines: Sequence[Points]) -> Floats:
    """For each pair, how their shapes differ, whatever their sizes. Below 1 they are alike."""
    return shape_gaps([evenly(as_shape(outline)[0], 48) for outline in outlines]) / _SAME_SHAPE_WIDTHS


def likely_shapes(seen: Outlines, most: int) -> list[Points]:
    """An example of each of the shapes, of one size, that have most votes."""
    widths = np.array([centre_and_width(outline)[1] for outline in seen.outlines])
    unlike = np.maximum(gaps_between(seen.outlines), np.abs(np.log(widths / widths[:, None])) / _SAME_SIZE)
    votes, shapes = seen.votes.copy(), list[Points]()
    while len(shapes) < most and votes.any():
        best = int((np.clip(1 - unlike**2, 0, 1) @ votes * (votes > 0)).argmax())
        shapes.append(seen.outlines[best])
        votes[unlike[best] < 1.2] = 0
    return shapes


def has_print(image: Image, outline: Points) -> bool:
    """Whether there is a picture within the outline."""
    centre = outline.mean(0)
    steps = np.linspace(0.05, 0.85, 12)[:, None, None]
    points = (centre + (evenly(outline, 40) - centre) * steps).astype(np.float32)
    colours = log_colour(cv2.remap(image, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))
    return bool(colours.std((0, 1)).max() > _LEAST_PRINT)


def _regions(image: Image) -> Iterator[Points]:
    """Card-like regions that are lighter, darker or of another hue than all around them, or are ringed by an edge."""
    scale = min(1, _SIDE_PX / max(image.shape[:2]))
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    colours = cv2.GaussianBlur(log_colour(small), (0, 0), 0.8)
    blue, green, red = cv2.split(colours)
    masks = [plane > level for plane in (green, red - blue) for level in np.quantile(plane[::5, ::5], _LEVELS)]
    slopes = cv2.morphologyEx(colours, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    steepest = np.maximum.reduce(cv2.split(slopes))
    masks += [steepest > 2 * slope for slope in _SLOPES]
    least, most = (share**2 * green.size for share in _WIDTHS)
    for mask in masks:
        for contour in cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            if len(contour) < 4 or not least < cv2.contourArea(contour) < most or not is_card_shaped(contour):
                continue
            outline = cv2.approxPolyDP(contour, 0.8, True)[:, 0].astype(np.float32)
            if is_inside(outline, *green.shape) and has_print(small, outline):
                yield (outline + 0.5) / scale - 0.5
