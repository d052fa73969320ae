"""Vision for a warm-up: the same as a game's, at a card that has been laid in the middle, with each arm's direction."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from referee.cards.deck.faces import Faces
from referee.rules.hint import Hint
from referee.rules.observations import Card, Slap
from referee.rules.seats import Seat
from referee.video.frame import Frame
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SPAN_WIDTHS
from referee.vision.closeup.shots import ArmNetwork, area, within
from referee.vision.locate.middle import SURE_SCORE, is_in_middle, off_centre
from referee.vision.locate.places import Sight, sight_at
from referee.vision.pile_watch import LEAST_GAP_S, PileWatch
from referee.vision.repair.repairer import Repairer
from referee.vision.seats.looks import Look
from referee.vision.seats.seating import Learnt, Seating
from referee.vision.stages import Stages
from referee.vision.steady import Steadier, TableFrame

_LOOK_GAP_S, _STILL_WIDTHS = 0.6, 0.25  # a card that two looks find in one place has been let go
_USUAL_SHARE, _TRAY_SHARE = 0.14, 0.5  # of the picture's shorter side: a card's width, and a tray's that passes for one
_STIR_WIDTHS, _STIR_AREA = 1.0, 0.5  # round the pile, and how much of that must move for somebody to have tried


@dataclass(frozen=True)
class Act:
    """A flip or a slap as a game would have had it, and the arm that did it. `left` is in log-odds."""

    seen: Card | Slap
    clock: float
    left: float
    look: Look | None


class WarmUpWatch:
    """`card` is the one in the middle, once it is found. `stirred_t` is when anything last moved over it."""

    def __init__(self, faces: Faces, arms: ArmNetwork | None = None) -> None:
        self._stages = Stages(faces, arms=arms)
        self._repairer, self._steadier, self._seating = Repairer(), Steadier(), Seating(None)
        self.knows_deck = faces.taught
        self.card: Lens | None = None
        self.stirred_t = self._seen_t = self._looked_t = -math.inf
        self.jolts = 0
        self._candidate: Lens | None = None
        self._pile: PileWatch | None = None

    def seat(self, seats: Sequence[Seat], players: Mapping[str, Learnt]) -> None:
        """Goes on with these players, as far as they are known. The pile may be slapped again."""
        self._seating.start_afresh(seats)
        self._seating.recall(players)
        if self._pile:
            self._pile.slaps.taken()

    def see(self, frame: Frame) -> list[Act]:
        return [act for repaired in self._repairer.see(frame) for act in self._see(repaired)]

    def close(self) -> None:
        self._stages.judge.close()

    def _see(self, frame: Frame) -> list[Act]:
        if frame.t - self._seen_t < LEAST_GAP_S:
            return []
        self._seen_t = frame.t
        if self._pile is None:
            self._look_for_card(frame)
            return []
        pile, steady = self._pile, self._steadier.see(frame)
        self.jolts += steady.jolted
        seen = pile.see(steady, Hint())
        pile.slaps.finishes.clear()
        if area(pile.shot.moving & within(pile.place, _STIR_WIDTHS)) > _STIR_AREA:
            self.stirred_t = frame.t
        acts = []
        for each in seen:
            if isinstance(each, Card | Slap) and (moment := pile.moment_of(each)):
                left = moment.left if isinstance(each, Card) else 0.0
                acts.append(Act(each, moment.clock, left, pile.arms.look(moment)))
        return acts

    def _look_for_card(self, frame: Frame) -> None:
        if frame.t - self._looked_t < _LOOK_GAP_S:
            return
        self._looked_t, before = frame.t, self._candidate
        lens = self._candidate = self._middle_card(frame)
        if lens and before and math.dist((lens.x, lens.y), (before.x, before.y)) < _STILL_WIDTHS * lens.width_px:
            self.card = lens
            self._pile = PileWatch(self._stages, self._seating, lens, self._steadier.see(frame), counted=True)

    def _cards(self, frame: Frame, width_px: float | None) -> list[Lens]:
        found = (card for card in self._stages.finder.find(frame.image, width_px) if card.score >= SURE_SCORE)
        most_px = _TRAY_SHARE * min(frame.image.shape[:2])
        return [Lens(*card.centre, card.width_px, SPAN_WIDTHS) for card in found if card.width_px < most_px]

    def _middle_card(self, frame: Frame) -> Lens | None:
        """If the finder has only the stacks, they give the size at which the arm network can look for it."""
        height, width = shape = frame.image.shape[:2]
        cards = self._cards(frame, None) or self._cards(frame, _USUAL_SHARE * min(shape))
        nearest = min(cards, key=lambda card: off_centre((card.x, card.y), shape), default=None)
        if nearest is None or is_in_middle((nearest.x, nearest.y), shape):
            return nearest
        middle = replace(nearest, x=width / 2, y=height / 2)
        sight, (x, y) = sight_at(self._stages.arms, TableFrame(frame.t, frame.image), middle, cards)
        if sight is Sight.CARD:
            return replace(middle, x=float(x), y=float(y))
        return nearest if len(cards) == 1 else None
