"""Gets piper's voice once, checks it by hash, and keeps it in the cache."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

import pooch
import requests

from referee.base.errors import SetupError
from referee.base.files import cause
from referee.base.language import language, tr, trc
from referee.base.paths import cache_dir

_HUB = "https://huggingface.co"
REVISION = "375a0fe641dea077c2a47b4e9a056d6da521eed3"  # its tag v1.0.0
# A line that brings nothing for this long is down. The whole download may take as long as it needs.
_STALL_S = 30


@dataclass(frozen=True)
class VoiceFile:
    """One file of the repository rhasspy/piper-voices."""

    folder: str
    name: str
    size: int
    hash: str  # SHA-256, or another kind with its name in front: "md5:…"


def voice_files() -> tuple[VoiceFile, VoiceFile]:
    """The settings and the network of the language's voice. Its catalogue names them."""
    # Translators: the language's voice in rhasspy/piper-voices, or "-" for none. Its path without ".onnx", then the
    # size and hash of its .onnx.json file, then those of its .onnx file.
    named = trc(
        "voice",
        "en/en_US/ljspeech/medium/en_US-ljspeech-medium "
        "4972 141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860 "
        "63531379 6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
    )
    if not named.startswith(language().partition("_")[0] + "/"):
        raise SetupError(tr("The referee has no voice for this language."))
    return named_files(named)


def named_files(named: str) -> tuple[VoiceFile, VoiceFile]:
    """The settings and the network of a voice that is named as in a catalogue."""
    path, settings_size, settings_hash, network_size, network_hash = named.split()
    folder, _, name = path.rpartition("/")
    return (
        VoiceFile(folder, f"{name}.onnx.json", int(settings_size), settings_hash),
        VoiceFile(folder, f"{name}.onnx", int(network_size), network_hash),
    )


def voice_is_here() -> bool:
    """Whether the voice works with no network."""
    return all(local(file) for file in voice_files())


def local(file: VoiceFile) -> Path | None:
    """The file in `REFEREE_MODELS` or in the cache, if it is there and whole. Never uses the network."""
    if folder := os.environ.get("REFEREE_MODELS"):
        if not Path(folder).is_dir():
            raise SetupError(tr("REFEREE_MODELS names {folder}, which is not a folder.", folder=folder))
        own = Path(folder) / file.name
        if own.exists():
            if not _is_whole(own, file):
                raise SetupError(tr("{own} is damaged, or is another voice. Copy it there again.", own=own))
            return own
    cached = cache_dir() / file.name
    return cached if _is_whole(cached, file) else None


def fetch(file: VoiceFile) -> Path:
    """The file, downloaded if need be. It gets its name last, so first runs at once, or a killed one, do no harm."""
    if found := local(file):
        return found
    hub = (os.environ.get("HF_ENDPOINT") or _HUB).rstrip("/")
    advice = tr("Try again with the internet on, or set REFEREE_MODELS to a folder that holds {name}.", name=file.name)
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        try:
            _retrieve(hub, REVISION, file)
        except (requests.HTTPError, ValueError):  # A mirror may hold only the newest revision. The hash is the same.
            _retrieve(hub, "main", file)
    except requests.RequestException as error:
        raise SetupError(
            tr(
                "The voice could not be downloaded from {hub} ({cause}). {advice}",
                hub=hub,
                cause=_cause(error),
                advice=advice,
            )
        ) from error
    except ValueError as error:
        raise SetupError(
            tr("The voice from {hub} came cut short or changed, so it was not used. {advice}", hub=hub, advice=advice)
        ) from error
    except OSError as error:
        raise SetupError(
            tr(
                "The voice cannot be kept in {cache_dir} ({cause}). Set REFEREE_CACHE to another folder.",
                cache_dir=cache_dir(),
                cause=cause(error),
            )
        ) from error
    return cache_dir() / file.name


def _retrieve(hub: str, revision: str, file: VoiceFile) -> None:
    url = f"{hub}/rhasspy/piper-voices/resolve/{revision}/{file.folder}/{file.name}"
    pooch.retrieve(url, file.hash, file.name, cache_dir(), downloader=pooch.HTTPDownloader(timeout=_STALL_S))


def _cause(error: BaseException) -> str:
    """The first error of the chain says it in a few words, and the last in several lines."""
    earlier = None if isinstance(error, requests.HTTPError) else error.__cause__ or error.__context__
    return _cause(earlier) if earlier else str(error)


def _is_whole(path: Path, file: VoiceFile) -> bool:
    kind, _, digest = file.hash.rpartition(":")
    try:
        return path.stat().st_size == file.size and bool(pooch.file_hash(path, kind or "sha256") == digest)
    except OSError:
        return False
