"""Finds where the pile will be, before there is a game to show it. Seats are measured from there."""

import math
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

from referee.base.arrays import Image
from referee.cards.find.finder import CardFinder
from referee.game.framing import Pile
from referee.vision.locate.middle import SURE_SCORE, is_in_middle, off_centre

_LOOK_EVERY_S = 0.7  # keeps up with somebody who is aiming the camera
_AGREEING_LOOKS = 3  # in a row, so that a passing hand changes nothing


class PileSpotter:
    """The pile is a card near the middle, or else the only card there is. `sure` says that looking has told."""

    def __init__(self) -> None:
        self.pile: Pile | None = None
        self.sure = False
        self._finder: CardFinder | None = None
        self._worker = ThreadPoolExecutor(1, "pile-spotter")  # a look at the whole picture lasts several frames
        self._look: Future[list[Pile]] | None = None
        self._looked_at = -math.inf
        self._without_middle: deque[list[Pile]] = deque(maxlen=_AGREEING_LOOKS)

    def see(self, image: Image) -> None:
        """Never waits."""
        if self._look and self._look.done():
            self._judge(self._look.result(), *image.shape[:2])
            self._look, self._looked_at = None, time.monotonic()
        if self._look is None and time.monotonic() - self._looked_at >= _LOOK_EVERY_S:
            self._look = self._worker.submit(self._find, image)

    def close(self) -> None:
        self._worker.shutdown(wait=False)

    def _find(self, image: Image) -> list[Pile]:
        self._finder = self._finder or CardFinder()
        cards = (card for card in self._finder.find(image) if card.score >= SURE_SCORE)
        return [Pile(float(card.centre[0]), float(card.centre[1]), float(card.width_px)) for card in cards]

    def _judge(self, cards: list[Pile], height: int, width: int) -> None:
        nearest = min(cards, key=lambda card: off_centre((card.x, card.y), (height, width)), default=None)
        looks = self._without_middle
        if nearest and is_in_middle((nearest.x, nearest.y), (height, width)):
            looks.clear()
            self.pile, self.sure = nearest, True
            return
        looks.append(cards)
        if len(looks) == _AGREEING_LOOKS:
            alone = nearest and all(len(look) == 1 and _same_place(look[0], nearest) for look in looks)
            self.pile, self.sure = nearest if alone else None, True


def _same_place(card: Pile, other: Pile) -> bool:
    return math.hypot(card.x - other.x, card.y - other.y) < card.card_width_px
