"""`referee replay` and `referee check`, with scripted eyes in place of vision."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from referee import SetupError
from referee.cli import replay
from referee.game import referee as referee_module
from referee.show import call_sounds
from referee.sound import voice
from referee.video.file import VideoFile
from referee.video.track import read_audio
from tests.game.fakes import GREY, ScriptedEars, lines_of, write_log, write_video
from tests.rules.script import THREE

GAME = "Ann:egg Bo:egg Cy,Bo!"
SEATED = ("--players", THREE)


@pytest.fixture
def video(tmp_path, sees):
    sees(GAME)
    return write_video(tmp_path / "game.mp4", 4)


@pytest.fixture
def log(tmp_path, video, run):
    assert run("replay", video, *SEATED, "--events", "game.jsonl", "--mute").code == 0
    return tmp_path / "game.jsonl"


def test_a_video_gives_calls_counts_and_a_log(run, video, tmp_path):
    done = run("replay", video, *SEATED, "--events", "new/Zoë 1.jsonl", "--mute")
    counts = "Ann has 17 cards, Bo has 17 cards, Cy has 20 cards; 0 cards on the pile."
    assert done == (0, f" 0:03.0  Double Decker! Cy takes 2 cards.\n{counts}\n", "")
    assert lines_of(tmp_path / "new/Zoë 1.jsonl")[3:5] == [
        {"t": 3, "type": "slap", "player": "Cy", "order": ["Cy", "Bo"], "margin_ms": 50},
        {"t": 3, "type": "call", "call": "double_decker", "player": "Cy", "at": 3.2, "text": done.out[9:41]}
        | {"speech": "Cy! Double Decker!"},
    ]


def test_faces_with_no_name_are_pointed_out(run, video, sees):
    sees("Ann:face-1 Bo:egg Cy:face-2")
    assert "Faces with no name: 2." in run("replay", video, *SEATED).err


def test_its_log_gives_the_same(run, video, log):
    assert run("replay", log) == run("replay", video, *SEATED)


def test_a_log_is_judged_without_any_vision_library(log):
    code = "import sys; from referee.cli.main import app; app(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, "replay", log], capture_output=True, text=True, check=True)
    assert "Double Decker!" in done.stdout
    assert not {"numpy", "cv2", "av", "mediapipe", "onnxruntime"} & set(done.stdout.split())


def test_rules_and_players_take_the_place_of_a_logs_own(run, log, tmp_path):
    done = run("replay", log, "--rule", "cards=12", "--players", THREE + ",Di@4", "--events", "again.jsonl")
    assert "Cy has 5 cards, Di has 3 cards" in done.out
    assert lines_of(tmp_path / "again.jsonl")[0]["rules"] == {"cards": 12}


def test_players_take_the_seats_that_a_log_says_were_found(run, tmp_path):
    near, far = "6 o'clock", "12 o'clock"
    source = write_log(
        tmp_path / "found.jsonl",
        {"type": "setup", "players": ""},
        {"t": 1, "type": "seat_found", "player": near, "clock": 6.3},
        {"t": 1, "type": "card", "card": "egg", "player": near},
        {"t": 2, "type": "seat_found", "player": far, "clock": 11.8},
        {"t": 2, "type": "card", "card": "egg", "player": far},
        {"t": 3, "type": "slap", "player": far, "order": [far, near]},
    )
    done = run("replay", source, "--players", "Ann@6,Bo@12", "--events", "named.jsonl")
    assert "Bo takes 2 cards.\nAnn has 26 cards, Bo has 28 cards; 0 cards" in done.out
    assert run("replay", "named.jsonl") == done


@pytest.mark.parametrize(
    ("loudness", "call"), [(None, "Stop Thief! Bo takes"), (0, "Stop Thief! Bo takes"), (0.1, "Who")]
)
def test_only_a_track_with_sound_on_it_is_listened_to(run, sees, tmp_path, monkeypatch, loudness, call):
    sees("Ann:thief Bo!")
    monkeypatch.setattr(referee_module, "_make_listener", lambda _: ScriptedEars([]))
    assert call in run("replay", write_video(tmp_path / "thief.mp4", 3, loudness), *SEATED).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.mp4"], "gone.mp4"),
        (["gone.jsonl"], "gone.jsonl: there is no such file"),
        (["o" * 300 + ".jsonl"], "cannot be read"),
        (["empty"], "folder"),
        (["notes.mp4"], "notes.mp4 is not a video"),
        (["notes.txt"], "notes.txt is not a video or a game log"),
        (["game.mp4", "--deck", "empty"], "empty is empty"),
        (["game.mp4", "--deck", "gone"], "gone"),
        (["game.mp4", "--players", "Ann@6"], '--players: A game needs 2 to 6 players, but 1 is given: "Ann"'),
        (["game.mp4", "--players", ""], "--players"),
        (["game.mp4", "--rule", "grace=1"], '--rule: There is no house rule "grace". The nearest is "grace_s"'),
        (["game.mp4", *SEATED, "--rule", "cards=2"], "too few for 3 players"),
        (["game.mp4", "--render", "out.gif"], "out.gif"),
        (["game.mp4", "--render", "empty/../game.mp4"], "would write over the game"),
        (["game.mp4", "--report", "notes.txt"], "notes.txt is a file"),
        (["game.mp4", "--report", "."], "index.html is there already"),
        (["game.jsonl", "--render", "game.mp4"], "would write over the game"),
        (["game.mp4", "game.jsonl"], "only videos can be joined"),
        (["game.mp4", "gone.mp4"], "gone.mp4"),
        (["game.mp4", "--speed", "0"], "--speed takes"),
        (["game.mp4", "--speed", "nan"], "--speed takes"),
        (["game.jsonl", "--speed", "4"], "--speed is for a video"),
        (["game.mp4", "--highlights", "notes.mp4"], "notes.mp4 is there already"),
        (["kept.jsonl"], "--events kept.jsonl would write over the game"),
    ],
)
def test_bad_input_names_its_cause_and_loses_nothing(run, log, tmp_path, arguments, message):
    (tmp_path / "empty").mkdir()
    for name in ("notes.mp4", "notes.txt", "kept.jsonl", "index.html"):
        (tmp_path / name).write_text("Buy bread.\n")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    done = run("replay", *arguments, "--events", "kept.jsonl")
    assert done.code == 2
    assert message in done.err
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_a_log_that_cannot_be_written_is_bad_input(run, video, log, tmp_path):
    for source in (video, log):
        done = run("replay", source, "--events", tmp_path)
        assert (done.code, "it is a folder" in done.err) == (2, True)


def test_a_video_that_was_cut_off_is_judged_with_a_warning(run, sees, tmp_path):
    sees(GAME)
    path = write_video(tmp_path / "cut.mkv", 20)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    done = run("replay", path, *SEATED)
    assert (done.code, "Double Decker!" in done.out, "cut off" in done.err) == (0, True, True)


def test_a_rendered_video_shows_and_says_each_call_when_it_was_made(run, video, tmp_path, monkeypatch):
    monkeypatch.setattr(call_sounds, "_piper_speech", lambda: lambda text: 0.5 * np.sin(np.arange(30_870) / 5))
    assert run("replay", video, *SEATED, "--render", "out.mp4").code == 0
    loud = np.flatnonzero(abs(read_audio(tmp_path / "out.mp4")) > 0.2) / 16_000
    assert (loud[0], loud[-1]) == pytest.approx((3.2, 4.7), abs=0.08)
    pictures = list(VideoFile(tmp_path / "out.mp4"))
    captioned = [frame.t for frame in pictures if abs(frame.image[152:165, 110:210].astype(int) - GREY).mean() > 20]
    assert (captioned[0], captioned[-1]) == pytest.approx((3.2, 4.6), abs=0.11)
    blue, _, red = pictures[0].image[20, 50].astype(int)
    assert blue > red + 30, "Bo's hand is outlined in his colour"


def test_with_no_voice_a_rendered_video_has_captions_and_one_line_says_why(run, video, sees, monkeypatch, tmp_path):
    def fail(text):
        raise SetupError("The download failed.")

    sees("Ann:muncher-2 Bo:egg")
    monkeypatch.setattr(call_sounds, "_piper_speech", lambda: fail)
    done = run("replay", video, *SEATED, "--render", "out.mp4")
    assert (done.code, done.err.count("The download failed.")) == (0, 1)
    assert len(list(VideoFile(tmp_path / "out.mp4"))) == 40


@pytest.mark.parametrize(("source", "when"), [("game.mp4", 3.2), ("game.jsonl", 3.0)])
@pytest.mark.parametrize("mute", [False, True])
def test_speak_keeps_to_true_speed(run, log, monkeypatch, source, when, mute):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    clock, spoken = Clock(), []
    monkeypatch.setattr(replay, "time", clock)
    for method in ("prepare", "wait_ready"):
        monkeypatch.setattr(voice.Voice, method, lambda *_: None)
    monkeypatch.setattr(voice.Voice, "say", lambda _, call: spoken.append((round(clock.now, 2), call.speech)))
    assert run("replay", source, *SEATED, "--speak", *["--mute"] * mute).code == 0
    assert spoken == ([] if mute else [(when, "Cy! Double Decker!")])
    assert clock.now >= 3


def test_a_name_stays_text(run, tmp_path):
    name = '<b>"Zoë"</b>[red]{0}'
    card = {"t": 1, "type": "card", "card": "<i>", "player": name}
    setup = {"type": "setup", "players": f"{name}@6,Bo@12"}
    source = write_log(tmp_path / "a&b.jsonl", setup, card, {"t": 2, "type": "slap", "player": name, "order": [name]})
    assert f"Slip slap! {name} pays a card." in run("replay", source, "--report", "out").out
    page = (tmp_path / "out/index.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;&quot;Zoë&quot;&lt;/b&gt;[red]{0} pays" in page
    assert not any(raw in page for raw in ("<b>", "<i>", "a&b"))


@pytest.mark.parametrize("encoding", ["ascii:strict", "ascii:surrogateescape"])
def test_a_terminal_that_lacks_a_letter_shows_its_code(tmp_path, encoding):
    card = {"t": 1, "type": "card", "card": "muncher-1", "player": "Bo"}
    source = write_log(tmp_path / "a.jsonl", {"type": "setup", "players": "Zoë@6,Bo@12"}, card)
    command = [sys.executable, "-c", "from referee.cli.main import main; main()", "replay", source]
    assert rb"Zo\xeb owes" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": encoding})


def append(log, line):
    log.write_text(log.read_text(encoding="utf-8") + json.dumps(line) + "\n", encoding="utf-8")


def test_check_passes_a_recording_that_agrees_with_its_log(run, log, tmp_path):
    write_video(tmp_path / "game.part2.mkv", 1)
    append(log, {"t": 60, "type": "card", "card": "muncher-1", "player": "Cy"})
    done = run("check", ".", "--at-least", 100)
    assert done.code == 0
    assert done.out.startswith("game: cards 2/2, calls 1/1, clear slaps 1/1, blunders 0, wrong hands 0, false slaps 0")


def test_check_prints_what_the_table_corrected_and_fails(run, log):
    append(log, {"t": 3.9, "type": "correction", "action": "overrule", "target": 3, "player": "Bo"})
    done = run("check", ".", "--at-least", 90)
    assert done.code == 1
    assert "3.00 s  call: wanted double_decker (Bo), got double_decker (Cy)" in done.out
    assert "wrong hands 1" in done.out
    assert run("check", ".").code == 0


def test_check_tells_the_replay_what_no_camera_could_see(run, log):
    append(log, {"t": 2.5, "type": "correction", "action": "pause", "paused": True})
    done = run("check", ".", "--at-least", 100)
    assert (done.code, "calls" in done.out) == (0, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["gone"], "no such folder"), (["."], "holds no recording"), ([".", "--at-least", "nan"], "--at-least")],
)
def test_check_refuses_bad_input(run, arguments, message):
    done = run("check", *arguments)
    assert (done.code, message in done.err) == (2, True)


def test_check_cannot_pass_on_nothing(run, sees, tmp_path):
    sees("")
    write_video(tmp_path / "idle.mp4", 1)
    write_log(tmp_path / "idle.truth.jsonl", {"type": "setup", "players": THREE})
    assert run("check", ".", "--at-least", 90).code == 2


def test_bad_input_comes_back_from_the_process_pool(run, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.mp4").write_text("Buy bread.")
        write_log(tmp_path / f"{name}.jsonl", {"type": "setup", "players": THREE})
    done = run("check", ".", "--jobs", 2)
    assert (done.code, "a.mp4 is not a video" in done.err) == (2, True)
