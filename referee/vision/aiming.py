"""Keeps the pile in the middle of the close-up as it wanders."""

import numpy as np

from referee.cards.find.outline import centre_and_width
from referee.vision.closeup.lens import Lens
from referee.vision.pile.layout import Layout
from referee.vision.pile.looks import Look

_OFF_CENTRE_WIDTHS, _OFF_SIZE = 0.3, 0.12  # beyond these the lens is aimed again
_AIMED_CARDS = 3


class Aimer:
    def __init__(self) -> None:
        self._aimed_at: Look | None = None

    def better_lens(self, layout: Layout, lens: Lens) -> Lens | None:
        """None unless a new card shows that the pile has moved."""
        looks = [card.look for card in layout.cards if card.look][-_AIMED_CARDS:]
        if not looks or looks[-1] is self._aimed_at:
            return None
        self._aimed_at = looks[-1]
        centres, widths_px = zip(*(centre_and_width(look.outline) for look in looks), strict=True)
        # The lens has a say too, so that one card that misses the pile does not draw it away.
        x, y = np.median([*centres, (lens.x, lens.y)], axis=0).tolist()
        width_px = float(np.median([*widths_px, lens.width_px]))
        has_moved = np.hypot(x - lens.x, y - lens.y) > _OFF_CENTRE_WIDTHS * lens.width_px
        is_resized = abs(width_px / lens.width_px - 1) > _OFF_SIZE
        return Lens(x, y, width_px, lens.span_widths) if has_moved or is_resized else None
