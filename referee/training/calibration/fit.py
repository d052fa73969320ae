"""Fits a logistic model to each question that vision weighs."""

import json
from pathlib import Path
from typing import get_args

import numpy as np

from referee.base.arrays import Floats
from referee.training.calibration import games as filmed
from referee.training.calibration.games import FIRST_SEED, Answers, answers, film_game
from referee.training.common.cache import cache_folder
from referee.vision.scales import Question

# The first pass plays with these, and a weight stays near them where the games say little about it.
_GUESSES: dict[str, dict[str, float]] = {
    "card": {"bias": -1, "noticed": 3, "new_face": 7, "novel": 5, "old_in_view": -3, "replaced": 2.5}
    | {"hasty": -2, "elusive": -7, "apart": -5, "lacked": -1.5, "after_slap": -1.5, "after_win": -2.5, "unseen": -7}
    | {"others_stayed": 2, "top_stayed": 2, "pushed": -12, "uncovered": -5, "lingered": -3, "slapping": -7.0}
    | dict.fromkeys(("buried_face", "found", "fresh", "old", "same_face", "turned", "unnoticed"), 0)
    | {"misshapen": -4.0},
    "face": {
        "bias": -1,
        "named": 3,
        "clean": 1,
        "score": 1,
        "lead": 1,
        "old": -5,
        "off_place": -1,
        "lacked": -2,
        "grouped": -2,
        "digit_held": -3,
    }
    | dict.fromkeys(("buried_face", "found", "hidden", "replaced", "same_face", "twin"), 0),
    "slap": {"bias": 0.3, "noticed": 1.5, "ordered": 1.8}
    | {"hand_down": 0.5, "hand_flat": 0.5, "hand_came": 0.3, "hand_stayed": 0.3, "hand_short": -1}
    | {"unmasked_down": -0.5, "unmasked_flat": 1, "unmasked_came": 1, "unmasked_stayed": 1},
    "first": {"bias": 0, "ordered": 2.2, "noticed": 0.8, "alone": 0, "hidden_arm": -1.5}
    | {"whole_in_heap": -0.3, "whole_alone": 0.5, "on_top": -0.2, "stranger": -3},
}
# Of a weight about its guess, from leaving out one game at a time. Slaps are too few to move theirs far.
_SPREADS = {"card": 1.5, "face": 1.5, "slap": 0.5, "first": 0.6}
# The share of answers that no evidence foretells, such as a flinch that a camera above cannot tell from a slap.
# Without it, each one would flatten the weights for all the rest. A hand that hovers until another slips in
# under it makes them commoner among first hands.
_FREAKS = {"card": 0.01, "face": 0.01, "slap": 0.01, "first": 0.05}


def fit_scales(folder: Path, games: int, passes: int, out: Path) -> None:
    """Each pass plays with the weights of the last, since they decide which looks are taken."""
    folder = cache_folder(folder, "filmed", filmed.__name__)
    truths = [film_game(FIRST_SEED + game, folder) for game in range(games)]
    weights = _GUESSES
    for _ in range(passes):
        (folder / "scales.json").write_text(json.dumps(weights))
        # MediaPipe is needed where the arm network fails, so that is where its weights are fitted.
        lost = [answers(truth, folder / "scales.json", lost=True) for truth in truths[::3]]
        weights = fitted([*lost, *(answers(truth, folder / "scales.json") for truth in truths)])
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
