"""A shot as the moments network sees it: one sector for each direction from which an arm can come.

Each is described in its own axes, so what is learnt of one seat holds for all. A sector holds shapes and movements,
and no colour or texture, so that there is little of our renderer in it to learn.
"""

from collections.abc import Sequence
from enum import IntEnum

import cv2
import numpy as np

from referee.base.arrays import Floats
from referee.vision.closeup.maps import MAP_PX, SHOULDER_WIDTHS, SPAN_WIDTHS, Layer
from referee.vision.closeup.shots import CHANGE, Shot, change, tones_of


class Cell(IntEnum):
    """What each cell of a sector's strip holds."""

    ARM = 0
    CARD = 1
    HAND = 2
    FLAT = 3
    LEVEL = 4  # over another hand, less under one
    MOVING_ARM = 5
    MOVING_CARD = 6
    NEW_CARD = 7
    FROM_ALONG = 8
    FROM_ACROSS = 9


class Vote(IntEnum):
    """What the pixels of a sector's own arm say of it."""

    AREA = 0
    HAND_AREA = 1
    FLAT = 2
    OVER = 3
    UNDER = 4
    PALM_ALONG = 5
    PALM_ACROSS = 6
    LEFT = 7
    TURN = 8  # from the sector's direction to the arm's
    SPEED = 9
    GROWTH = 10


SECTORS = 24
CLOCKS = np.arange(SECTORS) * 12 / SECTORS
OUTWARD = np.stack([np.sin(CLOCKS * np.pi / 6), -np.cos(CLOCKS * np.pi / 6)], 1).astype(np.float32)
ACROSS = np.stack([-OUTWARD[:, 1], OUTWARD[:, 0]], 1)  # clockwise
AXES = np.stack([OUTWARD, ACROSS], 1)
STRIP = (9, 5)  # cells along a sector and across it
CELLS, VOTES = len(Cell) * STRIP[0] * STRIP[1], 2 * len(Vote)  # votes for the nearest hand, and for the moving one
FEATURES = CELLS + VOTES + 1  # and the time since the last shot. All lie between -1 and 1

_PX = MAP_PX // 2
_CELL_WIDTHS, _NEAR_END_WIDTHS = 0.42, -1.0
_NARROWNESS = 25  # an arm belongs to the sectors within about 11 degrees of it
_REACH_WIDTHS = 3.0
_ALONG, _ASIDE = np.meshgrid(np.arange(STRIP[0]), np.arange(STRIP[1]) - STRIP[1] // 2, indexing="ij")
_SPOTS = np.einsum("c,lx->lcx", _ALONG.ravel() * _CELL_WIDTHS + _NEAR_END_WIDTHS, OUTWARD)
_SPOTS += np.einsum("c,lx->lcx", _ASIDE.ravel() * _CELL_WIDTHS, ACROSS)
_SAMPLES = (_SPOTS * _PX / SPAN_WIDTHS + (_PX - 1) / 2).astype(np.float32)
_PLACES = ((np.mgrid[:_PX, :_PX][::-1] - (_PX - 1) / 2) * SPAN_WIDTHS / _PX).astype(np.float32)


class Coarse:
    """A shot's maps at the size of the sectors' cells. `arm`, `card` and `hand` are chances."""

    def __init__(self, shot: Shot) -> None:
        self.maps = small(shot.maps.reshape(-1, MAP_PX), len(Layer)).reshape(-1, _PX, _PX)
        self.soft = np.tanh(self.maps[: Layer.THUMB_X] / 3)
        self.arm, self.card, self.hand = (1 + np.tanh(self.maps[: Layer.FLAT] / 2)) / 2
        # What follows has a column for each pixel that is `seen`.
        self.seen = self.arm > 0.2
        way = self.maps[Layer.FROM_X : Layer.PALM_X, self.seen]
        self.palm, sureness = self.maps[Layer.PALM_X :, self.seen] + _PLACES[:, self.seen], np.hypot(*way) + 1e-3
        self.shoulder = self.palm + way / sureness * SHOULDER_WIDTHS
        self.shoulder /= np.hypot(*self.shoulder) + 1e-3
        weight = self.arm[self.seen] * sureness * (0.3 + self.hand[self.seen])
        self.own = np.exp(_NARROWNESS * (OUTWARD @ self.shoulder - 1)) * weight  # how much it counts in each sector
        self.near = 1 / (1 + (self.palm**2).sum(0) / 4) ** 2  # its hand is at the pile


def sectors_of(shot: Shot, before: Floats | None, since_s: float) -> Floats:
    """`SECTORS` rows of `FEATURES`. `before` is what this gave for the shot `since_s` ago."""
    coarse = Coarse(shot)
    arm, card, hand, soft = coarse.arm, coarse.card, coarse.hand, coarse.soft
    moving, new = (
        small(np.minimum(amount / (2 * CHANGE), 1) ** 2)
        for amount in (shot.motion, change(shot.tones, tones_of(shot.table)))
    )
    level = (soft[Layer.OVER] - soft[Layer.UNDER]) / 2
    planes = [arm, card, arm * hand, arm * hand * soft[Layer.FLAT], arm * level]
    planes += [arm * moving, card * moving, card * new, *(arm * coarse.maps[Layer.FROM_X : Layer.PALM_X])]
    votes = _votes(coarse, moving)
    if before is not None:
        old = before[:, CELLS:-1].reshape(votes.shape)
        both = np.minimum(4 * np.minimum(votes[..., Vote.AREA], old[..., Vote.AREA]), 1) / since_s
        votes[..., Vote.SPEED] = np.tanh((votes - old)[..., Vote.PALM_ALONG] * both / 4)
        votes[..., Vote.GROWTH] = np.tanh((votes - old)[..., Vote.HAND_AREA] * both / 2)
    gap = np.full((SECTORS, 1), since_s * 10 - 0.5, np.float32)
    return np.hstack([cells_of(planes), votes.reshape(SECTORS, -1), gap]).clip(-1, 1)


def sector_chances(odds: Floats) -> Floats:
    """From each sector's log-odds against the others."""
    shares = np.exp(odds - odds.max())
    return np.asarray(shares / shares.sum())


def likeliest_clock(chances: Floats) -> float:
    """Where an arm comes from that has this chance of being in each sector."""
    best = CLOCKS[chances.argmax()]
    offsets = (CLOCKS - best + 6) % 12 - 6
    return float(best + np.average(offsets, weights=chances * (np.abs(offsets) < 1.1))) % 12


def cells_of(planes: Sequence[Floats]) -> Floats:
    """Each sector's strip of each coarse plane. The last two are x and y, and become along and across."""
    cells = np.stack([cv2.remap(plane, _SAMPLES, None, cv2.INTER_LINEAR) for plane in planes], 1)  # type: ignore[call-overload, unused-ignore]
    cells[:, -2:] = AXES @ cells[:, -2:]
    return cells.reshape(SECTORS, -1)


def small(picture: Floats, planes: int = 1) -> Floats:
    """At the size of `Coarse`. Several planes are given one above another."""
    return cv2.resize(picture, (_PX, _PX * planes), interpolation=cv2.INTER_AREA)


def _votes(coarse: Coarse, moving: Floats) -> Floats:
    values, soft, hand = coarse.maps[:, coarse.seen], coarse.soft[:, coarse.seen], coarse.hand[coarse.seen]
    way, thumb = values[Layer.FROM_X : Layer.PALM_X], values[Layer.THUMB_X : Layer.FROM_X]
    left = thumb[0] * way[1] - thumb[1] * way[0]
    said = np.vstack([np.ones_like(hand), hand, soft[Layer.FLAT : Layer.THUMB_X], coarse.palm, left, coarse.shoulder]).T
    votes = np.zeros((SECTORS, 2, len(Vote)), np.float32)
    for index, weight in enumerate((coarse.near, moving[coarse.seen])):
        sums = (coarse.own * weight) @ said
        means = sums / (sums[:, :1] + 1)
        palms, shoulders = means[:, 5:7] / _REACH_WIDTHS, means[:, 8:]
        placed = [(palms * OUTWARD).sum(1), (palms * ACROSS).sum(1), means[:, 7], 3 * (shoulders * ACROSS).sum(1)]
        votes[:, index, : Vote.SPEED] = np.column_stack([np.sqrt(sums[:, :2] / 150), means[:, 2:5], *placed])
    return votes
