"""Recognises a deal, in which cards of one look come to rest at several places that were bare, and its dealer."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from referee.base.arrays import Floats, Mask
from referee.cards.find.finder import Found
from referee.rules.seats import MAX_PLAYERS, MIN_PLAYERS
from referee.vision.closeup.arms import clock_of
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SPAN_WIDTHS
from referee.vision.closeup.shots import ArmNetwork
from referee.vision.locate.places import Sight, sight_at
from referee.vision.pile.colours import are_alike, colours_of
from referee.vision.steady import TableFrame

_ROUNDS_S = 6.0  # even a slow dealer is twice round the table in this time
_ARRIVALS = 5  # in that time, at the places that have had two
_SAME_PLACE_WIDTHS = 1.0
_BEFORE_S, _KEPT_FRAMES = 3.0, 6  # between the pictures that are kept, to see what lay there before
_KEPT_ARRIVALS = 80
_CLEAR_WIDTHS = 1.5  # from the pile to the nearest stack
_SAME_STACK_HOURS = 0.8
_MISSED_SHARE = 0.9  # of the gap that one unseen stack would leave among evenly spaced ones
_DEALING_S = (4.5, 1.0)  # the stretch before a card in which a deal would have ended
_MOVING_AREA = 0.15  # square widths
_DEALER_SHARE, _ELSEWHERE_SHARE = 0.7, 0.4  # of the time: a dealer's arm never rests, and reaches to every seat


@dataclass(eq=False)
class _Heap:
    card: Found
    colours: Floats
    arrivals_t: deque[float] = field(default_factory=lambda: deque(maxlen=_ARRIVALS))

    def arrivals(self, now: float) -> int:
        return sum(now - t < _ROUNDS_S for t in self.arrivals_t)

    def holds(self, card: Found) -> bool:
        return bool(np.hypot(*np.subtract(card.centre, self.card.centre)) < _SAME_PLACE_WIDTHS * card.width_px)


class DealWatch:
    """`span` is when the deal that has been seen began, and when its last card came."""

    def __init__(self, network: ArmNetwork) -> None:
        self.span: tuple[float, float] | None = None
        self._network = network
        self._heaps: list[_Heap] = []
        self._arrivals: deque[tuple[float, Found]] = deque(maxlen=_KEPT_ARRIVALS)
        self._earlier: deque[TableFrame] = deque(maxlen=_KEPT_FRAMES)
        self._glances: deque[tuple[float, Mask, float]] = deque()
        self._fewest = 2  # heaps that make a deal
        self._checked = 0  # heaps that have been looked for in the earlier pictures

    def see(self, frame: TableFrame, *, expected: bool) -> None:
        """Once a game is over a deal is `expected`, and one heap is enough to show it: the rest may be out of sight."""
        self._fewest = 1 if expected else 2
        if not self._earlier or frame.t - self._earlier[-1].t > _BEFORE_S:
            self._earlier.append(frame)

    def arrive(self, frame: TableFrame, card: Found) -> None:
        """A card with no known face has come to rest. One of other colours than the last begins a new heap."""
        t, colours = frame.t, colours_of(frame.steadied.image, card.outline)
        self._heaps = [heap for heap in self._heaps if t - heap.arrivals_t[-1] < _ROUNDS_S]
        heap = next((heap for heap in self._heaps if heap.holds(card) and are_alike(heap.colours, colours)), None)
        if heap is None:
            self._heaps = [*(other for other in self._heaps if not other.holds(card)), heap := _Heap(card, colours)]
        heap.arrivals_t.append(t)
        self._arrivals.append((t, card))
        heaps = self._growing(t)
        if heaps and self.span:
            self.span = self.span[0], t
        elif len(heaps) > self._checked and self._were_bare(heaps):
            self.span = min(heap.arrivals_t[0] for heap in heaps), t
        self._checked = len(heaps)

    def see_motion(self, t: float, moving: Mask, pixel_px: float) -> None:
        """`moving` covers the whole table, at `pixel_px` of its pixels to one."""
        self._glances.append((t, moving, pixel_px))
        while self._glances[0][0] < t - _ROUNDS_S:
            self._glances.popleft()

    def dealer_before(self, t: float, pile: Lens, owner: Callable[[float], str | None]) -> str | None:
        """Who was dealing just before `t`, since the card that they turn up last is a left-over and no flip.

        `owner` names the player in a direction.
        """
        owners = [owner(hour + 0.5) for hour in range(12)]
        glances = [glance for glance in self._glances if t - _DEALING_S[0] < glance[0] < t - _DEALING_S[1]]
        if not glances or glances[-1][0] - glances[0][0] < (_DEALING_S[0] - _DEALING_S[1]) / 2:
            return None
        busy = []
        for _, moving, pixel_px in glances:
            x, y = pile.to_widths(np.argwhere(moving)[:, ::-1] * pixel_px).T
            hours = (np.arctan2(x, -y)[np.hypot(x, y) > _CLEAR_WIDTHS] * 6 / np.pi % 12).astype(int) % 12
            areas = np.bincount(hours, minlength=12) * (pixel_px / pile.width_px) ** 2
            busy.append({name for name, area in zip(owners, areas, strict=True) if name and area > _MOVING_AREA})
        name = max(set(owners), key=lambda name: sum(name in names for names in busy))
        own, others = np.mean([(name in names, bool(names - {name})) for names in busy], axis=0)
        return name if own > _DEALER_SHARE and others > _ELSEWHERE_SHARE else None

    def is_dealt_to(self, t: float, card: Found) -> bool:
        """Whether the card lies on one of several heaps that are growing together."""
        return any(heap.holds(card) for heap in self._growing(t))

    def stack_clocks(self, pile: Lens) -> tuple[float, ...]:
        """Where the deal's stacks lie round this pile. Empty if there is room for one that was out of sight."""
        since_t = self.span[0] - _ROUNDS_S if self.span else np.inf
        places = [pile.to_widths(np.array(card.centre)) for t, card in self._arrivals if t > since_t]
        clocks = np.sort([clock_of(place) for place in places if np.hypot(*place) > _CLEAR_WIDTHS])
        gaps = np.diff(clocks, append=clocks[:1] + 12)
        ends = clocks[gaps > _SAME_STACK_HOURS]
        if not MIN_PLAYERS <= len(ends) <= MAX_PLAYERS:
            return ()
        starts = np.roll(ends + gaps[gaps > _SAME_STACK_HOURS], 1)
        stacks = np.sort((starts + (ends - starts + 1e-6) % 12 / 2) % 12)
        widest = np.diff(stacks, append=stacks[0] + 12).max()
        return tuple(stacks.round(2).tolist()) if widest < _MISSED_SHARE * 24 / (len(stacks) + 1) else ()

    def forget(self) -> None:
        """Play has begun, or goes on."""
        self.span, self._heaps, self._checked = None, [], 0
        self._earlier.clear()
        self._arrivals.clear()

    def _growing(self, t: float) -> list[_Heap]:
        heaps = [heap for heap in self._heaps if heap.arrivals(t) > 1]
        heaps = [
            heap for heap in heaps if sum(are_alike(heap.colours, other.colours) for other in heaps) >= self._fewest
        ]
        return heaps if sum(heap.arrivals(t) for heap in heaps) >= _ARRIVALS else []

    def _were_bare(self, heaps: list[_Heap]) -> bool:
        """Children who fiddle with their stacks in a pause change several places too, but had cards there before."""
        lenses = [Lens(*heap.card.centre, heap.card.width_px, SPAN_WIDTHS) for heap in heaps]
        for frame in self._earlier:
            sights = [sight_at(self._network, frame, lens)[0] for lens in lenses]
            if sights.count(Sight.BARE) >= max(sights.count(Sight.CARD) + 1, self._fewest):
                return True
        return False
