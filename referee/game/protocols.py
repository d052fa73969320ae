"""What a game needs of vision and of the listener."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from referee.base.arrays import Floats
from referee.rules.hint import Hint
from referee.rules.observations import Seen, Shout
from referee.rules.seats import Seat
from referee.video.frame import Frame
from referee.vision.view import PhotoFinish, View

if TYPE_CHECKING:
    from referee.vision.seats.seating import Learnt


class WatcherLike(Protocol):
    """Observations are judged by their times. None from before `horizon` is still being decided."""

    @property
    def horizon(self) -> float: ...
    @property
    def view(self) -> View: ...
    def see(self, frame: Frame, hint: Hint) -> Sequence[Seen]: ...
    def flush(self) -> Sequence[Seen]: ...
    def pop_finishes(self) -> list[PhotoFinish]: ...
    def reseat(self, seats: tuple[Seat, ...]) -> None: ...
    def recall(self, players: Mapping[str, "Learnt"]) -> None: ...
    def close(self) -> None: ...


class ListenerLike(Protocol):
    """No shout from before `horizon` is still being decided."""

    @property
    def horizon(self) -> float: ...
    def feed(self, t: float, samples: Floats, wanted: bool) -> Sequence[Shout]: ...
    def flush(self) -> Sequence[Shout]: ...
