"""A place where a card lies is watched on trial, and nothing is reported of it until it proves to be the pile.

A picture on the box's lid looks the same as a card left over from the deal, and a stack the same as a first card.
"""

from collections import deque
from collections.abc import Collection, Sequence

from referee.rules.doubt import SURE
from referee.rules.hint import Hint
from referee.rules.labels import UNKNOWN
from referee.rules.observations import Card, Gap, Slap
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SPAN_WIDTHS
from referee.vision.locate.scout import Spot
from referee.vision.pile_watch import PileWatch, Stages, Watched
from referee.vision.scales import PLAIN_ODDS
from referee.vision.steady import TableFrame

_MOST_HELD = 24


class Trial:
    def __init__(self, stages: Stages, spot: Spot, recent: Sequence[TableFrame], *, playing: bool) -> None:
        """Watches the `recent` frames again at the spot. If there is a pile already, we are `playing`."""
        self.spot = spot
        self.held: deque[Watched] = deque(maxlen=_MOST_HELD)
        self._faces, self._playing = stages.looker.faces, playing
        self._known = set(self._faces.labels)
        under = spot.under if spot.landed else spot
        frames = [TableFrame(under.frame.t, under.frame.image)] if under else []
        frames += [frame for frame in recent if not under or frame.t > under.frame.t]
        lens = Lens(*spot.card.centre, spot.card.width_px, SPAN_WIDTHS)
        self.watch = PileWatch(stages, lens, frames[0], counted=under is not None)
        self._came_late = not (playing or under or self.watch.is_bare)
        if playing:
            self.held.append(Gap(frames[0].t - 0.001, "the pile has moved"))
        if under and (labels := self.watch.reader.labels):
            self.held.append(Card(under.frame.t if under.landed else 0.0, labels[-1], None))
        for frame in frames[1:]:
            self.held.extend(each for each in self.watch.see(frame, Hint()) if not isinstance(each, Gap))

    @property
    def learnt(self) -> set[str]:
        """The faces that have been seen only here."""
        return {*self._labels, *self.watch.reader.labels} & set(self._faces.labels) - self._known

    @property
    def has_known_face(self) -> bool:
        return bool(self._labels & self._known)

    @property
    def landings(self) -> int:
        """How many cards were plainly seen to land."""
        return sum(flip.noticed > PLAIN_ODDS and not flip.is_back for flip in self.watch.reader.flips)

    @property
    def is_proven(self) -> bool:
        if self._playing:
            return self.landings >= 2 and len(self._labels) >= 2
        # Two views of a stack's back can pass for two faces, and so can two pictures on a lid.
        doubtful = self.has_known_face or (self.spot.under is not None and not self.spot.under.landed)
        slapped = any(isinstance(each, Slap) for each in self.held)
        flipped = any(isinstance(each, Card) and each.t > 0 for each in self.held)
        return len(self._labels) >= 2 + doubtful or (flipped and self.landings > 0 and (self.has_known_face or slapped))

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

    def abandon(self, kept: Collection[str] = ()) -> None:
        """Forgets its faces, but for those `kept`."""
        for label in self.learnt - set(kept):
            self._faces.forget(label)

    @property
    def _labels(self) -> set[str]:
        return {each.card for each in self.held if isinstance(each, Card)} - {UNKNOWN}
