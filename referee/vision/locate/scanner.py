"""Watches the whole table for cards that come to rest face up. The pile is where they do."""

from collections import deque
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Mask
from referee.base.stopwatch import Stopwatch
from referee.cards.deck.faces import Faces
from referee.cards.find.finder import CardFinder, Found
from referee.cards.find.outline import filled
from referee.cards.read.reading import Reading
from referee.rules.labels import BACK, UNKNOWN
from referee.video.frame import Frame
from referee.vision.closeup.shots import differs
from referee.vision.locate.search import TableSearch
from referee.vision.pile.backs import Backs

_THUMB_PX = 240
_GLANCE_S = 0.1  # a card that is the same in two glances lies still
_LOOK_GAP_S = 0.19  # the finder is costly on a whole frame
_LATELY_GLANCES = 10  # the finder may take this long to see a card that has landed
_RESIZE_GAP_S = 2.0  # how often every size of card is tried again, until play begins
_STIR_SHARE = 0.001  # of the picture: half of the smallest card that can be read
_MOVING_SHARE, _CHANGED_SHARE = 0.2, 0.08  # of a card
_SAME_PICTURE = 0.9  # correlation, which a camera that is finding its exposure does not lower
_SAME_SPOT_WIDTHS = 1.0
_APART_WIDTHS = 1.3  # one face in two places this far apart, before play, is the back
_MOST_SPOTS = 16


@dataclass(frozen=True, eq=False)
class Spot:
    """A card as it lay in a frame. `landed` is false for one that was there from the start."""

    card: Found
    frame: Frame
    label: str
    landed: bool
    under: "Spot | None" = None
    again: bool = False  # a later view of a card that has been reported
    reading: Reading = field(default_factory=lambda: Reading(UNKNOWN))

    def gap_widths(self, x: float, y: float) -> float:
        return float(np.hypot(self.card.centre[0] - x, self.card.centre[1] - y) / self.card.width_px)


class TableScanner:
    def __init__(self, faces: Faces, backs: Backs, finder: CardFinder, stopwatch: Stopwatch) -> None:
        self.width_px: float | None = None
        self.backs_seen = 0
        self.moving: Mask | None = None  # over the whole table, at the last glance
        self.arrivals: list[Found] = []  # the cards with no known face that the last glance saw newly at rest
        self.unproven: set[str] = set()  # labels that may yet prove to be the back's
        self._faces = faces
        self._backs = backs
        self._finder = finder
        self._search = TableSearch(faces, finder, stopwatch)
        self._size_is_known = False
        self._bare: Floats = np.zeros(0)
        self._stopwatch = stopwatch
        self._spots: list[Spot] = []
        self._glance: tuple[float, Floats] | None = None
        self._lately: deque[Floats] = deque(maxlen=_LATELY_GLANCES)
        self._looked: Floats | None = None
        self._looked_t = self._sized_t = -np.inf

    def is_due(self, t: float) -> bool:
        return self._glance is None or t - self._glance[0] >= _GLANCE_S - 0.005

    def see(self, frame: Frame, playing: bool) -> list[Spot]:
        """Face-up cards that have newly come to rest. Until `playing`, it also tries other sizes of card."""
        self.arrivals, self.moving = [], None
        if not self.is_due(frame.t):
            return []
        thumb, earlier = _thumbnail(frame.image), self._glance
        self._glance = frame.t, thumb
        if earlier is None or earlier[1].shape != thumb.shape:
            self._looked, self._bare = None, thumb
            self._lately.clear()
            return []
        self._lately.append(earlier[1])
        moving, before = differs(thumb, earlier[1]), self._looked
        self.moving = moving
        if frame.t - earlier[0] > 5 * _GLANCE_S or frame.t - self._looked_t < _LOOK_GAP_S:
            return []
        changed = np.ones_like(moving) if before is None else differs(thumb, before)
        if np.mean(changed & ~moving) < _STIR_SHARE:
            return []
        self._looked_t = frame.t
        new, unsettled = [], moving.copy()
        for card in self._find(frame, changed & ~moving, differs(thumb, self._bare) & ~moving, playing):
            face = filled(card.outline * (thumb.shape[1] / frame.image.shape[1]), *thumb.shape[:2])
            if not face.any():
                continue
            if moving[face].mean() > _MOVING_SHARE:
                unsettled |= face
                if not playing and self._spot_at(card) is None:
                    self._looked_t = -np.inf  # it may be the first card, and the second follows quickly
            elif changed[face].mean() > _CHANGED_SHARE or self._spot_at(card) is None:
                landed = before is not None and not _same_picture(thumb[face], before[face])
                lately = before is not None and not _same_picture(thumb[face], self._lately[0][face])
                new += self._note(Spot(card, frame, UNKNOWN, landed), lately)
                if landed and (spot := self._spot_at(card)) and spot.label in (UNKNOWN, BACK):
                    self.arrivals.append(card)
        self._looked = thumb if before is None else np.where(unsettled[..., None], before, thumb)
        self._learn_backs(new)
        return [spot for spot in new if not self.is_back(spot)]

    def forget_faces(self) -> None:
        """The table has been cleared for another game."""
        self._spots = [spot for spot in self._spots if spot.label in (UNKNOWN, BACK)]

    def is_back(self, spot: Spot) -> bool:
        with self._stopwatch.stage("classifier"):
            reading = spot.reading if spot.label == spot.reading.label else Reading(UNKNOWN)
            return self._backs.match(reading, spot.frame.image, spot.card.outline)

    def _find(self, frame: Frame, stirred: Mask, added: Mask, playing: bool) -> list[Found]:
        if self.width_px and (playing or self._size_is_known or frame.t - self._sized_t < _RESIZE_GAP_S):
            cards = self._search.within(frame.image, stirred, self.width_px)
        elif frame.t - self._sized_t >= _RESIZE_GAP_S / 2:
            cards, self._sized_t = self._search.everywhere(frame.image), frame.t
        else:
            cards = []
        cards += self._search.missed(frame.image, added, stirred, cards)
        if cards and not (playing or self._size_is_known):
            self.width_px = float(np.median([card.width_px for card in cards[:3]]))
        return cards

    def _spot_at(self, card: Found) -> Spot | None:
        return next((spot for spot in reversed(self._spots) if spot.gap_widths(*card.centre) < _SAME_SPOT_WIDTHS), None)

    def _note(self, seen: Spot, lately: bool) -> list[Spot]:
        """A known face that came `lately` has landed, though the finder was slow. Any other may be a stack's back."""
        old = self._spot_at(seen.card)
        if old and not seen.landed:
            seen = replace(seen, landed=old.landed, under=old.under, again=True)
        elif old and self._same(old, seen):
            if old.gap_widths(*seen.card.centre) < 0.15 or not old.landed:
                return []  # a stack shows the same back after every flip
        elif old:
            seen = replace(seen, under=replace(old, under=None))
        with self._stopwatch.stage("classifier"):
            reading = self._faces.read(seen.frame.image, seen.card.outline)
        label = reading.label
        if label != UNKNOWN and label not in self.unproven:
            self.width_px, self._size_is_known = seen.card.width_px, True
            seen = replace(seen, landed=seen.landed or (lately and old is None))
        spot = replace(seen, label=UNKNOWN if label in self.unproven else label, reading=reading)
        self._spots = [*(other for other in self._spots[-_MOST_SPOTS:] if other is not old), spot]
        return [spot]

    def _learn_backs(self, new: list[Spot]) -> None:
        for spot in new:
            if spot.label == UNKNOWN and not self.is_back(spot):
                far = (other for other in self._spots if spot.gap_widths(*other.card.centre) > _APART_WIDTHS)
                if twin := next((other for other in far if self._same(other, spot) or self._same(spot, other)), None):
                    self.backs_seen += 1
                    for view in (spot, twin):
                        self._backs.add(view.frame.image, view.card.outline)

    def _same(self, first: Spot, second: Spot) -> bool:
        with self._stopwatch.stage("classifier"):
            return self._faces.same(first.frame.image, first.card.outline, second.frame.image, second.card.outline)


def _thumbnail(image: Image) -> Floats:
    scale = _THUMB_PX / max(image.shape[:2])
    size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
    small = cv2.resize(cv2.resize(image, [2 * side for side in size]), size, interpolation=cv2.INTER_AREA)
    return np.sqrt(small.astype(np.float32))


def _same_picture(now: Floats, before: Floats) -> bool:
    a, b = (pixels.ravel() - pixels.mean() for pixels in (now, before))
    return bool(a @ b > _SAME_PICTURE * np.sqrt((a @ a) * (b @ b)))
