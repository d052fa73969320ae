"""The two functions that other programs call."""

import math
import os
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias
from warnings import warn

from referee.base.errors import InputError
from referee.base.outputs import check_outputs
from referee.base.quiet import load_media_libraries
from referee.base.system import explain_load_failure
from referee.game.opening import open_referee, video_setup
from referee.game.playback import play_through
from referee.game.replay import judge_log
from referee.log.file import is_log
from referee.rules.calls import Call
from referee.rules.seats import Seat, typed_seats
from referee.rules.setup import Setup

if TYPE_CHECKING:
    from referee.base.arrays import Image
    from referee.video.file import Sound
    from referee.video.frame import Frame

_Path: TypeAlias = str | os.PathLike[str]


def replay(
    source: _Path,
    *,
    deck: _Path | None = None,
    players: str | None = None,
    rules: Mapping[str, object] | None = None,
    events: _Path | None = None,
) -> Generator[Call, None, None]:
    """The calls of a video or of a game log, each as it is made. The keywords are the options of `referee replay`.

    Bad input raises `InputError` when the first call is asked for. A file that is cut off gives a `UserWarning`.
    """
    path, seats, log = Path(source), _seats(players), _path(events)
    check_outputs(path, {"events": log})
    if is_log(path):
        game, warnings = judge_log(path, seats, rules, log)
        for warning in warnings:
            warn(warning, stacklevel=2)
        yield from game.calls
        return
    _load_vision()
    from referee.video.footage import Footage

    video = Footage([path])
    setup = video_setup(video, seats, rules or {})
    yield from _calls(setup, _path(deck), log, video.with_sound() if setup.listening else video, (path,))
    if video.warning:
        warn(video.warning, stacklevel=2)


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
    setup = Setup.typed(_seats(players), rules or {})
    _load_vision()
    yield from _calls(setup, _path(deck), _path(events), _frames(pictures))


def _load_vision() -> None:
    """A missing system library is a `SetupError` with its install line, as on the command line."""
    try:
        load_media_libraries()
    except ImportError as error:
        raise explain_load_failure(error) from error


def _calls(
    setup: Setup,
    deck: Path | None,
    events: Path | None,
    footage: Iterable["Frame | Sound"],
    videos: tuple[Path, ...] = (),
) -> Iterator[Call]:
    with closing(open_referee(setup, deck, events, lambda text: warn(text, stacklevel=5), videos)) as referee:
        for step in play_through(referee, footage):
            referee.pop_finishes()
            yield from step.calls
    if referee.log_problem:
        raise InputError(referee.log_problem)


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


def _seats(players: str | None) -> tuple[Seat, ...]:
    return () if players is None else typed_seats(players)


def _path(path: _Path | None) -> Path | None:
    return None if path is None else Path(path)
