"""Vision as a whole: frames in, observations out. It finds where the pile is, and watches there."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from referee.cards.deck.faces import Faces
from referee.rules.hint import Hint
from referee.rules.observations import Card, Deal, Gap, Seen
from referee.rules.seats import Seat
from referee.video.frame import Frame
from referee.vision.blindness import Blindness
from referee.vision.candidate import LOOK_BACK_S, CandidatePile
from referee.vision.closeup.shots import ArmNetwork
from referee.vision.evidence import Weights
from referee.vision.locate.stacks import StackWatch
from referee.vision.locator import Locator
from referee.vision.losses import Losses
from referee.vision.pile_watch import LEAST_GAP_S
from referee.vision.repair.repairer import Repairer
from referee.vision.reports import LeftOver, Reports
from referee.vision.seats.seating import Learnt, Seating
from referee.vision.stages import Stages
from referee.vision.steady import Steadier, TableFrame
from referee.vision.view import PhotoFinish, View

_EARLIER_S, _EARLIER_GAP_S = 3.6, 0.09  # until there is a pile, a few frames a second are kept for this long
_PLACED = 0.06  # of the picture. Before play, a camera that moves further is still being put into place
_BEFORE_CARD_S = 0.1  # a deal is dated before the card that follows it
_MOST_FINISHES = 4


class Watcher:
    def __init__(
        self, faces: Faces, seats: Sequence[Seat] | None, weights: Weights | None = None, arms: ArmNetwork | None = None
    ) -> None:
        self._stages = Stages(faces, weights, arms)
        self.stopwatch = self._stages.stopwatch
        self._repairer, self._steadier, self._losses = Repairer(), Steadier(), Losses()
        self._blindness, self._reports = Blindness(), Reports()
        self._repaired: deque[Frame] = deque()
        self._candidate_faces: set[str] = set()
        self._locator = Locator(self._stages)
        self._stacks = StackWatch(self._stages.arms, self._stages.finder)
        self._seating = Seating(seats)  # as the last pile that was certain has it
        self._recent: deque[TableFrame] = deque()
        self._earlier: deque[TableFrame] = deque()
        self._finishes: deque[PhotoFinish] = deque(maxlen=_MOST_FINISHES)
        self._hint = Hint()
        self._now = -np.inf
        self._has_played = False
        self._pile_since_t = 0.0  # what is reported from then on rests on the pile's place being right

    @property
    def horizon(self) -> float:
        """Nothing from before this time is still being decided."""
        return self._locator.pile.horizon if self._locator.pile else self._now - LOOK_BACK_S

    @property
    def view(self) -> View:
        locator = self._locator
        watch = locator.pile or (locator.candidate and locator.candidate.watch)
        return watch.view if watch else View(card_width_px=locator.scanner.width_px)

    def see(self, frame: Frame, hint: Hint) -> list[Seen]:
        """What has been decided with this frame, in the order in which it should be judged."""
        with self.stopwatch.stage("repair"):
            self._repaired.extend(self._repairer.see(frame))
        self._hint, seen = hint, list[Seen]()
        # The rules must hear of one frame before the next is judged by their hint.
        while self._repaired and not seen:
            seen = self._see(self._repaired.popleft())
        return seen

    def flush(self) -> list[Seen]:
        self._repaired.extend(self._repairer.flush())
        seen = [each for _ in range(len(self._repaired)) for each in self._see(self._repaired.popleft())]
        return seen + self._flush_pile()

    def pop_finishes(self) -> list[PhotoFinish]:
        return [self._losses.agreeing(self._finishes.popleft()) for _ in range(len(self._finishes))]

    def reseat(self, seats: Sequence[Seat]) -> None:
        pile, candidate = self._locator.pile, self._locator.candidate
        for seating in {self._seating, *(watch.seating for watch in (pile, candidate and candidate.watch) if watch)}:
            seating.reseat(seats)
        self._stacks.clear()

    def recall(self, players: Mapping[str, Learnt]) -> None:
        """Before the first frame."""
        self._seating.recall(players)

    def close(self) -> None:
        self._stages.judge.close()

    def _see(self, frame: Frame) -> list[Seen]:
        if frame.t - self._now < LEAST_GAP_S:
            if self._locator.pile:
                self._locator.pile.keep_spare(frame)
            return []
        self._now = frame.t
        with self.stopwatch.stage("steady"):
            steady = self._steadied(frame)
        smeared = self._losses.see(frame)
        seen = self._watch(steady, self._hint)
        with self.stopwatch.stage("blindness"):
            return [*seen, *(smeared if self._locator.pile else ()), *self._see_blindness(steady, seen)]

    def _watch(self, steady: TableFrame, hint: Hint) -> list[Seen]:
        locator, pile = self._locator, self._locator.pile
        watched = pile.see(steady, hint) if pile else []
        locator.deal.see(steady, expected=hint.is_over and pile is not None)
        locator.see(steady, self._earlier + self._recent, self._seating, watched)
        seen = list[Seen](watched)
        if pile and locator.is_certain:
            self._seating, self._has_played = pile.seating, True
            seen += self._see_stacks(steady, seen)
        if pile and locator.deal.span:
            since_t = locator.deal.span[0] if locator.is_certain else self._pile_since_t
            locator.lose_pile()
            self._stacks.clear()
            return self._reports.withdraw(self._now, since_t)
        if locator.candidate and locator.candidate.is_proven:
            return self._settle_on(locator.candidate)
        return self._reported(seen)

    def _see_blindness(self, frame: TableFrame, seen: Sequence[Seen]) -> list[Gap]:
        """A new face at a candidate will soon be reported, if more follow it."""
        pile, candidate = self._locator.pile, self._locator.candidate
        new = [
            card
            for card in (candidate.held if candidate else ())
            if isinstance(card, Card) and card.card not in self._candidate_faces
        ]
        self._candidate_faces.update(card.card for card in new)
        span = self._locator.deal.span
        self._blindness.note(frame.t, [*seen, *new], dealing=span is not None and span[1] == frame.t)
        return self._blindness.see(frame, pile.lens if pile else None, self._fault)

    @property
    def _fault(self) -> str | None:
        if self._losses.is_frequent:
            return "lost packets"
        return "flicker" if self._repairer.bands.are_found else "unsteady" if self._steadier.is_wobbling else None

    def _flush_pile(self) -> list[Seen]:
        pile, candidate = self._locator.pile, self._locator.candidate
        if candidate and not pile:
            candidate.held.extend(candidate.watch.flush(Hint()))
            return self._settle_on(candidate) if candidate.is_proven else []
        return self._reported(pile.flush(self._hint)) if pile else []

    def _steadied(self, frame: Frame) -> TableFrame:
        """Seats are given for the picture in which play begins, so until then the table follows the camera."""
        steady = self._steadier.see(frame)
        resized = bool(self._recent) and self._recent[-1].image.shape != frame.image.shape
        if resized or (steady.strayed > _PLACED and not (self._has_played or self._locator.may_have_begun(frame.t))):
            self._steadier.anchor()
            self._locator.lose_pile()
            self._locator = Locator(self._stages)
            self._stacks.clear()
            self._recent, self._earlier, steady = deque(), deque(), self._steadier.see(frame)
        self._recent.append(steady)
        while self._recent[0].t < frame.t - LOOK_BACK_S:
            old = self._recent.popleft()
            if not self._earlier or old.t - self._earlier[-1].t > _EARLIER_GAP_S:
                self._earlier.append(old)
        while self._earlier and (self._locator.is_certain or self._earlier[0].t < frame.t - _EARLIER_S):
            self._earlier.popleft()
        return steady

    def _see_stacks(self, frame: TableFrame, seen: Sequence[Seen]) -> Sequence[Seen]:
        pile = self._locator.pile
        for card in (each for each in seen if isinstance(each, Card)):
            self._stacks.flipped(card, self._recent)
        if pile is None or frame.jolted or pile.is_deciding:
            return []
        with self.stopwatch.stage("stacks"):
            return self._stacks.see(frame, pile.lens, pile.seating.seats)

    def _settle_on(self, candidate: CandidatePile) -> list[Seen]:
        """What a pile that was never certain has shown is taken back."""
        locator, reports = self._locator, self._reports
        wrong = reports.withdraw(self._now, self._pile_since_t) if locator.pile and not locator.is_certain else []
        opening = [] if locator.is_certain else self._opening(candidate)
        locator.settle_on(candidate, self._now)
        seen = self._reported([*opening, *candidate.seen])
        self._pile_since_t = min(each.t for each in seen)
        return wrong + seen

    def _opening(self, candidate: CandidatePile) -> list[Deal]:
        """The deal before this pile, if one was seen. A first card that the dealer turned up is its left-over."""
        first, span = next(each for each in candidate.held if isinstance(each, Card)), self._locator.deal.span
        stacks = candidate.watch.seating.stack_clocks
        deal = Deal(min(span[1], first.t - _BEFORE_CARD_S), stack_clocks=stacks) if span and first.t else None
        dealer = self._locator.deal.dealer_before(first.t, candidate.watch.lens, candidate.watch.seating.nearest)
        if dealer and first.player == dealer and (deal or not self._has_played):
            self._reports.left_over = LeftOver(first.t, deal if self._has_played else None)
            deal = None if self._has_played else deal
        return [deal] if deal else []

    def _reported(self, seen: Sequence[Seen]) -> list[Seen]:
        pile = self._locator.pile
        if pile:
            self._finishes.extend(pile.slaps.finishes)
            pile.slaps.finishes.clear()
        seating = pile.seating if pile else self._seating
        moves = [replace(move, t=self._now) for move in seating.pop_moves()]
        if moves:
            self._stacks.clear()
        seen = self._losses.doubted(seen, self._hint)
        return [*moves, *(self._reports.tell(self._now, seating.found, seen) if seen else ())]
