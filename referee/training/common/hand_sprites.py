"""Pictures of hands with forearms, seen from above, to paste into training scenes."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.base.arrays import Floats, Points
from referee.training.common.gl import context
from referee.training.common.hand_mesh import HAND_LENGTH_M, PALM, webxr_hand, with_forearm
from referee.training.common.hand_pose import POSTURES, Build, aim, bend, posture, random_build

WIDTH, HEIGHT = 256, 512
PALM_PX = (128, 128)
HAND_PX = 150
_SHARES = (0.38, 0.15, 0.19, 0.04, 0.04, 0.1, 0.05, 0.05)
_FOREARM_M = 0.7
_MAX_TILT = np.radians(30)
_MAX_WRIST_BEND = np.radians(25)

_VERTEX = """#version 330
in vec3 place; in float light; out float lit; out float height;
void main() { gl_Position = vec4(place.x / 128.0 - 1.0, place.y / 256.0 - 1.0, -place.z / 1000.0, 1.0);
  lit = light; height = place.z; }"""
_FRAGMENT = """#version 330
in float lit; in float height; out vec4 colour;
void main() { colour = vec4(lit * 0.5, 0.5 + height / 255.0, 0.0, 1.0); }"""


@dataclass(frozen=True, eq=False)
class Sprite:
    """Fingers point up and the palm's centre is at `PALM_PX`. A bent wrist turns the hand; the forearm runs down."""

    alpha: Floats  # HEIGHT x WIDTH, uint8
    shade: Floats  # HEIGHT x WIDTH x 3, uint8; 128 is plain skin
    wrist_y: float
    tips: Points  # 5 x 2, thumb first
    posture: str
    left: bool


def sprite_bank(seed: int, count: int) -> list[Sprite]:
    rng = np.random.default_rng(seed)
    gl = context()
    mesh = with_forearm(webxr_hand(), _FOREARM_M)
    vertices = gl.buffer(reserve=len(mesh.points) * 16)
    shape = gl.vertex_array(
        gl.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT),
        [(vertices, "3f 1f", "place", "light")],
        gl.buffer(mesh.triangles.astype("i4").tobytes()),
    )
    size = (WIDTH, HEIGHT)
    smooth = gl.framebuffer(gl.renderbuffer(size, samples=4), gl.depth_renderbuffer(size, samples=4))
    plain = gl.simple_framebuffer(size)
    gl.enable_only(gl.DEPTH_TEST)
    sprites = []
    for _ in range(count):
        name = str(rng.choice(POSTURES, p=_SHARES))
        build = random_build(rng, child=rng.random() < 0.6, left=rng.random() < 0.4)
        points, normals, tips, wrist_y = _posed(rng, name, build)
        vertices.write(np.column_stack([points, _light(rng, normals) * mesh.tone[:, 0]]).astype("f4").tobytes())
        smooth.use()
        smooth.clear()
        shape.render()
        gl.copy_framebuffer(plain, smooth)
        drawn = np.frombuffer(plain.read(components=4), np.uint8).reshape(HEIGHT, WIDTH, 4)
        sprites.append(Sprite(drawn[..., 3].copy(), _shade(rng, drawn), wrist_y, tips, name, build.left))
    return sprites


def _posed(rng: np.random.Generator, name: str, build: Build) -> tuple[Floats, Floats, Points, float]:
    heading = rng.triangular(-_MAX_WRIST_BEND, 0, _MAX_WRIST_BEND)
    dip = rng.uniform(-0.08, 0.1) if name == "flat" else rng.uniform(-0.35, 0.2)
    roll = rng.normal(0, 0.06) if name == "flat" else rng.uniform(-0.15, 0.75) * (-1 if build.left else 1)
    rolled = np.array([[np.cos(roll), 0, np.sin(roll)], [0, 1, 0], [-np.sin(roll), 0, np.cos(roll)]])
    hand = aim(heading, dip) @ rolled
    forearm = hand.T @ aim(0.0, rng.uniform(0, 0.35)) @ rolled
    points, normals, tips = bend(with_forearm(webxr_hand(), _FOREARM_M), build, posture(name, rng), forearm)

    side = aim(rng.uniform(0, 2 * np.pi), 0.0)
    view = side @ aim(0.0, rng.uniform(0, _MAX_TILT)) @ side.T @ hand
    arm = view @ forearm[:, 1]
    view = aim(-np.arctan2(arm[0], arm[1]), 0.0) @ view
    scale = HAND_PX / (HAND_LENGTH_M * (1 + build.fingers) / 2) * np.array([1, -1, 1])

    def pixels(places: Floats) -> Floats:
        return np.asarray((places - PALM) @ view.T * scale + (*PALM_PX, 0))

    return pixels(points), normals @ view.T, pixels(tips)[:, :2].astype("f4"), float(pixels(np.zeros(3))[1])


def _light(rng: np.random.Generator, normals: Floats) -> Floats:
    normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    lamp = aim(rng.uniform(0, 2 * np.pi), -rng.uniform(0.5, 1.5))[:, 1]
    ambient = rng.uniform(0.25, 0.7)
    direct = np.clip((normals @ lamp + 0.2) / 1.2, 0, 1)
    gloss = np.clip(normals @ (lamp + np.array([0, 0, 1])) / np.sqrt(2 + 2 * lamp[2]), 0, 1) ** 14
    return np.asarray(ambient * (0.7 + 0.3 * normals[:, 2]) + (1 - ambient) * direct + rng.uniform(0, 0.2) * gloss)


def _shade(rng: np.random.Generator, drawn: Floats) -> Floats:
    """Darkens the hollows between fingers, and fills the space outside so that resizing leaves no dark rim."""
    light, height, _, cover = cv2.split(drawn.astype(np.float32))
    around = cv2.blur(cover, (9, 9)) + 1e-3
    hollow = (cv2.blur(height, (9, 9)) / around - height / (cover + 1e-3)) * 255
    lit = np.where(cover > 0, light / (cover + 1e-3), cv2.blur(light, (9, 9)) / around)
    lit *= 1 - np.clip(hollow, 0, 4) * rng.uniform(0.04, 0.12) * (cover > 0)
    lit *= 128 / np.median(lit[:256][cover[:256] > 250])
    return cv2.cvtColor(np.where(around > 1, lit, 100).clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)
