"""Makes a flip of each movement or new print that may be a card, and takes it through its `State`s."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from referee.base.arrays import Mask
from referee.rules.labels import UNKNOWN, is_untold
from referee.rules.seats import clock_gap_hours
from referee.vision.closeup.moments import Moment
from referee.vision.closeup.shots import Shot, Shots, area, grown, middle, within
from referee.vision.evidence import Weights
from referee.vision.pile.face_reader import (
    CARD_WIDTHS,
    FRESH_AREA,
    GLIMPSE_S,
    LETTING_GO_S,
    PILE_WIDTHS,
    PUSHING_S,
    READ_ODDS,
    SETTLING_S,
    FaceReader,
)
from referee.vision.pile.flips import Flip, State
from referee.vision.pile.layout import Layout, Placed
from referee.vision.pile.looks import Look, Looker
from referee.vision.pile.memory import PileMemory, came_to_rest

_KEPT_FLIPS = 16
_PILE = within(np.zeros(2), PILE_WIDTHS)
_LACKED_ODDS = 1.5  # of a face that is learnt beside a deck: enough to name it, and too little to fine anybody
_PATIENCE_S, _DOUBTFUL_PATIENCE_S = 3.0, 0.5  # for fingers to leave a card, and for one that was hardly noticed
_QUICKEST_S, _SAME_ARM_HOURS = 0.35, 0.6  # no hand fetches another card sooner
_STILL_S = 0.3  # between checks of a pile at which nothing moves, which only follow the light
_FAINT_S = 0.2  # until a moment is likely, or this old, the network cannot say whose arm it was


class PileReader:
    def __init__(self, looker: Looker, weights: Weights, shots: Shots, top: Look | None) -> None:
        """`top` is a card that already lies there."""
        self.flips: deque[Flip] = deque(maxlen=_KEPT_FLIPS)
        self.memory, self.layout = PileMemory(shots.last), Layout()
        self.landed_t = self._slapped_t = -np.inf
        self.slap: Moment | None = None  # the last that was judged to be one, so its hand laid no card as it came down
        if top:
            top = looker.learn(top)
            self.layout.add(Placed(top.reading.label, top))
        self._looker, self._weights, self._shots = looker, weights, shots
        self._faces = FaceReader(looker, weights, shots, self.memory, self.layout)
        self._faint: list[Moment] = []
        self._won = False
        self._still_t = -np.inf  # when the pile was last found as it had been, if nothing has moved there since

    def odds(self, flip: Flip) -> float:
        """That it landed, by its own evidence."""
        none = flip.is_back or flip.state is State.EMPTY
        return -np.inf if none else self._weights.odds("card", flip.evidence, flip)

    def see(self, shot: Shot, noticed: Sequence[Moment], *, won: bool) -> None:
        """`won` says that the rules have given the pile to somebody."""
        self._won = won
        if (shot.moving & _PILE).any():
            self._still_t = -np.inf
        self._faint += noticed
        self._admit(shot.t - _FAINT_S)
        for flip in self.flips:
            if flip.was_doubted and flip.noticed > 0 and not (flip.look and flip.look.shot.t > flip.t + GLIMPSE_S):
                flip.forget_look()  # it came before the card
                flip.state, flip.was_doubted = State.READING, False
        if self.flips and len((last := self.flips[-1]).moments) > 1:
            moment = last.moments.pop()  # which arm it was shows only in time
            if _is_one_hand(last, moment) or moment.odds < 0:
                last.moments.append(moment)
            else:
                self._notice(moment)
        for flip in self.flips:
            if flip.is_held and shot.t > flip.seen_t:
                self._follow_hand(flip, shot)
            if flip.state is State.IN_HAND:
                self._confirm(flip, shot)
            if (slap := self.slap) and flip.moments and abs(flip.moments[0].t - slap.t) < GLIMPSE_S:
                flip.is_slap |= _is_one_hand(flip, slap)
        self._read(shot)

    def slapped(self, t: float) -> None:
        """Hands may have come down at `t`. Any card under them is read from the last glimpses of it."""
        self._admit(t)
        self._slapped_t = t
        for flip in self.flips:
            flip.pushed_t, flip.is_held = min(flip.pushed_t, t - _QUICKEST_S), False
            flip.was_covered |= 0 < t - flip.t < SETTLING_S
            if flip.state is State.IN_HAND:
                flip.state = State.PLACED
            elif not flip.is_read and flip.t < t and (shot := self._faces.glimpse(flip, t + 0.02)):
                self._close(flip, shot)

    def clear(self, shot: Shot) -> None:
        """The pile has gone."""
        self.flips.clear()
        self.layout.clear()
        self._faint, self._slapped_t = [], -np.inf
        self.memory.settle(shot, _PILE)

    def _admit(self, before_t: float) -> None:
        for moment in [moment for moment in self._faint if moment.odds > 0 or moment.t < before_t]:
            self._faint.remove(moment)
            self._notice(moment)

    def _notice(self, moment: Moment) -> None:
        """A hand may push its card about until that is read. After that, the picture says if it brings another."""
        last = self.flips[-1] if self.flips else None
        same_hand = last is not None and _is_one_hand(last, moment)
        if last and last.noticed < 0 < moment.odds and last.look and last.look.shot.t > moment.t - GLIMPSE_S:
            last.moments, last.is_held = [moment], True  # the look was quicker than the network
        elif last and same_hand and (moment.t - last.t < _QUICKEST_S or (last.is_held and not last.is_named)):
            last.moments.append(moment)
            last.state = last.state if last.is_named else State.READING
        else:
            lingered = last is not None and same_hand and last.is_held
            for flip in self.flips:
                flip.is_held = False
            self._add(Flip([moment], moment.t, moment.place, is_held=True, lingered=lingered))

    def _add(self, flip: Flip) -> Flip:
        last_t = max((other.t for other in self.flips if other.noticed > 0), default=self.landed_t)
        flip.follows_s, flip.after_slap, flip.after_win = flip.t - last_t, self._slapped_t > last_t, self._won
        self.flips.append(flip)
        return flip

    def _follow_hand(self, flip: Flip, shot: Shot) -> None:
        """Once a card has been read, a hand at its edge may be bringing the next."""
        arm = shot.arm & within(flip.place, 0.5 if flip.is_read else 1.0)
        arm = arm & shot.reaching_from(flip.moment.clock) if flip.moment and arm.any() else arm
        flip.is_held = area(arm) >= FRESH_AREA / 2

    def _confirm(self, flip: Flip, shot: Shot) -> None:
        """A card went back with its hand if, once that has gone, the pile lies as it did before."""
        if flip.before and flip.card and flip.look and _is_in_view(shot, grown(shot.inside(flip.look.outline), 2)):
            flip.before.aim(shot)
            flip.state = State.PLACED
            if (
                flip.fresh_area > 2 * FRESH_AREA
                and flip.signs["replaced"] > 0
                and _is_unchanged(flip, shot, flip.before)
            ):
                self.layout.remove(flip.card)
                flip.state, flip.card = State.EMPTY, None
                self.memory.settle(shot)

    def _read(self, shot: Shot) -> None:
        waiting = [flip for flip in self.flips if not flip.is_read]
        likely = [flip for flip in waiting if flip.noticed > 0]
        flip = likely[-1] if likely else waiting[-1] if waiting else None
        for other in waiting:
            overtaken = flip is not None and other.t < flip.t
            if flip and overtaken and other.noticed > 0:
                self._faces.glimpse(other, flip.t - GLIMPSE_S)
            if overtaken or shot.t - other.t > (_PATIENCE_S if other.noticed > 0 else _DOUBTFUL_PATIENCE_S):
                self._close(other, other.look.shot if other.look and other is not flip else None)
        if flip is None and not self._faint:
            flip = self._unnoticed(shot)
        if flip is None or flip.is_read:
            return
        if self._left_nothing(flip, shot):
            flip.state, flip.was_doubted = State.EMPTY, flip.noticed <= 0
        elif last := self._faces.read(flip, shot):
            self._close(flip, last)

    def _unnoticed(self, shot: Shot) -> Flip | None:
        """A card that lies still and looks new, though no flip was seen."""
        if shot.t < self._still_t + _STILL_S:
            return None
        fresh = self.memory.changed(shot) & shot.card & _PILE
        if area(fresh) < FRESH_AREA:
            self.memory.settle(shot)
            self._still_t = -np.inf if (shot.moving & _PILE).any() else shot.t
        elif area(shot.moving & grown(fresh, 3)) < FRESH_AREA / 2:
            return self._add(Flip([], came_to_rest(self._shots.between(-np.inf, shot.t), fresh), middle(fresh)))
        return None

    def _left_nothing(self, flip: Flip, shot: Shot) -> bool:
        """Whether the arm has gone, and the place shows as it did before. Only a face on itself could hide so."""
        may_hide = flip.look or flip.t < self._slapped_t or (flip.noticed > 0 and self.layout.top)
        if may_hide or shot.t < flip.t + LETTING_GO_S:
            return False
        return _is_in_view(shot, within(flip.place, CARD_WIDTHS)) and _is_unchanged(flip, shot, self.memory)

    def _close(self, flip: Flip, shot: Shot | None) -> None:
        """`shot` shows the pile with this card on top."""
        if flip.card:  # it has been read again
            self.layout.remove(flip.card)
        flip.state, flip.card = State.DISMISSED, None
        if self.odds(flip) > 0:
            look = flip.look and self._learn(flip.look, flip)
            flip.card, self.landed_t = Placed(flip.label, look, flip.before), flip.t
            in_hand = look and not look.is_let_go and flip.t > self._slapped_t
            flip.state = State.IN_HAND if in_hand else State.PLACED
            self.layout.add(flip.card)
        elif flip.look:
            self.layout.see_again(flip.look)
        flip.was_doubted = flip.noticed <= 0 and flip.card is None
        if shot or not (self._faint or any(not other.is_read for other in self.flips)):
            shot = shot if shot and shot.lens is self._shots.lens else self._shots.last
            self.memory.settle(shot, within(flip.place, CARD_WIDTHS) if flip.fresh_area or flip.noticed > 0 else None)

    def _learn(self, look: Look, flip: Flip) -> Look:
        """A face that is new is dated from when it stopped sliding."""
        learnt = self._looker.learn(look) if (flip.label != UNKNOWN) == look.named else look
        if (label := learnt.reading.label) != look.reading.label:
            flip.label, flip.face_odds = label, _LACKED_ODDS if look.taught and is_untold(label) else READ_ODDS
            latest_t = self._slapped_t - _QUICKEST_S if flip.t < self._slapped_t else flip.seen_t + PUSHING_S
            flip.pushed_t = min(self._faces.rest_t(look, flip), look.shot.t - GLIMPSE_S, latest_t)
        return learnt


def _is_one_hand(flip: Flip, moment: Moment) -> bool:
    return flip.moment is None or clock_gap_hours(flip.moment.clock, moment.clock) < _SAME_ARM_HOURS


def _is_in_view(shot: Shot, place: Mask) -> bool:
    return area((shot.arm | shot.moving) & place) < FRESH_AREA / 2


def _is_unchanged(flip: Flip, shot: Shot, memory: PileMemory) -> bool:
    """No card shows anywhere near that was not there, and the flip's own place looks as it did."""
    fresh = memory.fresh(shot) & _PILE
    return area(fresh | (memory.changed(shot) & within(flip.place, 0.55))) < FRESH_AREA
