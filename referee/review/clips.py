"""Short stretches of a filmed game, close up on the pile and the hands."""

import itertools
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from referee.review.card_search import PilePlace
from referee.video.footage import Footage
from referee.video.frame import Frame
from referee.video.writer import VideoWriter
from referee.vision.closeup.maps import SPAN_WIDTHS

_SIDE_PX = 540
_CRF = 18  # a clip is judged again, so it must keep a Muncher's digit


def close_ups(footage: Footage, place: PilePlace, start_t: float, end_t: float) -> Iterator[Frame]:
    """As wide as vision's, with the forearms that show whose the hands are. A face that leans in is there too."""
    with closing(footage.frames_from(start_t)) as frames:
        for frame in itertools.takewhile(lambda frame: frame.t <= end_t, frames):
            yield Frame(frame.t, place.close_up(frame.image, SPAN_WIDTHS, _SIDE_PX))


def write_clip(path: Path, frames: Iterator[Frame], fps: float) -> tuple[float, float] | None:
    """With no sound, and nothing of the original's tags. Returns the times of its first and last frames, if any."""
    times = []
    with VideoWriter(path, fps, crf=_CRF) as writer:
        for frame in frames:
            writer.write(frame)
            times.append(frame.t)
    return (times[0], times[-1]) if times else None
