"""Photographs of real hands on a plain ground, cut out and labelled by MediaPipe."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from referee.base.arrays import Floats, Image, Points
from referee.base.errors import InputError
from referee.cards.find.outline import moved
from referee.training.common.hand_sprites import HAND_PX, HEIGHT, PALM_PX, WIDTH, Sprite
from referee.vision.slap.hand_finder import HandFinder

_WRIST, _MIDDLE_KNUCKLE, _KNUCKLES, _TIPS = 0, 9, [5, 9, 13, 17], [4, 8, 12, 16, 20]
_PALM_SHARE = 0.47  # of a hand's length lies between the wrist and the knuckles
_WRIST_TO_PALM_PX = 0.3 * HAND_PX
_WRIST_PX, _FOREARM_PX = 0.33 * HAND_PX, 0.46 * HAND_PX  # across
_REPEATED_ROWS = 14  # of the photo, from which the rest of the arm is made
_MOST_WRIST_BEND = np.radians(20)


@dataclass(frozen=True, eq=False)
class HandPhoto:
    """`cover` is 255 on the hand, and `marks` are MediaPipe's 21 points."""

    name: str
    picture: Image
    cover: Image
    marks: Points

    @property
    def left(self) -> bool:
        index, little = self.marks[[5, 17]] - self.marks[_WRIST]
        return bool(index[0] * little[1] < index[1] * little[0])

    @property
    def posture(self) -> str:
        reach = np.linalg.norm(self.marks[[*_TIPS[1:], *_KNUCKLES]] - self.marks[_WRIST], axis=1)
        straight = reach[:4] > 1.4 * reach[4:]
        return "flat" if straight.all() else "point" if straight.any() else "fist"

    @property
    def skin(self) -> Floats:
        return np.asarray(np.median(self.picture[::3, ::3][self.cover[::3, ::3] > 0], axis=0))


def read_hand_photos(folder: Path) -> list[HandPhoto]:
    """Those of the folder and its sub-folders in which MediaPipe finds a hand that the cut agrees with."""
    with HandFinder(max_hands=1, min_confidence=0.3) as finder:
        cuts = (_cut_out(path, finder) for path in sorted(folder.rglob("*.jpg")))
        photos = [photo for photo in cuts if photo]
    if not photos:
        raise InputError(f"{folder} has no .jpg of the back of a hand on a plain ground.")
    return photos


def upright(photo: HandPhoto, turn: float = 0.0) -> tuple[Floats, Floats, Points]:
    """The cover, the colours as multiples of the skin's, and the marks, placed as a sprite is and given a forearm."""
    along = photo.marks[_MIDDLE_KNUCKLE] - photo.marks[_WRIST]
    degrees = np.degrees(np.arctan2(along[0], -along[1]) + turn)
    length_px = max(
        np.linalg.norm(along) / _PALM_SHARE, np.linalg.norm(photo.marks - photo.marks[_WRIST], axis=1).max()
    )
    move = cv2.getRotationMatrix2D((0, 0), degrees, HAND_PX / float(length_px))
    wrist = np.add(PALM_PX, _WRIST_TO_PALM_PX * np.array([-np.sin(turn), np.cos(turn)]))
    move[:, 2] = wrist - move[:, :2] @ photo.marks[_WRIST]
    cover = photo.cover.astype(np.float32) / 255
    planes = np.dstack([photo.picture / photo.skin * cover[..., None], cover]).astype(np.float32)
    pictured = cv2.warpAffine(np.ones_like(cover), move, (WIDTH, HEIGHT)) > 0.99
    planes = _with_forearm(cv2.warpAffine(planes, move, (WIDTH, HEIGHT)), pictured, wrist)
    # The colours go on past the edge, so that resizing leaves no dark rim.
    around = cv2.blur(planes, (9, 9))
    known = np.where(planes[..., 3:] > 0.5, planes, around)
    colours = np.where(known[..., 3:] > 0.01, known[..., :3] / (known[..., 3:] + 1e-6), 0.8)
    return planes[..., 3], colours, moved(photo.marks, np.vstack([move, (0, 0, 1)]))


def photo_sprite(rng: Generator, photo: HandPhoto) -> Sprite:
    cover, colours, marks = upright(photo, rng.triangular(-_MOST_WRIST_BEND, 0, _MOST_WRIST_BEND))
    alpha, shade = (np.clip(each, 0, 255).astype(np.uint8) for each in (cover * 255, colours * 128))
    return Sprite(alpha, shade, float(marks[_WRIST, 1]), marks[_TIPS], photo.posture, photo.left)


def _cut_out(path: Path, finder: HandFinder) -> HandPhoto | None:
    picture = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    if picture is None:
        raise InputError(f"{path} is not a picture.")
    rim = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    ground, margin = np.median(rim, axis=0), len(picture) // 3
    # MediaPipe misses a hand that fills the picture.
    hands = finder.find(cv2.copyMakeBorder(picture, margin, margin, margin, margin, 0, value=ground.tolist()))
    if not hands:
        return None
    marks = hands[0].points - margin
    x, y = np.clip(marks, 0, np.subtract(picture.shape[1::-1], 1)).astype(int).T
    # A shadow has the ground's hue, so only the hue is compared.
    hues, ground_hue = picture / (picture.sum(2, keepdims=True) + 30), ground / (ground.sum() + 30)
    to_skin = np.median(hues[y, x], axis=0) - ground_hue
    to_skin -= to_skin.mean()
    skin = cv2.blur((hues - ground_hue) @ to_skin / (to_skin @ to_skin + 1e-9), (3, 3)) > 0.5
    _, parts, stats, _ = cv2.connectedComponentsWithStats(skin.view(np.uint8))
    if len(stats) < 2:
        return None
    hand = (parts == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()).view(np.uint8)
    outlines, _ = cv2.findContours(hand, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cover = cv2.fillPoly(np.zeros_like(hand), outlines, 255)
    # Points that MediaPipe only guessed lie off the hand, or crowd into a part of it.
    if np.mean(cover[y, x] > 0) < 0.8 or np.count_nonzero(cover) > 2.6 * cv2.contourArea(cv2.convexHull(marks)):
        return None
    return HandPhoto(path.stem, picture, cv2.erode(cover, np.ones((2, 2), np.uint8)), marks)


def _with_forearm(planes: Floats, pictured: Floats, wrist: Points) -> Floats:
    """Below the last whole row near the wrist, that row's skin is repeated, in an arm's shape."""
    solid = planes[..., 3] > 0.5
    cut_off = (cv2.dilate(solid.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool) & ~pictured).any(axis=1)
    cut_off[: PALM_PX[1] - _REPEATED_ROWS] = False
    last = min(int(wrist[1]) + 6, int(cut_off.argmax() if cut_off.any() else HEIGHT) - 1)
    last = min(last, int(np.flatnonzero(solid.any(axis=1))[-1]) - 4)
    runs = np.flatnonzero(np.diff(solid[last], prepend=False, append=False)).reshape(-1, 2)
    left, right = runs[np.diff(runs).argmax()] + (2, -3)
    rows, wrist_y = np.arange(last, HEIGHT), max(wrist[1] + 12, last + 8)
    half = np.interp(rows, (last, wrist_y, wrist_y + HAND_PX), (right - left + 5, _WRIST_PX, _FOREARM_PX))[:, None] / 2
    middle = np.interp(rows, (last, wrist_y + 30), ((left + right) / 2, wrist[0]))[:, None]
    across = (np.arange(WIDTH) - middle) / half
    back = np.abs((rows - last + _REPEATED_ROWS) % (2 * _REPEATED_ROWS) - _REPEATED_ROWS)[:, None]
    x, y = np.broadcast_arrays((left + right) / 2 + across.clip(-1, 1) * (right - left) / 2, last - back)
    arm = cv2.remap(planes, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)
    arm = np.where(arm[..., 3:] > 0.3, arm / (arm[..., 3:] + 1e-6), (0.8, 0.8, 0.8, 1))
    arm = 0.3 * arm + 0.7 * cv2.blur(arm, (5, 2 * _REPEATED_ROWS))  # or the repeats show
    planes[last:] = arm * np.clip((1 - np.abs(across)) * half + 0.5, 0, 1)[..., None]
    return planes
