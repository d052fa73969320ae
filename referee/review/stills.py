"""The close-ups that a filmed game's report and highlights need, cut from its footage."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from referee.game.recap import Recap
from referee.review.card_search import CardSearch
from referee.review.clips import close_ups
from referee.show.clips import StillsAt
from referee.video.footage import Footage
from referee.vision.view import Still

_BEFORE_S, _AFTER_S = 0.25, 0.35


@contextmanager
def filmed_stills(footage: Footage, deck: Path | None, games: Sequence[Recap]) -> Iterator[StillsAt]:
    def stills_at(t: float) -> list[Still]:
        frames = close_ups(footage, search.place_at(t), t - _BEFORE_S, t + _AFTER_S)
        return [Still(frame.t, frame.image, ()) for frame in frames if frame.t >= t - 2 * _BEFORE_S]

    with closing(CardSearch(footage, deck, [each for game in games for each in game.sightings])) as search:
        yield stills_at
