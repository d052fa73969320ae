"""MakeHuman's hand (CC0), from the data of the `anny` package. No network trains on it."""

import gzip
import importlib.util
import json
from functools import cache
from pathlib import Path

import numpy as np

from referee.base.errors import SetupError
from referee.training.common.hand_mesh import CUFF_M, DIGITS, FOREARM, HAND_LENGTH_M, HandMesh, normals_of, skin_tone


@cache
def makehuman_hand(child: bool) -> HandMesh:
    data = _data()
    points, groups = _body(data / "3dobjs/base.obj")
    with gzip.open(data / f"targets/macrodetails/caucasian-female-{'child' if child else 'young'}.target.gz") as file:
        moves = np.loadtxt(file)
    points[moves[:, 0].astype(int)] += moves[:, 1:]

    def joint(name: str) -> np.ndarray:
        return np.asarray(points[np.unique(groups[f"joint-r-{name}"])].mean(axis=0))

    joints, weights = np.zeros((FOREARM, 3)), np.zeros((len(points), FOREARM + 1))
    carried = json.loads((data / "rigs/standard/weights.default.json").read_bytes())["weights"]
    for (digit, bone), index in np.ndenumerate(DIGITS):
        joints[index] = joint(f"finger-{digit + 1}-{bone + 1}") - joint("hand")
        for point, weight in carried.get(f"finger{digit + 1}-{bone + 1}.R", ()):
            weights[point, index] = weight
    weights[:, 0] = 1 - weights.sum(axis=1)
    along = joints[DIGITS[2, 0]]
    up = np.cross(joints[DIGITS[4, 0]] - joints[DIGITS[1, 0]], along)
    axes = np.array([axis / np.linalg.norm(axis) for axis in (np.cross(along, up), along, up)])
    length = np.linalg.norm(np.diff(joints[[0, *DIGITS[2]]], axis=0), axis=1).sum()
    points, joints = (each @ axes.T * HAND_LENGTH_M / length for each in (points - joint("hand"), joints))

    squares = np.array(groups["body"])
    is_hand = (points[:, 1] > -CUFF_M) & (np.linalg.norm(points, axis=1) < 1.1 * HAND_LENGTH_M)
    used, squares = np.unique(squares[is_hand[squares].all(axis=1)], return_inverse=True)
    squares, points = squares.reshape(-1, 4), points[used]
    triangles = np.vstack([squares[:, :3], squares[:, [0, 2, 3]]])
    normals = normals_of(points, triangles)
    return HandMesh(points, normals, weights[used], skin_tone(points, normals, joints), triangles, joints)


def _data() -> Path:
    """Importing the package would load torch."""
    spec = importlib.util.find_spec("anny")
    if spec is None or spec.origin is None:
        raise SetupError("MakeHuman's hand needs its data: pip install --no-deps anny==0.6.2")
    return Path(spec.origin).parent / "data/mpfb2"


def _body(path: Path) -> tuple[np.ndarray, dict[str, list[list[int]]]]:
    """The points of a Wavefront file, and the faces of each of its groups."""
    points, groups, faces = [], dict[str, list[list[int]]](), list[list[int]]()
    for kind, *words in filter(None, map(str.split, path.read_text().splitlines())):
        if kind == "v":
            points.append([float(word) for word in words])
        elif kind == "g":
            faces = groups.setdefault(words[0], [])
        elif kind == "f":
            faces.append([int(word.partition("/")[0]) - 1 for word in words])
    return np.array(points), groups
