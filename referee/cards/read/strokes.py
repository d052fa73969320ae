"""The closest look: where two aligned pictures of a card both show print, and it is not the same print."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Mask, Points
from referee.cards.find.outline import filled, moved, placement, resample
from referee.cards.read.patch import FINE_PX, Patch

STROKE_PX = 80  # pixels a card width: a digit an eighth of a card high is ten
_RIM_PX = 5  # what lies beyond the card's edge reaches this far in through the filters
_GROUND_PX = 2.0  # the deviation of the blur that is taken away to leave the strokes
_WINDOW_PX = 2.8  # the deviation of the window in which strokes are compared
_BLURS_PX = (0, 0.6, 0.9, 1.25, 1.7, 2.3)  # the sharper picture is blurred by whichever makes the two most alike
_FAINT = 0.5  # of a card's mean stroke energy: fainter print than this counts for little
_BOLD = 1.6  # times that mean: a digit has more, and a fingertip or a strip of the card beneath up to 1.3
_NOISE = 2.0  # the stroke energy of blank paper, in squared levels
_BEND_CELL_PX = 16  # cards curl and lenses bulge, so pictures may slide apart, but only smoothly over this distance
_MOST_BEND_PX = 1.5  # in one step
_BEND_BLURS_PX = (1.6, 1)  # a rough step, then an exact one
# A crease or a rolling shutter moves one drawing further. It is still the same drawing if, once moved, it matches well.
_SLIP_WINDOW_PX, _SLIPS_PX, _SLIP_LIKENESS = 9, (1.4, 5), 0.8
_WORTH_EXCUSING, _MOST_SLIPS = 0.28, 5


@dataclass(frozen=True, eq=False)
class Clash:
    """`amount` is 0 where strokes agree or either picture has none, and near 1 where they are unrelated."""

    amount: Floats
    seen: Floats
    hidden: Mask  # the card, under an arm or outside the picture
    usual: float  # the amount over the card's print as a whole: what the two cameras' differences account for
    bold: Mask  # where both pictures have much stronger print than most of the card
    to_patch: Floats


class Strokes:
    """A card's picture, at every blur. `to_image` maps card widths into `image`."""

    def __init__(self, image: Image, to_image: Floats, outline: Points) -> None:
        low, high = outline.min(0), outline.max(0)
        self._to_card = placement(tuple(low), 1 / STROKE_PX)
        across, down = np.ceil((high - low) * STROKE_PX).astype(int) + 1
        self._size = int(across), int(down)
        inside = filled(moved(outline, np.linalg.inv(self._to_card)), down, across)
        self._inside = _shrunk(inside, _RIM_PX)
        sharp = _strokes(resample(image, to_image @ self._to_card, self._size))
        self._blurred = np.array([_blur(sharp, blur) for blur in _BLURS_PX])
        self._energies = np.array([_dot(blurred, blurred).ravel() for blurred in self._blurred])
        grey = cv2.cvtColor(self._blurred[1], cv2.COLOR_BGR2GRAY)
        self._to_unbend = [_blur(grey, blur_px) for blur_px in _BEND_BLURS_PX]

    def clash(self, patch: Patch, pose: Floats) -> Clash:
        """With the card that `pose` places in `patch`."""
        to_patch = pose @ self._to_card
        seen = cv2.extractChannel(patch.level(FINE_PX), 3)
        seen = cv2.warpPerspective(seen, patch.to_level(FINE_PX) @ to_patch, self._size, flags=cv2.WARP_INVERSE_MAP)
        weight = (self._inside & _shrunk(seen > 0.95, 2)).astype(np.float32)
        observed = _strokes(resample(patch.image, patch.to_image @ to_patch, self._size))
        for blur_px, grey in zip(_BEND_BLURS_PX, self._to_unbend, strict=True):
            observed = _unbent(observed, grey, weight, blur_px)
        observed, expected = self._equally_sharp(observed, weight)
        products = [_dot(observed, observed), _dot(expected, expected), _dot(observed, expected), weight]
        ours, theirs, shared, support = cv2.split(_blur(cv2.merge(products), _WINDOW_PX))
        both = np.sqrt(np.maximum(ours * theirs, 0))
        faint = _FAINT * float(both.sum() / (weight.sum() + 1)) + _NOISE
        amount = (both - shared) / (both + faint) * np.minimum(support / 0.8, 1) * weight
        _excuse_slips(amount, observed, expected)
        usual = float(amount.sum() / ((both / (both + faint) * weight).sum() + 1))
        bold = np.minimum(ours, theirs) > _BOLD / _FAINT * faint
        return Clash(amount, weight, self._inside & (weight == 0), usual, bold, to_patch)

    def _equally_sharp(self, observed: Floats, weight: Floats) -> tuple[Floats, Floats]:
        energies, weight = self._energies @ weight.ravel(), cv2.merge([weight] * 3)
        ours = observed * weight
        best = np.argmax(self._blurred.reshape(len(_BLURS_PX), -1) @ ours.ravel() / np.sqrt(energies + 1e-6))
        theirs = self._blurred[best] * weight
        if best == 0:
            ours = max((_blur(observed, blur) * weight for blur in _BLURS_PX), key=lambda ours: _likeness(ours, theirs))
        return ours, theirs


def _excuse_slips(amount: Floats, observed: Floats, expected: Floats) -> None:
    """Clears the worst clashes, for as long as each is the same print a little to one side."""
    radius, reach = _SLIP_WINDOW_PX, int(_SLIPS_PX[1])
    for _ in range(_MOST_SLIPS):
        _, worst, _, (x, y) = cv2.minMaxLoc(amount)
        if worst < _WORTH_EXCUSING:
            return
        window, around = (
            cv2.merge([cv2.getRectSubPix(colour, (2 * px + 1,) * 2, (x, y)) for colour in cv2.split(picture)])
            for picture, px in ((expected, radius), (observed, radius + reach))
        )
        _, likeness, _, (across, down) = cv2.minMaxLoc(cv2.matchTemplate(around, window, cv2.TM_CCORR_NORMED))
        if likeness < _SLIP_LIKENESS or np.hypot(across - reach, down - reach) < _SLIPS_PX[0]:
            return
        cv2.circle(amount, (x, y), radius, (0,), -1)


def _strokes(picture: Image) -> Floats:
    soft = _blur(picture.astype(np.float32), 0.6)
    return np.asarray(soft - _blur(soft, _GROUND_PX))


def _blur(picture: Floats, deviation_px: float) -> Floats:
    side = 2 * int(2.5 * deviation_px + 0.5) + 1
    return cv2.GaussianBlur(picture, (side, side), deviation_px) if deviation_px else picture


def _dot(first: Floats, second: Floats) -> Floats:
    return cv2.transform(first * second, np.full((1, 3), 1 / 3, np.float32))


def _likeness(first: Floats, second: Floats) -> float:
    return float(np.vdot(first, second) / np.sqrt(np.vdot(first, first) * np.vdot(second, second) + 1))


def _shrunk(mask: Mask, px: int) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * px + 1,) * 2)
    return cv2.erode(mask.view(np.uint8), disc, borderValue=0).view(bool)


@cache
def _pooling(length: int, cells: int) -> Floats:
    """Averages one axis into cells and blurs those, as a matrix."""
    means = cv2.resize(np.eye(length, dtype=np.float32), (length, cells), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(means, (1, 9), sigmaX=0, sigmaY=1.5)


def _unbent(observed: Floats, expected: Floats, weight: Floats, blur_px: float) -> Floats:
    """One step of Lucas and Kanade's flow, in windows much larger than a digit. `expected` is grey and blurred."""
    greys = _blur(cv2.cvtColor(observed, cv2.COLOR_BGR2GRAY), blur_px), expected
    ours, theirs = (grey / math.sqrt(cv2.norm(grey * weight, cv2.NORM_L2SQR) / grey.size + 0.1) for grey in greys)
    across, down = (cv2.Sobel(ours + theirs, -1, *axis, ksize=1, scale=0.25) * weight for axis in ((1, 0), (0, 1)))
    height, width = weight.shape
    cells = max(2, 2 * width // _BEND_CELL_PX), max(2, 2 * height // _BEND_CELL_PX)
    error = theirs - ours
    terms = np.array([across * across, across * down, down * down, across * error, down * error])
    xx, xy, yy, xe, ye = _pooling(height, cells[1]) @ terms @ _pooling(width, cells[0]).T
    xx, yy = xx + 0.01, yy + 0.01
    flow = np.dstack([yy * xe - xy * ye, xx * ye - xy * xe]) / (xx * yy - xy * xy)[..., None]
    flow = cv2.resize(np.clip(flow, -_MOST_BEND_PX, _MOST_BEND_PX), (width, height))
    flow[..., 0] += np.arange(width, dtype=np.float32)
    flow[..., 1] += np.arange(height, dtype=np.float32)[:, None]
    return cv2.remap(observed, flow, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
