"""Nobody is fined or told off on a guess."""

import pytest

from referee.rules.observations import Card, FixCard, Gap, Pause, Retract, Slap, Undo
from tests.rules.script import TWO, counts, play, said, table


@pytest.mark.parametrize(
    ("script", "calls"),
    [
        # Bo's jam went unseen
        ("Ann:egg Cy:ham Ann:jam Bo!", "unsure"),
        ("Ann:egg Cy:ham~1~0.9 Ann:jam Bo!", "unsure"),
        ("Ann:egg Cy:ham Ann:jam Bo:fig Cy!", "slip_slap:Cy"),
        ("deal Ann:egg Cy:ham~1~1 Ann:jam~1~1 Bo!", "unsure"),
        ("deal Cy:fig Ann:egg +0.5 Cy:ham~1~1 Ann:jam~1~1 Bo!", "out_of_turn:Cy slip_slap:Bo"),
        # it was Bo's ham, Ann's egg once more, or no Muncher
        ("deal Ann:egg +0.5 Cy:ham~1~1 Cy:jam~1~1 Ann:fig~1~1", ""),
        ("deal Ann:egg~1~1 +0.5 Ann:egg~1~1 Bo:jam~1~1", ""),
        ("deal Ann:muncher-2~1~1 Bo:egg~1~1 +0.5 Cy:jam~1~1 Ann:fig~1~1", "muncher:Bo:2"),
        ("Ann:egg ...~0.1 Cy:ham~1~1", ""),
        # gaps
        ("Ann:egg Bo:jam ... Cy!", "unsure"),
        ("Ann:egg ... Bo:jam Cy:ham Ann!", "unsure"),
        ("Ann:egg ... Bo:jam Cy:ham Ann:fig Bo!", "slip_slap:Bo"),
        ("Ann:egg ... Bo:egg Cy!", "unsure"),
        ("Ann:egg ...~0.05 Bo:egg Cy!", "double_decker:Cy"),
        ("Ann:egg Bo:jam ...~0.05 Cy!", "unsure"),
        ("Ann:egg ... Bo:jam Cy:jam Ann!", "double_decker:Ann"),
        ("Ann:thief ... Bo! Bo< Bo:egg Cy!", "unsure takes:Bo slip_slap:Cy"),
        ("... Ann:egg Bo!", "slip_slap:Bo"),
        # doubtful cards
        ("Ann:egg~0.9 Bo:jam Cy:ham Ann!", "unsure"),
        ("Ann:egg~0.9 Bo:jam Cy:ham Ann:fig Bo!", "slip_slap:Bo"),
        ("Ann:egg~0.99 Bo!", "slip_slap:Bo"),
        ("Ann:egg Bo:egg~0.9 Cy!", "double_decker:Cy"),
        ("Ann:egg Bo:egg~0.4 Cy!", "unsure"),
        ("Ann:muncher-2~0.4", ""),
        # doubtful slaps
        ("Ann:egg Bo!~0.9", "unsure"),
        ("Ann:egg Bo!~0.99", "slip_slap:Bo"),
        ("Ann:thief Bo!~0.9", "thief:Bo"),
        # the penalty that the table asks for starts no count
        ("Ann:egg Cy!~0.9 Cy:muncher-1 Bo:muncher-2", "unsure muncher:Cy:2"),
        ("Ann:egg Bo!~0.9 Bo:jam Bo:ham~1~1 Cy:fig~1~1", "unsure"),
        ("Ann:egg~1~1 Bo=Cy! Bo:muncher-2~1~1 Bo:jam~1~1", ""),
        ("Ann:egg~0.9~1 Bo=Cy! Bo:muncher-2~1~1 Bo:jam~1~1", "unsure"),
        # the Muncher's player has the pile, whether by the count or by a slap
        ("Ann:muncher-1 Bo:thief Ann<", "muncher:Bo:1 takes:Ann"),
        ("Ann:muncher-1 Bo:unknown Ann,Cy!", "muncher:Bo:1 takes:Ann"),
        ("Ann:muncher-1 Bo:egg Ann!", "muncher:Bo:1 munched:Ann"),
        # what went unseen before the pile was taken says nothing of the next
        ("Ann:thief Bo! ... Bo< Bo:egg Cy!", "thief:Bo slip_slap:Cy"),
        # counts
        ("Ann:muncher-1~1~0.5", "muncher_count:1"),
        ("Ann:muncher-1~1~0.5 Bo:egg Ann<", "muncher_count:1 munched:Ann"),
        ("Ann:muncher-2 Bo:egg ... Ann<", "muncher:Bo:2 munched:Ann"),
        ("Ann:muncher-1 +5 ... Bo:egg +5 Cy:jam", "muncher:Bo:1"),
    ],
)
def test_what_is_said(script, calls):
    assert said(play(script).calls) == calls


def test_a_hand_that_may_not_have_been_first_is_not_fined():
    slap = Slap(2.0, "Bo", ("Bo", "Cy"), 40, confidence=0.9, touch_confidence=1.0)
    assert said(play("Ann:egg", table(), slap).calls) == "unsure"


@pytest.mark.parametrize(
    ("script", "calls"),
    [
        ("Ann:egg Bo:jam +4 Cy!", "unsure"),
        ("Ann:egg Bo:egg +4 Cy!", "double_decker:Cy"),
        ("Ann:egg Bo:egg Cy:jam +3 Cy!", "unsure"),
    ],
)
def test_cards_may_be_played_during_a_pause(script, calls):
    assert said(play(script, table(), Pause(2.5), Pause(4.5, paused=False)).calls) == calls


def test_a_doubtful_flipper_brings_nobody_back():
    setup = table(stacks={"Ann": 9, "Bo": 1, "Cy": 9})
    assert said(play("Ann:egg Bo:jam Cy:ham Ann:fig Bo:nut~1~0.8", setup).calls) == "out:Bo"
    assert said(play("Ann:egg Bo:jam Cy:ham Ann:fig Bo:nut~1~1", setup).calls) == "out:Bo back_in:Bo"


def test_a_retracted_card_spoils_nothing():
    game = play("Ann:egg Bo:jam Bo:egg Ann!", table(TWO), Retract(2.5, 2.0, "card"))
    assert (said(game.calls), counts(game)) == ("double_decker:Ann", (28, 26, 0))
    assert not game.undoable


def test_the_table_outranks_a_retraction_until_it_undoes_its_word():
    told = (FixCard(2.2, 2.0, "ham"), Retract(2.5, 2.0, "card"))
    assert [card.card for card in play("Ann:egg Bo:jam", table(), *told).history()] == ["egg", "ham"]
    assert [card.card for card in play("Ann:egg Bo:jam", table(), *told, Undo(3.0)).history()] == ["egg"]


@pytest.mark.parametrize(
    ("reason", "advice"), [("unsteady", "Hold the camera still"), ("out of view", "Point"), ("unreadable", "Add light")]
)
def test_a_hopeless_view_gets_advice(reason, advice):
    assert advice in play("Ann:egg", table(), Gap(2.0, reason)).calls[0].text


def test_a_muncher_that_may_be_a_missed_slip_slaps_penalty_bills_nobody():
    assert said(play("Ann:egg Cy:muncher-2~1~0.9").calls) == "muncher_count:2"


def test_a_call_is_not_made_again_when_its_card_becomes_surer():
    game = play("Ann:muncher-2~0.9", finish=False)
    assert game.revise([Retract(1.5, 1.0, "card"), Card(1.0, "muncher-2", "Ann", 0.99)]) == []
    assert (said(game.calls), game.pop_withdrawn()) == ("muncher:Bo:2", [])
