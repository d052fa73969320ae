"""The day on which a game was played. A log holds no date, and its video gives the same one however it is judged."""

import contextlib
import os
from datetime import date, datetime
from pathlib import Path

from referee.base.errors import InputError
from referee.game.history import played_at
from referee.log.lines import Line
from referee.log.sources import named_sources

_EARLIEST_YEAR = 2001  # a camera whose clock was never set writes 1904, 1970 or 2000


def played_on(log: Path, header: Line) -> date:
    """That of the video that the log names, or else the log's own."""
    with contextlib.suppress(InputError):
        for video in named_sources(log, header).videos[:1]:
            return filmed_on(next(filter(os.path.isfile, (video, log.parent / video.name)), video))
    try:
        return played_at(log).date()
    except OSError:
        return date.today()


def filmed_on(video: Path) -> date:
    """By the camera's tag, which survives copying, or else by the file's name or age. Raises `InputError`."""
    from referee.video.container import video_tag

    tag = video_tag(video, "creation_time")
    with contextlib.suppress(ValueError, OverflowError, OSError):
        if (filmed := datetime.fromisoformat(tag)).year >= _EARLIEST_YEAR:
            return filmed.astimezone().date()
    return played_at(video).date()
