"""What one thread has freed, another can use."""

import platform
import subprocess
import sys

import pytest

SCRIPT = """
import sys, threading, psutil
from referee.base.memory import share_one_heap

def work():
    pieces = [bytearray(50_000) for _ in range(400)]
    kept.append(pieces[-1])  # so that the heap cannot shrink
    del pieces
    freed.release()
    threading.Event().wait()

if sys.argv[1] == "shared":
    share_one_heap()
kept, freed, before = [], threading.Semaphore(0), psutil.Process().memory_info().rss
for _ in range(4):
    threading.Thread(target=work, daemon=True).start()
    freed.acquire()
print(psutil.Process().memory_info().rss - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc gives each thread a heap")
def test_threads_that_work_in_turn_need_the_memory_of_one(monkeypatch):
    monkeypatch.delenv("MALLOC_ARENA_MAX", raising=False)
    apart, shared = (int(subprocess.check_output([sys.executable, "-c", SCRIPT, how])) for how in ("apart", "shared"))
    assert shared < apart / 2
