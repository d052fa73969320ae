"""What a webcam, a network stream and a file have in common, as the capture thread sees them."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import Protocol

from referee.base.arrays import Image


@dataclass(frozen=True, eq=False)
class LivePicture:
    """A picture, when it was taken by `time.perf_counter`, and how long it then took to reach us.

    Before Python 3.13, `time.monotonic` ticks at 15.6 ms on Windows: half a frame.
    """

    taken_s: float
    image: Image
    lag_s: float = 0.0
    since_loss_s: float = math.inf  # as in `Frame`


class Feed(Protocol):
    """A source of live pictures that can be connected to again after it has gone."""

    name: str
    repeats_when_lost: bool  # the same picture again and again means that it has gone
    advice: str  # what to check when it has

    def connect(self) -> Generator[LivePicture, None, None]:
        """Connects when first advanced, ends when the source fails, and lets go of it when closed.

        Any step may block for ever. A failure to connect raises `RefereeError`.
        """
        ...

    def look_again(self) -> None:
        """Called now and then while it is lost, on the thread that reads the frames."""
        ...
