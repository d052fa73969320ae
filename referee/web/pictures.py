"""Pictures for the page, as JPEG: the live table, the faces of cards, and the stills of a photo finish."""

import base64
import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import cv2
import numpy as np

from referee.base.arrays import Image
from referee.base.language import ENGLISH, language, tr
from referee.cards.deck.faces import Faces
from referee.cards.deck.printing import printed_picture
from referee.rules.labels import BACK, THIEF, UNKNOWN, is_untold, muncher_count
from referee.rules.wording import card_words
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
            "jpeg": base64.b64encode(_jpeg(still.image, _STILL_QUALITY)).decode(),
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


def kind_of(label: str) -> str:
    if muncher_count(label):
        return "muncher"
    return label if label in (THIEF, BACK) else "untold" if is_untold(label) else "food"


def face_name(label: str) -> str:
    """A label as the page writes it."""
    if label == UNKNOWN:
        return tr("Not read")
    words = card_words(label)
    return words[:1].upper() + words[1:]


class Gallery:
    """The pictures of a deck's faces. They are named by their content, so no label goes into an address.

    The `printed` deck's are lettered as it is printed.
    """

    def __init__(self, faces: Faces, *, printed: bool) -> None:
        self.jpegs: dict[str, bytes] = {}
        self._faces = faces
        relettered = faces.labels if printed and language() != ENGLISH else ()
        self._relettered = {label: np.array(printed_picture(label))[..., ::-1] for label in relettered}
        self._names: dict[str, str] = {}

    def entry(self, label: str, pictured: str | None = None) -> dict[str, Any]:
        """A face as the page shows it, with the picture of the face `pictured` if that is given."""
        pictured = pictured or label
        if pictured not in self._names and pictured in self._faces.labels:
            picture = self._relettered[pictured] if pictured in self._relettered else self._faces.picture(pictured)
            self._names[pictured] = self.address(picture)
        return {"label": label, "name": face_name(label), "kind": kind_of(label), "picture": self._names.get(pictured)}

    def address(self, picture: Image) -> str:
        """Where the page can fetch it from now on."""
        jpeg = _jpeg(picture, _STILL_QUALITY)
        name = hashlib.sha256(jpeg).hexdigest()[:16]
        self.jpegs[name] = jpeg
        return f"faces/{name}"

    def refresh(self) -> None:
        """Labels have moved from one face to another."""
        self._names = {}


def _jpeg(image: Image, quality: int) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
