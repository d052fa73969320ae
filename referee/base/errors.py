"""Errors whose message is written for the user: it names the cause and what to do next."""

import difflib
from collections.abc import Iterable

_MAX_QUOTED_CHARS = 60


class RefereeError(Exception):
    """The base of every error that the referee raises on purpose."""


class InputError(RefereeError):
    """A file, option or value that the user gave cannot be used. The command exits with 2."""


class SetupError(RefereeError):
    """This machine lacks a library, a model or a device. The command exits with 1."""


def quote(value: object) -> str:
    """A value for an error message: in quotes, and cut short if it is long."""
    text = str(value)
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text[:_MAX_QUOTED_CHARS])
    return f'"{shown}{"..." if len(text) > _MAX_QUOTED_CHARS else ""}"'


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.0) -> str | None:
    """The choice that `word` most resembles, if their likeness from 0 to 1 reaches `cutoff`."""
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(word[:_MAX_QUOTED_CHARS].casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None
