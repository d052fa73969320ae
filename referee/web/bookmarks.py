"""A bookmark in each game or review that is not finished."""

import contextlib
import json
import os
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
from referee.log.file import GameLog, read_log
from referee.log.sources import moved_fields
from referee.log.writer import rewrite_setup
from referee.web.storage import key_of, new_log_path

_MAX_BOOKMARK_BYTES = 2**20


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


def copy_aside(game: Unfinished) -> None:
    """Copies a log that is about to be overwritten to the family's games, and moves the bookmark with it."""
    path = new_log_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, game.path.read_bytes())
        if video := moved_fields(game.path, game.log.header, path).get("video"):
            rewrite_setup(path, {"video": video})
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


def _bookmarks_folder() -> Path:
    return home_dir() / "unfinished"


def _bookmarks() -> Iterator[tuple[Path, Bookmark]]:
    """Earlier releases kept a single one, beside the folder."""
    for path in (home_dir() / "unfinished.json", *sorted(_bookmarks_folder().glob("*.json"))):
        with contextlib.suppress(InputError, ValueError, RecursionError):
            yield path, Bookmark.model_validate(json.loads(read_text(path, _MAX_BOOKMARK_BYTES)))
