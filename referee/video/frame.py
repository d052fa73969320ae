"""One picture and its time: all that vision knows of a file or a camera."""

import math
from dataclasses import dataclass

from referee.base.arrays import Image


@dataclass(frozen=True, eq=False)
class Frame:
    """An upright picture, `t` seconds after the first one. Readers never write to `image`.

    If it builds on data that was lost, and so may be smeared, `since_loss_s` is how long ago that was.
    """

    t: float
    image: Image
    since_loss_s: float = math.inf

    @property
    def is_smeared(self) -> bool:
        return self.since_loss_s < math.inf
