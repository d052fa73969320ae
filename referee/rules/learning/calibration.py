"""Confidences as they have proved to be at this table, and the labels from which that is learnt."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from referee.rules.doubt import NAMED
from referee.rules.observations import Calibration, Card, Slap, Weighed

_FINEST = 0.0005  # half the last digit of a logged confidence
# A tie is given a name only if that has proved this likely, and the hands were more than a frame apart.
_NAMED_AFTER_ALL, _FRAME_MS = 0.95, 33


class Label(NamedTuple):
    """Vision reported this `confidence` for the event at `t`, and the table showed whether it was `right`."""

    t: float
    question: Weighed
    confidence: float
    right: bool


def log_odds(confidence: float) -> float:
    chance = min(1 - _FINEST, max(_FINEST, confidence))
    return math.log(chance / (1 - chance))


def calibrated_card(card: Card, learnt: Mapping[Weighed, Calibration]) -> Card:
    return replace(card, confidence=_lowered(card.confidence, learnt["card"])) if "card" in learnt else card


def calibrated_slap(slap: Slap, learnt: Mapping[Weighed, Calibration]) -> Slap:
    if "slap" in learnt:
        slap = replace(slap, touch_confidence=_lowered(slap.touch_confidence, learnt["slap"]))
    if "first" not in learnt or slap.confidence is None:
        return slap
    proved, player = _calibrated(slap.confidence, learnt["first"]), slap.player
    if proved < min(NAMED, slap.confidence):
        player = None
    elif slap.confidence < NAMED and proved >= _NAMED_AFTER_ALL and (slap.margin_ms or 0) > _FRAME_MS:
        player = player or next(iter(slap.order), None)
    return replace(slap, player=player, confidence=min(proved, slap.confidence))


def _lowered(confidence: float | None, learnt: Calibration) -> float | None:
    """A table that obeys the referee agrees with it, so what is learnt never makes a fine easier."""
    return None if confidence is None else min(confidence, _calibrated(confidence, learnt))


def _calibrated(confidence: float, learnt: Calibration) -> float:
    return (1 + math.tanh((log_odds(confidence) / learnt.temperature + learnt.offset) / 2)) / 2
