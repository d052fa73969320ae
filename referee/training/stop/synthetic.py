"""Made-up speech for the stop-word network: the whole shout, words close to it, and the referee's own calls."""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

from referee.base.arrays import Floats
from referee.sound.download import VoiceFile, fetch, named_files
from referee.sound.features import RATE_HZ
from referee.sound.piper import VOICE_RATE_HZ, Piper
from referee.training.stop.clips import Clip
from referee.video.track import read_audio

SHOUTS = (
    "Stop thief!",
    "Stop thief!",
    "stop thief",
    "Stop teef!",
    "Stop feef!",
    "Stop!",
    "Stop it!",
    "Stop the thief!",
)
ENDINGS = ("thief!", "Thief.", "teef!", "feef!", "thief, thief!")
# Words that share most of their sounds with "stop", and what else is said at the table.
NEAR_WORDS = (
    *("slap", "slap it", "slip slap", "snap", "Slamwich", "sandwich", "double decker", "muncher", "thief", "mine"),
    *("step", "steep", "stoop", "stay", "still", "stick", "steal", "stand", "stack", "store", "story", "stone"),
    *("start", "stars", "student", "sister", "faster", "first", "so", "sorry", "saw", "soft", "sat", "seven", "soup"),
    *("shut up", "it's up", "hands off", "it's on", "that's not", "it's hot", "pop", "hop", "drop", "got", "job", "up"),
    *("I was first", "that's not fair", "it's your turn", "six cards", "let's go", "what's that", "toast", "yes I do"),
    *("he starts to talk", "she sat on the step", "this is the last one", "we saw a small dog", "just a second"),
)
# What is shouted over a pile besides "Stop Thief!". It matters most, so it is said most often.
TABLE_TALK = (
    *("I was first!", "Me first!", "First!", "No, I was first", "You were last!", "I was faster!", "It's mine!"),
    *("I got it!", "That's a thief!", "It's a thief!", "Yes, got it!", "So close!", "That's not fair!", "Slap!"),
)
# The referee's sentences that come near its own "stop", or sound a little like it.
CALLS = ("Bo takes 7 cards.", "Ann takes 12 cards.", "Sam was first.", "Slip slap!", "Slap it!", "Time is up!")
_ACCENTS = ("en-us", "en-us", "en-gb", "en-gb-scotland", "en-gb-x-rp", "en-gb-x-gbclan", "en-029", "en-us-nyc")
_VARIANTS = ("m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "f5", "klatt", "klatt2", "klatt3", "Annie", "linda")
_FLITE = ("kal16", "awb", "rms", "slt", "slt")
# Both were trained on public-domain LibriVox recordings. Cori is for scoring only.
JOHN = named_files(
    "en/en_US/john/medium/en_US-john-medium "
    "4965 af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a "
    "63531379 789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988"
)
CORI = named_files(
    "en/en_GB/cori/high/en_GB-cori-high "
    "4963 9e7fb5b5671612c22f3c81cbe46c1ae87b031a4632bcb509e499dad6f1e2adec "
    "114219352 470b4dd634c98f8a4850d7626ffc3dfc90774628eeef6605a6dd8f88f30a5903"
)


def espeak_or_flite(text: str, rng: np.random.Generator) -> Clip:
    """`text` in one of espeak-ng's or flite's voices."""
    with tempfile.TemporaryDirectory() as scratch:
        out = str(Path(scratch) / "speech.wav")
        if rng.random() < 0.5:
            command = ["espeak-ng", "-v", f"{rng.choice(_ACCENTS)}+{rng.choice(_VARIANTS)}", "-w", out]
            command += ["-s", str(rng.integers(120, 210)), "-p", str(rng.integers(30, 99)), text]
        else:
            command = ["flite", "-voice", str(rng.choice(_FLITE)), "-t", text, "-o", out]
            command += ["--setf", f"duration_stretch={rng.uniform(0.8, 1.4):.2f}"]
        subprocess.run(command, check=True, capture_output=True)
        return Clip.of(read_audio(out), first_vowel=True)


def piper(files: tuple[VoiceFile, VoiceFile] | None, rng: np.random.Generator) -> Callable[[str], Clip]:
    """Says a text differently each time. With no files it is the referee, at the pace that it has in a game."""
    engine = Piper((fetch(files[0]), fetch(files[1])) if files else None)

    def say(text: str) -> Clip:
        samples: Floats = engine(text, rng.uniform(0.8, 1.3)) if files else engine(text)
        return Clip.of(resample_poly(samples, RATE_HZ, VOICE_RATE_HZ), first_vowel=True)

    return say
