"""Gets MediaPipe's hand model once, checks it by hash, and keeps it in the cache.

Current MediaPipe wheels hold no model. Google's 0.10.21 wheel holds both networks (Apache-2.0), so pip fetches that
wheel from whichever index the user has set, and the two networks, unchanged, are zipped into the file that
MediaPipe loads.
"""

import hashlib
import io
import os
import subprocess
import sys
import tempfile
import threading
import zipfile
from dataclasses import dataclass
from pathlib import Path

from referee.base.errors import SetupError
from referee.base.files import cause, write_whole
from referee.base.language import tr
from referee.base.paths import cache_dir

MODEL_NAME = "hand_landmarker.task"
# The same tags on every machine, so that everyone gets the same file. Nothing in it is installed or run.
_WHEEL = ("--python-version", "3.12", "--platform", "manylinux_2_28_x86_64", "mediapipe==0.10.21")
# The wheel is 36 MB: this allows for a line of half a megabit.
_DOWNLOAD_TIMEOUT_S = 600


@dataclass(frozen=True)
class _Part:
    in_wheel: str
    in_bundle: str
    sha256: str


_PARTS = (
    _Part(
        "mediapipe/modules/palm_detection/palm_detection_full.tflite",
        "hand_detector.tflite",
        "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    ),
    _Part(
        "mediapipe/modules/hand_landmark/hand_landmark_full.tflite",
        "hand_landmarks_detector.tflite",
        "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
    ),
)
_fetching = threading.Lock()


def hand_model() -> Path:
    """The model's file, downloaded if this is the first run."""
    with _fetching:
        return local_hand_model() or _fetch(cache_dir() / MODEL_NAME)


def local_hand_model() -> Path | None:
    """The model in `REFEREE_MODELS` or in the cache, if it is there. Never uses the network."""
    if folder := os.environ.get("REFEREE_MODELS"):
        if not Path(folder).is_dir():
            raise SetupError(tr("REFEREE_MODELS names {folder}, which is not a folder.", folder=folder))
        own = Path(folder) / MODEL_NAME
        if own.exists():
            if not _is_whole(own):
                raise SetupError(
                    tr("{own} is damaged, or is not MediaPipe's hand model. Copy it there again.", own=own)
                )
            return own
    cached = cache_dir() / MODEL_NAME
    return cached if _is_whole(cached) else None


def _is_whole(path: Path) -> bool:
    """Reading a zip's member checks its CRC."""
    try:
        with zipfile.ZipFile(path) as bundle:
            return all(bundle.read(part.in_bundle) for part in _PARTS)
    except (OSError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile):
        return False


def _fetch(path: Path) -> Path:
    """Works in a folder of its own and renames at the end, so first runs at once, or a killed one, do no harm."""
    if sys.stderr and sys.stderr.isatty():  # Somebody is waiting, perhaps for minutes.
        print("Downloading the hand model (36 MB). This happens once.", file=sys.stderr)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="download-", dir=path.parent, ignore_cleanup_errors=True) as scratch:
            model = _bundle(_download_wheel(Path(scratch)))
        # Windows cannot replace a file that another first run has made and opened meanwhile.
        if not _is_whole(path):
            write_whole(path, model)
    except OSError as error:
        raise SetupError(
            tr(
                "Cannot keep the hand model in {parent}: {cause}. Set REFEREE_CACHE to another folder.",
                parent=path.parent,
                cause=cause(error),
            )
        ) from error
    return path


def _download_wheel(folder: Path) -> Path:
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-input", "--disable-pip-version-check"]
    command += ["--no-cache-dir", "--retries", "2", "--no-deps", "--only-binary=:all:", "--dest", ".", *_WHEEL]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=_DOWNLOAD_TIMEOUT_S, cwd=folder
        )
        why = (done.stderr.strip().splitlines() or [tr("pip gave no reason")])[-1]
    except subprocess.TimeoutExpired:
        why = tr("no end after {seconds} seconds", seconds=_DOWNLOAD_TIMEOUT_S)
    else:
        if done.returncode == 0 and (wheel := next(folder.glob("*.whl"), None)):
            return wheel
    raise SetupError(
        tr(
            "The hand model (36 MB, needed once) could not be downloaded: {cause}\n"
            "Connect to the internet and try again, or set REFEREE_MODELS to a folder that holds {name}.",
            cause=why,
            name=MODEL_NAME,
        )
    )


def _bundle(wheel: Path) -> bytes:
    bundle = io.BytesIO()
    with zipfile.ZipFile(bundle, "w", zipfile.ZIP_STORED) as out:
        for part in _PARTS:
            out.writestr(zipfile.ZipInfo(part.in_bundle), _checked(wheel, part))
    return bundle.getvalue()


def _checked(wheel: Path, part: _Part) -> bytes:
    try:
        with zipfile.ZipFile(wheel) as archive:
            network = archive.read(part.in_wheel)
    except (KeyError, zipfile.BadZipFile):
        network = b""
    if hashlib.sha256(network).hexdigest() != part.sha256:
        raise SetupError(
            tr(
                "{in_wheel} in the downloaded {name} has the wrong hash, so it was not used.",
                in_wheel=part.in_wheel,
                name=wheel.name,
            )
        )
    return network
