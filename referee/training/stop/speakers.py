"""Fits and scores models/voices.npz, which tells voices apart. See docs/listener.md."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.linalg import eigh
from scipy.signal import fftconvolve, resample_poly

from referee.base.arrays import Floats
from referee.sound.features import RATE_HZ
from referee.sound.listener import Listener, shipped_network
from referee.sound.speakers import Speakers, VoiceSpace
from referee.sound.taught import word_in
from referee.sound.voiceprint import VOWEL_STARTS, WORD, measure
from referee.training.stop import rooms
from referee.training.stop.clips import Clip, Part, part_of, read_recordings, rms, sound_files, speaker_of
from referee.video.track import read_audio

# A voice at each of these speeds, in percent, is a speaker of its own. The fast ones stand in for children.
_SPEEDS = (88, 100, 115, 132, 150)
_ROOMS = 4  # for each clip at each speed, besides the clip as it is
_AXES = 60
# Added to the variance within a speaker, of which a hundred clips show only a part.
_UNSEEN_VARIANCE = 0.3
_MISPLACED_S = 0.035  # the listener's error in placing a word
_TAUGHT = 3


class _Room:
    """Each sound gets an echo of its own, as if its speaker had moved, and three children's babble."""

    def __init__(self, speech: Path, parts: tuple[Part, ...], rng: np.random.Generator) -> None:
        self._rng = rng
        self._babble = rooms.babble(read_recordings(speech, *parts).children, 3, 120 * RATE_HZ, rng)

    def __call__(self, sound: Floats, babble_db: float = -10) -> Floats:
        echoed = fftconvolve(sound, rooms.echo(self._rng))[: len(sound)]
        at = self._rng.integers(len(self._babble) - len(sound))
        return np.asarray(
            echoed + self._babble[at : at + len(sound)] * rms(echoed) * 10 ** (babble_db / 20), np.float32
        )


def _by_speaker(speech: Path, parts: tuple[Part, ...]) -> list[list[Clip]]:
    clips = defaultdict(list)
    for path in sound_files(speech / "stop"):
        if part_of(speaker_of(path)) in parts:
            clips[speaker_of(path)].append(Clip.of(read_audio(path)))
    return list(clips.values())


def _faster(clip: Clip, percent: int) -> Clip:
    samples = resample_poly(clip.samples, 100, percent).astype(np.float32)
    return Clip(samples, clip.start * 100 // percent, clip.end * 100 // percent)


def fit(speech: Path, parts: tuple[Part, ...], rng: np.random.Generator) -> VoiceSpace:
    """Linear discriminants: the directions in which speakers differ most, against how much one speaker varies."""
    room, means, strays = _Room(speech, parts, rng), [], []

    def prints(clip: Clip) -> Iterator[Floats]:
        for sound in (clip.samples, *(room(clip.samples, rng.uniform(-25, -6)) for _ in range(_ROOMS))):
            start = WORD + clip.start - VOWEL_STARTS + round(rng.normal(0, _MISPLACED_S) * RATE_HZ)
            yield measure(np.pad(sound, (WORD, 2 * WORD))[start : start + WORD])

    for clips, speed in itertools.product(_by_speaker(speech, parts), _SPEEDS):
        own = np.array([each for clip in clips for each in prints(_faster(clip, speed))])
        means.append(own.mean(0))
        if len(clips) > 1:
            strays.append((own - own.mean(0)) * np.sqrt(len(clips) / (len(clips) - 1)))
    within = np.cov(np.concatenate(strays).T)
    spread, axes = eigh(np.cov(np.array(means).T), within + _UNSEEN_VARIANCE * np.eye(len(within)))
    return VoiceSpace(*(each.astype(np.float32) for each in (np.mean(means, 0), axes[:, -_AXES:], spread[-_AXES:])))


def _outcomes(speech: Path, space: VoiceSpace, tables: int, rng: np.random.Generator) -> dict[str, Counter[str]]:
    """Tables of three, each taught by three clips, and heard by the listener. Counts the outcomes."""
    room, network = _Room(speech, ("test",), rng), shipped_network()
    everybody = _by_speaker(speech, ("test",))
    seated = [clips for clips in everybody if len(clips) > _TAUGHT]
    print(f"{len(seated)} speakers with {sum(map(len, seated))} clips are seated, of {len(everybody)}")
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)

    def hear(condition: str, speakers: Speakers, sound: Floats, shouters: set[str]) -> None:
        heard = {shout.player for shout in Listener(network, speakers).hear_all(room(sound))}
        if heard - {None} - shouters:
            outcomes[condition]["wrong"] += 1
        elif not heard or None in heard:
            outcomes[condition]["no name" if heard else "not heard"] += 1
        else:
            outcomes[condition]["right" if heard == shouters else "only one of the two"] += 1

    for table in rng.permutation(list(itertools.combinations(range(len(seated)), 3)))[:tables]:
        for condition, speed, in_room in (
            ("taught in the room", 100, True),
            ("taught in quiet", 100, False),
            ("sped up 30%", 130, True),
        ):
            clips = {str(n): [_faster(seated[n][i], speed) for i in rng.permutation(len(seated[n]))] for n in table}
            enrolment = {
                name: [room(c.samples) if in_room else c.samples for c in own[:_TAUGHT]] for name, own in clips.items()
            }
            speakers = Speakers(
                {name: [word_in(each, network) for each in own] for name, own in enrolment.items()}, space
            )
            for name, own in clips.items():
                for clip in own[_TAUGHT:]:
                    hear(condition, speakers, clip.samples, {name})
            if condition != "taught in the room":
                continue
            strangers = [own for own in everybody if not any(own is seated[n] for n in table)]
            for index in rng.permutation(len(strangers))[:3]:
                hear("a stranger", speakers, strangers[index][0].samples, set())
            for (one, other), apart_s in itertools.product(itertools.combinations(clips, 2), (0.0, 0.25, 0.5)):
                hear(
                    f"two, {apart_s} s apart", speakers, _both(clips[one][-1], clips[other][-1], apart_s), {one, other}
                )
    return outcomes


def _both(first: Clip, second: Clip, apart_s: float) -> Floats:
    sound = np.zeros(RATE_HZ * 3 // 2, np.float32)
    for clip, vowel_s in ((first, 0.4), (second, 0.4 + apart_s)):
        rooms.add(sound, clip.samples / clip.loudness / 10, round(vowel_s * RATE_HZ) - clip.start)
    return sound


def rebuild(speech: Path, out: Path) -> None:
    space = fit(speech, ("train", "tune"), np.random.default_rng(0))
    np.savez(out, centre=space.centre, axes=space.axes, spread=space.spread)
    print(f"Wrote {out}.")


def report(speech: Path, tables: int) -> None:
    outcomes = _outcomes(speech, VoiceSpace.load(), tables, np.random.default_rng(0))
    for condition, counts in outcomes.items():
        shares = (f"{outcome} {count} ({count / counts.total():.1%})" for outcome, count in sorted(counts.items()))
        print(f"{condition}, of {counts.total()}: {', '.join(shares)}")
