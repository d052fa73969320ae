"""A second opinion on a slap from MediaPipe, the one part that has learnt from real hands."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.base.arrays import Floats, Image
from referee.vision.closeup.arms import clock_of
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SHOULDER_WIDTHS
from referee.vision.closeup.shots import Shot, grown
from referee.vision.slap.hand_finder import Hand, HandFinder

ON_PILE_WIDTHS = 0.7
_CROP_PX = 256
_WRIST, _KNUCKLES, _MIDDLE_TIP = 0, [5, 9, 13, 17], 12
_FINGERS = np.arange(5, 21).reshape(4, 4)


@dataclass(frozen=True)
class Pose:
    """A hand that shows whole."""

    gap_widths: float  # from the pile to the line between its palm and its finger tips
    palm_widths: float  # from the pile to its palm
    straight: float  # from knuckle to tip over the finger's length, for the middle two of four fingers: 1 when flat
    left: bool  # if the back of the hand is up
    clock: float  # where it comes from

    @property
    def is_on_pile(self) -> bool:
        return self.gap_widths < ON_PILE_WIDTHS


class Landmarks:
    def __init__(self) -> None:
        self._finder = HandFinder(max_hands=3)

    def poses(self, shot: Shot, pile: Floats) -> list[Pose]:
        """The nearest to the pile first. A patterned cloth can hide a hand from MediaPipe, so it may look twice."""
        picture = shot.lens.cut(shot.frame, _CROP_PX)
        poses = self._find(picture, shot.lens, pile)
        if not any(pose.is_on_pile for pose in poses):
            poses = self._find(_arms_on_grey(picture, shot), shot.lens, pile) or poses
        return poses

    def _find(self, picture: Image, lens: Lens, pile: Floats) -> list[Pose]:
        hands = self._finder.find(picture)
        poses = [_pose(hand, lens.to_widths(lens.from_cut(hand.points, _CROP_PX)), pile) for hand in hands]
        return sorted(poses, key=lambda pose: pose.gap_widths)

    def close(self) -> None:
        self._finder.close()


def _arms_on_grey(picture: Image, shot: Shot) -> Image:
    arm = cv2.resize(cv2.blur(grown(shot.arm).astype(np.float32), (3, 3)), (_CROP_PX, _CROP_PX))
    return cv2.blendLinear(picture, np.full_like(picture, 128), arm, 1 - arm)


def _pose(hand: Hand, points: Floats, pile: Floats) -> Pose:
    knuckles = points[_KNUCKLES].mean(axis=0)
    way, palm = points[_WRIST] - knuckles, (points[_WRIST] + knuckles) / 2
    index, little = points[_KNUCKLES[0]] - points[_WRIST], points[_KNUCKLES[-1]] - points[_WRIST]
    fingers = hand.world[_FINGERS]
    lengths = np.linalg.norm(np.diff(fingers, axis=1), axis=2).sum(axis=1)
    return Pose(
        gap_widths=float(np.linalg.norm(np.linspace(palm, points[_MIDDLE_TIP], 8) - pile, axis=1).min()),
        palm_widths=float(np.linalg.norm(palm - pile)),
        straight=float(np.median(np.linalg.norm(fingers[:, -1] - fingers[:, 0], axis=1) / lengths)),
        left=bool(index[0] * little[1] < index[1] * little[0]),
        clock=clock_of(palm + way / (np.linalg.norm(way) + 1e-9) * SHOULDER_WIDTHS),
    )
