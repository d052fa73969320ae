"""A saved moment as a test case: one zip of a clip, its log and its deck."""

import zipfile
import zlib
from pathlib import Path

from referee.base.errors import InputError
from referee.log.file import read_log
from referee.log.sources import named_sources

LOG_NAME = "moment.jsonl"
MAX_UNPACKED_BYTES = 200 * 2**20  # one with the largest deck is a fifth of this


def is_saved_moment(path: Path) -> bool:
    """A zip that cannot be read is taken for one, so that it is not passed over in silence."""
    if path.suffix.lower() != ".zip":
        return False
    try:
        with zipfile.ZipFile(path) as packed:
            return LOG_NAME in packed.namelist()
    except (OSError, zipfile.BadZipFile):
        return True


def unpack(path: Path, folder: Path) -> Path:
    """Returns its log. The zip comes from a stranger, so it may name no file but its own."""
    try:
        with zipfile.ZipFile(path) as packed:
            if sum(member.file_size for member in packed.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path} holds more than the limit of {MAX_UNPACKED_BYTES // 2**20} MB.")
            packed.extractall(folder)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} cannot be unpacked: {error}.") from None
    log = folder / LOG_NAME
    named = named_sources(log, read_log(log).header)
    if any(not each.resolve().is_relative_to(folder.resolve()) for each in (*named.videos, named.deck or folder)):
        raise InputError(f"{path} is not a saved moment: its log names a file outside it.")
    return log
