"""Finds hands and their 21 points."""

import weakref
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Points
from referee.base.errors import SetupError
from referee.base.language import tr
from referee.base.quiet import native_output_hidden
from referee.base.system import explain_load_failure
from referee.vision.slap.hand_model import hand_model
from referee.vision.slap.landmarker import STARTING, close_landmarker, load_mediapipe, new_landmarker, use_up_warning


@dataclass(frozen=True, eq=False)
class Hand:
    """MediaPipe's 21 points: 0 is the wrist, 5, 9, 13 and 17 the knuckles, 4, 8, 12, 16 and 20 the finger tips."""

    points: Points  # 21 x 2, in the picture's pixels
    world: Floats  # 21 x 3, in metres from the middle of the hand


class HandFinder:
    """Make one and keep it: MediaPipe never gives back all of an instance's memory.

    With `video`, hands are followed from one picture to the next, which must then show the same part of the table.
    """

    def __init__(self, max_hands: int = 4, video: bool = False, min_confidence: float = 0.5) -> None:
        self._video = video
        self._last_ms = -1
        path = hand_model()
        # Given as bytes, because MediaPipe cannot open every path on Windows.
        self._model = path.read_bytes()
        self._mp = load_mediapipe()
        with STARTING, native_output_hidden():
            try:
                use_up_warning(self._model)
                self._landmarker = new_landmarker(self._model, max_hands, video, min_confidence)
                self._let_go = weakref.finalize(self, close_landmarker, self._landmarker)
                self.find(np.zeros((32, 32, 3), np.uint8))
            except OSError as error:
                raise explain_load_failure(error) from error
            except (RuntimeError, ValueError) as error:
                raise SetupError(
                    tr("MediaPipe cannot load the hand model {path}: {error}", path=path, error=error)
                ) from error

    def find(self, image: Image, t: float | None = None) -> list[Hand]:
        """The hands in a BGR picture, in no stable order. `t` may repeat or go backwards."""
        if not self._let_go.alive:
            raise ValueError("The hand finder is closed.")
        if image.size == 0:
            return []
        picture = self._mp.Image(self._mp.ImageFormat.SRGB, cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
        if self._video:
            self._last_ms = max(self._last_ms + 1, round((t or 0) * 1000))
            result = self._landmarker.detect_for_video(picture, self._last_ms)
        else:
            result = self._landmarker.detect(picture)
        size, found = np.array(image.shape[1::-1], np.float32), (result.hand_landmarks, result.hand_world_landmarks)
        return [
            Hand(_coordinates(marks)[:, :2] * size, _coordinates(world)) for marks, world in zip(*found, strict=True)
        ]

    def close(self) -> None:
        """Safe to call twice."""
        self._let_go()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _coordinates(marks: list[Any]) -> Floats:
    return np.array([(mark.x, mark.y, mark.z) for mark in marks], np.float32)
