"""Random colours, noise, lettering and doodles, from which card art and tables are composed."""

import colorsys
import string
from functools import lru_cache
from typing import TypeAlias

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from referee.base.arrays import Floats, Image, Points

Colour: TypeAlias = tuple[float, float, float]
Range: TypeAlias = tuple[float, float]

_SKINS = np.array([(200, 215, 250), (160, 185, 232), (115, 150, 205), (75, 110, 165), (48, 72, 115), (30, 42, 66)])


def colour(rng: Generator, saturation: Range = (0, 1), value: Range = (0.1, 1), hue: Range = (0, 1)) -> Colour:
    """A BGR colour."""
    red, green, blue = colorsys.hsv_to_rgb(rng.uniform(*hue) % 1, rng.uniform(*saturation), rng.uniform(*value))
    return blue * 255, green * 255, red * 255


def pale(rng: Generator) -> Colour:
    return (
        colour(rng, (0, 0.08), (0.88, 1)) if rng.random() < 0.6 else colour(rng, (0.08, 0.3), (0.85, 1), (0.06, 0.17))
    )


def dark(rng: Generator) -> Colour:
    return colour(rng, (0, 0.7), (0.02, 0.25))


def vivid(rng: Generator) -> Colour:
    return colour(rng, (0.45, 1), (0.45, 1))


def skin(rng: Generator) -> Floats:
    """Any human tone under any lamp, and now and then a glove."""
    if rng.random() < 0.04:
        return np.array(colour(rng), np.float32)
    at = rng.random() ** 0.85 * (len(_SKINS) - 1)  # dark skin shows less, so it takes more examples
    tone = np.array([np.interp(at, range(len(_SKINS)), channel) for channel in _SKINS.T])
    return np.asarray(tone * (tone / tone.max()) ** rng.normal(0, 0.35) * np.exp(rng.normal(0, 0.04, 3)), np.float32)


def shaded(base: Colour, gain: float) -> Colour:
    return min(255, base[0] * gain), min(255, base[1] * gain), min(255, base[2] * gain)


def flat(height: int, width: int, fill: Colour) -> Image:
    image = np.empty((height, width, 3), np.uint8)
    cv2.rectangle(image, (0, 0), (width, height), fill, -1)
    return image


def noise(rng: Generator, height: int, width: int, rows: int, columns: int, channels: int = 1) -> Floats:
    """Smooth noise of about unit deviation, with the given number of bumps each way."""
    seed = rng.standard_normal((max(rows, 2), max(columns, 2), channels), dtype=np.float32)
    return cv2.resize(seed, (width, height), interpolation=cv2.INTER_CUBIC).reshape(height, width, channels)


def to_image(values: Floats) -> Image:
    return np.asarray(np.clip(values, 0, 255), np.uint8)


def fill(image: Image, shape: Points, paint: Colour, edge: Colour | None = None, thickness: int = 1) -> None:
    fixed = [np.round(shape * 8).astype(np.int32)]
    cv2.fillPoly(image, fixed, paint, cv2.LINE_AA, 3)
    if edge is not None:
        cv2.polylines(image, fixed, True, edge, thickness, cv2.LINE_AA, 3)


def blob(rng: Generator, radius: float) -> Points:
    """A closed shape around the origin: a lump, a star, a polygon, an ellipse or a wavy strip."""
    kind = rng.integers(5)
    turn = np.linspace(0, 2 * np.pi, rng.integers(3, 7) if kind == 0 else 48, endpoint=False)
    reach = np.ones_like(turn)
    if kind == 1:
        reach = 0.8 + rng.uniform(0.1, 0.3) * np.cos(turn * rng.integers(3, 10))
    elif kind in (2, 3):
        waves = [rng.uniform(0, 0.35 / k) * np.cos(k * turn + rng.uniform(0, 7)) for k in range(2, 7)]
        reach = 0.85 + np.sum(waves, 0)
    x, y = reach * np.cos(turn), reach * np.sin(turn) * rng.uniform(0.5, 1)
    if kind == 3:
        y = y * 0.5 + 0.15 * np.sin(x * rng.uniform(2, 8))
    return np.asarray(np.stack(rotated(x, y, rng.uniform(0, 7)), 1) * radius)


def rotated(x: Floats, y: Floats, angle: float) -> tuple[Floats, Floats]:
    return x * np.cos(angle) - y * np.sin(angle), x * np.sin(angle) + y * np.cos(angle)


def doodle(rng: Generator, image: Image, centre: Range, radius: float) -> None:
    """A cartoon: a body with patches, spots and strokes on it."""
    body = vivid(rng) if rng.random() < 0.8 else colour(rng)
    edge = (dark(rng) if rng.random() < 0.5 else shaded(body, 0.6)) if rng.random() < 0.6 else None
    thickness = max(1, round(radius * rng.uniform(0.02, 0.07)))
    fill(image, blob(rng, radius) + centre, body, edge, thickness)
    for _ in range(rng.integers(1, 9)):
        paint = shaded(body, rng.uniform(0.5, 1.5)) if rng.random() < 0.5 else colour(rng)
        shape = blob(rng, radius * rng.uniform(0.08, 0.55)) + centre + rng.uniform(-0.5, 0.5, 2) * radius
        fill(image, shape, paint, edge if rng.random() < 0.4 else None, thickness)


def painting(rng: Generator, height: int, width: int) -> Image:
    """Something like an illustration: washes of colour, shapes at all scales and grain."""
    wash = noise(rng, height, width, 3, 3, 3) * rng.uniform(5, 40) + noise(rng, height, width, 6, 6) * 30
    image = to_image(wash + np.array(colour(rng), np.float32))
    palette = [colour(rng) for _ in range(rng.integers(2, 7))]
    edge = dark(rng) if rng.random() < 0.3 else None
    for _ in range(rng.integers(6, 45)):
        shape = blob(rng, min(height, width) * 0.4 * rng.uniform(0.25, 1) ** 2) + rng.random(2) * (width, height)
        fill(image, shape, shaded(palette[rng.integers(len(palette))], rng.uniform(0.6, 1.4)), edge)
    if rng.random() < 0.5:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.5, 2.5))
    return to_image(image + noise(rng, height, width, height // 5, width // 5) * rng.uniform(0, 14))


def word(rng: Generator, letters: int) -> str:
    return "".join(rng.choice(list(string.ascii_uppercase if rng.random() < 0.6 else string.ascii_lowercase), letters))


@lru_cache(maxsize=256)
def _glyphs(text: str, weight: int) -> Floats:
    font = ImageFont.load_default(48)
    left, top, right, bottom = font.getbbox(text, stroke_width=weight)
    sheet = Pillow.new("L", (int(right - left) + 2, int(bottom - top) + 2))
    ImageDraw.Draw(sheet).text((1 - left, 1 - top), text, 255, font, stroke_width=weight)
    return np.asarray(sheet, np.float32) / 255


def write(image: Image, text: str, centre: Range, height: float, paint: Colour, weight: int = 1) -> None:
    """Letters `text` around `centre`, squeezed if it is wider than the picture."""
    glyphs = _glyphs(text, weight)
    width = min(glyphs.shape[1] * height / glyphs.shape[0], image.shape[1] * 0.75)
    ink = cv2.resize(glyphs, (max(1, round(width)), max(1, round(height))), interpolation=cv2.INTER_AREA)
    left, top = round(centre[0] - width / 2), round(centre[1] - height / 2)
    ink = ink[max(0, -top) :, max(0, -left) :]
    under = image[max(0, top) :, max(0, left) :][: ink.shape[0], : ink.shape[1]]
    ink = ink[: under.shape[0], : under.shape[1], None]
    under[:] = under * (1 - ink) + ink * paint


def pattern(rng: Generator, height: int, width: int, period: float, first: Colour, second: Colour) -> Image:
    """Gingham, chequers, stripes, a lattice or dots, at any angle."""
    x, y = rotated(
        np.arange(width, dtype=np.float32)[None] / period,
        np.arange(height, dtype=np.float32)[:, None] / period,
        float(rng.choice([0, np.pi / 4, rng.uniform(0, 7), rng.uniform(0, 7)])),
    )
    across, down = np.cos(x.astype(np.float32) * 2 * np.pi), np.cos(y.astype(np.float32) * 2 * np.pi)
    kind, sharp, duty = rng.integers(6), period / 5, rng.uniform(0, 0.8)

    def step(wave: Floats) -> Floats:
        return np.asarray(np.clip(wave * sharp + 0.5, 0, 1))

    if kind < 2:
        mix = (step(across) + step(down)) / 2
    elif kind == 2:
        mix = np.abs(step(across) - step(down))
    elif kind == 3:
        mix = step(across - duty)
    elif kind == 4:
        mix = step(np.maximum(across, down) - duty)
    else:
        mix = step(across + down - 0.6 - duty)
    shades = to_image(np.linspace(first, second, 256))
    return np.asarray(cv2.applyColorMap(to_image(mix * 255), shades[:, None]))
