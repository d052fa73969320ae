"""Takes the slant out of a photo of many cards, which are all of one size on the table."""

import itertools

import numpy as np

from referee.base.arrays import Floats, Mask
from referee.cards.find.outline import centre_and_width, moved, placement
from referee.cards.find.shapes import Outlines, gaps_between

_FOCAL_SIDES = 0.8  # a phone's main camera, in the photo's longer side
_LEANS = np.tan(np.radians(np.arange(-48, 49, 3)))  # of the table, along each side of the photo
_SAME_SIZE = 0.04
_LEVEL_IS_LIKELIER = 0.25  # with few cards, or one row of them, some slant always fits by chance
LEAST_CARDS, _MOST_EXAMPLES = 6, 150
_MARGIN_WIDTHS = 3.5  # of table that is kept around the cards: some may not have been found yet
_NEAREST_HORIZON = 0.4  # of the distance to the table at the photo's middle


def overhead_view(seen: Outlines, height: int, width: int) -> tuple[Floats, tuple[int, int]]:
    """The transform from the photo to a view from straight above, at about its scale, and that view's size."""
    centres, widths_px = (np.array(each) for each in zip(*map(centre_and_width, seen.outlines), strict=True))
    to_rays = np.linalg.inv(placement((width / 2, height / 2), _FOCAL_SIDES * max(height, width)))
    rays = np.column_stack([moved(centres, to_rays), np.ones(len(centres))])
    normal, cards = _table_normal(rays, widths_px, seen)
    outlines = [seen.outlines[card] for card in np.flatnonzero(cards)]
    if len(np.unique(np.round(centres[cards] / np.median(widths_px[cards])), axis=0)) < LEAST_CARDS:
        return np.eye(3), (width, height)
    across = np.array((normal[2], 0, -normal[0])) / np.hypot(normal[0], normal[2])
    to_table = np.array([across, np.cross(normal, across), normal]) @ to_rays
    laid = [moved(outline, to_table) for outline in outlines]
    card_width = float(np.median([centre_and_width(outline)[1] for outline in laid]))
    least, most = (
        np.vstack(laid).min(0) - _MARGIN_WIDTHS * card_width,
        np.vstack(laid).max(0) + _MARGIN_WIDTHS * card_width,
    )
    corners = np.array([(0, 0, 1), (width, 0, 1), (width, height, 1), (0, height, 1)]) @ to_table.T
    corners = corners[:, :2] / np.maximum(corners[:, 2:], _NEAREST_HORIZON * normal[2])
    least, most = np.maximum(least, corners.min(0)), np.minimum(most, corners.max(0))
    scale = float(np.median(widths_px[cards])) / card_width
    size = np.ceil((most - least) * scale).astype(int)
    return placement(tuple(-least * scale), scale) @ to_table, (int(size[0]), int(size[1]))


def _table_normal(rays: Floats, widths_px: Floats, seen: Outlines) -> tuple[Floats, Mask]:
    """The slant that gives most outlines of one shape one size, and which those are."""
    alike = np.clip(2 - gaps_between(seen.outlines), 0, 1) * seen.votes
    examples = np.argsort(-alike.sum(1))[:_MOST_EXAMPLES]
    best = 0.0, np.array((0.0, 0, 1)), np.ones(len(rays), bool)
    for x, y in itertools.product(_LEANS, _LEANS):
        nearness = rays @ (x, y, 1)
        if nearness.min() > 0:
            # On a plane, a card's width goes with this power of its nearness.
            sizes = np.log(widths_px / nearness**1.5)
            votes = np.clip(1 - ((sizes - sizes[examples, None]) / _SAME_SIZE) ** 2, 0, 1) * alike[examples]
            merit = votes.sum(1).max() / (1 + _LEVEL_IS_LIKELIER * (x * x + y * y))
            if merit > best[0]:
                best = merit, np.array((x, y, 1)), votes[votes.sum(1).argmax()] > 0
    return best[1] / np.linalg.norm(best[1]), best[2]
