"""Says in plain words what is wrong with a picture of the table."""

from dataclasses import dataclass

from referee.base.language import tr
from referee.vision.blindness import LEAST_CARD_PX

_MOST_CARD_SHARE = 0.36  # of the picture's shorter side: any nearer, and a hand on the pile hides its arm
_LEAST_ROOM_WIDTHS = 1.0  # from the pile's middle to the picture's edge, for the arms on that side


@dataclass(frozen=True)
class Advice:
    title: str
    text: str


@dataclass(frozen=True)
class Pile:
    """Its middle and a card's width, in pixels."""

    x: float
    y: float
    card_width_px: float


def on_framing(pile: Pile, height: int, width: int) -> list[Advice]:
    if pile.card_width_px < LEAST_CARD_PX:
        return [Advice(tr("Too far."), tr("The cards are too small to read. Bring the camera closer."))]
    if pile.card_width_px > _MOST_CARD_SHARE * min(height, width):
        return [Advice(tr("Too close."), tr("I need to see whose arm is whose. Move the camera higher."))]
    if min(pile.x, pile.y, width - pile.x, height - pile.y) < _LEAST_ROOM_WIDTHS * pile.card_width_px:
        return [
            Advice(tr("Pile at the edge."), tr("Move the pile or the camera, so that the pile is nearer the middle."))
        ]
    return []
