"""Asks glibc to keep less of the memory that has been freed. Other systems are left as they are."""

import ctypes
import os
import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """For this process and those that it starts. With a heap each, our libraries' threads keep 50 MB that is free."""
    os.environ["MALLOC_ARENA_MAX"] = "1"
    _glibc("mallopt", _M_ARENA_MAX, 1)


def give_back_freed() -> None:
    _glibc("malloc_trim", 0)


def _glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
