"""Keeps arrays that were slow to compute from photos. With no cache, or a damaged one, loading is only slower."""

import contextlib
import hashlib
import io
import os
import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from referee.base.files import write_whole
from referee.base.paths import cache_dir
from referee.cards.find.finder import FINDER_MODEL, CardFinder

Arrays: TypeAlias = dict[str, NDArray[Any]]

MAX_CACHE_BYTES = 500 * 2**20  # holds the largest deck, at up to 1.6 MB a photo
_VERSION = b"19"  # goes up whenever a photo would be cut out differently


def key_of(content: bytes) -> str:
    return hashlib.sha256(_finder_digest() + content).hexdigest()


def cached(key: str, compute: Callable[[], Arrays]) -> Arrays:
    path = cache_dir() / "cutouts" / f"{key}.npz"
    with contextlib.suppress(OSError):
        os.utime(path)  # marks it as used
    damaged = (OSError, ValueError, EOFError, zipfile.BadZipFile)
    with contextlib.suppress(*damaged), path.open("rb") as file, np.load(file) as saved:
        return dict(saved)
    arrays = compute()
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(content := io.BytesIO(), **arrays)  # type: ignore[arg-type]
        write_whole(path, content.getvalue())
        _trim(path.parent)
    return arrays


def _trim(folder: Path) -> None:
    """Drops what has gone unused for longest."""
    room = MAX_CACHE_BYTES
    for facts, path in sorted(((path.stat(), path) for path in folder.iterdir()), key=lambda one: -one[0].st_mtime):
        if (room := room - facts.st_size) < 0:
            path.unlink(missing_ok=True)


@cache
def _finder_digest() -> bytes:
    CardFinder()  # says what to do if the model is missing
    return hashlib.sha256(_VERSION + FINDER_MODEL.read_bytes()).digest()
