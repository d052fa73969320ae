from referee.rules.observations import BackIn
from tests.rules.script import FOUR, THREE, TWO, play, table


def places(result):
    return [(player.place, player.name) for player in result.players]


def test_places_follow_who_went_out_when_and_not_the_seats():
    setup = table(FOUR, {"Ann": 9, "Bo": 2, "Cy": 1, "Di": 3})
    game = play("Ann:a Bo:b Cy:c Di:d Ann:e Bo:f Di:g Ann:h Di:i", setup)
    assert places(game.state.result) == [(1, "Ann"), (2, "Di"), (3, "Bo"), (4, "Cy")]


def test_in_a_timed_game_those_still_in_go_by_their_cards_and_equals_share_a_place():
    setup = table(FOUR, {"Ann": 1, "Bo": 5, "Cy": 9, "Di": 5}, minutes=0.1)
    game = play("Ann:a Bo:b Cy:c Di:d", setup)
    assert game.state.winners == ("Cy",)
    assert places(game.state.result) == [(1, "Cy"), (2, "Bo"), (2, "Di"), (4, "Ann")]


def test_one_who_comes_back_is_placed_by_their_last_going_out():
    setup = table(THREE, {"Ann": 9, "Bo": 1, "Cy": 2})
    game = play("Ann:a Bo:b Cy:c Ann:d Cy:e Ann:f Bo:g", setup, BackIn(4.5, "Bo"))
    assert places(game.state.result) == [(1, "Ann"), (2, "Bo"), (3, "Cy")]


def test_a_new_deal_keeps_the_result_of_the_game_before():
    game = play("Ann:a Bo:b deal", table(TWO, {"Ann": 1, "Bo": 5}))
    assert [(result.winners, places(result)) for result in game.state.results] == [(("Bo",), [(1, "Bo"), (2, "Ann")])]
    assert len(play("Ann:a Bo:b deal Ann:c", table(TWO, {"Ann": 1, "Bo": 5})).state.results) == 2
