"""Arms, heads and shoulders as coloured triangles on the table's axes."""

import math
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from referee.base.arrays import Floats
from referee.training.common.hand_mesh import MOST_HANDS, PALM, HandMesh, tube_triangles, webxr_hand, with_forearm
from referee.training.common.hand_pose import aim, bend
from referee.training.sim.film.camera import Lamp
from referee.training.sim.plan.people import DIP, FOREARM_M, HEADING, HEIGHT, NAMES, POSTURE, ROLL, Hand, Person

_SIDES = 12
_HALF_HAND_M = 0.018
# Each sleeve as rings: the place along the arm (0 is the wrist, 1 the elbow, 2 the shoulder) and the radius.
_UPPER_SLEEVE = [(1.7, 0.056), (2.0, 0.058), (2.15, 0.02)]
_SLEEVES = {
    "short": [(1.42, 0.04), (1.43, 0.053), *_UPPER_SLEEVE],
    "pushed up": [(0.58, 0.036), (0.6, 0.05), (0.7, 0.055), (0.8, 0.051), (1.0, 0.056), (1.3, 0.053), *_UPPER_SLEEVE],
    "long": [(0.03, 0.026), (0.04, 0.036), (0.16, 0.038), (0.3, 0.046), (0.65, 0.052), (1.0, 0.055), *_UPPER_SLEEVE],
}
_BARE_ARM = [(0.7, 0.028), (0.9, 0.04), (1.03, 0.043), (1.2, 0.043), (1.5, 0.043)]
_PALM_COLOUR = np.array([150.0, 165, 220])


@dataclass(frozen=True, eq=False)
class Mesh:
    """`weave` is each point's place on a cloth, in two directions, and how strongly the folds and stripes show."""

    points: Floats
    colours: Floats
    weave: Floats
    triangles: Floats


def arm_line(hand: Hand, pose: Floats, lean: Floats, depth_m: float) -> tuple[Floats, Floats]:
    """The hand's axes, and the palm, wrist, elbow and shoulder. The palm is `depth_m` above the hand's lowest point."""
    axes = aim(pose[HEADING], pose[DIP]) @ _rolled(pose[ROLL] * hand.side)
    palm = np.array([pose[0], pose[1], pose[HEIGHT] + depth_m])
    wrist = palm - axes @ PALM * hand.person.size
    return axes, np.array([palm, wrist, *hand.person.arm(hand.left, wrist, lean)])


def palm_depth_m(hand: Hand, pose: Floats) -> float:
    """How far curled fingers hold the palm up."""
    dips = pose[POSTURE:].reshape(5, 3, 2)[1:3, :, 1] + pose[DIP]
    curl_m = float((np.sin(dips) @ (0.045, 0.026, 0.012)).max())
    return (_HALF_HAND_M + max(curl_m * math.cos(pose[ROLL]), 0)) * hand.person.size


def arm_mesh(hand: Hand, pose: Floats, axes: Floats, line: Floats, lamp: Lamp) -> Mesh:
    """An arm from finger tips to shoulder, along its `arm_line`."""
    person, mesh = hand.person, _mesh(hand.person)
    angles = pose[POSTURE:].reshape(5, 3, 2)
    _, wrist, elbow, shoulder = line
    lower, upper = _pointing(wrist - elbow), _pointing(elbow - shoulder)
    forearm = axes.T @ lower @ _rolled(pose[ROLL] * hand.side * 0.8)
    points, normals, _ = bend(mesh, replace(person.build, left=hand.left), angles, forearm)
    triangles = _triangles(mesh)[:, ::-1] if hand.left else _triangles(mesh)
    shaded = _lit(_skin(person), normals @ axes.T, lamp, gloss=22)
    parts = [Mesh(points @ axes.T * person.size + wrist, shaded, np.zeros_like(points), triangles)]
    joints, frames = np.array([wrist, elbow, shoulder]), (lower, upper)
    if person.sleeve == "short":
        parts.append(_tube(_BARE_ARM, joints, frames, person.size, person.skin_colour, None, lamp))
    parts.append(_tube(_SLEEVES[person.sleeve], joints, frames, person.size, person.shirt_colour, person.stripes, lamp))
    return _joined(parts)


def head_place(person: Person, lean: Floats) -> Floats:
    """The further the shoulders lean, the further the head hangs out before them."""
    forward = min(float(np.linalg.norm(lean[:2])) / 0.2, 1)
    return np.asarray(person.chest + lean + (*person.place(-0.03 - 0.12 * forward, 0), 0.19 - 0.12 * forward))


def head_mesh(person: Person, lean: Floats, lamp: Lamp) -> Mesh:
    """The head and the back."""
    axes, size = aim(person.facing, 0.0), person.size
    back = person.chest + lean - axes[:, 1] * 0.04 - (0, 0, 0.05)
    head = np.array([0.075, 0.095, 0.09]) * (0.6 + 0.4 * size)
    return _joined(
        [
            _ball(back, axes, np.array([0.22, 0.12, 0.11]) * size, person.shirt_colour, lamp),
            _ball(head_place(person, lean), axes, head, person.hair_colour, lamp, strands=True),
        ]
    )


def _rolled(angle: float) -> Floats:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])


def _pointing(step: Floats) -> Floats:
    return aim(np.arctan2(step[0], step[1]), -np.arctan2(step[2], np.hypot(step[0], step[1])))


def _mesh(person: Person) -> HandMesh:
    return with_forearm(person.hand or webxr_hand(), FOREARM_M)


@lru_cache(MOST_HANDS)
def _triangles(mesh: HandMesh) -> Floats:
    """Each wound to face outwards, so that the far side of an arm need not be drawn."""
    a, b, c = mesh.points[mesh.triangles.T]
    outward = (np.cross(b - a, c - a) * mesh.normals[mesh.triangles].sum(1)).sum(1) > 0
    return np.where(outward[:, None], mesh.triangles, mesh.triangles[:, ::-1])


@lru_cache(len(NAMES))
def _skin(person: Person) -> Floats:
    """Skin is uneven, redder at the fingers, and paler in the palm."""
    mesh = _mesh(person)
    palm_side = np.clip(-mesh.normals[:, 2:] * 1.5, 0, 1) * (mesh.points[:, 1:2] > 0) * 0.55
    colours = person.skin_colour * (1 - palm_side) + _PALM_COLOUR * palm_side
    x, y, _ = mesh.points.T
    patches = 0.025 * np.sin(x * 170 + 3 * np.sin(y * 90)) * np.sin(y * 120)
    flush = np.clip((y - 0.07) / 0.1, 0, 1)[:, None] * (-0.04, -0.06, 0.0)
    return np.asarray(colours * (mesh.tone + patches[:, None] + flush))


def _lit(colours: Floats, normals: Floats, lamp: Lamp, gloss: float) -> Floats:
    normals = normals / np.sqrt(np.einsum("ij,ij->i", normals, normals) + 1e-12)[:, None]
    direct = np.maximum((normals @ lamp.direction + 0.15) / 1.15, 0)
    light = lamp.ambient * (0.55 + 0.45 * normals[:, 2]) + (1 - lamp.ambient) * direct
    halfway = (lamp.direction + np.array([0, 0, 1])) / np.sqrt(2 + 2 * lamp.direction[2])
    shine = gloss * np.maximum(normals @ halfway, 0.1).astype(np.float32) ** 16
    return np.asarray(colours * light[:, None] + shine[:, None])


def _tube(
    rings: list[tuple[float, float]],
    joints: Floats,
    frames: tuple[Floats, Floats],
    size: float,
    colour: Floats,
    stripes: float | None,
    lamp: Lamp,
) -> Mesh:
    """With no `stripes` it is skin."""
    circle, upper, bone, along, radius, weave, triangles = _tube_shape(tuple(rings), stripes)
    normals = circle @ frames[0].T * (1 - upper) + circle @ frames[1].T * upper
    centres = joints[bone] + (joints[bone + 1] - joints[bone]) * along
    points = (centres[:, None] + normals * (radius * size)).reshape(-1, 3)
    shaded = _lit(colour, normals.reshape(-1, 3), lamp, gloss=22 if stripes is None else 0)
    return Mesh(points, shaded, weave, triangles)


@cache
def _tube_shape(rings: tuple[tuple[float, float], ...], stripes: float | None) -> tuple[Floats, ...]:
    """All of a tube that does not change as the arm moves."""
    along, radius = np.array(rings).T
    turn = np.arange(_SIDES) * 2 * np.pi / _SIDES
    circle = np.stack([np.cos(turn), 0 * turn, np.sin(turn)], 1)
    upper, bone = np.clip((along - 0.9) / 0.35, 0, 1)[:, None, None], (along > 1).astype(int)
    weave = np.zeros((len(rings) * _SIDES, 3))
    if stripes is not None:
        weave[:] = np.stack(np.broadcast_arrays(along[:, None] * 42, np.cos(turn) * 2, 1 + stripes), 2).reshape(-1, 3)
    triangles = tube_triangles(len(rings), _SIDES)
    return circle, upper, bone, (along - bone)[:, None], radius[:, None, None], weave, triangles


def _ball(centre: Floats, axes: Floats, radii: Floats, colour: Floats, lamp: Lamp, strands: bool = False) -> Mesh:
    rings, sides = 14, 28
    down, turn = np.meshgrid(np.linspace(0, np.pi, rings), np.arange(sides) * 2 * np.pi / sides, indexing="ij")
    ball = np.stack([np.sin(down) * np.cos(turn), np.cos(down), np.sin(down) * np.sin(turn)], 2).reshape(-1, 3)
    weave = np.stack(
        [ball[:, 0] * (60 if strands else 9), ball[:, 1] * 3, np.full(len(ball), 1.15 if strands else 1)], 1
    )
    shaded = _lit(colour, ball @ axes.T, lamp, gloss=35 if strands else 0)
    return Mesh(ball * radii @ axes.T + centre, shaded, weave, tube_triangles(rings, sides))


def _joined(parts: list[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(part.points) for part in parts[:-1])])
    return Mesh(
        np.concatenate([part.points for part in parts]),
        np.concatenate([part.colours for part in parts]),
        np.concatenate([part.weave for part in parts]),
        np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=True)]),
    )
