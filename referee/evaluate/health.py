"""What `referee doctor` looks at. Each check imports what it needs, since any import may be what is broken."""

import functools
import importlib.metadata
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from referee.base import paths
from referee.base import system as system_module
from referee.base.errors import SetupError
from referee.base.quiet import load_media_libraries

OUR_OPENCV = "opencv-contrib-python"
_OPENCVS = (OUR_OPENCV, "opencv-contrib-python-headless", "opencv-python", "opencv-python-headless")
QUIET_MEDIAPIPES = ("0.10.21", "0.10.33")  # from 0.10.35 it reports usage, with no switch
OUR_MODELS = ("arms.onnx", "finder.onnx", "moments.onnx", "order.onnx", "stop.onnx")
_WATCH_S = 3.0  # the rate is taken from the last two, after the exposure has settled
_SPEAK = "from referee.sound.piper import Piper; raise SystemExit(not Piper()('Ready.').any())"
_SPEAK_S = 120
_DARK_LEVEL = 40  # of 255, on average: below this, webcams blur a moving hand away


class Grade(Enum):
    GOOD = "ok"
    WARNING = "warning"  # a game can be played, with less
    FAULT = "fault"


@dataclass(frozen=True)
class Finding:
    """Unless the grade is good, `text` says how to fix it."""

    subject: str
    grade: Grade
    text: str


class _Warning(Exception):
    """A check's way of giving a warning."""


def examine(camera: str | None = None, download: bool = True) -> Iterator[Finding]:
    """One finding a check, as each ends. A `camera` that names nothing raises `InputError`, after all the rest."""
    yield _finding("Machine", _machine)
    yield _finding("Folders", _folders)
    yield _finding("Privacy", _privacy)
    libraries = _finding("Libraries", _libraries)
    yield libraries
    yield _finding("OpenCV", _one_opencv)
    if libraries.grade is Grade.FAULT:
        return
    yield _finding("Our models", _our_models)
    yield _finding("Hand model", functools.partial(_hand_model, download))
    yield _finding("Voice", functools.partial(_voice, download), otherwise="Calls will be captions.")
    yield _finding("Loudspeaker", functools.partial(_sound_device, "output"), otherwise="Calls will be captions.")
    yield _finding("Microphone", functools.partial(_sound_device, "input"), otherwise="A Thief goes to the first slap.")
    yield _finding("Camera", functools.partial(_camera, camera))


def _finding(subject: str, check: Callable[[], str], otherwise: str | None = None) -> Finding:
    """`otherwise` says how a game does without the thing, if it can."""
    try:
        return Finding(subject, Grade.GOOD, check())
    except _Warning as flaw:
        return Finding(subject, Grade.WARNING, str(flaw))
    except SetupError as error:
        text = str(error)
    except (ImportError, OSError) as error:
        text = str(system_module.explain_load_failure(error))
    return Finding(subject, Grade.WARNING, f"{otherwise} {text}") if otherwise else Finding(subject, Grade.FAULT, text)


def _machine() -> str:
    machine = system_module.this_machine()
    if obstacle := system_module.unsupported(machine):
        raise _Warning(obstacle)
    system = "macOS" if machine.system == "Darwin" else machine.system
    return f"{system} on {machine.processor}, Python {platform.python_version()}"


def _folders() -> str:
    for folder, variable in ((paths.home_dir(), "REFEREE_HOME"), (paths.cache_dir(), "REFEREE_CACHE")):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise SetupError(
                f"Cannot write in {folder}: {error.strerror}. Set {variable} to another folder."
            ) from error
    return f"Games are kept in {paths.home_dir()}, downloads in {paths.cache_dir()}"


def _privacy() -> str:
    version = _version("mediapipe")
    if version is not None and version not in QUIET_MEDIAPIPES:
        has_wheel = QUIET_MEDIAPIPES[0 if system_module.is_intel_mac(system_module.this_machine()) else -1]
        raise SetupError(
            f"MediaPipe {version} may report usage to Google. To go back, run:\n"
            f"  {_pip()} install mediapipe=={has_wheel}"
        )
    return "The installed MediaPipe is one that reports no usage"


def _libraries() -> str:
    if advice := system_module.library_advice():
        raise SetupError(advice)
    load_media_libraries()
    return "The system's libraries are all here"


def _one_opencv() -> str:
    found = {name: version for name in _OPENCVS if (version := _version(name))}
    if list(found) == [OUR_OPENCV]:
        return f"{OUR_OPENCV} {found[OUR_OPENCV]}"
    install = f"  {_pip()} install {OUR_OPENCV}"
    if not found:
        raise SetupError(f"OpenCV is not installed. To fix that, run:\n{install}")
    # They share their files, so removing one breaks the other.
    raise _Warning(
        f"cv2 comes from {' and '.join(found)}, and should come from {OUR_OPENCV} alone. To fix that, run:\n"
        f"  {_pip()} uninstall -y {' '.join(found)}\n{install}"
    )


def _our_models() -> str:
    from referee.base.onnx import Network

    for name in OUR_MODELS:
        Network(paths.MODELS / name)
    return f"{', '.join(OUR_MODELS)} load"


def _hand_model(download: bool) -> str:
    from referee.vision.slap.hand_finder import HandFinder
    from referee.vision.slap.hand_model import local_hand_model

    if not download and local_hand_model() is None:
        raise _Warning("Not downloaded yet. With the internet on, run `referee doctor`.")
    HandFinder().close()
    return "Loads, and needs no network from now on"


def _voice(download: bool) -> str:
    from referee.sound import download as download_module

    if not download and not download_module.voice_is_here():
        raise SetupError("Not downloaded yet. With the internet on, run `referee doctor`.")
    for file in download_module.voice_files():
        download_module.fetch(file)
    # In a process of its own, because espeak ends the process in which it cannot read its data.
    try:
        done = subprocess.run(
            [sys.executable, "-X", "utf8", "-c", _SPEAK],
            cwd=Path(paths.__file__).parents[2],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SPEAK_S,
        )
    except subprocess.TimeoutExpired:
        raise SetupError(f"It made no sound in {_SPEAK_S} seconds. Install the referee again.") from None
    if done.returncode:
        cause = (done.stderr.strip().splitlines() or [f"exit code {done.returncode}"])[-1]
        raise SetupError(f"It makes no sound: {cause.removeprefix('referee.base.errors.SetupError: ')}")
    return "Speaks, and needs no network from now on"


def _sound_device(kind: str) -> str:
    from referee.sound.devices import default_device

    return default_device(kind)


def _camera(source: str | None) -> str:
    from referee.video.camera import open_camera
    from referee.video.webcam import list_cameras

    cameras = list_cameras()
    if source is None and not cameras:
        raise _Warning(
            "None found. Plug in a webcam, or give a phone's stream with --camera ADDRESS. `replay` needs none."
        )
    with open_camera(cameras[0][0] if source is None else source) as camera:
        last, deadline = None, time.monotonic() + _WATCH_S
        while time.monotonic() < deadline and not camera.ended:
            last = camera.read(0.2) or last
        if last is None or camera.fps is None or camera.lost:
            raise SetupError(camera.problem or f"{camera.name} gave too few pictures to time. Check its cable.")
        if camera.warning:
            raise _Warning(camera.warning)
        if last.image.mean() < _DARK_LEVEL:
            raise _Warning(f"{camera.name} shows a dark picture. Uncover it, or add light.")
        height, width = last.image.shape[:2]
        text = f"{camera.name}: {width} by {height} pixels, {camera.fps:.0f} pictures a second"
    if len(cameras) > 1:
        text += "\nFor --camera: " + ", ".join(f"{index} is {name}" for index, name in cameras)
    return text


def _version(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def _pip() -> str:
    """This environment's own, which is seldom the `pip` on the path."""
    return f'"{sys.executable}" -m pip' if " " in sys.executable else f"{sys.executable} -m pip"
