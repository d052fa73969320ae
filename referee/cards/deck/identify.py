"""Names the top card in a still picture."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from referee.base.arrays import Image, Points
from referee.cards.deck.faces import Faces
from referee.cards.find.finder import CardFinder
from referee.cards.find.lone_card import Candidate, candidates
from referee.cards.find.outline import centre_and_width, moved, overlap, placement, resample
from referee.cards.find.photo import Photo
from referee.cards.read.reading import Reading
from referee.cards.read.shade import unshaded
from referee.rules.labels import BACK, UNKNOWN

_MOST_PLACES = 8  # six players' stacks, the pile, and one to spare
_MOST_OUTLINES = 6  # at one place: a card, its picture, and whatever it lies on
_SAME_SIZE = 0.15  # two cards on one table differ by less than this share, in length and in breadth
_TOUCHING_WIDTHS = 0.12  # outlines are inexact, and a shadow lies between crossed cards
_SAME_CARD = 0.8  # the overlap of two outlines of one card
_SQUARED_PX, _MOST_SLANT = 128, 1.75  # a card's width as seen from overhead; its foreshortening at 55 degrees
_SEARCHED_WIDTHS = 0.12 * 1.17 ** np.arange(11)  # of the picture's side. The first look allows half of such a step
_PLACES_A_WIDTH, _MOST_SEARCHES = 4, 16
_LEAST_IN_PICTURE, _LEAST_SCORE = 0.8, 0.8  # with no outline to vouch for it, a card must be nearly whole and fit well


def top_card(photo: Photo, faces: Faces, finder: CardFinder) -> str:
    """The label of the most prominent card, or `unknown`. Backs count only if no face is up."""
    faces.change_camera()
    unread, label = list[Points](), UNKNOWN
    places = list(_places(candidates(photo, finder)))
    for here in places:
        if label == BACK and here[0].whole:
            break
        found = _named(_readings(photo.image, faces, here), here[0].outline, unread)
        if found is None:
            unread.append(here[0].outline)
        elif _lies_beside_a_card(here[0].outline, unread):
            return UNKNOWN
        elif (label := found) != BACK:
            return label
    if label == BACK:
        return UNKNOWN if unread else label
    # The finder can overlook a card on a tray, in deep shade or on paper of its own colour.
    for reading, outline in _searched(photo.image, faces):
        if any(overlap(tried.outline, outline) > _SAME_CARD for here in places for tried in here):
            continue  # it was seen and refused, and one more try would only find a weak spot in the refusal
        cards = [other for other in unread if _same_size(other, outline)]  # nothing else can be a card on this one
        if _named([reading], outline, cards) not in (None, BACK):
            return UNKNOWN if _lies_beside_a_card(outline, cards) else reading.label
    return UNKNOWN


def _places(remaining: list[Candidate]) -> Iterator[list[Candidate]]:
    """The outlines at each place, the most prominent first."""
    for _ in range(_MOST_PLACES):
        if here := [other for other in remaining if _same_place(remaining[0].outline, other.outline)]:
            remaining = [other for other in remaining if other not in here]
            yield [one for rank, one in enumerate(here) if rank < _MOST_OUTLINES or one.whole]


def _named(readings: Iterable[Reading], outline: Points, unread: list[Points]) -> str | None:
    """What could not be read may lie on this card. A face that matches all over has nothing on it."""
    covered = any(_touch(other, outline) for other in unread)
    return next((one.label for one in readings if one.label != UNKNOWN and (one.clean or not covered)), None)


def _lies_beside_a_card(outline: Points, unread: list[Points]) -> bool:
    """Whether something more prominent was no book or envelope, but a card with a face that the deck lacks."""
    return any(_same_size(other, outline) and not _touch(other, outline) for other in unread)


def _readings(image: Image, faces: Faces, here: list[Candidate]) -> Iterator[Reading]:
    """Each way to read one place, the likeliest first."""
    for candidate in here:
        yield faces.read(image, candidate.outline)
    for outline in (candidate.outline for candidate in here if not candidate.whole):
        yield faces.read(unshaded(image, centre_and_width(outline)[1]), outline)
        for squared, shape in _from_overhead(image, outline, faces.outline):
            yield faces.read(squared, shape)
            yield faces.read(unshaded(squared, _SQUARED_PX), shape)
    # The finder may have chosen a card beneath.
    if (searched := faces.search(image, *centre_and_width(here[0].outline))).clean:
        yield searched


def _from_overhead(image: Image, outline: Points, shape: Points) -> Iterator[tuple[Image, Points]]:
    """The card with its slant taken out, so that it has the deck's `shape`. Either pair of sides may be the longer."""
    side = 3 * _SQUARED_PX
    shape = moved(shape, placement((side / 2, side / 2), _SQUARED_PX))
    seen, wanted = _corners(outline), _corners(shape)
    for turn in range(2 if len(seen) == len(wanted) == 4 else 0):
        to_image = cv2.getPerspectiveTransform(wanted, np.roll(seen, turn, 0))
        longest, shortest = np.linalg.svd(np.linalg.lstsq(wanted - wanted.mean(0), np.roll(seen, turn, 0))[0])[1]
        if longest < _MOST_SLANT * shortest and overlap(moved(shape, to_image), outline) > _SAME_CARD:
            yield resample(image, to_image, (side, side)), shape


def _corners(outline: Points) -> Points:
    """Of the four-sided figure around it."""
    hull = cv2.convexHull(np.asarray(outline, np.float32))
    return np.asarray(cv2.approxPolyN(hull, 4).reshape(-1, 2) if len(hull) > 4 else hull[:, 0], np.float32)


def _searched(image: Image, faces: Faces) -> Iterator[tuple[Reading, Points]]:
    """The deck's faces, wherever and at whatever size they seem to lie; and then again with the shadows taken out."""
    side = max(np.sqrt(image.shape[0] * image.shape[1]), max(image.shape) / 1.5)  # a strip takes no longer
    for is_shaded in (False, True):
        pictures = {px: unshaded(image, px) if is_shaded else image for px in side * _SEARCHED_WIDTHS}
        places = [
            (score, centre, width_px)
            for width_px, picture in pictures.items()
            for score, centre in faces.likely_places(picture, width_px, _PLACES_A_WIDTH)
        ]
        for _, centre, width_px in sorted(places, reverse=True)[:_MOST_SEARCHES]:
            reading = faces.search(pictures[width_px], centre, width_px, reach_widths=0.15)
            if reading.outline is not None and reading.visible > _LEAST_IN_PICTURE and reading.score > _LEAST_SCORE:
                yield reading, reading.outline


def _same_size(first: Points, second: Points) -> bool:
    sides = [sorted(cv2.minAreaRect(outline)[1]) for outline in (first, second)]
    return all(abs(ours - theirs) < _SAME_SIZE * theirs for ours, theirs in zip(*sides, strict=True))


def _touch(first: Points, second: Points) -> bool:
    gap_px = -max(cv2.pointPolygonTest(first, corner, True) for corner in second.tolist())
    return gap_px < _TOUCHING_WIDTHS * centre_and_width(first)[1]


def _same_place(first: Points, second: Points) -> bool:
    return any(
        cv2.pointPolygonTest(outer, centre_and_width(inner)[0], False) >= 0
        for outer, inner in ((first, second), (second, first))
    )
