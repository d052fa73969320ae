"""The one way to write a file: whole or not at all, and never over one that is not the referee's own."""

import contextlib
import errno
import itertools
import os
import secrets
import shutil
from collections.abc import Callable
from pathlib import Path

from referee.base.errors import InputError
from referee.base.language import later, tr

MAKER = "slamwich-referee"  # every output names its maker, wherever its format has room for that
_MOST_SEARCHED_BYTES = 64 * 2**20  # more than any picture or PDF of ours
# The system's own words, for the catalogues.
_CAUSES = {
    errno.ENOENT: later("No such file or directory"),
    errno.EACCES: later("Permission denied"),
    errno.EPERM: later("Operation not permitted"),
    errno.ENOSPC: later("No space left on device"),
    errno.EROFS: later("Read-only file system"),
    errno.ENOTDIR: later("Not a directory"),
    errno.EEXIST: later("File exists"),
    errno.ENAMETOOLONG: later("File name too long"),
    errno.EIO: later("Input/output error"),
}


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    """If the power fails meanwhile, the old file or the new one is there, whole. Raises `OSError`."""
    path = Path(os.path.realpath(path))
    if is_device(path):
        path.write_bytes(content)
        return
    draft = path.with_name(f".draft-{secrets.token_hex(6)}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        put_in_place(draft, path, keep_mode=mode == 0o666)
    except BaseException:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise


def put_in_place(draft: Path, path: Path, *, keep_mode: bool = True) -> None:
    """Gives a finished `draft` the name `path`, on the same disk. Raises `OSError`."""
    with draft.open("ab") as file:
        os.fsync(file.fileno())
    if keep_mode:
        with contextlib.suppress(OSError):  # a file that its owner has made private stays so
            shutil.copymode(path, draft)
    draft.replace(path)
    _sync_folder(path.parent)


def is_device(path: Path) -> bool:
    """A device or a pipe is written to, and never replaced."""
    return path.exists() and not path.is_file()


def check_replaceable(path: Path, kind: str, is_ours: Callable[[Path], bool]) -> None:
    """Raises `InputError` unless nothing is at `path` but, at most, an earlier output of this `kind`."""
    try:
        if path.is_file() and path.stat().st_size and not is_ours(path):
            raise InputError(
                tr(
                    "{path} is there already, and is not a {kind} of the referee's. It is left as it is: give "
                    "the {kind} another name.",
                    path=path,
                    kind=tr(kind),
                )
            )
    except OSError as error:
        raise unwritable(path, kind, error) from None


def write_output(path: Path, content: bytes, kind: str, mark: bytes = MAKER.encode()) -> None:
    """Writes a file that the user has named. `mark` is in every output of this `kind`. Raises `InputError`."""
    check_replaceable(path, kind, holds(mark))
    try:
        write_whole(path, content)
    except OSError as error:
        raise unwritable(path, kind, error) from None


def holds(mark: bytes = MAKER.encode()) -> Callable[[Path], bool]:
    """Knows an output of ours by the bytes that it was marked with."""
    return lambda path: path.stat().st_size <= _MOST_SEARCHED_BYTES and mark in path.read_bytes()


def free_name(path: Path, word: str) -> Path:
    """Beside `path`, and unused: with the word `kept`, game.jsonl gives game.kept-1.jsonl."""
    names = (path.with_name(f"{path.stem}.{word}-{number}{path.suffix}") for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))


def unwritable(path: Path, kind: str, error: OSError) -> InputError:
    missing = isinstance(error, FileNotFoundError)
    why = tr("there is no folder {folder}", folder=path.parent) if missing else cause(error, path)
    return InputError(tr("The {kind} {path} cannot be written: {why}.", kind=tr(kind), path=path, why=why))


def unreadable(path: Path, error: Exception) -> InputError:
    return InputError(tr("{path} cannot be read: {cause}.", path=path, cause=cause(error, path)))


def cause(error: Exception, path: Path | None = None) -> str:
    """Why a file could not be used. Windows reports a folder as a want of permission."""
    with contextlib.suppress(OSError):
        if path and path.is_dir():
            return tr("it is a folder")
    known = _CAUSES.get(getattr(error, "errno", 0))
    return tr(known) if known else getattr(error, "strerror", None) or str(error)


def _sync_folder(folder: Path) -> None:
    """Makes a new name last. Windows cannot open a folder, and journals names by itself."""
    with contextlib.suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
