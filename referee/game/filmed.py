"""A game that was filmed: its corrected log, with the footage and the deck that the log names."""

import itertools
import os
import statistics
from collections.abc import Sequence
from pathlib import Path

from referee.base.language import tr
from referee.log.file import GameLog, read_log
from referee.log.sources import Sources, found_sources
from referee.rules.observations import Card, Sighting
from referee.video.footage import Footage

# Children flip about once a second, and small ones every two. Slow motion is four times as slow at the least.
_SLOWED_FLIP_S = 3.2
_LEAST_FLIPS = 3


class FilmedGame:
    """Raises `InputError` if the video has moved or changed. `deck` is None if there is no such folder."""

    def __init__(self, path: Path, log: GameLog | None = None, sources: Sources | None = None) -> None:
        self.path, self.log = path, log or read_log(path)
        self.sources = sources or found_sources(path, self.log.header)
        self.footage = Footage(self.sources.videos, self.sources.speed)
        self.deck = self.sources.deck if self.sources.deck and os.path.exists(self.sources.deck) else None  # noqa: PTH110
        self.game = self.log.judged()


def slow_motion_warning(history: Sequence[Sighting]) -> str | None:
    pairs = itertools.pairwise(each for each in history if each.t > 0)
    gaps_s = [after.t - before.t for before, after in pairs if isinstance(before, Card) and isinstance(after, Card)]
    if len(gaps_s) < _LEAST_FLIPS or (usual_s := statistics.median(gaps_s)) < _SLOWED_FLIP_S:
        return None
    return tr(
        "A card lands only every {seconds} s, so this looks like slow motion. If it is, say how many times it was "
        "slowed: give --speed 4 or --speed 8, or on the page tap Close and then Start again.",
        seconds=round(usual_s),
    )
