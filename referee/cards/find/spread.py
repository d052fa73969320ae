"""Finds each card in one photo of many, as when a whole deck is laid out on the table.

The finder takes a card that touches another for a covered one, so it finds few in close rows. But the cards share one
outline and one size: those are guessed from what recurs, and laid on the photo's edges as often as they fit.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Points
from referee.cards.find.edges import snapped
from referee.cards.find.finder import SURE_SCORE, CardFinder
from referee.cards.find.outline import (
    as_shape,
    centre_and_width,
    filled,
    largest_outline,
    most_usual,
    moved,
    overlap,
    placement,
    resample,
)
from referee.cards.find.packing import LEAST_SUPPORT, Placed, foreign_share, pack
from referee.cards.find.shapes import Outlines, card_like_outlines, likely_shapes
from referee.cards.find.slant import LEAST_CARDS, overhead_view
from referee.cards.find.sleeves import out_of_sleeves

SPREAD_SIDE_PX = 2400  # to read such a photo at: ten cards in a row keep all the detail that a cut-out holds
_MAYBE_THE_TABLE, _SMALL_CARD_SIDES_PX = 0.5, (360, 640)  # the finder passes over what lies on a find
_MOST_SHAPES = 4
_CLEAR_ENOUGH = 0.6  # of the support that the clearer cards have
_ROWS_OF_CARDS, _PICTURE_WIDTHS = 12, 0.66  # so many are no chance, and a shape this small is not half of a pair
_MEAN_PX = 128
_BORDERS_WIDTHS = (0.09, 0.06, 0.03, 0)
_LEAST_CLEARNESS, _TOUCHING = 0.55, 0.008  # of the mean card's edge; the overlap of cards that only touch
_SAME_SIZE, _APART = 0.2, 0.05
_ONE_SIZE = 0.05  # a lens and an inexact slant make cards differ by less than this share
_CUT_OFF_WIDTHS = 0.05  # a card may lose this much to the photo's edge
_ROUGH_PX, _STRAY_PX = 24, 11  # a card's width, and that of the least gap in which one may have been missed
_MARGIN_PX = 12  # this much of the view's edge is taken to be table
_LEAST_STRAY = 0.1  # of a card's area
_SAME_ROW_WIDTHS = 0.6


@dataclass(frozen=True, eq=False)
class Spread:
    """`image` is the photo as from straight above, and `outlines` are its cards in reading order.

    `from_photo` maps the photo into it. It `seems_short` if a card is partly out of the photo, or if something other
    than table lies among the cards.
    """

    image: Image
    outlines: list[Points]
    from_photo: Floats
    seems_short: bool = False


def find_spread(photo: Image, finder: CardFinder) -> Spread:
    finds = finder.find(photo)
    if any(card.width_px > _MAYBE_THE_TABLE * min(photo.shape[:2]) for card in finds):
        finds += finder.find_at_sides(photo, _SMALL_CARD_SIDES_PX, nested=True)
    found = [snapped(photo, card.outline)[0] for card in finds if card.score > SURE_SCORE]
    likeliest = _likeliest(photo, found)
    if not likeliest.outlines:
        return Spread(photo, [], np.eye(3))
    to_view, view = _from_above(photo, likeliest)
    shape, width_px = _usual([moved(outline, to_view) for outline in likeliest.outlines])
    placed = _clear(pack(view, shape, width_px, (0.98, 1.02)))
    own = [moved(each, to_view) for each in found]
    own = [each for each in own if abs(centre_and_width(each)[1] / width_px - 1) < _SAME_SIZE]
    # The finder adds a card that is bent or has a faint edge, and traces a few cards better than their mean does.
    is_many = len(placed) >= LEAST_CARDS
    outlines: list[Points] = _outermost(view, shape, placed) if is_many else []
    for outline in own if is_many else (*own, *(card.outline for card in placed)):
        outlines += [outline] if all(overlap(outline, other) < _APART for other in outlines) else []
    whole = [each for each in outlines if _is_within(moved(each, np.linalg.inv(to_view)), photo)]
    inners = out_of_sleeves([(view, outline) for outline in whole])
    cards = [outline if inner is None else inner for outline, inner in zip(whole, inners, strict=True)]
    seems_short = len(whole) < len(outlines) or _has_strays(view, outlines, width_px)
    return Spread(view, _in_reading_order(cards, width_px), to_view, seems_short)


def _likeliest(photo: Image, found: list[Points]) -> Outlines:
    """The cards, roughly, as the shape that explains most of the photo gives them."""
    seen = card_like_outlines(photo, found)
    if not seen.outlines:
        return seen
    to_view, view = _from_above(photo, seen)
    shapes = likely_shapes(Outlines([moved(each, to_view) for each in seen.outlines], seen.votes), _MOST_SHAPES)
    cards: list[Placed] = []
    for shape in shapes:
        if len(cards) < _ROWS_OF_CARDS or not any(_is_printed_on(shape, card.outline) for card in cards):
            cards = max(cards, _clear(pack(view, *as_shape(shape), (0.96, 1.04))), key=_merit)
    outlines = [moved(card.outline, np.linalg.inv(to_view)) for card in cards]
    return Outlines(outlines, np.array([card.support**2 for card in cards]))


def _is_printed_on(part: Points, card: Points) -> bool:
    centre, width_px = centre_and_width(part)
    return width_px < _PICTURE_WIDTHS * centre_and_width(card)[1] and cv2.pointPolygonTest(card, centre, False) > 0


def _merit(cards: list[Placed]) -> float:
    """By area, pairs of cards would do as well as cards; by number, the pictures on them would do better."""
    return sum((card.support - LEAST_SUPPORT) * centre_and_width(card.outline)[1] ** 1.5 for card in cards)


def _from_above(photo: Image, seen: Outlines) -> tuple[Floats, Image]:
    to_view, size = overhead_view(seen, *photo.shape[:2])
    return to_view, cv2.warpPerspective(photo, to_view, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _clear(cards: list[Placed]) -> list[Placed]:
    """The cards of one photo have about equally clear edges."""
    usual = np.quantile([card.support for card in cards] or [0], 0.75)
    return [card for card in cards if card.support > _CLEAR_ENOUGH * usual]


def _usual(outlines: list[Points]) -> tuple[Points, float]:
    """The most ordinary shape among them, and their width."""
    shapes, widths_px = zip(*map(as_shape, outlines), strict=True)
    return most_usual(shapes), float(np.median(widths_px))


def _outermost(view: Image, shape: Points, cards: list[Placed]) -> list[Points]:
    """`shape` may be a crust's inner side, or a printed frame. The mean of all the cards shows where they end."""
    to_pixels, side = placement((_MEAN_PX * 1.25,) * 2, _MEAN_PX), round(_MEAN_PX * 2.5)
    # On a back with no crust, the shape has settled on the outer edge already.
    sizes = np.array([centre_and_width(card.outline)[1] for card in cards])
    sizes /= np.median(sizes)
    sizes[abs(sizes - 1) < _ONE_SIZE] = 1
    poses = [
        card.pose @ np.linalg.inv(to_pixels @ placement((0, 0), size)) for card, size in zip(cards, sizes, strict=True)
    ]
    mean = np.mean([resample(view, pose, (side, side)) for pose in poses], 0).astype(np.uint8)
    away_px = cv2.distanceTransform((~filled(moved(shape, to_pixels), side, side)).view(np.uint8), cv2.DIST_L2, 5)
    for border_widths in _BORDERS_WIDTHS:
        if (wider := largest_outline(away_px <= border_widths * _MEAN_PX)) is not None:
            edge, clearness = snapped(mean, wider)
            outlines = [moved(edge, pose) for pose in poses]
            if clearness > _LEAST_CLEARNESS and _usual_overlap(outlines) < _TOUCHING:
                return outlines
    return [card.outline for card in cards]


def _usual_overlap(outlines: list[Points]) -> float:
    worst = [max((overlap(one, other) for other in outlines if other is not one), default=0) for one in outlines]
    return float(np.median(worst))


def _has_strays(view: Image, outlines: list[Points], width_px: float) -> bool:
    """Whether the wide gaps among and beside the cards hold colours that the view's margin lacks."""
    scale = _ROUGH_PX / width_px
    small = cv2.resize(view, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST)  # blends no new colours
    bare = np.ones(small.shape[:2], np.uint8)
    for outline in outlines:
        bare[filled(outline * scale, *bare.shape)] = 0
    near = cv2.distanceTransform(bare, cv2.DIST_L2, 3) < _ROUGH_PX
    wide = cv2.morphologyEx(bare, cv2.MORPH_OPEN, np.ones((_STRAY_PX,) * 2, np.uint8))
    gaps = cv2.erode(wide, np.ones((5, 5), np.uint8)) > 0  # clear of borders and shadows
    y, x = np.meshgrid(*map(np.arange, gaps.shape), indexing="ij")
    sides = [away < _MARGIN_PX for away in (x, y, x[:, ::-1], y[::-1])]
    # Cards may run out of the photo on one side.
    tables = (gaps & np.any(sides, 0) & ~side for side in sides)
    foreign = max(foreign_share(small, gaps & near, table) for table in tables)
    return bool(foreign * (gaps & near).sum() > _LEAST_STRAY * _ROUGH_PX**2)


def _is_within(outline: Points, photo: Image) -> bool:
    slack_px = _CUT_OFF_WIDTHS * centre_and_width(outline)[1]
    return bool(outline.min() > -slack_px and (outline.max(0) < np.array(photo.shape[1::-1]) + slack_px).all())


def _in_reading_order(outlines: list[Points], width_px: float) -> list[Points]:
    rows: list[list[Points]] = []
    above = -np.inf
    for outline in sorted(outlines, key=lambda outline: centre_and_width(outline)[0][1]):
        if (y := centre_and_width(outline)[0][1]) - above > _SAME_ROW_WIDTHS * width_px:
            rows.append([])
            above = y
        rows[-1].append(outline)
    return [outline for row in rows for outline in sorted(row, key=lambda outline: centre_and_width(outline)[0][0])]
