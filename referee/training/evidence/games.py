"""Plays filmed games to the referee, notes every question that it weighs, and asks the truth."""

from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import Deck, inspect_deck
from referee.evaluate.scoring import logged_lines
from referee.game.referee import Referee
from referee.log.file import read_log
from referee.rules.labels import BACK, is_untold
from referee.training.evidence.lost_arms import LostArms
from referee.training.sim.plan.gestures import GESTURES
from referee.video.file import VideoFile
from referee.vision.evidence import Evidence, Question, Subject, Weights
from referee.vision.watcher import Watcher

_LACKED_FACES = 4
_TRUE_MOMENT_S, _HIDDEN_S = 0.6, 1.5

# For each question, the evidence each time that it was asked in one game, and whether the answer was yes.
Answers: TypeAlias = dict[str, list[tuple[dict[str, float], bool]]]


class Asked(NamedTuple):
    subject: Subject
    answer: str | None
    evidence: dict[str, float]
    odds: float

    @property
    def t(self) -> float:
        """As it was known in the end."""
        return self.subject.t


class _NotingWeights(Weights):
    def __init__(self, model: Path) -> None:
        super().__init__(model)
        self.asked: defaultdict[str, list[Asked]] = defaultdict(list)

    def odds(self, question: Question, evidence: Evidence, subject: Subject, answer: str | None = None) -> float:
        """Every look counts, but of the other questions only the last asking about each subject."""
        odds, asked = super().odds(question, evidence, subject, answer), self.asked[question]
        if question != "face":
            asked[:] = [each for each in asked if each.subject is not subject]
        asked.append(Asked(subject, answer, {name: float(value) for name, value in evidence.items()}, odds))
        return odds


def answers(truth: Path, model: Path, *, lost: bool = False) -> Answers:
    """With the arms `lost` at each slap, at each gesture and at some flips, only slaps are asked about."""
    log, weights = read_log(truth), _NotingWeights(model)
    deck = _as_taught(inspect_deck(truth.parent / log.header["deck"])[0], log.header["seed"])
    faces = Faces(deck)
    cards, slaps = ([line for line in logged_lines(truth) if line["type"] == kind] for kind in ("card", "slap"))
    gestures = [line for line in logged_lines(truth) if line["type"] in GESTURES]
    arms = LostArms(sorted(line["t"] for line in (*slaps, *gestures, *cards[3::5]) if lost))
    watcher = Watcher(faces, log.setup.seats, weights, arms)
    with closing(Referee(log.setup, faces, watcher=watcher)) as referee:
        for frame in VideoFile(truth.with_name(truth.name.replace(".truth.jsonl", ".mp4"))):
            arms.t = frame.t
            referee.see(frame)
    # Until the pile is found, the questions are about other places too.
    found_t = min((card["t"] for card in cards if card["t"] > 0), default=0) + _TRUE_MOMENT_S
    at_pile = [asked for asked in weights.asked["card"] if asked.t > found_t]
    rows = {
        "card": _happened(at_pile, [card for card in cards if card["t"] > found_t]),
        "slap": _happened(weights.asked["slap"], slaps),
    }
    lacked = {card["card"] for card in cards} - set(deck.labels if deck else ())
    won = [slap for slap in slaps if slap.get("margin_ms") != 0]  # the order network weighs a dead heat by itself
    for question, lines, field in (("face", cards, "card"), ("first", won, "player")):
        pairs = ((asked, _nearest(lines, asked.t, _TRUE_MOMENT_S)) for asked in weights.asked[question])
        rows[question] = [
            (asked.evidence, true[field] in lacked if is_untold(asked.answer or "") else asked.answer == true[field])
            for asked, true in pairs
            if true
        ]
    if lost:
        # Where MediaPipe finds no hand, nothing says that the networks are lost, and they would be blamed for it.
        known = [row for row in rows["slap"] if row[0]["unmasked_down"]]
        return {question: known * (question == "slap") for question in rows}
    return rows if deck else rows | {"face": []}


def _as_taught(deck: Deck, seed: int) -> Deck | None:
    """One family in four has taught no deck, and another has left some faces out of theirs."""
    faces = sorted(set(deck.labels) - {BACK})
    lacked = np.random.default_rng(seed).permutation(faces)[:_LACKED_FACES].tolist() * (seed % 4 == 1)
    return (
        replace(deck, photos=tuple(photo for photo in deck.photos if photo.label not in lacked)) if seed % 4 else None
    )


def _nearest(lines: list[dict[str, Any]], t: float, before_s: float) -> dict[str, Any] | None:
    """A card that missed the pile may be dated at any time `until` it has been pushed on."""
    near = (
        line for line in lines if 0 < line["t"] < t + _TRUE_MOMENT_S and t < line.get("until", line["t"]) + before_s
    )
    return min(near, key=lambda line: abs(line["t"] - t), default=None)


def _happened(questions: list[Asked], lines: list[dict[str, Any]]) -> list[tuple[dict[str, float], bool]]:
    """Each true event answers one question: the likeliest of those about its time."""
    rows, left = [], list(lines)
    for asked in sorted(questions, key=lambda asked: -asked.odds):
        true = _nearest(left, asked.t, _HIDDEN_S if asked.evidence.get("unnoticed") else _TRUE_MOMENT_S)
        left = [line for line in left if line is not true]
        rows.append((asked.evidence, true is not None))
    return rows
