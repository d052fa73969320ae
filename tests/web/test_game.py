import pytest

from referee import InputError
from referee.base.paths import BUILTIN_DECK, home_dir
from referee.game.replay import judge_log
from referee.log.file import read_log
from referee.log.sources import found_sources
from referee.rules.observations import Card, Slap
from referee.video.file import VideoFile
from referee.vision.view import PhotoFinish, Still
from referee.web import bookmarks
from tests.game.fakes import write_log


def logs():
    return sorted((home_dir() / "games").glob("*.jsonl"))


def banner(stage):
    return " ".join(call["text"] for call in stage.game["calls"])


def test_a_call_is_shown_until_the_next_card(stage):
    stage.open().start().double_decker("Bo", "Ann")
    assert banner(stage) == stage.said[-1] == "Double Decker! Bo takes 2 cards."
    assert stage.counts == {"Ann": 26, "Bo": 28}
    assert stage.game["finish"]["fresh"]
    stage.flip("Bo", "egg")
    assert banner(stage) == ""
    assert not stage.game["finish"]["fresh"]


def test_nothing_gives_a_pattern_away_before_a_hand_is_down(stage):
    states = []
    for second in ("cheese", "egg", "thief"):
        stage.open()
        stage.do("start", deck="same") if states else stage.start()
        stage.wait(0.2)
        stage.flip("Ann", "cheese")
        stage.flip("Bo", second)
        states.append(stage.game | {"id": None})
    assert states[0] == states[1] == states[2]


def test_only_a_contested_slap_that_was_called_gets_a_photo_finish(stage):
    stage.open().start().double_decker("Bo")
    stage.slap("Ann", "Bo")
    assert stage.game["finish"] is None


def test_a_photo_finish_that_comes_a_frame_after_its_call_is_shown(stage):
    def picture(script, _):
        t = stage.game["ruling"]["t"]
        script.finishes.append(PhotoFinish(t, "Bo", ("Bo", "Ann"), 45.0, 0.9, "", (Still(t, stage.picture, ()),)))
        return []

    stage.open().start().flip("Ann", "cheese")
    stage.flip("Bo", "cheese")
    stage.cue(lambda _, t: [Slap(t, "Bo", ("Bo", "Ann"), 45.0)])
    assert (banner(stage), stage.game["finish"]) == ("Double Decker! Bo takes 2 cards.", None)
    stage.cue(picture)
    assert stage.game["finish"]["fresh"]


def test_an_overrule_is_logged_judged_again_and_can_be_undone(stage):
    stage.open().start().double_decker("Bo", "Ann")
    stage.correct("overrule", target=stage.game["ruling"]["t"], player="Ann", outcome="takes")
    assert banner(stage) == stage.said[-1] == "Double Decker! Ann takes 2 cards."
    assert stage.counts == {"Ann": 28, "Bo": 26}
    assert [call.player for call in judge_log(logs()[0])[0].calls] == ["Ann"]
    stage.correct("undo")
    assert (stage.counts, stage.game["undo"]) == ({"Ann": 26, "Bo": 28}, None)


def test_a_tie_is_asked_until_it_is_settled(stage):
    stage.open().start().double_decker("Bo", "Ann", tie=True)
    stage.wait(10)
    assert banner(stage) == "Too close to call!"
    stage.correct("overrule", target=stage.game["question"]["t"], player="Bo", outcome="takes")
    assert (stage.game["question"], stage.counts["Bo"]) == (None, 28)


def test_a_missed_card_turns_a_slip_slap_into_a_slamwich(stage):
    stage.open().start()
    stage.flip("Ann", "cheese")
    stage.flip("Bo", "egg")
    stage.slap("Bo")
    assert stage.game["ruling"]["call"] == "slip_slap"
    assert stage.game["history"] == []
    stage.correct("pause", paused=True)
    stage.do("add_card", card="cheese", before=stage.game["history"][0]["t"])
    assert [event.get("card") for event in stage.game["history"]] == [None, "cheese", "egg", "cheese"]
    assert stage.game["ruling"]["call"] == "slamwich"


def test_a_card_added_on_top_during_a_pause_counts(stage):
    stage.open().start().flip("Ann", "cheese")
    stage.correct("pause", paused=True)
    stage.wait(1)
    stage.do("add_card", card="egg")
    stage.do("add_card", card="cheese")
    stage.correct("pause", paused=False)
    stage.slap("Bo")
    assert stage.said[-1] == "Slamwich! Bo takes 3 cards."


def test_the_munchers_countdown(stage):
    stage.open().start().flip("Ann", "muncher-3")
    stage.flip("Bo", "egg")
    assert (stage.game["muncher"]["ower"], stage.game["muncher"]["owed"], banner(stage)) == ("Bo", 2, "2 more.")


def test_players_swap_join_and_leave_and_a_rematch_keeps_the_table(stage):
    stage.open().start(Ann=6, Bo=9).flip("Ann", "egg")
    stage.correct("swap", player="Ann", other="Bo")
    stage.do("join", name="Cy")
    stage.do("join", name="Di")
    stage.correct("leave", player="Di")
    stage.do("set_rule", rule="cards", value="30")
    stage.wait(0.1)
    first = stage.script
    assert {seat.name: seat.clock for seat in first.seats} == {"Ann": 9, "Bo": 6, "Cy": 1.5}
    stage.do("rematch")
    assert first.closed
    assert stage.counts == {"Ann": 10, "Bo": 10, "Cy": 10}
    assert [read_log(path).header["players"] for path in logs()] == ["Ann@6,Bo@9", "Ann@9,Bo@6,Cy@1:30"]


@pytest.mark.parametrize(
    ("correction", "words"),
    [
        ({"type": "cheat"}, "no correction"),
        ({"type": "undo"}, "no correction to undo"),
        ({"type": "award", "player": "Cy"}, "not among the players"),
        ({"type": "fix_count", "player": "Bo", "cards": -1}, "whole number"),
        ({"type": "overrule", "player": "Bo", "target": 99}, "nothing of that kind"),
    ],
)
def test_a_bad_correction_is_refused_and_not_logged(stage, correction, words):
    stage.open().start().flip("Ann", "egg")
    with pytest.raises(InputError, match=words):
        stage.do("correct", correction=correction)
    assert len(read_log(logs()[0]).observations) == 1


def test_a_lost_camera_pauses_the_game_until_it_is_back(stage):
    stage.open().start().flip("Ann", "muncher-1")
    stage.flip("Bo", "egg")
    stage.camera.problem = "Lid camera is unplugged."
    stage.wait(30)
    assert stage.game["paused"]
    assert stage.state["camera"]["advice"][0]["text"] == stage.told[-1] == "Lid camera is unplugged."
    stage.camera.problem = None
    stage.wait(0.2)
    assert not stage.game["paused"]
    assert stage.game["muncher"], "the pile's two open seconds ran out while nobody could see"


def test_the_games_own_dropped_frames_are_counted_and_shown(stage):
    stage.open().camera.dropped = 100
    stage.start().camera.dropped += 2
    for seconds, titles in ((1, ["Computer too busy."]), (5, [])):
        stage.wait(seconds)
        camera = stage.state["camera"]
        assert (camera["dropped"], [advice["title"] for advice in camera["advice"]]) == (2, titles)
    stage.close()
    assert "Frames: 62 delivered, 2 dropped (3.1%)." in stage.told


def test_the_tables_own_pause_outlasts_a_lost_camera(stage):
    stage.open().start().correct("pause", paused=True)
    for stage.camera.problem in ("Gone.", None):
        stage.wait(1)
    assert stage.game["paused"]


def test_a_resumed_game_has_lost_nothing(stage):
    stage.open().start().double_decker("Bo", "Ann")
    stage.correct("fix_count", player="Ann", cards=20)
    stage.flip("Bo", "jam")
    stage.correct("pause", paused=True)
    before = stage.game
    stage.close()
    with logs()[0].open("a") as log:
        log.write('{"t": 9.9, "ty')
    assert stage.open().state["unfinished"][0]["players"] == ["Ann", "Bo"]
    stage.do("resume")
    assert (stage.game["players"], stage.game["due"], stage.game["paused"]) == (before["players"], "Ann", True)
    stage.correct("pause", paused=False)
    stage.wait(0.2)
    stage.flip("Ann", "jam")
    stage.slap("Ann")
    assert stage.said[-1] == "Double Decker! Ann takes 2 cards."
    assert len(logs()) == 1


def test_a_game_that_was_won_or_never_begun_is_not_offered(stage):
    stage.open().start()
    assert stage.open().state["unfinished"] == []
    assert logs() == []
    stage.do("set_rule", rule="cards", value="4")
    stage.do("start", deck="same")
    stage.wait(0.2)
    stage.short_game()
    assert stage.game["winners"] == ["Bo"]
    assert stage.open().state["unfinished"] == []


def test_a_game_can_go_on_with_another_camera(stage):
    stage.open().start().double_decker("Bo")
    stage.do("set_up")
    stage.do("choose_camera", source="1")
    stage.do("resume")
    assert (stage.camera.name, stage.counts) == ("Desk camera", {"Ann": 26, "Bo": 28})


def test_a_game_that_another_referee_is_running_is_not_offered(stage, python):
    stage.open().start().flip("Ann", "egg")
    look = "from referee.web.bookmarks import find_unfinished; print(bool(find_unfinished(print)))"
    assert python(look).stdout == "False\n"
    stage.close()
    assert python(look).stdout == "True\n"


def test_a_damaged_log_is_named_and_does_not_stop_the_next_game(stage):
    stage.open().start().flip("Ann", "egg")
    stage.close()
    logs()[0].write_text("nonsense\nmore\n")
    assert stage.open().state["unfinished"] == []
    assert logs()[0].name in stage.told[-1]


def test_starting_over_the_events_of_an_unfinished_game_keeps_that_game(stage, tmp_path):
    events = tmp_path / "out.jsonl"
    stage.open(events=events).start().double_decker("Bo")
    stage.open(events=events).do("start", deck="same")
    assert read_log(events).observations == []
    stage.do("resume")
    assert stage.counts == {"Ann": 26, "Bo": 28}


def test_the_kept_copy_of_an_unfinished_game_still_names_its_video(tmp_path):
    (video := tmp_path / "out.mkv").write_bytes(b"a recording")
    log = write_log(tmp_path / "out.jsonl", {"type": "setup", "players": "Ann@6,Bo@12", "video": video.name})
    bookmarks.set_bookmark(bookmarks.Bookmark(log=str(log)))
    bookmarks.copy_aside(*bookmarks.find_unfinished(print))
    (kept,) = bookmarks.find_unfinished(print)
    assert kept.path != log
    assert found_sources(kept.path, kept.log.header).videos == (video.resolve(),)


def test_a_rematch_leaves_the_first_games_events_alone(stage, tmp_path):
    stage.open(events=tmp_path / "out.jsonl").start().double_decker("Bo")
    stage.do("rematch")
    assert len(read_log(tmp_path / "out.jsonl").calls) == 1


def test_no_video_is_kept_unless_it_is_asked_for(stage):
    stage.open().start().double_decker("Bo", "Ann")
    stage.close()
    kept = {path.suffix for path in home_dir().rglob("*") if path.is_file()}
    assert kept == {".toml", ".json", ".jsonl"}


def test_a_recording_keeps_the_logs_time_and_a_resumed_one_is_a_further_part(stage):
    stage.open(record=True).start()
    stage.cue(lambda _, t: [Card(t, "egg", "Ann")])
    assert stage.game["recording"]
    stage.open(record=True).do("resume")
    stage.wait(0.3)
    stage.close()
    (log,) = logs()
    times = [round(frame.t, 3) for frame in VideoFile(log.with_suffix(".mkv"))]
    assert times[0] == 0
    assert read_log(log).observations[0].t in times
    assert read_log(log).header["deck"] == str(BUILTIN_DECK)
    assert len(list(VideoFile(log.with_suffix(".part2.mkv")))) == 3
