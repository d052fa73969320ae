"""Draws what the referee sees and says on a copy of the picture. It gives no pattern away."""

import math
from collections.abc import Iterable, Mapping, Sequence

import cv2
import numpy as np

from referee.base.arrays import Image, Points
from referee.base.language import tr
from referee.rules.calls import Call
from referee.rules.state import GameState, PlayerState
from referee.rules.wording import count_text
from referee.show.colours import NOBODY_COLOUR, player_colours
from referee.show.lettering import INK, WHITE, Colour, bgr, put_label
from referee.video.frame import Frame
from referee.vision.view import HandView, Still, View

CAPTION_S = 2.5  # about as long as a call takes to say
_MOST_CAPTIONS = 3  # "Bo takes 9 cards. Ann is out. Bo wins!"
# Sizes are shares of the picture's shorter side.
_CAPTION_SIZE, _NAME_SIZE, _LINE_SIZE = 0.052, 0.036, 0.004
_RING_WIDTHS = 1.15  # from the middle of the pile to its ring, in card widths


class Overlay:
    def __init__(self) -> None:
        self._captions: list[Call] = []

    def tell(self, calls: Iterable[Call]) -> None:
        """Calls made at one time are shown together, in place of those before."""
        for call in calls:
            together = [other for other in self._captions if other.at == call.at]
            self._captions = [*together, call][-_MOST_CAPTIONS:]

    def draw(self, frame: Frame, view: View, state: GameState) -> Image:
        image = frame.image.copy()
        height, width = image.shape[:2]
        side, colours = min(height, width), player_colours(state)
        line_px = max(1, round(side * _LINE_SIZE))
        if view.pile and view.card_width_px:
            centre = round(view.pile[0]), round(view.pile[1])
            cv2.circle(image, centre, round(view.card_width_px * _RING_WIDTHS), WHITE, line_px // 2 + 1, cv2.LINE_AA)
        if view.top_outline is not None and not _is_under_a_hand(view.top_outline, view.hands):
            _outline(image, [view.top_outline], WHITE, line_px)
        draw_hands(image, view.hands, colours, line_px)
        for player in state.players:
            count = count_text(player.cards, about=player.about)
            text = tr("{name}: out", name=player.name) if player.out else f"{player.name}: {count}"
            place = _place(player, view.pile or (width / 2, height / 2), width, height)
            ink, paper = bgr(colours[player.name]), INK
            if player.name == state.due:
                ink, paper = paper, ink
            put_label(image, text, place, side * _NAME_SIZE, ink, paper, width / 3)
        shown = [call for call in self._captions if frame.t < call.at + CAPTION_S]
        for row, call in enumerate(shown):
            paper = bgr(colours[call.player]) if call.player in colours else WHITE
            y = height - side * _CAPTION_SIZE * 1.7 * (len(shown) - row + 0.3)
            put_label(image, call.text, (width / 2, y), side * _CAPTION_SIZE, INK, paper)
        return image


def still_picture(still: Still, colours: Mapping[str, str], side_px: int) -> Image:
    """A close-up, with its hands outlined."""
    height, width = still.image.shape[:2]
    shrinks = width > side_px
    image = cv2.resize(still.image, (side_px, side_px), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)
    scale = np.array([side_px / width, side_px / height])
    hands = [HandView(hand.player, tuple(outline * scale for outline in hand.outlines)) for hand in still.hands]
    draw_hands(image, hands, colours, max(2, side_px // 120))
    return image


def draw_hands(image: Image, hands: Iterable[HandView], colours: Mapping[str, str], line_px: int) -> None:
    """Outlines each hand in its player's colour."""
    for hand in hands:
        _outline(image, hand.outlines, bgr(colours.get(hand.player or "", NOBODY_COLOUR)), line_px)


def _is_under_a_hand(card: Points, hands: Iterable[HandView]) -> bool:
    shapes = (np.asarray(outline, np.float32) for hand in hands for outline in hand.outlines if len(outline))
    return len(card) > 0 and any(cv2.pointPolygonTest(shape, card.mean(axis=0).tolist(), False) > 0 for shape in shapes)


def _outline(image: Image, outlines: Sequence[Points], colour: Colour, line_px: int) -> None:
    """A dark edge keeps the line visible on a table of its own colour."""
    shapes = [np.round(outline).astype(np.int32) for outline in outlines if len(outline)]
    cv2.polylines(image, shapes, True, INK, line_px + 2, cv2.LINE_AA)
    cv2.polylines(image, shapes, True, colour, line_px, cv2.LINE_AA)


def _place(player: PlayerState, pile: tuple[float, float], width: int, height: int) -> tuple[float, float]:
    """Where the line from the pile to a seat leaves the picture."""
    angle = player.clock / 12 * math.tau
    dx, dy = math.sin(angle), -math.cos(angle)
    reach = min(
        ((size if step > 0 else 0) - start) / step
        for size, start, step in ((width, pile[0], dx), (height, pile[1], dy))
        if abs(step) > 1e-6
    )
    return pile[0] + reach * dx, pile[1] + reach * dy
