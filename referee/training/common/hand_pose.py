"""Postures of a hand, and the mesh bent into them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from referee.base.arrays import Floats
from referee.training.common.hand_mesh import DIGITS, FOREARM, MOST_HANDS, HandMesh

POSTURES = ("flat", "relaxed", "pinch", "point", "fist", "grab", "cupped", "claw")

# Degrees of bend at a finger's three joints, index first.
_BENDS = {
    "flat": [(3, 1, 0)] * 4,
    "relaxed": [(12, 20, 10), (15, 25, 12), (18, 28, 12), (20, 28, 12)],
    "pinch": [(28, 28, 12), (28, 34, 14), (34, 50, 22), (38, 55, 25)],
    "point": [(10, 6, 3), (65, 85, 40), (70, 88, 40), (72, 85, 40)],
    "fist": [(72, 92, 45)] * 4,
    "grab": [(8, 38, 25)] * 4,
    "cupped": [(22, 16, 8)] * 4,
    "claw": [(-12, 48, 38)] * 4,
}
# The heading and the dip of the thumb's three bones, in degrees.
_THUMBS = {
    "flat": [(-42, 14), (-36, 6), (-38, 2)],
    "relaxed": [(-36, 24), (-24, 20), (-14, 18)],
    "pinch": [(-26, 36), (-2, 34), (12, 28)],
    "point": [(-30, 32), (-6, 34), (25, 35)],
    "fist": [(-30, 32), (-6, 34), (35, 35)],
    "grab": [(-46, 24), (-38, 24), (-14, 34)],
    "cupped": [(-26, 20), (-8, 16), (0, 12)],
    "claw": [(-48, 16), (-44, 22), (-18, 38)],
}
_TOGETHER = np.array([4.0, 1.0, -1.0, -2.0])
_SPREAD = np.array([-13.0, 0.0, 14.0, 30.0])


@dataclass(frozen=True)
class Build:
    """Proportions, as multiples of the mesh's own."""

    width: float = 1.0
    fingers: float = 1.0
    plump_m: float = 0.0
    left: bool = False


def random_build(rng: np.random.Generator, child: bool, left: bool) -> Build:
    """A child has shorter fingers, and a broader and plumper palm."""
    fingers = rng.uniform(0.74, 1.0) if child else rng.uniform(0.86, 1.08)
    width = rng.uniform(0.92, 1.18) if child else rng.uniform(0.86, 1.14)
    return Build(width, fingers, rng.uniform(-0.001, 0.0036 if child else 0.003), left)


def posture(name: str, rng: np.random.Generator, spread: float | None = None) -> Floats:
    """The heading and dip of every bone in radians, 5 x 3 x 2. Two postures blend linearly."""
    if spread is None:
        spread = rng.random() ** 1.6 * {"flat": 1.1, "grab": 0.9, "claw": 1.2, "relaxed": 0.7}.get(name, 0.3)
    angles = np.zeros((5, 3, 2))
    bends = np.array(_BENDS[name]) * rng.uniform(0.75, 1.15) + rng.normal(0, 1.5 if name == "flat" else 4, (4, 3))
    angles[1:, :, 1] = np.cumsum(bends, axis=1)
    angles[1:, :, 0] = (_TOGETHER + (_SPREAD - _TOGETHER) * spread + rng.normal(0, 0.6 + 2 * spread, 4))[:, None]
    angles[0] = _THUMBS[name]
    opening = (0.55 - spread) * rng.uniform(25, 60) if name == "flat" else 0  # a closed hand tucks its thumb in
    angles[0, :, 0] += (opening + rng.normal(0, 5)) * np.array([0.4, 1.0, 1.3])
    return np.radians(angles)


def aim(heading: Floats | float, dip: Floats | float) -> Floats:
    """Rotations that turn +y down by `dip`, then clockwise (seen from above) by `heading`."""
    ch, sh, cd, sd = np.cos(heading), np.sin(heading), np.cos(dip), np.sin(dip)
    rows = np.array([[ch, sh * cd, sh * sd], [-sh, ch * cd, ch * sd], [0 * ch, -sd, cd]])
    return rows.transpose(*range(2, rows.ndim), 0, 1)


def bend(mesh: HandMesh, build: Build, angles: Floats, forearm: Floats) -> tuple[Floats, Floats, Floats]:
    """Points, normals and the five finger tips in hand space. `forearm` rotates the forearm about the wrist."""
    mirror = np.array([-1.0 if build.left else 1.0, 1, 1])
    rest = mesh.joints[DIGITS]
    bones = np.diff(rest, axis=1)
    length = np.linalg.norm(bones, axis=2)
    stretch = np.diag([1, build.fingers, 1])
    headings = np.arctan2(bones[..., 0], bones[..., 1])
    at_rest = aim(headings, -np.arcsin(bones[..., 2] / length))
    turns = aim(headings if mesh.webbed else angles[..., 0], angles[..., 1]) @ stretch @ at_rest.swapaxes(-1, -2)
    moved = np.concatenate([rest[:, :1], np.einsum("fbij,fbj->fbi", turns, bones)], axis=1).cumsum(axis=1)

    moves = np.tile(np.eye(3, 4), (FOREARM + 1, 1, 1))
    moves[DIGITS[:, :3], :, :3] = turns
    moves[DIGITS[:, :3], :, 3] = moved[:, :3] - np.einsum("fbij,fbj->fbi", turns, rest[:, :3])
    moves[DIGITS[:, 3]] = moves[DIGITS[:, 2]]
    scale = mirror * (build.width, 1, 1)
    moves[FOREARM, :, :3] = forearm * scale / scale[:, None]
    by_point, by_normal = _weighted(mesh)
    columns = moves.transpose(0, 2, 1).reshape(-1, 3).astype(np.float32)
    normals = by_normal @ columns
    return (by_point @ columns + normals * build.plump_m) * scale, normals * mirror, moved[:, 3] * scale


@lru_cache(MOST_HANDS)
def _weighted(mesh: HandMesh) -> tuple[Floats, Floats]:
    """Each point and normal times each bone's weight, so that bending them all is one product."""
    points, normals = (np.insert(each, 3, last, axis=1) for each, last in ((mesh.points, 1), (mesh.normals, 0)))
    by_point, by_normal = (
        (mesh.weights[..., None] * each[:, None]).reshape(len(each), -1) for each in (points, normals)
    )
    return by_point.astype(np.float32), by_normal.astype(np.float32)
