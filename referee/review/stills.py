"""Close-ups for a filmed game's photo finishes, report and highlights, cut from its footage: a log has no pictures."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from referee.game.filmed import FilmedGame
from referee.game.recap import Recap
from referee.review.card_search import CardSearch
from referee.review.clips import close_ups
from referee.rules.seats import Seat
from referee.show.clips import StillsAt
from referee.video.footage import Footage
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SPAN_WIDTHS
from referee.vision.closeup.shots import ArmNetwork, Shots
from referee.vision.seats.seating import Seating
from referee.vision.slap.judge import still_of
from referee.vision.steady import TableFrame
from referee.vision.view import Still

_BEFORE_S, _AFTER_S = 0.25, 0.35
_RUN_UP_S = 1.5  # arms are told from the table by how it looked without them


@contextmanager
def filmed_stills(footage: Footage, deck: Path | None, games: Sequence[Recap]) -> Iterator[StillsAt]:
    def stills_at(t: float) -> list[Still]:
        frames = close_ups(footage, search.place_at(t), t - _BEFORE_S, t + _AFTER_S)
        return [Still(frame.t, frame.image, ()) for frame in frames if frame.t >= t - 2 * _BEFORE_S]

    with closing(CardSearch(footage, deck, [each for game in games for each in game.sightings])) as search:
        yield stills_at


def slap_stills(filmed: FilmedGame, t: float) -> tuple[Still, ...]:
    """Every frame around the first touch at `t`, close up, with each hand's outline and player."""
    with closing(CardSearch(filmed.footage, filmed.deck, filmed.game.history())) as search:
        place = search.place_at(t)
    seating = Seating([Seat(player.name, player.clock) for player in filmed.game.state_at(t).players])
    lens, shots, stills = Lens(*place.centre, place.width_px, SPAN_WIDTHS), None, []
    with closing(filmed.footage.frames_from(max(0.0, t - _RUN_UP_S))) as frames:
        for frame in itertools.takewhile(lambda frame: frame.t <= t + _AFTER_S, frames):
            table = TableFrame(frame.t, frame.image)
            shots = shots or Shots(ArmNetwork(), lens, table)
            shot = shots.see(table) or replace(shots.last, frame=table)
            if frame.t >= t - _BEFORE_S:
                stills.append(still_of(shot, seating))
    return tuple(stills)
