"""The shipped network and the real voice, from a sound file to the call."""

import shutil
import wave
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from subprocess import CompletedProcess

import numpy as np
import pytest

from referee.base.arrays import Floats
from referee.game.opening import video_setup
from referee.game.playback import play_through
from referee.game.referee import Referee
from referee.rules.calls import Call
from referee.rules.hint import Hint
from referee.rules.observations import Card, Slap
from referee.rules.seats import Seat, parse_seats
from referee.rules.wording import call_speech
from referee.sound.cues import cue
from referee.sound.features import RATE_HZ
from referee.sound.listener import Listener, shipped_network
from referee.sound.piper import VOICE_RATE_HZ, Piper
from referee.sound.resample import Resampler
from referee.video.file import VideoFile
from referee.video.frame import Frame
from referee.video.track import read_audio
from referee.video.writer import VideoWriter
from referee.vision.view import PhotoFinish, View
from tests.sound.test_speakers import shout, teach

SPEECH = Path(__file__).parents[2] / "datasets" / "speech"
SHOUT = SPEECH / "stop" / "stop-thief.child.opus"
SAMPLES = sorted(SPEECH.glob("*/*.opus"))
Command = Callable[..., CompletedProcess[str]]


@pytest.fixture(scope="module")
def piper() -> Piper:
    return Piper()


def own_call(piper: Piper, text: str) -> Floats:
    return Resampler(VOICE_RATE_HZ, RATE_HZ)(piper(text))


def test_hear_prints_a_line_a_file_and_keeps_its_accuracy(referee_command: Command) -> None:
    assert len(SAMPLES) == 18
    done = referee_command("hear", *SAMPLES)
    assert (done.returncode, done.stderr) == (0, "")
    paths, answers = zip(*(line.split("\t") for line in done.stdout.splitlines()), strict=True)
    assert list(paths) == list(map(str, SAMPLES))
    tally = Counter((path.parent.name, answer) for path, answer in zip(SAMPLES, answers, strict=True))
    # What the shipped weights reach, of 6 and 12. New weights may not do worse.
    assert tally["stop", "stop"] >= 5
    assert tally["other", "-"] >= 11


def test_hear_names_each_bad_file_and_answers_for_the_rest(referee_command: Command, tmp_path: Path) -> None:
    shutil.copy(SHOUT, tmp_path / "Zoë [b] 声.opus")
    (tmp_path / "notes.wav").write_text("not sound")
    (tmp_path / "folder").mkdir()
    with wave.open(str(tmp_path / "stereo.wav"), "wb") as stereo:
        stereo.setparams((2, 2, 48_000, 0, "NONE", ""))
        stereo.writeframes((Resampler(RATE_HZ, 48_000)(read_audio(SHOUT)) * 300).astype("<i2").repeat(2).tobytes())
    done = referee_command("hear", "gone.wav", "./Zoë [b] 声.opus", "notes.wav", "folder", "stereo.wav", cwd=tmp_path)
    assert done.returncode == 2
    assert done.stdout == "./Zoë [b] 声.opus\tstop\nstereo.wav\tstop\n"
    errors = done.stderr.splitlines()
    assert all(name in line for name, line in zip(("gone.wav", "notes.wav", "folder"), errors, strict=True))


def test_silence_hiss_and_slaps_are_no_shout() -> None:
    rng, fade = np.random.default_rng(0), np.exp(-np.arange(RATE_HZ // 2) / 300)
    hiss = rng.normal(0, 0.02, 10 * RATE_HZ)
    sound = np.concatenate([np.zeros(RATE_HZ), hiss, hiss / 10 + np.tile(fade, 20) * rng.normal(0, 0.5, len(hiss))])
    assert Listener().hear_all(sound) == []


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("call", ["thief", "who_shouted"])
def test_the_referees_own_voice_on_a_sound_track_is_no_shout(piper: Piper, call: str, full: bool) -> None:
    sound = np.concatenate([cue(call), piper(call_speech(call, "Bo", 7, full=full))])
    assert Listener(shipped_network()).hear_all(Resampler(VOICE_RATE_HZ, RATE_HZ)(sound)) == []


@pytest.mark.parametrize("name", ["Zoë", "<b>Zoë</b>", "[[ɐ]]", "Bo\0", "Даша", "小明", "🥪", "\ud800"], ids=ascii)
def test_any_name_is_spoken_as_text_and_the_rest_of_the_call_with_it(piper: Piper, name: str) -> None:
    sound = piper(f"{name} takes it.")
    assert 0.35 < len(sound) / VOICE_RATE_HZ < 6
    assert 0.3 < np.abs(sound).max() < 1


class ThiefSeen:
    """Vision's part: a Thief lands at 1 s and Bo slaps it at 1.6 s. Each is reported 0.3 s later."""

    def __init__(self) -> None:
        self._due: list[Card | Slap] = [Card(1.0, "thief", "Ann"), Slap(1.6, "Bo", ("Bo",))]
        self.horizon = 0.0
        self.view = View()

    def see(self, frame: Frame, hint: Hint) -> list[Card | Slap]:
        self.horizon = frame.t - 0.3
        return [self._due.pop(0)] if self._due and self._due[0].t <= self.horizon else []

    def flush(self) -> list[Card | Slap]:
        return []

    def pop_finishes(self) -> list[PhotoFinish]:
        return []

    def reseat(self, seats: tuple[Seat, ...]) -> None:
        pass

    def close(self) -> None:
        pass


def call_on(sound: Floats, start_t: float, folder: Path) -> Call:
    """The call on a video whose sound track has `sound` at `start_t`."""
    with VideoWriter(folder / "thief.mp4", 15, RATE_HZ) as writer:
        writer.add_sound(start_t, sound)
        for number in range(75):
            writer.write(Frame(number / 15, np.zeros((64, 64, 3), np.uint8)))
    video = VideoFile(folder / "thief.mp4")
    referee = Referee(video_setup(video, parse_seats("Ann@6,Bo@12"), {}), None, watcher=ThiefSeen())
    (call,) = [call for step in play_through(referee, video.with_sound()) for call in step.calls]
    return call


@pytest.mark.parametrize(
    ("start_t", "expected"),
    [(0.2, "who_shouted"), (1.2, "thief"), (1.7, "thief"), (2.4, "thief"), (2.9, "who_shouted")],
    ids=["before the Thief", "before the slap", "with the slap", "just in time", "too late"],
)
def test_a_shout_on_the_sound_track_wins_the_thief_if_it_is_in_time(
    tmp_path: Path, start_t: float, expected: str
) -> None:
    call = call_on(read_audio(SHOUT), start_t, tmp_path)
    assert (call.call, call.t) == (expected, 1.6)
    assert "Bo" in call.text


def test_a_taught_voice_wins_the_thief_from_a_hand_that_did_not_shout(tmp_path: Path) -> None:
    teach(Ann="child", Bo="adult")
    call = call_on(shout("child", 102), 1.5, tmp_path)
    assert (call.call, call.player) == ("thief", "Ann")


def test_a_rendered_video_does_not_shout_for_the_players(piper: Piper, tmp_path: Path) -> None:
    assert call_on(own_call(piper, call_speech("thief", "Bo")), 1.9, tmp_path).call == "who_shouted"
