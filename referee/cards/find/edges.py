"""Pulls a rough outline onto the card's own edge. The finder draws a card in about eleven cells each way."""

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Points
from referee.cards.find.log_colour import log_colour
from referee.cards.find.outline import centre_and_width, evenly, moved, placement, resample

_WIDTH_PX, _POINTS = 96, 112
_REACHES_PX = (9, 4)  # a second, shorter pull reaches into the corners
_MARGIN_PX = 2
LEAST_CLEARNESS = 0.65  # a path nearly this clear can be found through any rough surface
_CLEAR_EDGE = 0.05  # the change of log colour in a pixel at which an edge counts half
# Costs, against a clear edge's worth of 1: of each pixel moved, and of each pixel of zigzag, squared. Inward costs
# more, because a crust or a printed frame has an edge on its inner side too.
_OUTWARD, _INWARD, _BENDING = 0.008, 0.05, 0.1


def snapped(image: Image, outline: Points) -> tuple[Points, float]:
    """The nearest smooth path along edges, and how clear an edge it is, from 0 to 1, away from the picture's own."""
    centre, width_px = centre_and_width(outline)
    side = 2 * int(np.abs(outline - centre).max() * _WIDTH_PX / width_px + sum(_REACHES_PX))
    to_image = placement(centre, width_px / _WIDTH_PX) @ placement((-side / 2,) * 2, 1)
    colours = cv2.GaussianBlur(log_colour(resample(image, to_image, (side, side))), (0, 0), 1)
    slopes = [cv2.Sobel(colours, -1, *axis, ksize=1, scale=0.5) for axis in ((1, 0), (0, 1))]
    ring = moved(outline, np.linalg.inv(to_image))
    ring = ring if cv2.contourArea(ring, oriented=True) > 0 else ring[::-1]  # so that normals point outward
    for reach_px in _REACHES_PX:
        ring = evenly(ring, _POINTS)
        along = np.roll(ring, -2, 0) - np.roll(ring, 2, 0)
        normals = along[:, ::-1] * (1, -1) / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-6)
        offsets = np.arange(-reach_px, reach_px + 0.1, 0.5)
        places = (ring[:, None] + normals[:, None] * offsets[:, None]).astype(np.float32)
        edges = _crossing(slopes, places, normals)
        path = np.arange(_POINTS), _best_path(edges - np.maximum(_OUTWARD * offsets, -_INWARD * offsets), offsets)
        ring = (2 * places[path] + np.roll(places[path], 1, 0) + np.roll(places[path], -1, 0)) / 4
    margin_px = _MARGIN_PX * width_px / _WIDTH_PX
    points, last = moved(ring, to_image), np.array(image.shape[1::-1]) - 1
    inner = ((points > margin_px) & (points < last - margin_px)).all(1)
    clearness = float(edges[path][inner].mean()) if inner.any() else 0
    return moved(cv2.approxPolyDP(ring, 0.3, True)[:, 0], to_image), clearness


def follows_edges(image: Image, outline: Points) -> bool:
    """Whether the outline lies on an edge."""
    return snapped(image, outline)[1] > LEAST_CLEARNESS


def _crossing(slopes: list[Floats], places: Points, normals: Points) -> Floats:
    """How clearly an edge at each place runs the way that the outline does."""
    across, down = (cv2.remap(slope, places, None, cv2.INTER_LINEAR) for slope in slopes)
    x, y = normals.T[:, :, None, None]
    through, beside = (np.linalg.norm(slope, axis=2) for slope in (across * x + down * y, down * x - across * y))
    strength = np.maximum(through - beside, 0)
    return np.asarray(strength / (strength + _CLEAR_EDGE))


def _best_path(gains: Floats, offsets: Floats) -> list[int]:
    """Viterbi's path, one offset for each point. It goes round with an overlap, so that its ends meet."""
    lap = len(gains) // 4
    costs = _BENDING * (offsets - offsets[:, None]) ** 2
    totals, choices = np.zeros(len(offsets)), []
    for row in np.vstack([gains[-lap:], gains, gains[:lap]]):
        options = totals - costs
        choices.append(options.argmax(1))
        totals = options.max(1) + row
    path = [int(totals.argmax())]
    for choice in choices[:0:-1]:
        path.append(choice[path[-1]])
    return path[::-1][lap:-lap]
