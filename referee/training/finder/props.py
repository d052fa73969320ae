"""Lays flat cards and hands on a table, and photographs them badly."""

import cv2
import numpy as np
from numpy.random import Generator

from referee.base.arrays import Floats, Image, Points
from referee.training.common import paint
from referee.training.common.hand_photos import HandPhoto, photo_sprite


def tilt(rng: Generator, side_px: int, most_degrees: float) -> Floats:
    """The table as seen by a camera up to `most_degrees` from overhead."""
    angle, bearing = np.radians(most_degrees) * rng.random(), rng.uniform(0, 7)
    cos, sin, middle = np.cos(bearing), np.sin(bearing), side_px / 2
    frame = np.array([[cos, -sin, middle], [sin, cos, middle], [0, 0, 1]])
    lean = np.array([[1, 0, 0], [0, np.cos(angle), 0], [0, np.sin(angle) / (side_px * rng.uniform(1, 4)), 1]])
    return np.asarray(frame @ lean @ np.linalg.inv(frame))


def placed(sprite: Image, place: Points, angle: float, scale: float) -> Floats:
    middle = np.array([sprite.shape[1], sprite.shape[0]]) / 2
    matrix = cv2.getRotationMatrix2D(tuple(middle), -np.degrees(angle), scale)
    matrix[:, 2] += place - middle
    return np.vstack([matrix, [0, 0, 1]])


def lay(canvas: Image, sprite: Image, pose: Floats, shadow: tuple[float, ...], gain: float) -> Image:
    """Draws a sprite and its shadow (offset and depth), and returns its alpha."""
    size = canvas.shape[1::-1]
    warped = cv2.warpPerspective(sprite, pose, size)
    alpha = cv2.extractChannel(warped, 3)
    x, y, width, height = cv2.boundingRect(alpha)
    if width:
        reach = 3 + int(abs(shadow[0]) + abs(shadow[1]))
        near = np.s_[max(0, y - reach) : y + height + reach, max(0, x - reach) : x + width + reach]
        cover = alpha[near].astype(np.float32) / 255
        dark = cv2.warpAffine(cover, np.array([[1, 0, shadow[0]], [0, 1, shadow[1]]]), cover.shape[::-1])
        keep = (1 - cv2.blur(dark, (reach | 1, reach | 1)) * shadow[2]) * (1 - cover)
        under = cv2.multiply(canvas[near], cv2.merge([keep] * 3), dtype=cv2.CV_8U)
        over = cv2.cvtColor(warped[near], cv2.COLOR_BGRA2BGR)
        canvas[near] = cv2.add(under, cv2.multiply(over, cv2.merge([cover * gain] * 3), dtype=cv2.CV_8U))
    return alpha


def hand_sprite(rng: Generator) -> Image:
    """A hand and forearm of rounded limbs, fingers up, 160 x 240, in BGRA."""
    relief = np.zeros((240, 160), np.float32)

    def limb(start: Points, end: Points, radius: float) -> None:
        shape = np.zeros(relief.shape, np.uint8)
        cv2.line(shape, start.astype(int).tolist(), end.astype(int).tolist(), 1, int(radius * 2))
        np.maximum(relief, np.sqrt(cv2.distanceTransform(shape, cv2.DIST_L2, 3) / radius), out=relief)

    limb(np.array([80, 120]), np.array([80 + rng.normal(0, 15), 260]), rng.uniform(15, 21))
    limb(np.array([80, 78]), np.array([80, 98]), 24)
    spread, curl, girth = rng.uniform(0, 0.22), rng.uniform(0.5, 1), rng.uniform(5, 7)
    for finger in (-1.5, -0.5, 0.5, 1.5, -3):
        root = np.array([80 + finger * 12, 68] if finger > -3 else [64, 102])
        angle = (finger * spread if finger > -3 else -rng.uniform(0.3, 1)) + rng.normal(0, 0.05)
        length = (60 - abs(finger) * 5) * (curl if rng.random() < 0.8 else rng.uniform(0.3, 1))
        limb(root, root + np.array([np.sin(angle), -np.cos(angle)]) * length, girth)
    tone = np.array(paint.colour(rng, (0.15, 0.7), (0.25, 1), (0.01, 0.09)), np.float32)
    light = 1 - rng.uniform(0.2, 0.7) * (1 - relief[..., None]) + paint.noise(rng, 240, 160, 30, 20) * 0.03
    colours = light * tone
    if rng.random() < 0.4:
        colours[130:] = light[130:] * np.array(paint.colour(rng), np.float32)
    hand = np.dstack([paint.to_image(colours), (relief > 0).astype(np.uint8) * 255])
    return cv2.blur(hand[:, :: rng.choice([1, -1])].copy(), (2, int(rng.choice([2, 2, 5, 12]))))


def photo_hand(rng: Generator, photo: HandPhoto) -> Image:
    """A real hand in any skin tone, placed as `hand_sprite` places its own."""
    sprite = photo_sprite(rng, photo)
    hand = np.dstack([paint.to_image(sprite.shade / 128 * paint.skin(rng)), sprite.alpha])
    hand = cv2.resize(hand, None, fx=0.75, fy=0.75, interpolation=cv2.INTER_AREA)[8:248, 16:176]
    return cv2.blur(hand[:, :: rng.choice([1, -1])].copy(), (1, int(rng.choice([1, 1, 5, 12]))))


def photograph(rng: Generator, canvas: Image, side_px: int) -> Image:
    """Uneven light, glare, blur, noise and compression."""
    image: Floats = cv2.resize(canvas, (side_px, side_px), interpolation=cv2.INTER_AREA).astype(np.float32)
    image *= 1 + paint.noise(rng, side_px, side_px, 3, 3) * rng.uniform(0, 0.14)
    if rng.random() < 0.2:
        image += np.clip(paint.noise(rng, side_px, side_px, 5, 5) - 0.8, 0, 1) * rng.uniform(30, 170)
    image *= (rng.uniform(0.55, 1.2) * np.exp(rng.normal(0, 0.07, 3))).astype(np.float32)
    if rng.random() < 0.6:
        image = cv2.GaussianBlur(image, (0, 0), 0.3 + rng.exponential(0.3), sigmaY=0.3 + rng.exponential(0.3))
    if rng.random() < 0.2:
        image = cv2.addWeighted(image, 1.8, cv2.GaussianBlur(image, (0, 0), 1.2), -0.8, 0)
    image += rng.standard_normal((side_px, side_px, 1), dtype=np.float32) * rng.exponential(1.5)
    _, packed = cv2.imencode(".jpg", paint.to_image(image), [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 98))])
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
