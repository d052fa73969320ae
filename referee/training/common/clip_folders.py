"""Films and watches the clips of the moments and order networks. A stopped run goes on where it was."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from referee.base.arrays import Floats
from referee.base.files import write_whole
from referee.training.common.cache import cache_folder
from referee.vision.closeup.shots import ArmNetwork


@dataclass(frozen=True)
class ClipFolders:
    """`film` writes SEED.mp4 and then SEED.json. What `watch` makes of the video is kept as SEED.npz."""

    film: Callable[[int, Path, Path], None]
    watch: Callable[[Path, ArmNetwork], Sequence[Floats]]
    hands: Path
    arms: Path
    filmed: Path
    watched: Path

    def fill(self, seeds: Sequence[int]) -> None:
        cv2.setNumThreads(1)
        network = ArmNetwork(self.arms)
        for seed in seeds:
            if not self.truth(seed).exists():
                self.film(seed, self.filmed, self.hands)
            if not (path := self.watched / f"{seed}.npz").exists():
                np.savez(content := io.BytesIO(), *self.watch(self.filmed / f"{seed}.mp4", network))
                write_whole(path, content.getvalue())

    def truth(self, seed: int) -> Path:
        return self.filmed / f"{seed}.json"

    def seen(self, seed: int) -> list[Floats]:
        with np.load(self.watched / f"{seed}.npz") as saved:
            return list(saved.values())


def clip_folders(
    within: Path,
    film: Callable[[int, Path, Path], None],
    watch: Callable[[Path, ArmNetwork], Sequence[Floats]],
    hands: Path,
    arms: Path,
) -> ClipFolders:
    filmed = cache_folder(within, "filmed", film.__module__, hands)
    return ClipFolders(film, watch, hands, arms, filmed, cache_folder(filmed, "watched", watch.__module__, arms))
