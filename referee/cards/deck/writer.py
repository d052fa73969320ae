"""Keeps a deck folder in step with faces that are learned, renamed and forgotten."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from referee.base.errors import InputError
from referee.base.files import write_whole
from referee.base.language import tr
from referee.cards.deck.names import original
from referee.cards.read.match import Face
from referee.rules.labels import UNKNOWN, normalise_label

MAX_NAME_CHARS = 60  # in any script, this fits the 255 bytes of a file name
_REMOVED = ".removed"  # a hidden folder, which decks ignore, for the family's own photos once they are forgotten
_NOT_IN_FILE_NAMES = re.compile(r'[/\\:*?"<>|\x00-\x1f\x7f-\x9f\ud800-\udfff]')
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com[0-9]|lpt[0-9]) *(\..*)?", re.IGNORECASE)


def checked_label(text: str) -> str:
    """The label that a typed name means. It becomes a file name, so it must be one on every system."""
    label = normalise_label(text)
    if not 0 < len(label) <= MAX_NAME_CHARS:
        raise InputError(tr("A card's name needs 1 to {most} characters.", most=MAX_NAME_CHARS))
    if letter := _NOT_IN_FILE_NAMES.search(label):
        raise InputError(
            tr(
                "A card's name becomes a file name, so {label} cannot contain {letter}.",
                label=repr(label),
                letter=repr(letter[0]),
            )
        )
    if label[0] == "." or label[-1] == ".":
        raise InputError(
            tr("A card's name becomes a file name, so {label} cannot start or end with a dot.", label=repr(label))
        )
    if original(label) != label:
        raise InputError(
            tr(
                "A card's name becomes a file name, and {label} would be a copy of {original}.",
                label=repr(label),
                original=repr(original(label)),
            )
        )
    if label == UNKNOWN or _WINDOWS_DEVICES.fullmatch(label):
        raise InputError(tr("The name {label} is reserved. Choose another.", label=repr(label)))
    return label


class DeckWriter:
    """Never overwrites a file, and deletes only pictures that it wrote itself."""

    def __init__(self, photos: dict[Face, Path]) -> None:
        self._photos = {face: (face.label, path) for face, path in photos.items()}
        self._folders: dict[Path, dict[Face, tuple[str, Path]]] = {}
        self._written: set[Path] = set()

    def save(self, faces: Mapping[Face, str], folder: Path) -> dict[Face, Path]:
        """Files each face under the label that it maps to, and returns where in the folder it is."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            folder = folder.resolve()
            if folder not in self._folders:
                self._folders[folder] = self._photos_in(folder)
            files = self._folders[folder]
            for face in [face for face in files if face not in faces]:
                self._remove(files[face][1], folder)
                del files[face]
            for face, wanted in faces.items():
                label, path = files.get(face, (None, None))
                if path is None or not path.exists():
                    files[face] = wanted, self._write(face, wanted, folder)
                elif label != wanted:
                    files[face] = wanted, self._move(path, _names(folder, wanted, path.suffix), folder)
        except OSError as error:
            raise InputError(
                tr("Cannot save the deck in {folder}: {cause}.", folder=folder, cause=error.strerror)
            ) from error
        return {face: path.relative_to(folder) for face, (_, path) in files.items()}

    def _photos_in(self, folder: Path) -> dict[Face, tuple[str, Path]]:
        placed = {face: (label, path.parent.resolve() / path.name) for face, (label, path) in self._photos.items()}
        return {face: (label, path) for face, (label, path) in placed.items() if folder in path.parents[:2]}

    def _write(self, face: Face, label: str, folder: Path) -> Path:
        path = next(name for name in _names(folder, label, ".png") if not os.path.lexists(name))
        path.parent.mkdir(exist_ok=True)
        write_whole(path, face.template.cutout.png())
        self._written.add(path)
        return path

    def _remove(self, path: Path, folder: Path) -> None:
        if path in self._written:
            self._written.remove(path)
            path.unlink(missing_ok=True)
            _drop_if_empty(path.parent, folder)
        elif path.exists():
            self._move(path, _names(folder / _REMOVED, path.stem, path.suffix), folder)

    def _move(self, path: Path, names: Iterator[Path], folder: Path) -> Path:
        target = next(name for name in names if not name.exists() or name.samefile(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        path.rename(target)
        if path in self._written:
            self._written.remove(path)
            self._written.add(target)
        _drop_if_empty(path.parent, folder)
        return target


def _names(folder: Path, label: str, ending: str) -> Iterator[Path]:
    yield folder / f"{label}{ending}"
    yield from (folder / label / f"{number}{ending}" for number in itertools.count(2))


def _drop_if_empty(parent: Path, folder: Path) -> None:
    if parent != folder:
        with contextlib.suppress(OSError):
            parent.rmdir()
