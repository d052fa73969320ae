"""Gathers the evidence for each flip: chooses when to look at the pile, and keeps the best look."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from referee.base.arrays import Floats, Mask
from referee.rules.labels import BACK, UNKNOWN, is_untold, muncher_count
from referee.rules.seats import clock_gap_hours
from referee.vision.closeup.moments import Moment
from referee.vision.closeup.shots import Shot, Shots, area, grown, middle, within
from referee.vision.pile.flips import Flip, face_evidence, signs_of
from referee.vision.pile.looks import Look, Looker
from referee.vision.pile.memory import PileMemory, came_to_rest
from referee.vision.scales import Evidence, Scales

_KEPT_FLIPS = 16
_PILE_WIDTHS = 1.8  # from the middle of the close-up; a card further off was dropped
_CARD_WIDTHS = 0.85  # from where a card is thought to lie to the furthest of its pixels that matter
_FRESH_AREA = 0.1  # square widths: less new print than this is a shadow or a jolt
_BETTER_VIEW = 1.2  # times as much of the card in view is worth another look
_RETRY_S, _MOST_LOOKS = 0.2, 7
_READ_ODDS = 5.0  # a face this likely needs no other look
_LACKED_ODDS = 1.5  # of a face that is learnt beside a deck: enough to name it, and too little to fine anybody
_LETTING_GO_S = 0.25  # a new face must lie this long before it is learnt, or a blurred or bent view would be
_PATIENCE_S, _DOUBTFUL_PATIENCE_S = 3.0, 0.5  # for fingers to leave a card, and for one that was hardly noticed
_QUICKEST_S, _SAME_ARM_HOURS = 0.35, 0.6  # no hand fetches another card sooner
_FAINT_S = 0.2  # until a moment is likely, or this old, the network cannot say whose arm it was
_PUSHING_S = 1.2  # any longer, and they are tidying
_PLACING_AREA = 0.5  # this much of a card in view shows where it lies
_GLIMPSE_S, _GLIMPSES = 0.12, 3  # a card can be read this long before it comes to rest


class PileReader:
    def __init__(self, looker: Looker, scales: Scales, shots: Shots, top: Look | None) -> None:
        """`top` is a card that already lies there."""
        self.flips: deque[Flip] = deque(maxlen=_KEPT_FLIPS)
        self.memory = PileMemory(shots.last)
        self.top = top
        self._cards: dict[Flip | None, str] = {None: looker.learn(top)} if top else {}
        self._looker, self._scales, self._shots = looker, scales, shots
        self._lying: deque[Look] = deque([top] if top else [], maxlen=_KEPT_FLIPS)
        self._looked: deque[Shot] = deque(maxlen=_MOST_LOOKS)
        self._faint: list[Moment] = []
        self._landed_t = self._slapped_t = -np.inf
        self.held: Flip | None = None  # the card that a hand has not yet left

    @property
    def labels(self) -> list[str]:
        """Of the pile's cards, the top one last."""
        return list(self._cards.values())[-_KEPT_FLIPS:]

    def odds(self, flip: Flip) -> float:
        """That it landed, by its own evidence."""
        return -np.inf if flip.is_back else self._scales.odds("card", flip.evidence, flip)

    def see(self, shot: Shot, noticed: Sequence[Moment]) -> None:
        self._faint += noticed
        self._admit(shot.t - _FAINT_S)
        for flip in self.flips:
            if flip.was_doubted and flip.noticed > 0:  # the look that dismissed it came before the card
                flip.forget_look()
                flip.is_read = flip.was_doubted = False
        if self.flips and len((last := self.flips[-1]).moments) > 1:
            moment = last.moments.pop()  # which arm it was shows only in time
            if _is_one_hand(last, moment) or moment.odds < 0:
                last.moments.append(moment)
            else:
                self._notice(moment)
        if self.held and shot.t > self.held.seen_t:
            self._follow_hand(self.held, shot)
        self._read(shot)

    def _admit(self, before_t: float) -> None:
        for moment in [moment for moment in self._faint if moment.odds > 0 or moment.t < before_t]:
            self._faint.remove(moment)
            self._notice(moment)

    def _notice(self, moment: Moment) -> None:
        """One visit of one hand brings one card, however often the card then moves."""
        last = self.flips[-1] if self.flips else None
        if last and last.noticed < 0 < moment.odds and last.look and last.look.shot.t > moment.t - _GLIMPSE_S:
            last.moments, self.held = [moment], last  # the look was quicker than the network
        elif last and _is_one_hand(last, moment) and (self.held is last or moment.t - last.t < _QUICKEST_S):
            last.moments.append(moment)
            last.is_read &= last in self._cards and last.label != UNKNOWN
        else:
            self.held = self._add(Flip([moment], moment.t, moment.place))

    def _read(self, shot: Shot) -> None:
        waiting = [flip for flip in self.flips if not flip.is_read]
        likely = [flip for flip in waiting if flip.noticed > 0]
        flip = likely[-1] if likely else waiting[-1] if waiting else None
        for other in waiting:
            if flip and other.t < flip.t and other.noticed > 0:
                self._glimpse(other, flip.t - _GLIMPSE_S)
            age_s = shot.t - other.t
            if (flip and other.t < flip.t) or age_s > (_PATIENCE_S if other.noticed > 0 else _DOUBTFUL_PATIENCE_S):
                self._close(other, other.look.shot if other.look and other is not flip else None)
        if flip is None and not self._faint:
            flip = self._unnoticed(shot)
        if flip and not flip.is_read:
            self._try(flip, shot)

    def slapped(self, t: float) -> None:
        """Hands came down at `t`. Any card under them is read from the last glimpses of it."""
        self._admit(t)
        for flip in self.flips:
            flip.pushed_t = min(flip.pushed_t, t - _QUICKEST_S)
            if not flip.is_read and flip.t < t:
                self._glimpse(flip, t + 0.02)
                if flip.look and flip.face_odds > _READ_ODDS and not flip.signs["old"]:
                    self._close(flip, flip.look.shot)
        self._slapped_t, self.held = t, None

    def clear(self, shot: Shot) -> None:
        """The pile has gone."""
        self.flips.clear()
        self._lying.clear()
        self.top, self._cards, self._slapped_t = None, {}, -np.inf
        self.memory.settle(shot, within(np.zeros(2), _PILE_WIDTHS))

    def _follow_hand(self, flip: Flip, shot: Shot) -> None:
        """A flipper may push the card about. Once it has been read, a hand at its edge may be bringing the next."""
        if not flip.is_read and shot.t < flip.seen_t + _PUSHING_S:
            card = self.memory.fresh(shot) & within(flip.place, _CARD_WIDTHS)
            flip.pushed_to = middle(card) if area(card) > _PLACING_AREA else flip.pushed_to
        arm = shot.arm & shot.reaching_from(flip.moment.clock) if flip.moment else shot.arm
        if area(arm & within(flip.place, 0.5 if flip.is_read else 1.0)) < _FRESH_AREA / 2:
            self.held = None

    def _add(self, flip: Flip) -> Flip:
        last_t = max((other.t for other in self.flips if other.noticed > 0), default=self._landed_t)
        flip.follows_s, flip.after_slap = flip.t - last_t, self._slapped_t > last_t
        self.flips.append(flip)
        return flip

    def _unnoticed(self, shot: Shot) -> Flip | None:
        """A card that lies still and looks new, though no flip was seen."""
        fresh = self.memory.changed(shot) & shot.card & within(np.zeros(2), _PILE_WIDTHS)
        if area(fresh) < _FRESH_AREA:
            self.memory.settle(shot)
        elif area(shot.moving & grown(fresh, 3)) < _FRESH_AREA / 2:
            return self._add(Flip([], came_to_rest(self._shots.between(-np.inf, shot.t), fresh), middle(fresh)))
        return None

    def _view(self, flip: Flip, shot: Shot) -> tuple[float, Mask]:
        """How much of the card lies still and in view, and which pixels are new."""
        near = within(flip.place, _CARD_WIDTHS)
        fresh = self.memory.fresh(shot) & near
        flip.fresh_area = max(flip.fresh_area, area(fresh & ~shot.moving))
        if area(fresh) < _FRESH_AREA and flip.noticed <= 0:
            return 0, fresh
        shown = shot.card & within(flip.place, 0.55) & ~grown(shot.arm)
        return area(shown) - 0.8 * area(shown & grown(shot.moving)), fresh

    def _try(self, flip: Flip, shot: Shot) -> None:
        if flip.look and _came_too_early(flip.look, flip):
            flip.forget_look()
        worth, fresh = self._view(flip, shot)
        idle = not self._looked or shot.t - self._looked[-1].t > _RETRY_S
        if worth > max(flip.looked_area * (0.8 if idle else _BETTER_VIEW), 3 * _FRESH_AREA) and shot.t > flip.t:
            flip.looked_area = max(flip.looked_area, worth)
            self._look(flip, shot, fresh)
        look = flip.look
        lain = look is not None and look.clear and look.shot.t - flip.t > _LETTING_GO_S
        lain &= self.held is not flip or shot.t > flip.seen_t + _PUSHING_S
        # A face that was there before may be the old card's, showing while the new one is still on its way.
        read = flip.face_odds > _READ_ODDS and (_is_new(flip.signs) or flip.noticed < 0)
        if read or (lain and look and _is_plain(look, flip)) or flip.looks >= _MOST_LOOKS * (1 + (self.held is flip)):
            self._close(flip, shot)

    def _glimpse(self, flip: Flip, until_t: float) -> None:
        shots = [shot for shot in self._shots.between(flip.t - _GLIMPSE_S, until_t) if shot not in self._looked]
        views = sorted(((*self._view(flip, shot), shot) for shot in shots), key=lambda view: -view[0])
        for worth, fresh, shot in views[:_GLIMPSES]:
            if worth > _FRESH_AREA / 2 and flip.face_odds < _READ_ODDS and flip.vain_looks < _GLIMPSES:
                self._look(flip, shot, fresh)

    def _look(self, flip: Flip, shot: Shot, fresh: Mask) -> None:
        """The first look is a quick one, where the network says that the card lies."""
        self._looked.append(shot)
        place: Floats = flip.place
        if area(fresh) < _FRESH_AREA:
            fresh = within(place, 0.4) & ~shot.arm
        look = None if flip.looks or not flip.moment else self._looker.look(shot, place, fresh, thorough=False)
        look = look if look and look.named else self._looker.look(shot, place, fresh)
        flip.looks += 1
        if look is None:
            flip.vain_looks += 1
            return
        if self._looker.is_back(look):
            flip.is_back = flip.look is None and look.shot.t > flip.t + _GLIMPSE_S and look.clear
            return
        signs = signs_of(look, self.memory, self.top, self._lying, self.labels)
        if signs["old"] and shot.t < flip.t:
            return  # the card had not come yet
        odds = self._scales.odds("face", face_evidence(look, flip, signs), flip, look.guess)
        if flip.look is None or _rank(look, signs, odds) >= _rank(flip.look, flip.signs, flip.face_odds):
            flip.look, flip.signs, flip.face_odds, flip.is_back = look, signs, odds, False
            # A Muncher or a learnt face may have a twin that the deck lacks, so only a plain match names one.
            fussy = muncher_count(look.guess) or is_untold(look.guess)
            flip.label = look.guess if odds > 0 and look.guess != BACK and (look.named or not fussy) else UNKNOWN

    def _close(self, flip: Flip, shot: Shot | None) -> None:
        """`shot` shows the pile with this card on top."""
        flip.is_read, look = True, flip.look
        if self.odds(flip) > 0:
            if look and (flip.label != UNKNOWN) == look.named and (label := self._looker.learn(look)) != flip.label:
                flip.label, flip.face_odds = label, _LACKED_ODDS if look.taught and is_untold(label) else _READ_ODDS
                shots = [*self._shots.between(flip.t, look.shot.t), look.shot]
                rest_t = came_to_rest(shots, grown(look.shot.inside(look.outline), -2))
                latest_t = self._slapped_t - _QUICKEST_S if flip.t < self._slapped_t else flip.seen_t + _PUSHING_S
                flip.pushed_t = min(rest_t, look.shot.t - _GLIMPSE_S, latest_t)
            self.top, self._landed_t = look or self.top, flip.t
            self._cards[flip] = flip.label
        elif look and self.labels and look.guess == self.labels[-1]:
            self.top = look  # it has been pushed
        flip.was_doubted = flip.noticed <= 0 and flip not in self._cards
        if look:
            self._lying.append(look)
        if shot or not any(not other.is_read for other in self.flips):
            shot = shot if shot and shot.lens is self._shots.lens else self._shots.last
            self.memory.settle(shot, within(flip.place, _CARD_WIDTHS) if flip.fresh_area or flip.noticed > 0 else None)


def _is_new(signs: Evidence) -> bool:
    return not (signs["old"] or signs["same_face"] or signs["buried_face"])


def _came_too_early(look: Look, flip: Flip) -> bool:
    """Whether the look shows the pile as it was before the card came."""
    early_s = flip.t - look.shot.t
    return early_s > (0 if flip.signs["old"] else _GLIMPSE_S) and not (look.named and _is_new(flip.signs))


def _rank(look: Look, signs: Evidence, odds: float) -> tuple[bool, float]:
    """A plain view of a face that was not there before beats any view of part of a card, or of an older one."""
    plain = look.clear and look.found and _is_new(signs)
    return plain and (look.named or look.reading.novel), 0 if look.reading.novel else odds


def _is_one_hand(flip: Flip, moment: Moment) -> bool:
    return flip.moment is None or clock_gap_hours(flip.moment.clock, moment.clock) < _SAME_ARM_HOURS


def _is_plain(look: Look, flip: Flip) -> bool:
    """Whether a clear view of the card at rest has left nothing for another look to find."""
    return look.reading.novel or (look.named and (look.reading.clean or flip.looks > 2))
