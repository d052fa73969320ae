"""Cameras plugged into this machine, through OpenCV."""

import sys
import threading
import time
from collections.abc import Generator
from typing import Any

import cv2

from referee.base.errors import InputError, RefereeError, SetupError
from referee.base.language import later, tr
from referee.base.quiet import native_output_hidden
from referee.video.feed import LivePicture
from referee.video.picture import MAX_SIDE_PX, fitted

MAX_INDEX = 99  # OpenCV reads the hundreds as the name of a back end
_ASKED_SIZE = (1280, 720)
_ASKED_FPS = 30
_PERMISSION_WAIT_S = 30.0  # time to read macOS's question and answer it
_RETRY_S = 0.5
_FAILED_READS = 10  # in a row. A camera that is waking up fails its first few.
_FAILED_READ_PAUSE_S = 0.1
_LOG_SILENT = 0
_REFUSED = (1, 2)  # AVAuthorizationStatus: restricted, denied
_WHY_SHUT = {
    "darwin": later(
        "Allow your terminal in System Settings > Privacy & Security > Camera, then start the referee again."
    ),
    "win32": later(
        "Close other programs that use it, and allow desktop apps in Settings > Privacy & security > Camera."
    ),
    "linux": later(
        "Close other programs that use it. If none does, run `sudo usermod -aG video $USER` and log in again."
    ),
}


def list_cameras() -> list[tuple[int, str]]:
    """The index and name of each camera. None of them is switched on."""
    try:
        from cv2_enumerate_cameras import enumerate_cameras

        found = enumerate_cameras(_backend())
    except (ImportError, OSError, RuntimeError):
        return []
    return sorted((int(camera.index), str(camera.name or tr("Camera {index}", index=camera.index))) for camera in found)


class Webcam:
    repeats_when_lost = True
    advice = later("Check its cable, and that nothing covers it.")

    def __init__(self, index: int) -> None:
        if not 0 <= index <= MAX_INDEX:
            raise InputError(
                tr(
                    "There is no camera {index}: cameras are numbered from 0 to {max_index}.",
                    index=index,
                    max_index=MAX_INDEX,
                )
            )
        self._index = index
        self._listed_name = dict(list_cameras()).get(index)
        self._opened_before = False
        self.name = self._listed_name or tr("Camera {index}", index=index)

    def connect(self) -> Generator[LivePicture, None, None]:
        capture = self._open()
        try:
            failures = 0
            while failures < _FAILED_READS:
                picture = _picture(capture)
                if picture is None:
                    failures += 1
                    time.sleep(_FAILED_READ_PAUSE_S)
                else:
                    failures = 0
                    yield picture
        finally:
            capture.release()

    def look_again(self) -> None:
        """macOS learns of a camera that is plugged in only when the main thread lists them."""
        if _platform() == "darwin":
            list_cameras()

    def _open(self) -> Any:
        # macOS fails each open while it asks for permission, and can ask from the main thread only.
        asking = _platform() == "darwin" and threading.current_thread() is threading.main_thread()
        deadline = time.perf_counter() + (_PERMISSION_WAIT_S if asking and self._listed_name else 0)
        while not (capture := _quiet_capture(self._present_index())).isOpened():
            capture.release()
            if time.perf_counter() >= deadline or (asking and _is_refused()):
                raise self._why_shut()
            time.sleep(_RETRY_S)
        self._opened_before = True
        # Uncompressed, 720p fits through USB 2 at only 10 frames a second.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, _ASKED_SIZE[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, _ASKED_SIZE[1])
        capture.set(cv2.CAP_PROP_FPS, _ASKED_FPS)
        return capture

    def _present_index(self) -> int:
        """Unplugging renumbers cameras, and the one that inherits our number may be looking at the room."""
        if not self._opened_before or self._listed_name is None:
            return self._index
        same = [index for index, name in list_cameras() if name == self._listed_name]
        if not same:
            raise SetupError(tr("{name} is unplugged.", name=self.name))
        return self._index if self._index in same else same[0]

    def _why_shut(self) -> RefereeError:
        hint = tr(_WHY_SHUT.get(_platform(), _WHY_SHUT["linux"]))
        if self._listed_name:
            return SetupError(
                tr("{name} (camera {index}) would not open. {hint}", name=self.name, index=self._index, hint=hint)
            )
        if others := ", ".join(f"{index} ({name})" for index, name in list_cameras()):
            return InputError(
                tr("There is no camera {index}. This machine has {others}.", index=self._index, others=others)
            )
        return InputError(
            tr("There is no camera {index}, and no other was found. Plug one in, or use a phone.", index=self._index)
        )


def _picture(capture: Any) -> LivePicture | None:
    try:
        if not capture.grab():
            return None
        # Timed before it is decoded. Drivers' own timestamps mean something different on each system.
        taken_s = time.perf_counter()
        good, image = capture.retrieve()
    except cv2.error:
        return None
    if not good or image is None or image.size == 0:
        return None
    if image.ndim == 2:
        image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
    if max(image.shape) > MAX_SIDE_PX:
        image = cv2.resize(image, fitted(image.shape[1], image.shape[0]), interpolation=cv2.INTER_AREA)
    return LivePicture(taken_s, image)


def _quiet_capture(index: int) -> Any:
    """OpenCV would print its own warnings at every try."""
    log: Any = getattr(cv2.utils, "logging", cv2)  # It had not yet moved in 4.11, which an Intel Mac gets.
    level = log.setLogLevel(_LOG_SILENT)
    try:
        with native_output_hidden():  # its macOS code does not go through its log
            return cv2.VideoCapture(index, _backend())
    finally:
        log.setLogLevel(level)


def _is_refused() -> bool:
    """Whether macOS has had its answer, and it was no."""
    try:
        import AVFoundation  # comes with cv2_enumerate_cameras
    except ImportError:
        return False
    return AVFoundation.AVCaptureDevice.authorizationStatusForMediaType_(AVFoundation.AVMediaTypeVideo) in _REFUSED


def _backend() -> int:
    """Named, because each back end numbers the cameras in its own order."""
    return {"darwin": cv2.CAP_AVFOUNDATION, "win32": cv2.CAP_MSMF}.get(_platform(), cv2.CAP_V4L2)


def _platform() -> str:
    return sys.platform
