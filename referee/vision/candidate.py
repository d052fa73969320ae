"""A place where a card lies is a candidate, and nothing is reported of it until it proves to be the pile.

A picture on the box's lid looks the same as a card left over from the deal, and a stack the same as a first card.
"""

import copy
from collections import deque
from collections.abc import Sequence

import numpy as np

from referee.rules.doubt import NAMED, SURE, is_sure
from referee.rules.hint import Hint
from referee.rules.labels import BACK, UNKNOWN
from referee.rules.observations import Card, Gap, Slap
from referee.rules.seats import clock_gap_hours
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SPAN_WIDTHS
from referee.vision.closeup.moments import Moment
from referee.vision.closeup.shots import ArmNetwork
from referee.vision.evidence import PLAIN_ODDS
from referee.vision.locate.places import Sight, sight_at
from referee.vision.locate.scanner import Spot
from referee.vision.pile.colours import are_alike
from referee.vision.pile_watch import PileWatch, Watched
from referee.vision.seats.seating import Seating
from referee.vision.stages import Stages
from referee.vision.steady import TableFrame

LOOK_BACK_S = 1.3  # from a flip's start to the scanner's seeing the card
_BARE_GAP_S = 0.5  # between the earlier pictures in which the place is looked at
_MOST_HELD = 24
_OTHER_ARM_HOURS = 1.0
_PROVING_FACES = 4  # one fewer if they come from two sides, and one fewer if their colours differ


class CandidatePile:
    def __init__(
        self, stages: Stages, seating: Seating, spot: Spot, recent: Sequence[TableFrame], known: set[str], playing: bool
    ) -> None:
        """Watches the `recent` frames again at the spot. If there is a pile already, we are `playing`.

        The `known` faces are the deck's, and those of a pile that was certain.
        """
        self.spot = spot
        self.held: deque[Watched] = deque(maxlen=_MOST_HELD)
        self._faces, self._playing = stages.looker.faces, playing
        self.known = known
        self.reported: set[str] = set()  # the faces that it has shown since it became the pile
        under = spot.under if spot.landed else spot
        lens = Lens(*spot.card.centre, spot.card.width_px, SPAN_WIDTHS)
        frames = _since_bare(stages.arms, lens, recent) if spot.landed and not playing else []
        if frames:
            under = None
        else:
            frames = [TableFrame(under.frame.t, under.frame.image)] if under else []
            since_t = max(under.frame.t if under else -np.inf, recent[-1].t - LOOK_BACK_S)
            frames += [frame for frame in recent if frame.t > since_t]
        self.watch = PileWatch(stages, copy.deepcopy(seating), lens, frames[0], counted=under is not None)
        self._came_late = not (playing or under or self.watch.is_bare)
        if playing:
            self.held.append(Gap(frames[0].t - 0.001, "the pile has moved"))
        if under and (labels := self.watch.reader.layout.labels):
            self.held.append(Card(under.frame.t if under.landed else 0.0, labels[-1], None))
        for frame in frames[1:]:
            self.held.extend(each for each in self.watch.see(frame, Hint()) if not isinstance(each, Gap))

    @property
    def learnt(self) -> set[str]:
        """Its faces that are not known."""
        return {*self._labels, *self.reported, *self.watch.reader.layout.labels} & set(self._faces.labels) - self.known

    @property
    def has_known_face(self) -> bool:
        return any(isinstance(each, Card) and is_plain(each) and each.card in self.known for each in self.held)

    @property
    def has_landing(self) -> bool:
        """Whether a card seems to have been flipped onto it."""
        return any(flip.noticed > 0 and not flip.is_back for flip in self.watch.reader.flips)

    @property
    def is_proven(self) -> bool:
        landings, faces = self._landings, len(self._labels)
        slapped = any(isinstance(each, Slap) and is_sure(each.touch_confidence) for each in self.held)
        flipped = any(isinstance(each, Card) and each.t > 0 and each.card in self._labels for each in self.held)
        if self._playing and (len(landings) < 2 or faces < 2):
            return False
        if flipped and landings and (self.has_known_face or slapped):
            return True
        # Two views of a heap of backs can pass for two faces, and so can two pictures on a lid.
        turns = any(clock_gap_hours(landings[0].clock, other.clock) > _OTHER_ARM_HOURS for other in landings)
        looks = [card.look for card in self.watch.reader.layout.cards if card.look and card.label != UNKNOWN]
        varied = any(not are_alike(looks[0].colours, look.colours) for look in looks)
        strange = self._faces.taught and not self.has_known_face
        return bool(landings) and faces >= _PROVING_FACES - turns - varied + strange

    @property
    def seen(self) -> list[Watched]:
        """What was held. If the place was in use before the look back began, a card may lie unseen under the first."""
        seen = list(self.held)
        first = next((each for each in seen if isinstance(each, Card)), None)
        if first and self._came_late:
            seen.insert(seen.index(first) + 1, Gap(first.t + 0.001, "hidden pile", 1 - SURE))
        return seen

    def see(self, frame: TableFrame) -> None:
        self.held.extend(self.watch.see(frame, Hint()))

    @property
    def _landings(self) -> list[Moment]:
        """Those that were plainly seen."""
        flips = (flip for flip in self.watch.reader.flips if flip.noticed > PLAIN_ODDS and not flip.is_back)
        return [flip.moment for flip in flips if flip.moment]

    @property
    def _labels(self) -> set[str]:
        return {each.card for each in self.held if isinstance(each, Card)} - {UNKNOWN, BACK}


def is_plain(card: Card) -> bool:
    """A heap of backs can resemble a face, but not so closely."""
    return card.confidence is None or card.confidence > NAMED


def _since_bare(network: ArmNetwork, lens: Lens, recent: Sequence[TableFrame]) -> list[TableFrame]:
    """The frames from when no card lay there, if any is kept. The scanner may have overlooked the first one."""
    looked_t = recent[-1].t - LOOK_BACK_S + _BARE_GAP_S
    for frame in reversed(recent):
        if frame.t <= looked_t - _BARE_GAP_S or frame is recent[0]:
            looked_t = frame.t
            if sight_at(network, frame, lens)[0] is Sight.BARE:
                return [each for each in recent if each.t >= frame.t]
    return []
