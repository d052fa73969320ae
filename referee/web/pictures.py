"""Pictures for the page, as JPEG: the live table, and the stills of a photo finish."""

import base64
from collections.abc import Iterable, Mapping
from typing import Any

import cv2

from referee.base.arrays import Image
from referee.show.colours import NOBODY_COLOUR
from referee.vision.view import Still

_LIVE_SIDE_PX = 960  # sharp on a laptop, and half the pixels of 720p
_LIVE_QUALITY, _STILL_QUALITY = 72, 88


def live_jpeg(image: Image) -> bytes:
    while (scale := _LIVE_SIDE_PX / max(image.shape[:2])) < 1:
        # Halving at most keeps the cheap filter from skipping pixels.
        size = tuple(max(1, round(side * max(scale, 0.5))) for side in image.shape[1::-1])
        image = cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
    return _jpeg(image, _LIVE_QUALITY)


def still_jpeg(image: Image) -> bytes:
    return _jpeg(image, _STILL_QUALITY)


def stills_of(t: float, stills: Iterable[Still], colours: Mapping[str, str]) -> list[dict[str, Any]]:
    """Each with its time from the first touch at `t`, and each hand's outlines in its player's colour."""
    return [
        {
            "ms": round((still.t - t) * 1000),
            "jpeg": base64.b64encode(still_jpeg(still.image)).decode(),
            "hands": [
                {
                    "colour": colours.get(hand.player or "", NOBODY_COLOUR),
                    "outlines": [outline.round().astype(int).tolist() for outline in hand.outlines],
                }
                for hand in still.hands
            ],
        }
        for still in stills
    ]


def _jpeg(image: Image, quality: int) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
