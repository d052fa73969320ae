"""A deck's faces as the page shows them: their names, kinds and pictures."""

import hashlib
from typing import Any, Literal

import numpy as np

from referee.base.arrays import Image
from referee.base.language import ENGLISH, language, tr
from referee.cards.deck.faces import Faces
from referee.cards.deck.printing import printed_picture
from referee.rules.labels import BACK, THIEF, UNKNOWN, is_untold, muncher_count
from referee.rules.wording import card_words
from referee.web.pictures import still_jpeg

# What the table can say that a face is.
FaceKind = Literal["thief", "muncher-1", "muncher-2", "muncher-3", "food", "back"]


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
        jpeg = still_jpeg(picture)
        name = hashlib.sha256(jpeg).hexdigest()[:16]
        self.jpegs[name] = jpeg
        return f"faces/{name}"

    def refresh(self) -> None:
        """Labels have moved from one face to another."""
        self._names = {}
