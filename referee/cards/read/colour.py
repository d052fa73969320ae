"""Pictures with no colour, as night modes give them: grey, or tinted all over in one hue."""

import cv2
import numpy as np

from referee.base.arrays import Image, Points
from referee.cards.find.outline import filled

_REACHES_WIDTHS = (1.2, 1.9)  # the card and some table; and the hands around it, in case the card is black and white
_CELLS = 32  # across either, so that noise and compression average out
_ODD_CELLS = 4  # a glint or a speck is no colour
# Of white. A tinted and compressed picture gives up to 0.07, and a coloured card under a dull camera 0.15 or more.
_LEAST_COLOUR = 0.1
_LUMA = np.array([0.114, 0.587, 0.299], np.float32)
_GREY_LEVELS = 4  # saving a grey picture parts its channels by less


def has_colour(image: Image, centre: tuple[float, float], width_px: float) -> bool:
    """Whether hues differ around a card by more than its lightness foretells. Under any tint they do not."""
    return any(_hues_differ(image, centre, reach * width_px) for reach in _REACHES_WIDTHS)


def _hues_differ(image: Image, centre: tuple[float, float], reach_px: float) -> bool:
    left, top, right, bottom = (max(round(at + side * reach_px), 0) for side in (-1, 1) for at in centre)
    if not (part := image[top:bottom, left:right]).size:
        return True
    part = cv2.resize(part, (2 * _CELLS,) * 2)
    cells = cv2.resize(part, (_CELLS,) * 2, interpolation=cv2.INTER_AREA).reshape(-1, 3).astype(np.float32)
    cells /= max(np.sort(np.maximum(np.maximum(cells[:, 0], cells[:, 1]), cells[:, 2]))[-20], 20)
    # Pure black is a bar beside the picture, which no tint has touched.
    black = cv2.dilate(cv2.inRange(part, (0, 0, 0), (0, 0, 0)), np.ones((3, 3), np.uint8))
    cells = cells[cv2.resize(black, (_CELLS,) * 2, interpolation=cv2.INTER_AREA).ravel() == 0]
    luma = cells @ _LUMA
    hues, terms = cells[:, ::2] - luma[:, None], np.vander(luma / (luma.max(initial=0) + 1e-6), 4).astype(np.float64)
    tint = terms @ np.linalg.solve(terms.T @ terms + 1e-6 * np.eye(4), terms.T @ hues)
    return bool(np.count_nonzero(np.hypot(*(hues - tint).T) > _LEAST_COLOUR) > _ODD_CELLS)


def greyed(image: Image) -> Image:
    return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def is_grey(image: Image, outline: Points) -> bool:
    """Whether a card has no hue at all, not even its lamp's. Only a picture taken without colour shows one so."""
    inside = filled(outline, *image.shape[:2]).view(np.uint8)
    return cv2.norm(image, greyed(image), cv2.NORM_INF, inside) < _GREY_LEVELS
