"""A camera referee for Slamwich. Only the names in `__all__` are public."""

import os as _os
import typing as _typing

# Each library reads its switch once, as it is imported, so they are set before any of them can be.
_os.environ["ORT_DISABLE_TELEMETRY"] = "1"
_os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# With these transforms on, Windows can take minutes to open a camera.
_os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
# Vision keeps to one core. Threads that wait for each other stall it for seconds when another program has the second.
_os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
_os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")

from referee.base.errors import InputError, RefereeError, SetupError

__all__ = [
    "Call",
    "GameResult",
    "HandResult",
    "InputError",
    "PlayerResult",
    "RefereeError",
    "SetupError",
    "SlapResult",
    "replay",
    "result",
    "watch",
]

if _typing.TYPE_CHECKING:
    from referee.game.library import GameResult, HandResult, PlayerResult, SlapResult, replay, result, watch
    from referee.rules.calls import Call
else:
    # Imported on first use: `run` imports this package with whatever Python the machine has, to say what it lacks.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'referee' has no attribute {name!r}")
        from referee.game import library

        return getattr(library, name)
