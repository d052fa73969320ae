"""Small copies of a picture, which are all that a clean one costs."""

import cv2
import numpy as np

from referee.base.arrays import Floats, Image

_SAMPLES_ACROSS = 128  # an arm is then ten samples wide
_THUMB_PX = 320
_LOGS = np.log(np.arange(256, dtype=np.float32) + 2)  # lifted, or noise in the black would be the greatest change


def sampled(image: Image) -> Image:
    """Single pixels on a grid. A smoothed copy would have to read the whole picture."""
    step = max(max(image.shape[:2]) // _SAMPLES_ACROSS, 1)
    size = [max(side // step, 1) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_NEAREST)


def log_levels(image: Image) -> Floats:
    """In which a change of light is a sum."""
    return cv2.LUT(image, _LOGS)


def median(values: Floats, axis: int = -1) -> Floats:
    """Several times as quick as NumPy's own on short rows."""
    return np.asarray(np.take(np.sort(values, axis), values.shape[axis] // 2, axis))


def thumbnail(image: Image) -> tuple[Image, float]:
    """In grey, with its scale."""
    scale = _THUMB_PX / max(image.shape[:2])
    size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
    grey = cv2.cvtColor(image[:: max(int(0.5 / scale), 1)], cv2.COLOR_BGR2GRAY)
    return cv2.resize(cv2.resize(grey, [2 * side for side in size]), size, interpolation=cv2.INTER_AREA), scale


def detail_of(grey: Image) -> Image:
    """Each pixel against its surroundings, which no lamp, shadow or change of exposure alters."""
    lifted = cv2.add(grey, 10)  # type: ignore[call-overload, unused-ignore]
    return cv2.divide(lifted, cv2.blur(lifted, (15, 15)), scale=128)


def edges_of(picture: Floats, cell_px: int) -> tuple[Floats, Floats, Floats]:
    """The x, y and slope of each cell's steepest place across, and then of each cell's steepest place down."""
    rows, columns = ((side - 2) // cell_px for side in picture.shape)
    slopes = np.stack([picture[1:-1, 2:] - picture[1:-1, :-2], picture[2:, 1:-1] - picture[:-2, 1:-1]])
    cells = np.abs(slopes[:, : rows * cell_px, : columns * cell_px]).reshape(2, rows, cell_px, columns, cell_px)
    cells = cells.swapaxes(2, 3).reshape(2, rows, columns, cell_px**2)
    down, across = np.divmod(cells.argmax(axis=3), cell_px)
    x, y = across + 1 + np.arange(columns) * cell_px, down + 1 + np.arange(rows)[:, None] * cell_px
    return x.ravel(), y.ravel(), cells.max(axis=3).ravel() / 2
