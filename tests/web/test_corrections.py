"""Slips of the finger in a game, and what the page says of each change."""

import contextlib

import pytest

from referee import InputError
from referee.base.paths import BUILTIN_DECK
from referee.game.referee import Referee
from referee.rules.observations import Card, Gap, Retract
from referee.web.family_deck import FamilyDeck
from referee.web.match.corrections import Corrections
from tests.web.test_game import banner, logs

THREE = {"Ann": 6, "Bo": 9, "Cy": 2}


def events(stage):
    return [event.get("card", event["type"]) for event in stage.game["history"]]


@pytest.mark.parametrize(
    ("action", "fields", "words"),
    [
        ("correct", {"correction": {"type": "leave", "player": "Cy"}}, "Cy left"),
        ("correct", {"correction": {"type": "swap", "player": "Ann", "other": "Bo"}}, "Ann and Bo swapped seats"),
        ("correct", {"correction": {"type": "move", "player": "Ann", "clock": 4}}, "Ann moved"),
        ("join", {"name": "{Di}"}, "{Di} joined"),
        ("add_card", {"card": "muncher-2"}, "A card was added: Muncher 2"),
        ("step_count", {"player": "Bo", "by": 1}, "Bo's count became 19"),
        ("set_rule", {"rule": "coach", "value": "true"}, "A house rule was changed"),
    ],
)
def test_a_repeated_tap_counts_once_and_undo_names_it_and_takes_it_back(stage, action, fields, words):
    stage.open().start(**THREE).flip("Ann", "egg")
    stage.correct("pause", paused=True)
    before, stamp, settings = stage.game, stage.state["stamp"], stage.session.services.settings
    for _ in range(2):
        stage.tap(stamp, action, **fields)
    offer = stage.game["undo"]
    assert offer["words"] == words
    stage.do("undo", change=offer["change"])
    assert (stage.game, stage.session.services.settings) == (before, settings)


def test_vision_is_told_of_a_player_who_is_brought_back(stage):
    stage.open().start(**THREE).correct("leave", player="Cy")
    stage.correct("undo")
    stage.wait(0.1)
    assert {seat.name: seat.clock for seat in stage.script.seats} == THREE


def test_a_stale_undo_takes_back_nothing_older(stage):
    stage.open().start().do("step_count", player="Ann", by=1)
    stage.do("step_count", player="Ann", by=1)
    change = stage.game["undo"]["change"]
    stage.do("undo", change=change)
    with pytest.raises(InputError, match="no longer the last change"):
        stage.do("undo", change=change)
    assert stage.counts == {"Ann": 28, "Bo": 26}


def test_a_tap_on_the_last_games_page_does_nothing_to_this_one(stage):
    stamp = stage.open().start(**THREE).state["stamp"]
    stage.do("rematch")
    with pytest.raises(InputError, match="did nothing"):
        stage.tap(stamp, "correct", correction={"type": "leave", "player": "Cy"})
    assert list(stage.counts) == list(THREE)


def test_a_stale_remove_spares_the_card_next_to_it(stage):
    stage.open().start().cue(lambda _, t: [Card(t, "egg", "Ann"), Card(t + 0.03, "jam", "Bo")])
    stage.correct("pause", paused=True)
    target = stage.game["history"][0]["t"]
    stage.correct("remove", target=target, kind="card")
    with pytest.raises(InputError, match="any more"):
        stage.correct("remove", target=target, kind="card")
    assert events(stage) == ["egg"]


def test_a_count_stops_when_the_others_have_one_card_each(stage):
    stage.open().start(**THREE).flip("Ann", "egg")
    with pytest.raises(InputError, match="only 55 cards"):
        for _ in range(55):
            stage.do("step_count", player="Ann", by=1)
    assert (stage.counts, stage.game["pile_cards"], stage.game["aside_cards"]) == ({"Ann": 51, "Bo": 1, "Cy": 1}, 1, 1)


def test_a_munched_pile_that_is_given_away_has_one_sentence(stage):
    stage.open().start(**THREE).flip("Ann", "muncher-1")
    stage.flip("Bo", "egg")
    stage.until(lambda: stage.game["ruling"])
    munched_t = stage.game["ruling"]["t"]
    stage.do("give_pile", player="Cy", ruling=munched_t)
    assert banner(stage) == "Cy takes 2 cards."
    stage.flip("Cy", "jam")
    with pytest.raises(InputError, match="moved on"):
        stage.do("give_pile", player="Bo", ruling=munched_t)


@pytest.mark.parametrize(("rule", "value", "dealt"), [("cards", "30", 30), ("munchers", "false", 47)])
def test_a_new_size_of_deck_counts_at_once_or_says_when_it_will(stage, rule, value, dealt):
    stage.open().start().do("set_rule", rule=rule, value=value)
    assert (stage.counts["Ann"], rule in stage.game["rule_notes"]) == (dealt // 2, False)
    stage.correct("undo")
    stage.flip("Ann", "egg")
    stage.do("set_rule", rule=rule, value=value)
    assert stage.game["rule_notes"][rule] == f"This game keeps its 55 cards. From the next game, {dealt} are dealt."
    stage.do("rematch")
    assert stage.counts["Ann"] == dealt // 2


def test_a_deck_too_small_to_deal_is_refused(stage):
    with pytest.raises(InputError, match="too few cards for 3 players"):
        stage.open().start(**THREE).do("set_rule", rule="cards", value="2")


def test_a_new_deal_can_be_taken_back_until_its_first_flip(stage):
    stage.open().start().double_decker("Bo")
    stage.do("rematch")
    stage.wait(0.2)
    stage.do("resume")
    assert (stage.counts, len(logs())) == ({"Ann": 26, "Bo": 28}, 1)


def test_the_list_shows_a_gap_and_not_a_retracted_card(stage):
    stage.open().start().flip("Ann", "egg")
    stage.cue(lambda _, t: [Gap(t)])
    stage.cue(lambda _, t: [Card(t, "jam", "Bo"), Retract(t + 0.05, t, "card")])
    stage.slap("Bo")
    assert stage.game["question"]["kind"] == "unsure"
    stage.correct("pause", paused=True)
    assert events(stage) == ["slap", "gap", "egg"]
    stage.correct("remove", target=stage.game["history"][1]["t"], kind="gap")
    assert (events(stage), stage.game["ruling"]["call"]) == (["slap", "egg"], "slip_slap")


def test_a_game_asks_for_light(stage):
    stage.open().start()
    stage.picture[:], stage.camera.fps = 20, 10
    stage.wait(0.1)
    texts = [advice["text"] for advice in stage.state["camera"]["advice"]]
    assert ["lamp" in texts[0], "Add light" in texts[1]] == [True, True]


def test_a_logged_game_can_be_corrected_with_no_camera(stage):
    stage.open().start().double_decker("Bo", "Ann")
    stage.close()
    deck = FamilyDeck(BUILTIN_DECK)
    with contextlib.closing(Referee.resume(logs()[0], deck.faces)) as referee:
        corrections = Corrections(referee, deck)
        slap = corrections.state(with_cards=True)["history"][0]
        corrections.do_correct({"type": "overrule", "target": slap["t"], "player": "Ann"})
        assert [call.text for call in corrections.calls] == ["Double Decker! Ann takes 2 cards."]
