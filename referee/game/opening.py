"""Makes a referee ready for a game: its set-up, its deck and its log."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from referee.base.errors import quote
from referee.log.sources import Sources
from referee.log.writer import make_room
from referee.rules.labels import THIEF, muncher_count, unmarked_faces
from referee.rules.seats import Seat
from referee.rules.setup import Setup

if TYPE_CHECKING:  # A log is judged without loading NumPy, OpenCV or PyAV.
    from referee.game.referee import Referee
    from referee.video.file import VideoFile
    from referee.video.footage import Footage

# Below the hiss of any microphone that is switched on: 80 dB under full scale.
_SILENCE = 1e-4


def video_setup(video: "VideoFile | Footage", seats: tuple[Seat, ...], rules: Mapping[str, object]) -> Setup:
    return replace(Setup.typed(seats, rules), listening=is_audible(video))


def open_referee(
    setup: Setup,
    deck: Path | None,
    events: Path | None = None,
    warn: Callable[[str], None] = lambda _: None,
    videos: tuple[Path, ...] = (),
    speed: float | None = None,
) -> "Referee":
    """Everything is checked before the log is begun, so bad input leaves an older file at `events` as it was."""
    from referee.cards.deck.faces import Faces
    from referee.cards.deck.fitness import unfit
    from referee.cards.deck.folder import load_deck
    from referee.game.referee import Referee

    setup.check()
    cards = load_deck(deck) if deck else None
    for reason in unfit(cards) if cards else ():
        warn(reason)
    faces = Faces(cards) if cards else None
    setup = with_deck(setup, faces.labels if faces else (), warn)
    if events:
        make_room(events, warn)
    return Referee(setup, faces, events, extra=Sources(videos, deck, speed).fields(events) if events else None)


def with_deck(setup: Setup, labels: Sequence[str], warn: Callable[[str], None]) -> Setup:
    """Notes the faces on which nobody may be fined, since the deck leaves open what they are."""
    unmarked = unmarked_faces(labels)
    if unmarked:
        has_muncher = any(map(muncher_count, labels))
        lack = (
            "Not every Thief and Muncher is"
            if THIEF in labels
            else "No Thief is"
            if has_muncher
            else "No Thief or Muncher is"
        )
        warn(
            f"{lack} marked in the deck, so nobody is fined for slapping {quote(unmarked[0])} or any other face that "
            "might be one. Name their photos thief, muncher-1, muncher-2 and muncher-3."
        )
    return replace(setup, unmarked=unmarked)


def is_audible(video: "VideoFile | Footage") -> bool:
    """A sound track that is silent throughout is no microphone, and a Thief would wait on it in vain."""
    from referee.video.footage import Footage
    from referee.video.track import sounds

    files = video.heard if isinstance(video, Footage) else [video]
    pieces = (piece for file in files if file.has_sound for piece in sounds(file.path, 0.0))
    return any(abs(piece.samples).max(initial=0) > _SILENCE for piece in pieces)
