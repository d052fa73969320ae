"""The first look: every face at every angle and offset, correlated with the picture in one matrix product."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.base.arrays import Floats, Points
from referee.cards.find.outline import filled, moved, placement
from referee.cards.read.patch import COARSE_PX, Patch, trust
from referee.cards.read.template import Template

_ANGLES = np.arange(32) * 2 * np.pi / 32
_WHOLE_WIDTHS = 0.75  # the radius that holds a whole card, for when its outline is known
_DISC_WIDTHS = 0.45  # the radius that lies on the card at any angle, or nearly, for when it is not
_LEAST_SEEN = 0.4  # of the disc; a smaller part correlates with anything
_AT_ONCE = 2000  # places in one product
_USUAL = 0.97  # the share of a picture's places that are surely no card's middle
_MIRROR = np.diag([-1.0, 1, 1])
_EXACT_WIDTHS = 0.2  # a wider search tries every other offset, like the black squares of a chessboard
_FLAT = 0.02**2  # the variance of log colour below which a picture is blank
_FAINT = 0.08**2  # the same in a whole room, where anything faint is grain


@dataclass(frozen=True, eq=False)
class Guess:
    """`pose` maps the card widths of the template with this `index` to those of the patch."""

    index: int
    pose: Floats
    score: float


_turned_cache: WeakKeyDictionary[Template, dict[float, tuple[Floats, Floats]]] = WeakKeyDictionary()


def within_outline(templates: Sequence[Template], patch: Patch, outline: Points, mirrored: bool = False) -> list[Guess]:
    """Two poses for each template, for a card whose outline is known in the patch's coordinates."""
    level = patch.level(COARSE_PX)
    inside = filled(moved(outline * 0.92, patch.to_level(COARSE_PX)), *level.shape[:2])
    return _guesses(templates, level, trust(level[..., 3]) * inside, _WHOLE_WIDTHS, 0.1, 1, mirrored)


def near_centre(
    templates: Sequence[Template], patch: Patch, reach: float, scale: float = 1, mirrored: bool = False
) -> list[Guess]:
    """Two poses for each template, for a card whose centre is within `reach` card widths of the patch's."""
    level = patch.level(COARSE_PX)
    if scale != 1:
        middle = (len(level) - 1) / 2
        level = cv2.warpAffine(level, cv2.getRotationMatrix2D((middle, middle), 0, 1 / scale), level.shape[:2])
    return _guesses(templates, level, trust(level[..., 3]), _DISC_WIDTHS, reach, scale, mirrored)


def anywhere(templates: Sequence[Template], patch: Patch, count: int) -> list[tuple[float, Points]]:
    """The best places for any of the templates in a whole patch, each with a score."""
    level = patch.level(COARSE_PX)
    seen, side = trust(level[..., 3]), len(level)
    disc = (_disc(_DISC_WIDTHS, 0.5) + 0.5).astype(int) @ (1, side)
    values, _ = _stacked(tuple(templates), _DISC_WIDTHS)
    rim = np.ones((int(2 * _DISC_WIDTHS * COARSE_PX) | 1,) * 2, np.uint8)
    rows, columns = np.nonzero(cv2.erode(seen, rim, borderValue=0) > 0.5)
    centres = (rows * side + columns)[(rows + columns) % 2 == 0]
    correlations = []
    for some in np.array_split(centres, len(centres) // _AT_ONCE + 1):
        windows = np.stack([level[..., colour].take(some[:, None] + disc, mode="clip") for colour in range(3)], 1)
        windows = (windows - windows.mean(2, keepdims=True)).reshape(len(some), 3 * len(disc))
        lengths = np.sqrt(np.einsum("ij,ij->i", windows, windows) + _FAINT * len(disc))
        correlations.append((values @ windows.T).reshape(len(templates), len(_ANGLES), len(some)).max(1) / lengths)
    # A plain face correlates with any blob, so each is measured against what it gives elsewhere in the picture.
    by_face, scores = np.hstack(correlations), np.zeros(side * side, np.float32)
    if len(centres):
        scores[centres] = (by_face - np.quantile(by_face, _USUAL, axis=1, keepdims=True)).max(0)
    peaks = np.flatnonzero((scores >= cv2.dilate(scores.reshape(side, side), rim).ravel()) & (scores > 0))
    return [
        (float(scores[peak]), (np.array([peak % side, peak // side]) - side / 2) / COARSE_PX)
        for peak in peaks[np.argsort(-scores[peaks])[:count]]
    ]


def _guesses(
    templates: Sequence[Template], level: Floats, seen: Floats, radius: float, reach: float, scale: float, mirror: bool
) -> list[Guess]:
    if mirror:
        level, seen = level[:, ::-1], seen[:, ::-1]
    offsets, places = _windows(len(level), radius, reach)
    seen, disc_px = seen.take(places), places.shape[1]
    amount = seen.sum(1, keepdims=True) + np.float32(1e-3)
    windows = np.stack([level[..., colour].take(places) for colour in range(3)], 1)
    windows -= windows @ (seen / amount)[..., None]
    windows = (windows * seen[:, None]).reshape(len(offsets), -1)
    lengths = np.sqrt(np.einsum("ij,ij->i", windows, windows)[:, None] + _FLAT * amount)
    windows *= (np.sqrt(amount / disc_px) * (amount > _LEAST_SEEN * disc_px) if radius == _DISC_WIDTHS else 1) / lengths
    values, energies = _stacked(tuple(templates), radius)
    scores = values @ windows.T
    # With nothing hidden every template keeps all of its energy, which is 1.
    if seen.min() < 0.99:
        scores /= np.sqrt(np.maximum(energies @ seen.T, 0.3 if radius == _DISC_WIDTHS else 0.6))
    best_offset = scores.argmax(1).reshape(len(templates), -1)
    by_angle = scores.max(1).reshape(len(templates), -1)
    guesses = []
    for _ in range(2):
        for index, turn in enumerate(by_angle.argmax(1)):
            x, y = offsets[best_offset[index, turn]] * scale / COARSE_PX
            pose = placement((x, y), scale, _ANGLES[turn])
            guesses.append(Guess(index, _MIRROR @ pose if mirror else pose, float(by_angle[index, turn])))
        np.put_along_axis(by_angle, (by_angle.argmax(1)[:, None] + np.arange(-2, 3)) % len(_ANGLES), -1, 1)
    return guesses


@lru_cache(maxsize=32)
def _windows(side: int, radius: float, reach: float) -> tuple[Points, NDArray[np.intp]]:
    """The offsets to try in a level, and for each the indices of its disc's pixels."""
    offsets = _disc(reach, 0)
    offsets = offsets[offsets.sum(1) % 2 == 0] if reach > _EXACT_WIDTHS else offsets
    places = (_disc(radius, 0.5) + (side - 1) / 2).astype(int) @ (1, side) + (offsets.astype(int) @ (1, side))[:, None]
    return offsets, places.clip(0, side * side - 1)


def _disc(radius: float, shift: float) -> Points:
    """The points of a grid, shifted from the origin by `shift` pixels, that lie within `radius` card widths."""
    steps = np.arange(-2 * COARSE_PX, 2 * COARSE_PX) + shift
    points = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
    return np.asarray(points[np.hypot(*points.T) <= radius * COARSE_PX])


@lru_cache(maxsize=4)  # a deck at both radii, and what is read between its cards
def _stacked(templates: tuple[Template, ...], radius: float) -> tuple[Floats, Floats]:
    values, energies = zip(*(_turned(template, radius) for template in templates), strict=True)
    return np.concatenate(values), np.concatenate(energies)


def _turned(template: Template, radius: float) -> tuple[Floats, Floats]:
    """For each angle, the template's disc with zero mean and unit length, and the energy of each of its pixels."""
    cache = _turned_cache.setdefault(template, {})
    if radius not in cache:
        level, to_level = template.patch.level(COARSE_PX).copy(), template.patch.to_level(COARSE_PX)
        level[..., 3] = filled(moved(template.cutout.outline * 0.9, to_level), *level.shape[:2])
        across, down = _turned_discs(radius) + np.float32(to_level[0, 2])
        samples = np.stack(cv2.split(cv2.remap(level, across, down, cv2.INTER_LINEAR)), 1)
        colours, inside = samples[:, :3], samples[:, 3:]
        colours = (colours - colours @ inside.transpose(0, 2, 1) / (inside.sum(2, keepdims=True) + 1e-3)) * inside
        energies = (colours**2).sum(1)
        total = energies.sum(1, keepdims=True) + _FLAT * across.shape[1]
        cache[radius] = (colours.reshape(len(_ANGLES), -1) / np.sqrt(total), energies / total)
    return cache[radius]


@lru_cache(maxsize=2)
def _turned_discs(radius: float) -> Floats:
    """Across and down, for each angle, for each pixel."""
    points = _disc(radius, 0.5) @ (1, 1j) * np.exp(-1j * _ANGLES)[:, None]
    return np.array([points.real, points.imag], np.float32)
