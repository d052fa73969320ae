"""A score must be able to fall, and for the right reason."""

from dataclasses import replace

import pytest

from referee.evaluate.scoring import Withheld, compare, true_lines
from referee.log.lines import line_of
from referee.rules.observations import Slap
from tests.game.fakes import write_log
from tests.rules.script import THREE, play

TRUTH = "Ann:egg Bo:jam Cy:egg Bo,Ann!"


def lines(script, margin_ms=50):
    game = play(script)
    events = [replace(each, margin_ms=margin_ms) if isinstance(each, Slap) else each for each in game.history()]
    return [{"type": "setup", "players": THREE}, *map(line_of, events + game.calls)]


@pytest.mark.parametrize(
    ("seen", "cards", "calls", "slaps", "wrong_hands", "false_slaps"),
    [
        (TRUTH, "3/3", "1/1", "1/1", 0, 0),
        ("+1.4 " + TRUTH, "3/3", "1/1", "1/1", 0, 0),
        ("", "0/3", "0/1", "0/1", 0, 0),
        ("Ann:egg Bo:ham Ann:egg Bo!", "1/3", "1/1", "1/1", 0, 0),
        ("Ann:egg Bo:jam Cy:egg Ann!", "3/3", "0/1", "0/1", 1, 0),
        ("Ann:egg Bo:jam Cy:egg Ann=Bo!", "3/3", "0/1", "0/1", 0, 0),
        ("Ann:egg Bo:jam Cy:egg +1.7 Bo!", "3/3", "0/2", "0/1", 0, 1),
        (TRUTH + " Bo:ham Cy!", "3/4", "1/2", "1/1", 0, 1),
        ("Ann:face-4 Bo:face-1 Cy:face-4 Bo!", "3/3", "1/1", "1/1", 0, 0),
        ("Ann:face-1 Bo:face-2 Cy:face-3 Bo!", "2/3", "0/1", "1/1", 0, 0),
        ("Ann:face-1 Bo:face-1 Cy:face-1 Bo!", "2/3", "0/1", "1/1", 0, 0),
    ],
)
def test_score(seen, cards, calls, slaps, wrong_hands, false_slaps):
    score = compare(lines(TRUTH), lines(seen))
    assert tuple(map(str, (score.cards, score.calls, score.clear_slaps))) == (cards, calls, slaps)
    assert (score.wrong_hands, score.false_slaps) == (wrong_hands, false_slaps)


def test_a_tie_is_a_right_call_on_a_close_slap_but_names_nobody():
    score = compare(lines(TRUTH, margin_ms=20), lines("Ann:egg Bo:jam Cy:egg Ann=Bo!"))
    assert (score.calls, score.close_slaps, score.wrong_hands) == ((1, 1), (0, 1), 0)


def test_scores_add_up_and_time_their_calls():
    score = compare(lines(TRUTH), lines("+1.3 " + TRUTH)) + compare(lines(TRUTH), lines(""))
    assert (score.cards, score.delays_s) == ((3, 6), [pytest.approx(0.3)])
    assert len(score.misses) == 5


def test_a_truth_keeps_its_own_fields_and_is_judged_if_it_has_no_calls(tmp_path):
    written = [line | {"scenario": "heap"} for line in lines(TRUTH) if line["type"] != "call"]
    *_, slap, call = true_lines(write_log(tmp_path / "a.jsonl", *written))
    assert (slap["scenario"], call["call"]) == ("heap", "slamwich")


def test_a_tie_that_was_never_settled_makes_no_hand_wrong():
    score = compare(lines("Ann:egg Bo:jam Cy:egg Ann=Bo!"), lines(TRUTH))
    assert (score.calls, score.close_slaps, score.wrong_hands) == ((0, 1), (0, 0), 0)


def call(t, kind, player=None, **more):
    return {"t": t, "type": "call", "call": kind, "player": player, **more}


def card(t, player, label="egg", **more):
    return {"t": t, "type": "card", "card": label, "player": player, **more}


SEATED = {"type": "setup", "players": "Ann@4:30,Bo@11:30"}
ENDING = [SEATED, call(100, "out", "Bo"), call(100, "win", "Ann")]


@pytest.mark.parametrize(
    ("seen", "winners", "wrong_winners", "false_outs", "blunders"),
    [
        ([call(108, "out", "Bo"), call(108, "win", "Ann")], (1, 1), 0, 0, 0),
        ([call(70, "out", "Bo"), call(70, "win", "Ann")], (0, 1), 1, 1, 2),
        ([call(100, "out", "Ann"), call(100, "win", "Bo")], (0, 1), 1, 1, 2),
        ([call(100, "win", "Ann", at=104)], (0, 1), 0, 0, 0),
        ([], (0, 1), 0, 0, 0),
    ],
    ids=["a little late", "half a minute early", "the wrong player", "never spoken", "silence"],
)
def test_the_end_of_a_game(seen, winners, wrong_winners, false_outs, blunders):
    score = compare(ENDING, seen)
    assert (score.winners, score.wrong_winners, score.false_outs) == (winners, wrong_winners, false_outs)
    assert score.blunders == blunders


def test_questions_are_counted_and_are_no_blunders():
    score = compare([SEATED], [call(5, "tie"), call(9, "unsure"), call(20, "lost_count")])
    assert ((score + score).questions, score.blunders) == (6, 0)


@pytest.mark.parametrize(("t", "cards"), [(4.2, (0, 2)), (5, (1, 1)), (6.7, (1, 1)), (7, (0, 2))])
def test_a_card_that_was_pushed_on_may_be_logged_until_then(t, cards):
    assert compare([SEATED, card(5, "Ann", until=6.2)], [card(t, "Ann")]).cards == cards


def test_without_seats_a_found_player_is_the_nearest_true_one_and_a_third_is_a_blunder():
    truth = [SEATED, card(1, "Ann"), card(2, "Bo"), card(3, "Ann")]
    seen = [card(1, "4 o'clock"), card(2, "1 o'clock"), card(3, "5:30")]
    score = compare(truth, seen, [Withheld.SEATS])
    assert (score.cards, score.players_too_many, score.blunders) == ((3, 3), 1, 1)
    assert compare(truth, seen).cards == (0, 3)


def test_without_a_deck_a_call_that_needs_one_is_scored_only_if_it_was_tried():
    truth = [SEATED, call(1, "thief", "Ann"), call(5, "slip_slap", "Bo"), call(9, "slamwich", "Bo")]
    seen = [call(5, "slip_slap", "Ann")]
    assert (compare(truth, seen, [Withheld.DECK]).calls, compare(truth, seen).calls) == ((0, 2), (0, 3))
