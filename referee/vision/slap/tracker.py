"""Follows each moment that may be a slap until it is judged, and reports one slap for each top card."""

from collections.abc import Sequence

import numpy as np

from referee.base.arrays import Floats
from referee.rules.hint import Hint
from referee.rules.observations import Slap
from referee.vision.closeup.moments import NOTICING_S, Moment
from referee.vision.closeup.shots import Shots
from referee.vision.evidence import FAINT_ODDS, PLAIN_ODDS
from referee.vision.seats.seating import Seating
from referee.vision.slap.hover import Hover, is_hover
from referee.vision.slap.judge import SlapJudge
from referee.vision.slap.stops import Stops
from referee.vision.slap.verdict import Verdict
from referee.vision.view import PhotoFinish

_DOWN_S = NOTICING_S / 2  # after a touch the hand lies still, and the cards under it are asked for


class SlapTracker:
    """`slapped_t` is when the last slap that counts was reported, and `newest` its moment."""

    def __init__(self, judge: SlapJudge, shots: Shots, seating: Seating) -> None:
        self.finishes: list[PhotoFinish] = []
        self.slapped_t = -np.inf
        self.newest: Moment | None = None
        self._judge, self._shots, self._seating = judge, shots, seating
        self._moments: dict[Moment, bool] = {}  # those still being judged, and whether their cards have been asked for
        self._unpictured: list[Slap] = []  # their photo finishes wait a frame, so that no call waits for them
        self._hover: Hover | None = None
        self._stops = Stops(shots)

    @property
    def is_judging(self) -> bool:
        return bool(self._unpictured) or any(moment.odds > 0 for moment in self._moments)

    @property
    def deciding_from(self) -> float:
        times = [moment.t for moment in self._moments if moment.odds > 0]
        return min(self._hover.slap.t if self._hover else np.inf, *times, np.inf)

    def notice(self, moments: Sequence[Moment], pile: Floats) -> None:
        """Takes each shot's new moments, of every kind."""
        slaps = [moment for moment in moments if moment.kind == "slap"]
        self._moments |= dict.fromkeys([*slaps, *self._stops.see(moments, pile)], False)

    def pop_touches(self) -> list[float]:
        """The times of those whose cards must now be reported, since the rules judge a slap by what it lands on."""
        now, touches = self._shots.last.t, []
        for moment, asked in self._moments.items():
            if not asked and (moment.odds > 0 or self._is_due(moment)) and now - moment.t > _DOWN_S:
                self._moments[moment] = True
                touches += [moment.t] * (moment.odds > FAINT_ODDS)
        return touches

    def judge(self, pile: Floats, hint: Hint, landed_t: float | None, *, ending: bool = False) -> list[Slap]:
        """`landed_t` is the top card's, or None if there is no pile."""
        slaps = self._settle_hover(pile, landed_t, ending)
        for moment in list(self._moments):
            # What follows a slap, until the next card, is taking, tugging and arguing.
            is_open = landed_t is not None and not hint.taker and self.slapped_t <= landed_t
            last = ending or self._is_due(moment)
            verdict = is_open and self._judge.judge(moment, self._shots, pile, self._seating, hint, last=last)
            if verdict:
                slaps += self._report(verdict, moment, hint, ending)
            if verdict or last:
                del self._moments[moment]
        return slaps

    def taken(self) -> list[Slap]:
        """The pile has gone, so a hand that seemed to hover over it had won it."""
        slaps = self._confirm_hover()
        self.slapped_t = -np.inf
        return slaps

    def picture(self) -> None:
        while self._unpictured:
            self.finishes.append(self._judge.finish(self._unpictured.pop(0), self._shots, self._seating))

    def _is_due(self, moment: Moment) -> bool:
        """One that a plain slap follows is judged before it: it was a hover, or that slap's first hand."""
        later = any(other.t > moment.t and other.odds > PLAIN_ODDS for other in self._moments)
        return (later and moment.odds < PLAIN_ODDS) or self._judge.is_over(moment, self._shots.last.t)

    def _report(self, verdict: Verdict, moment: Moment, hint: Hint, ending: bool) -> list[Slap]:
        slap = self._hover.followed_by(verdict.slap) if self._hover else verdict.slap
        self._hover, self.newest = None, moment
        if hint.slappable and is_hover(slap) and not ending:
            finish = self._judge.finish(slap, self._shots, self._seating)
            self._hover = Hover(slap, verdict.clock, finish, self._shots.nearest(slap.t + _DOWN_S))
            return []
        self._unpictured.append(slap)
        if not hint.turns.order or set(slap.order) & hint.playing:
            self.slapped_t = self._shots.last.t
        return [slap]

    def _settle_hover(self, pile: Floats, landed_t: float | None, ending: bool) -> list[Slap]:
        hover, shot = self._hover, self._shots.last
        if hover is None:
            return []
        hover.follow(shot, pile)
        if hover.has_lapsed(shot.t) or (landed_t or 0) > hover.slap.t:
            self._hover = None
        elif hover.has_come_down(shot.t) or (ending and hover.left_t is None):
            return self._confirm_hover()
        return []

    def _confirm_hover(self) -> list[Slap]:
        hover, self._hover = self._hover, None
        if hover is None:
            return []
        self.finishes.append(hover.finish)
        self.slapped_t = self._shots.last.t
        return [hover.slap]
