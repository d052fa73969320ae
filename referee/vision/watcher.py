"""Vision as a whole: frames in, observations out. It finds where the pile is, and watches there."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from referee.base.stopwatch import Stopwatch
from referee.cards.deck.faces import Faces
from referee.cards.find.finder import CardFinder
from referee.rules.hint import Hint
from referee.rules.labels import UNKNOWN
from referee.rules.observations import Card, Retract, Seen, Slap
from referee.rules.seats import Seat
from referee.video.frame import Frame
from referee.vision.closeup.moments import MomentsNetwork
from referee.vision.closeup.shots import ArmNetwork
from referee.vision.locate.scout import Scout, Spot
from referee.vision.pile.backs import Backs
from referee.vision.pile.looks import Looker
from referee.vision.pile_watch import PileWatch, Stages, Watched
from referee.vision.scales import Scales
from referee.vision.seating import Seating
from referee.vision.slap.judge import SlapJudge
from referee.vision.steady import Steadier, TableFrame
from referee.vision.trial import Trial
from referee.vision.troubles import Troubles
from referee.vision.view import PhotoFinish, View

_LEAST_GAP_S = 0.025  # the moments network has seen no more than 30 frames a second
_LOOK_BACK_S = 1.3  # from a flip's start to the scout's seeing the card
_IDLE_S = 4.0  # with no card for this long, play may have moved elsewhere
_RIVAL_S = 5.0  # and there the next card would come within this
_ELSEWHERE_WIDTHS = 1.6
_PLACED = 0.06  # of the picture. Before play, a camera that moves further is still being put into place
_MOST_FINISHES = 4


class Watcher:
    def __init__(self, faces: Faces, seats: Sequence[Seat] | None, scales: Scales | None = None) -> None:
        self.stopwatch = Stopwatch()
        self._faces, self._backs, self._finder, self._seating = faces, Backs(faces), CardFinder(), Seating(seats)
        scales = scales or Scales()
        judge = SlapJudge(self._seating, scales, self.stopwatch)
        looker = Looker(faces, self._backs, self._finder, self.stopwatch)
        self._stages = Stages(ArmNetwork(), MomentsNetwork(), scales, looker, judge, self._seating, self.stopwatch)
        self._steadier, self._troubles = Steadier(), Troubles()
        self._scout = Scout(faces, self._backs, self._finder, self.stopwatch)
        self._watch: PileWatch | None = None
        self._trial: Trial | None = None
        self._recent: deque[TableFrame] = deque()
        self._finishes: deque[PhotoFinish] = deque(maxlen=_MOST_FINISHES)
        self._hint = Hint()
        self._now = self._active_t = -np.inf
        self._left_over_t: float | None = None  # when the dealer turned it up

    @property
    def horizon(self) -> float:
        """Nothing from before this time is still being decided."""
        return self._watch.horizon if self._watch else self._now - _LOOK_BACK_S

    @property
    def view(self) -> View:
        watch = self._watch or (self._trial and self._trial.watch)
        return watch.view if watch else View(card_width_px=self._scout.width_px)

    def see(self, frame: Frame, hint: Hint) -> list[Seen]:
        """What has been decided with this frame, in the order in which it should be judged."""
        if frame.t - self._now < _LEAST_GAP_S:
            return []
        self._now, self._hint = frame.t, hint
        with self.stopwatch.stage("steady"):
            steady = self._steadied(frame)
        seen = self._watch.see(steady, hint) if self._watch else []
        if self._trial:
            self._trial.see(steady)
        if self._watch:
            played = any(isinstance(each, Card | Slap) for each in seen)
            if self._trial and (played or frame.t - self._trial.spot.frame.t > _RIVAL_S):
                self._drop_trial()
            self._active_t = frame.t if played else self._active_t
            seen += self._troubles.see(steady, self._watch.lens, seen)
        if not steady.jolted and frame.t - self._active_t > _IDLE_S and self._scout.is_due(frame.t):
            self._look_elsewhere(steady)
        return self._noted(self._settle_on(self._trial) if self._trial and self._trial.is_proven else seen)

    def flush(self) -> list[Seen]:
        if self._trial and not self._watch:
            self._trial.held.extend(self._trial.watch.flush(Hint()))
            return self._noted(self._settle_on(self._trial)) if self._trial.is_proven else []
        return self._noted(self._watch.flush(self._hint)) if self._watch else []

    def pop_finishes(self) -> list[PhotoFinish]:
        return [self._finishes.popleft() for _ in range(len(self._finishes))]

    def reseat(self, seats: Sequence[Seat]) -> None:
        self._seating.reseat(seats)

    def close(self) -> None:
        self._stages.judge.close()

    def _steadied(self, frame: Frame) -> TableFrame:
        """Seats are given for the picture in which play begins, so until then the table follows the camera."""
        steady = self._steadier.see(frame)
        resized = bool(self._recent) and self._recent[-1].image.shape != frame.image.shape
        if resized or (not self._watch and steady.strayed > _PLACED):
            self._steadier.anchor()
            self._drop_trial()
            self._watch, self._scout = None, Scout(self._faces, self._backs, self._finder, self.stopwatch)
            self._recent, self._active_t, steady = deque(), -np.inf, self._steadier.see(frame)
        self._recent.append(steady)
        while self._recent[0].t < frame.t - _LOOK_BACK_S:
            self._recent.popleft()
        return steady

    def _noted(self, seen: Sequence[Watched]) -> list[Seen]:
        if self._watch:
            self._finishes.extend(self._watch.finishes)
            self._watch.finishes.clear()
        if not (seen and self._watch):
            return []
        return [*self._seating.pop_found(), *(_as_left_over(each, self._left_over_t) for each in seen)]

    def _settle_on(self, trial: Trial) -> list[Watched]:
        first = next((each for each in trial.held if isinstance(each, Card)), None)
        dealer = first and self._scout.deal.dealer(first.t, trial.watch.lens, self._seating.nearest)
        if first and dealer and first.player == dealer and not self._watch:
            self._left_over_t = first.t
        self._watch, self._trial, self._scout.on_trial, self._active_t = trial.watch, None, set(), self._now
        return trial.seen

    def _drop_trial(self) -> None:
        if self._trial:
            self._trial.abandon(self._watch.reader.labels if self._watch else ())
            if not self._watch:
                self._seating.forget_found()
        self._trial, self._scout.on_trial = None, set()

    def _look_elsewhere(self, frame: TableFrame) -> None:
        backs_seen, trial = self._scout.backs_seen, self._trial
        self._scout.on_trial = trial.learnt if trial else set()
        with self.stopwatch.stage("scout"):
            spots = self._scout.see(frame.steadied, self._watch is not None)
        if trial and self._scout.backs_seen > backs_seen and self._scout.is_back(trial.spot):
            self._drop_trial()
        height, width = frame.image.shape[:2]
        # Of cards that lay there from the start, the pile is the one in the middle.
        spot = max(
            filter(self._may_be_pile, spots),
            key=lambda spot: (spot.label != UNKNOWN, spot.landed, -spot.gap_widths(width / 2, height / 2)),
            default=None,
        )
        if spot:
            self._try(spot)

    def _may_be_pile(self, spot: Spot) -> bool:
        known, under = spot.label != UNKNOWN, spot.under
        lenses = [watch.lens for watch in (self._watch, self._trial and self._trial.watch) if watch]
        if not lenses:
            return known or (spot.landed and not spot.again)
        if not spot.landed or any(spot.gap_widths(lens.x, lens.y) < _ELSEWHERE_WIDTHS for lens in lenses):
            return False
        if not self._watch:
            # A hand that leaves a stack uncovers a card where there has always been one.
            return known or (not spot.again and (under is None or under.landed))
        # One card elsewhere was dropped, and the pile that a winner tidies shows one face. Another on top is play.
        if (
            spot.again
            or under is None
            or spot.frame.t - under.frame.t > _RIVAL_S
            or (known and spot.label == under.label)
        ):
            return False
        return under.landed and not self._scout.is_back(under)

    def _try(self, spot: Spot) -> None:
        """Only a card that is seen to land takes the trial away from a known face."""
        if not (self._trial and self._trial.has_known_face):
            self._drop_trial()
        trial = Trial(self._stages, spot, self._recent, playing=self._watch is not None)
        if self._trial and not any(flip.noticed > 0 for flip in trial.watch.reader.flips):
            trial.abandon()
        else:
            self._trial = trial


def _as_left_over(seen: Watched, t: float | None) -> Watched:
    """The card that landed at `t` is reported as a left-over, however often it is."""
    if isinstance(seen, Card) and seen.t == t:
        return Card(0.0, seen.card, None, seen.confidence)
    return replace(seen, target=0.0) if isinstance(seen, Retract) and seen.target == t else seen
