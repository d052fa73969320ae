"""A deck: a folder of photos, each named for the card that it shows."""

import itertools
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import cv2

from referee.base.arrays import Image
from referee.base.errors import InputError
from referee.base.language import tr
from referee.cards.deck.cuts import choose, cut_photo
from referee.cards.deck.files import deck_files, deck_root, folders_of_photos, how_to_split
from referee.cards.deck.learnt import is_learnt, learnt_photos
from referee.cards.find.finder import SURE_SCORE, CardFinder
from referee.cards.find.photo import read_photo
from referee.cards.read.cutout import Cutout
from referee.rules.labels import BACK, UNKNOWN

_SEVERAL = 4  # a deck has more faces than this, so fewer photos with as many cards in one show it laid out
_SAME_PICTURE_LEVELS = 5  # saving a photo again moves no pixel of its thumbnail further than this


@dataclass(frozen=True, eq=False)
class DeckPhoto:
    """`width_px` is the card's width in the photo as it was read; `thumbnail` shows the whole photo."""

    label: str
    path: Path
    cutout: Cutout
    width_px: float
    thumbnail: Image


@dataclass(frozen=True, eq=False)
class Deck:
    """`folder` is where the photos are, which may be below the one that was given, or in a zip file."""

    folder: Path
    photos: tuple[DeckPhoto, ...]
    left_out: tuple[Path, ...] = ()  # photos of the back with no card to be seen: a game can do without them

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(photo.label for photo in self.photos))


def load_deck(folder: Path) -> Deck:
    """Cuts the card out of every photo. Raises `InputError`, naming all the files at fault, if any cannot be used."""
    deck, problems = inspect_deck(folder)
    if problems:
        raise InputError("\n".join(problems))
    return deck


def inspect_deck(folder: Path) -> tuple[Deck, list[str]]:
    """The photos that can be used, and a line on each one that cannot. One that was learnt never stops a game."""
    files = deck_files(folder)
    if not files and (several := folders_of_photos(folder)):
        raise InputError(
            tr(
                "{folder} has photos in several folders. Give the one that is the deck, such as {example}.",
                folder=folder,
                example=several[0],
            )
        )
    if not files:
        raise InputError(
            tr(
                "The deck {folder} is empty: it needs a photo of each face, such as cheese.jpg or thief.jpg.",
                folder=folder,
            )
        )
    labels = {label for label, _ in files}
    files += [each for each in learnt_photos(folder) if each[0] in labels and each not in files]
    files.sort(key=lambda each: is_learnt(each[1]))  # A face is shown by its first photo.
    read, problems = [], []
    for label, path in files:
        try:
            _check_label(label, path)
            photo = cut_photo(path)
            if len(files) < _SEVERAL <= len(photo.cuts) and _shows_several(path):
                raise InputError(
                    tr(
                        "{path} shows several cards, and a deck's photo shows one. {advice}",
                        path=path,
                        advice=how_to_split(path),
                    )
                )
            read.append((label, path, photo))
        except InputError as error:
            problems += [] if is_learnt(path) else [str(error)]
    photos, left_out = [], []
    for (label, path, photo), cut in zip(read, choose([photo for _, _, photo in read]), strict=True):
        if cut:
            photos.append(DeckPhoto(label, path, cut.cutout, cut.width_px, photo.thumbnail))
        elif label == BACK and any(other != BACK for other, _, _ in read):
            left_out.append(path)
        elif not is_learnt(path):
            problems.append(
                tr("There is no card to be seen in {path}. Retake it with one whole card near the middle.", path=path)
            )
    problems += [
        tr(
            "{first} and {second} are the same picture under two labels. Remove or retake one.",
            first=first.path,
            second=second.path,
        )
        for first, second in itertools.combinations([photo for photo in photos if not is_learnt(photo.path)], 2)
        if first.label != second.label and cv2.absdiff(first.thumbnail, second.thumbnail).max() <= _SAME_PICTURE_LEVELS
    ]
    return Deck(deck_root(folder), tuple(photos), tuple(left_out)), problems


def _shows_several(path: Path) -> bool:
    return sum(card.score > SURE_SCORE for card in CardFinder().find(read_photo(path).image)) >= _SEVERAL


def _check_label(label: str, path: Path) -> None:
    if label == UNKNOWN:
        raise InputError(
            tr(
                "Rename {path}: '{unknown}' is the referee's word for a card that it cannot read.",
                path=path,
                unknown=UNKNOWN,
            )
        )
    if not label or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in label):
        raise InputError(
            tr("Rename {path}: its name is blank, or has a character that cannot be printed.", path=repr(str(path)))
        )
