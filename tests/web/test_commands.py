"""`play` and `demo` as the command line runs them."""

import itertools
import re
import signal
import socket
import sys

import httpx
import pytest
from typer.testing import CliRunner

from referee import InputError
from referee.base.paths import BUILTIN_DECK, home_dir
from referee.cli import demo as demo_module
from referee.cli.main import app
from referee.log.file import read_log
from referee.video.file import VideoFile
from referee.video.writer import VideoWriter
from referee.web import camera_input, host
from tests.datasets import SHORT
from tests.web.command import Running

SEATS = "Ann@6,Bo@10,Cy@2"
QUIETLY = ("--no-browser", "--mute", "--port", "0")


@pytest.fixture(scope="module")
def opening(tmp_path_factory):
    """The short game, up to just after its first slap."""
    path = tmp_path_factory.mktemp("opening") / "first slap.mkv"
    with VideoWriter(path, crf=16, preset="ultrafast") as writer:
        for frame in itertools.takewhile(lambda frame: frame.t < 5, VideoFile(SHORT / "game.mp4")):
            writer.write(frame)
    return path


@pytest.fixture
def run(monkeypatch):
    """In this process. Errors are raised, and a video waits for a busy machine."""
    opener = camera_input.open_camera
    monkeypatch.setattr(
        camera_input, "open_camera", lambda source, **given: opener(source, **given | {"patient": True})
    )
    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSH_CONNECTION", "yes")

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return run


def test_play_makes_the_calls_of_replay_and_its_recording_is_a_test_case(run, opening, tmp_path):
    table = ("--deck", BUILTIN_DECK, "--players", SEATS)
    live, replayed = tmp_path / "case" / "live.jsonl", tmp_path / "replayed.jsonl"
    result = run("play", "--camera", opening, *table, "--events", live, "--record", *QUIETLY)
    run("replay", opening, *table, "--events", replayed, "--mute")
    assert "Double Decker! Bo takes 2 cards." in result.stdout
    assert "Frames: 150 delivered, 0 dropped" in result.stderr
    assert (read_log(live).observations, read_log(live).calls) == (
        read_log(replayed).observations,
        read_log(replayed).calls,
    )
    run("check", live.parent, "--at-least", 100, "--jobs", 1)
    assert not list(home_dir().glob("unfinished/*"))


def test_with_nobody_at_the_page_play_finds_the_seats_and_the_faces(run, opening, monkeypatch):
    monkeypatch.setattr(host, "PAGE_WAIT_S", 0)
    calls = run("play", "--camera", opening, *QUIETLY).stdout
    assert re.search(r"Double Decker! (9|10|11) o'clock takes 2 cards", calls)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no polite kill")
def test_a_killed_game_goes_on_with_resume(run, opening, tmp_path):
    events = tmp_path / "game.jsonl"
    table = ("--deck", BUILTIN_DECK, "--players", SEATS, "--events", events, "--record", "--port", 0)
    with Running("play", "--camera", SHORT / "game.mp4", *table) as referee:
        assert "Slamwich" in httpx.get(referee.url(), trust_env=False, timeout=60).text
        assert "Double Decker!" in referee.process.stdout.readline()
        referee.process.send_signal(signal.SIGTERM)
        assert "will offer to resume" in referee.end()[1]
    assert max(frame.t for frame in VideoFile(tmp_path / "game.mkv")) >= read_log(events).calls[0].t
    run("play", "--resume", "--camera", opening, *QUIETLY)
    assert [call.call for call in read_log(events).calls].count("double_decker") == 2


def test_with_no_screen_the_demo_prints_its_calls_writes_a_video_and_ends(run, opening, monkeypatch, tmp_path):
    monkeypatch.setattr(demo_module, "_VIDEO", opening)
    monkeypatch.setattr("referee.show.call_sounds._piper_speech", lambda: None)
    monkeypatch.chdir(tmp_path)
    assert "Double Decker! Bo takes 2 cards." in run("demo", "--mute", "--port", 0).stdout
    assert len(list(VideoFile(tmp_path / "referee-demo.mp4"))) >= 150
    assert [path.name for path in home_dir().iterdir()] == ["page-secret"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--players", "Ann@6"], "--players: A game needs 2 to 6"),
        (["--rule", "caoch=true"], 'The nearest is "coach"'),
        (["--deck", "nowhere"], "nowhere"),
        (["--camera", "missing.mp4"], "missing.mp4"),
        (["--resume"], "no unfinished game"),
        (["--resume", "--players", SEATS], "takes the deck, the players"),
    ],
)
def test_bad_input_is_named_and_leaves_an_older_log_alone(run, tmp_path, arguments, words):
    events = tmp_path / "old.jsonl"
    events.write_text(old := '{"type": "setup", "players": "Ann@6,Bo@12"}')
    with pytest.raises(InputError, match=words):
        run("play", *arguments, *([] if "--resume" in arguments else ["--events", events]), *QUIETLY)
    assert events.read_text() == old


def test_the_log_never_replaces_the_video(run, opening):
    with pytest.raises(InputError, match="is not a game log"):
        run("play", "--camera", opening, "--players", SEATS, "--events", opening, *QUIETLY)


def test_a_port_in_use_is_exit_2_with_no_traceback(referee_command):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        done = referee_command("play", "--no-browser", "--mute", "--port", ours.getsockname()[1])
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "--port" in done.stderr
