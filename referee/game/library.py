"""The functions that other programs call."""

import math
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias
from warnings import warn

from referee.base.errors import InputError, quote
from referee.base.outputs import check_outputs
from referee.base.quiet import load_media_libraries
from referee.base.system import explain_load_failure
from referee.game.opening import open_referee, video_setup
from referee.game.playback import play_through
from referee.game.recap import HandResult as HandResult
from referee.game.recap import JudgedSlap, Recap, recaps
from referee.game.replay import changed_log, deck_warning, judge_log
from referee.log.file import GameLog, is_log
from referee.log.sources import MAX_SPEED, Sources
from referee.rules.calls import Call
from referee.rules.seats import Seat, typed_seats
from referee.rules.setup import Setup
from referee.rules.state import PlayerState

if TYPE_CHECKING:
    from referee.base.arrays import Image
    from referee.video.frame import Frame
    from referee.video.track import Sound

_Path: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class PlayerResult:
    """`place` counts from 1, and equals share one. `about` says that `cards` is in doubt."""

    name: str
    place: int
    cards: int
    about: bool
    flips: int
    slaps: int
    slaps_won: int
    slips: int
    best_reaction_ms: float | None
    mean_reaction_ms: float | None


@dataclass(frozen=True)
class SlapResult:
    """`hands` and `margin_ms` are what the camera saw, even where the table has decided otherwise (`by_table`).

    `call` is the kind of call that it drew, if any, and `winner` who had the pile in the end.
    """

    t: float
    hands: tuple[HandResult, ...]
    margin_ms: float | None
    winner: str | None
    by_table: bool
    call: str | None


@dataclass(frozen=True)
class GameResult:
    """`players` are in the order of their places. `earlier` holds the games before the last deal, if there were any."""

    winners: tuple[str, ...]
    players: tuple[PlayerResult, ...]
    slaps: tuple[SlapResult, ...]
    earlier: tuple["GameResult", ...] = ()


def replay(
    source: _Path | Sequence[_Path],
    *,
    deck: _Path | None = None,
    players: str | None = None,
    rules: Mapping[str, object] | None = None,
    events: _Path | None = None,
    speed: float | None = None,
) -> Generator[Call, None, None]:
    """The calls of a game's videos or of its log, each as it is made. The keywords are the options of `referee replay`.

    Bad input raises `InputError` when the first call is asked for. A file that is cut off gives a `UserWarning`.
    """
    yield from _replay(source, deck, players, rules, events, speed, lambda _: None)


def result(
    source: _Path | Sequence[_Path],
    *,
    deck: _Path | None = None,
    players: str | None = None,
    rules: Mapping[str, object] | None = None,
    events: _Path | None = None,
    speed: float | None = None,
) -> GameResult:
    """Judges what `replay` does, to its end, and gives the places, everybody's figures and every slap."""
    games: list[Recap] = []
    for _ in _replay(source, deck, players, rules, events, speed, lambda log: games.extend(recaps(log))):
        pass
    *earlier, last = map(_game_result, games)
    return replace(last, earlier=tuple(earlier))


def watch(
    pictures: Iterable[tuple[float, "Image"]],
    *,
    deck: _Path | None = None,
    players: str | None = None,
    rules: Mapping[str, object] | None = None,
    events: _Path | None = None,
) -> Generator[Call, None, None]:
    """The calls for pictures from any source, as in a game with no microphone.

    Each picture comes with its time in seconds on any rising clock, and is an upright array of bytes in BGR order.
    """
    setup = Setup.typed(_seats(players), _rules(rules))
    _load_vision()
    yield from _calls(setup, Sources(deck=_path(deck, "deck")), _path(events, "events"), _frames(pictures))


def _replay(
    source: _Path | Sequence[_Path],
    deck: _Path | None,
    players: str | None,
    rules: Mapping[str, object] | None,
    events: _Path | None,
    speed: float | None,
    at_end: Callable[[GameLog], None],
) -> Iterator[Call]:
    files = source if isinstance(source, list | tuple) else [source]
    sources = Sources(tuple(_required_path(file, "source") for file in files), _path(deck, "deck"), _speed(speed))
    seats, rules, log_path = _seats(players), _rules(rules), _path(events, "events")
    if not sources.videos:
        raise InputError("source is an empty list. Give a video or a game log.")
    for path in sources.videos:
        check_outputs(path, {"events": log_path})
    if logs := list(filter(is_log, sources.videos)):
        if len(sources.videos) > 1 or speed:
            raise InputError(f"{logs[0]} is a game log, and only videos can be joined, or given a speed.")
        log = changed_log(logs[0], seats, rules)
        unused = deck_warning(logs[0], log, sources.deck) if sources.deck else None
        game, warnings = judge_log(logs[0], seats, rules, log_path)
        for warning in filter(None, (unused, *warnings)):
            warn(warning, stacklevel=3)
        yield from game.calls
        at_end(log)
        return
    _load_vision()
    from referee.video.footage import Footage

    video = Footage(sources.videos, sources.speed)
    setup = video_setup(video, seats, rules)
    yield from _calls(setup, sources, log_path, video.with_sound() if setup.listening else video, at_end)
    if video.warning:
        warn(video.warning, stacklevel=3)


def _game_result(game: Recap) -> GameResult:
    def figures(player: PlayerState) -> PlayerResult:
        known = vars(player) | vars(player.stats)
        return PlayerResult(**{field.name: known[field.name] for field in fields(PlayerResult)})

    def outcome(slap: JudgedSlap) -> SlapResult:
        call = slap.calls[0].call if slap.calls else None
        return SlapResult(slap.t, slap.hands, slap.margin_ms, slap.winner, slap.by_table, call)

    return GameResult(game.result.winners, tuple(map(figures, game.result.players)), tuple(map(outcome, game.slaps)))


def _load_vision() -> None:
    """A missing system library is a `SetupError` with its install line, as on the command line."""
    try:
        load_media_libraries()
    except ImportError as error:
        raise explain_load_failure(error) from error


def _calls(
    setup: Setup,
    sources: Sources,
    events: Path | None,
    footage: Iterable["Frame | Sound"],
    at_end: Callable[[GameLog], None] = lambda _: None,
) -> Iterator[Call]:
    def tell(text: str) -> None:
        warn(text, stacklevel=5)

    with closing(open_referee(setup, sources.deck, events, tell, sources.videos, sources.speed)) as referee:
        for step in play_through(referee, footage):
            yield from step.calls
    if referee.log_problem:
        raise InputError(referee.log_problem)
    at_end(referee.as_log())


def _frames(pictures: Iterable[tuple[float, "Image"]]) -> Iterator["Frame"]:
    import cv2
    import numpy as np

    from referee.video.frame import Frame
    from referee.video.picture import MAX_SIDE_PX

    last_t, shape = -math.inf, None
    for number, (t, image) in enumerate(pictures, 1):
        if not (isinstance(image, np.ndarray) and image.dtype == np.uint8 and image.shape[2:] == (3,) and image.size):
            raise InputError(f"Picture {number} is not a NumPy array of uint8, height by width by 3.")
        if image.shape != (shape := shape or image.shape):
            raise InputError(f"Picture {number} has the shape {image.shape}, and those before it had {shape}.")
        if not last_t < t < math.inf:
            raise InputError(f"Picture {number} has the time {t}. Each must be later than the one before.")
        last_t, scale = t, MAX_SIDE_PX / max(shape)
        # Vision looks back at recent pictures, and the caller may be filling one array again and again.
        own = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) if scale < 1 else image.copy()
        yield Frame(float(t), own)


def _seats(players: object) -> tuple[Seat, ...]:
    if not isinstance(players, str | None):
        raise InputError(f'players takes text, such as "Ann@6,Bo@12", and not {quote(players)}.')
    return () if players is None else typed_seats(players)


def _rules(rules: object) -> Mapping[str, object]:
    if not (rules is None or (isinstance(rules, Mapping) and all(isinstance(name, str) for name in rules))):
        raise InputError(f'rules takes a dictionary, such as {{"coach": True}}, and not {quote(rules)}.')
    return rules or {}


def _speed(speed: object) -> float | None:
    if speed is None or (isinstance(speed, int | float) and 1 <= speed <= MAX_SPEED):
        return speed
    raise InputError(f"speed takes how many times the video was slowed, from 1 to {MAX_SPEED}, and not {quote(speed)}.")


def _path(path: object, keyword: str) -> Path | None:
    return None if path is None else _required_path(path, keyword)


def _required_path(path: object, keyword: str) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{keyword} takes a path, and not {quote(path)}.")
    return Path(path)
