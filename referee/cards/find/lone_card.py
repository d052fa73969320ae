"""Where the card in a photo may be: lying on a table, cropped to its edges, or on a transparent ground."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.base.arrays import Image, Points
from referee.cards.find.by_colour import card_on_any_table, card_on_plain_table
from referee.cards.find.edges import LEAST_CLEARNESS, snapped
from referee.cards.find.finder import LEAST_SCORE, SURE_SCORE, CardFinder, Found
from referee.cards.find.outline import LONGEST_CARD, centre_and_width, filled, largest_outline, overlap
from referee.cards.find.photo import Photo

_SIDES_PX = (52, 76, 115, 180, 300)  # scales at which to search: cards from a twelfth of the photo to all of it
_SAME_EDGE, _SAME_CARD = 0.87, 0.76  # overlaps: of two tracings of one edge, and of a card with and without its border
_LEAST_PRINT = 0.1  # how far some part of a cropped card stands out from the rest, in log colour; plain tables do not
_NOTCH_WIDTHS, _MOST_NOTCHES = 0.025, 6  # bread has three
_LEAST_WIDTH_PX = 20
_LEAST_EDGE_LEVELS = 25  # more than the grain of wood
_FILLING = 0.8  # of the photo's side: a card this wide was cropped, and nothing inside it is another card
# Beliefs, on the scale of the finder's scores. Any photo could be a cropped rectangle, so that is a last resort.
CERTAIN, _CROPPED_ON_PLAIN, _PLAIN_TABLE, _ANY_TABLE, _WHOLE_PHOTO = 2.0, 1.1, 0.62, 0.5, 0.36


@dataclass(frozen=True, eq=False)
class Candidate:
    """`whole` marks an outline taken from the photo's own edges, which is a card's only if the photo was cropped."""

    outline: Points
    belief: float
    whole: bool = False


def candidates(photo: Photo, finder: CardFinder) -> list[Candidate]:
    """Likeliest first. Cards that are large and central come before others."""
    height, width = photo.image.shape[:2]
    shape = None if photo.opaque is None else largest_outline(photo.opaque)
    if shape is not None and centre_and_width(shape)[1] > _LEAST_WIDTH_PX and not _is_padded_photo(shape):
        return [Candidate(shape, CERTAIN)]
    cards = [card for card in finder.find_at_sides(photo.image, _SIDES_PX, nested=True) if card.score > LEAST_SCORE]
    found = [Candidate(snapped(photo.image, c.outline)[0], c.score * _prominence(c, width, height)) for c in cards]
    if (plain := card_on_plain_table(photo.image)) is not None:
        # Colour gives the more exact edge, and the finder knows whether it is a card's.
        alike = [other for other in found if _is_same_card(photo.image, plain, other.outline)]
        belief = _PLAIN_TABLE + max((other.belief for other in alike), default=0) / 2
        found = [Candidate(plain, belief), *(other for other in found if other not in alike)]
    if not any(other.belief > SURE_SCORE for other in found) and (cut := card_on_any_table(photo.image)) is not None:
        found.append(Candidate(cut, _ANY_TABLE))
    if max(height, width) <= LONGEST_CARD * min(height, width) and _has_print(photo.image):
        if _has_table_in_corners(photo.image):
            found += _cropped_card(photo.image, finder)
        found += _round_scan(photo.image)
        corners = np.array([(0, 0), (width - 1, 0), (width - 1, height - 1), (0, height - 1)], np.float32)
        found.append(Candidate(corners, _WHOLE_PHOTO, whole=True) if shape is None else Candidate(shape, SURE_SCORE))
    found = [Candidate(one.outline, one.belief / 3) if _is_artwork(one, found) else one for one in found]
    return sorted(found, key=lambda one: -one.belief)


def _is_same_card(image: Image, plain: Points, found: Points) -> bool:
    """What only the colour takes in may be the card's border, unless it is darker than the table, like a shadow."""
    shared = overlap(plain, found)
    if not _SAME_CARD < shared < _SAME_EDGE:
        return shared >= _SAME_EDGE
    levels, (outer, inner) = image.max(2), (filled(outline, *image.shape[:2]) for outline in (plain, found))
    band = levels[outer & ~inner]
    return bool(outer.sum() < inner.sum() or np.median(band) > np.median(levels[~outer]))


def _is_padded_photo(shape: Points) -> bool:
    """Whether the opaque part has a picture's square corners, and so may be a photo with a clear margin."""
    _, _, width, height = cv2.boundingRect(shape)
    return cv2.contourArea(shape) > 0.9995 * (width - 1) * (height - 1)


def _prominence(card: Found, width: int, height: int) -> float:
    off_centre = np.hypot(card.centre[0] / width - 0.5, card.centre[1] / height - 0.5)
    return float(min(1, 3 * card.width_px / np.sqrt(width * height)) ** 0.3 * min(1, 1.15 - off_centre))


def _is_artwork(candidate: Candidate, others: list[Candidate]) -> bool:
    """A much smaller find inside a likely card is part of its picture."""
    centre, width_px = centre_and_width(candidate.outline)
    return any(
        other.belief > SURE_SCORE
        and centre_and_width(other.outline)[1] * 0.68 > width_px
        and cv2.pointPolygonTest(other.outline, centre, False) > 0
        for other in others
    )


def _has_table_in_corners(image: Image) -> bool:
    """Whether the corners have one colour, which ends at an edge, as around cropped bread. Vignetting has no edge."""
    small = cv2.resize(image, (48, 48), interpolation=cv2.INTER_AREA).astype(np.float32)
    inward = np.arange(12)
    diagonals = np.array([small[::down, ::across][inward, inward] for down in (1, -1) for across in (1, -1)])
    among = np.linalg.norm(diagonals[:, 0] - np.median(diagonals[:, 0], 0), axis=1)
    steps = np.linalg.norm(diagonals[:, 2:] - diagonals[:, :-2], axis=2).max(1)
    return bool(np.sort(steps)[1] > 2 * np.sort(among)[2] + _LEAST_EDGE_LEVELS)


def _cropped_card(image: Image, finder: CardFinder) -> list[Candidate]:
    """A card that touches the photo's edges, found once the table in the corners has been spread around it."""
    height, width = image.shape[:2]
    side = float(np.sqrt(height * width))
    margin = round(side * 0.6)
    corner = np.median(image[:: height - 1, :: width - 1], (0, 1)).tolist()
    laid = cv2.copyMakeBorder(image, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=corner)
    finds = [(card.outline, card.score) for card in finder.find(laid, side * 0.85) if card.score > LEAST_SCORE]
    if (plain := card_on_plain_table(laid)) is not None:
        finds.append((plain, _CROPPED_ON_PLAIN))
    found = []
    # Any photo looks like a card once it has a margin. A real one leaves the corners, along an edge that can be seen.
    for laid_outline, belief in finds:
        outline = np.clip(laid_outline - margin, 0, (width - 1, height - 1)).astype(np.float32)
        if _FILLING < centre_and_width(outline)[1] / side < 0.98 and _is_smooth(outline):
            clearness = snapped(image, outline)[1]
            found += [Candidate(outline, belief * clearness)] if clearness > LEAST_CLEARNESS else []
    return found


def _is_smooth(outline: Points) -> bool:
    """A checked cloth, less the squares at its edge that have the corners' colour, is not."""
    corners = cv2.approxPolyDP(outline, _NOTCH_WIDTHS * centre_and_width(outline)[1], True)
    return len(corners) - len(cv2.convexHull(corners)) <= _MOST_NOTCHES


def _round_scan(image: Image) -> list[Candidate]:
    """A square scan with bare corners is a round card, though white on white shows no edge."""
    small, (height, width) = cv2.resize(image, (48, 48), interpolation=cv2.INTER_AREA), image.shape[:2]
    turns = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    circle = np.stack([np.cos(turns), np.sin(turns)], 1) * 0.47 + 0.5
    corners = small[~filled(circle * 48 - 0.5, 48, 48)]
    printed = np.abs(small - np.median(corners, (0,))).max(2) > _LEAST_EDGE_LEVELS
    near_edge = printed & ~filled((circle - 0.5) * 36 + 23.5, 48, 48)
    if abs(height / width - 1) > 0.05 or np.ptp(corners, axis=0).max() > 3 * _LEAST_EDGE_LEVELS or near_edge.sum() < 20:
        return []
    return [Candidate(np.asarray(circle * (width, height), np.float32), _WHOLE_PHOTO + 0.05, whole=True)]


def _has_print(image: Image) -> bool:
    """Whether some part of the picture differs from the rest by more than uneven light explains."""
    blocks = np.log(cv2.resize(image, (8, 8), interpolation=cv2.INTER_AREA).reshape(-1, 3) + 40.0)
    x, y = (axis.ravel() for axis in np.mgrid[-1:1:8j, -1:1:8j])
    light = np.stack([x**0, x, y, x * x, x * y, y * y], 1)
    return bool(np.abs(blocks - light @ np.linalg.lstsq(light, blocks, rcond=None)[0]).max() > _LEAST_PRINT)
