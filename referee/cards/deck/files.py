"""Which photos a deck's folder or zip file holds, and the label of each."""

import itertools
import os
import re
from collections import defaultdict
from pathlib import Path

from referee.base.errors import InputError
from referee.base.files import cause
from referee.base.language import tr
from referee.cards.deck.names import labels_of, original
from referee.cards.find.archive import is_zip, zipped_files
from referee.cards.find.photo import PHOTO_ENDINGS
from referee.rules.labels import BACK, is_special

MAX_PHOTOS = 300  # the boxed deck has 55 cards in all
_MAX_ENTRIES = 5000  # in one folder: far more, and it is somebody's whole photo library
_MAX_FOLDERS = 100  # that are searched below an entry for a photo
_MAX_DEPTH = 10
_NOT_PHOTO_FOLDERS = frozenset({"__macosx", "@eadir", "$recycle.bin", "system volume information"})
_OUR_OWN_FILE = re.compile(r"([0-9]+|learnt-.*)\.png")  # as the referee files a face's further pictures
_MOST_OF_OUR_OWN = 3


def deck_files(deck: Path) -> list[tuple[str, Path]]:
    """Each photo with its label."""
    tree = _Tree(deck)
    named: list[tuple[str, list[Path]]] = []
    for entry in tree.entries(tree.root()):
        photos = tree.photos(entry)
        if _is_collection(entry, photos):
            named += [(photo.stem, [photo]) for photo in photos]
        elif photos:
            named.append((entry.name, photos))
        elif tree.is_photo(entry):
            named.append((entry.stem, [entry]))
        if sum(len(photos) for _, photos in named) > MAX_PHOTOS:
            raise InputError(
                tr(
                    "The deck {deck} has more than {most} photos. One for each face is enough.",
                    deck=deck,
                    most=MAX_PHOTOS,
                )
            )
    labels = labels_of([name for name, _ in named])
    return [(label, path) for label, (_, photos) in zip(labels, named, strict=True) for path in photos]


def deck_root(deck: Path) -> Path:
    """Where the photos are: `deck`, or the folder further down that an archive unpacked them into."""
    return _Tree(deck).root() if deck.exists() else deck


def folders_of_photos(deck: Path) -> list[Path]:
    tree = _Tree(deck)
    return [entry for entry in tree.entries(tree.root()) if tree.has_photos_below(entry)]


def how_to_split(path: Path) -> str:
    return tr('To make a deck from one photo of all the cards, run: referee deck learn "{path}" NEW_FOLDER', path=path)


def _is_collection(folder: Path, photos: list[Path]) -> bool:
    """Whether the photos have labels of their own, as in `Photos/thief.jpg`, and not the folder's."""
    labels = {original(photo.stem) for photo in photos} - {BACK}
    return len(labels) > 1 and any(map(is_special, labels)) and not is_special(original(folder.name))


class _Tree:
    """A folder or a zip file, less what systems leave in them."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._zipped: dict[Path, set[Path]] | None = None
        try:
            if is_zip(top):
                self._zipped = defaultdict(set, {top: set()})
                for file in zipped_files(top):
                    for entry in itertools.takewhile(lambda path: path != top, (file, *file.parents)):
                        self._zipped[entry.parent].add(entry)
            elif not top.exists():
                raise InputError(tr("There is no such deck folder: {top}", top=top))
            elif not top.is_dir():
                is_photo = top.suffix.lower() in PHOTO_ENDINGS
                advice = how_to_split(top) if is_photo else tr("If it is an archive, unpack it.")
                raise InputError(
                    tr(
                        "The deck {top} is a file. Give the folder that holds the photos, or a zip of it. {advice}",
                        top=top,
                        advice=advice,
                    )
                )
        except OSError as error:
            raise InputError(tr("Cannot read the deck {folder}: {cause}.", folder=top, cause=cause(error))) from error

    def root(self) -> Path:
        """Goes down for as long as one folder holds everything, and is not one face's."""
        folder = self._top
        for _ in range(_MAX_DEPTH):
            entries = self.entries(folder)
            if any(map(self.is_photo, entries)):
                break
            holders = list(itertools.islice(filter(self.has_photos_below, entries), 2))
            if len(holders) != 1 or self._is_one_face(holders[0]):
                break
            folder = holders[0]
        return folder

    def entries(self, folder: Path) -> list[Path]:
        try:
            if not self._is_folder(folder):
                return []
            found = self._zipped[folder] if self._zipped else list(itertools.islice(folder.iterdir(), _MAX_ENTRIES + 1))
        except OSError as error:
            raise InputError(
                tr("Cannot read the deck {folder}: {cause}.", folder=error.filename or folder, cause=cause(error))
            ) from error
        if len(found) > _MAX_ENTRIES:
            raise InputError(
                tr(
                    "{folder} holds more than {most} files. Give the deck a folder of its own.",
                    folder=folder,
                    most=_MAX_ENTRIES,
                )
            )
        shown = [path for path in found if path.name[0] != "." and path.name.lower() not in _NOT_PHOTO_FOLDERS]
        # In the order that people count: face-2 comes before face-10.
        return sorted(shown, key=lambda p: (re.sub("[0-9]+", lambda n: n[0].zfill(9), p.name.casefold()), p.name))

    def photos(self, folder: Path) -> list[Path]:
        return list(filter(self.is_photo, self.entries(folder)))

    def is_photo(self, path: Path) -> bool:
        return path.suffix.lower() in PHOTO_ENDINGS and not self._is_folder(path)

    def has_photos_below(self, entry: Path) -> bool:
        folders = [entry]
        for folder in itertools.islice(folders, _MAX_FOLDERS):  # the list grows meanwhile
            entries = self.entries(folder)
            if any(map(self.is_photo, entries)):
                return True
            folders += filter(self._is_folder, entries)
        return False

    def _is_folder(self, path: Path) -> bool:
        return path in self._zipped if self._zipped else os.path.isdir(path)  # noqa: PTH112 - it never raises

    def _is_one_face(self, folder: Path) -> bool:
        names = [photo.name for photo in self.photos(folder)]
        is_ours = len(names) <= _MOST_OF_OUR_OWN and all(map(_OUR_OWN_FILE.fullmatch, names))
        return bool(names) and (is_ours or is_special(original(folder.name)))
