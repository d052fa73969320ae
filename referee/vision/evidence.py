"""Weighs evidence. Each question has a logistic model, fitted so that what it calls 98% likely is true that often."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Protocol, TypeAlias

from referee.base.paths import MODELS

# Whether a card landed, whether its face was read rightly, whether a hand slapped, and whether it was the first.
Question: TypeAlias = Literal["card", "face", "slap", "first"]
Evidence: TypeAlias = Mapping[str, float]

PLAIN_ODDS = 3.0  # of a moment that was plainly seen. A hover gets less, and so does a hand that uncovers a picture
FAINT_ODDS = -2.0  # a moment that is less likely is followed, but no other work is done for it


class Subject(Protocol):
    """A flip or a slap."""

    @property
    def t(self) -> float: ...


class Weights:
    def __init__(self, model: Path = MODELS / "evidence.json") -> None:
        self._weights: dict[str, dict[str, float]] = json.loads(model.read_bytes())

    def odds(self, question: Question, evidence: Evidence, subject: Subject, answer: str | None = None) -> float:
        """The log-odds of a yes. Only fitting needs to know the `subject`, and the `answer` in question."""
        weights = self._weights[question]
        return weights["bias"] + sum(weights[name] * value for name, value in evidence.items())


def chance(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def log_odds(chance: float, most: float = 9.0) -> float:
    return max(-most, min(most, math.log((chance + 1e-9) / (1 - chance + 1e-9))))
