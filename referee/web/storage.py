"""Where the family's own decks and games are kept."""

import hashlib
import itertools
import os
import time
from pathlib import Path

from referee.base.errors import InputError
from referee.base.language import tr
from referee.base.paths import home_dir
from referee.cards.deck.files import deck_files
from referee.game.history import DATE_IN_NAME

_MOST_DECKS_SHOWN = 12


def key_of(path: str | Path) -> str:
    """The page names what is stored by this, and never by a path."""
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def is_own_deck(folder: Path) -> bool:
    """Only these are ever written to."""
    return folder.parent == decks_folder()


def own_decks() -> list[Path]:
    """The one changed last comes first."""
    try:
        folders = [folder for folder in decks_folder().iterdir() if folder.is_dir() and not folder.name.startswith(".")]
        return sorted(folders, key=lambda folder: -folder.stat().st_mtime)[:_MOST_DECKS_SHOWN]
    except OSError:
        return []


def labels_of(folder: Path) -> set[str]:
    try:
        return {label for label, _ in deck_files(folder)}
    except InputError:
        return set()


def new_deck_folder() -> Path:
    """It is made when its first face is saved."""
    folders = (decks_folder() / tr("Deck {number}", number=number) for number in itertools.count(1))
    return next(folder for folder in folders if not folder.exists())


def new_log_path() -> Path:
    stamp = time.strftime(DATE_IN_NAME)
    paths = (games_folder() / f"{stamp}{f'_{number}' if number > 1 else ''}.jsonl" for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


def recording_path(log_path: Path) -> Path:
    """Beside the log. A resumed game goes on in a further part."""
    endings = (".mkv" if part == 1 else f".part{part}.mkv" for part in itertools.count(1))
    return next(path for ending in endings if not (path := log_path.with_suffix(ending)).exists())


def decks_folder() -> Path:
    return home_dir().absolute() / "decks"


def games_folder() -> Path:
    return home_dir().absolute() / "games"
