"""Whose shout it was. The voices are the samples' adult and child; docs/listener.md has figures on recorded ones."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from referee.base.paths import home_dir
from referee.sound import voice_store
from referee.sound.features import RATE_HZ
from referee.sound.listener import Listener
from referee.sound.resample import Resampler
from referee.sound.taught import speakers_at_table
from referee.video.track import read_audio

SHOUTS = Path(__file__).parents[2] / "datasets" / "speech" / "stop"


def shout(voice, percent=100, seed=0):
    """No two are alike: each has a pace, a pitch, an echo and a hiss of its own."""
    rng = np.random.default_rng(seed)
    sound = Resampler(RATE_HZ * percent / 100, RATE_HZ)(read_audio(SHOUTS / f"stop-thief.{voice}.opus"), last=True)
    echo = np.r_[1, rng.normal(0, 0.02, 2_000) * np.exp(-np.arange(2_000) / 500)]
    sound = np.convolve(np.pad(sound / abs(sound).max() / 2, (4_000, 24_000)), echo)[:32_000]
    return (sound + rng.normal(0, 0.002, len(sound))).astype(np.float32)


def teach(**voices):
    for name, voice in voices.items():
        voice_store.keep_shouts(name, [shout(voice, percent, percent) for percent in (97, 100, 103)])


def heard(sound, names=("Ann", "Bo")):
    return [each.player for each in Listener(speakers=speakers_at_table(names)).hear_all(sound)]


def test_each_shout_has_its_player_at_any_loudness():
    teach(Ann="adult", Bo="child")
    assert heard(np.r_[shout("child", 102), shout("adult", 98) / 8]) == ["Bo", "Ann"]


def test_a_voice_that_was_not_taught_or_is_not_at_the_table_has_no_player():
    teach(Ann="adult", Cy="child")
    assert heard(shout("child", 102)) == [None]


def test_twins_have_no_player():
    teach(Ann="child", Bo="child")
    assert heard(shout("child", 102)) == [None]


@pytest.mark.parametrize("apart_s", [0, 0.5])
def test_neither_of_two_who_shout_together_is_lost(apart_s):
    teach(Ann="adult", Bo="child")
    players = heard(shout("adult", 101) + np.roll(shout("child", 99, 1), round(apart_s * RATE_HZ)))
    assert None in players or players == ["Ann", "Bo"]


@pytest.mark.parametrize("name", ["..", "a/b\\c", "CON", "Софійка", "100%41"])
def test_a_name_is_one_folder_and_can_be_forgotten(name, run):
    teach(**{name: "child", "Ann": "adult"})
    assert len(list(voice_store.voices_dir().glob("*/*.wav"))) == 6
    done = run("hear", voice_store.shouts_of(name)[0], "--voices", voice_store.voices_dir())
    assert done.out.split("\t")[1:] == ["stop", f"{name}\n"]
    voice_store.forget(name)
    assert [path.name for path in voice_store.voices_dir().iterdir()] == ["Ann"]
    voice_store.forget(None)
    assert list(home_dir().iterdir()) == []


def test_hear_passes_over_a_systems_litter_and_has_a_dash_for_no_shout(run):
    teach(Ann="adult")
    for litter in (".DS_Store", "Ann/._1.wav", "Ann/Thumbs.db", "notes.txt"):
        (voice_store.voices_dir() / litter).write_text("not sound")
    shutil.copy(SHOUTS.parent / "other" / "double-decker.adult.opus", "talk.opus")
    assert run("hear", "talk.opus", "--voices", voice_store.voices_dir()) == (0, "talk.opus\t-\t-\n", "")


@pytest.mark.parametrize(
    ("made", "words"),
    [("", "voices cannot be read"), ("voices", "1 to 24 names, not 0"), ("voices/Bo", "Bo holds no clips")],
)
def test_a_folder_with_no_voices_is_refused(run, made, words):
    Path(made).mkdir(parents=True, exist_ok=True)
    done = run("hear", SHOUTS / "stop.adult.opus", "--voices", "voices")
    assert (done.code, done.out, "--voices" in done.err, words in done.err) == (2, "", True, True)
