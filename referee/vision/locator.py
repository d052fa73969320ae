"""Decides where the pile is: none while the table is empty or being dealt to, then the place that proves to be it."""

from collections.abc import Sequence

import numpy as np

from referee.cards.find.finder import CardFinder
from referee.rules.labels import UNKNOWN, is_untold
from referee.rules.observations import Card, Slap
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SPAN_WIDTHS
from referee.vision.locate.deal import DealWatch
from referee.vision.locate.scout import Scout, Spot
from referee.vision.pile.backs import Backs
from referee.vision.pile_watch import PileWatch, Stages, Watched
from referee.vision.seats.seating import Seating
from referee.vision.steady import TableFrame
from referee.vision.trial import Trial, is_plain

_IDLE_S = 4.0  # with no card read for this long, play may have moved elsewhere
_RIVAL_S = 5.0  # and there the next card would come within this
_ELSEWHERE_WIDTHS, _OTHER_SIZE = 1.6, 1.3  # a card this far off, or this much larger or smaller, is not being followed
_CERTAIN_FACES = 4  # no stack or picture shows so many


class Locator:
    """`pile` is the place whose cards are reported. Until it is certain, any other that is proven takes over."""

    def __init__(self, stages: Stages, backs: Backs, finder: CardFinder) -> None:
        self.pile: PileWatch | None = None
        self.trial: Trial | None = None
        self.deal = DealWatch(stages.arms)
        self.scout = Scout(stages.looker.faces, backs, finder, stages.stopwatch)
        self._stages = stages
        self._proof: Trial | None = None  # the pile's own trial, until the pile is certain
        self._faces: set[str] = set()  # that the pile has shown meanwhile
        self._active_t = -np.inf

    @property
    def is_certain(self) -> bool:
        return self.pile is not None and self._proof is None

    def may_have_begun(self, now: float) -> bool:
        """Whether there is a pile, or a first card that is waiting for the second."""
        trial = self.trial
        return bool(self.pile or (trial and trial.has_landing and now - trial.spot.frame.t < _RIVAL_S))

    def see(self, frame: TableFrame, recent: Sequence[TableFrame], seating: Seating, seen: Sequence[Watched]) -> None:
        """`seen` is what the pile has just shown. A trial starts from `seating`."""
        if self.trial:
            self.trial.see(frame)
        self._note(frame.t, seen)
        stale = self.trial and (self._active_t == frame.t or frame.t - self.trial.spot.frame.t > _RIVAL_S)
        if stale and self.is_certain:
            self._set_trial(None)
        idle = not self.is_certain or frame.t - self._active_t > _IDLE_S
        if idle and not frame.jolted and self.scout.is_due(frame.t) and (spot := self._scout(frame)):
            self._try(spot, recent, seating)

    def settle_on(self, trial: Trial, now: float) -> None:
        unproven, was_certain = self._unproven, self.is_certain
        self.pile, self.trial, self._proof, self._faces = trial.watch, None, trial, set()
        self._forget(unproven)
        self._proof = None if was_certain else trial
        self._note(now, trial.held)
        self.deal.forget()

    def lose_pile(self) -> None:
        """The next game may be played anywhere."""
        unproven = self._unproven
        self.pile = self.trial = self._proof = None
        self.scout.forget_faces()
        self._forget(unproven)

    @property
    def _unproven(self) -> set[str]:
        """The faces that have been learnt only at places that may be no pile."""
        learnt = self._proof.learnt | set(filter(is_untold, self._faces)) - self._proof.known if self._proof else set()
        return learnt | (self.trial.learnt if self.trial else set())

    def _forget(self, unproven: set[str]) -> None:
        """Those of them that no place shows any longer."""
        faces = self._stages.looker.faces
        shown = self._unproven | set(self.pile.reader.layout.labels if self.pile else ())
        for label in (unproven - shown) & set(faces.labels):
            faces.forget(label)

    def _note(self, t: float, seen: Sequence[Watched]) -> None:
        faces = {each.card for each in seen if isinstance(each, Card)} - {UNKNOWN}
        if faces or any(isinstance(each, Slap) for each in seen):
            self._active_t = t
        if faces and (self.is_certain or faces - self._faces):
            self.deal.forget()
        if faces and not self.is_certain:
            self._faces |= faces
            taught = (
                each for each in seen if isinstance(each, Card) and each.card in faces and not is_untold(each.card)
            )
            if len(self._faces) >= _CERTAIN_FACES or any(map(is_plain, taught)):
                self._proof = None

    def _set_trial(self, trial: Trial | None) -> None:
        unproven, self.trial = self._unproven, trial
        self._forget(unproven)

    def _scout(self, frame: TableFrame) -> Spot | None:
        """The likeliest place to try next."""
        scout, trial = self.scout, self.trial
        backs_seen = scout.backs_seen
        scout.on_trial = self._unproven
        with self._stages.stopwatch.stage("scout"):
            spots = scout.see(frame.steadied, self.is_certain)
            for card in scout.arrivals:
                self.deal.arrive(frame, card)
        if trial and not trial.has_known_face:
            is_back = scout.backs_seen > backs_seen and scout.is_back(trial.spot)
            if is_back or self.deal.is_dealt_to(frame.t, trial.spot.card):
                self._set_trial(None)
        height, width = frame.image.shape[:2]
        # Of cards that lay there from the start, the pile is the one in the middle.
        return max(
            filter(self._may_be_pile, spots),
            key=lambda spot: (spot.label != UNKNOWN, spot.landed, -spot.gap_widths(width / 2, height / 2)),
            default=None,
        )

    def _may_be_pile(self, spot: Spot) -> bool:
        known, under = spot.label != UNKNOWN, spot.under
        if not known and self.deal.is_dealt_to(spot.frame.t, spot.card):
            return False
        watches = [watch for watch in (self.pile, self.trial and self.trial.watch) if watch]
        if not watches:
            return known or (spot.landed and not spot.again)
        if not spot.landed or any(_is_followed(spot, watch) for watch in watches):
            return False
        if not self.is_certain:
            # A hand that leaves a stack uncovers a card where there has always been one.
            return known or (not spot.again and (under is None or under.landed))
        # One card elsewhere was dropped, and the pile that a winner tidies shows one face. Another on top is play.
        if spot.again or under is None or spot.frame.t - under.frame.t > _RIVAL_S:
            return False
        return under.landed and not (known and spot.label == under.label) and not self.scout.is_back(under)

    def _try(self, spot: Spot, recent: Sequence[TableFrame], seating: Seating) -> None:
        """Only a card that is seen to land takes the trial away from a known face, or from another that was."""
        if self.trial and not (self.trial.has_known_face or self.trial.has_landing):
            self._set_trial(None)
        known, old = set(self._stages.looker.faces.labels) - self._unproven, self.trial
        if not self.is_certain:
            seating.expect(self.deal.stack_clocks(Lens(*spot.card.centre, spot.card.width_px, SPAN_WIDTHS)))
        trial = Trial(self._stages, seating, spot, recent, known, self.is_certain)
        if old and not (trial.has_landing or (trial.has_known_face and not old.has_known_face)):
            self._forget(trial.learnt)
        else:
            self._set_trial(trial)


def _is_followed(spot: Spot, watch: PileWatch) -> bool:
    lens = watch.lens
    sized = 1 / _OTHER_SIZE < spot.card.width_px / lens.width_px < _OTHER_SIZE
    return spot.gap_widths(lens.x, lens.y) < _ELSEWHERE_WIDTHS and (sized or watch.has_read)
