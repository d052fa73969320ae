"""Reports the pile card by card, each with its doubt, and takes back what later evidence overturns."""

from collections import deque
from dataclasses import replace

import numpy as np

from referee.rules.doubt import LIKELY, SURE, is_likely, is_sure
from referee.rules.hint import Hint
from referee.rules.labels import UNKNOWN
from referee.rules.observations import Card, Gap, Retract
from referee.vision.closeup.heads import Head
from referee.vision.closeup.moments import OPEN_S, Moment
from referee.vision.closeup.shots import Shot, area, within
from referee.vision.evidence import chance
from referee.vision.pile.flips import Flip
from referee.vision.pile.histories import Belief, Candidate, beliefs
from referee.vision.pile.reader import PileReader
from referee.vision.seats.seating import Seating

Told = Card | Gap | Retract

_WEIGHED_FLIPS = 5  # an older one is history
_BELIEVING_S = 0.12  # after a landing, before the network can be believed
_NAMING_S = 0.8  # how long a card may lie under fingers before it is reported as unknown
_FLIP_S = 0.45  # an arm is over the pile for about this long either side of a landing
_SKIPPED_CHANCE = 0.25  # that a turn which seems skipped had its card
_HABIT_RATE = 0.3  # how soon a table that keeps no turns, or keeps them the other way round, is taken as it is
_NEARLY_SURE = 0.95  # a card that was reported as sure stays so down to this
_ARM_AREA = 0.05  # square widths
_OVER_PILE = within(np.zeros(2), 0.8)


class PileTracker:
    def __init__(self, reader: PileReader, seating: Seating) -> None:
        self.reader = reader
        self._seating = seating
        self._told: dict[Flip, Card | Gap] = {}
        self._beliefs: dict[Flip, Belief] = {}
        self._weighed: object = None
        self._owners: dict[Moment, tuple[object, dict[str, float]]] = {}  # kept until the seating meets another arm
        self._forced_t = -np.inf  # every flip before this is reported, ready or not
        self._met_t = -np.inf  # and the seating has met the arm of every flip before this
        self._orderly = 1.0
        self._ran_backwards = False
        self._covered = deque[float](maxlen=300)  # when an arm was last over the pile

    @property
    def deciding_from(self) -> float:
        """The time of the oldest likely card that has not been reported."""
        return min(
            (f.t for f in self.reader.flips if not f.is_read and f not in self._told and f.noticed > 0), default=np.inf
        )

    @property
    def landed_t(self) -> float:
        return max((told.t for told in self._told.values() if isinstance(told, Card)), default=-np.inf)

    def see(self, shot: Shot, noticed: list[Moment], hint: Hint) -> list[Told]:
        """The `hint` follows from all that has been reported."""
        self.reader.see(shot, noticed, won=bool(hint.taker or hint.gatherer))
        if area(shot.arm & _OVER_PILE) > _ARM_AREA:
            self._covered.append(shot.t)
        flips = list(self.reader.flips)
        for index, flip in enumerate(flips):
            earlier = flips[max(index - 2, 0) : index]
            # After a doubtful flip the rules know only one of the histories.
            if flip not in self._beliefs and (flip.after_slap or all(self._is_settled(other) for other in earlier)):
                flip.turns = hint.turns
        return self._report(shot.t)

    def slapped(self, t: float, now: float) -> list[Told]:
        """Reports every card from before `t`, so that a slap or a take can be judged."""
        self.reader.slapped(t)
        self._forced_t = t
        return self._report(now)

    def clear(self, shot: Shot) -> None:
        self.reader.clear(shot)
        self._told, self._beliefs, self._owners = {}, {}, {}
        self._seating.new_pile()

    def _is_settled(self, flip: Flip) -> bool:
        belief = self._beliefs.get(flip)
        if belief is None:
            return False
        sure = isinstance(self._told.get(flip), Card) and belief.chance * belief.player_chance > SURE
        return sure or (flip.is_read and belief.chance < 1 - SURE)

    def _report(self, now: float) -> list[Told]:
        flips = list(self.reader.flips)[-_WEIGHED_FLIPS:]
        ripe = [self._is_ripe(flip, now) for flip in flips]
        for flip, is_ripe in zip(flips, ripe, strict=True):
            if is_ripe and flip.t > self._met_t and flip.moment and flip.noticed > 0 and self.reader.odds(flip) > 0:
                self._met_t = flip.t + _FLIP_S / 2
                self._seating.meet(flip.t, flip.moment.clock, flip.moment.left, flip.moment)
                self._owners.clear()
        evidence = [(flip, flip.noticed, flip.looks, flip.state, flip.is_slap, flip.fresh_area) for flip in flips]
        state = evidence, ripe, self._seating.found
        if state == self._weighed:
            return []
        self._weighed, told = state, list[Told]()
        candidates = [self._candidate(flip) for flip in flips]
        if flips and flips[0].turns is None and flips[0] in self._beliefs:
            candidates[0] = replace(candidates[0], turns=self._beliefs[flips[0]].turns)
        self._beliefs |= dict(zip(flips, beliefs(candidates, self._orderly), strict=True))
        for flip, is_ripe in zip(flips, ripe, strict=True):
            if is_ripe or flip in self._told:
                told += self._tell(flip, now)
        for gone in self._beliefs.keys() - set(self.reader.flips):
            del self._beliefs[gone]
            self._told.pop(gone, None)
            self._owners.clear()
        return told

    def _is_ripe(self, flip: Flip, now: float) -> bool:
        """A plain card is reported at once. Any other waits for all that the network and the looks have to say."""
        age_s = now - flip.t
        patience_s = OPEN_S if flip.is_read or chance(flip.face_odds) > LIKELY else _NAMING_S * (1 + flip.is_held)
        if age_s > patience_s or flip.t < self._forced_t:
            return True
        named = age_s > _BELIEVING_S and flip.label != UNKNOWN and not (flip.look and flip.look.may_hide_digit)
        return named and chance(self.reader.odds(flip)) * chance(flip.face_odds) > SURE

    def _candidate(self, flip: Flip) -> Candidate:
        moment, odds = flip.moment, self.reader.odds(flip)
        if moment is None:
            return Candidate(odds, flip.label, self._seating.anybody, flip.turns)
        grounds = moment.odds, self._seating.seats
        if moment not in self._owners or self._owners[moment][0] != grounds:
            lefts = moment.heads[:, Head.LEFT]
            self._owners[moment] = grounds, self._seating.owners(moment.sectors, lefts, True, moment)
        return Candidate(odds, flip.label, self._owners[moment][1], flip.turns)

    def _tell(self, flip: Flip, now: float) -> list[Told]:
        belief, old = self._beliefs[flip], self._told.get(flip)
        # A call bears its card's time, so a card that may have had one keeps it.
        t = old.t if isinstance(old, Card) and old.card != UNKNOWN else max(flip.t, 0.001)
        new: Card | Gap | None = None
        if belief.chance > (1 - LIKELY if isinstance(old, Card) else 0.5):
            confidence = belief.chance * (1 if flip.label == UNKNOWN else chance(flip.face_odds))
            new = Card(t, flip.label, belief.player, confidence, belief.player_chance)
        elif not is_sure(1 - belief.chance):
            new = Gap(t, "doubtful card", belief.chance)
        if _gist(new, SURE if _gist(old, SURE) != _gist(old, 0) else _NEARLY_SURE) == _gist(old, SURE):
            return []
        told: list[Told] = [Retract(now, old.t, "card" if isinstance(old, Card) else "gap")] if old else []
        if isinstance(new, Card) and not isinstance(old, Card):
            told += self._first_told(flip, new, belief)
        self._told.pop(flip, None)
        self._told |= {flip: new} if new else {}
        return [*told, new] if new else told

    def _first_told(self, flip: Flip, card: Card, belief: Belief) -> list[Gap]:
        """Learns the flipper's habits, and says if a card may have gone unseen before this one."""
        if flip.moment is None:
            return [Gap(card.t - 0.001, "hidden pile", 1 - SURE)]
        if card.player is None:
            return []
        self._orderly += (belief.turns.expects(card.player) - self._orderly) * _HABIT_RATE
        ran_backwards, turns = self._ran_backwards, belief.turns
        earlier = [told for told in self._told.values() if isinstance(told, Card) and told.t < card.t]
        previous = max(earlier, key=lambda told: told.t).player if earlier else None
        is_step = previous in turns.order and previous != card.player
        if previous and is_step:
            self._ran_backwards = turns.following(previous, -1) == card.player != turns.following(previous)
        if belief.turns.expects(card.player):
            if is_likely(belief.player_chance):
                self._seating.learn(card.player, flip.moment.clock, flip.moment.left, True, flip.moment)
                self._owners.clear()
            return []
        if is_step and ran_backwards and self._ran_backwards:
            return []  # no card was missed twice running: the picture is mirrored, or the table plays the other way
        last_t = self.landed_t
        watched = last_t > -np.inf and not any(last_t + _FLIP_S < t < card.t - _FLIP_S for t in self._covered)
        return (
            [] if watched and card.t - last_t > 3 * _FLIP_S else [Gap(card.t - 0.001, "skipped turn", _SKIPPED_CHANCE)]
        )


def _gist(told: Card | Gap | None, sure_from: float) -> object:
    """As much of an observation as the rules act on."""
    if isinstance(told, Card):
        sure = (told.confidence or 0) >= sure_from, is_likely(told.confidence), is_likely(told.flipper_confidence)
        return told.card, told.player, sure
    return told is not None
