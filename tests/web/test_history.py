"""The roster, past games and standings, through the session."""

import json
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from referee import InputError
from referee.game import history
from referee.game.replay import judge_log
from referee.log.file import read_log
from referee.log.rename import rename_player
from referee.log.writer import LogWriter
from referee.rules.observations import SetRule
from referee.web import family_data, past_games, storage
from referee.web.lobby.roster import choose_colours
from referee.web.past_games import PastGames, Tonight
from tests.rules.script import TWO, sightings, table

PROMISES = Path(__file__).parents[1] / "promises"
BO_WINS, ANN_WINS = "Ann:egg Bo:jam Ann:jam Bo,Ann!", "Bo:egg Ann:jam Bo:jam +0.4 Ann,Bo!"


def store(script, hours_ago, *more, players=TWO, **rules):
    began = datetime.now() - timedelta(hours=hours_ago)
    path = storage.games_folder() / f"{began:{history.DATE_IN_NAME}}.jsonl"
    with LogWriter(path, table(players, **{"cards": 4} | rules)) as log:
        for each in (*sightings(script), *more):
            log.write(each)
    return path


def listed(page):
    return [(list(game["winners"]), [player["name"] for player in game["players"]]) for game in page["games"]]


def colours(stage):
    state = stage.state
    return {player["name"]: player["colour"] for player in state.get("game", state.get("setup"))["players"]}


def test_games_are_listed_newest_first_and_the_evening_ends_at_the_last_night():
    store(ANN_WINS, 24)
    store(f"{BO_WINS} deal {BO_WINS}", 6)
    store("Ann:egg", 3)
    store("", 2)
    store(ANN_WINS, 1, players="ANN@6,Bo@12")
    page = PastGames().page(Tonight())
    bo = (["Bo"], ["Bo", "Ann"])
    assert listed(page) == [(["ANN"], ["ANN", "Bo"]), ([], ["Bo", "Ann"]), bo, bo, (["Ann"], ["Ann", "Bo"])]
    shown = [(each["name"], each["wins"], each["places"]) for each in page["standings"]]
    assert shown == [("Bo", 2, (1, 1, 2)), ("ANN", 1, (2, 2, 1))]


@pytest.mark.parametrize(
    ("release", "names"), [("0.1.0", {"Zoë", "Bo", "Di"}), ("2a48296", {"2 o'clock", "6 o'clock", "10 o'clock"})]
)
def test_the_games_of_earlier_releases_are_listed_and_can_be_renamed(release, names):
    storage.games_folder().mkdir()
    log = Path(shutil.copy(PROMISES / release / "game.jsonl", storage.games_folder()))
    games, old, calls = PastGames(), min(names), judge_log(log)[0].calls
    before = games.page(Tonight())
    assert set(listed(before)[0][1]) == names
    games.rename(log, old, "Io")
    after = games.page(Tonight())
    assert json.dumps(after) == json.dumps(before).replace(old, "Io")
    assert [call.text for call in judge_log(log)[0].calls] == [call.text.replace(old, "Io") for call in calls]
    assert old not in log.read_text(encoding="utf-8")


def test_a_name_that_is_replaced_takes_its_handicaps_and_no_other():
    rules = {"head_start": "Bo:100", "forgiven_slips": {"a, b:c": 3}}
    log = store("Ann:egg Bo:jam Ann:jam Ann,Bo!", 1, SetRule(0.5, "head_start", "Bo:120"), **rules)
    with pytest.raises(InputError, match="played in that game too"):
        rename_player(log, "Bo", " ann")
    rename_player(log, "Bo", "a, b:c")
    state = judge_log(log)[0].state
    assert (state.winners, state.rules.head_start, state.rules.forgiven_slips) == (("a, b:c",), {"a, b:c": 120}, {})


def test_opening_judges_one_page_however_many_games_there_are_and_no_game_twice(monkeypatch):
    for days in range(1, 26):
        store(BO_WINS, 24 * days)
    judged = []
    monkeypatch.setattr(history, "read_log", lambda log: judged.append(log) or read_log(log))
    monkeypatch.setattr(past_games, "_PATIENCE_S", -1)
    games = PastGames()
    assert (games.page(Tonight())["next"], len(judged)) == (10, 10)
    assert [games.bests(Tonight())["unread"] for _ in range(15)] == list(range(14, -1, -1))
    assert games.bests(Tonight())["players"][0]["wins"] == 25
    assert (len(PastGames().page(Tonight(), 20)["games"]), len(judged)) == (5, 25)


def test_a_changed_log_is_judged_again_and_damage_hides_no_other_game():
    log, torn = store("Ann:egg Bo:jam", 1), store(ANN_WINS, 2)
    games = PastGames()
    games.page(Tonight())
    with LogWriter(log, None) as writer:
        for each in sightings("Ann:jam Bo!", 2):
            writer.write(each)
    history.summary_path(torn).write_text("{")
    (storage.games_folder() / "2001-01-01_00-00-00.jsonl").write_text("not a log")
    for each in (games, PastGames()):
        assert [winners for winners, _ in listed(each.page(Tonight()))] == [["Bo"], ["Ann"], []]
    assert "2001" in games.page(Tonight())["games"][-1]["damaged"]


def test_no_name_outlives_its_game(monkeypatch, tmp_path):
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path))
    store(BO_WINS, 1)
    by_hand = store(BO_WINS, 2)
    PastGames().page(Tonight())
    by_hand.unlink()
    family_data.delete(None)
    assert [path for path in storage.games_folder().rglob("*") if path.is_file()] == []


def test_a_colour_stays_through_every_change_and_a_newcomer_takes_the_empty_seat(stage):
    stage.open().seat(Ann=6, Bo=10, Cy=2)
    first = colours(stage)
    stage.do("start", deck="printed")
    stage.do("set_up")
    stage.do("remove_player", name="Ann")
    stage.do("add_player", name="Dy")
    stage.do("remove_player", name="Dy")
    stage.do("add_player", name="Di")
    assert stage.state["setup"]["players"][-1]["clock"] == 6
    everybody = first | colours(stage)
    assert everybody.items() >= first.items() and len(set(everybody.values())) == 4
    assert stage.open().state["setup"]["absent"] == [{"name": "Ann", "colour": first["Ann"]}]
    stage.do("start", deck="printed")
    stage.flip("Bo", "egg")
    stage.correct("leave", player="Cy")
    stage.do("join", name="Ann")
    assert {player["name"]: player["clock"] for player in stage.game["players"]}["Ann"] == 2
    logged = judge_log(stage.session.screen.log_path)[0].state.players
    assert {player.name: player.number for player in logged} == {"Ann": 0, "Bo": 1, "Di": 3}
    stage.do("rematch")
    assert colours(stage) == {name: everybody[name] for name in ("Ann", "Bo", "Di")}


def test_a_thirteenth_player_borrows_a_colour_only_at_the_table_of_its_owner():
    known = {f"P{number}": number % 12 for number in range(13)}
    assert choose_colours(["New", "P12"], known) == {"New": 1, "P12": 0}
    assert choose_colours(["P0", "P12"], known) == {"P0": 0, "P12": 1}


def test_a_misspelt_name_is_put_right_from_the_results_with_its_seat_colour_and_handicap(stage):
    stage.open().do("set_rule", rule="cards", value="4")
    stage.do("set_rule", rule="forgiven_slips", player="Ann", value="2")
    stage.start().short_game()
    before, (game,) = colours(stage), stage.session.past_games.page(stage.session.tonight())["games"]
    with pytest.raises(InputError, match="played in that game too"):
        stage.do("rename_player", log=game["log"], player="Ann", name="Bo")
    assert stage.game["winners"] == ["Bo"]
    stage.do("rename_player", log=game["log"], player="Ann", name="Anna")
    setup = stage.open().state["setup"]
    assert colours(stage) == {"Anna": before["Ann"], "Bo": before["Bo"]}
    assert (setup["absent"], setup["rules"]["forgiven_slips"]) == ([], {"Anna": 2, "Bo": 0})
    assert listed(PastGames().page(Tonight())) == [(["Bo"], ["Bo", "Anna"])]


def test_a_stand_in_leaves_the_table_as_it_is(stage):
    log, _ = store(BO_WINS, 1), store(BO_WINS, 2)
    stage.open().seat(Ann=6, Bo=12)
    stage.do("rename_player", log=storage.key_of(log.name), player="Bo", name="Gran")
    assert list(colours(stage)) == ["Ann", "Bo"]
    assert [winners for winners, _ in listed(PastGames().page(Tonight()))] == [["Gran"], ["Bo"]]


def test_undo_does_not_say_that_a_forgiven_child_pays(stage):
    stage.open().do("set_rule", rule="forgiven_slips", player="Bo", value="1")
    stage.start().double_decker("Bo")
    stage.correct("overrule", target=stage.game["ruling"]["t"], player="Bo", outcome="slip")
    assert (stage.game["undo"]["words"], stage.counts["Bo"]) == ("Bo is forgiven a slip slap", 26)


def test_a_handicap_for_nobody_is_refused_on_the_command_line(run):
    log = store("Ann:egg Bo:jam Ann:jam Ann,Bo!", 1)
    done = run("replay", log, "--mute", "--rule", "head_start=Bob:150")
    assert (done.code, '"Bob", who is not among the players. The nearest is "Bo"' in done.err) == (2, True)
    done = run("replay", log, "--mute", "--rule", "head_start=Bo:150", "--events", "out.jsonl")
    assert "Bo takes 3 cards. The head start decided it." in done.out
    assert read_log(Path("out.jsonl")).calls[0].head_start
    assert run("replay", "out.jsonl", "--mute").out == done.out
