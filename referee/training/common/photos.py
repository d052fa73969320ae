"""Real photographs to use as tables and as card art: scikit-image's samples that are CC0 or in the public domain."""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np
from numpy.random import Generator

from referee.base.arrays import Image
from referee.training.common import paint

_TEXTURES = ("brick.png", "grass.png", "gravel.png")
_PICTURES = ("chelsea.png", "coffee.png", "hubble_deep_field.jpg", "retina.jpg", "rocket.jpg")
_ART_SHARE = 0.3  # of a card's short side: the border that is kept


def photo(rng: Generator, height: int, width: int) -> Image:
    """Part of a photograph, at any angle and often in other colours."""
    names = _TEXTURES if rng.random() < 0.5 else _PICTURES
    whole = _read(names[rng.integers(len(names))])
    middle = np.array(whole.shape[1::-1]) * rng.uniform(0.3, 0.7, 2)
    move = cv2.getRotationMatrix2D(tuple(middle), rng.uniform(0, 360), max(height, width) / rng.uniform(130, 330))
    move[:, 2] += np.array([width, height]) / 2 - middle
    part = cv2.warpAffine(whole, move, (width, height), borderMode=cv2.BORDER_REFLECT)
    if names is _PICTURES:
        return part[..., rng.permutation(3) if rng.random() < 0.4 else np.arange(3)].copy()
    tint = paint.colour(rng, (0.2, 0.8), (0.3, 0.9), (0.02, 0.12)) if rng.random() < 0.5 else paint.colour(rng)
    return paint.to_image((part / part.mean()) ** rng.uniform(0.2, 1) * tint)


def with_photo(rng: Generator, face: Image) -> Image:
    """A card whose picture is a photograph."""
    inside = cv2.distanceTransform(np.pad((face[..., 3] > 127).view(np.uint8), 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    within = inside > min(inside.shape) * rng.uniform(0, _ART_SHARE / 2)
    art = np.dstack([photo(rng, *inside.shape), face[..., 3]])
    return np.where(within[..., None], art, face)


@cache
def _read(name: str) -> Image:
    data = (files("skimage") / "data" / name).read_bytes()
    picture = np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR))
    scale = 360 / min(picture.shape[:2])
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
