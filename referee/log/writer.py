"""Writes a game log a line at a time, and never at the cost of a file that cannot be made again."""

import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Self

from referee.base.errors import InputError
from referee.base.files import check_replaceable, free_name, unwritable, write_whole
from referee.base.language import later
from referee.base.locks import hold
from referee.log.file import read_lines, type_of
from referee.log.lines import Line, line_of, setup_line
from referee.rules.calls import Call
from referee.rules.observations import Observation
from referee.rules.setup import Setup

# JSON allows these bare, but many readers take them for line ends.
_ESCAPES = {0x85: "\\u0085", 0x2028: "\\u2028", 0x2029: "\\u2029"}


def check_log_path(path: Path) -> None:
    """Refuses a path that holds anything but a game log, or one that another referee is writing."""
    hold(path).close()
    check_replaceable(path, later("game log"), _is_game_log)


def make_room(path: Path, tell: Callable[[str], None]) -> None:
    """Moves aside a log at `path` that holds somebody's work, and tells where it went."""
    check_log_path(path)
    if path.is_file() and (work := _work_in(path)):
        kept = free_name(path, "kept")
        try:
            path.rename(kept)
        except OSError as error:
            raise unwritable(path, later("log"), error) from None
        tell(f"{path} {work}, so it is kept as {kept}.")


def is_kept(path: Path) -> bool:
    """Whether `make_room` has moved this log aside, so that its game has a newer one."""
    return re.search(r"\.kept-\d+$", path.stem) is not None


def rewrite_setup(path: Path, fields: Line) -> None:
    """Changes fields of a log's setup, and nothing else."""
    rewrite_lines(path, lambda line: line | fields if type_of(line) == "setup" else line)


def rewrite_lines(path: Path, change: Callable[[Line], Line]) -> None:
    """Whole or not at all, and never while another referee has the log open."""
    try:
        with hold(path):
            write_whole(path, b"".join(_encode(change(line)) for _, line in read_lines(path)))
    except OSError as error:
        raise unwritable(path, later("log"), error) from None


def _is_game_log(path: Path) -> bool:
    try:
        return any(type_of(line) == "setup" and "players" in line for _, line in read_lines(path))
    except InputError:
        return False


def _work_in(path: Path) -> str | None:
    """What judging the same game again would not bring back."""
    try:
        for _, line in read_lines(path):
            if type_of(line) == "correction" and not line.get("seen"):
                return "holds corrections"
            if type_of(line) == "setup" and "version" not in line:
                return "was not written by the referee"
    except InputError:
        return "has been edited"
    return None


class LogWriter:
    """Starts a log, with `extra` as further fields of its setup. With no `setup` it goes on with an existing one.

    A disk that fails later does not stop the game: `problem` says so.
    """

    def __init__(self, path: Path, setup: Setup | None, extra: Mapping[str, object] | None = None) -> None:
        self.problem: str | None = None
        self._path = path
        self._held = hold(path)
        try:
            if setup is None:
                _mend(path)
            else:
                make_room(path, lambda _: None)  # a caller with somebody to tell has done this already
                if not path.parent.exists():
                    path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("ab" if setup is None else "wb")
        except OSError as error:
            raise InputError(self._explain(error)) from None
        if setup is not None:
            line = setup_line(setup)
            self.write(line | {key: value for key, value in (extra or {}).items() if key not in line})

    def write(self, thing: Observation | Call | Line) -> None:
        if self.problem or self._file.closed:
            return
        try:
            self._file.write(_encode(thing if isinstance(thing, dict) else line_of(thing)))
            self._file.flush()
        except OSError as error:
            self.problem = self._explain(error)

    def withdraw(self, call: Call) -> None:
        """Records that a call which was logged no longer stands."""
        self.write(line_of(call) | {"type": "withdrawn"})

    def end_footage(self, t: float) -> None:
        self.write({"t": t, "type": "footage_end"})

    def close(self) -> None:
        if self._file.closed:
            return
        try:
            with self._held, self._file:
                if self._path.is_file():
                    self._file.flush()
                    os.fsync(self._file.fileno())
        except OSError as error:
            self.problem = self.problem or self._explain(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _explain(self, error: OSError) -> str:
        return str(unwritable(self._path, later("log"), error))


def _encode(line: Line) -> bytes:
    text = json.dumps(line, ensure_ascii=False, default=float).translate(_ESCAPES)
    return text.encode("utf-8", errors="backslashreplace") + b"\n"


def _mend(path: Path) -> None:
    """Makes a log fit to be added to: UTF-8, with no torn line. A crash meanwhile leaves the old file whole."""
    write_whole(path, b"".join(_encode(line) for _, line in read_lines(path)))
