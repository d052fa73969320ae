"""Writes datasets/speech, the listener's test clips, in a voice that training never hears. Needs ffmpeg."""

import re
import subprocess
from pathlib import Path

import numpy as np

from referee.sound.features import RATE_HZ
from referee.training.stop import synthetic
from referee.training.stop.clips import as_child

_TEXTS = {
    "stop": ("Stop thief!", "Stop!", "Hey, stop thief!"),
    "other": ("Slap it!", "That's mine!", "I was first!", "Double decker!", "It's your turn.", "Thief!"),
}


def write_samples(folder: Path) -> None:
    rng = np.random.default_rng(1)
    cori = synthetic.piper(synthetic.CORI, rng)
    for kind, texts in _TEXTS.items():
        (folder / kind).mkdir(parents=True, exist_ok=True)
        for text in texts:
            name, adult = "-".join(re.findall("[a-z]+", text.lower().replace("'", ""))), cori(text)
            for age, clip in (("adult", adult), ("child", as_child(adult, rng))):
                command = ["ffmpeg", "-v", "error", "-y", "-f", "f32le", "-ar", str(RATE_HZ), "-i", "-", "-b:a", "32k"]
                path = folder / kind / f"{name}.{age}.opus"
                subprocess.run([*command, str(path)], input=(clip.samples * 0.7).astype("<f4").tobytes(), check=True)
