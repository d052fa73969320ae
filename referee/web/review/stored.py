"""Where reviews are kept: the log that belongs to a video, and the place where each one stopped."""

import contextlib
import hashlib
import itertools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pydantic

from referee.base.errors import InputError
from referee.base.files import write_whole
from referee.base.language import tr
from referee.log.file import is_log, read_lines, type_of
from referee.log.lines import Line
from referee.log.sources import Sources, fingerprint, fingerprints, found_sources, named_sources
from referee.log.writer import check_log_path, is_kept, rewrite_setup
from referee.rules.seats import parse_seats
from referee.video.footage import Footage
from referee.web import storage

_MOST_LISTED = 12
_MOST_STEM_CHARS = 50


@dataclass(frozen=True)
class Film:
    """A game to review. `speed` is as after `--speed`. It is `begun` if its `log` is there already."""

    videos: tuple[Path, ...]
    log: Path
    speed: float | None = None
    begun: bool = False


class Progress(pydantic.BaseModel):
    """What a review remembers besides its log. Losing it loses no answer."""

    t: float = 0.0
    skipped: set[str] = set()


def find_film(files: Sequence[Path], events: Path | None, speed: float | None, tell: Callable[[str], None]) -> Film:
    """`files` are a game's videos or its log. A video that was reviewed before is known wherever it now is."""
    if log := next(filter(is_log, files), None):
        if len(files) > 1 or events or speed:
            raise InputError(
                tr("{log} is a game log, which is reviewed by itself: with no video, --events or --speed.", log=log)
            )
        sources = found_sources(log, _header(log))
        return Film(sources.videos, log.absolute(), sources.speed, begun=True)
    videos = tuple(path.absolute() for path in files)
    Footage(videos, speed)
    prints = list(map(fingerprint, videos))
    if events:
        check_log_path(events)
    # A log that was kept when its review started again never comes before the new one.
    logs = sorted(_logs(), key=is_kept)
    for log, header in _headers([events] if events else [videos[0].with_suffix(".jsonl"), *logs]):
        named, known = named_sources(log, header), fingerprints(log, header)
        same_place = list(map(_real, named.videos)) == list(map(_real, videos))
        if (known == prints or (same_place and not known)) and speed in (None, named.speed):
            if not same_place and all(map(is_copy, videos)):
                with contextlib.suppress(InputError):  # While the original is there, no copy is needed.
                    return Film(found_sources(log, header).videos, log.absolute(), named.speed, begun=True)
            if not same_place:
                tell(tr("The video of {log} has moved, so the log now names {videos}.", log=log, videos=videos[0]))
                rewrite_setup(log, Sources(videos).fields(log))
            return Film(videos, log.absolute(), named.speed, begun=True)
        if same_place and known not in ([], prints):
            tell(
                tr(
                    "{videos} differs from the video that {log} was made from, so its review starts afresh.",
                    videos=videos[0],
                    log=log,
                )
            )
    log = events.absolute() if events else storage.games_folder() / f"{_safe(videos[0].stem)} {tag(prints)}.jsonl"
    return Film(videos, log, speed)


def reviewable() -> list[Path]:
    """The family's games that have a video, the one changed last first."""
    games = (log for log, header in _headers(_logs()) if named_sources(log, header).videos)
    return list(itertools.islice(games, _MOST_LISTED))


def videos_folder() -> Path:
    return storage.games_folder() / "videos"


def file_name(name: str) -> str:
    return f"{_safe(Path(name).stem).lstrip('.') or 'game'}{_safe(Path(name).suffix, '')}"


def is_copy(video: Path) -> bool:
    return _real(video).parent.parent == _real(videos_folder())


def videos_by_log() -> dict[Path, set[Path]]:
    """The real paths of those that each of the family's games names."""
    return {log: set(map(_real, named_sources(log, header).videos)) for log, header in _headers(_logs())}


def named_videos() -> set[Path]:
    return set().union(*videos_by_log().values())


def players_of(log: Path) -> str:
    """Their names, if the log's setup gives them."""
    try:
        return ", ".join(seat.name for seat in parse_seats(str(_header(log).get("players"))))
    except InputError:
        return ""


def read_progress(log: Path) -> Progress:
    try:
        return Progress.model_validate_json(progress_path(log).read_bytes())
    except (OSError, pydantic.ValidationError):
        return Progress()


def save_progress(log: Path, progress: Progress) -> None:
    with contextlib.suppress(OSError):
        progress_path(log).parent.mkdir(parents=True, exist_ok=True)
        write_whole(progress_path(log), progress.model_dump_json().encode())


def progress_path(log: Path) -> Path:
    return storage.games_folder() / ".places" / f"{tag([os.path.realpath(log)])}.json"


def _logs() -> list[Path]:
    """The one changed last comes first. A dangling link is passed over."""
    changed_at = {}
    for log in storage.games_folder().glob("*.jsonl"):
        with contextlib.suppress(OSError):
            if log.is_file():
                changed_at[log] = log.stat().st_mtime
    return sorted(changed_at, key=changed_at.__getitem__, reverse=True)


def _header(log: Path) -> Line:
    header = next((line for _, line in read_lines(log) if type_of(line) == "setup"), None)
    if header is None:
        raise InputError(tr('{log} is not a game log: it has no line of type "setup".', log=log))
    return header


def _headers(logs: Sequence[Path]) -> Iterator[tuple[Path, Line]]:
    """Of those that can be read: one damaged log must not hide the others."""
    for log in logs:
        try:
            header = _header(log)
            named_sources(log, header), fingerprints(log, header)
        except InputError:
            continue
        yield log, header


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def tag(texts: Sequence[str]) -> str:
    return hashlib.sha256(os.fsencode(" ".join(texts))).hexdigest()[:8]


def _safe(text: str, otherwise: str = "game") -> str:
    """Fit for a file's name on every system."""
    return re.sub(r"[^\w .-]|(?<=.)\.", "_", text)[:_MOST_STEM_CHARS].strip() or otherwise
