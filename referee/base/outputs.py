"""Keeps a command's outputs off its input, and off each other."""

import os
from collections.abc import Mapping
from pathlib import Path

from referee.base.errors import InputError


def check_outputs(source: Path | None, outputs: Mapping[str, Path | None]) -> None:
    """Refuses outputs, given by option, that would be written over the source or over each other."""
    taken = {"the game that is being read": source} if source else {}
    for option, path in outputs.items():
        if path is None:
            continue
        for what, other in taken.items():
            if _same_file(path, other):
                raise InputError(f"{option} {path} would write over {what}. Give it another name.")
        taken[f"the file of {option}"] = path


def _same_file(a: Path, b: Path) -> bool:
    try:
        return a.samefile(b)
    except OSError:
        return os.path.normcase(os.path.realpath(a)) == os.path.normcase(os.path.realpath(b))
