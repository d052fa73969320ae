"""The likely ways to cut the card out of a deck photo, cached, and the choice among them: a deck has one outline."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from referee.base.arrays import Image, Points
from referee.cards.deck.cache import Arrays, cached, key_of
from referee.cards.find.by_shape import card_of_shape
from referee.cards.find.finder import CardFinder
from referee.cards.find.lone_card import CERTAIN, candidates
from referee.cards.find.outline import centre_and_width, moved, shape_gaps
from referee.cards.find.photo import Photo, decode_photo, photo_bytes, read_photo
from referee.cards.find.sleeves import out_of_sleeves
from referee.cards.read.cutout import TO_PIXELS, WIDTH_PX, Cutout

_MOST_CUTS = 4  # besides the whole photo
_THUMBNAIL_PX = 96
_OTHER_SHAPE_WIDTHS = 0.05  # the mean gap between outlines that a tilt of 30 degrees does not explain
_RAGGED_WIDTHS = 0.04  # a cut this far from the deck's outline is doubted,
_SMALL, _LARGE = 0.84, 1.6  # and so is one outside these shares of the deck's size
_DEVIATIONS = 3.5  # or, if that is more, this many times the photos' median departure from that size
_FAR, _CONCENTRIC_WIDTHS = 0.5, 0.06  # of the deck's size, for a card; how far off its middle a printed frame is
_ON_A_TABLE = 0.7  # of the photo's side: a narrower card was not cropped
_CROPPED_BY_HAND = 0.15  # what photos of many sizes add to the belief that each is all card
_AGREED = 0.9  # a belief above this means that the finder and the table's colour show the same edge
_AGREEING = 0.35  # what having the deck's outline adds to the belief in a cut


@dataclass(frozen=True, eq=False)
class Cut:
    """`centre` and `width_px` are the card's in the photo as it was read. `belief` and `whole` are its candidate's."""

    cutout: Cutout
    centre: tuple[float, float]
    width_px: float
    belief: float
    whole: bool


@dataclass(frozen=True, eq=False)
class CutPhoto:
    """`size` is (height, width); `thumbnail` shows the whole photo. `key` stands for its content."""

    path: Path
    key: str
    cuts: tuple[Cut, ...]
    size: tuple[int, ...]
    thumbnail: Image


def cut_photo(path: Path) -> CutPhoto:
    content = photo_bytes(path)
    arrays = cached(key := key_of(content), lambda: _cut(decode_photo(content, path)))
    return CutPhoto(path, key, tuple(_unpacked(arrays).values()), tuple(arrays["size"].tolist()), arrays["thumbnail"])


def choose(photos: Sequence[CutPhoto]) -> list[Cut | None]:
    """For each photo the cut that shows its card, or None if it shows none."""
    key = key_of(" ".join(photo.key for photo in photos).encode())
    chosen = _unpacked(cached(key, lambda: _packed(_chosen(photos))))
    return [chosen.get(number) for number in range(len(photos))]


def _cut(photo: Photo) -> Arrays:
    cuts = [
        Cut(Cutout.of(photo.image, one.outline), *centre_and_width(one.outline), one.belief, one.whole)
        for rank, one in enumerate(candidates(photo, CardFinder()))
        if rank < _MOST_CUTS or one.whole
    ]
    thumbnail = cv2.resize(photo.image, (_THUMBNAIL_PX,) * 2, interpolation=cv2.INTER_AREA)
    return _packed(cuts) | {"size": np.array(photo.image.shape[:2]), "thumbnail": thumbnail}


def _chosen(photos: Sequence[CutPhoto]) -> list[Cut | None]:
    cuts = [cut for photo in photos for cut in photo.cuts]
    if not cuts:
        return [None] * len(photos)
    agreement = np.clip(2 - 2 * shape_gaps([cut.cutout.outline for cut in cuts]) / _OTHER_SHAPE_WIDTHS, 0, 1)
    whole = np.array([cut.whole for cut in cuts])
    inner = np.array([c.width_px < _ON_A_TABLE * np.sqrt(np.prod(photo.size)) for photo in photos for c in photo.cuts])
    agreement[np.outer(whole, inner) | np.outer(inner, whole)] = 0  # a cropped card, and a like shape drawn on one
    by_hand = len({photo.size for photo in photos}) > max(1, len(photos) / 2)  # a camera's photos have one size
    beliefs = np.array([cut.belief + _CROPPED_BY_HAND * (by_hand and cut.whole) for cut in cuts])
    rows = np.split(np.arange(len(cuts)), np.cumsum([len(photo.cuts) for photo in photos])[:-1])
    support = np.sum([(agreement[:, row] * beliefs[row]).max(1, initial=0) for row in rows], 0)
    usual = support.argmax()
    merit = beliefs + _AGREEING * agreement[usual]
    if cuts[usual].whole:
        # The photos were cropped to their cards, so a find of another shape is a picture on one, however card-like.
        merit *= agreement[usual] + 0.1
    chosen = [cuts[row[merit[row].argmax()]] if len(row) else None for row in rows]
    shape = cuts[usual].cutout.outline
    peers_px = [_peer_widths_px(photo, photos, chosen) for photo in photos]
    return _out_of_sleeves([_mended(photo, chosen[n], shape, peers_px[n]) for n, photo in enumerate(photos)])


def odd_shapes(outlines: Sequence[Points]) -> list[bool]:
    """Whether each outline differs from most of the others."""
    return [bool(gap > _OTHER_SHAPE_WIDTHS) for gap in np.median(shape_gaps(outlines), 1)]


def _peer_widths_px(photo: CutPhoto, photos: Sequence[CutPhoto], chosen: list[Cut | None]) -> list[float]:
    """The card's widths in other photos of this very size, if most of those show it lying on a table."""
    widths_px = [
        cut.width_px
        for peer, cut in zip(photos, chosen, strict=True)
        if cut and peer is not photo and sorted(peer.size) == sorted(photo.size)
    ]
    return widths_px if widths_px and np.median(widths_px) < _ON_A_TABLE * np.sqrt(np.prod(photo.size)) else []


def _mended(photo: CutPhoto, cut: Cut | None, shape: Points, peers_px: list[float]) -> Cut | None:
    """Looks for the deck's outline in a photo whose own cut is missing, or of another size or shape."""
    if not peers_px or (cut and cut.belief >= CERTAIN):
        return cut
    cut = None if cut and cut.whole else cut
    usual_px = float(np.median(peers_px))
    # Photos taken from all distances say little about the size of the next.
    leeway = np.exp(_DEVIATIONS * np.median(np.abs(np.log(np.divide(peers_px, usual_px)))))
    least_px, most_px = usual_px * min(_SMALL, 1 / leeway), usual_px * max(_LARGE, leeway)
    smaller = None
    for other in sorted(photo.cuts, key=lambda other: other is not cut):
        if not other.whole and shape_gaps([shape, other.cutout.outline])[0, 1] < _RAGGED_WIDTHS:
            if least_px < other.width_px < most_px:
                return other
            smaller = smaller or (other if _FAR * usual_px < other.width_px <= least_px else None)
    if cut and cut.belief > _AGREED and cut.width_px > least_px:
        return cut
    image = read_photo(photo.path).image
    outline = card_of_shape(image, shape, usual_px)
    if outline is None:
        return smaller or cut
    centre, width_px = centre_and_width(outline)
    if smaller and math.dist(centre, smaller.centre) > _CONCENTRIC_WIDTHS * width_px:
        return smaller  # no frame on a larger card, but a card from further away, whose sides the larger shape borrows
    # A frame that is printed on the card is smaller than both the cut and the other cards.
    if cut and width_px < 0.93 * min(cut.width_px, 0.95 * usual_px):
        return cut
    return Cut(Cutout.of(image, outline), centre, width_px, 1, whole=False)


def _out_of_sleeves(chosen: list[Cut | None]) -> list[Cut | None]:
    """A card on a transparent ground was cut out already."""
    cuts = [cut for cut in chosen if cut and cut.belief < CERTAIN]
    inners = out_of_sleeves([(cut.cutout.image, moved(cut.cutout.outline, TO_PIXELS)) for cut in cuts])
    cards = {
        cut: replace(
            cut,
            cutout=Cutout.of(cut.cutout.image, inner),
            width_px=cut.width_px * centre_and_width(inner)[1] / WIDTH_PX,
        )
        for cut, inner in zip(cuts, inners, strict=True)
        if inner is not None
    }
    return [cut and cards.get(cut, cut) for cut in chosen]


def _packed(cuts: Sequence[Cut | None]) -> Arrays:
    numbered = [(number, cut) for number, cut in enumerate(cuts) if cut]
    return {
        "facts": np.array([(number, *cut.centre, cut.width_px, cut.belief, cut.whole) for number, cut in numbered]),
        "images": np.array([cut.cutout.image for _, cut in numbered]),
        "outlines": np.concatenate([np.zeros((0, 2), np.float32), *(cut.cutout.outline for _, cut in numbered)]),
        "ends": np.cumsum([len(cut.cutout.outline) for _, cut in numbered], dtype=int),
    }


def _unpacked(arrays: Arrays) -> dict[int, Cut]:
    cuts = zip(arrays["facts"].tolist(), arrays["images"], np.split(arrays["outlines"], arrays["ends"]), strict=False)
    return {
        int(number): Cut(Cutout(image, outline), (x, y), width_px, belief, bool(whole))
        for (number, x, y, width_px, belief, whole), image, outline in cuts
    }
