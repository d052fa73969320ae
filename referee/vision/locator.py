"""Decides where the pile is: none while the table is empty or being dealt to, then the place that proves to be it."""

from collections.abc import Sequence

import numpy as np

from referee.rules.labels import UNKNOWN, is_untold
from referee.rules.observations import Card, Slap
from referee.vision.candidate import CandidatePile, is_plain
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SPAN_WIDTHS
from referee.vision.locate.deal import DealWatch
from referee.vision.locate.scanner import Spot, TableScanner
from referee.vision.pile_watch import PileWatch, Watched
from referee.vision.seats.seating import Seating
from referee.vision.stages import Stages
from referee.vision.steady import TableFrame

_IDLE_S = 4.0  # with no card read for this long, play may have moved elsewhere
_RIVAL_S = 5.0  # and there the next card would come within this
_ELSEWHERE_WIDTHS, _OTHER_SIZE = 1.6, 1.3  # a card this far off, or this much larger or smaller, is not being followed
_CERTAIN_FACES = 4  # no stack or picture shows so many


class Locator:
    """`pile` is the place whose cards are reported. Until it is certain, any other that is proven takes over."""

    def __init__(self, stages: Stages) -> None:
        self.pile: PileWatch | None = None
        self.candidate: CandidatePile | None = None
        self.deal = DealWatch(stages.arms)
        self.scanner = TableScanner(stages.looker.faces, stages.backs, stages.finder, stages.stopwatch)
        self._stages = stages
        self._uncertain: CandidatePile | None = None  # what the pile was as a candidate, until it is certain
        self._active_t = -np.inf

    @property
    def is_certain(self) -> bool:
        return self.pile is not None and self._uncertain is None

    def may_have_begun(self, now: float) -> bool:
        """Whether there is a pile, or a first card that is waiting for the second."""
        candidate = self.candidate
        return bool(self.pile or (candidate and candidate.has_landing and now - candidate.spot.frame.t < _RIVAL_S))

    def see(self, frame: TableFrame, recent: Sequence[TableFrame], seating: Seating, seen: Sequence[Watched]) -> None:
        """`seen` is what the pile has just shown. A candidate starts from `seating`."""
        if self.candidate:
            self.candidate.see(frame)
        self._note(frame.t, seen)
        stale = self.candidate and (self._active_t == frame.t or frame.t - self.candidate.spot.frame.t > _RIVAL_S)
        if stale and self.is_certain:
            self._set_candidate(None)
        idle = not self.is_certain or frame.t - self._active_t > _IDLE_S
        if idle and not frame.jolted and self.scanner.is_due(frame.t) and (spot := self._scan(frame)):
            self._try(spot, recent, seating)

    def settle_on(self, candidate: CandidatePile, now: float) -> None:
        was_certain = self.is_certain
        self._keep(candidate.watch, candidate, None)
        if was_certain:  # the game has only moved
            self._uncertain = None
        self._note(now, candidate.held)
        self.deal.forget()

    def lose_pile(self) -> None:
        """The next game may be played anywhere."""
        self._keep(None, None, None)
        self.scanner.forget_faces()

    @property
    def _unproven(self) -> set[str]:
        """The faces that have been learnt only at places that may be no pile."""
        return {label for place in (self._uncertain, self.candidate) if place for label in place.learnt}

    def _keep(self, pile: PileWatch | None, uncertain: CandidatePile | None, candidate: CandidatePile | None) -> None:
        """Gives up every other place, with the faces that were learnt only there."""
        unproven = self._unproven
        self.pile, self._uncertain, self.candidate = pile, uncertain, candidate
        self._forget(unproven)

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
        uncertain = self._uncertain
        if faces - (uncertain.reported if uncertain else set()):
            self.deal.forget()
        if uncertain:
            uncertain.reported |= faces
            taught = (
                each for each in seen if isinstance(each, Card) and each.card in faces and not is_untold(each.card)
            )
            if len(uncertain.reported) >= _CERTAIN_FACES or any(map(is_plain, taught)):
                self._uncertain = None

    def _set_candidate(self, candidate: CandidatePile | None) -> None:
        self._keep(self.pile, self._uncertain, candidate)

    def _scan(self, frame: TableFrame) -> Spot | None:
        """The likeliest place to try next."""
        scanner, candidate = self.scanner, self.candidate
        backs_seen = scanner.backs_seen
        scanner.unproven = self._unproven
        with self._stages.stopwatch.stage("scan"):
            spots = scanner.see(frame.steadied, self.is_certain)
            if scanner.moving is not None:
                self.deal.see_motion(frame.t, scanner.moving, frame.image.shape[1] / scanner.moving.shape[1])
            for card in scanner.arrivals:
                self.deal.arrive(frame, card)
        if candidate and not candidate.has_known_face:
            is_back = scanner.backs_seen > backs_seen and scanner.is_back(candidate.spot)
            if is_back or self.deal.is_dealt_to(frame.t, candidate.spot.card):
                self._set_candidate(None)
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
        watches = [watch for watch in (self.pile, self.candidate and self.candidate.watch) if watch]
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
        return under.landed and not (known and spot.label == under.label) and not self.scanner.is_back(under)

    def _try(self, spot: Spot, recent: Sequence[TableFrame], seating: Seating) -> None:
        """Only a card that is seen to land displaces a known face, or another that was seen to."""
        if self.candidate and not (self.candidate.has_known_face or self.candidate.has_landing):
            self._set_candidate(None)
        known, old = set(self._stages.looker.faces.labels) - self._unproven, self.candidate
        if not self.is_certain:
            seating.expect(self.deal.stack_clocks(Lens(*spot.card.centre, spot.card.width_px, SPAN_WIDTHS)))
        candidate = CandidatePile(self._stages, seating, spot, recent, known, self.is_certain)
        if old and not (candidate.has_landing or (candidate.has_known_face and not old.has_known_face)):
            self._forget(candidate.learnt)
        else:
            self._set_candidate(candidate)


def _is_followed(spot: Spot, watch: PileWatch) -> bool:
    lens = watch.lens
    sized = 1 / _OTHER_SIZE < spot.card.width_px / lens.width_px < _OTHER_SIZE
    return spot.gap_widths(lens.x, lens.y) < _ELSEWHERE_WIDTHS and (sized or watch.has_read)
