"""Ways to make a table bad on purpose: a spoilt arm mask, a wrong lens and a bad light."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from referee.base.arrays import Floats, Image
from referee.video.frame import Frame
from referee.vision.closeup.maps import MAP_PX, Layer
from referee.vision.closeup.shots import ArmNetwork

_BLOTCHES = 4  # across the close-up, so that each is about the size of a hand
_BLOTCH_ODDS, _TURN_RAD = 4.0, 1.3  # standard deviations
_BLOTCH_MEMORY = 0.99  # from one picture to the next
_BARREL, _BLUR_PX = 0.8, 3.6
_LAMP = (0.04, 0.1, 0.18)  # blue, green and red, of a weak bulb
_FLICKER, _FLICKER_HZ, _NOISE_LEVELS, _NOISES = 0.12, 3.1, 5.0, 17


class SpoiltArms(ArmNetwork):
    """As on hands unlike any that it was trained on: parts of an arm come and go, and it points astray."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self._rng = np.random.default_rng(seed)
        self._blotches = self._rng.normal(size=(Layer.UNDER + 2, _BLOTCHES, _BLOTCHES))

    def maps(self, picture: Image, table: Image) -> Floats:
        fresh = self._rng.normal(size=self._blotches.shape) * np.sqrt(1 - _BLOTCH_MEMORY**2)
        self._blotches = _BLOTCH_MEMORY * self._blotches + fresh
        *odds, turn = (cv2.resize(each, (MAP_PX, MAP_PX), interpolation=cv2.INTER_CUBIC) for each in self._blotches)
        maps = super().maps(picture, table).copy()
        for layer in (Layer.ARM, Layer.HAND, Layer.FLAT, Layer.OVER, Layer.UNDER):
            maps[layer] += _BLOTCH_ODDS * odds[layer]
        way = (maps[Layer.FROM_X] + 1j * maps[Layer.FROM_Y]) * np.exp(1j * _TURN_RAD * turn[0, 0])
        maps[Layer.FROM_X], maps[Layer.FROM_Y] = way.real, way.imag
        return maps


def through_wrong_lens(frames: Iterable[Frame]) -> Iterator[Frame]:
    """A fish-eye that is out of focus."""
    sources: Floats | None = None
    for frame in frames:
        if sources is None:
            middle = np.array(frame.image.shape[1::-1]) / 2
            places = np.indices(frame.image.shape[1::-1]).T - middle
            bulge = 1 + _BARREL * (np.square(places).sum(2, keepdims=True) / np.square(middle).min() - 0.5)
            sources = np.ascontiguousarray(middle + places * bulge, np.float32)
        bent = cv2.remap(frame.image, sources, None, cv2.INTER_LINEAR)
        yield Frame(frame.t, cv2.GaussianBlur(bent, (0, 0), _BLUR_PX))


def in_bad_light(frames: Iterable[Frame], seed: int) -> Iterator[Frame]:
    """One weak, yellow bulb that flickers, and the noise of a camera that strains to see."""
    rng, noises = np.random.default_rng(seed), list[Floats]()
    for frame in frames:
        if len(noises) < _NOISES:
            noises.append(rng.normal(0, _NOISE_LEVELS, frame.image.shape).astype(np.int16))
        lamp = np.diag(_LAMP) * (1 + _FLICKER * np.sin(2 * np.pi * _FLICKER_HZ * frame.t))
        dim = cv2.transform(frame.image, lamp)
        yield Frame(frame.t, cv2.add(dim, noises[rng.integers(len(noises))], dtype=cv2.CV_8U))
