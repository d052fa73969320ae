"""Small pictures of the pile over the last minutes of play, so that a correction can show what it is about."""

import bisect
import math
from collections import deque
from collections.abc import Sequence
from operator import itemgetter

from referee.rules.observations import Card, Gap, Sighting
from referee.vision.view import Still
from referee.web.pictures import still_jpeg

_MOST_KEPT = 1200  # two minutes of play, in memory only
_RIM = 1 / 6
_SETTLED_S = 0.6  # after it lands, the flipper's hand has left a card
_NEAR_S = 0.3


def best_seen_t(event: Sighting | Gap, next_t: float) -> float:
    """When the picture shows an event best. `next_t` is the time of the one that follows."""
    return min(event.t + _SETTLED_S, (event.t + next_t) / 2) if isinstance(event, Card) else event.t


class Snapshots:
    """One thread adds them, and any may ask for a `jpeg`."""

    def __init__(self) -> None:
        self._kept: deque[tuple[float, bytes]] = deque(maxlen=_MOST_KEPT)

    def add(self, still: Still) -> None:
        """Keeps the middle of a close-up."""
        rim = round(len(still.image) * _RIM)
        self._kept.append((still.t, still_jpeg(still.image[rim:-rim, rim:-rim])))

    def taken_for(self, t: float, recent: Sequence[Sighting]) -> float | None:
        """The time of the one that shows the event at `t`, or else the pile as it was then."""
        event, kept = next((each for each in recent if each.t == t), None), self._kept
        best_t = best_seen_t(event, next((each.t for each in recent if each.t > t), math.inf)) if event else t
        index = min(bisect.bisect_left(kept, best_t, key=itemgetter(0)), len(kept) - 1)
        return kept[index][0] if kept and t - _NEAR_S < kept[index][0] < best_t + _NEAR_S else None

    def jpeg(self, t: float) -> bytes | None:
        return dict(self._kept.copy()).get(t)
