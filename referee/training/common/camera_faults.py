"""What real cameras do to a small picture. Mirroring is left to each network's augmentation."""

import cv2
import numpy as np
from numpy.random import Generator

from referee.base.arrays import Image
from referee.training.common import paint

_SPOILT_SHARE = 0.01  # of the pictures of a camera that loses data
_SMEAR_S = 0.3  # until the next key frame


class CameraFaults:
    """One camera, with a few faults or none. One that `loses_data` may also spoil a picture now and then."""

    def __init__(self, rng: Generator, *, loses_data: bool) -> None:
        def sometimes(share: float, low: float, high: float) -> float:
            return float(rng.uniform(low, high) * (rng.random() < share))

        self._rng = rng
        harm = sometimes(0.45, 0, 1)
        grey = 1.0 if rng.random() < 0.07 else rng.uniform(-0.3, 0.8) * harm
        self._colours = (np.eye(3) * (1 - grey) + grey / 3) * np.exp(rng.normal(0, 0.13 * harm, (3, 1)))
        self._curve = paint.to_image(255.5 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.3 * harm)))
        self._blur, self._sharpens = sometimes(0.3, 0.003, 0.011), rng.random() < 0.3  # of the picture's height
        self._band_depth, self._bands, self._band_hz = sometimes(0.1, 0.03, 0.3), rng.uniform(0.3, 3), rng.normal(0, 2)
        self._wobble, self._wobbles = sometimes(0.1, 0.002, 0.012), rng.uniform(0.2, 1.5)
        self._wobble_hz = rng.uniform(4, 14)
        self._noise, self._quality = sometimes(0.12, 2, 9), int(sometimes(0.15, 25, 80))
        self._caption = (rng.random(2), rng.uniform(0.025, 0.06)) if rng.random() < 0.07 else None
        self._turns = int(rng.integers(4))  # which way the sensor's rows run
        self._loses_data = loses_data and rng.random() < 0.08
        self._last: Image | None = None
        self._stuck_row, self._stuck_until_t = 0, -np.inf

    def __call__(self, image: Image, t: float) -> Image:
        image = cv2.transform(cv2.LUT(image, self._curve), self._colours)
        if self._blur:
            soft = cv2.GaussianBlur(image, (0, 0), self._blur * len(image))
            image = cv2.addWeighted(image, 2, soft, -1, 0) if self._sharpens else soft
        if self._band_depth or self._wobble or self._caption or self._loses_data:
            upright = np.ascontiguousarray(np.rot90(image, self._turns))
            upright = self._sent(self._captioned(self._scanned(upright, t), t), t)
            image = np.ascontiguousarray(np.rot90(upright, -self._turns))
        if self._noise:
            image = paint.to_image(image + self._rng.standard_normal((*image.shape[:2], 1), np.float32) * self._noise)
        if self._quality:
            packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, self._quality])[1]
            image = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
        return image

    def _scanned(self, image: Image, t: float) -> Image:
        """A rolling shutter meets a flickering lamp, and a trembling stand, at another phase in each row."""
        height, width = image.shape[:2]
        rows = np.linspace(0, 1, height, dtype=np.float32)[:, None]
        if self._wobble:
            shift = np.sin(2 * np.pi * (self._wobbles * rows + self._wobble_hz * t)) * self._wobble * height
            x, y = np.broadcast_arrays(np.arange(width) + shift, rows * (height - 1) + shift / 3)
            image = cv2.remap(image, x.astype("f4"), y.astype("f4"), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        if self._band_depth:
            wave = np.tanh(2 * np.sin(2 * np.pi * (self._bands * rows + self._band_hz * t)))
            image = (image * (1 - self._band_depth * (1 + wave[..., None]) / 2)).astype(np.uint8)
        return image

    def _captioned(self, image: Image, t: float) -> Image:
        if self._caption:
            place, size = self._caption
            x, y = place * image.shape[1::-1]
            paint.write(image, f"REC 10:{int(t) % 60:02}", (x, y), size * len(image), (255, 255, 255))
        return image

    def _sent(self, image: Image, t: float) -> Image:
        """A lost packet leaves old rows standing, and a starved cable wraps one picture round."""
        if not self._loses_data:
            return image
        rng = self._rng
        if rng.random() < _SPOILT_SHARE:
            if rng.random() < 0.5:
                return np.roll(image, rng.integers(len(image), size=2), (0, 1))
            self._stuck_row, self._stuck_until_t = int(rng.integers(len(image))), t + rng.uniform(0, _SMEAR_S)
        if self._last is not None and t <= self._stuck_until_t:
            band = np.s_[self._stuck_row : self._stuck_row + len(image) // 3]
            image[band] = self._last[band]
        self._last = image
        return image
