"""Plays footage to a referee, as fast as it can take it."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from referee.rules.calls import Call

if TYPE_CHECKING:  # A log is judged without loading NumPy, OpenCV or PyAV.
    from referee.game.referee import Referee
    from referee.video.frame import Frame
    from referee.video.track import Sound


class Step(NamedTuple):
    """A frame or a piece of sound, and the calls that it led to. The last step has neither."""

    frame: "Frame | None"
    sound: "Sound | None"
    calls: list[Call]


def play_through(referee: "Referee", footage: Iterable["Frame | Sound"]) -> Iterator[Step]:
    """Hands the footage over a piece at a time, as a camera and a microphone would, and then ends the game."""
    for piece in footage:
        yield play(referee, piece)
    yield Step(None, None, referee.finish())


def play(referee: "Referee", piece: "Frame | Sound") -> Step:
    """Photo finishes are dropped, or they would pile up: those of a filmed game are cut from its footage."""
    from referee.video.frame import Frame

    if not isinstance(piece, Frame):
        return Step(None, piece, referee.hear(piece.t, piece.samples))
    calls = referee.see(piece)
    referee.pop_finishes()
    return Step(piece, None, calls)
