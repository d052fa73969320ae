"""The family's own decks and games, and a bookmark in each game or review that is not finished."""

import contextlib
import hashlib
import itertools
import json
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pydantic

from referee.base.errors import InputError
from referee.base.files import cause, write_whole
from referee.base.language import tr
from referee.base.locks import is_held_elsewhere
from referee.base.paths import home_dir
from referee.base.text import read_text
from referee.cards.deck.files import deck_files
from referee.game.history import DATE_IN_NAME
from referee.log.file import GameLog, read_log

_MAX_BOOKMARK_BYTES = 2**20
_MOST_DECKS_SHOWN = 12


class Bookmark(pydantic.BaseModel):
    """`video` is the file that stood in for a camera, if one did. A game that was `put_aside` is only listed."""

    version: Literal[1] = 1
    log: str
    video: str | None = None
    phone: bool = False
    review: bool = False
    put_aside: bool = False

    @property
    def key(self) -> str:
        return key_of(f"{self.review} {self.log}")


@dataclass(frozen=True)
class Unfinished:
    bookmark: Bookmark
    log: GameLog
    changed_at: float

    @property
    def path(self) -> Path:
        return Path(self.bookmark.log)

    @property
    def deck(self) -> Path | None:
        folder = self.log.header.get("deck")
        return self.path.parent / folder if isinstance(folder, str) else None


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


def set_bookmark(bookmark: Bookmark) -> None:
    """Says that this game is not finished. Unless it is put aside, every other now is."""
    others = [] if bookmark.put_aside else [each for _, each in _bookmarks() if not each.put_aside]
    for each in (*(other.model_copy(update={"put_aside": True}) for other in others), bookmark):
        # A disk that refuses this refuses the log too, and that is reported.
        with contextlib.suppress(OSError):
            _bookmarks_folder().mkdir(parents=True, exist_ok=True)
            write_whole(_bookmarks_folder() / f"{each.key}.json", json.dumps(each.model_dump()).encode())


def clear_bookmark(log_path: Path, *, review: bool = False) -> None:
    for path, bookmark in _bookmarks():
        if (bookmark.log, bookmark.review) == (str(log_path.absolute()), review):
            with contextlib.suppress(OSError):
                path.unlink()


def find_unfinished(tell: Callable[[str], None]) -> list[Unfinished]:
    """The one changed last comes first. Those that another referee is running are left out, and damaged ones told."""
    games = []
    for bookmark in {each.key: each for _, each in _bookmarks()}.values():
        path = Path(bookmark.log)
        if os.path.isfile(path) and not is_held_elsewhere(path):  # noqa: PTH113
            try:
                games.append(Unfinished(bookmark, read_log(path), path.stat().st_mtime))
            except InputError as error:
                if not bookmark.put_aside:
                    tell(f"The last game was not finished, but cannot be resumed. {error}")
    return sorted(games, key=lambda game: -game.changed_at)


def rescue(game: Unfinished) -> None:
    """Copies a log that is about to be overwritten to the family's games, and moves the bookmark with it."""
    path = new_log_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, game.path.read_bytes())
    except OSError as error:
        raise InputError(
            tr(
                "{path} holds an unfinished game, which cannot be copied to {parent}: {cause}. Give --events "
                "another file.",
                path=game.path,
                parent=path.parent,
                cause=cause(error),
            )
        ) from None
    clear_bookmark(game.path)
    set_bookmark(game.bookmark.model_copy(update={"log": str(path)}))


def decks_folder() -> Path:
    return home_dir().absolute() / "decks"


def games_folder() -> Path:
    return home_dir().absolute() / "games"


def _bookmarks_folder() -> Path:
    return home_dir() / "unfinished"


def _bookmarks() -> Iterator[tuple[Path, Bookmark]]:
    """Earlier releases kept a single one, beside the folder."""
    for path in (home_dir() / "unfinished.json", *sorted(_bookmarks_folder().glob("*.json"))):
        with contextlib.suppress(InputError, ValueError, RecursionError):
            yield path, Bookmark.model_validate(json.loads(read_text(path, _MAX_BOOKMARK_BYTES)))
