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
        self._takes: list[Moment] = []
        self._has_shown = False  # the arms' network has seen a card of this pile

    def notice(self, moments: Sequence[Moment]) -> None:
        self._takes += [moment for moment in moments if moment.kind == "take"]

    def is_gone(self, shot: Shot, empty: float, memory: PileMemory, place: Floats, landed_t: float) -> bool:
        """The place must look `empty`, and either a take was seen since the last card or the table shows there.

        The network may be slow to call it empty, and by then the memory has taken the bare table in.
        """
        here = within(place, 0.6)
        self._has_shown = self._has_shown or area(shot.card & here) > BARED_AREA
        self._takes = [take for take in self._takes if shot.t - take.t < _TAKING_S]
        if empty < _EMPTY:
            return False
        taken = any(take.odds > 0 and take.t > landed_t - NOTICING_S for take in self._takes)
        bared = area(memory.changed(shot) & here & ~shot.card) > BARED_AREA
        vanished = self._has_shown and area((shot.card | shot.arm) & here) < BARED_AREA
        return (taken or bared or vanished) and shot.t - landed_t > 2 * NOTICING_S

    def pop(self) -> Moment | None:
        """The movement that took the pile which has just gone, if it was seen."""
        takes, self._takes, self._has_shown = self._takes, [], False
        return max(takes, key=lambda take: take.odds, default=None)
