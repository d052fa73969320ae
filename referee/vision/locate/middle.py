"""Before play, the pile's place is shown by a card that lies near the middle of the picture."""

import math
from collections.abc import Sequence

SURE_SCORE = 0.5  # the finder's
_MIDDLE_SHARE = 0.22  # of the picture's shorter side, from its centre: the players' stacks lie further out


def off_centre(place: Sequence[float], shape: Sequence[int]) -> float:
    height, width = shape[:2]
    return math.dist(place, (width / 2, height / 2)) / min(height, width)


def is_in_middle(place: Sequence[float], shape: Sequence[int]) -> bool:
    return off_centre(place, shape) < _MIDDLE_SHARE
