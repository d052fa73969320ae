"""Draws one mesh into a small picture of its own, with OpenGL."""

from functools import cache
from typing import Any

import cv2
import numpy as np

from referee.base.arrays import Floats, Image
from referee.training.common.gl import context
from referee.training.sim.film.body import Mesh

_MOST_PX = 2048
_VERTEX = """#version 330
in vec3 place; in vec3 colour; in vec3 weave; out vec3 paint; out vec3 cloth;
void main() { gl_Position = vec4(place, 1.0); paint = colour / 255.0; cloth = weave; }"""
_FRAGMENT = """#version 330
in vec3 paint; in vec3 cloth; out vec4 colour;
float wave(float x) { return abs(fract(x) - 0.5) * 4.0 - 1.0; }
void main() {
  float fold = wave(cloth.x * 0.11 + 0.3 * wave(cloth.y * 0.3 + cloth.x * 0.037)) * 0.1 * min(cloth.z, 1.0);
  float stripe = clamp(wave(cloth.x * 0.2) * 3.0, 0.0, 1.0) * max(cloth.z - 1.0, 0.0);
  colour = vec4(paint * (1.0 + fold - stripe), 1.0); }"""


@cache
def _pipeline() -> tuple[Any, Any, Any, Any]:
    gl = context()
    vertices, indices = gl.buffer(reserve=1 << 19, dynamic=True), gl.buffer(reserve=1 << 19, dynamic=True)
    program = gl.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT)
    shape = gl.vertex_array(program, [(vertices, "3f 3f 3f", "place", "colour", "weave")], indices)
    return gl, vertices, indices, shape


@cache
def _canvas(width: int, height: int) -> Any:
    """Clearing a whole canvas is far quicker than clearing part of one, so there is one for every rough size."""
    return context().simple_framebuffer((width, height))


def rasterise(mesh: Mesh, seen: Floats, box: tuple[int, int, int, int], scale: float) -> Image:
    """The part of the picture in `box` (left, top, width, height), as BGRA with the colours multiplied by the alpha.

    `seen` is the mesh's points as the camera projects them. A `scale` of 2 smooths the edges. One of a half gives
    a picture of half the size, which will do for a thing that is about to be blurred.
    """
    gl, vertices, indices, shape = _pipeline()
    left, top, width, height = box
    scale = 1 if max(width, height) * scale > _MOST_PX else scale
    viewport = (0, 0, int(width * scale), int(height * scale))
    place = (seen + np.array([0.5 - left, 0.5 - top, 0])) * (2 / width, 2 / height, 0.5) - 1
    vertices.write(np.hstack([place, mesh.colours, mesh.weave], dtype="f4"))
    indices.write(np.ascontiguousarray(mesh.triangles, "i4"))
    canvas = _canvas(*(-(-side // 64) * 64 for side in viewport[2:]))
    canvas.viewport = viewport
    canvas.use()
    canvas.clear()
    gl.enable_only(gl.DEPTH_TEST | gl.CULL_FACE)
    gl.front_face = "cw"
    shape.render(vertices=mesh.triangles.size)
    picture = np.empty((viewport[3], viewport[2], 4), np.uint8)
    canvas.read_into(picture, viewport, components=4)
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA) if scale > 1 else picture
