"""The whole of vision on the demo's deal and its first cards."""

import json
import shutil
from itertools import takewhile
from pathlib import Path

import cv2
import pytest

import referee
from referee.log.file import read_log
from referee.rules.game import Game
from referee.rules.observations import Card, Deal, Retract
from referee.video.file import VideoFile
from referee.vision.candidate import CandidatePile
from referee.vision.locate.deal import DealWatch
from referee.vision.locate.scanner import TableScanner
from referee.vision.pile.backs import Backs

DATASETS = Path(__file__).parents[2] / "datasets"
SETUP, *TRUTH = map(json.loads, (DATASETS / "demo" / "game.truth.jsonl").read_text().splitlines())
CARDS = [line for line in TRUTH if line["type"] == "card" and line["t"] > 0][:2]
END_T = CARDS[-1]["t"] + 0.6


@pytest.fixture(scope="module")
def frames():
    video = takewhile(lambda frame: frame.t <= END_T, VideoFile(DATASETS / "demo" / "game.mp4"))
    return [(frame.t, cv2.resize(frame.image, (720, 405), interpolation=cv2.INTER_AREA)) for frame in video]


@pytest.fixture
def backless(tmp_path):
    return shutil.copytree(DATASETS / "deck", tmp_path / "deck", ignore=shutil.ignore_patterns("back.*"))


def watched(pictures, folder, deck):
    """The log's observations, the cards that stand, and the calls."""
    calls = list(referee.watch(pictures, events=folder / "log.jsonl", deck=deck, players=SETUP["players"]))
    log = read_log(folder / "log.jsonl")
    cards = [each for each in Game(log.setup, log.observations).history() if isinstance(each, Card)]
    return log.observations, cards, [call.call for call in calls]


def assert_are_the_flips(cards, since_t=0.0):
    assert [card.player for card in cards] == [card["player"] for card in CARDS]
    assert [card.t - since_t for card in cards] == pytest.approx([card["t"] for card in CARDS], abs=0.3)


def test_no_dealt_card_is_played_though_the_back_is_unknown(frames, tmp_path, backless):
    seen, cards, _ = watched(frames, tmp_path, backless)
    assert_are_the_flips(cards)
    assert [each.t < CARDS[0]["t"] for each in seen if isinstance(each, Deal)] == [True]


def test_a_second_deal_is_a_new_game(frames, tmp_path):
    again = [(t + END_T + 4, image) for t, image in frames]
    waiting = [(END_T + n / 5, frames[0][1]) for n in range(1, 20)]
    _, cards, calls = watched([*frames, *waiting, *again], tmp_path, DATASETS / "deck")
    assert calls.count("new_game") == 1
    assert_are_the_flips(cards[len(CARDS) :], END_T + 4)


def test_a_heap_that_is_taken_for_the_pile_is_given_up_with_all_that_it_showed(frames, tmp_path, backless, monkeypatch):
    is_proven = CandidatePile.is_proven.fget

    def hasty(candidate):
        early = candidate.spot.frame.t < CARDS[0]["t"] - 1
        return any(isinstance(each, Card) for each in candidate.held) if early else is_proven(candidate)

    monkeypatch.setattr(CandidatePile, "is_proven", property(hasty))
    monkeypatch.setattr(DealWatch, "arrive", lambda *_: None)
    monkeypatch.setattr(Backs, "match", lambda *_: False)
    monkeypatch.setattr(TableScanner, "_learn_backs", lambda *_: None)
    seen, cards, _ = watched(frames, tmp_path, backless)
    assert any(isinstance(each, Retract) and each.kind == "card" and each.target < CARDS[0]["t"] - 1 for each in seen)
    assert_are_the_flips(cards)
