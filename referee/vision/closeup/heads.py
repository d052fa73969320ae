"""What comes out of the moments network for each sector. Training and play share it."""

from enum import IntEnum

import numpy as np

KINDS = ("card", "slap", "take")
AGES_S = np.arange(8) * 0.08  # how long ago the newest moment of a kind was. One more class says that there was none
DILATIONS = (1, 2, 4, 8, 16)  # each layer looks back this many shots, so the network remembers about a second
WIDTH = 56
LAG_UNIT_S = 0.1


class Head(IntEnum):
    """The first three are the log-odds that this sector's arm did the newest of each kind, given that there is one."""

    CARD = 0
    SLAP = 1  # the first hand
    TAKE = 2
    LEFT = 3  # log-odds that the flipper's hand is a left one
    PLACE_ALONG = 4  # where the card lies, in card widths
    PLACE_ACROSS = 5
    # The rest only help the training. In play, the order network says them better.
    TOUCHED = 6  # log-odds that this sector has a hand in the slap
    LAG = 7  # after the first hand
    SLAP_LEFT = 8


# Then come those that are the same in every sector: the ages of each kind, and the log-odds that there is no pile.
SHARED = len(KINDS) * (len(AGES_S) + 1) + 1
