"""Plays footage to a referee, as fast as it can take it."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from referee.rules.calls import Call

if TYPE_CHECKING:  # A log is judged without loading NumPy, OpenCV or PyAV.
    from referee.game.referee import Referee
    from referee.video.file import Sound
    from referee.video.frame import Frame


class Step(NamedTuple):
    """A frame or a piece of sound, and the calls that it led to. The last step has neither."""

    frame: "Frame | None"
    sound: "Sound | None"
    calls: list[Call]


def play_through(referee: "Referee", footage: Iterable["Frame | Sound"]) -> Iterator[Step]:
    """Hands the footage over a piece at a time, as a camera and a microphone would, and then ends the game."""
    from referee.video.frame import Frame

    for piece in footage:
        if isinstance(piece, Frame):
            yield Step(piece, None, referee.see(piece))
        else:
            yield Step(None, piece, referee.hear(piece.t, piece.samples))
    yield Step(None, None, referee.finish())
