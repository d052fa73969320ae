"""Everything that the referee has stored about the family: listed with its size, and deleted on request."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

from referee.base.errors import InputError
from referee.base.files import cause
from referee.base.language import tr
from referee.base.locks import hold
from referee.base.paths import cache_dir, home_dir
from referee.game import taught
from referee.game.history import stray_summaries, summary_path
from referee.game.settings import settings_path
from referee.log.sources import VIDEO_ENDINGS
from referee.sound import voice_store
from referee.web import bookmarks, storage
from referee.web.review import stored


@dataclass(frozen=True)
class Item:
    kind: Literal["video", "game", "voice", "cards", "table", "settings"]
    name: str
    about: str
    paths: tuple[Path, ...]

    @property
    def key(self) -> str:
        return storage.key_of(self.paths[0])


def listing() -> dict[str, Any]:
    items = [
        {
            "key": item.key,
            "kind": item.kind,
            "name": item.name,
            "about": item.about,
            "bytes": sum(map(_size, item.paths)),
        }
        for item in _items()
    ]
    return {"folder": str(home_dir().absolute()), "items": items}


def delete(key: str | None) -> None:
    """One item, or with None all of them. A game takes with it the copy of a video that no other game names."""
    named = stored.named_videos()
    chosen = [item for item in _items() if key in (None, item.key)]
    with contextlib.ExitStack() as held:
        for log, videos in stored.videos_by_log().items():  # Another referee may be at work on one.
            paths = {Path(os.path.realpath(path)) for item in chosen for path in item.paths}
            if paths & {Path(os.path.realpath(log)), *videos, *(video.parent for video in videos)}:
                held.enter_context(hold(log))
        for item in chosen:
            for path in item.paths:
                _remove(path)
            if item.kind == "game":
                bookmarks.clear_bookmark(item.paths[0])
                bookmarks.clear_bookmark(item.paths[0], review=True)
    for path in stray_summaries(storage.games_folder()):
        _remove(path)
    for video in named - stored.named_videos():
        if stored.is_copy(video):
            _remove(video.parent)


def _items() -> Iterator[Item]:
    games, named = _entries(storage.games_folder()), {video.parent for video in stored.named_videos()}
    for folder in _entries(stored.videos_folder()):
        needed = Path(os.path.realpath(folder)) in named
        name = next((path.name for path in _entries(folder) if path.name[0] != "."), folder.name)
        about = tr("A copy, for its review") if needed else tr("A copy that no review here needs")
        yield Item("video", name, about, (folder,))
    for path in games:
        if path.suffix.lower() in VIDEO_ENDINGS:
            yield Item("video", path.name, tr("A recording of the table"), (path,))
    for log in games:
        if log.suffix == ".jsonl":
            yield Item("game", log.stem, stored.players_of(log), (log, stored.progress_path(log), summary_path(log)))
    for name in sorted({path.name for folder in voice_store.folders() for path in _entries(folder)}):
        paths = tuple(folder / name for folder in voice_store.folders())
        yield Item("voice", unquote(name), tr("The shout, and how the name is said"), paths)
    for deck in _entries(storage.decks_folder()):
        yield Item("cards", deck.name, tr("A deck that I have learnt"), (deck,))
    if any(map(_size, learnt := (home_dir() / "learnt", cache_dir() / "cutouts"))):
        yield Item("cards", tr("Pictures of cards"), tr("Cut from your reviews and your photos"), learnt)
    for path in taught.paths():
        yield Item("table", tr(taught.read(path).camera or path.stem), tr("What this table has taught me"), (path,))
    if settings_path().exists():
        yield Item(
            "settings",
            tr("The last set-up"),
            tr("Names, colours, seats, handicaps, the camera and house rules"),
            (settings_path(),),
        )


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _size(path: Path) -> int:
    """A link is never followed, here or in deleting."""
    try:
        return sum(map(_size, _entries(path))) if path.is_dir() and not path.is_symlink() else path.lstat().st_size
    except OSError:
        return 0


def _remove(path: Path) -> None:
    try:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(tr("{path} cannot be deleted: {cause}.", path=path, cause=cause(error))) from None
