"""A card's colours. They stay the same on an untidy heap of backs, however badly its outline is found."""

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Mask, Points
from referee.cards.find.outline import filled

_BINS = (4, 8, 8)  # of lightness, and of the two hues
_HUE_RANGE = 96  # about grey, in OpenCV's Lab levels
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
    lab = cv2.cvtColor(cv2.convertScaleAbs(pixels[None], alpha=level), cv2.COLOR_BGR2Lab)[0]
    places = ((lab - np.array([0, 128, 128])) / (255, _HUE_RANGE, _HUE_RANGE) + (0, 0.5, 0.5)) * (np.array(_BINS) - 1)
    shares = [
        np.maximum(1 - np.abs(place.clip(0, bins - 1)[:, None] - np.arange(bins)), 0)
        for place, bins in zip(places.T, _BINS, strict=True)
    ]
    hues = (shares[1][:, :, None] * shares[2][:, None]).reshape(len(pixels), -1)
    return np.asarray((shares[0].T @ hues).reshape(_BINS) / len(pixels))


def are_alike(one: Floats, other: Floats) -> bool:
    return float(np.minimum(one, other).sum()) > _ALIKE
