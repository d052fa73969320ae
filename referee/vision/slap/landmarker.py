"""Starts and stops MediaPipe's hand landmarker, quickly and without noise. The one place that imports MediaPipe."""

import functools
import importlib
import sys
import threading
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np

from referee.base.quiet import native_output_hidden
from referee.base.system import explain_load_failure

# MediaPipe merges two hands whose boxes overlap by more than this. Its default, 0.5, loses hands in a heap.
_MERGE_OVERLAP = 0.8
STARTING = threading.RLock()


def new_landmarker(model: bytes, max_hands: int, video: bool, min_confidence: float) -> Any:
    tasks = load_mediapipe().tasks
    options = tasks.vision.HandLandmarkerOptions(
        base_options=tasks.BaseOptions(model_asset_buffer=model),
        running_mode=tasks.vision.RunningMode.VIDEO if video else tasks.vision.RunningMode.IMAGE,
        num_hands=max_hands,
        min_hand_detection_confidence=min_confidence,
        min_hand_presence_confidence=min_confidence,
        min_tracking_confidence=_MERGE_OVERLAP,
    )
    return tasks.vision.HandLandmarker.create_from_options(options)


def close_landmarker(landmarker: Any) -> None:
    """At exit MediaPipe's thread has gone, so closing fails, and its destructor would try again, noisily."""
    with suppress(RuntimeError):
        landmarker.close()
    landmarker._handle = None


_warning_used_up = threading.Event()


def use_up_warning(model: bytes) -> None:
    """MediaPipe logs a warning at the first hand in a process. With no threshold, it sees that hand in a blank."""
    if not _warning_used_up.is_set():
        mp = load_mediapipe()
        with new_landmarker(model, 1, False, 0.0) as credulous:
            credulous.detect(mp.Image(mp.ImageFormat.SRGB, np.full((32, 32, 3), 128, np.uint8)))
        _warning_used_up.set()


class _Deferred(ModuleType):
    """Stands in for a module until something in it is used."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or sys.modules.get(self.__name__) is self:
            raise AttributeError(name)
        return getattr(importlib.import_module(self.__name__), name)


@functools.cache
def load_mediapipe() -> Any:
    """Imports MediaPipe without Matplotlib, which it wants for one plot and which takes most of the time."""
    with STARTING:
        unused = [] if "matplotlib" in sys.modules else ["matplotlib", "matplotlib.pyplot"]
        stand_ins: dict[str, Any] = {name: _Deferred(name) for name in unused}
        # MediaPipe imports this too, and would fail with it where no sound server runs. It also hides the error
        # stream for a moment, so it must have done so, on whichever thread, before we do.
        try:
            importlib.import_module("sounddevice")
        except Exception:  # noqa: BLE001  (its own class of error cannot be named until it has loaded)
            stand_ins["sounddevice"] = None
        sys.modules.update(stand_ins)
        try:
            with native_output_hidden():
                return importlib.import_module("mediapipe")
        except (ImportError, OSError) as error:
            raise explain_load_failure(error) from error
        finally:
            for name in stand_ins:
                sys.modules.pop(name, None)
