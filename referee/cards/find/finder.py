"""Finds uncovered cards of any deck, with our own Ultralytics segmentation network."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Points
from referee.base.errors import InputError, SetupError
from referee.base.language import tr
from referee.base.onnx import Network
from referee.base.paths import MODELS
from referee.cards.find.edges import follows_edges
from referee.cards.find.outline import centre_and_width, filled, largest_outline, moved, overlap, placement, resample

# `REFEREE_FINDER` names weights to use in place of ours.
FINDER_MODEL = Path(os.environ.get("REFEREE_FINDER") or MODELS / "finder.onnx").expanduser()

_BEST_WIDTH_PX = 44  # the card width that the network saw most in training
_KNOWN_WIDTHS_PX = (22, 78)  # and the range that it saw
_FAR_WIDTH_PX, _SMALL = 33, 0.83  # for another look at a find that is under this share of the width expected
_STRIDE_PX, _MASK_CELL_PX = 32, 4
_LONGEST_INPUT_PX = 1024  # bounds the time, whatever width is asked for
LEAST_SCORE, SURE_SCORE = 0.25, 0.6  # below the first, finds are mostly table
_SAME_CARD_OVERLAP = 0.45  # two uncovered cards cannot overlap, so outlines that do are one card
_MOST_CARDS = 24
# A second look: the card's width in each view, the turn between views in radians, and the views' side.
_VIEW_WIDTHS_PX, _VIEW_TURN, _VIEW_PX = (30, 34, 38, 34, 38, 42), 1.1, 96
_LEAST_VOTES = 0.42  # a little under half, since a view more often loses part of a card than adds to it
_PICTURE_WIDTHS = 0.65  # of a card: a smaller find on it is a picture
_FILLING = 0.7  # of the picture's side
# With no width given, the picture's geometric mean side is scaled to each of these: cards from 3% to all of it.
_SEARCH_SIDES_PX = (64, 112, 200, 360, 640)


@dataclass(frozen=True, eq=False)
class Found:
    """An uncovered card, in the picture's pixels. The outline goes on under fingers."""

    outline: Points
    score: float
    centre: tuple[float, float]
    width_px: float


class CardFinder:
    """Knows no deck. A card under fingers is found; one under another card is not."""

    def __init__(self) -> None:
        self._network = _network(FINDER_MODEL)

    def find(self, image: Image, card_width_px: float | None = None) -> list[Found]:
        """The uncovered cards, surest first. A width, right to within a third, saves a search over five scales."""
        if min(image.shape[:2]) == 0:
            return []
        if not card_width_px:
            cards = self.find_at_sides(image, _SEARCH_SIDES_PX)
            return [card for card in cards if not _is_outsize(card, cards)]
        cards = self._at_scale(image, _BEST_WIDTH_PX / card_width_px)
        if small := [card for card in cards if card.score > SURE_SCORE and card.width_px < _SMALL * card_width_px]:
            # It may be a plate or a ball that is drawn on the card. From further away the card itself stands out.
            for card in self._at_scale(image, _FAR_WIDTH_PX / card_width_px):
                parts = [part for part in small if overlap(part.outline, card.outline) > _SAME_CARD_OVERLAP]
                if parts and card.width_px > _SMALL * card_width_px:
                    cards = _distinct([card, *(other for other in cards if other not in parts)])
        return cards

    def find_at_sides(self, image: Image, sides_px: tuple[int, ...], nested: bool = False) -> list[Found]:
        """Searches the picture reduced to each size, then looks again at each find, at the scales that suit it.

        `nested` keeps a find that lies within another: mostly a picture on a card, but sometimes a card on a tray.
        """
        side = np.sqrt(image.shape[0] * image.shape[1])
        rough = _distinct([card for target in sides_px for card in self._at_scale(image, target / side)])
        cards: list[Found] = []
        for guess in sorted(rough, key=lambda card: -card.width_px):
            if not nested and any(_is_printed_on(guess, card) for card in cards):
                continue
            card = self.look_again(image, guess)
            # A whole table with things on it can pass for a card with pictures, but it has no edge.
            if card and (card.width_px < _FILLING * side or follows_edges(image, card.outline)):
                cards.append(card)
        return _distinct(cards)

    def look_again(self, image: Image, guess: Found) -> Found | None:
        """What most of several views agree on. One view alone can take part of a busy card for the whole."""
        views: list[Found] = []
        for number, width_px in enumerate(_VIEW_WIDTHS_PX):
            to_image = placement(guess.centre, guess.width_px / width_px, number * _VIEW_TURN)
            to_image = to_image @ placement(((1 - _VIEW_PX) / 2,) * 2, 1)
            cards = self._detect(resample(image, to_image, (_VIEW_PX, _VIEW_PX)), to_image)
            same = (card for card in cards if overlap(card.outline, guess.outline) > _SAME_CARD_OVERLAP)
            if card := next(same, None):
                views.append(card)
                guess = card if card.width_px > guess.width_px else guess
            elif number > 2 * len(views):
                return None
        to_image = placement(guess.centre, guess.width_px / _VIEW_PX) @ placement((-_VIEW_PX,) * 2, 1)
        to_votes, side = np.linalg.inv(to_image), 2 * _VIEW_PX
        votes = np.mean([filled(moved(view.outline, to_votes), side, side) for view in views], 0)
        outline = largest_outline(cv2.GaussianBlur(votes, (0, 0), 2) > _LEAST_VOTES)
        if outline is None:
            return None
        outline = moved(cv2.approxPolyDP(outline, 0.6, True)[:, 0], to_image)
        return Found(outline, sum(view.score for view in views) / len(_VIEW_WIDTHS_PX), *centre_and_width(outline))

    def _at_scale(self, image: Image, scale: float) -> list[Found]:
        height, width = image.shape[:2]
        scale = min(scale, _LONGEST_INPUT_PX / max(height, width))
        across, down = (max(3, int(np.ceil(side * scale / _STRIDE_PX - 0.2))) * _STRIDE_PX for side in (width, height))
        middle = placement(((width - 1) / 2, (height - 1) / 2), 1 / scale)
        to_image = middle @ placement(((1 - across) / 2, (1 - down) / 2), 1)
        cards = self._detect(resample(image, to_image, (across, down)), to_image)
        return [card for card in cards if 0 <= card.centre[0] < width and 0 <= card.centre[1] < height]

    def _detect(self, picture: Image, to_image: Floats) -> list[Found]:
        levels = np.bincount(picture[::4, ::4].ravel()).cumsum()
        brightest = max(int(levels.searchsorted(0.995 * levels[-1])), 60)  # a dim room is lifted to the usual level
        batch = np.multiply(cv2.split(picture), np.float32(0.9 / brightest), dtype=np.float32)[None]
        detections, prototypes = (output[0] for output in self._network.run(batch))
        likely = detections[:, detections[4] > LEAST_SCORE].T
        boxes = np.hstack([likely[:, :2] - likely[:, 2:4] / 2, likely[:, 2:4]])
        cards: list[Found] = []
        for best in list(cv2.dnn.NMSBoxes(boxes.tolist(), likely[:, 4].tolist(), 0, 0.6))[:_MOST_CARDS]:
            outline = _outline(boxes[best], likely[best, 5:], prototypes)
            if outline is not None and _KNOWN_WIDTHS_PX[0] * 0.8 < centre_and_width(outline)[1] < _KNOWN_WIDTHS_PX[1]:
                outline = moved(outline, to_image)
                if all(overlap(outline, other.outline) < _SAME_CARD_OVERLAP for other in cards):
                    cards.append(Found(outline, float(likely[best, 4]), *centre_and_width(outline)))
        return sorted(cards, key=lambda card: -card.score)


@cache
def _network(model: Path) -> Network:
    """Shared by all finders, since a network keeps the working memory of the largest picture that it has seen."""
    try:
        return Network(model)
    except SetupError:
        if model.parent == MODELS:
            raise
        raise InputError(
            tr("There are no weights of a finder in {model}. Mend REFEREE_FINDER, or unset it.", model=model)
        ) from None


def _outline(box: Floats, weights: Floats, prototypes: Floats) -> Points | None:
    """The edge of one detection's mask, in the network's pixels."""
    left, top = np.maximum(box[:2] / _MASK_CELL_PX - 0.5, 0).astype(int)
    right, bottom = np.ceil((box[:2] + box[2:]) / _MASK_CELL_PX + 0.5).astype(int)
    logits = np.tensordot(weights, prototypes[:, top:bottom, left:right], 1)
    if logits.size == 0:
        return None
    zoom = 2 * _MASK_CELL_PX
    outline = largest_outline(cv2.resize(logits, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC) > 0)
    if outline is None:
        return None
    corners = cv2.approxPolyDP(outline, 0.7, True)[:, 0]
    return np.asarray(((corners + 0.5) / zoom + (left, top)) * _MASK_CELL_PX - 0.5, np.float32)


def _is_printed_on(part: Found, card: Found) -> bool:
    """A much smaller find within a sure card is a picture on it."""
    inside = cv2.pointPolygonTest(card.outline, part.centre, False) > 0
    return inside and card.score > SURE_SCORE and part.width_px < _PICTURE_WIDTHS * card.width_px


def _is_outsize(card: Found, cards: list[Found]) -> bool:
    """Cards in one picture have one size. A much larger find, beside a surer one, is a patch of table."""
    return any(
        other.score > card.score
        and other.width_px < _PICTURE_WIDTHS * card.width_px
        and cv2.pointPolygonTest(card.outline, other.centre, False) < 0
        for other in cards
    )


def _distinct(cards: list[Found]) -> list[Found]:
    kept: list[Found] = []
    for card in sorted(cards, key=lambda card: -card.score):
        if len(kept) < _MOST_CARDS and all(overlap(card.outline, other.outline) < _SAME_CARD_OVERLAP for other in kept):
            kept.append(card)
    return kept
