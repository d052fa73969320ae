"""An arm network that is out of its element at given moments, so that only MediaPipe can tell."""

from collections.abc import Iterable

import numpy as np

from referee.base.arrays import Floats, Image
from referee.vision.closeup.maps import Layer
from referee.vision.closeup.shots import ArmNetwork

_BEFORE_S, _AFTER_S = 0.3, 0.5  # the moment
_SKIN_ODDS = 4.0


class LostArms(ArmNetwork):
    """At every other moment it sees no arm, and at the rest it takes the table for one. Set `t` before each frame."""

    def __init__(self, times: Iterable[float]) -> None:
        super().__init__()
        self.t = 0.0
        self._times = list(times)
        self._unmoved: Image | None = None

    def maps(self, picture: Image, table: Image) -> Floats:
        number = next((n for n, t in enumerate(self._times) if -_BEFORE_S < self.t - t < _AFTER_S), None)
        if number is None or self._unmoved is None:
            self._unmoved = table
            return super().maps(picture, table)
        maps = super().maps(self._unmoved, self._unmoved).copy()
        if number % 2:
            maps[Layer.ARM] = np.where(maps[Layer.CARD] > 0, -_SKIN_ODDS, _SKIN_ODDS)
        return maps
