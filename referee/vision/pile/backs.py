"""The back of the cards, as the stacks on the table show it."""

from collections import deque

from referee.base.arrays import Image, Mask, Points
from referee.cards.read.cutout import Cutout
from referee.cards.read.match import Face
from referee.cards.read.reading import Reading, read_among
from referee.cards.read.template import Template
from referee.rules.labels import BACK, UNKNOWN

_KEPT = 4  # views of it, since some are under a thumb
_ALIKE_SCORE = 0.72  # other artwork scores under 0.6, and a back on an untidy heap seldom well enough to be named


class Backs:
    def __init__(self) -> None:
        self._views: deque[Face] = deque(maxlen=_KEPT)

    def add(self, image: Image, outline: Points) -> None:
        self._views.append(Face(BACK, Template(Cutout.of(image, outline))))

    def match(self, reading: Reading, image: Image, outline: Points, hidden: Mask | None = None) -> bool:
        """`reading` is what the known faces made of this card. The deck's own photo of the back is among them."""
        if reading.label != UNKNOWN:
            return reading.label == BACK
        if reading.score > _ALIKE_SCORE and reading.candidates[0][0] == BACK:
            return True
        return bool(self._views) and read_among(self._views, image, outline, hidden).score > max(
            _ALIKE_SCORE, reading.score
        )
