"""What a player's arms look like: the colours of the hand, the wrist and the forearm, which show skin and sleeve.

Colours are measured against the table's, so that a lamp or an exposure, which changes both, changes no look.
Size is no part of a look: a flipping hand is curled and a slapping one flat, and two in a heap have one outline.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.base.arrays import Floats
from referee.vision.closeup.maps import MAP_PX, MAP_PX_PER_WIDTH, Layer
from referee.vision.closeup.shots import Shot, grown

HAND, WRIST, FOREARM = 0, 1, 2
PARTS = 3
LIKE = 2.0  # spreads, within which a colour fits a look
PIXEL_AREA = MAP_PX_PER_WIDTH**-2  # square widths
_WRIST_WIDTHS = 1.5  # from the palm: a long sleeve covers what is nearer, and one that is pushed up only the rest
# This much of the table's brightest channel is added to every level, or noise near black would pass for a colour.
_GREY_SHARE = 0.05
# From the logarithms of blue, green and red to brightness and two hues. Shading changes only the first.
_AXES = np.array([[1 / 3, 1 / 3, 1 / 3], [0, -1, 1], [-1, 0.5, 0.5]], np.float32)
_LEAST_SPREADS = np.array([0.12, 0.035, 0.05], np.float32)  # of one arm from one side of the lamp to the other
_LEAST_AREA = 0.15  # square widths of a part that show its colour


@dataclass(frozen=True, eq=False)
class Patch:
    """One arm in one shot: the colour of each of its pixels, and the part that it belongs to."""

    clock: float
    reach_widths: float  # from its palm to the middle of the close-up
    colours: Floats
    parts: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Look:
    """A row for each part, which is NaN if the part was not seen."""

    colours: Floats
    spreads: Floats

    @classmethod
    def of(cls, patches: Sequence[Patch]) -> "Look | None":
        """None unless a hand shows."""
        if not patches:
            return None
        colours = np.concatenate([patch.colours for patch in patches])
        parts = np.concatenate([patch.parts for patch in patches])
        rows = np.full((2, PARTS, 3), np.nan, np.float32)
        for part in range(PARTS):
            if len(own := colours[parts == part]) * PIXEL_AREA > _LEAST_AREA * len(patches):
                low, middle, high = np.quantile(own, (0.16, 0.5, 0.84), axis=0)
                rows[:, part] = middle, (high - low) / 2
        return None if np.isnan(rows[0, HAND, 0]) else cls(*rows)

    @classmethod
    def usual(cls, looks: Sequence["Look"]) -> "Look":
        """A flip in which another arm got in the way does not move the median."""
        rows = np.array([(look.colours, look.spreads) for look in looks])
        unseen = np.isnan(rows).all(axis=0)
        return cls(*np.where(unseen, np.nan, np.nanmedian(np.where(unseen, 0, rows), axis=0)))

    @classmethod
    def from_numbers(cls, numbers: Sequence[float]) -> "Look | None":
        """None if they are not what `numbers` gave."""
        if len(numbers) != 2 * PARTS * 3:
            return None
        rows = np.array(numbers, np.float32).reshape(2, PARTS, 3)
        return cls(*np.where(rows[1] < 0, np.nan, rows))

    @property
    def numbers(self) -> list[float]:
        """To be stored. A part that was not seen has spreads of -1."""
        return [round(each, 3) for each in np.nan_to_num([self.colours, self.spreads], nan=-1).ravel().tolist()]

    def is_like(self, other: "Look") -> bool:
        """In hand and wrist, where both are known. How much of a forearm shows varies."""
        return not (self.gaps(other.colours)[:FOREARM] > LIKE).any()

    def gaps(self, colours: Floats) -> Floats:
        """How far colours are from each part's, in spreads."""
        return np.asarray(np.linalg.norm((colours - self.colours) / np.hypot(self.spreads, _LEAST_SPREADS), axis=-1))


def patches_of(shot: Shot) -> list[Patch]:
    """An arm's rim is left out, where it blends with the table."""
    if not shot.arms:
        return []
    table = np.array(cv2.mean(shot.table, (~grown(shot.card | shot.arm)).view(np.uint8))[:3], np.float32)
    grey = _GREY_SHARE * table.max() + 1
    picture = cv2.resize(shot.tones, (MAP_PX, MAP_PX), interpolation=cv2.INTER_AREA) ** 2
    inner = grown((shot.maps[Layer.ARM] > 0) & picture.any(axis=2), -1)
    patches = []
    for arm in shot.arms:
        own = arm.mask & inner
        maps = shot.maps[:, own]
        parts = np.where(maps[Layer.HAND] > 0, HAND, WRIST + (np.hypot(*maps[Layer.PALM_X :]) > _WRIST_WIDTHS))
        colours = np.log((picture[own] + grey) / (table + grey)) @ _AXES.T
        patches.append(Patch(arm.clock, float(np.hypot(*arm.palm)), colours, parts))
    return patches
