"""The photo finish of a filmed slap, made again from the footage, since a log holds no pictures."""

import itertools
from contextlib import closing
from dataclasses import replace

from referee.game.filmed import FilmedGame
from referee.review.card_search import CardSearch
from referee.rules.seats import Seat
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SPAN_WIDTHS
from referee.vision.closeup.shots import ArmNetwork, Shots
from referee.vision.seats.seating import Seating
from referee.vision.slap.judge import still_of
from referee.vision.steady import TableFrame
from referee.vision.view import Still

_RUN_UP_S = 1.5  # arms are told from the table by how it looked without them
_BEFORE_S, _AFTER_S = 0.25, 0.35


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
