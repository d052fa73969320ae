"""A second opinion on a slap from MediaPipe, which has learnt from real hands alone."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Mask
from referee.rules.seats import clock_gap_hours
from referee.vision.closeup.arms import clock_of
from referee.vision.closeup.maps import MAP_PX, MAP_PX_PER_WIDTH, SHOULDER_WIDTHS, Layer
from referee.vision.closeup.shots import Shot, Shots, differs, grown, tones_of
from referee.vision.slap.hand_finder import Hand, HandFinder

ON_PILE_WIDTHS = 0.7
SAME_HAND_HOURS = 0.9
# From the touch: the lunge, the first hand when it is sharp and has not yet rebounded, and the heap.
_BEFORE_S, _DOWN_S, _AFTER_S = -0.12, 0.07, 0.18
_CLEAR_S = 0.45  # this long before it, no hand has set out
_LEAST_CONFIDENCE = 0.25  # MediaPipe's usual 0.5 is for pictures in which anything might be
_CROP_PX, _MIDDLE, _EVEN_LEVEL = 256, slice(96, 160, 4), 0.55
_WRIST, _KNUCKLES, _MIDDLE_TIP = 0, [5, 9, 13, 17], 12
_FINGERS = np.arange(5, 21).reshape(4, 4)


@dataclass(frozen=True)
class Pose:
    """A hand that shows whole. Places are in card widths from the pile."""

    gap_widths: float  # to the line between its palm and its finger tips
    palm: tuple[float, float]
    straight: float  # from knuckle to tip over the finger's length, for the middle two of four fingers: 1 when flat
    left: bool  # if the back of the hand is up
    clock: float  # where it comes from
    masked: float = 1.0  # the share of its points at which the arm network sees a hand from that side

    @property
    def is_on_pile(self) -> bool:
        return self.gap_widths < ON_PILE_WIDTHS


@dataclass(frozen=True)
class Followed:
    """The hands before, at and after a touch, each nearest to the pile first."""

    before: tuple[Pose, ...] = ()
    at: tuple[Pose, ...] = ()
    after: tuple[Pose, ...] = ()

    @property
    def down(self) -> list[Pose]:
        return [pose for pose in self.at if pose.is_on_pile]

    @property
    def on_pile(self) -> list[Pose]:
        """At the touch, and then in the heap."""
        return [pose for pose in (*self.at, *self.after) if pose.is_on_pile]

    @property
    def trust(self) -> float:
        """How far the networks can be believed, from 0 to 1. They know only what the arm network shows them."""
        masked = [pose.masked for pose in self.on_pile]
        return float(np.interp(max(masked), (0.15, 0.55), (0, 1))) if masked else 1.0

    @staticmethod
    def moved_widths(pose: Pose, others: tuple[Pose, ...]) -> float | None:
        """How far from there the same hand is in another picture, if it shows in it."""
        same = (other for other in others if clock_gap_hours(other.clock, pose.clock) < 1.5 * SAME_HAND_HOURS)
        return min((float(np.hypot(*np.subtract(other.palm, pose.palm))) for other in same), default=None)


class Landmarks:
    def __init__(self) -> None:
        self._finder = HandFinder(max_hands=2, min_confidence=_LEAST_CONFIDENCE)
        self._poses = WeakKeyDictionary[Shot, tuple[Pose, ...]]()

    def follow(self, shots: Shots, t: float, pile: Floats) -> Followed:
        """As far as the shots go, and back to the lunge if the networks are in doubt.

        Each shot is looked at once, so an early call saves time at the verdict.
        """

        def poses(after_s: float) -> tuple[Pose, ...]:
            if shots.now < t + after_s:
                return ()
            if (shot := shots.nearest(t + after_s)) not in self._poses:
                self._poses[shot] = self._find(shot, what_came(shots, t, shot), pile)
            return self._poses[shot]

        hands = Followed(at=poses(_DOWN_S), after=poses(_AFTER_S))
        return replace(hands, before=poses(_BEFORE_S)) if hands.down and hands.trust < 1 else hands

    def close(self) -> None:
        self._finder.close()

    def _find(self, shot: Shot, came: Mask, pile: Floats) -> tuple[Pose, ...]:
        poses = (_pose(hand, shot, pile) for hand in self._finder.find(_cut_out(shot, came)))
        return tuple(sorted(poses, key=lambda pose: pose.gap_widths))


def what_came(shots: Shots, t: float, shot: Shot) -> Mask:
    """The pixels of `shot` that differ from the table as it lay before a slap at `t`."""
    return differs(shot.tones, tones_of(shots.nearest(t - _CLEAR_S).table))


def _cut_out(shot: Shot, came: Mask) -> Image:
    """On plain grey, and with the middle at an even brightness: MediaPipe misses dark hands, and any on checks."""
    picture = shot.lens.cut(shot.frame, _CROP_PX)
    new = grown(grown(came, 4), -3)
    cover = cv2.resize(cv2.blur(new.astype(np.float32), (3, 3)), (_CROP_PX, _CROP_PX))
    picture = cv2.blendLinear(picture, np.full_like(picture, 128), cover, 1 - cover)
    middle = max(float(np.median(picture[_MIDDLE, _MIDDLE])), 8) / 255
    gamma = np.clip(np.log(_EVEN_LEVEL) / np.log(min(middle, 0.99)), 0.4, 1.2)
    return cv2.LUT(picture, (255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8))


def _pose(hand: Hand, shot: Shot, pile: Floats) -> Pose:
    points = shot.lens.to_widths(shot.lens.from_cut(hand.points, _CROP_PX))
    knuckles = points[_KNUCKLES].mean(axis=0)
    way, palm = points[_WRIST] - knuckles, (points[_WRIST] + knuckles) / 2
    way /= np.linalg.norm(way) + 1e-9
    index, little = points[_KNUCKLES[0]] - points[_WRIST], points[_KNUCKLES[-1]] - points[_WRIST]
    fingers = hand.world[_FINGERS]
    lengths = np.linalg.norm(np.diff(fingers, axis=1), axis=2).sum(axis=1)
    x, y = np.clip(points * MAP_PX_PER_WIDTH + MAP_PX / 2, 0, MAP_PX - 1).astype(int).T
    mapped = shot.maps[:, y, x]
    return Pose(
        gap_widths=float(np.linalg.norm(np.linspace(palm, points[_MIDDLE_TIP], 8) - pile, axis=1).min()),
        palm=tuple((palm - pile).tolist()),
        straight=float(np.median(np.linalg.norm(fingers[:, -1] - fingers[:, 0], axis=1) / lengths)),
        left=bool(index[0] * little[1] < index[1] * little[0]),
        clock=clock_of(palm + way * SHOULDER_WIDTHS),
        masked=float(np.mean((mapped[Layer.ARM] > 0) & (way @ mapped[Layer.FROM_X : Layer.PALM_X] > 0.5))),
    )
