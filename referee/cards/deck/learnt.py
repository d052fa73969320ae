"""Further photos of a deck's faces, cut from videos in which the table named the card."""

import contextlib
import hashlib
import os
from pathlib import Path

from referee.base.errors import InputError
from referee.base.files import cause, write_whole
from referee.base.language import tr
from referee.base.paths import home_dir
from referee.cards.deck.writer import checked_label
from referee.cards.read.cutout import Cutout

MOST_A_FACE = 2  # each one is compared with every card that is read
_PREFIX = "learnt-"


def learnt_folder(deck: Path) -> Path:
    """A deck that the referee made holds them itself. A family's own folder is never changed, and may be read-only."""
    real, home = Path(os.path.realpath(deck)), Path(os.path.realpath(home_dir()))
    return deck if real.parent == home / "decks" else home / "learnt" / hashlib.sha256(bytes(real)).hexdigest()[:16]


def is_learnt(photo: Path) -> bool:
    return photo.name.startswith(_PREFIX)


def learnt_photos(deck: Path) -> list[tuple[str, Path]]:
    """Each with its label, oldest first."""
    try:
        photos = sorted(learnt_folder(deck).glob(f"*/{_PREFIX}*.png"), key=lambda photo: photo.stat().st_mtime)
    except OSError:
        return []
    return [(photo.parent.name, photo) for photo in photos]


def learnt_name(photo: Path) -> str:
    return photo.stem.removeprefix(_PREFIX)


def learn(deck: Path, label: str, name: str, cutout: Cutout) -> None:
    """It takes the place of any photo of that `name`, and of the face's oldest if there are too many."""
    forget(deck, name)
    photo = learnt_folder(deck) / checked_label(label) / f"{_PREFIX}{name}.png"
    try:
        photo.parent.mkdir(parents=True, exist_ok=True)
        write_whole(photo, cutout.png())
    except OSError as error:
        raise InputError(
            tr("The card's photo cannot be kept in {parent}: {cause}.", parent=photo.parent, cause=cause(error))
        ) from None
    for old in [path for face, path in learnt_photos(deck) if face == label][:-MOST_A_FACE]:
        forget(deck, learnt_name(old))


def forget(deck: Path, name: str) -> None:
    for _, photo in learnt_photos(deck):
        if learnt_name(photo) == name:
            with contextlib.suppress(OSError):
                photo.unlink()
                photo.parent.rmdir()
