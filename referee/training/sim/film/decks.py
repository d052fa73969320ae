"""The cards that a clip is played with, and the photos that its players would take of them."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from referee.base.arrays import Image
from referee.base.paths import BUILTIN_DECK
from referee.rules.labels import BACK, THIEF, muncher_count
from referee.training.common.art import random_deck
from referee.training.common.tables import random_table

BUILT_IN = "built-in"
MUNCHERS = ("muncher-1", "muncher-2", "muncher-3")
_FOODS = ("apple", "bean", "carrot", "date", "fig", "grape", "ham", "kiwi", "lemon", "melon", "nut")
_PHOTO_SIZE = (480, 400)
# A deck is drawn again if two faces differ by fewer levels than these, on average or where they differ most. One digit
# on two shades of green is no deck that a child could use.
_LEAST_DIFFERENCE, _LEAST_PLAIN_DIFFERENCE = 7, 64


@dataclass(frozen=True, eq=False)
class Artwork:
    """Each label's picture in BGRA, the back included, and a card's width and height."""

    faces: dict[str, Image]
    size_m: tuple[float, float]

    @property
    def foods(self) -> list[str]:
        return [label for label in self.faces if label not in (BACK, THIEF) and not muncher_count(label)]

    def boxed(self) -> list[str]:
        """The 55 cards of a game."""
        return [*self.foods * 4, *[THIEF] * 3, *(MUNCHERS * 3)[:8]]


def artwork(rng: Generator, kind: str) -> Artwork:
    """`kind` is `BUILT_IN`, or the outline of a deck that is drawn at random."""
    if kind == BUILT_IN:
        files = sorted(BUILTIN_DECK.glob("*.webp"))
        faces = {
            path.stem: np.asarray(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)) for path in files
        }
    else:
        while True:
            fronts, back = random_deck(rng, len(_FOODS) + 4, kind, 320)
            if _are_distinct(fronts[:-2]):
                break
        faces = dict(zip((*_FOODS, THIEF, *MUNCHERS, BACK), (*fronts, back), strict=True))
    high, wide = faces[BACK].shape[:2]
    height_m = 0.084 if kind == BUILT_IN else rng.uniform(0.08, 0.092)
    return Artwork(faces, (height_m * wide / high, height_m))


def _are_distinct(faces: list[Image]) -> bool:
    small = np.array([cv2.resize(face[..., :3], (24, 24), interpolation=cv2.INTER_AREA) for face in faces], float)
    differences = np.abs(small[:, None] - small)[np.triu_indices(len(faces), 1)].reshape(-1, small[0].size)
    typical, plainest = differences.mean(axis=1), np.percentile(differences, 99, axis=1)
    return bool(typical.min() >= _LEAST_DIFFERENCE and plainest.min() >= _LEAST_PLAIN_DIFFERENCE)


def bent(rng: Generator, art: Artwork, most: float) -> Artwork:
    """As worn cards lie: one end curls up, which shortens it, bows its edges and turns it from the lamp."""
    if not most:
        return art
    faces = {}
    for label, face in art.faces.items():
        height, width = face.shape[:2]
        y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j].astype(np.float32)
        cos, sin = (float(each(turn)) for turn in [rng.uniform(0, 7)] for each in (np.cos, np.sin))
        curl = np.maximum(x * cos + y * sin, 0) ** 2 * float(rng.uniform(0, most))
        x, y = (x + 0.12 * curl * cos + 1) * (width - 1) / 2, (y + 0.12 * curl * sin + 1) * (height - 1) / 2
        faces[label] = cv2.remap(face, x, y, cv2.INTER_LINEAR)
        faces[label][..., :3] = faces[label][..., :3] * (1 - 0.2 * curl[..., None])
    return replace(art, faces=faces)


def photograph(rng: Generator, art: Artwork, folder: Path, back: bool) -> None:
    """One photo a face, each at its own angle, on another table and in other light than the game's."""
    folder.mkdir(parents=True, exist_ok=True)
    table = random_table(rng, _PHOTO_SIZE).astype(np.float32)
    tint = rng.uniform(0.82, 1.02) * rng.uniform(0.9, 1.06, 3)
    wide, high = _PHOTO_SIZE
    x, y = np.meshgrid(np.linspace(-1, 1, wide), np.linspace(-1, 1, high))
    for label, face in art.faces.items():
        if label == BACK and not back:
            continue
        source = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * face.shape[1::-1]
        turn = rng.uniform(0, 2 * np.pi)
        axes = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
        corners = (source - source.mean(0)) @ axes * high * rng.uniform(0.52, 0.64) / face.shape[0]
        corners = corners / (1 + corners @ rng.normal(0, 0.0003, 2))[:, None] + rng.normal((wide / 2, high / 2), 7)
        warp = cv2.getPerspectiveTransform(source.astype(np.float32), corners.astype(np.float32))
        card = cv2.warpPerspective(cv2.GaussianBlur(face, (3, 3), 0.6), warp, _PHOTO_SIZE, borderValue=0)
        alpha = card[..., 3:].astype(np.float32) / 255
        shade = 1 - 0.35 * np.roll(cv2.GaussianBlur(alpha, (0, 0), 2.5), (2, 1), (0, 1))[..., None]
        light = (1 + rng.normal(0, 0.06) * x + rng.normal(0, 0.06) * y)[..., None] * tint
        photo = (table * shade * (1 - alpha) + card[..., :3] * alpha) * light + rng.normal(0, 1.5, (high, wide, 1))
        content = cv2.imencode(".jpg", photo.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 82])[1]
        (folder / f"{label}.jpg").write_bytes(content.tobytes())
