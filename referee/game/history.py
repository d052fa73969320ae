"""Past games: what came of each log in a folder. It loads no NumPy, OpenCV or PyAV."""

import bisect
import contextlib
import os
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from referee.base.errors import InputError
from referee.base.files import write_whole
from referee.log.file import GameLog, read_log
from referee.log.writer import is_kept
from referee.rules.calls import PATTERN_NAMES
from referee.rules.game import Game
from referee.rules.head_start import PastSlap, hands_of
from referee.rules.observations import Card, Slap
from referee.rules.state import Result

DATE_IN_NAME = "%Y-%m-%d_%H-%M-%S"  # of the log of a live game
_DATED = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d")
_GOOD_SLAP_CALLS = (*PATTERN_NAMES, "tie", "who_shouted")
# Whoever flipped this shortly before a slap, or after it, was in the game. Going out is not always called.
_FLIPPED_BEFORE_S, _FLIPS_AFTER_S = 10.0, 30.0


@dataclass(frozen=True)
class Summary:
    """What came of one log: a result for each deal that was played, the first first, and the good slaps."""

    results: tuple[Result, ...] = ()
    slaps: tuple[PastSlap, ...] = ()


def logs_in(folder: Path) -> list[str]:
    """Their file names, the one played last first. No log is opened."""
    dates = {}
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            with contextlib.suppress(OSError):
                if name.endswith(".jsonl") and name[0] != "." and entry.is_file() and not is_kept(folder / name):
                    dates[name] = name if is_dated(name) else played_at(folder / name).strftime(DATE_IN_NAME)
    return sorted(dates, key=dates.__getitem__, reverse=True)


def is_dated(name: str) -> bool:
    """Whether this is the name of a log that says when its game began."""
    return _DATED.match(name) is not None


def played_at(log: Path) -> datetime:
    """In local time: from the log's name, or else when it was last changed. Raises `OSError`."""
    with contextlib.suppress(ValueError):
        if date := _DATED.match(log.name):
            return datetime.strptime(date[0], DATE_IN_NAME)
    return datetime.fromtimestamp(log.stat().st_mtime)


def summarise(log: GameLog) -> Summary:
    game = log.judged()
    return Summary(game.state.results, tuple(_good_slaps(log, game)))


def _good_slaps(log: GameLog, game: Game) -> Iterator[PastSlap]:
    """As vision timed them, whoever was given the pile."""
    seen = {each.t: each for each in log.observations if isinstance(each, Slap)}
    cards = [each for each in game.history() if isinstance(each, Card)]
    times = [card.t for card in cards]
    for t in dict.fromkeys(call.t for call in game.calls if call.call in _GOOD_SLAP_CALLS and call.t in seen):
        hands = hands_of(seen[t])
        if hands and all(hand.timed for hand in hands[:2]):
            near = cards[bisect.bisect(times, t - _FLIPPED_BEFORE_S) : bisect.bisect(times, t + _FLIPS_AFTER_S)]
            players = {*(card.player for card in near if card.player), *(hand.player for hand in hands)}
            yield PastSlap(tuple(sorted(players)), {hand.player: hand.lag_ms for hand in hands if hand.timed})


@dataclass(frozen=True)
class _Saved:
    """It holds for as long as the log has this time of change and this size."""

    changed_ns: int
    size: int
    summary: Summary | None


_SAVED = TypeAdapter(_Saved)


def summary_path(log: Path) -> Path:
    return log.parent / ".summaries" / f"{log.stem}.json"


class History:
    """Judging a log takes a tenth of a second, so its summary is kept in memory and beside it. Any thread may ask."""

    def __init__(self) -> None:
        self._known: dict[Path, _Saved] = {}

    def summary(self, log: Path) -> Summary | None:
        """None for a log that cannot be read: one damaged game must not hide the others."""
        try:
            stat = log.stat()
        except OSError:
            return None
        saved = self._known.get(log) or _load(log)
        if saved is None or (saved.changed_ns, saved.size) != (stat.st_mtime_ns, stat.st_size):
            try:
                _save(log, saved := _Saved(stat.st_mtime_ns, stat.st_size, summarise(read_log(log))))
            except InputError:
                saved = _Saved(stat.st_mtime_ns, stat.st_size, None)
        self._known[log] = saved
        return saved.summary

    def summaries(self, logs: Iterable[Path], patience_s: float) -> tuple[list[Summary], int]:
        """After `patience_s` it passes over the logs that are new to it, and counts them. It always reads one."""
        summaries, unread, deadline = [], 0, None
        for log in logs:
            if log not in self._known:
                if deadline and time.monotonic() > deadline:
                    unread += 1
                    continue
                deadline = deadline or time.monotonic() + patience_s
            summaries.append(self.summary(log))
        return list(filter(None, summaries)), unread

    def forget(self, log: Path) -> None:
        """For a log that was changed without its time."""
        self._known.pop(log, None)
        with contextlib.suppress(OSError):
            summary_path(log).unlink()


def stray_summaries(folder: Path) -> list[Path]:
    """Those whose log has been deleted by hand."""
    saved = summary_path(folder / "any.jsonl").parent.glob("*.json")
    return [path for path in saved if not (folder / f"{path.stem}.jsonl").exists()]


def _load(log: Path) -> _Saved | None:
    try:
        return _SAVED.validate_json(summary_path(log).read_bytes())
    except (OSError, ValidationError):
        return None


def _save(log: Path, saved: _Saved) -> None:
    with contextlib.suppress(OSError):  # It can be made again.
        summary_path(log).parent.mkdir(exist_ok=True)
        write_whole(summary_path(log), _SAVED.dump_json(saved))
