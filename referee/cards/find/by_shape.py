"""Finds a card whose outline and rough size are known, by laying that outline on the photo's edges."""

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.base.arrays import Floats, Image, Points
from referee.cards.find.by_colour import is_foreign
from referee.cards.find.log_colour import log_colour
from referee.cards.find.outline import evenly, placement

_WIDTH_PX, _POINTS = 48, 56
_SCALES = (0.8, 0.87, 0.94, 1, 1.07, 1.15, 1.24)
_ANGLES = np.arange(60) * 2 * np.pi / 60
_REACH_WIDTHS, _STEP_PX = 0.6, 2  # around the middle of the photo
_DIRECTIONS = 12
_CLEAR_EDGE = 0.04  # the change of log colour in a pixel at which an edge counts half
_TRIED_CLOSELY = 3  # angles at each size
_MOVES = np.vstack([np.zeros(6), np.eye(6), -np.eye(6)]).reshape(-1, 2, 3) * (2, 2, 1)
_LEAST_SUPPORT = 0.55  # more than half of the outline must lie on a clear edge
_LARGER_IS_BETTER = 0.25  # a frame printed on a card has the card's shape too, and is always smaller


def card_of_shape(image: Image, shape: Points, width_px: float) -> Points | None:
    """`shape` is in card widths from the card's centre."""
    scale = _WIDTH_PX / width_px
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    edges, ring = edge_map(small), evenly(shape, _POINTS)
    steps = np.arange(-_REACH_WIDTHS * _WIDTH_PX, _REACH_WIDTHS * _WIDTH_PX, _STEP_PX)
    places = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2) + np.array(small.shape[1::-1]) / 2
    closely = []
    for size in _SCALES:
        rough = []
        for angle in _ANGLES:
            pose = placement((0, 0), size * _WIDTH_PX, angle)[:2]
            turned = ring @ pose[:, :2].T
            supports = _along(edges, directions(turned), turned + places[:, None]).mean(1)
            pose[:, 2] = places[supports.argmax()]
            rough.append((float(supports.max()), pose))
        closely += [settled(edges, ring, pose) for _, pose in sorted(rough, key=lambda one: -one[0])[:_TRIED_CLOSELY]]
    support, pose = max(closely, key=lambda one: one[0] * np.linalg.det(one[1][:, :2]) ** (_LARGER_IS_BETTER / 2))
    outline = np.asarray(shape @ pose[:, :2].T + pose[:, 2], np.float32)
    if support < _LEAST_SUPPORT or not is_foreign(small, outline):
        return None
    return np.asarray((outline + 0.5) / scale - 0.5, np.float32)


def edge_map(image: Image) -> Floats:
    """For each direction, how clearly an edge crosses it at each pixel, from 0 to 1."""
    colours = cv2.GaussianBlur(log_colour(image), (0, 0), 0.9)
    down, across = np.gradient(colours, axis=(0, 1))
    angles = np.arange(_DIRECTIONS) * np.pi / _DIRECTIONS
    cos, sin = np.cos(angles, dtype=np.float32), np.sin(angles, dtype=np.float32)
    products = [np.einsum("yxc,yxc->yx", *pair) for pair in ((across, across), (across, down), (down, down))]
    slopes = np.sqrt(np.abs(np.tensordot(np.stack([cos * cos, 2 * cos * sin, sin * sin], 1), products, 1)))
    slopes = np.maximum(slopes - 1.5 * np.roll(slopes, _DIRECTIONS // 2, 0), 0)
    edges = slopes / (slopes + _CLEAR_EDGE)
    edges[:, [0, -1]] = edges[:, :, [0, -1]] = 0  # what lies outside the photo is read from here
    return np.asarray(edges, np.float32)


def directions(ring: Points) -> NDArray[np.int_]:
    """The plane of an edge map to look in, for each point of `ring`."""
    across, down = (np.roll(ring, 1, 0) - np.roll(ring, -1, 0)).T
    return np.asarray(np.round(np.arctan2(across, -down) / np.pi * _DIRECTIONS).astype(int) % _DIRECTIONS)


def _along(edges: Floats, planes: NDArray[np.int_], rings: Points) -> Floats:
    """The edge at each point of each ring."""
    _, height, width = edges.shape
    x, y = (np.clip(rings[..., axis] + 0.5, 0, side - 1).astype(np.int32) for axis, side in enumerate((width, height)))
    return np.asarray(edges.take((planes * height + y) * width + x))


def settled(edges: Floats, ring: Points, pose: Floats) -> tuple[float, Floats]:
    """Climbs to the best affine pose nearby, which allows for a tilted camera."""
    planes, points = directions(ring @ pose[:, :2].T), np.column_stack([ring, np.ones(len(ring))])
    for step_px in (1.5, 1.5, 1, 1, 1, 0.5, 0.5, 0.5):
        poses = pose + step_px * _MOVES
        supports = _along(edges, planes, points @ poses.transpose(0, 2, 1)).mean(1)
        pose = poses[supports.argmax()]
    return float(supports.max()), pose
