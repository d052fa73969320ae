"""Reads one flip's face: chooses when and where to look, keeps the best look, and says when no other is needed."""

import copy
from collections import deque

import numpy as np

from referee.base.arrays import Mask
from referee.rules.labels import BACK, UNKNOWN
from referee.vision.closeup.shots import Shot, Shots, area, grown, middle, within
from referee.vision.evidence import Evidence, Weights
from referee.vision.pile.colours import are_alike
from referee.vision.pile.flips import Flip, face_evidence
from referee.vision.pile.layout import Layout
from referee.vision.pile.looks import Look, Looker
from referee.vision.pile.memory import PileMemory, came_to_rest

PILE_WIDTHS = 1.8  # from the middle of the close-up; a card further off was dropped
CARD_WIDTHS = 0.85  # from where a card is thought to lie to the furthest of its pixels that matter
FRESH_AREA = 0.1  # square widths: less new print than this is a shadow or a jolt
_PLACING_AREA = 0.5  # this much of a card in view shows where it lies
READ_ODDS = 5.0  # a face this likely needs no other look
GLIMPSE_S = 0.12  # a card can be read this long before it comes to rest
LETTING_GO_S = 0.25  # a new face must lie this long before it is learnt, or a blurred or bent view would be
SETTLING_S = 0.6  # a tossed card has stopped sliding by then
PUSHING_S = 1.2  # any longer, and they are tidying

_BETTER_VIEW = 1.2  # times as much of the card in view is worth another look
_RETRY_S, _MOST_LOOKS, _GLIMPSES = 0.2, 7, 3
_NEAR_PILE = within(np.zeros(2), PILE_WIDTHS + CARD_WIDTHS / 2)
_NEW_PRINT = 0.5  # of the sign `replaced`


class FaceReader:
    """`read` and `glimpse` return the shot that shows the pile with the flip's card on top, once it needs no more."""

    def __init__(self, looker: Looker, weights: Weights, shots: Shots, memory: PileMemory, layout: Layout) -> None:
        self._looker, self._weights, self._shots, self._memory, self._layout = looker, weights, shots, memory, layout
        self._looked: deque[Shot] = deque(maxlen=_MOST_LOOKS)

    def read(self, flip: Flip, shot: Shot) -> Shot | None:
        """Looks at the newest shot, if that shows more of the card."""
        if flip.look and _came_too_early(flip.look, flip):
            flip.forget_look()
        self._find_print(flip, shot)
        worth, fresh = self._view(flip, shot)
        idle = not self._looked or shot.t - self._looked[-1].t > _RETRY_S
        if worth > max(flip.looked_area * (0.8 if idle else _BETTER_VIEW), 3 * FRESH_AREA) and shot.t > flip.t:
            flip.looked_area = max(flip.looked_area, worth)
            if covered := self._look(flip, shot, fresh):
                return covered
        look = flip.look
        if look and look.clear and shot.t > max(flip.t + LETTING_GO_S, look.shot.t + GLIMPSE_S):
            flip.has_lain |= look.still_holds(shot)
        done = (look and _is_enough(look, flip, shot.t)) or flip.looks >= _MOST_LOOKS * (1 + flip.is_held)
        return shot if done else None

    def glimpse(self, flip: Flip, until_t: float) -> Shot | None:
        """Looks at the best of the shots from before the card was covered."""
        shots = [shot for shot in self._shots.between(flip.t - GLIMPSE_S, until_t) if shot not in self._looked]
        views = sorted(((*self._view(flip, shot), shot) for shot in shots), key=lambda view: -view[0])
        for worth, fresh, shot in views[:_GLIMPSES]:
            wanted = worth > FRESH_AREA / 2 and flip.face_odds < READ_ODDS and flip.vain_looks < _GLIMPSES
            if wanted and (covered := self._look(flip, shot, fresh)):
                return covered
        return flip.look.shot if flip.look and flip.face_odds > READ_ODDS and not flip.signs["old"] else None

    def rest_t(self, look: Look, flip: Flip) -> float:
        """Since when the look's card has lain as it does, as far as that shows."""
        shots = [*self._shots.between(flip.t, look.shot.t), look.shot]
        return came_to_rest(shots, grown(look.mask, -2))

    def _find_print(self, flip: Flip, shot: Shot) -> None:
        """A card may slide on, miss the pile or be pushed. It lies where the new print is."""
        fresh = self._memory.changed(shot) & shot.card & _NEAR_PILE
        if area(fresh) <= _PLACING_AREA / 2:
            return
        place = flip.place
        near = fresh & within(place, CARD_WIDTHS)
        elsewhere = fresh & ~within(place, 0.6 if flip.looks else CARD_WIDTHS) & ~shot.moving
        if area(elsewhere) > max(area(fresh) / 2, _PLACING_AREA / 2) and not _has_new_print(flip):
            flip.pushed_to = middle(fresh)
        elif area(near) > _PLACING_AREA and flip.is_held and shot.t < flip.seen_t + PUSHING_S:
            flip.pushed_to = middle(near)

    def _view(self, flip: Flip, shot: Shot) -> tuple[float, Mask]:
        """How much of the card lies still and in view, and which pixels are new."""
        place = flip.place
        fresh = self._memory.fresh(shot) & within(place, CARD_WIDTHS)
        flip.fresh_area = max(flip.fresh_area, area(fresh & ~shot.moving))
        if area(fresh) < FRESH_AREA and flip.noticed <= 0:
            return 0, fresh
        shown = shot.card & within(place, 0.55) & ~grown(shot.arm)
        return area(shown) - 0.8 * area(shown & grown(shot.moving)), fresh

    def _look(self, flip: Flip, shot: Shot, fresh: Mask) -> Shot | None:
        """If the shot proves to show the next card, returns one from before it."""
        self._looked.append(shot)
        if area(fresh) < FRESH_AREA:
            fresh = within(flip.place, 0.4) & ~shot.arm
        # The first look is a quick one, where the network says that the card lies.
        look = self._looker.look(shot, flip.place, fresh, quick=not flip.looks and flip.moment is not None)
        flip.looks += 1
        if look is None:
            flip.vain_looks += 1
        elif self._looker.is_back(look):
            flip.is_back = flip.look is None and shot.t > flip.t + GLIMPSE_S and look.clear
        elif self._is_next_card(look, flip):
            return flip.look.shot if flip.look else self._shots.nearest(flip.t + SETTLING_S / 2)
        else:
            self._keep_if_better(look, flip)
        return None

    def _is_next_card(self, look: Look, flip: Flip) -> bool:
        """It has another face than one that was read for good, or it was seen to come after this flip's hand left."""
        best, t = flip.look, look.shot.t
        if best and (t <= best.shot.t or _agrees(look, best, flip)):
            return False
        if best and _is_final(best, flip) and look.is_readable and not best.still_holds(look.shot):
            return True
        return not flip.is_held and t > flip.t + SETTLING_S and self.rest_t(look, flip) > flip.t + SETTLING_S

    def _keep_if_better(self, look: Look, flip: Flip) -> None:
        signs, best = self._layout.signs(look, self._memory), flip.look
        if signs["old"] and look.shot.t < flip.t:
            return  # the card had not come yet
        odds = self._weights.odds("face", face_evidence(look, flip, signs), flip, look.guess)
        agrees = freer = False
        if best:
            agrees = look.shot.t > best.shot.t and _agrees(look, best, flip)
            freer = look.shot.t > best.shot.t and look.is_let_go and not best.is_let_go and best.still_holds(look.shot)
            ranks_higher = _rank(look, signs, odds) >= _rank(best, flip.signs, flip.face_odds)
            is_clearer = look.is_readable and (freer or (agrees and look.clear))
            if not (is_clearer or (ranks_higher and (agrees or freer or not _is_final(best, flip)))):
                return
        flip.look, flip.signs, flip.before, flip.is_back = look, signs, copy.copy(self._memory), False
        flip.face_odds = max(odds, flip.face_odds) if agrees and look.named else odds
        flip.has_lain &= best is not None and best.still_holds(look.shot)
        named = flip.face_odds > 0 and look.guess != BACK and (look.named or not look.may_have_twin)
        flip.label = look.guess if named else UNKNOWN


def _agrees(later: Look, look: Look, flip: Flip) -> bool:
    """Whether both show one card. A face with no name yet is known by its place, or by its colours if it is pushed."""
    if later.named or look.named:
        return later.named and later.guess == look.guess
    pushed = not look.is_let_go and later.shot.t < flip.seen_t + PUSHING_S
    return look.still_holds(later.shot) or (pushed and are_alike(look.colours, later.colours))


def _is_new(signs: Evidence) -> bool:
    return not (signs["old"] or signs["same_face"] or signs["buried_face"])


def _has_new_print(flip: Flip) -> bool:
    return flip.look is not None and flip.signs["replaced"] > _NEW_PRINT and not flip.signs["old"]


def _is_final(look: Look, flip: Flip) -> bool:
    """Whether the look read new print in clear view, so that any other face there is another card's."""
    moved = flip.signs["pushed"] or flip.signs["uncovered"]
    read = look.named or (look.reading.novel and flip.has_lain)
    return read and look.clear and look.shot.t >= flip.t - GLIMPSE_S and _has_new_print(flip) and not moved


def _is_enough(look: Look, flip: Flip, now: float) -> bool:
    """Whether another look would find nothing more. A face to be learnt or told from its twin needs the hand gone."""
    # A face that was there before may be the old card's, showing while the new one is still on its way.
    sure = flip.face_odds > READ_ODDS and (_is_new(flip.signs) or flip.noticed < 0)
    plain = flip.has_lain and (look.reading.novel or (look.named and (look.reading.clean or flip.looks > 2)))
    free = look.is_let_go or (look.named and not look.may_have_twin) or now > flip.seen_t + PUSHING_S
    return free and (sure or plain)


def _came_too_early(look: Look, flip: Flip) -> bool:
    """Whether the look shows the pile as it was before the card came."""
    early_s = flip.t - look.shot.t
    return early_s > (0 if flip.signs["old"] else GLIMPSE_S) and not (look.named and _is_new(flip.signs))


def _rank(look: Look, signs: Evidence, odds: float) -> tuple[bool, float]:
    """A plain view of a face that was not there before beats any view of part of a card, or of an older one."""
    return look.clear and look.found and _is_new(signs) and look.is_readable, 0 if look.reading.novel else odds
