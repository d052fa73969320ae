"""Writing a file whole, and reading text."""

import itertools
import json
import os
import sys

import pytest

from referee import InputError
from referee.base.files import write_whole
from referee.base.text import read_text
from referee.log.writer import LogWriter

OLD = b'{"type": "setup", "players": "Ann@6,Bo@12"}\r\n{"t": 1, "ty'
NEW = b'{"type": "setup", "players": "Ann@6,Bo@12"}\n'
NAMES = ["Ann", "Zoë", "ÉÈÊË", "O\u2019Neil", "李", "Оля", "محمد", "😀🎉"]


def test_a_resumed_log_is_on_the_disk_before_it_takes_the_old_ones_name(tmp_path, monkeypatch):
    def fsync(handle):
        states.append((path.read_bytes(), [draft.read_bytes() for draft in tmp_path.glob(".*")]))

    path, states = tmp_path / "game.jsonl", []
    path.write_bytes(OLD)
    monkeypatch.setattr(os, "fsync", fsync)
    LogWriter(path, None).close()
    assert (states[0], states[-1]) == ((OLD, [NEW]), (NEW, []))


def test_a_disk_that_fails_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def fsync(handle):
        raise OSError(5, "Input/output error")

    (path := tmp_path / "game.jsonl").write_bytes(OLD)
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(InputError, match="Input/output error"):
        LogWriter(path, None)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [OLD]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs links and modes")
def test_a_link_stays_a_link_and_a_private_file_private(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_whole(link, NEW)
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, NEW, 0o600)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_short_names_in_any_script_are_read_as_they_were_typed(encoding, tmp_path):
    for one, other in itertools.product(NAMES, repeat=2):
        lines = json.dumps({"type": "card", "player": one}, ensure_ascii=False) + "\n"
        for text in (f'players = "{one}@6,{other}@12"', lines * 3):
            (tmp_path / "file").write_bytes(text.encode(encoding))
            assert read_text(tmp_path / "file", 1000) == text


def test_bytes_in_no_known_encoding_are_refused_with_the_cure(tmp_path):
    (path := tmp_path / "game.jsonl").write_bytes(b"{\x81\xd8\xd8\x00\x00}\n")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_text(path, 100)
