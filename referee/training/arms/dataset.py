"""Draws the arm network's scenes, and keeps them in files."""

import io
from pathlib import Path

import cv2
import numpy as np

from referee.base.files import write_whole
from referee.training.arms.layers import Kit
from referee.training.arms.scenes import random_scene
from referee.training.common.hand_photos import photo_sprite, read_hand_photos
from referee.training.common.hand_sprites import sprite_bank

PARTS = ("pictures", "planes", "facts")
_SHARD = 4000
_SCENES_A_SPRITE = 45


def shards(folder: Path, scenes: int) -> dict[Path, int]:
    """Each file, and how many scenes it holds."""
    return {folder / f"{start}.npz": min(scenes - start, _SHARD) for start in range(0, scenes, _SHARD)}


def make_scenes(folder: Path, scenes: int, seed: int, hands: Path) -> None:
    cv2.setNumThreads(1)
    kit = None
    for number, (path, count) in enumerate(shards(folder, scenes).items()):
        if not path.exists():
            kit = kit or _kit(seed, max(scenes // _SCENES_A_SPRITE, 20), hands)
            rng = np.random.default_rng([seed, number])
            drawn = [random_scene(rng, kit) for _ in range(count)]
            np.savez(content := io.BytesIO(), *(np.stack([getattr(each, part) for each in drawn]) for part in PARTS))
            write_whole(path, content.getvalue())


def _kit(seed: int, sprites: int, hands: Path) -> Kit:
    """The mesh has a little more than half of the sprites, since only it can pinch a card."""
    rng, photos = np.random.default_rng(seed), read_hand_photos(hands)
    photographed = [photo_sprite(rng, photos[index]) for index in rng.permutation(len(photos))[: sprites * 3 // 4]]
    return Kit(rng, sprite_bank(seed, sprites) + photographed, tables=sprites, decks=sprites // 6)
