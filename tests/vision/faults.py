"""What cameras do to a picture. Each fault is a function of the time and the picture."""

import cv2
import numpy as np


def sideways(fault):
    return lambda t, image: cv2.transpose(fault(t, cv2.transpose(image)))


def bands(period=0.3, hz=2.0, depths=(0.3, 0.3, 0.3), sharpness=1):
    """The period is a share of the picture's height."""

    def fault(t, image):
        wave = np.sin(2 * np.pi * (np.linspace(0, 1, len(image)) / period - hz * t))
        gains = 1 - np.outer(np.clip(sharpness * wave, -1, 1) / 2 + 0.5, depths)
        return (image * gains[:, None].astype(np.float32) + 0.5).astype(np.uint8)

    return fault


def wobble(pixels=4.0, hz=11.0, waves=1.0, down=0.0):
    def fault(t, image):
        y, x = np.indices(image.shape[:2], np.float32)
        shift = (pixels * np.sin(2 * np.pi * (hz * t + waves * y[:, :1] / len(y)))).astype(np.float32)
        return cv2.remap(image, x + shift, y + down * shift, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    return fault


def below(image, lower):
    return np.vstack([image[: len(image) // 3], np.broadcast_to(lower, image.shape)[len(image) // 3 :]]).astype("u1")


SPOILT = {
    "wrapped": lambda image: np.roll(image, 130, 1),
    "rolled": lambda image: np.roll(image, 90, 0),
    "torn": lambda image: below(image, np.roll(image, 40, 1)),
    "green": lambda image: np.full_like(image, (0, 135, 0)),
    "grey below": lambda image: below(image, 128),
    "black": np.zeros_like,
}


def now_and_then(kinds, every=13):
    kinds = list(kinds)

    def fault(t, image):
        count, rest = divmod(round(t * 30), every)
        return kinds[count % len(kinds)](image) if count and not rest else image

    return fault


def clock_and_dot(t, image):
    image = image.copy()
    cv2.putText(image, f"18:04:{t:05.2f}", (20, 40), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (255, 255, 255), 3)
    return cv2.circle(image, (image.shape[1] - 50, 40), 18, (0, 0, 255), -1) if t % 1 < 0.5 else image
