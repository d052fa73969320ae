"""Head starts, forgiven slips and starting cards."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee import InputError
from referee.base.language import use_language
from referee.rules.head_start import PastSlap, suggest_head_starts
from referee.rules.house import HouseRules
from referee.rules.observations import Overrule, SetRule, Shout, Slap
from referee.rules.rule_parsing import split_rules
from tests.rules.head_starts import even_out
from tests.rules.script import THREE, TWO, counts, play, said, sightings, table

PAIR = "Ann:egg Bo:egg"


def slap(*lags, tie=False, spread_ms=10, **more):
    """`slap("Ann", 0, "Bo", 90)`, as vision reports it."""
    order, lags_ms = lags[::2], lags[1::2]
    spreads_ms = (0, *[spread_ms] * (len(order) - 1))
    margin_ms = lags_ms[1] if len(order) > 1 else None
    return Slap(2.5, None if tie else order[0], order, margin_ms, 0.99, lags_ms=lags_ms, spreads_ms=spreads_ms, **more)


@pytest.mark.parametrize(
    ("head_start", "seen", "call", "decided"),
    [
        ("Bo:150", slap("Ann", 0, "Bo", 90), "double_decker:Bo", True),
        ("bo:150", slap("Ann", 0, "Bo", 200), "double_decker:Ann", False),
        ("Bo:150", slap("Bo", 0, "Ann", 5), "double_decker:Bo", False),
        ("Bo:150", slap("Ann", 0), "double_decker:Ann", False),
        ("Bo:150", slap("Ann", 0, "Bo", 140), "tie", True),
        ("Bo:150", slap("Ann", 0, "Bo", 160), "tie", True),
        ("Bo:150", slap("Ann", 0, "Bo", 110, spread_ms=40), "tie", True),
        ("Bo:150", slap("Ann", 0, "Cy", 30, "Bo", 100), "double_decker:Bo", True),
        ("Bo:150,Ann:100", slap("Ann", 0, "Bo", 90), "double_decker:Ann", False),
        ("Bo:150,Cy:150", slap("Ann", 0, "Cy", 50, "Bo", 55), "tie", True),
        ("Bo:150,Ann:150", slap("Ann", 0, "Bo", 5), "double_decker:Ann", False),
        # The later hand may only have hovered.
        ("Bo:150", slap("Ann", 0, "Bo", 90, order_confidence=0.5), "tie", True),
        # Vision could not tell which hand was first.
        ("Bo:150", slap("Ann", 0, "Bo", 10, tie=True), "double_decker:Bo", True),
        ("Bo:150", slap("Bo", 0, "Ann", 10, tie=True), "double_decker:Bo", True),
        ("Bo:50", slap("Bo", 0, "Ann", 90, tie=True), "tie", False),
        ("Bo:50", slap("Ann", 0, "Cy", 10, "Bo", 200, tie=True), "tie", False),
        ("Bo:150", Slap(2.5, None, ("Bo", "Ann")), "tie", False),
        # A truth file, which is exact, and a log of an earlier release, which is not.
        ("Bo:150", Slap(2.5, "Ann", ("Ann", "Bo"), 140), "double_decker:Bo", True),
        ("Bo:150", Slap(2.5, "Ann", ("Ann", "Bo"), 150), "tie", True),
        ("Bo:150", Slap(2.5, "Ann", ("Ann", "Bo"), 140, 0.99), "tie", True),
        ("Bo:150", Slap(2.5, "Ann", ("Ann", "Bo"), 90, 0.99), "double_decker:Bo", True),
        # Their third hand has no time, but it came after the second.
        ("Bo:150", Slap(2.5, "Ann", ("Ann", "Cy", "Bo"), 40), "tie", True),
        ("Bo:150", Slap(2.5, "Ann", ("Ann", "Cy", "Bo"), 160), "double_decker:Ann", False),
        ("Bo:150", Slap(2.5, "Ann", ("Ann", "Bo", "Cy"), 40), "double_decker:Bo", True),
    ],
)
def test_a_head_start_is_taken_off_that_players_time(head_start, seen, call, decided):
    game = play(PAIR, table(head_start=head_start), seen)
    assert (said(game.calls), game.calls[0].head_start) == (call, decided)


def test_the_call_says_that_the_head_start_decided_it_and_the_reaction_is_the_real_one():
    game = play(PAIR, table(head_start="Bo:150"), slap("Ann", 0, "Cy", 30, "Bo", 90))
    assert game.calls[0].text == "Double Decker! Bo takes 2 cards. The head start decided it."
    assert game.calls[0].speech == "Bo! Double Decker! With the head start!"
    assert [player.stats.best_reaction_ms for player in game.state.players] == [500, 590, 530]
    use_language("uk")
    assert (
        play(PAIR, table(head_start="Bo:90"), slap("Ann", 0, "Bo", 90))
        .calls[0]
        .text.endswith("З форою виходить нічия.")
    )


@given(st.permutations(["Ann", "Bo", "Cy"]), st.integers(0, 300), st.integers(0, 250), st.booleans(), st.booleans())
def test_a_head_start_changes_no_slip_slap(order, lag_ms, head_start_ms, tie, all_pay):
    seen = slap(order[0], 0, order[1], lag_ms, order[2], 300, tie=tie, order_confidence=1)
    level, given_one = (
        play("Ann:egg Bo:jam", table(head_start={"Bo": ms}, all_slip_slappers_pay=all_pay), seen)
        for ms in (0, head_start_ms)
    )
    assert given_one.calls == level.calls
    assert ("slip_slap" in said(level.calls)) == (all_pay or not tie)


def test_a_quick_child_who_grabs_the_pile_anyway_does_not_make_the_referee_doubt_its_eyes():
    rounds = [
        each
        for start in range(0, 60, 5)
        for each in (*sightings("Ann:egg Bo:egg +2 Ann<", start), replace(slap("Ann", 0, "Bo", 90), t=start + 2.5))
    ]
    game = play("", table(TWO, head_start="Bo:150"), *rounds)
    assert said(game.calls) == " ".join(["double_decker:Bo takes:Ann"] * 12)


def test_the_tables_word_stands_whatever_the_head_start():
    game = play(PAIR, table(head_start="Bo:150"), slap("Ann", 0, "Bo", 90), Overrule(4, 2.5, "Ann"))
    assert said(game.calls) == "double_decker:Ann"


@pytest.mark.parametrize(
    ("shouts", "call", "decided"),
    [
        ({"Ann": 2.3, "Bo": 2.3}, "thief:Bo", True),
        ({"Ann": 2.8, "Bo": 2.9}, "thief:Bo", True),
        ({"Ann": 2.8, "Bo": 3.0}, "thief:Ann", False),
        ({"Ann": 2.9, "Bo": 2.8}, "thief:Bo", False),
        ({"Ann": 2.6}, "thief:Ann", False),
        ({None: 2.6}, "thief:Bo", True),
    ],
)
def test_on_a_thief_it_counts_for_the_shout_too(shouts, call, decided):
    heard = (Shout(t, name) for name, t in shouts.items())
    game = play("Ann:egg Bo:thief", table(listening=True, head_start="Bo:150"), slap("Ann", 0, "Bo", 90), *heard)
    assert (said(game.calls), game.calls[0].head_start) == (call, decided)


def test_vision_is_told_the_longest_head_start_of_those_who_play():
    setup = table(THREE, {"Cy": 1}, head_start="Bo:100,Cy:200,Di:250")
    assert play("Ann:egg", setup).hint.head_start_s == 0.2
    assert play("Ann:egg Bo:jam Cy:ham", setup).hint.head_start_s == 0.1


def test_so_many_slips_are_forgiven_in_each_game():
    game = play("Ann:egg Bo! Bo:jam Bo! Ann! Ann:ham Ann:fig Bo! deal Ann:egg Bo!", table(TWO, forgiven_slips="Bo:2"))
    assert said(game.calls) == "forgiven:Bo forgiven:Bo slip_slap:Ann slip_slap:Bo new_game forgiven:Bo"
    assert [call.text for call in game.calls[:2]] == [f"Slip slap! Bo is forgiven ({left} left)." for left in (1, 0)]


def test_a_forgiven_slip_costs_no_card_even_when_the_table_calls_it():
    game = play("Ann:egg Bo:egg Bo! +3 Ann:jam", table(TWO, forgiven_slips="Bo:1"), Overrule(4, 3, "Bo", "slip"))
    assert (said(game.calls), counts(game)) == ("forgiven:Bo", (25, 26, 3))


def test_starting_cards_are_dealt_in_every_game_and_the_others_share_the_rest():
    setup = table(THREE, starting_cards="Bo:25,Di:50")
    assert counts(play("", setup)) == counts(play("Ann:egg deal", setup)) == (15, 25, 15, 0)
    assert counts(play("", table(TWO), SetRule(1, "starting_cards", "Ann:20"))) == (20, 35, 0)


def test_starting_cards_must_leave_everybody_one():
    table(THREE, starting_cards="Bo:53").check()
    with pytest.raises(InputError, match="come to 54"):
        table(THREE, starting_cards="Bo:54").check()
    with pytest.raises(InputError, match="come to 54"):
        play("").check(SetRule(1, "starting_cards", "Bo:54"))


def test_handicaps_add_up_by_player_as_they_are_typed():
    typed = ["head_start=Bo:100, Cy:50", r"Head-Start= a\, b:c : 80 ms", "head_start=BO:150,cy:0"]
    rules = HouseRules().changed(split_rules(typed))
    assert rules.head_start == {"BO": 150, "a, b:c": 80}
    assert HouseRules().changed(rules.differences()) == rules


@pytest.mark.parametrize("value", ["Bo:251", "Bo:-5", "Bo:0.15", "Bo", "150", ":150", "Bo=150", "Bo:nan", ""])
def test_a_bad_head_start_is_quoted_with_an_example(value):
    with pytest.raises(InputError, match=f'from 0 to 250, as in Bo:150, not "{value}"'):
        HouseRules().changed({"head_start": value})


def races(*lags_ms, players=("Ann", "Bo")):
    return [PastSlap(players, {"Ann": 0, "Bo": lag_ms}) for lag_ms in lags_ms]


@pytest.mark.parametrize(
    ("past", "suggested"),
    [
        (races(*range(25, 225, 20)), {"Ann": 0, "Bo": 110}),
        (races(*[290] * 10), {"Ann": 0, "Bo": 250}),
        (races(*[-50, 50] * 5, 50), {"Ann": 0, "Bo": 0}),
        (races(*[100] * 7), {}),
        # Slaps that Bo was not there for say nothing of him.
        (races(*[45] * 10) + [PastSlap(("Ann", "Cy"), {"Ann": 0})] * 30, {"Ann": 0, "Bo": 50}),
    ],
)
def test_the_suggestion_would_have_shared_the_slaps_out(past, suggested):
    assert suggest_head_starts(["Ann", "Bo"], past) == suggested


def test_the_suggestion_evens_out_simulated_games():
    tally = even_out(range(10), error_ms=15)
    assert tally.share("level") < 0.3 and 0.4 <= tally.share("given") <= 0.6
    assert tally.right_winners() >= 0.98
