"""A card's colours. They stay the same on an untidy heap of backs, however badly its outline is found."""

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Mask, Points
from referee.cards.find.outline import filled

_BINS = (4, 8, 8)  # of lightness, and of the two hues
_HUE_RANGE = 96  # about grey, in CIELAB
_LINEAR = ((np.arange(256) / 255 + 0.055) / 1.055) ** 2.4
_TO_XYZ = np.array([[0.190, 0.376, 0.434], [0.072, 0.715, 0.213], [0.873, 0.109, 0.018]])  # from BGR, over white's
_ALIKE = 0.78  # of two histograms in common: two backs have over 0.85, and most pairs of faces under 0.7


def colours_of(image: Image, outline: Points, hidden: Mask | None = None) -> Floats:
    """A histogram, with soft bins so that a shadow does not carry a colour into the next."""
    left, top, across, down = cv2.boundingRect(np.maximum(outline, 0))
    box = np.s_[top : top + down, left : left + across]
    inside = filled(outline - np.array([left, top], np.float32), *image[box].shape[:2])
    pixels = image[box][inside if hidden is None else inside & ~hidden[box]][::3]
    if not len(pixels):
        return np.zeros(_BINS)
    level = 220 / max(float(np.sort(pixels.max(axis=1))[len(pixels) * 9 // 10]), 1)
    lab = _lab(cv2.convertScaleAbs(pixels, alpha=level))
    places = (lab / (100, _HUE_RANGE, _HUE_RANGE) + (0, 0.5, 0.5)) * (np.array(_BINS) - 1)
    shares = [
        np.maximum(1 - np.abs(place.clip(0, bins - 1)[:, None] - np.arange(bins)), 0)
        for place, bins in zip(places.T, _BINS, strict=True)
    ]
    hues = (shares[1][:, :, None] * shares[2][:, None]).reshape(len(pixels), -1)
    return np.asarray((shares[0].T @ hues).reshape(_BINS) / len(pixels))


def _lab(pixels: Image) -> Floats:
    """OpenCV's own conversion stalls a frame for 60 ms while it builds its tables."""
    xyz = _LINEAR[pixels] @ _TO_XYZ.T
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], 1)


def are_alike(one: Floats, other: Floats) -> bool:
    return float(np.minimum(one, other).sum()) > _ALIKE
