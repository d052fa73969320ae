"""What came of each slap, and which clips are shown."""

import pytest

from referee import InputError
from referee.game.recap import recaps
from referee.log.file import GameLog
from referee.rules.observations import FixSlap, Overrule, SetRule, Slap
from referee.show.chart import card_counts, longest_leader
from referee.show.clips import all_clips, best_plays, is_overruled, typed_clips, usual_clips
from tests.rules.script import FOUR, sightings, table

SLAPPED = "Ann:egg Bo:egg +0.4 Cy,Bo!"


def log_of(script, *more, setup=None):
    return GameLog(setup or table(), [*sightings(script), *more])


def game_of(script, *more, setup=None):
    (game,) = recaps(log_of(script, *more, setup=setup))
    return game


def test_every_timed_hand_has_its_lag_and_its_reaction():
    slap = Slap(2.4, "Cy", ("Cy", "Bo", "Ann"), 30, lags_ms=(0, 30, 120))
    (result,) = game_of("Ann:egg Bo:egg", slap).slaps
    hands = [(hand.player, hand.lag_ms, hand.reaction_ms) for hand in result.hands]
    assert hands == [("Cy", 0, 400), ("Bo", 30, 430), ("Ann", 120, 520)]


@pytest.mark.parametrize(
    ("script", "corrections", "winner", "by_table", "overruled"),
    [
        (f"{SLAPPED} Cy< Cy:jam", [], "Cy", False, False),
        (f"{SLAPPED} Bo< Bo:jam", [], "Bo", True, True),
        (f"{SLAPPED} Ann! Bo<", [], "Bo", True, True),
        (SLAPPED, [Overrule(5, 2.4, "Bo")], "Bo", True, True),
        (SLAPPED, [FixSlap(5, 2.4, "Bo")], "Bo", True, True),
        (SLAPPED, [Overrule(5, 2.4, "Cy")], "Cy", True, False),
        (SLAPPED, [Overrule(5, 2.4, "Cy", "slip")], None, True, True),
        ("Ann:egg Bo:egg Cy=Bo! Bo<", [], "Bo", True, False),
        ("Ann:egg Bo:jam Cy,Bo!", [], None, False, False),
    ],
)
def test_a_slap_keeps_what_the_camera_saw_whoever_decides(script, corrections, winner, by_table, overruled):
    slap = game_of(script, *corrections).slaps[0]
    assert ([hand.player for hand in slap.hands], slap.margin_ms) == (["Cy", "Bo"], 50)
    assert (slap.winner, slap.by_table, is_overruled(slap)) == (winner, by_table, overruled)


def test_a_head_start_is_not_the_tables_decision():
    (slap,) = game_of(SLAPPED, setup=table(head_start="Bo:150")).slaps
    assert (slap.hands[0].player, slap.winner, slap.by_table) == ("Cy", "Bo", False)


def test_everybody_has_a_best_play_and_it_is_never_a_slip_slap():
    script = "Ann:egg Bo:egg +0.9 Ann,Bo! Ann< Ann:jam Bo:jam +0.3 Ann,Bo! Ann< Ann:egg Bo:tuna Cy:muncher-1 Di:egg Cy<"
    game = game_of(f"{script} Cy:jam Di! Di:bacon", setup=table(FOUR))
    assert {best.player: (best.title, best.clip.t) for best in best_plays(game)} == {
        "Ann": ("Quickest win", 6.2),
        "Bo": ("Nearest miss", 2.9),
        "Cy": ("A hungry Muncher", 10.2),
        "Di": ("The first card", 11.2),
    }
    assert all_clips(game)[-1].call.call == "slip_slap"
    assert [clip.t for clip in usual_clips(game)] == [2.9, 6.2, 10.2, 11.2]


def test_an_overruled_slap_is_a_highlight_however_clear_it_was():
    script = "Ann:egg Bo:egg +0.5 Ann,Bo! Ann< " * 7 + "Ann:jam Bo:jam"
    game = game_of(script, Slap(28, "Ann", ("Ann", "Bo"), 400), Overrule(29, 28, "Ann", "slip"))
    assert [clip.t for clip in usual_clips(game) if clip.slap] == [2.5, 6, 9.5, 13, 16.5, 28]


def test_clips_are_chosen_by_time_or_by_name():
    games = [game_of(f"{SLAPPED} Cy< +60 Cy:jam Ann:jam Ann!")]
    assert typed_clips(games, ["1:05", " cy"]) == typed_clips(games, ["65,4", "2"]) == {2.4, 65.4}
    for typed, message in (("0:30", "nearest is at 0:02.4"), ("Di", '"Di" is not a time.*"Cy"')):
        with pytest.raises(InputError, match=message):
            typed_clips(games, [typed])


def test_each_deal_has_its_own_slaps_and_its_own_chart():
    log = log_of(f"{SLAPPED} Cy< Cy:jam deal Ann:tuna Bo:tuna Bo! Bo< Bo:egg")
    games = recaps(log)
    assert [[slap.winner for slap in game.slaps] for game in games] == [["Cy"], ["Bo"]]
    first, second = card_counts(log, games)
    assert [(cards["Ann"], cards["Bo"], cards["Cy"]) for _, cards in second] == [
        (18, 18, 18),
        (17, 19, 18),
        (17, 18, 18),
    ]
    assert longest_leader(first) == ("Cy", pytest.approx(2 / 3.4, abs=0.01))
    assert next(card_counts(log, games[1:])) == second


def test_a_head_start_that_is_set_after_a_game_is_not_told_of_it():
    log = log_of(f"{SLAPPED} Cy< Cy:jam deal Ann:tuna", SetRule(4.45, "head_start", "Bo:100"))
    assert [game.rules.head_start for game in recaps(log)] == [{}, {"Bo": 100}]
