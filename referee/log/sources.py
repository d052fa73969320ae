"""The video and the deck that a log names, and whether they are still what they were."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from referee.base.errors import InputError
from referee.base.files import unreadable
from referee.base.language import tr
from referee.log.lines import Line

VIDEO_ENDINGS = (".mp4", ".mkv", ".mov", ".m4v", ".webm", ".avi")
MAX_SPEED = 64  # 1920 frames a second, shown at 30
_SAMPLED_BYTES = 2**20  # from the start, the middle and the end: a game's video may be 10 GB


@dataclass(frozen=True)
class Sources:
    """`speed` is how many times the video was slowed, if somebody has said."""

    videos: tuple[Path, ...] = ()
    deck: Path | None = None
    speed: float | None = None

    def fields(self, log: Path) -> Line:
        """For the setup of this log. One video is named by text, and several by a list."""
        names, prints = [_path_from(log, video) for video in self.videos], list(map(fingerprint, self.videos))
        fields = {"video": _one_or_all(names), "fingerprint": _one_or_all(prints), "speed": self.speed}
        return {
            key: value for key, value in (fields | {"deck": self.deck and _path_from(log, self.deck)}).items() if value
        }


def fingerprint(video: Path) -> str:
    """The same for every copy of a file, whatever its name."""
    try:
        with video.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            digest = hashlib.sha256(str(size).encode())
            for start in (0, size // 2, max(0, size - _SAMPLED_BYTES)):
                file.seek(start)
                digest.update(file.read(_SAMPLED_BYTES))
    except OSError as error:
        raise unreadable(video, error) from None
    return digest.hexdigest()[:16]


def named_sources(log: Path, header: Line) -> Sources:
    """As the log names them, there or not. If it names no video, it has the one of its own name that lies beside it."""
    deck, speed = _texts(log, header, "deck"), header.get("speed")
    if speed is not None and (type(speed) not in (int, float) or not 1 <= speed <= MAX_SPEED):
        raise InputError(
            tr(
                '{log}: its "speed" must be a number from 1 to {max_speed}, not {speed}.',
                log=log,
                max_speed=MAX_SPEED,
                speed=repr(speed),
            )
        )
    videos = tuple(log.parent / name for name in _texts(log, header, "video"))
    return Sources(videos or _beside(log), log.parent / deck[0] if deck else None, speed)


def found_sources(log: Path, header: Line) -> Sources:
    """Raises `InputError` if the video has moved or changed. One that was moved to the log's folder is found there."""
    named, prints = named_sources(log, header), fingerprints(log, header)
    if not named.videos:
        raise InputError(tr("{log} names no video, and there is none of its name beside it.", log=log))
    videos = []
    for number, video in enumerate(named.videos):
        there = [path for path in (video, log.parent / video.name) if os.path.isfile(path)]  # noqa: PTH113
        same = [path for path in there if number >= len(prints) or fingerprint(path) == prints[number]]
        if not there:
            raise InputError(
                tr(
                    "The video of {log} has moved: there is no file {video}. "
                    'Put it beside the log, or give its place as "video" in the log\'s first line.',
                    log=log,
                    video=video,
                )
            )
        if not same:
            raise InputError(
                tr(
                    "{video} differs from the video that {log} was made from, so their times may not match. "
                    "Put the original back, or, if it is the same footage, "
                    'take "fingerprint" out of the log\'s first line.',
                    log=log,
                    video=there[0],
                )
            )
        videos.append(same[0])
    return Sources(tuple(videos), named.deck, named.speed)


def moved_fields(log: Path, header: Line, copy: Path) -> Line:
    """The paths in a log's setup, as a copy of it in another folder must give them."""
    paths = {
        key: [_path_from(copy, log.parent / name) for name in _texts(log, header, key)] for key in ("video", "deck")
    }
    return {key: _one_or_all(names) for key, names in paths.items() if names}


def fingerprints(log: Path, header: Line) -> list[str]:
    return _texts(log, header, "fingerprint")


def game_name(log: Path) -> str:
    return log.stem.removesuffix(".truth")


def _texts(log: Path, header: Line, key: str) -> list[str]:
    value = header.get(key)
    texts = [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str) and each]
    if any("\0" in text for text in texts):
        raise InputError(tr('{log}: its "{key}" is not the name of a file.', log=log, key=key))
    return texts


def _beside(log: Path) -> tuple[Path, ...]:
    names = (log.with_name(game_name(log) + spelt) for ending in VIDEO_ENDINGS for spelt in (ending, ending.upper()))
    return tuple(filter(os.path.isfile, names))[:1]


def _path_from(log: Path, path: Path) -> str:
    """What lies within the log's folder is named from there, so that the folder can be moved whole."""
    path, folder = Path(os.path.realpath(path)), os.path.realpath(log.parent)
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else str(path)


def _one_or_all(texts: Sequence[str]) -> object:
    return texts[0] if len(texts) == 1 else list(texts)
