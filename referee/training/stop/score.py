"""Scores the listener on speakers that training never heard: python -m referee.training score-stop SPEECH"""

import subprocess
import time
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve, resample_poly

from referee.base.arrays import Floats
from referee.rules.wording import call_speech
from referee.sound.features import RATE_HZ
from referee.sound.listener import THRESHOLD, Listener, Network, shipped_network
from referee.training.stop import rooms, synthetic
from referee.training.stop.clips import Clip, Recordings, as_child, read_recordings, rms, run_together

RAISED = "stop, pitch up 30%, babble 10 dB down"
STOP = "stop"
OTHER = "other words and noise"
OTHER_RAISED = "other words, pitch up 30%, babble 10 dB down"
CHILDREN = "children's sentences"
# A recording is mixed with this many different stretches of babble.
_MIXES = 3


def best_scores(sounds: list[Floats], network: Network) -> Floats:
    """Each sound's highest score, by the path that `referee hear` takes."""
    scores = []
    for sound in sounds:
        listener = Listener(network)
        listener.hear_all(sound)
        scores.append(listener.best)
    return np.array(scores)


def in_babble(sound: Floats, real: Recordings, rng: np.random.Generator) -> Floats:
    """Three children talking, 10 dB under the mean power of `sound`."""
    return sound + rooms.babble(real.children, 3, len(sound), rng) * (rms(sound) * 10 ** (-10 / 20))


def higher(sound: Floats) -> Floats:
    """Up 30% at the same pace, by a method that no training example went through."""
    raw = ["-f", "f32le", "-ar", str(RATE_HZ)]
    filters = f"asetrate={1.3 * RATE_HZ},aresample={RATE_HZ},atempo={1 / 1.3}"
    command = ["ffmpeg", "-v", "error", *raw, "-i", "-", "-af", filters, *raw, "-"]
    return np.frombuffer(subprocess.check_output(command, input=sound.astype("<f4").tobytes()), "<f4")


def recorded_conditions(real: Recordings, rng: np.random.Generator) -> dict[str, list[Floats]]:
    """Sounds by the name of their condition. A name that starts with "stop" should be heard, and no other."""

    def raised(clips: list[Clip]) -> list[Floats]:
        return [in_babble(resample_poly(clip.samples, 10, 13), real, rng) for clip in clips]

    return {
        STOP: [clip.samples for clip in real.stop],
        RAISED: raised(real.stop * _MIXES),
        OTHER: [clip.samples for clip in real.other],
        OTHER_RAISED: raised(real.other),
        CHILDREN: [clip.samples for clip in real.children],
    }


def made_conditions(real: Recordings, rng: np.random.Generator) -> dict[str, list[Floats]]:
    """The whole shout, which nobody has recorded for us. Cori's voice is in no training example."""

    def at_table(clip: Clip) -> Floats:
        sound = np.pad(clip.samples, RATE_HZ // 4)
        slap_at = clip.start + round(rng.uniform(-0.1, 0.6) * RATE_HZ)
        rooms.add(sound, rooms.bang(rng) * clip.loudness, slap_at)
        return in_babble(fftconvolve(sound, rooms.echo(rng))[: len(sound)], real, rng)

    cori, john, referee = (synthetic.piper(files, rng) for files in (synthetic.CORI, synthetic.JOHN, None))
    endings = [cori("thief!") for _ in range(4)]
    joined = [run_together(clip, endings[index % 4], rng) for index, clip in enumerate(real.stop)]
    whole = [cori("Stop thief!") for _ in range(10)]
    own = [referee(text) for text in (call_speech("thief", "Cy"), call_speech("who_shouted", "Cy", full=True)) * 15]
    ukrainian = [say("Стоп, злодій!") for say in (cori, john, referee) for _ in range(10)]
    talk = [cori(text) for text in synthetic.TABLE_TALK]
    return {
        f"{RAISED}, at the same pace": [in_babble(higher(clip.samples), real, rng) for clip in real.stop],
        "stop, with thief spliced on": [clip.samples for clip in joined],
        "stop, with thief spliced on, as a child, at a table": [at_table(as_child(clip, rng)) for clip in joined],
        "stop thief, by another synthetic voice": [clip.samples for clip in whole],
        "stop thief, by that voice as a child, at a table": [at_table(as_child(clip, rng)) for clip in whole * 3],
        "stop, in Ukrainian, by three English voices": [clip.samples for clip in ukrainian],
        "stop, in Ukrainian, by those voices at a table": [at_table(clip) for clip in ukrainian],
        "table talk, by that voice as a child, at a table": [at_table(as_child(clip, rng)) for clip in talk * 3],
        "the referee's own calls on a Thief": [clip.samples for clip in own],
        "the referee's own calls on a Thief, at a table": [at_table(clip) for clip in own * 2],
        "the referee's own calls on a Thief, with only an echo": [
            fftconvolve(c.samples, rooms.echo(rng)) for c in own * 2
        ],
    }


def alarms_a_minute(real: Recordings, network: Network, minutes: int, rng: np.random.Generator) -> float:
    """Each minute has from two to four children talking at once."""
    talk = (rooms.babble(real.children, 2 + minute % 3, 60 * RATE_HZ, rng) / 20 for minute in range(minutes))
    return sum(len(Listener(network).hear_all(sound)) for sound in talk) / minutes


def timing(real: Recordings, network: Network) -> str:
    """Shouts are fed in as a microphone gives them, and timed against the start of their vowel."""
    chunk, rows, sound_s, began = RATE_HZ // 20, [], 0.0, time.process_time()
    for clip in real.stop:
        listener, sound = Listener(network), np.pad(clip.samples, RATE_HZ)
        vowel_t, sound_s = 1 + clip.start / RATE_HZ, sound_s + len(sound) / RATE_HZ
        for at in range(0, len(sound), chunk):
            for shout in listener.feed(at / RATE_HZ, sound[at : at + chunk], True):
                rows.append((shout.t - vowel_t, (at + chunk) / RATE_HZ - vowel_t))
    dated, reported = np.percentile(rows, (5, 50, 95), axis=0).T.round(2)
    return (
        f"seconds after the vowel starts (5%, median, 95%): dated {dated}, reported {reported}\n"
        f"CPU time for each second of sound: {(time.process_time() - began) / sound_s:.3f} s"
    )


def _report(conditions: dict[str, list[Floats]], network: Network) -> None:
    for name, sounds in conditions.items():
        heard = best_scores(sounds, network) > THRESHOLD
        print(f"{name}: fired on {heard.sum()} of {len(heard)} ({heard.mean():.1%})", flush=True)


def report(speech: Path) -> None:
    real, tuning = read_recordings(speech, "test"), read_recordings(speech, "tune")
    network, rng = shipped_network(), np.random.default_rng(0)
    print("speakers:", real.speakers)
    _report(recorded_conditions(real, rng) | made_conditions(real, rng), network)
    print(f"false alarms a minute, in 9 minutes of babble: {alarms_a_minute(real, network, 9, rng):.1f}")
    print(timing(real, network))
    print("\nspeakers who set the threshold:", tuning.speakers)
    _report(recorded_conditions(tuning, rng), network)
