"""Reads text files in any of Unicode's encodings. An old code page cannot be told from another, so it is refused."""

import codecs
import json
from pathlib import Path

from referee.base.errors import InputError
from referee.base.files import unreadable
from referee.base.language import tr


def read_text(path: Path, max_bytes: int, *, may_be_torn: bool = False) -> str:
    """The file's text, with `\\n` line ends. A larger file is refused without being read to its end.

    A file that is written as it grows `may_be_torn`: a crash can leave half a character at its end, and then zeros.
    """
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise InputError(tr("{path}: there is no such file.", path=path)) from None
    except OSError as error:
        raise unreadable(path, error) from None
    if len(data) > max_bytes:
        raise InputError(
            tr("{path} is larger than the limit of {mb} MB.", path=path, mb=format(max_bytes / 2**20, "g"))
        )
    encoding = json.detect_encoding(data)
    if may_be_torn and encoding.startswith("utf-8"):
        data = data.rstrip(b"\0")
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(data, final=not may_be_torn)
    except UnicodeDecodeError as error:
        raise InputError(
            tr(
                "{path}, line {number}: its encoding is not UTF-8. It may be a code page such as Windows-1251 or "
                "Windows-1252, and those cannot be told apart. Save it as UTF-8.",
                path=path,
                number=error.object.count(b"\n", 0, error.start) + 1,
            )
        ) from None
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
