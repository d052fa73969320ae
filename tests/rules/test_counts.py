"""Counts carry their doubt and heal, and the end of a game is said when the table shows it."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from referee.rules.game import Game
from referee.rules.observations import Card, Deal, FixCount, Gap, Pause, Stack
from referee.rules.turns import Turns
from tests.rules.real_table import DECK, RealTable, spoilt
from tests.rules.script import TWO, counts, play, said, sightings, table
from tests.rules.whole_games import KINDS, judge, score, scores

ENDS = ("out", "back_in", "win", "lost_count", "new_game")


def ends(game):
    return said(call for call in game.calls if call.call in ENDS)


def watched(real):
    return spoilt(real, 0, random.Random(0), confidences=True)


def finished(setup, seen, ends_t):
    game = Game(setup, seen)
    game.finish(ends_t)
    return game


@pytest.mark.parametrize("seed", range(10))
def test_a_flawless_log_gives_its_own_calls_at_their_times(seed):
    real = RealTable(seed)
    game = judge(real, "bare", 0, seed)
    calls = [(call.t, call.call, call.player) for call in game.calls if call.call != "countdown"]
    assert sorted(calls) == sorted(real.calls)
    assert counts(game) == (*map(len, real.stacks.values()), len(real.pile + real.under))
    assert not any(player.about for player in game.state.players)


@pytest.mark.parametrize("kind", KINDS)
def test_spoilt_games_name_their_winners(kind):
    total = scores(range(5000, 5012), kind, 0.05)
    assert (total["wrong winner"], total["false out_of_turn"], total["false mirrored"]) == (0, 0, 0)
    assert total["right win"] >= 11
    assert total["false out"] <= 1


@pytest.mark.parametrize("seed", [0, 5, 11])
def test_footage_that_is_cut_off_in_mid_game_has_no_winner(seed):
    real = RealTable(seed)
    seen = watched(real)[1:]
    for cut in range(30, 100, 10):
        assert not finished(table(real.players), seen[:cut], seen[cut - 1].t + 15).state.winners


@pytest.mark.parametrize("cards", [48, 52, 58])
@pytest.mark.parametrize("seed", [1, 2])
def test_a_deck_of_another_size_heals(seed, cards):
    real = RealTable(seed, deck=(DECK * 2)[-cards:])
    total = score(real, judge(real, "confidences", 0, seed).calls)
    assert (total["right win"], total["wrong winner"], total["false out"]) == (1, 0, 0)


def test_a_video_that_begins_in_mid_game_heals():
    total = Counter()
    for real in map(RealTable, range(1, 5)):
        seen = [each for each in watched(real) if each.t > real.calls[12][0] + 5]
        total.update(score(real, finished(table(real.players), seen, real.t + 7).calls))
    assert (total["false win"], total["false out"]) == (0, 0)
    assert total["right win"] >= 3


def test_the_winner_is_named_after_a_lost_camera():
    total = Counter()
    for real in map(RealTable, range(5)):
        seen = [each for each in watched(real) if not 40 <= each.t <= 70]
        seen += [Pause(40), Gap(70, "no picture"), Pause(70, paused=False)]
        assert all(player.about for player in Game(table(real.players), [e for e in seen if e.t <= 70]).state.players)
        total.update(score(real, finished(table(real.players), seen, real.t + 7).calls))
    assert (total["false win"], total["false out"]) == (0, 0)
    assert total["right win"] >= 4  # one of them ends with two players out at once, which the play does not show


def test_one_missed_card_is_counted_from_the_skipped_turn():
    game = play("Ann:egg~1~1 Bo:jam +2 Ann:ham Bo:fig Cy:nut")
    assert counts(game) == (16, 16, 16, 6)


def test_a_card_counted_twice_makes_no_pattern_and_costs_no_card():
    game = play("Ann:egg~1~1 +0.3 Ann:egg~0.9~1 Bo:jam Cy:egg Bo!")
    assert (said(game.calls), counts(game)) == ("slamwich:Bo", (17, 20, 17, 0))


def test_the_lead_tells_who_really_took_the_pile():
    assert counts(play("Ann:egg~1~1 Bo:egg Cy! +3 Ann:jam Bo:ham Cy:fig")) == (18, 16, 17, 3)


def test_a_card_after_a_pause_may_be_the_penalty_for_a_slip_slap_that_was_missed():
    game = play("Bo:fig~1~1 Ann:egg Bo:jam +3 Ann:ham Ann:muncher-2", table(TWO))
    assert (said(game.calls), counts(game)) == ("muncher_count:2", (24, 25, 5))


def test_a_count_in_doubt_is_about_until_a_person_gives_it():
    script = "Ann:egg Bo:jam +20 ... Ann:ham Bo:fig"
    assert [player.about for player in play(script, table(TWO)).state.players] == [True, True]
    fixed = play(script, table(TWO), FixCount(30, "Bo", 12)).state
    assert [player.about for player in fixed.players] == [False, False]
    assert fixed.players[1].cards == 12


# By our count Bo has just laid his last card, or has one left, and a short gap has put that in doubt.
DOUBTED = "Ann:egg~1~1 +3 ... Bo:jam Ann:ham Bo:fig"


def doubted(bo, *more):
    return Game(table(TWO, {"Ann": 20, "Bo": bo}), [*sightings(DOUBTED), *more])


def test_nobody_wins_on_a_doubted_count_until_the_table_is_still():
    game = doubted(2)
    assert said(game.advance(9.5)) == ""
    assert said(game.advance(30)) == "out:Bo win:Ann"


def test_one_card_after_the_win_changes_nothing_but_play_that_goes_on_does():
    assert ends(doubted(2, *sightings("Bo:nut", 30))) == "out:Bo win:Ann"
    assert ends(doubted(2, *sightings("Ann:nut Bo:yam Ann:egg Bo:jam", 30))) == "out:Bo win:Ann back_in:Bo"


def test_a_loser_who_gathers_the_cards_after_the_win_is_not_back_in():
    for script in ("Bo<", "Ann< +8 Bo<"):
        game = doubted(2, *sightings(script, 30))
        assert (ends(game), game.state.winners) == ("out:Bo win:Ann", ("Ann",))


def test_a_late_observation_does_not_have_the_winner_named_twice():
    game = doubted(2)
    game.advance(30)
    assert (game.tell(Stack(8, "Bo", False)), game.pop_withdrawn()) == ([], [])


def test_a_player_who_flips_on_past_a_doubted_count_was_never_out():
    game = doubted(2, *sightings("Ann:nut Bo:yam Ann:egg Bo:jam", 7))
    assert ends(game) == ""


def test_a_stack_that_goes_hastens_the_end_and_one_that_stays_delays_it():
    def named_t(*stacks):
        game = doubted(3, Stack(0.5, "Bo", True), *stacks)
        return next((call.t for call in game.advance(200) if call.call == "win"), 200)

    assert named_t(Stack(8, "Bo", False)) < 13 < 20 < named_t()


def test_nobody_is_billed_while_the_next_player_may_be_out_and_whoever_pays_is_followed():
    setup = table(stacks={"Ann": 10, "Bo": 3, "Cy": 10})
    script = "Ann:egg~1~1 +4 ... Ann:fig Bo:jam Cy:ham Ann:nut Bo:yam Cy:tuna Ann:muncher-2"
    game = play(script, setup, finish=False)
    assert (game.calls[-1].call, game.calls[-1].text, game.state.muncher.ower) == (
        "muncher_count",
        "Muncher! 2 cards.",
        None,
    )
    assert all(map(game.hint.turns.expects, ("Bo", "Cy")))
    assert (
        said(play(script + " Cy:egg Cy:jam +3 Ann<", setup, finish=False).calls) == "muncher_count:2 out:Bo munched:Ann"
    )


def test_one_card_given_to_a_player_who_is_out_does_not_bring_them_back():
    setup, script = (
        table(stacks={"Ann": 9, "Bo": 1, "Cy": 9}),
        "Ann:egg~1~1 Bo:jam " + "Cy:ham Ann:fig Cy:nut Ann:yam " * 2,
    )
    assert ends(play(script + "Bo:egg~1~1 Ann:jam", setup)) == "out:Bo"
    assert ends(play(script + "Bo:egg Cy:jam Ann:ham Bo:fig", setup, finish=False)) == "out:Bo back_in:Bo"


def test_a_slap_by_a_player_who_is_only_probably_out_is_not_ignored():
    setup = table(stacks={"Ann": 10, "Bo": 2, "Cy": 10})
    game = play("Ann:egg~1~1 +3 ... Ann:fig Bo:jam Cy:nut Ann:egg Bo:yam Cy:ham Ann:ham Bo,Cy!", setup)
    assert said(game.calls) == "double_decker:Bo"


@pytest.mark.parametrize(("bo", "calls"), [(19, "time_up lost_count"), (9, "time_up win:Ann")])
def test_a_timed_game_asks_for_a_count_only_if_it_is_close(bo, calls):
    game = play("Ann:egg +2 ... Bo:jam +70 Ann:ham", table(TWO, {"Ann": 20, "Bo": bo}, minutes=1))
    assert said(game.calls) == calls


def test_a_second_deal_names_the_winner_and_begins_a_new_game():
    first, second = RealTable(5), RealTable(10)
    start_t = first.t + 3
    left_over, *cards = second.seen
    seen = [*watched(first), Deal(start_t, left_over.card), *(replace(each, t=each.t + start_t) for each in cards)]
    game = finished(table(first.players), seen, seen[-1].t + 7)
    results = said(call for call in game.calls if call.call in ("win", "new_game"))
    assert results == f"win:{first.winner} new_game win:{second.winner}"
    assert game.state.earlier_winners == ((first.winner,),)
    assert counts(game) == (*map(len, second.stacks.values()), len(second.pile))


def test_a_game_that_is_given_up_for_a_new_deal_has_no_winner():
    game = play("Ann:egg~1~1 Bo:jam Ann:ham", table(TWO), Deal(20), Card(25, "egg", "Bo"))
    assert (ends(game), game.state.earlier_winners, counts(game)) == ("new_game", ((),), (27, 26, 1))


def test_with_no_deck_a_count_is_followed_and_nothing_false_is_said():
    game = play("Ann:face-1 Bo:face-2 Bo:face-3 +3 Ann< +3 Ann:face-4 Bo! Bo< +3 Bo:face-4 Cy! Cy<")
    assert (said(game.calls), counts(game)) == ("takes:Ann unsure takes:Bo takes:Cy is_thief", (19, 16, 19, 0))


@pytest.mark.parametrize("munchers", [True, False])
def test_vision_is_told_the_order_that_the_rules_follow(munchers):
    script = "Ann:egg Bo:muncher-2 Cy:jam"
    turns: Turns = play("Cy:fig", table(munchers=munchers), finish=False).hint.turns
    for card in sightings(script):
        turns = turns.after(card.player, card.card)
    assert turns.due == play("Cy:fig " + script, table(munchers=munchers), finish=False).state.due
    assert turns.due == ("Cy" if munchers else "Ann")
