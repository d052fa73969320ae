"""Fits a logistic model to each question that vision weighs."""

import json
from pathlib import Path
from typing import get_args

import numpy as np

from referee.base.arrays import Floats
from referee.training.common.cache import cache_folder
from referee.training.evidence import filming
from referee.training.evidence.filming import FIRST_SEED, film_game
from referee.training.evidence.games import Answers, answers
from referee.vision.evidence import Question

# The first pass plays with these, and a weight stays near them where the games say little about it.
_GUESSES: dict[str, dict[str, float]] = json.loads(Path(__file__).with_name("guesses.json").read_bytes())
# Of a weight about its guess, from leaving out one game at a time. Slaps are too few to move theirs far.
_SPREADS = {"card": 1.5, "face": 1.5, "slap": 0.5, "first": 0.6}
# The share of answers that no evidence foretells, such as a flinch that a camera above cannot tell from a slap.
# Without it, each one would flatten the weights for all the rest. A hand that hovers until another slips in
# under it makes them commoner among first hands.
_FREAKS = {"card": 0.01, "face": 0.01, "slap": 0.01, "first": 0.05}


def fit_weights(folder: Path, games: int, passes: int, out: Path) -> None:
    """Each pass plays with the weights of the last, since they decide which looks are taken."""
    folder = cache_folder(folder, "filmed", filming.__name__)
    truths = [film_game(FIRST_SEED + game, folder) for game in range(games)]
    weights = _GUESSES
    for _ in range(passes):
        (folder / "evidence.json").write_text(json.dumps(weights))
        # MediaPipe is needed where the arm network fails, so that is where its weights are fitted.
        lost = [answers(truth, folder / "evidence.json", lost=True) for truth in truths[::3]]
        weights = fitted([*lost, *(answers(truth, folder / "evidence.json") for truth in truths)])
    out.write_text(json.dumps(weights, indent=1) + "\n", newline="\n")


def fitted(games: list[Answers]) -> dict[str, dict[str, float]]:
    weights = {}
    for question in get_args(Question):
        rows = [row for game in games for row in game[question]]
        names = list(_GUESSES[question])
        values = np.array([[evidence.get(name, name == "bias") for name in names] for evidence, _ in rows], float)
        truths = np.array([true for _, true in rows], float)
        guesses = np.array(list(_GUESSES[question].values()), float)
        found = _logistic(values, truths, guesses, _SPREADS[question], _FREAKS[question])
        weights[question] = dict(zip(names, found.round(2).tolist(), strict=True))
        wrong = np.count_nonzero((values @ found > 0) != truths)
        print(f"{question}: asked {len(rows)} times, {truths.sum():.0f} yes, {wrong} answered wrongly", flush=True)
    return weights


def _logistic(values: Floats, truths: Floats, guesses: Floats, spread: float, freaks: float) -> Floats:
    """Newton's method, in half steps so that it cannot overshoot. A row counts for less the likelier it is a freak."""
    weights = np.zeros_like(guesses)
    for _ in range(200):
        chances = (1 + np.tanh(values @ weights / 2)) / 2
        foreseen = np.where(truths, chances, 1 - chances)
        trust = foreseen / (foreseen + freaks)
        slope = values.T @ (trust * (chances - truths)) + (weights - guesses) / spread**2
        bend = (values.T * (trust * chances * (1 - chances))) @ values + np.eye(len(weights)) / spread**2
        weights = weights - np.linalg.solve(bend, slope) / 2
    return weights
