"""Aligns a template with a patch, in pose and in light, and maps where the two still differ."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from referee.base.arrays import Floats
from referee.cards.read.patch import Patch, trust
from referee.cards.read.template import BLUR, COLOUR, LIGHT, LIGHTNESS, MOTION, Grid

_SETTLED_PX = 0.12  # a step smaller than this ends the alignment
_LONGEST_STEP_WIDTHS = 0.1  # beyond this the linear model of motion says nothing
_WINDOW_WIDTHS = 0.055  # the deviation of the window in which pictures are compared: about a stroke of a digit
_LEAST_CONTRAST = 0.05  # of the template's
_NOISE = 0.03**2  # the variance of log colour that a camera adds to blank paper
_FAINT = 0.12  # of a card's mean local variance: fainter detail than this is neither for nor against a match
_FLAT_COLOUR = 0.25  # the weight of a difference in colour where there is no edge
_MOST_STRETCH = 1.6  # between a photo and a frame, each up to 30 degrees from overhead, and some to spare
_SIZES = (0.62, 1.5)  # of the size that was expected
# Steadies what little of a card can be seen: shifts are free, stretch costs a little, and perspective more.
_DAMPING = np.diag(np.array([0, 0, 0, 1, 1, 0.05, 1, 1, 0.05, 4, 4, 0, 0, 0, 0, 0, 0, 0, 0], np.float32) * 2e-3 + 1e-6)
_REACHES_WIDTHS = np.array([0.5, 0.5, 1, 0.5, 0.5, 1, 0.25, 0.25])  # how far each motion moves a corner
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


@dataclass(frozen=True, eq=False)
class Fit:
    """How a grid lies in a patch. `pose` maps the card's widths to the patch's; the maps have the grid's size."""

    grid: Grid
    pose: Floats
    score: float  # the share of the detail in either picture that the other has too
    visible: float  # the share of the card that is in the picture and not hidden
    tint: float  # 0 where the two have the same colours, whatever the light, and 1 where they are unrelated
    mismatch: Floats  # 0 where the two agree or nothing can be seen, about 1 where they are unrelated
    seen: Floats

    @property
    def is_mirrored(self) -> bool:
        return bool(np.linalg.det(self.pose) < 0)

    @property
    def to_patch(self) -> Floats:
        """From the pixels of the maps."""
        return self.pose @ self.grid.to_card


def fit(grid: Grid, patch: Patch, pose: Floats, steps: int) -> Fit | None:
    """Gauss-Newton from `pose`, discounting pixels that disagree. None if the card is not there to be aligned."""
    level, to_level = patch.level(grid.px), patch.to_level(grid.px)
    basis = grid.sample.reshape(len(grid.sample), -1)
    agreement = np.ones(grid.sample.shape[2], np.float32)
    for step in range(steps + 1):
        sampled = grid.values(cv2.warpPerspective(level, to_level @ pose @ grid.to_card, grid.size, flags=_WARP))
        colours, seen = sampled[:3, :: grid.stride], trust(sampled[3, :: grid.stride])
        if seen.sum() < 0.2 * len(seen):
            return None
        weights = seen * agreement
        weights /= weights.sum()
        weighted = (grid.sample * weights).reshape(basis.shape)
        amounts = np.linalg.solve(weighted @ basis.T + _DAMPING, weighted @ colours.ravel())
        # All the hue of a card in black and white is the lamp's, and may as well be the opposite under another.
        contrast = amounts[LIGHTNESS] + grid.colourfulness * (amounts[COLOUR] - amounts[LIGHTNESS])
        if contrast < _LEAST_CONTRAST:
            return None
        motion = amounts[MOTION] / max(0.4, contrast)
        reach = float(np.abs(motion * _REACHES_WIDTHS).max())
        if step == steps or (step > 0 and reach * grid.px < _SETTLED_PX):
            break
        error = ((colours - (amounts @ basis).reshape(3, -1)) ** 2).sum(0)
        agreement = 1 / (1 + error / (2.5 * float(weights @ error) + _NOISE)) ** 2
        change = np.append(motion * min(1, _LONGEST_STEP_WIDTHS / (reach + 1e-9)), 0).reshape(3, 3)
        pose = pose @ cv2.invert(np.eye(3) + change)[1]
        pose = pose / pose[2, 2]
        if not _plausible(pose):
            return None
    return _compare(grid, pose, sampled[:3], trust(sampled[3]), amounts)


def _plausible(pose: Floats) -> bool:
    (a, b, x), (c, d, y), (across, down, _) = pose.tolist()
    a, b, c, d = a - x * across, b - x * down, c - y * across, d - y * down
    turning, mirroring = math.hypot(a + d, c - b) / 2, math.hypot(a - d, c + b) / 2
    longest, shortest = turning + mirroring, abs(turning - mirroring)
    sized = _SIZES[0] ** 2 < longest * shortest < _SIZES[1] ** 2
    return sized and longest < _MOST_STRETCH * shortest and max(abs(across), abs(down)) < 0.45


def _compare(grid: Grid, pose: Floats, colours: Floats, seen: Floats, amounts: Floats) -> Fit:
    """Local structure against local structure, so that a shadow or a veil of glare counts for little."""
    # Cameras differ in contrast and saturation, but none turns a red card into a grey or a green one.
    amounts = amounts.copy()
    amounts[LIGHTNESS] = lightness = min(max(amounts[LIGHTNESS], 0.4), 2.5)
    amounts[COLOUR] = min(max(amounts[COLOUR], 0.4 * lightness), 2.5 * lightness)
    amounts[BLUR] = min(max(amounts[BLUR], -lightness), 1.3 * lightness)
    expected = (amounts[: BLUR + 1] @ grid.basis[: BLUR + 1]).reshape(3, -1)
    observed = colours - (amounts[LIGHT] @ grid.basis[LIGHT]).reshape(3, -1)
    squares = [(observed**2).sum(0), (expected**2).sum(0), (observed * expected).sum(0), np.ones_like(seen)]
    across, down = grid.size
    sums = np.zeros((10, down * across), np.float32)
    sums[:, grid.inside] = np.vstack([observed, expected, squares]) * seen
    window = _window(down, grid.px) @ (sums.reshape(-1, across) @ _window(across, grid.px)).reshape(-1, down, across)
    local = window.reshape(10, -1).take(grid.inside, 1)
    support = local[9] + 1e-4
    local = local / support
    ours, theirs = local[:3], local[3:6]
    flat = _FLAT_COLOUR * ((ours[1:] - theirs[1:]) ** 2).sum(0)
    printed = local[7] - (theirs**2).sum(0)
    detail = local[6] - (ours**2).sum(0) + printed + flat
    error = detail - 2 * (local[8] - (ours * theirs).sum(0))
    faint = 2 * (_NOISE + _FAINT * float(printed @ seen / seen.sum()))
    mismatch = np.minimum(error / (detail + faint), 1) * seen
    score = 1 - float(mismatch.sum() / (detail / (detail + faint) @ seen + 0.01 * seen.sum()))
    tint = _tint(observed, (grid.basis[LIGHTNESS] + grid.basis[COLOUR]).reshape(3, -1), seen / seen.sum())
    maps = np.zeros((2, grid.size[0] * grid.size[1]), np.float32)
    # A window that is mostly off the card or under a hand has too few pixels to be believed.
    maps[:, grid.inside] = mismatch * np.minimum(support / 0.8, 1), seen
    return Fit(grid, pose, max(score, 0), float(seen.mean()), tint, *maps.reshape(2, *grid.size[::-1]))


@cache
def _window(length: int, px: int) -> Floats:
    """A Gaussian blur along one axis, as a matrix: for maps this small that is quicker than a filter."""
    deviation = max(1, _WINDOW_WIDTHS * px)
    apart = (np.arange(length) - np.arange(length)[:, None]) / deviation
    return np.asarray(np.exp(-(apart**2) / 2) * (abs(apart) < 4) / (deviation * np.sqrt(2 * np.pi)), np.float32)


def _tint(ours: Floats, theirs: Floats, weights: Floats) -> float:
    """Compares how the card's hues go with its light and dark parts, since the light's own colour is unknown."""
    ours, theirs = (colours - (colours @ weights)[:, None] for colours in (ours, theirs))
    # Each channel against the template's pattern in every channel: noise and blur drop out, the palette stays.
    first, second = ((colours * weights) @ theirs.T for colours in (ours, theirs))
    return 1 - float(np.vdot(first, second) ** 2 / (np.vdot(first, first) * np.vdot(second, second) + 1e-12))
