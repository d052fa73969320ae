"""Learns a deck's faces from footage of cards being dealt or played, anywhere in the picture."""

import math
from collections import deque
from collections.abc import Iterable

import cv2
import numpy as np

from referee.base.arrays import Image
from referee.base.stopwatch import Stopwatch
from referee.cards.deck.faces import Faces
from referee.cards.find.finder import CardFinder, Found
from referee.cards.find.outline import filled
from referee.rules.labels import BACK, UNKNOWN, is_untold
from referee.video.frame import Frame
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SIDE_PX, SPAN_WIDTHS, Layer
from referee.vision.closeup.shots import ArmNetwork
from referee.vision.locate.scanner import Spot, TableScanner
from referee.vision.pile.backs import Backs
from referee.vision.steady import TableFrame

_RETRY_S = 0.1
_PATIENCE_S = 3.0  # for the dealer's fingers to leave a card
_FINGER_SHARE = 0.02  # of a card
_MOST_WAITING = 4
_BACK_SIGHTINGS = 6  # more than a deck has copies of a face
_SAME_PLACE_WIDTHS = 1.0
_LANDINGS_KEPT = 120  # two decks


class DeckLearner:
    def __init__(self, faces: Faces) -> None:
        self._faces = faces
        self._finder = CardFinder()
        self._network = ArmNetwork()
        self._backs = Backs()
        self._scanner = TableScanner(faces, self._backs, self._finder, Stopwatch())
        self._waiting: list[Spot] = []
        self._table: Image | None = None
        self._tried_t = -np.inf
        self._landings: deque[tuple[str, Found]] = deque(maxlen=_LANDINGS_KEPT)
        self._stacks: list[Found] = []

    def see(self, frame: Frame) -> list[str]:
        """The labels of the faces that this frame added."""
        if self._table is None or self._table.shape != frame.image.shape:
            self._table, self._waiting = frame.image, []
        # What lay there from the start, and is only uncovered again, is a stack.
        new = [spot for spot in self._scanner.see(frame, playing=False) if spot.landed and not spot.again]
        if not new and frame.t - self._tried_t < _RETRY_S:
            return []
        self._tried_t, known = frame.t, self._faces.labels
        older = [old for old in self._waiting if all(old.gap_widths(*spot.card.centre) > 0.8 for spot in new)]
        spots = [spot for spot in older if frame.t - spot.frame.t < _PATIENCE_S] + new
        self._waiting = [spot for spot in spots[-_MOST_WAITING:] if not self._learn(spot, frame.image, self._table)]
        return [label for label in self._faces.labels if label not in known]

    def _learn(self, spot: Spot, image: Image, table: Image) -> bool:
        """False while there are fingers on the card."""
        lens = Lens(*spot.card.centre, spot.card.width_px, SPAN_WIDTHS)
        now, before = (lens.cut(TableFrame(0, picture), SIDE_PX) for picture in (image, table))
        arm = cv2.resize(self._network.maps(now, before)[Layer.ARM], (SIDE_PX,) * 2)
        face = filled(lens.to_cut(spot.card.outline, SIDE_PX), SIDE_PX, SIDE_PX)
        if np.count_nonzero(arm[face] > 0) > _FINGER_SHARE * np.count_nonzero(face):
            return False
        card = self._finder.look_again(image, spot.card)
        if card is None:
            return True
        reading = self._faces.read(image, card.outline)
        # A tall or shaded stack shows the back so poorly that it would pass for a new face.
        is_stack = reading.novel and _is_near(card, self._stacks)
        if not (is_stack or self._backs.match(reading, image, card.outline)):
            self._note(self._faces.remember(image, reading), card)
        return True

    def _note(self, label: str, found: Found) -> None:
        """Faces land on one another. What shows again and again, in places where no other ever lies, is the back."""
        if label == UNKNOWN:
            return
        self._landings.append((label, found))
        others = [card for other, card in self._landings if other != label]
        alone = [card for same, card in self._landings if same == label and not _is_near(card, others)]
        places = sum(not _is_near(card, alone[:index]) for index, card in enumerate(alone))
        if is_untold(label) and len(alone) >= _BACK_SIGHTINGS and 2 <= places <= len(alone) / 2:
            self._faces.rename(label, BACK)
            self._stacks = alone


def _is_near(card: Found, others: Iterable[Found]) -> bool:
    return any(math.dist(card.centre, other.centre) < _SAME_PLACE_WIDTHS * card.width_px for other in others)
