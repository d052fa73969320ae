"""No output costs a file that cannot be made again."""

import errno
import itertools
import shutil

import pytest

import referee
from referee import SetupError
from referee.base.paths import BUILTIN_DECK
from referee.show import call_sounds
from referee.video.recorder import Recorder
from referee.video.writer import VideoWriter
from tests.game.fakes import frames, lines_of, write_log, write_video
from tests.rules.script import THREE

REPLAY = ("replay", "game.mp4", "--players", THREE, "--mute")
PLAY = ("play", "--camera", "game.mp4", "--players", THREE, "--mute", "--no-browser", "--port", "0")
OVERRULE = b'{"t": 5, "type": "correction", "action": "overrule", "target": 3, "player": "Bo"}\n'


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def home(tmp_path, sees, monkeypatch):
    def no_voice(text):
        raise SetupError("None here.")

    sees("Ann:egg Bo:egg Cy,Bo!")
    monkeypatch.setattr(call_sounds, "_piper_speech", lambda: no_voice)
    write_video(tmp_path / "game.mp4", 4)
    write_video(tmp_path / "holiday.mp4", 1)
    with Recorder(tmp_path / "recorded.mkv") as recorder:
        recorder.write(frames(1)[0])
    for name in ("photo.png", "photo.webp", "taxes.pdf"):
        shutil.copy(BUILTIN_DECK / "egg.webp", tmp_path / name)
    for name in ("site", "deck"):
        (tmp_path / name).mkdir()
    for food in ("egg", "jam"):
        shutil.copy(BUILTIN_DECK / f"{food}.webp", tmp_path / "deck")
    (tmp_path / "site/index.html").write_text("<h1>Mine</h1>")
    (tmp_path / "notes.txt").write_text("Milk")
    write_log(tmp_path / "steps.jsonl", {"type": "walk", "steps": 900})
    write_log(tmp_path / "old.jsonl", {"type": "setup", "players": THREE})


@pytest.mark.parametrize(
    "command",
    [
        *((*REPLAY, "--events", name) for name in ("holiday.mp4", "photo.webp", "notes.txt", "steps.jsonl")),
        *((*REPLAY, "--render", name) for name in ("holiday.mp4", "recorded.mkv", "photo.png")),
        *((*REPLAY, "--report", name) for name in ("holiday.mp4", "site")),
        (*REPLAY, "--deck", "deck", "--report", "deck"),
        (*REPLAY, "--events", "old.jsonl", "--render", "holiday.mp4"),
        ("replay", "old.jsonl", "--events", "holiday.mp4"),
        (*PLAY, "--events", "holiday.mp4"),
        (*PLAY, "--record", "--events", "new.mkv"),
        ("demo", "--no-browser", "--mute", "--events", "holiday.mp4"),
        ("deck", "check", "deck", "--sheet", "photo.png"),
        ("deck", "print", "--no-backs", "taxes.pdf"),
    ],
    ids=lambda command: " ".join((command[0], *command[-2:])),
)
def test_a_file_that_is_not_ours_is_left_as_it_is(run, tmp_path, command):
    before = everything(tmp_path)
    done = run(*command)
    assert (done.code, command[-1] in done.err) == (2, True)
    assert everything(tmp_path) == before


def test_a_recording_replaces_nothing(run, tmp_path):
    before = everything(tmp_path)
    done = run(*PLAY, "--record", "--events", "recorded.jsonl")
    assert (done.code, "recorded.mkv is there already" in done.err, everything(tmp_path)) == (2, True, before)


@pytest.mark.parametrize(
    "command",
    [
        (*REPLAY, "--events", "new.jsonl", "--render", "new.mp4", "--report", "new"),
        (*REPLAY, "--render", "new.mkv"),
        ("deck", "check", "deck", "--sheet", "new.png"),
        ("deck", "print", "--no-backs", "new.pdf"),
    ],
    ids=lambda command: command[-1],
)
def test_our_own_outputs_are_replaced(run, tmp_path, command):
    assert run(*command).code == 0
    names = set(everything(tmp_path))
    assert (run(*command).code, set(everything(tmp_path))) == (0, names)


@pytest.mark.parametrize("command", [REPLAY, ("replay", "old.jsonl")], ids=["video", "log"])
def test_a_log_with_corrections_is_kept_under_the_name_that_is_given(run, tmp_path, command):
    path = tmp_path / "game.jsonl"
    for kept in ("game.kept-1.jsonl", "game.kept-2.jsonl"):
        run(*REPLAY, "--events", path)
        path.write_bytes(corrected := path.read_bytes() + OVERRULE)
        done = run(*command, "--events", path)
        assert (done.code, f"holds corrections, so it is kept as {tmp_path / kept}." in done.err) == (0, True)
        assert ((tmp_path / kept).read_bytes(), lines_of(path, "correction")) == (corrected, [])


def test_the_library_keeps_a_log_that_was_typed(tmp_path):
    typed = (tmp_path / "old.jsonl").read_bytes()
    with pytest.warns(UserWarning, match=r"kept as .*old\.kept-1\.jsonl"):
        list(referee.replay(tmp_path / "game.mp4", players=THREE, events=tmp_path / "old.jsonl"))
    assert (tmp_path / "old.kept-1.jsonl").read_bytes() == typed


@pytest.mark.parametrize("option", ["--events", "--render", "--highlights"])
def test_no_other_output_may_be_the_reports_page(run, tmp_path, option):
    done = run(*REPLAY, "--report", "out", option, "out/index.html")
    assert (done.code, "would write over" in done.err, (tmp_path / "out").exists()) == (2, True, False)


@pytest.mark.parametrize("option", ["--render", "--highlights"])
@pytest.mark.parametrize("mishap", [KeyboardInterrupt(), OSError(errno.ENOSPC, "Full")], ids=["Ctrl-C", "full disk"])
def test_a_video_that_is_cut_off_leaves_the_earlier_one(run, tmp_path, monkeypatch, option, mishap):
    assert run(*REPLAY, option, "new.mp4").code == 0
    before, frames_written = everything(tmp_path), itertools.count()

    def fail_midway(*_):
        if next(frames_written) == 20:
            raise mishap

    with monkeypatch.context() as patch:
        patch.setattr(VideoWriter, "_write_sound", fail_midway)
        assert run(*REPLAY, option, "new.mp4").code != 0
    assert everything(tmp_path) == before
    assert run(*REPLAY, option, "new.mp4").code == 0


KILLED_WRITER = """
import os, sys, numpy
from referee.video.frame import Frame
from referee.video.writer import VideoWriter

writer = VideoWriter(sys.argv[1])
for number in range(60):
    writer.write(Frame(number / 30, numpy.zeros((64, 64, 3), "uint8")))
os._exit(9)
"""


def test_a_killed_render_leaves_the_earlier_one_and_the_retry_removes_its_draft(run, python, tmp_path):
    run(*REPLAY, "--render", "new.mp4")
    before = everything(tmp_path)
    assert python(KILLED_WRITER, tmp_path / "new.mp4").returncode == 9
    assert before.items() < everything(tmp_path).items()
    assert (run(*REPLAY, "--render", "new.mp4").code, set(everything(tmp_path))) == (0, set(before))


def test_a_name_that_no_font_has_gets_one_warning(run):
    done = run("replay", "game.mp4", "--players", "Ann@6,Bo@10,Cy@2,Di\U0010fffd@4", "--render", "new.mp4", "--mute")
    assert (done.code, done.err.count("No font on this computer has the letters of Di")) == (0, 1)


@pytest.mark.parametrize("name", ["\u200b", "\u3164 \u2060", "\ufe0f"])
def test_a_name_that_cannot_be_seen_is_refused_when_typed_and_kept_in_an_old_log(run, tmp_path, name):
    done = run("replay", "game.mp4", "--players", f"Ann@6,{name}@12")
    assert (done.code, "Type a name" in done.err) == (2, True)
    assert run("replay", write_log(tmp_path / "then.jsonl", {"type": "setup", "players": f"Ann@6,{name}@12"})).code == 0
