"""A photograph of a flat hand, blown up like a glove and rigged, so that it can be posed like any other mesh."""

import cv2
import numpy as np

from referee.base.arrays import Floats
from referee.training.common.hand_mesh import CUFF_M, DIGITS, FOREARM, HAND_LENGTH_M, HandMesh, normals_of
from referee.training.common.hand_photos import HandPhoto, upright
from referee.training.common.hand_sprites import HAND_PX

_M_PER_PX = HAND_LENGTH_M / HAND_PX
_STEP_PX = 2
_HALF_THICKNESS_M, _ROUNDED_PX = 0.014, 14
_BLEND_M = 0.003  # across which one bone takes over from the next


def inflated(photo: HandPhoto) -> HandMesh:
    """A right hand, whichever the photo shows."""
    cover, colours, marks = upright(photo)
    solid = (cover > 0.5).view(np.uint8)
    sharp = cv2.distanceTransform(solid, cv2.DIST_L2, 5) - cv2.distanceTransform(1 - solid, cv2.DIST_L2, 5)
    depth = cv2.GaussianBlur(sharp, (5, 5), 0)
    y, x = np.mgrid[: round(marks[0, 1] + CUFF_M / _M_PER_PX) : _STEP_PX, : solid.shape[1] : _STEP_PX]
    index = np.arange(y.size).reshape(y.shape)
    squares = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], 2).reshape(-1, 4)
    y, x = y.ravel(), x.ravel()
    used, squares = np.unique(squares[(depth[y, x][squares] > 0).any(axis=1)], return_inverse=True)
    y, x, squares = y[used], x[used], squares.reshape(-1, 4)
    # Points outside the hand move onto its outline.
    inward = np.stack(np.gradient(depth)[::-1], 2)[y, x]
    pixels = np.column_stack([x, y]) + inward * np.maximum(-depth[y, x], 0)[:, None]
    height_m = _HALF_THICKNESS_M * np.sqrt(1 - (1 - np.clip(depth[y, x] / _ROUNDED_PX, 0, 1)) ** 2)

    scale = _M_PER_PX * np.array([-1 if photo.left else 1, -1])
    back, joints = np.column_stack([(pixels - marks[0]) * scale, height_m]), np.zeros((FOREARM, 3))
    joints[DIGITS, :2] = ((marks[1:] - marks[0]) * scale).reshape(5, 4, 2)
    top = np.vstack([squares[:, :3], squares[:, [0, 2, 3]]])[:, :: -1 if photo.left else 1]
    points, triangles = np.vstack([back, back * (1, 1, -1)]), np.vstack([top, top[:, ::-1] + len(back)])
    # The photo has its own shading, so the lamp is let add only a little.
    normals = normals_of(points, triangles) + np.sign(points[:, 2:] + 1e-9) * (0, 0, 1)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9
    weights, tone = np.tile(_weights(back, joints), (2, 1)), np.tile(colours[y, x], (2, 1))
    return HandMesh(points, normals, weights, tone, triangles, joints, webbed=True)


def _weights(points: Floats, joints: Floats) -> Floats:
    """Each point goes with the nearest bones. Those from the wrist to the knuckles do not move."""
    bones = np.concatenate([np.zeros(5, int), DIGITS[:, :3].ravel()])
    starts, ends = joints[bones, :2], joints[np.concatenate([DIGITS[:, 0], DIGITS[:, 1:].ravel()]), :2]
    along, offsets = ends - starts, points[:, None, :2] - starts
    shares = ((offsets * along).sum(2) / (along**2).sum(1)).clip(0, 1)
    gaps_m = np.linalg.norm(offsets - shares[..., None] * along, axis=2)
    near = np.exp((gaps_m.min(1, keepdims=True) - gaps_m) / _BLEND_M)
    return np.asarray(near / near.sum(1, keepdims=True) @ np.eye(FOREARM + 1)[bones])
