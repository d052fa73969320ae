"""Finds a log's cards again in its footage. A log says what landed and when, but not where."""

import bisect
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Points
from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import inspect_deck
from referee.cards.find.edges import follows_edges
from referee.cards.find.finder import CardFinder, Found
from referee.cards.find.outline import centre_and_width, filled, moved, placement, resample
from referee.rules.labels import BACK, UNKNOWN
from referee.rules.observations import Card, Sighting
from referee.video.footage import Footage
from referee.video.frame import Frame
from referee.video.scrubber import Scrubber

_LOOKS = (0.6, 0.8, 0.4, 0.2, 0.95)  # as shares of the time for which a card is on top; hands are there at both ends
_ON_TOP_S = 2.0  # at the most: the log may have missed what came next
_NEXT_ARRIVES_S = 0.1
_BEFORE_S = 0.4  # a card is still in the air this long before it lands
_CARDS_TRIED = 5  # for the place of the pile
_PLACE_HOLDS_S = 8.0
_NEAR_WIDTHS, _ROUND_WIDTHS = 0.9, 4.0  # how far from the last card one may land, and how much is searched for it
SURE_SCORE = 0.6  # of the finder
_NEW_LEVELS = 12  # a card that has just landed differs by this much from what lay there
_MIDDLE_SHARE = 0.15  # of the shorter side: a card's width, if no card could be found


@dataclass(frozen=True)
class PilePlace:
    """Where the pile is, and a card's width, in pixels."""

    centre: tuple[float, float]
    width_px: float

    def to_frame(self, span_widths: float, side_px: int) -> Floats:
        """From the pixels of a square close-up."""
        return placement(self.centre, span_widths * self.width_px / side_px) @ placement(((1 - side_px) / 2,) * 2, 1)

    def close_up(self, image: Image, span_widths: float, side_px: int) -> Image:
        return resample(image, self.to_frame(span_widths, side_px), (side_px, side_px), cv2.BORDER_CONSTANT)


@dataclass(frozen=True, eq=False)
class CardView:
    """A card on top of the pile. Its outline is that of the deck's own photo laid over it, or else the finder's."""

    frame: Frame
    outline: Points
    by: Literal["deck", "finder"]

    @property
    def place(self) -> PilePlace:
        return PilePlace(*centre_and_width(self.outline))


class CardSearch:
    """`history` is the game as corrected."""

    def __init__(self, footage: Footage, deck: Path | None, history: Sequence[Sighting]) -> None:
        self.faces = Faces(inspect_deck(deck)[0] if deck else None)
        self.finder = CardFinder()
        self._footage, self._scrubber = footage, Scrubber(footage)
        self._times = [event.t for event in history]
        self._cards = [event for event in history if isinstance(event, Card)]
        self._last: CardView | None = None

    def place_at(self, t: float) -> PilePlace:
        """The middle of the picture if no card about then can be found."""
        width, height = self._footage.size
        return self._found_place(t) or PilePlace((width / 2, height / 2), _MIDDLE_SHARE * min(width, height))

    def find(self, card: Card) -> CardView | None:
        """The clearest sight of this card while it was on top, if there was any."""
        place = self._found_place(card.t)
        if place is None:
            return None
        laid_over: list[tuple[float, CardView]] = []
        unread: list[Frame] = []
        for frame in self._looks(card):
            reading = self.faces.search(frame.image, place.centre, place.width_px)
            if reading.outline is not None and reading.candidates[0][0] == card.card:
                laid_over.append((reading.clean + reading.score, CardView(frame, reading.outline, "deck")))
                if reading.clean:
                    break
            # The card beneath is still on show until the flipper's hand has gone.
            elif reading.label == UNKNOWN or reading.label != self._beneath(card):
                unread.append(frame)
        if laid_over:
            self._last = max(laid_over, key=itemgetter(0))[1]
            return self._last
        finds = [(found, frame) for frame in unread for found in self._near(frame, place)[:1]]
        for found, frame in sorted(finds, key=lambda each: -each[0].score):
            if follows_edges(frame.image, found.outline) and self._novelty(frame, found.outline, card) > _NEW_LEVELS:
                return CardView(frame, found.outline, "finder")
        return None

    def close(self) -> None:
        self._scrubber.close()

    def _found_place(self, t: float) -> PilePlace | None:
        if self._last and abs(self._last.frame.t - t) < _PLACE_HOLDS_S:
            return self._last.place
        cards = sorted(self._cards, key=lambda card: abs(card.t - t))[:_CARDS_TRIED]
        newest: list[tuple[float, CardView]] = []
        for card in cards:
            for frame in self._looks(card, _LOOKS[:1]):
                for found in self.finder.find(frame.image):
                    label = self.faces.read(frame.image, found.outline).label
                    if label == card.card != UNKNOWN:
                        self._last = CardView(frame, found.outline, "finder")
                        return self._last.place
                    if found.score > SURE_SCORE and label != BACK:
                        newest.append(
                            (self._novelty(frame, found.outline, card), CardView(frame, found.outline, "finder"))
                        )

        # With no face to know it by, the pile is where the picture changes with every card.
        def support(view: CardView) -> float:
            place = view.place
            return sum(new for new, other in newest if math.dist(other.place.centre, place.centre) < place.width_px)

        self._last = max((view for _, view in newest), key=support, default=None)
        return self._last.place if self._last else None

    def _looks(self, card: Card, shares: Sequence[float] = _LOOKS) -> Iterator[Frame]:
        index = bisect.bisect(self._times, card.t)
        until_t = self._times[index] - _NEXT_ARRIVES_S if index < len(self._times) else math.inf
        on_top_s = min(until_t - card.t, _ON_TOP_S)
        for share in shares if on_top_s > 0 else ():
            if card.t <= (frame := self._scrubber.at(card.t + share * on_top_s)).t:
                yield frame

    def _beneath(self, card: Card) -> str | None:
        return next((other.card for other in reversed(self._cards) if other.t < card.t), None)

    def _near(self, frame: Frame, place: PilePlace) -> list[Found]:
        side_px = round(_ROUND_WIDTHS * place.width_px)
        to_frame = place.to_frame(_ROUND_WIDTHS, side_px)
        finds = self.finder.find(place.close_up(frame.image, _ROUND_WIDTHS, side_px), place.width_px)
        return [
            Found(outline, found.score, *centre_and_width(outline))
            for found in finds
            if found.score > SURE_SCORE
            and math.dist(centre_and_width(outline := moved(found.outline, to_frame))[0], place.centre)
            < _NEAR_WIDTHS * place.width_px
        ]

    def _novelty(self, frame: Frame, outline: Points, card: Card) -> float:
        before = self._scrubber.at(card.t - _BEFORE_S)
        inside = filled(outline, *frame.image.shape[:2])
        return float(np.mean(cv2.absdiff(frame.image, before.image)[inside])) if inside.any() else 0.0
