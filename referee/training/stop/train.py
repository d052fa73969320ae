"""Trains models/stop.onnx: python -m referee.training stop SPEECH WORDS... See docs/listener.md."""

from pathlib import Path

import numpy as np
import torch
from scipy.special import expit

from referee.sound.listener import Network
from referee.training.stop.augment import Examples
from referee.training.stop.clips import Recordings, read_recordings, read_words
from referee.training.stop.network import export, fit, scorer
from referee.training.stop.score import CHILDREN, OTHER, OTHER_RAISED, RAISED, STOP, best_scores, recorded_conditions
from referee.training.stop.sources import gather, synthesize

# The share of each condition that may go wrong, which weighs the conditions against each other.
_BEARABLE = {STOP: 0.05, RAISED: 0.15, OTHER: 0.03, OTHER_RAISED: 0.15, CHILDREN: 0.03}


def best_threshold(network: Network, real: Recordings, rng: np.random.Generator) -> float:
    """Where misses and false alarms cost least. Errors are counted softly, so that no single recording decides it."""
    thresholds = np.arange(-3, 3, 0.05)
    cost = np.zeros(len(thresholds))
    for name, sounds in recorded_conditions(real, rng).items():
        fired = expit(2 * (best_scores(sounds, network)[:, None] - thresholds)).mean(0)
        cost += (1 - fired if name.startswith("stop") else fired) / _BEARABLE[name]
    return float(thresholds[cost.argmin()])


def rebuild(speech: Path, folders: list[Path], examples: int, steps: int, seed: int, out: Path) -> None:
    torch.set_num_threads(1)
    rng = np.random.default_rng(seed)
    words = [clip for folder in folders for clip in read_words(folder, rng)]
    sources = gather(read_recordings(speech, "train"), words, synthesize(rng), rng)
    network = fit(*Examples(sources, rng).make(examples), steps, seed)
    network.threshold = best_threshold(scorer(network), read_recordings(speech, "tune"), rng)
    export(network, out)
    print(f"Wrote {out}, with its threshold at {network.threshold:.2f}.")
