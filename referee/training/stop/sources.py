"""Gathers the clips that the stop-word network learns from, by kind."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np
from scipy.signal import resample_poly

from referee.sound.features import RATE_HZ, band_power
from referee.training.stop import synthetic
from referee.training.stop.clips import Clip, Recordings, as_child, crossed, mumbled, run_together

_T = TypeVar("_T")


@dataclass(frozen=True)
class Source:
    """Clips of one kind, and their share of the examples. A child's voice is sped up only slightly."""

    clips: list[Clip]
    is_stop: bool
    share: float
    speed: Literal["any", "slight", "none"] = "any"


@dataclass(frozen=True)
class Synthetic:
    """What speech synthesisers give: the whole shout, its second word, near misses, and the referee's own "stop"."""

    shouts: list[Clip]
    endings: list[Clip]
    near: list[Clip]
    own: list[Clip]


def pick(items: Sequence[_T], rng: np.random.Generator) -> _T:
    return items[int(rng.integers(len(items)))]


def synthesize(rng: np.random.Generator) -> Synthetic:
    john, referee = synthetic.piper(synthetic.JOHN, rng), synthetic.piper(None, rng)
    cries = [referee("Stop Thief!") for _ in range(50)]
    calls = [referee(text) for text in synthetic.CALLS * 2]
    own = cries + calls + [_followed(clip, pick(calls, rng)) for clip in cries]
    # In the question, "stop" is not the first word, so the vowel is put where it usually is.
    for clip in (referee("Who shouted Stop Thief?") for _ in range(30)):
        place = round(0.56 * len(clip.samples))
        own.append(Clip(clip.samples, place, place + RATE_HZ // 6))
    # The referee's voice at another speed is somebody else, which keeps the network from refusing the words themselves.
    speeds = (78, 83, 87, 115, 120, 128)
    shouts = [Clip.of(resample_poly(clip.samples, 100, pick(speeds, rng)), first_vowel=True) for clip in cries * 2]
    shouts += [synthetic.espeak_or_flite(pick(synthetic.SHOUTS, rng), rng) for _ in range(200)]
    shouts += [john(pick(synthetic.SHOUTS, rng)) for _ in range(100)]
    near = [synthetic.espeak_or_flite(text, rng) for text in synthetic.NEAR_WORDS * 6 + synthetic.TABLE_TALK * 10]
    near += [say(text) for text in synthetic.NEAR_WORDS + synthetic.TABLE_TALK * 3 for say in (john, referee)]
    near += [Clip.of(clip.samples) for clip in near]  # again, placed by the loudest vowel
    endings = [say(text) for text in synthetic.ENDINGS * 2 for say in (john, referee)]
    endings += [synthetic.espeak_or_flite(text, rng) for text in synthetic.ENDINGS * 6]
    return Synthetic(shouts, endings, near, own)


def _followed(clip: Clip, after: Clip) -> Clip:
    return replace(clip, samples=np.concatenate([np.pad(clip.samples, (0, RATE_HZ // 10)), after.samples]))


def gather(real: Recordings, words: list[Clip], made: Synthetic, rng: np.random.Generator) -> dict[str, Source]:
    """`words` are recordings of anything but "stop"."""

    def children(clips: list[Clip], count: int) -> list[Clip]:
        return [as_child(pick(clips, rng), rng) for _ in range(count)]

    def after(clip: Clip) -> Clip:
        endings = made.endings if rng.random() < 0.6 else pick((real.other, words), rng)
        return run_together(clip, pick(endings, rng), rng)

    whole = [clip for clip in real.stop if _is_whole_word(clip)]
    stop = whole * 4 + [after(clip) for clip in whole * 4]
    stop += [crossed(pick(whole, rng), clip) for clip in whole * 2]
    stop += [mumbled(pick(stop, rng), rng) for _ in whole]
    # What is done to "stop" is done to other words too, so that no seam and no "thief" gives the answer away.
    other = real.other * 5 + [after(clip) for clip in real.other * 2]
    other += [crossed(pick(real.other, rng), clip) for clip in whole if rng.random() < 0.2]
    unlike = [clip for clip in real.other + words if _is_close_vowel(clip)]
    other += [crossed(pick(whole, rng), pick(unlike, rng)) for _ in whole]
    other += [Clip.of(clip.samples[::-1]) for clip in whole]
    return {
        "stop": Source(stop, True, 0.21),
        "stop, as a child": Source(children(stop, 600), True, 0.08, "slight"),
        "shouts": Source(made.shouts, True, 0.05),
        "shouts, as a child": Source(children(made.shouts, 300), True, 0.03, "slight"),
        "other": Source(other, False, 0.15),
        "other, as a child": Source(children(other, 400) + children(made.near, 500), False, 0.09, "slight"),
        "near": Source(made.near, False, 0.07),
        "words": Source(words, False, 0.15),
        "children": Source(real.children, False, 0.09, "slight"),
        "referee": Source(made.own, False, 0.04, "none"),
        "stop, out of place": Source(stop, False, 0.02),
        "room": Source([], False, 0.02),
    }


def _is_whole_word(clip: Clip) -> bool:
    """A few recordings start after the "s", or hold only a click."""
    return clip.start > 0.08 * RATE_HZ and clip.end - clip.start > 0.07 * RATE_HZ


def _is_close_vowel(clip: Clip) -> bool:
    """An "ee" or "oo" has its power under 550 Hz. After "st", an open vowel might make "stop" by chance."""
    if clip.end - clip.start < RATE_HZ // 16:
        return False
    power = band_power(clip.samples[clip.start : clip.end]).sum(0)
    return bool(power[:7].sum() > 3 * power[7:17].sum())
