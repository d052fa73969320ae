"""A log that names its video and its deck, with scripted eyes in place of vision."""

import shutil

import numpy as np
import pytest

from referee.base.paths import BUILTIN_DECK
from referee.rules.observations import Retract
from referee.show import call_sounds
from referee.video.file import VideoFile
from referee.video.track import read_audio
from tests.cli.test_replay import GAME, SEATED, append
from tests.game.fakes import ScriptedEyes, lines_of, write_video
from tests.rules.script import sightings


@pytest.fixture
def log(tmp_path, sees, run):
    sees(GAME)
    (tmp_path / "games").mkdir()
    videos = [write_video(tmp_path / f"games/part {number}.mp4", 2) for number in (1, 2)]
    assert run("replay", *videos, *SEATED, "--deck", BUILTIN_DECK, "--events", "games/a.jsonl").code == 0
    return tmp_path / "games/a.jsonl"


def test_it_stands_alone_and_moves_with_its_folder(run, log, tmp_path):
    setup = lines_of(log)[0]
    assert (setup["video"], setup["deck"]) == (["part 1.mp4", "part 2.mp4"], str(BUILTIN_DECK))
    log.parent.rename(tmp_path / "moved")
    done = run("check", "moved", "--at-least", 100)
    assert (done.code, done.err, "cards 2/2, calls 1/1" in done.out) == (0, "", True)


def test_a_copy_in_another_folder_names_the_same_video(run, log):
    assert run("replay", log, "--events", "elsewhere/b.jsonl").code == 0
    assert run("check", "elsewhere", "--at-least", 100).code == 0


@pytest.mark.parametrize("command", [("check", "games"), ("replay", "games/a.jsonl", "--render", "out.mp4")])
def test_a_video_that_has_moved_or_changed_is_named(run, log, tmp_path, command):
    video = log.with_name("part 2.mp4")
    shutil.move(video, tmp_path)
    done = run(*command)
    assert (done.code, "has moved" in done.err, "part 2.mp4" in done.err) == (2, True, True)
    write_video(video, 3)
    done = run(*command)
    assert (done.code, "part 2.mp4 differs" in done.err) == (2, True)


def test_it_is_rendered_with_the_corrected_calls_at_their_own_times(run, log, tmp_path, monkeypatch):
    spoken = []
    monkeypatch.setattr(
        call_sounds, "_piper_speech", lambda: lambda call: spoken.append(call.text) or np.full(4000, 0.5)
    )
    append(log, {"t": 3.9, "type": "correction", "action": "overrule", "target": 3, "player": "Bo"})
    assert run("replay", log, "--render", "out.mp4", "--mute").code == 0
    assert spoken == ["Double Decker! Bo takes 2 cards."]
    assert np.flatnonzero(abs(read_audio(tmp_path / "out.mp4")) > 0.2)[0] / 16_000 == pytest.approx(3, abs=0.11)
    assert len(list(VideoFile(tmp_path / "out.mp4"))) == 40


@pytest.mark.parametrize("speed", [4, 0.25])
def test_its_speed_is_kept_for_the_next_reader(run, sees, tmp_path, speed):
    sees("Ann:egg")
    run("replay", write_video(tmp_path / "slow.mp4", 8), *SEATED, "--speed", speed, "--events", "slow.jsonl")
    lines = lines_of(tmp_path / "slow.jsonl")
    assert (lines[0]["speed"], lines[-1]["t"]) == (4, pytest.approx(2, abs=0.05))


@pytest.mark.parametrize(("gap_s", "options", "warned"), [(4, (), True), (2, (), False), (4, ("--speed", 1), False)])
def test_a_game_that_looks_slowed_gets_a_warning(run, sees, tmp_path, gap_s, options, warned):
    sees(f" +{gap_s} ".join(["Ann:egg", "Bo:jam", "Cy:tuna", "Ann:bacon"]))
    assert ("--speed" in run("replay", write_video(tmp_path / "a.mp4", 1), *SEATED, *options).err) == warned


def test_an_untouched_log_passes_though_the_referee_took_a_call_back(run, tmp_path, monkeypatch):
    script = [*sightings("Ann:egg Bo:muncher-2"), Retract(2.5, 2, "card")]
    monkeypatch.setattr("referee.game.referee._make_watcher", lambda faces, seats: ScriptedEyes(script))
    run("replay", write_video(tmp_path / "a.mp4", 4), *SEATED, "--events", "a.jsonl")
    assert (len(lines_of(tmp_path / "a.jsonl", "withdrawn")), run("check", ".", "--at-least", 100).code) == (1, 0)
