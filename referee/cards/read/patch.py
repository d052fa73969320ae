"""The part of a picture around a card, in colours that a change of light only shifts."""

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Mask
from referee.cards.find.outline import placement, resample

# Pixels a card width: to try every face at every angle, to align the likely ones, and to tell digits apart.
COARSE_PX, MIDDLE_PX, FINE_PX = 16, 24, 56

_BLACK_LIFT = 0.2  # of white, added before the logarithm so that noise in dark ink stays small
_SOFTEN_PX = 0.7  # hides the difference between a sharp photo and a soft frame
# From log BGR to lightness, red-green and yellow-blue.
_OPPONENT = np.array([[0.2, 0.5, 0.3], [0, -0.7, 0.7], [-0.5, 0.25, 0.25]], np.float32)


class Patch:
    """A square that reaches `reach` card widths from `centre`. Its own coordinates are card widths from there."""

    def __init__(
        self, image: Image, centre: tuple[float, float], width_px: float, reach: float, hidden: Mask | None = None
    ) -> None:
        self.image = image
        self.to_image = placement(centre, width_px)
        self._eighths = int(np.ceil(reach * 8))  # a whole number of pixels at every level
        side = self._eighths * FINE_PX // 4
        to_image = self.to_image @ np.linalg.inv(self.to_level(FINE_PX))
        picture = resample(image, to_image, (side, side))
        middle = picture[side // 2 - FINE_PX // 2 :, side // 2 - FINE_PX // 2 :][:FINE_PX:2, :FINE_PX:2]
        white = max(float(np.sort(cv2.cvtColor(middle, cv2.COLOR_BGR2GRAY), None)[-40]), 20)
        logs = np.log(np.arange(256, dtype=np.float32) / white + _BLACK_LIFT)
        colours = cv2.transform(cv2.LUT(picture, logs), _OPPONENT)
        self._sharp = cv2.merge([colours, _seen(image, hidden, to_image, side)])
        self._levels: dict[int, Floats] = {}

    def to_level(self, px: int) -> Floats:
        """Maps the patch's coordinates to the pixels of a level."""
        middle = (self._eighths * px // 4 - 1) / 2
        return placement((middle, middle), px)

    def level(self, px: int) -> Floats:
        """At `px` pixels a card width: three colours, and a fourth channel that is 1 where the table can be seen."""
        if px not in self._levels:
            side = self._eighths * px // 4
            small = (
                self._sharp if px == FINE_PX else cv2.resize(self._sharp, (side, side), interpolation=cv2.INTER_AREA)
            )
            self._levels[px] = cv2.GaussianBlur(small, (5, 5), _SOFTEN_PX)
        return self._levels[px]


def _seen(image: Image, hidden: Mask | None, to_image: Floats, side: int) -> Floats:
    across, down = (np.arange(side) * to_image[axis, axis] + to_image[axis, 2] for axis in (0, 1))
    columns = np.clip(np.round(across), 0, image.shape[1] - 1).astype(int)
    rows = np.clip(np.round(down), 0, image.shape[0] - 1).astype(int)
    seen: Image = np.outer(np.abs(rows - down) <= 1, np.abs(columns - across) <= 1).view(np.uint8)
    if hidden is not None:
        # An arm's mask is never exact, and its edge is blurred.
        seen = seen * cv2.erode((hidden.take(rows, 0).take(columns, 1) == 0).view(np.uint8), np.ones((5, 5), np.uint8))
    return seen.astype(np.float32)


def trust(seen: Floats) -> Floats:
    """The weight of a pixel, from a level's fourth channel: none once blur has mixed much of an arm into it."""
    return np.asarray(np.maximum(seen * 4 - 3, 0))
