"""What the phone is told about its aim, while its owner stands at the table and cannot see the laptop."""

import math
from collections import deque
from dataclasses import asdict
from typing import Any

import cv2
import numpy as np

from referee.base.arrays import Image
from referee.base.language import tr
from referee.game.framing import Advice
from referee.video.frame import Frame

MOST_BLUR_WIDTHS = 0.04  # on rendered games a sharp card measures under 0.02, and some go unread at about 0.05
_LOOK_EVERY_S = 0.3
_LOOKS = 10  # the sharpest counts, since a hand over the pile looks blurred
_CARD_PX = 64
_FINE_PX, _COARSE_PX = 1.2, 3.0  # the first is enough to quieten a sensor's noise


def blur_widths(image: Image, x: float, y: float, card_width_px: float) -> float:
    """How wide the edges of the card at this place are, in card widths, whatever their contrast.

    Blurred by a known p, an edge of width s has a slope in proportion to 1 / sqrt(s² + p²). Two such slopes give s.
    """
    side = max(round(card_width_px * 1.5), 2)
    patch = cv2.getRectSubPix(image, (side, side), (min(max(x, 0), image.shape[1] - 1), min(max(y, 0), len(image) - 1)))
    size, filter_ = (_CARD_PX * 3 // 2,) * 2, cv2.INTER_AREA if card_width_px > _CARD_PX else cv2.INTER_CUBIC
    grey = cv2.resize(cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32), size, interpolation=filter_)
    fine, coarse = (
        float(np.quantile(cv2.Sobel(each, -1, 1, 0) ** 2 + cv2.Sobel(each, -1, 0, 1) ** 2, 0.98))
        for each in (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (_FINE_PX, _COARSE_PX))
    )
    if fine <= coarse:
        return math.inf
    return math.sqrt(max(coarse * _COARSE_PX**2 - fine * _FINE_PX**2, 0) / (fine - coarse)) / _CARD_PX


class Aim:
    def __init__(self) -> None:
        self._blurs: deque[float] = deque(maxlen=_LOOKS)
        self._looked_t = -math.inf

    def state(self, camera: dict[str, Any], frame: Frame | None) -> dict[str, Any]:
        """`camera` is as the laptop's page has it."""
        if frame is None or not camera.get("on") or camera["lost"]:
            self._blurs.clear()
            return {"advice": [], "checked": False}
        if camera["pile"] and abs(frame.t - self._looked_t) > _LOOK_EVERY_S:
            (x, y), (height, width), self._looked_t = camera["pile"], frame.image.shape[:2], frame.t
            self._blurs.append(blur_widths(frame.image, x * width, y * height, camera["card_width"] * width))
        elif not camera["pile"]:
            self._blurs.clear()
        sharp = [blur <= MOST_BLUR_WIDTHS for blur in self._blurs]
        blurred = len(sharp) == _LOOKS and not any(sharp)
        advice = list(camera["advice"])
        if blurred:
            advice.append(asdict(Advice(tr("Blurred."), tr("Wipe the lens, add light, and keep the phone still."))))
        return {"advice": advice, "checked": any(sharp)}
