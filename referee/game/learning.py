"""Fits an offset and a temperature for each weighed question to a table's labels, and keeps those that prove better."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from referee.base.arrays import Floats
from referee.game import taught
from referee.rules.learning.calibration import Label, log_odds
from referee.rules.observations import Calibration, Weighed

_OFFSETS, _TEMPERATURES = np.arange(-4, 4.1, 0.25), np.array([0.5, 0.7, 1, 1.4, 2, 3, 4.5])
_OFFSET_SD, _LOG_TEMPERATURE_SD = 1.5, 0.6  # how far from the shipped weights a table is expected to lie
_WRONG_LABELS = 0.05  # a cheat, a mistaken tap or a misread take, however sure vision was
_FOLDS = 5
# Of log-likelihood on held-out labels: twenty times likelier than under the shipped weights.
_LEAST_GAIN = 3.0
_MOST_LABELS, _MOST_GAMES = 300, 20  # the newest, since a table changes


def fit(labels: Sequence[Label]) -> list[Calibration]:
    """Only for the questions on which a fit to some of the labels does better on the rest than vision did."""
    fits = (_fit(question, labels) for question in get_args(Weighed))
    return [each for each in fits if each]


def teach(camera: str, game: Path, labels: Sequence[Label]) -> taught.Taught:
    """Keeps the labels of a game, in place of any that it had, and fits again. Raises `InputError`."""
    games = taught.load(camera).labels | {_key(game): list(labels)}
    kept: Mapping[str, list[Label]] = dict([each for each in games.items() if each[1]][-_MOST_GAMES:])
    taught.update(camera, labels=kept, calibrations=fit([label for each in kept.values() for label in each]))
    return taught.load(camera)


def teach_again(game: Path, labels: Sequence[Label]) -> None:
    """After a review of a game that was played at a known table."""
    for table in map(taught.read, taught.paths()):
        if table.labels.get(_key(game), list(labels)) != list(labels):
            teach(table.camera, game, labels)


def _key(game: Path) -> str:
    return str(game.absolute()).encode(errors="replace").decode()


def _fit(question: Weighed, all_labels: Sequence[Label]) -> Calibration | None:
    labels = [label for label in all_labels if label.question == question][-_MOST_LABELS:]
    if len(labels) < 2 * _FOLDS:
        return None
    odds, sign = np.array([(log_odds(label.confidence), 1 if label.right else -1) for label in labels]).T
    offsets, temperatures = (each.ravel() for each in np.meshgrid(_OFFSETS, _TEMPERATURES))
    calibrated = odds / temperatures[:, None] + offsets[:, None]
    if question != "first":  # the rules only ever lower these
        calibrated = np.minimum(calibrated, odds)
    gains = _log_likelihood(sign * calibrated) - _log_likelihood(sign * odds)
    prior = -((offsets / _OFFSET_SD) ** 2 + (np.log(temperatures) / _LOG_TEMPERATURE_SD) ** 2) / 2
    fitness = prior + gains.sum(1)
    # Each fold is a stretch of time, since the labels of one mishap lie together.
    folds = (fold.sum(1) for fold in np.array_split(gains, _FOLDS, axis=1))
    if sum(fold[np.argmax(fitness - fold)] for fold in folds) < _LEAST_GAIN:
        return None
    best = np.argmax(fitness)
    return Calibration(0.0, question, float(offsets[best]), float(temperatures[best]))


def _log_likelihood(odds: Floats) -> Floats:
    return np.asarray(np.log(_WRONG_LABELS + (1 - 2 * _WRONG_LABELS) / (1 + np.exp(-odds))))
