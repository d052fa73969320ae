"""A rigged hand and its forearm. The usual one is the WebXR generic hand (MIT), which is fetched once and cached.

Hand space is in metres: the wrist at the origin, fingers along +y, the back of the hand towards +z, the thumb at -x.
"""

import functools
import hashlib
import json
import shutil
import struct
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from referee.base.arrays import Floats
from referee.base.errors import SetupError
from referee.base.paths import cache_dir

_PACKAGE = "@webxr-input-profiles/assets@1.0.20"
_MEMBER = "package/dist/profiles/generic-hand/right.glb"
_SHA256 = "291790c14f7f88a7f9bd35330c47392ed8e8d395ae6728f4bb7089f1bc1f2b96"
_FETCH_TIMEOUT_S = 600
_RING = 14
MOST_HANDS = 8  # meshes at one table

# Each digit's joints from knuckle to tip, thumb first. The forearm is one more bone after WebXR's 25.
DIGITS = np.array([[1, 2, 3, 4], [6, 7, 8, 9], [11, 12, 13, 14], [16, 17, 18, 19], [21, 22, 23, 24]])
FOREARM = 25
HAND_LENGTH_M = 0.185
CUFF_M = 0.012  # a hand goes on this far past the wrist, into the forearm
PALM = np.array([0.0, 0.055, 0.0])


@dataclass(frozen=True, eq=False)
class HandMesh:
    points: Floats  # n x 3
    normals: Floats  # n x 3
    weights: Floats  # n x 26: how far each bone carries each point
    tone: Floats  # n x 3: 1 is plain skin, knuckles are darker and nails lighter
    triangles: Floats  # m x 3 indices
    joints: Floats  # 25 x 3
    webbed: bool = False  # its fingers may be joined, so they bend and do not part


def mesh_file() -> Path:
    """The hand's glTF file, fetched with npm on first use."""
    path = cache_dir() / "webxr-hand.glb"
    if not (path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == _SHA256):
        data = _download()
        if hashlib.sha256(data).hexdigest() != _SHA256:
            raise SetupError(f"The hand in {_PACKAGE} has the wrong hash, so it was not used.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return path


def _download() -> bytes:
    npm = shutil.which("npm")
    if npm is None:
        raise SetupError(f"Rendering hands needs npm, to fetch {_PACKAGE} once. Install Node.js.")
    with tempfile.TemporaryDirectory() as folder:
        try:
            command = [npm, "pack", "--silent", "--ignore-scripts", _PACKAGE]
            subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=_FETCH_TIMEOUT_S)
            with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
                member = archive.extractfile(_MEMBER)
                return member.read() if member else b""
        except (subprocess.SubprocessError, tarfile.TarError, KeyError, StopIteration) as error:
            raise SetupError(f"npm could not fetch {_PACKAGE}: {error}") from error


@functools.cache
def webxr_hand() -> HandMesh:
    data = mesh_file().read_bytes()
    (size,) = struct.unpack_from("<I", data, 12)
    scene, blob = json.loads(data[20 : 20 + size]), data[28 + size :]

    def column(index: int, kind: str, width: int) -> Floats:
        accessor = scene["accessors"][index]
        start = scene["bufferViews"][accessor["bufferView"]]["byteOffset"]
        return np.frombuffer(blob, kind, accessor["count"] * width, start).reshape(-1, width)

    to_hand = np.array([[0, 0, 1], [0, -1, 0], [1, 0, 0]], float)
    joints = np.array([node["translation"] for node in scene["nodes"][:FOREARM]]) @ to_hand
    points = column(0, "<f4", 3) @ to_hand - joints[0]
    weights = np.zeros((len(points), FOREARM + 1))
    np.add.at(weights, (np.arange(len(points))[:, None], column(3, "u1", 4)), column(4, "<f4", 4))
    normals = column(1, "<f4", 3) @ to_hand
    joints -= joints[0].copy()
    return HandMesh(
        points, normals, weights, skin_tone(points, normals, joints), column(5, "<u2", 1).reshape(-1, 3), joints
    )


def skin_tone(points: Floats, normals: Floats, joints: Floats) -> Floats:
    def near(places: Floats, radius_m: float) -> Floats:
        distance = np.linalg.norm((points[:, None] - places[None]) * (1, 1, 0.4), axis=2).min(axis=1)
        return np.asarray(np.exp(-((distance / radius_m) ** 2)) * np.clip(normals[:, 2] * 1.5, 0, 1))

    nails = 0.8 * joints[DIGITS[:, 3]] + 0.2 * joints[DIGITS[:, 2]]
    knuckles = joints[DIGITS[:, :3].ravel()[1:]]
    return np.tile(1 - 0.2 * near(knuckles, 0.008) + 0.4 * near(nails, 0.008), (3, 1)).T


def normals_of(points: Floats, triangles: Floats) -> Floats:
    """For triangles that run anticlockwise, seen from outside."""
    a, b, c = points[triangles.T]
    normals = np.zeros_like(points)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    return np.asarray(normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-15))


def tube_triangles(rings: int, sides: int) -> Floats:
    """Joins rings of points that follow each other along -y."""
    ring, side = np.divmod(np.arange((rings - 1) * sides), sides)
    a, b = ring * sides + side, ring * sides + (side + 1) % sides
    return np.concatenate([np.stack([a, b, a + sides], 1), np.stack([b, b + sides, a + sides], 1)])


@functools.lru_cache(MOST_HANDS)
def with_forearm(hand: HandMesh, forearm_m: float) -> HandMesh:
    """For a right hand of `HAND_LENGTH_M`."""
    wrist = hand.points[np.abs(hand.points[:, 1] + 0.002) < 0.008][:, [0, 2]]
    centre, radii = (wrist.max(0) + wrist.min(0)) / 2, (wrist.max(0) - wrist.min(0)) / 2
    along = np.array([-CUFF_M, 0.0, 0.012, 0.03, 0.07, 0.13, 0.2, forearm_m, forearm_m + 0.02])
    wide = np.array([0.85, 0.97, 1.02, 1.07, 1.22, 1.5, 1.68, 1.62, 0.3])
    deep = np.array([0.8, 0.97, 1.0, 1.0, 1.12, 1.4, 1.65, 1.7, 0.3])
    turn = np.arange(_RING) * 2 * np.pi / _RING
    x = centre[0] + radii[0] * np.outer(wide, np.cos(turn))
    z = centre[1] + radii[1] * np.outer(deep, np.sin(turn))
    arm = np.stack([x, np.repeat(-along[:, None], _RING, 1), z], 2).reshape(-1, 3)
    outward = np.stack([np.cos(turn) / radii[0], 0 * turn, np.sin(turn) / radii[1]], 1)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)

    points = np.concatenate([hand.points, arm])
    normals = np.concatenate([hand.normals, np.tile(outward, (len(along), 1))])
    weights = np.concatenate([hand.weights, np.tile(np.eye(FOREARM + 1)[0], (len(arm), 1))])
    # Both meshes bend and shade alike near the wrist, which hides the seam between them.
    share = np.clip((0.015 - points[:, 1]) / 0.04, 0, 1)[:, None]
    weights *= 1 - share
    weights[:, FOREARM] = share[:, 0]
    radial = (points - (centre[0], 0, centre[1])) * (1 / radii[0] ** 2, 0, 1 / radii[1] ** 2)
    radial /= np.linalg.norm(radial, axis=1, keepdims=True) + 1e-9
    blend = np.clip((0.03 - points[:, 1]) / 0.02, 0, 1)[:, None]
    normals = normals * (1 - blend) + radial * blend
    triangles = np.concatenate([hand.triangles, tube_triangles(len(along), _RING)[:, ::-1] + len(hand.points)])
    tone = np.concatenate([hand.tone, np.ones_like(arm)])
    return HandMesh(points, normals, weights, tone + (1 - tone) * blend, triangles, hand.joints, hand.webbed)
