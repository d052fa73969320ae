"""Learns a deck's faces from one photo of its cards laid out."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from referee.base.errors import InputError
from referee.base.language import tr, trn
from referee.cards.deck.faces import Faces
from referee.cards.find.spread import Spread
from referee.cards.read.cutout import Cutout
from referee.cards.read.template import Template
from referee.cards.read.twins import twin_fits
from referee.rules.labels import UNKNOWN

_OTHER_PRINT = 0.3  # the clash of strokes: copies in one photo give under 0.1, and another digit mostly over 0.4
_RIM = np.ones((9, 9), np.uint8)  # nearer the edge than this, outlines differ


@dataclass(frozen=True)
class Findings:
    """`advice` says what would help. It is always there, since only the table knows how many cards it laid out."""

    count: str
    advice: str
    seems_short: bool


def learn_spread(spread: Spread, faces: Faces, name: str) -> Findings:
    """Copies of one face, and cards that `faces` has, add nothing. `name` is the photo's, for messages."""
    known = set(faces.labels)
    labels = list(_grouped(spread, faces))
    seen, unread = set(labels) - {UNKNOWN}, labels.count(UNKNOWN)
    count = [
        trn("I found {count} card in {name}.", "I found {count} cards in {name}.", len(labels), name=name),
        tr("Different faces: {faces}. New to the deck: {new}.", faces=len(seen), new=len(seen - known)),
        tr("I could not make out {unread} of them.", unread=unread) if unread else "",
    ]
    seems_short = bool(spread.seems_short or unread or not labels)
    advice = [
        tr("I seem to have missed some cards.") if seems_short else tr("Did you lay out more?"),
        tr(
            "Leave a finger's width between them, on a plain table of another colour, and take them all from above. "
            "Another photo adds only what is missing."
        ),
    ]
    return Findings(" ".join(filter(None, count)), " ".join(advice), seems_short)


def no_card_in(name: str) -> InputError:
    return InputError(
        tr("There is no card to be seen in {name}. Lay them face up and apart, and shoot from above.", name=name)
    )


def _grouped(spread: Spread, faces: Faces) -> Iterator[str]:
    """In play, a faint difference near a card's edge may be a finger. Here it is print."""
    firsts: dict[str, Template] = {}
    for outline in spread.outlines:
        card, layout = Template(Cutout.of(spread.image, outline)), faces.layout()
        others = {label for label, first in firsts.items() if _differs_in_a_detail(card, first)}
        faces.arrange({face: label for face, label in layout.items() if label not in others})
        try:
            label = faces.remember(spread.image, faces.read(spread.image, outline))
        finally:
            faces.arrange(layout | faces.layout())
        firsts.setdefault(label, card)
        yield label


def _differs_in_a_detail(card: Template, other: Template) -> bool:
    clashes = [other.strokes.clash(card.patch, aligned.pose) for aligned in twin_fits(card, other)]
    worst = [(clash.amount * cv2.erode(clash.seen, _RIM, borderValue=0)).max() - clash.usual for clash in clashes]
    return bool(worst and min(worst) > _OTHER_PRINT)
