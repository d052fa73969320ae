"""Everything on the table, at every moment of a clip."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from referee.base.arrays import Floats
from referee.rules.labels import BACK
from referee.training.sim.plan.people import Hand, Person
from referee.training.sim.plan.track import Track, towards

CARD_THICKNESS_M = 0.0004
HAND_THICKNESS_M = 0.022
HELD_STACK_HEIGHT_M = 0.06
# A card's pose is its centre and three angles. With the last two at zero it lies face up.
YAW, PITCH, TURN = 3, 4, 5
_STACK_CARDS_DRAWN = 3


@dataclass(eq=False)
class Piece:
    """A card, for as long as it is out of a stack."""

    label: str
    track: Track
    from_t: float
    until_t: float = np.inf


@dataclass(frozen=True, eq=False)
class Act:
    """A `card`, a `touch` or a `take`, and the hand that did it. `since_t` is the first touch of a touch's slap."""

    kind: str
    t: float
    hand: Hand
    place: Floats
    since_t: float = 0.0


class Stack:
    """Face-down cards, the top one first. Where the deck is rigged, only their number matters."""

    def __init__(self, rng: Generator, spot: Floats, height_m: float, yaw: float) -> None:
        self.labels: deque[str] = deque()
        self.track = Track(np.array([*spot, height_m, yaw, 0, np.pi]))
        self._count = Track(np.zeros(1))
        self._untidiness = rng.normal(0, 1, (_STACK_CARDS_DRAWN, 6)) * (0.002, 0.002, 0, 0.06, 0, 0)
        self._untidiness[0] = 0

    def recount(self, t: float) -> None:
        self._count.jump(t, np.array([len(self.labels)]))

    def top(self, t: float) -> Floats:
        pose = self.track.at(t).copy()
        pose[2] += (len(self.labels) + 1) * CARD_THICKNESS_M
        return pose

    def poses(self, t: float, counted_t: float) -> Floats:
        """A few cards that stand for all."""
        count = int(self._count.at(counted_t)[0])
        poses = self.track.at(t) + self._untidiness[:count]
        poses[:, 2] += (count - np.arange(len(poses)) * (count - 1) / max(len(poses) - 1, 1)) * CARD_THICKNESS_M
        return np.asarray(poses)


class Player:
    """`main` flips. The `other` hand rests, or holds the stack."""

    def __init__(
        self, rng: Generator, person: Person, room: float, holds_stack: bool, out_m: float, sideways: float
    ) -> None:
        """`room` is the angle to the nearest neighbour, and `out_m` how far the stack is from the pile."""
        self.person, self.name = person, person.name
        self.sideways = sideways  # the odds that a card is turned over its long edge
        self.picked_t = 0.0  # when a card last left the stack
        side = -1 if person.left_handed else 1
        out_m += 0.03 if room < 0.9 else 0
        self.grip = str(rng.choice(["pinch", "relaxed"], p=(0.7, 0.3)))
        self.grip_widths = rng.uniform(-0.05, 0.42)  # from the middle of a card to the finger tips that hold it
        apart_m = min(rng.uniform(0.1, 0.14), 0.13 * room)
        spot = person.place(out_m, -side * rng.uniform(0, 0.03))
        self.stack = Stack(rng, spot, HELD_STACK_HEIGHT_M * holds_stack, person.facing + rng.normal(0, 0.2))
        self.main = Hand(rng, person, side < 0, person.place(out_m + rng.uniform(0.04, 0.09), side * apart_m))
        self.other = Hand(rng, person, side > 0, person.place(out_m + rng.uniform(0.07, 0.15), -side * apart_m))
        if holds_stack:
            cupped = self.other.pose(spot, HELD_STACK_HEIGHT_M - 0.03, "grab", roll=2.75, spread=0.1)
            cupped[:2] -= towards(cupped[3]) * 0.022
            self.other.track, self.other.holds_stack = Track(cupped), True


@dataclass(eq=False)
class Scene:
    """`t` is when the last thing that was planned is over. `marks` are truth lines that are not observations."""

    rng: Generator
    players: dict[str, Player]
    card_width_m: float
    t: float = 0.0
    pieces: list[Piece] = field(default_factory=list)
    pile: list[Piece] = field(default_factory=list)
    spare: list[Stack] = field(default_factory=list)  # stacks that are nobody's, such as the one being dealt
    marks: list[dict[str, Any]] = field(default_factory=list)
    acts: list[Act] = field(default_factory=list)

    @property
    def hands(self) -> list[Hand]:
        return [hand for player in self.players.values() for hand in (player.main, player.other)]

    @property
    def pile_spot(self) -> Floats:
        """Where people aim: the middle of the last few cards, drawn back towards the middle of the table."""
        if not self.pile:
            return np.zeros(2)
        return np.asarray(np.median([piece.track.last[:2] for piece in self.pile[-5:]], axis=0) * 0.8)

    @property
    def pile_height_m(self) -> float:
        return (len(self.pile) + 1) * CARD_THICKNESS_M

    def add(self, label: str, t: float, pose: Floats) -> Piece:
        self.pieces.append(Piece(label, Track(pose), t))
        return self.pieces[-1]

    def lay_at_start(self, label: str) -> None:
        pose = np.array([*self.rng.normal(0, 0.004, 2), self.pile_height_m, self.rng.uniform(0, 7), 0, 0])
        self.pile.append(self.add(label, -1, pose))

    def mark(self, t: float, kind: str, player: Player | None = None, **more: object) -> None:
        self.marks.append({"t": round(float(t), 3), "type": kind, "player": player.name if player else None} | more)

    def cards(self, opens_t: float, closes_t: float) -> Iterator[tuple[str, Floats, Floats]]:
        """Every card's label, and its poses as the shutter opens and closes."""
        for piece in self.pieces:
            if piece.from_t <= opens_t < piece.until_t:
                yield piece.label, piece.track.at(opens_t), piece.track.at(closes_t)
        for stack in (*(player.stack for player in self.players.values()), *self.spare):
            for first, last in zip(stack.poses(opens_t, opens_t), stack.poses(closes_t, opens_t), strict=True):
                yield BACK, first, last
