"""The geometry of a card's outline. A card width is the square root of its area, whatever its shape."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Mask, Points

LONGEST_CARD = 2.0  # times its breadth
_LEAST_SOLIDITY = 0.93  # of its hull; a slice of bread fills 0.96, two crossed cards under 0.9
_BEARINGS = np.linspace(-np.pi, np.pi, 72, endpoint=False)


def centre_and_width(outline: Points) -> tuple[tuple[float, float], float]:
    """The centroid and the card width. An outline with no area has width 0."""
    moments = cv2.moments(np.asarray(outline, np.float32).reshape(-1, 1, 2))
    area = moments["m00"]
    if not area > 0:
        return (0.0, 0.0), 0.0
    return (moments["m10"] / area, moments["m01"] / area), float(np.sqrt(area))


def as_shape(outline: Points) -> tuple[Points, float]:
    """The outline in card widths from its centre, and that width."""
    centre, width_px = centre_and_width(outline)
    return np.asarray((outline - centre) / width_px, np.float32), width_px


def moved(points: Points, matrix: Floats) -> Points:
    """`points` through a 3 x 3 transform."""
    return np.asarray(cv2.perspectiveTransform(np.asarray(points, np.float32).reshape(1, -1, 2), matrix)[0])


def placement(centre: tuple[float, float], scale: float, angle: float = 0) -> Floats:
    """The transform that scales, turns clockwise by `angle` radians, and puts the origin at `centre`."""
    cos, sin = scale * math.cos(angle), scale * math.sin(angle)
    return np.array([[cos, -sin, centre[0]], [sin, cos, centre[1]], [0, 0, 1]], np.float64)


def evenly(outline: Points, count: int) -> Points:
    """Points at equal steps round the outline."""
    closed = np.vstack([outline, outline[:1]])
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(closed, axis=0), axis=1)))
    marks = np.linspace(0, along[-1], count, endpoint=False)
    return np.stack([np.interp(marks, along, axis) for axis in closed.T], 1)


def filled(outline: Points, height: int, width: int) -> Mask:
    mask = np.zeros((height, width), np.uint8)
    cv2.fillPoly(mask, [np.round(outline * 16).astype(np.int32)], 1, shift=4)
    return mask.view(bool)


def largest_outline(mask: Mask) -> Points | None:
    contours = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return max(contours, key=cv2.contourArea)[:, 0].astype(np.float32) if contours else None


def opened(outline: Points, height: int, width: int, disc_px: int) -> Points | None:
    """The shape without whatever clings to it and is narrower than the disc."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (disc_px, disc_px))
    return largest_outline(cv2.morphologyEx(filled(outline, height, width).view(np.uint8), cv2.MORPH_OPEN, disc))


def is_card_shaped(outline: Points, longest: float = LONGEST_CARD) -> bool:
    shorter, longer = sorted(cv2.minAreaRect(outline)[1])
    is_solid = cv2.contourArea(outline) > _LEAST_SOLIDITY * cv2.contourArea(cv2.convexHull(outline))
    return is_solid and longer < longest * shorter


def is_inside(outline: Points, height: int, width: int) -> bool:
    """Whether it keeps off the edges of a picture of that size."""
    return bool(outline.min() > 0 and (outline.max(0) < (width - 1, height - 1)).all())


def overlap(first: Points, second: Points) -> float:
    """The area that two outlines' hulls share, over the area that either covers."""
    hulls = [cv2.convexHull(np.asarray(outline, np.float32)) for outline in (first, second)]
    shared = max(0.0, cv2.intersectConvexConvex(hulls[0], hulls[1])[0])
    return shared / max(cv2.contourArea(hulls[0]) + cv2.contourArea(hulls[1]) - shared, 1e-6)


def shape_gaps(outlines: Sequence[Points]) -> Floats:
    """For each pair of outlines, in card widths from their centres, the root mean square gap at their best turn."""
    radii = np.array([_radii(outline) for outline in outlines])
    shared = np.full((len(radii), len(radii)), -np.inf)
    for turn in range(len(_BEARINGS)):
        np.maximum(shared, radii @ np.roll(radii, turn, 1).T, out=shared)
    squares = (radii**2).sum(1)
    return np.asarray(np.sqrt(np.maximum(squares + squares[:, None] - 2 * shared, 0) / len(_BEARINGS)))


def most_usual(shapes: Sequence[Points]) -> Points:
    """The one most like all the others."""
    return shapes[int(shape_gaps(shapes).sum(1).argmin())]


def _radii(outline: Points) -> Floats:
    steps = np.linspace(0, 1, 24, endpoint=False)[:, None, None]
    x, y = (outline * (1 - steps) + np.roll(outline, 1, 0) * steps).reshape(-1, 2).T
    return np.asarray(np.interp(_BEARINGS, np.arctan2(y, x), np.hypot(x, y), period=2 * np.pi))


def resample(image: Image, to_image: Floats, size: tuple[int, int], border: int = cv2.BORDER_REPLICATE) -> Image:
    """The picture of `size` (width, height) whose pixels `to_image` maps into `image`, without aliasing."""
    corners = moved(np.array([(0, 0), (size[0], 0), size, (0, size[1])]), to_image)
    shrink = centre_and_width(corners)[1] / np.sqrt(size[0] * size[1])
    if shrink > 1.4:
        left, top = np.clip(corners.min(0) - shrink, 0, (image.shape[1] - 1, image.shape[0] - 1)).astype(int)
        right, bottom = np.maximum(corners.max(0) + shrink, (left + 1, top + 1)).astype(int)
        part = image[top:bottom, left:right]
        small = [max(1, round(side / shrink)) for side in part.shape[1::-1]]
        image = cv2.resize(part, small, interpolation=cv2.INTER_AREA)
        x, y = small[0] / part.shape[1], small[1] / part.shape[0]
        to_image = np.array([[x, 0, (0.5 - left) * x - 0.5], [0, y, (0.5 - top) * y - 0.5], [0, 0, 1]]) @ to_image
    return cv2.warpPerspective(image, to_image, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=border)
