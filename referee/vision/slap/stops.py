"""Notices, with no network, that something has come over the pile and stopped. MediaPipe is then asked what it is."""

from collections import deque
from collections.abc import Iterable

from referee.base.arrays import Floats
from referee.vision.closeup.moments import Moment
from referee.vision.closeup.shots import Shots, area, within
from referee.vision.evidence import PLAIN_ODDS
from referee.vision.slap.landmarks import what_came

RAISED_ODDS = -4.0  # about what the moments network thinks of what it does not notice
_LUNGE_S = 0.3
_LUNGE_AREA, _STOPPED_SHARE = 0.7, 0.3  # square widths that change in one shot, and the share left of them at a stop
_HAND_AREA, _COVERING_AREA = 1.6, 0.5  # more than a card in all, and half of one on the pile
_WAIT_S = 0.25  # by when the moments network has had its say
_SAME_CARD_S, _SAME_SLAP_S = 0.2, 0.3  # a moment this near explains a stop. A heap takes time to settle


class Stops:
    def __init__(self, shots: Shots) -> None:
        self._shots = shots
        self._stirs: deque[tuple[float, float]] = deque()  # each shot's time, and how much moved at the pile
        self._noticed: deque[Moment] = deque(maxlen=8)
        self._stops: deque[float] = deque()

    def see(self, noticed: Iterable[Moment], pile: Floats) -> list[Moment]:
        """The stops that no moment explains, as faint slaps."""
        shot = self._shots.last
        self._noticed.extend(noticed)
        while self._stirs and self._stirs[0][0] < shot.t - _LUNGE_S:
            self._stirs.popleft()
        stir, most = area(shot.moving & within(pile, 1.0)), max((each for _, each in self._stirs), default=0)
        if most > _LUNGE_AREA and stir < _STOPPED_SHARE * most:
            self._stops.append(self._stirs[-1][0])
            self._stirs.clear()
        else:
            self._stirs.append((shot.t, stir))
        due = [self._stops.popleft() for t in list(self._stops) if shot.t - t > _WAIT_S]
        unexplained = [t for t in due if not self._is_explained(t) and self._covers(t, pile)]
        return [Moment("slap", t, RAISED_ODDS, raised=True) for t in unexplained]

    def _is_explained(self, t: float) -> bool:
        """A hand that the arm network does not see passes for a card that lands."""
        has_arm = area(self._shots.nearest(t).arm) > _COVERING_AREA
        return any(
            (moment.kind == "card" and has_arm and abs(moment.t - t) < _SAME_CARD_S and moment.odds > PLAIN_ODDS)
            or (moment.kind == "slap" and abs(moment.t - t) < _SAME_SLAP_S and moment.odds > 0)
            for moment in self._noticed
        )

    def _covers(self, t: float, pile: Floats) -> bool:
        new = what_came(self._shots, t, self._shots.nearest(t + _WAIT_S / 4))
        return area(new & within(pile, 1.8)) > _HAND_AREA and area(new & within(pile, 0.7)) > _COVERING_AREA
