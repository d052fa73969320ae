"""Colours in which a change of light is only a shift, so that an edge is as clear in shade as in sunlight."""

import numpy as np

from referee.base.arrays import Floats, Image

BLACK_LIFT = 30  # grey levels, added so that noise in dark ink stays small


def log_colour(image: Image) -> Floats:
    return np.asarray(np.log(image.astype(np.float32) + BLACK_LIFT))
