"""Notices that the pile has been taken."""

from collections.abc import Sequence

from referee.base.arrays import Floats
from referee.vision.closeup.moments import NOTICING_S, Moment
from referee.vision.closeup.shots import Shot, area, within
from referee.vision.pile.memory import PileMemory

BARED_AREA = 0.25  # square widths of the pile's place
_EMPTY = 0.85  # the network's chance that there is no pile
_TAKING_S = 1.5  # from the pile's leaving to its place being seen bare


class TakeWatch:
    def __init__(self) -> None:
        self._take: Moment | None = None

    def notice(self, moments: Sequence[Moment]) -> None:
        self._take = next((moment for moment in moments if moment.kind == "take"), self._take)

    def is_gone(self, shot: Shot, empty: float, memory: PileMemory, place: Floats, landed_t: float) -> bool:
        """The place must look `empty`, and either a take was seen since the last card or the table shows there."""
        if empty < _EMPTY:
            return False
        take = self._take
        taken = take is not None and take.odds > 0 and take.t > max(shot.t - _TAKING_S, landed_t - NOTICING_S)
        bared = area(memory.changed(shot) & within(place, 0.6) & ~shot.card) > BARED_AREA
        return (taken or bared) and shot.t - landed_t > 2 * NOTICING_S

    def pop(self, now: float) -> Moment | None:
        """The movement that took the pile, if it was seen."""
        take, self._take = self._take, None
        return take if take and now - take.t < _TAKING_S else None
