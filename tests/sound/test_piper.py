"""How espeak is started: only once, and on Windows by a path that it can open."""

import pytest
from piper import espeakbridge, phonemize_espeak, voice

from referee import SetupError
from referee.sound import piper as piper_module
from referee.sound.piper import Piper


@pytest.fixture
def starts(monkeypatch):
    """The folders in which espeak is told to start, after its one real start."""
    Piper()
    folders = []
    monkeypatch.setattr(espeakbridge, "initialize", folders.append)
    return folders


@pytest.fixture
def jose(monkeypatch, tmp_path, starts):
    """A home folder with an accent, on Windows. Gives its short name."""
    for name in ("José", "JOS~1"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(phonemize_espeak, "ESPEAK_DATA_DIR", tmp_path / "José")
    monkeypatch.setattr(voice, "_ESPEAK_PHONEMIZER", None)
    monkeypatch.setattr(piper_module, "_is_windows", lambda: True)
    return tmp_path / "JOS~1"


def test_a_voice_that_is_loaded_again_does_not_start_espeak_again(starts):
    """It would go on with a phoneme table that it has freed."""
    assert Piper()("Νίκος! Slap!").max() > 0.5
    assert starts == []


def test_the_voice_speaks_by_the_short_name(jose, starts, monkeypatch):
    monkeypatch.setattr(piper_module, "_short_name", lambda _: str(jose))
    assert Piper()("Slap!").max() > 0.5
    assert starts == [str(jose)]


def test_a_disk_with_no_short_names_gets_captions_and_the_cure(jose, monkeypatch):
    monkeypatch.setattr(piper_module, "_short_name", str)
    with pytest.raises(SetupError, match=r"José.*plain folder"):
        Piper()
