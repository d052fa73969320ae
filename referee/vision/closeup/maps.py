"""What goes into the arm network and what comes out. Training and play share it."""

from enum import IntEnum

import cv2
import numpy as np

from referee.base.arrays import Floats, Image

SIDE_PX = 112  # fingers are five pixels wide: the least at which one can be seen to cross another
SPAN_WIDTHS = 5.4  # room for a heap of hands and enough of each forearm to see where it comes from
SHOULDER_WIDTHS = 6.0  # how far up the arm from its palm its owner is taken to sit
MAP_PX = SIDE_PX // 2
MAP_PX_PER_WIDTH = MAP_PX / SPAN_WIDTHS
DARKEST_LEVEL = 24.0  # a picture darker than this is not brightened further, or noise would pass for detail


class Layer(IntEnum):
    """The network's output planes. The first six are log-odds."""

    ARM = 0  # a hand, arm, sleeve or head
    CARD = 1
    HAND = 2  # of an arm's pixels: beyond the wrist
    FLAT = 3  # its hand is open and flat
    OVER = 4  # it lies across another hand
    UNDER = 5  # another hand lies across it
    THUMB_X = 6  # the unit vector across the arm to its thumb's side, shorter when in doubt. A network learns this
    THUMB_Y = 7  # quickly, and does not learn "left or right"
    FROM_X = 8  # the unit vector along the arm towards its owner
    FROM_Y = 9
    PALM_X = 10  # the way to the middle of its palm, seen or hidden, in card widths
    PALM_Y = 11


def map_places() -> Floats:
    """Where each pixel of a map lies: (x, y) in card widths from the middle."""
    y, x = (np.mgrid[:MAP_PX, :MAP_PX] - (MAP_PX - 1) / 2) / MAP_PX_PER_WIDTH
    return np.dstack([x, y]).astype(np.float32)


def network_input(picture: Image, table: Image) -> Floats:
    """Six planes: the picture, and how it differs from the table as last seen without arms."""
    level = max(sum(cv2.mean(table)) / 3, DARKEST_LEVEL)
    planes = np.empty((6, *picture.shape[:2]), np.float32)
    planes[:3], planes[3:] = picture.transpose(2, 0, 1), table.transpose(2, 0, 1)
    planes *= 4 / level
    np.sqrt(planes, out=planes)  # which evens out dark and light skin
    np.subtract(planes[:3], planes[3:], out=planes[3:])
    planes[:3] -= 2
    return planes
