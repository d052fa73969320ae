"""The players: how they look, where they sit, and how their arms reach."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from referee.base.arrays import Floats
from referee.training.common import paint
from referee.training.common.hand_mesh import HandMesh
from referee.training.common.hand_pose import Build, posture, random_build
from referee.training.sim.plan.track import Track, heading_of, towards, wrapped

NAMES = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo")
# The back of a hand under a white lamp, in BGR.
SKINS = {
    "very light": (178, 196, 236),
    "light": (146, 174, 224),
    "medium": (112, 150, 202),
    "tan": (80, 118, 170),
    "brown": (54, 82, 126),
    "dark": (38, 52, 80),
}
SLEEVES = ("short", "pushed up", "long")
# Lengths at size 1, a grown-up's. A six-year-old is about 0.7.
FOREARM_M, UPPER_ARM_M = 0.25, 0.3
SMALL_SIZE = 0.76
_PALM_TO_WRIST_M = 0.055
_PALM_TO_TIPS_M = {"pinch": 0.088, "relaxed": 0.1, "flat": 0.1, "point": 0.112, "grab": 0.04}

# A hand's pose is one vector: the palm's place, how high its lowest point is, three angles, and then the posture.
HEIGHT, HEADING, DIP, ROLL, POSTURE = 2, 3, 4, 5, 6


@dataclass(eq=False)
class Person:
    """`bearing` is the seat's heading from the pile. `lean` moves the head and shoulders.

    With `elbows` near 1 they sit close, `aside_m` off their seat, and hold their elbows out.
    """

    name: str
    clock: float
    bearing: float
    size: float
    skin: str
    sleeve: str
    left_handed: bool
    skin_colour: Floats
    shirt_colour: Floats
    hair_colour: Floats
    stripes: float
    build: Build
    lean: Track
    elbows: float = 0.0
    aside_m: float = 0.0
    hand: HandMesh | None = None  # the WebXR hand, which planning need not load

    @property
    def facing(self) -> float:
        return self.bearing + np.pi

    @cached_property
    def right(self) -> Floats:
        return np.array([*towards(self.facing + np.pi / 2), 0])

    @cached_property
    def chest(self) -> Floats:
        """Midway between the shoulders, sitting upright."""
        return np.array(
            [*self.place(0.34 + 0.2 * self.size - 0.06 * self.elbows, self.aside_m), 0.3 * self.size - 0.04]
        )

    def place(self, out_m: float, right_m: float) -> Floats:
        """A spot that far from the middle of the table towards this seat, and that far to the player's right."""
        return towards(self.bearing) * out_m + towards(self.facing + np.pi / 2) * right_m

    def arm(self, left: bool, wrist: Floats, lean: Floats) -> tuple[Floats, Floats]:
        """The elbow and the shoulder. The shoulder comes forward when the arm alone is too short."""
        outward = -self.right if left else self.right
        shoulder = self.chest + lean + outward * 0.17 * self.size
        lower, upper = FOREARM_M * self.size, UPPER_ARM_M * self.size
        span = math.dist(shoulder, wrist)
        along = (shoulder - wrist) / span
        span = min(max(span, 0.3 * upper), (0.97 - 0.15 * self.elbows) * (lower + upper))
        reach = (lower**2 - upper**2 + span**2) / (2 * span)
        aside = outward * (0.55 + 2.5 * self.elbows) - (0, 0, 1)
        aside -= along * (aside @ along)
        elbow = wrist + along * reach + aside * (math.sqrt(max(lower**2 - reach**2, 0)) / math.hypot(*aside))
        elbow[2] = max(elbow[2], 0.035)
        return elbow, wrist + along * span


def random_person(
    rng: Generator, name: str, clock: float, skin: str, size: float, sleeve: str, elbows: float
) -> Person:
    return Person(
        name=name,
        clock=clock,
        bearing=float(np.radians(clock * 30 + rng.uniform(-6, 6))),
        size=size,
        skin=skin,
        sleeve=sleeve,
        left_handed=rng.random() < 0.25,
        skin_colour=np.array(SKINS[skin]) * rng.uniform(0.94, 1.04) * rng.uniform(0.97, 1.03, 3),
        shirt_colour=np.array(paint.colour(rng, (0, 0.9), (0.15, 0.95))),
        hair_colour=np.array(paint.colour(rng, (0.3, 0.7), (0.08, 0.6), (0.04, 0.11))),
        stripes=float(rng.choice([0, 0, 0.25, 0.55])),
        build=random_build(rng, child=size < 0.9, left=False),
        lean=Track(np.zeros(3)),
        elbows=elbows,
        aside_m=rng.uniform(-0.07, 0.07) * elbows,
    )


class Hand:
    """`free_t` is when it has finished whatever may not be interrupted."""

    def __init__(self, rng: Generator, person: Person, left: bool, home: Floats) -> None:
        self.person, self.left, self.home = person, left, home
        self.side = -1 if left else 1
        self.free_t = 0.0
        self.holds_stack = False
        self.ready_m: float | None = None  # how high it waits, if it waits by the pile
        self._rng = rng
        self.track = Track(self.resting())

    def heading_at(self, spot: Floats) -> float:
        """The way that the fingers point when the palm is at `spot` and the wrist is at ease."""
        person = self.person
        wrist = np.array([*(spot - towards(person.facing) * _PALM_TO_WRIST_M * person.size), 0.04])
        elbow, _ = person.arm(self.left, wrist, np.zeros(3))
        return person.facing + 0.85 * wrapped(heading_of(wrist - elbow) - person.facing)

    def pose(self, palm: Floats, height_m: float, shape: str, roll: float = 0.0, spread: float | None = None) -> Floats:
        """`roll` lifts the thumb's side."""
        heading = self.heading_at(palm) + self._rng.normal(0, 0.09)
        dip = {"pinch": -0.12, "point": 0.2}.get(shape, 0.0)
        return np.array([*palm, height_m, heading, dip, roll, *posture(shape, self._rng, spread).ravel()])

    def touching(self, spot: Floats, height_m: float, shape: str, short_m: float = 0.0, roll: float = 0.0) -> Floats:
        """The pose that has the finger tips `short_m` before `spot`."""
        reach_m = _PALM_TO_TIPS_M[shape] * self.person.size + short_m
        pose = self.pose(spot - towards(self.heading_at(spot)) * reach_m, height_m, shape, roll)
        thumbward = towards(pose[HEADING] - self.side * np.pi / 2) * (0 if shape == "grab" else 0.014)
        pose[:2] = spot - towards(pose[HEADING]) * reach_m - thumbward
        return pose

    def wait_by_pile(self) -> None:
        rng, size = self._rng, self.person.size
        self.home = self.person.place(0.1 * size + rng.uniform(0.045, 0.11), self.side * rng.uniform(0.01, 0.07))
        self.ready_m = rng.uniform(0, 0.06) * (rng.random() < 0.6)
        self.track = Track(self.resting())

    def resting(self) -> Floats:
        if self.ready_m is not None:
            return self.pose(self.home + self._rng.normal(0, 0.006, 2), self.ready_m, "flat")
        shape = str(self._rng.choice(["relaxed", "flat", "fist"], p=(0.62, 0.28, 0.1)))
        return self.pose(self.home + self._rng.normal(0, 0.009, 2), 0.0, shape, self._rng.uniform(0, 0.25))

    def go_home(self, t: float, seconds: float | None = None, lift_m: float = 0.03) -> float:
        self.free_t = t
        return self.track.move(t, seconds or self._rng.uniform(0.32, 0.5), self.resting(), lift_m)
