"""The self-check, the guesses at faces, and confidences as a table has taught them."""

from dataclasses import replace

import pytest

from referee.rules.game import Game
from referee.rules.observations import (
    Calibration,
    Card,
    Deal,
    FixSlap,
    Mark,
    Overrule,
    Remove,
    Slap,
    Take,
    Undo,
    WarmUp,
)
from tests.rules.bad_tables import TABLES, evening
from tests.rules.script import THREE, said, sightings, table

NAMES = ("Ann", "Bo", "Cy")
SETUP = table(THREE, cards=900)


def pile(called, taker, leader="Ann"):
    """A Double Decker that `leader` starts, and that vision gives to `called`."""
    return f"+3 {leader}:egg {NAMES[(NAMES.index(leader) + 1) % 3]}:egg {called}! {taker}< "


RIGHT, WRONG = pile("Ann", "Ann"), pile("Bo", "Ann")
SLIP = "+3 Ann:egg Bo:jam Cy:ham Bo! {} Ann:fig Bo:fig Ann! Ann< "
UNPAID, PAID = SLIP.format(""), SLIP.format("+2 Bo:nut")


def seen(script, take=0.99, first=0.99):
    """With a camera's confidences."""
    sure = {Card: {"confidence": 0.995, "flipper_confidence": 0.999}, Take: {"confidence": take}}
    sure[Slap] = {"confidence": first, "touch_confidence": 0.999}
    return [replace(each, **sure.get(type(each), {})) for each in sightings(script)]


def judged(script, *more, **confidences):
    game = Game(SETUP)
    for each in sorted([*more, *seen(script, **confidences)], key=lambda each: each.t):
        game.tell(each)
    game.finish()
    return game


def record(game, kind):
    return next((each.right, each.wrong, each.humble) for each in game.state.track_record if each.kind == kind)


def slaps(game):
    return [each.t for each in game.history() if isinstance(each, Slap)]


def test_it_stops_naming_hands_but_not_patterns_says_why_once_and_earns_them_back():
    game = judged(RIGHT * 6 + WRONG * 8 + RIGHT * 30)
    calls = [call.call for call in game.calls if call.call != "takes"]
    humble, sure = calls.index("doubts_hands"), calls.index("sure_again")
    assert 6 + 2 <= humble <= 6 + 4
    assert set(calls[humble + 1 : sure]) == {"who_first"}
    assert set(calls[sure + 1 :]) == {"double_decker"}
    asked = next(call for call in game.calls if call.call == "who_first")
    assert (asked.text, asked.player) == ("Double Decker! Who was first?", None)
    assert record(game, "hands") == (36, 8, False)


def test_humble_about_hands_it_fines_nobody_and_still_counts_munchers():
    game = judged(RIGHT * 6 + WRONG * 5 + "+3 Ann:egg Bo:jam Cy:ham Bo! Ann:muncher-2")
    assert said(game.calls).endswith("unsure muncher:Bo:2")


def test_a_wrong_label_now_and_then_changes_no_call():
    assert "doubts" not in said(judged((RIGHT * 9 + WRONG) * 5).calls)


def test_a_take_that_only_echoes_the_call_earns_nothing():
    assert record(judged(RIGHT, take=0.5), "hands") == (0, 0, False)
    assert record(judged(RIGHT, take=0.99), "hands") == (1, 0, False)


def test_the_next_lead_shows_who_took_a_pile_unseen():
    assert record(judged(pile("Bo", "?") + "+3 Ann:jam"), "hands")[:2] == (0, 1)


def test_fines_that_nobody_pays_are_given_up_until_the_table_fines_by_itself():
    game = judged(UNPAID * 5 + PAID * 12)
    calls = [call.call for call in game.calls if call.call != "double_decker"]
    assert calls.index("doubts_fines") in (2, 3)
    assert set(calls[calls.index("doubts_fines") + 1 : calls.index("sure_again")]) == {"unsure"}
    assert calls[-1] == "slip_slap"
    assert said(game.calls).count("double_decker:Ann") == 17


def test_patterns_that_the_table_plays_on_over_are_no_longer_called():
    game = judged("Ann:egg Bo:egg Ann! Cy:jam Ann:ham Bo:ham Ann! Cy:nut " * 3)
    assert "doubts_patterns" in said(game.calls)
    assert [call.call for call in game.calls if call.t == slaps(game)[-1]] == ["unsure"]


def test_munchers_that_nobody_pays_for_are_no_longer_called():
    game = judged("Ann:muncher-2 Bo:egg Cy:jam " * 8)
    assert not any(call.call.startswith("munch") for call in game.calls if call.t > 15)
    assert (record(game, "munchers"), game.state.muncher) == ((0, 8, True), None)


@pytest.mark.parametrize(
    "correct", [lambda t: Overrule(t + 0.5, t, "Ann", "takes"), lambda t: FixSlap(t + 0.5, t, "Ann")]
)
def test_taps_count_as_takes_do_and_undoing_one_takes_it_back(correct):
    script = pile("Bo", "?") * 5
    game = judged(script, *map(correct, slaps(judged(script))))
    assert record(game, "hands") == (0, 5, True)
    game.tell(Undo(100))
    assert record(game, "hands")[:2] == (0, 4)


def test_answers_in_a_review_score_the_record_and_leave_the_calls_that_were_made():
    game = judged(RIGHT * 8)
    for t in slaps(game)[:5]:
        game.tell(Remove(100, t, "slap"))
    assert record(game, "patterns")[:2] == (3, 5)
    assert said(game.calls).count("double_decker:Ann") == 3
    assert [label.right for label in game.labels if label.question == "slap"] == [False] * 5 + [True] * 3


def test_the_record_outlasts_a_new_deal_and_a_rematch():
    first = judged(WRONG * 5)
    assert said(judged(RIGHT, *first.state.track_record).calls) == "who_first takes:Ann"
    first.tell(Deal(100))
    assert record(first, "hands") == (0, 5, True)


@pytest.mark.parametrize(
    ("warm_up", "calls"),
    [
        (WarmUp(0, 3, 3, 6, 6), "double_decker:Ann"),
        (WarmUp(0, 3, 2, 6, 6), "double_decker:Ann"),
        (WarmUp(0, 3, 3, 6, 3, 3), "doubts_hands who_first takes:Ann"),
    ],
)
def test_a_warm_up_starts_the_record(warm_up, calls):
    assert said(judged(RIGHT, warm_up).calls) == calls


def test_a_warm_up_after_a_change_starts_it_afresh():
    game = judged(RIGHT, WarmUp(0, 3, 0, 6, 0, 6), WarmUp(0, 3, 3, 6, 6))
    assert said(game.calls).endswith("double_decker:Ann")


def test_whole_games_at_a_bad_table_lose_most_of_their_blunders():
    before, after = (evening(1, TABLES["arms"], 1, self_check=on) for on in (False, True))
    assert after["blunders"] * 4 <= before["blunders"] > 3


THIEF = "+3 Ann:face-1 Bo:face-2 Cy:face-9 Ann,Bo! Ann< "
MUNCHER = "+3 Ann:face-8 Bo:face-1 Bo:face-2 +3 Ann< "


@pytest.mark.parametrize(
    ("script", "question", "face", "label", "call"),
    [
        (THIEF, "Is this the Thief?", "face-9", "thief", "thief:Ann"),
        (MUNCHER, "Is this the Muncher with a 2?", "face-8", "muncher-2", "muncher:Bo:2"),
    ],
)
def test_it_asks_about_a_face_the_second_time_and_goes_by_it_after_the_third(script, question, face, label, call):
    once, twice, often = (judged(script * times) for times in (1, 2, 5))
    assert (once.state.face_guesses, twice.calls[-1].text) == ((), question)
    assert [(each.face, each.label, each.presumed) for each in twice.state.face_guesses] == [(face, label, False)]
    assert (said(often.calls).count(call), [each.text for each in often.calls].count(question)) == (2, 1)
    twice.tell(Mark(100, face, label))
    assert (twice.state.face_guesses, said(twice.calls).count(call)) == ((), 2)


def test_a_guess_fines_nobody_and_goes_when_the_table_ignores_it():
    assert "slip_slap" not in said(judged(MUNCHER * 4 + "+3 Ann:face-8 Cy!").calls)
    assert judged(THIEF * 3 + "+3 " + "Ann:face-9 Bo:face-1 Cy:face-2 " * 5).state.face_guesses == ()


def test_a_pair_is_no_sign_of_a_thief():
    assert judged("+3 Ann:face-1 Bo:face-1 Ann! Ann< " * 4).state.face_guesses == ()


def test_what_is_learnt_makes_ties_and_settles_them_but_never_makes_a_fine():
    worse, better = Calibration(0, "first", -3), Calibration(0, "first", 4)
    assert said(judged(RIGHT, worse).calls) == "tie takes:Ann"
    assert said(judged(RIGHT, worse, Calibration(0, "first")).calls) == "double_decker:Ann"
    tie = "Ann:egg Bo:egg Ann=Bo!"
    assert [said(judged(tie, *learnt, first=0.8).calls) for learnt in ([], [better])] == ["tie", "double_decker:Ann"]
    slip = "Ann:egg Bo:jam Cy:ham Bo!"
    assert said(judged(slip).calls) == "slip_slap:Bo"
    assert said(judged(slip, better, first=0.95).calls) == "unsure"
    assert said(judged(slip, Calibration(0, "slap", -4)).calls) == "unsure"
