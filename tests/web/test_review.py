"""Reviewing a filmed game, with scripted vision."""

import shutil
import sys
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from referee import InputError
from referee.base.paths import BUILTIN_DECK, home_dir
from referee.game import referee
from referee.game.replay import judge_log
from referee.rules.house import HouseRules
from referee.rules.observations import Card, Slap
from referee.rules.seats import parse_seats
from referee.video.camera import open_camera
from referee.web import camera_input
from tests.game.fakes import ScriptedEyes, lines_of, write_video
from tests.rules.script import said, sightings
from tests.web.stage import ZOE
from tests.web.taps import Finger
from tests.web.test_page import fits

GAME = "Ann:egg Bo:unknown Ann=Bo! Bo< Bo:jam +2 ...~0.6 +0.1 Bo:tuna"
SECONDS = 16


@pytest.fixture
def video(stage, tmp_path, monkeypatch):

    fake = camera_input.open_camera
    monkeypatch.setattr(
        camera_input, "open_camera", lambda it, **how: (fake if it.isdecimal() else open_camera)(it, **how)
    )
    monkeypatch.setattr(referee, "_make_watcher", lambda faces, seats: ScriptedEyes(sightings(GAME)))
    return write_video(tmp_path / "Zoë's game.mp4", SECONDS)


def review(stage):
    return stage.state["review"]


def judged(stage):
    stage.until(lambda: review(stage)["judged_t"] is None and stage.session.screen.step(None) is False)
    return review(stage)


def begin(stage, video):
    stage.open().do("review", files=[str(video)])
    stage.seat(Ann=6, Bo=12)
    stage.do("start", deck="printed")


def test_answers_judge_the_rest_again_and_are_in_the_log_at_once(stage, video):
    begin(stage, video)
    log = Path(judged(stage)["log"])
    assert (review(stage)["questions"], review(stage)["asking"]["kind"]) == (3, "face")
    stage.correct("fix_card", target=2, card="egg")
    stage.correct("overrule", target=3, player="Bo")
    asking = review(stage)["asking"]
    stage.do("found_card", question=asking["key"], card="jam", player=asking["due"], t=0)
    game = judge_log(log)[0]
    assert (said(game.calls), game.history()[-2], game.gaps) == ("double_decker:Bo", Card(6, "jam", "Ann"), [])
    assert review(stage)["asking"] is None
    stage.do("undo", change=review(stage)["undo"]["change"])
    assert (review(stage)["asking"], len(judge_log(log)[0].history())) == (asking, 6)


def test_choosing_a_video_keeps_what_the_command_line_gave(stage, video, tmp_path):
    deck = shutil.copytree(BUILTIN_DECK, tmp_path / "ours")
    stage.open().session.open_lobby(parse_seats("Ann@6,Bo@12"), deck, HouseRules().changed({"cards": 20}))
    stage.do("review", files=[str(video)])
    stage.do("start", deck="saved", folder=str(deck))
    setup = lines_of(Path(judged(stage)["log"]))[0]
    assert (setup["players"], setup["rules"], Path(setup["deck"]).name) == ("Ann@6,Bo@12", {"cards": 20}, "ours")


def test_it_goes_on_where_it_stopped_wherever_the_video_has_gone(stage, video, run):
    begin(stage, video)
    log = Path(judged(stage)["log"])
    stage.correct("fix_card", target=2, card="egg")
    stage.do("skip", question=review(stage)["asking"]["key"])
    stage.do("keep_place", t=5)
    before, moved = lines_of(log), video.rename(video.with_name("moved.mp4"))
    with pytest.raises(InputError, match="has moved"):
        stage.open().do("review", files=[str(log)])
    stage.do("review", files=[str(moved)])
    assert (review(stage)["asking"]["kind"], review(stage)["place_t"]) == ("missed_card", 5)
    assert "has moved" in stage.state["notes"][0]
    assert lines_of(log) == [before[0] | {"video": str(moved)}, *before[1:]]


def test_another_video_under_the_same_name_is_another_game(stage, video):
    begin(stage, video)
    log = Path(judged(stage)["log"])
    stage.do("close_film")
    before = log.read_bytes()
    stage.do("review", files=[str(write_video(video, 2))])
    assert (stage.state["screen"], "differs" in stage.state["notes"][0], log.read_bytes()) == ("setup", True, before)


def test_it_can_be_used_while_it_judges_and_a_kill_loses_nothing(stage, video, monkeypatch, tmp_path):
    go_on = threading.Event()

    class Held(ScriptedEyes):
        def see(self, frame, hint):
            assert frame.t < 3.5 or go_on.wait(60)
            return super().see(frame, hint)

    monkeypatch.setattr(referee, "_make_watcher", lambda faces, seats: Held(sightings(GAME)))
    begin(stage, video)
    stage.until(lambda: review(stage)["judged_t"] == 3.4)
    stage.correct("fix_card", target=2, card="egg")
    log = Path(review(stage)["log"])
    at_the_kill = log.read_bytes() + b'{"t": 4, "ty'
    go_on.set()
    judged(stage)
    whole = judge_log(log)[0]
    stage.close()
    log.write_bytes(at_the_kill)
    stage.open().do("review", files=[str(video)])
    judged(stage)
    assert (judge_log(log)[0].history(), whole.history()[1].card) == (whole.history(), "egg")


def test_starting_again_keeps_the_old_answers(stage, video):
    begin(stage, video)
    log = Path(judged(stage)["log"])
    stage.correct("fix_card", target=2, card="egg")
    stage.do("start_again")
    stage.do("set_speed", speed=4)
    stage.do("start", deck="printed")
    assert judged(stage)["seconds"] == pytest.approx(SECONDS / 4, abs=0.1)
    assert [len(lines_of(path, "correction")) for path in (log, log.with_suffix(".kept-1.jsonl"))] == [0, 1]
    assert stage.session.services.settings.camera is None, "the next live game is not played on this video"


def test_neither_a_replay_nor_a_second_review_may_write_the_log_of_an_open_one(stage, video, referee_command, tmp_path):
    begin(stage, video)
    log = Path(judged(stage)["log"])
    before, again = log.read_bytes(), ("replay", shutil.copy(log, tmp_path), "--events", log)
    for command in (again, ("review", log, "--no-browser", "--port", 0)):
        done = referee_command(*command)
        assert (done.returncode, "open in another referee" in done.stderr, log.read_bytes()) == (2, True, before)
    stage.close()
    assert referee_command(*again).returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="it needs links")
def test_a_dangling_link_or_a_damaged_log_hides_no_other_game(stage, video):
    begin(stage, video)
    log = Path(judged(stage)["log"])
    stage.correct("fix_card", target=2, card="egg")
    log.with_name("gone.jsonl").symlink_to("nowhere")
    log.with_name("odd.jsonl").write_text('{"type": "setup", "players": "Ann@6,Bo@12", "speed": "slow"}')
    assert [each["log"] for each in stage.open().state["films"]["stored"]] == [str(log)]
    stage.do("review", files=[str(video)])
    assert review(stage)["undo"]


def test_a_game_recorded_live_opens_the_same_way(stage):
    stage.open(record=True).start().double_decker("Bo", "Ann")
    stage.do("review_this_game")
    (slap,) = (each for each in stage.session.screen.judging.referee.history() if isinstance(each, Slap))
    stage.correct("overrule", target=slap.t, player="Ann")
    recording = next((home_dir() / "games").glob("*.mkv"))
    stage.open().do("review", files=[str(recording)])
    assert review(stage)["undo"]["words"] == "Ann was first"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["gone.mp4"], "gone.mp4"), (["a.jsonl", "b.mp4"], "by itself"), (["b.mp4", "--speed", "-1"], "--speed")],
)
def test_the_command_refuses_bad_input(run, arguments, message):
    done = run("review", *arguments, "--no-browser")
    assert (done.code, message in done.err) == (2, True)


def test_from_choosing_the_file_to_a_corrected_log_in_the_browser(stage, video, page, tmp_path):
    page.goto(stage.open().serve())
    finger, film = Finger(page), page.locator("canvas.film")
    finger.tap("Review a filmed game")
    page.locator("input[type=file]").set_input_files(BUILTIN_DECK / "jam.webp")
    expect(page.get_by_role("alert")).to_contain_text("jam.webp is a still picture")
    page.locator("input[type=file]").set_input_files(video)
    expect(page.get_by_text("Is it in slow motion?")).to_be_visible()
    finger.tap("Next")
    finger.type_names("Ann", "Bo", ZOE)
    for name, clock in (("Ann", 6), ("Bo", 10), (ZOE, 2)):
        finger.drag(name, clock)
    finger.tap("Next")
    finger.tap("Play with ours")
    question = page.get_by_label("A question")
    expect(question).to_contain_text("Questions left: 3")
    expect(film).to_have_attribute("data-t", "2.5")
    fits(page)
    finger.tap("Egg", question)
    expect(question).to_contain_text("Who was first?")
    page.keyboard.press("3")
    expect(question).to_contain_text("Did a card land here?")
    finger.tap("Nothing was missed", question)
    expect(page.get_by_text("I have no more questions.")).to_be_visible()
    expect(page.get_by_label("Cards and calls")).to_contain_text(f"Double Decker! {ZOE} takes 2 cards.")
    for key, t in (("ArrowUp", "4"), ("ArrowUp", "3"), ("ArrowRight", "3.1"), ("ArrowLeft", "3")):
        page.keyboard.press(key)
        expect(film).to_have_attribute("data-t", t)
    finger.tap("Bo", page.get_by_label("Overrule"))
    expect(page.get_by_label("Cards and calls")).to_contain_text("Double Decker! Bo takes 2 cards.")
    finger.tap("Save this moment")
    expect(page.locator("dialog")).to_contain_text(f"{ZOE} → Player 3")
    with page.expect_download() as download:
        page.get_by_text("Save the zip").click()
    assert Path(download.value.path()).read_bytes()[:2] == b"PK"
    assert said(judge_log(Path(review(stage)["log"]))[0].calls) == "double_decker:Bo"
