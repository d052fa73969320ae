"""What to change at a table where the warm-up saw too little. Only such a table is told of these faults."""

from collections.abc import Mapping
from itertools import combinations

import cv2
import numpy as np

from referee.base.arrays import Image
from referee.base.language import tr
from referee.game.framing import Advice, Pile, on_framing
from referee.rules.seats import clock_gap_hours
from referee.vision.blindness import is_dark
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SIDE_PX, SPAN_WIDTHS
from referee.vision.closeup.shots import within
from referee.vision.seats.looks import HAND
from referee.vision.seats.seating import Learnt
from referee.vision.steady import TableFrame

_MOST_JOLTS = 15  # frames in which the table was lost: half a second
_LIKE_TABLE = 0.25  # a hand's colour against the table's, in logarithms
_BUSY_SPREAD = 0.3  # of the cloth's brightness, as a share of its mean
_CLOTH_WIDTHS = 1.3  # from the pile's middle
_CROWDED_HOURS = 1.6
_MOST_ADVICE = 2


def what_to_change(image: Image | None, pile: Pile | None, players: Mapping[str, Learnt], jolts: int) -> list[Advice]:
    """The likeliest causes first."""
    advice = []
    if image is not None and is_dark(image):
        advice.append(Advice(tr("More light."), tr("Switch on a lamp near the table.")))
    if image is None or pile is None:
        text = tr("Lay one card in the middle of the picture, and check that the picture is sharp.")
        return [*advice, Advice(tr("A card in the middle."), text)]
    advice += on_framing(pile, *image.shape[:2])
    if jolts > _MOST_JOLTS:
        advice.append(Advice(tr("A steadier camera."), tr("Fix it to something that nobody slaps.")))
    if any(look and np.linalg.norm(look.colours[HAND]) < _LIKE_TABLE for _, look in players.values()):
        advice.append(Advice(tr("A blue or green cloth."), tr("The table is the colour of somebody's hands.")))
    elif _is_busy(image, pile):
        advice.append(Advice(tr("A plain cloth."), tr("The pattern hides hands from me.")))
    seats = [arms.seat for arms, _ in players.values() if arms]
    if any(clock_gap_hours(*pair) < _CROWDED_HOURS for pair in combinations(seats, 2)):
        advice.append(Advice(tr("Sit further apart."), tr("Two players' arms come from the same place.")))
    text = tr("Point it straight down, with everybody's forearms in view, and check that the picture is sharp.")
    return [*advice, Advice(tr("A higher camera."), text)][:_MOST_ADVICE]


def _is_busy(image: Image, pile: Pile) -> bool:
    """Arms and stacks lie in a few of the squares, and a pattern in most."""
    close_up = Lens(pile.x, pile.y, pile.card_width_px, SPAN_WIDTHS).cut(TableFrame(0, image), SIDE_PX)
    grey = cv2.cvtColor(close_up, cv2.COLOR_BGR2GRAY).astype(np.float32)
    mean, square = (cv2.blur(each, (SIDE_PX // 5,) * 2) for each in (grey, grey**2))
    spreads = np.sqrt(np.maximum(square - mean**2, 0)) / (mean + 10)
    return bool(np.median(spreads[~within(np.zeros(2), _CLOTH_WIDTHS)]) > _BUSY_SPREAD)
