"""Shows the seating the arms of each moment. Between moments no look is measured."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from referee.vision.closeup.moments import Moment
from referee.vision.closeup.shots import Shots
from referee.vision.evidence import FAINT_ODDS
from referee.vision.seats.likeness import Likeness
from referee.vision.seats.looks import Look
from referee.vision.seats.seating import Seating

_BEFORE_S = 0.15  # a hand that is about to be buried still shows
_AFTER_S, _AFTER_SLAP_S = 0.1, 0.25  # a flip is reported soon after this, and a heap has formed by that
_JUDGED_S = 0.9
_FLIP_SHOTS = 3
_REACH_WIDTHS, _SLAP_REACH_WIDTHS = 2.4, 1.8  # a hand that lies further from the pile has no part in the moment


class ArmWatch:
    def __init__(self, shots: Shots, seating: Seating) -> None:
        self._shots, self._seating = shots, seating
        self._waiting: list[Moment] = []  # flips and takes
        self._slaps: list[Moment] = []

    def see(self, noticed: Sequence[Moment]) -> None:
        now = self._shots.last.t
        recent = [moment for moment in (*self._waiting, *self._slaps, *noticed) if now - moment.t < _JUDGED_S]
        self._slaps, self._waiting = [moment for moment in recent if moment.kind == "slap"], []
        for moment in recent:
            if moment.kind == "slap":
                continue
            if now - moment.t < _AFTER_S or moment.odds < FAINT_ODDS:
                self._waiting.append(moment)
            else:
                shots = self._shots.between(moment.t - _BEFORE_S, moment.t + _AFTER_S)
                self._seating.show(moment, shots[:: -max(len(shots) // _FLIP_SHOTS, 1)], _REACH_WIDTHS)

    def look(self, moment: Moment) -> Look | None:
        """Of the arm that made this moment."""
        shots = self._shots.between(moment.t, moment.t + _AFTER_SLAP_S)
        return (self._seating.shown(moment) or Likeness(shots, _SLAP_REACH_WIDTHS, {})).look(moment.clock)

    @contextmanager
    def at_slap(self) -> Iterator[None]:
        """Meanwhile the seating answers for the arms of the slap that is being judged."""
        now = self._shots.last.t
        ripe = [moment for moment in self._slaps if now - moment.t > _BEFORE_S]
        moment = max(ripe, key=lambda moment: (min(moment.odds, 0), moment.t), default=None)
        shots = self._shots.between(moment.t - _BEFORE_S, moment.t + _AFTER_SLAP_S) if moment else []
        with self._seating.showing(shots, _SLAP_REACH_WIDTHS):
            yield
