"""Any unfinished game can go on."""

import json

from playwright.sync_api import expect

from referee.base.paths import home_dir
from referee.rules.seats import parse_seats
from referee.rules.setup import Setup
from referee.web.storage import new_deck_folder
from tests.web.taps import Finger
from tests.web.test_game import logs
from tests.web.test_page import fits, shows_counts
from tests.web.test_review import begin, judged, video  # noqa: F401


def three_games(stage):
    """Left by Back to set-up, by Deal again and by a restart."""
    stage.open().start().double_decker("Bo")
    stage.do("set_up")
    stage.do("start", deck="same")
    stage.wait(0.2)
    stage.double_decker("Ann")
    stage.do("rematch")
    stage.wait(0.2)
    stage.flip("Ann", "egg")
    return stage.open()


def test_each_game_that_was_left_is_resumed_from_the_list_or_given_up(stage, page):
    page.goto(three_games(stage).serve())
    finger, rows = Finger(page), page.locator("dialog li")
    expect(rows).to_have_count(3)
    fits(page)
    finger.tap("Give it up", rows.nth(1))
    expect(rows).to_have_count(2)
    finger.tap("Resume the game", rows.nth(1))
    shows_counts(page, 26, 28)
    for name in ("Stop", "Back to set-up", "Unfinished games"):
        finger.tap(name)
    finger.tap("Resume the game", rows.nth(1))
    shows_counts(page, 26, 27)
    assert len(logs()) == 3


def test_a_game_that_the_command_line_starts_offers_the_last_and_never_drops_it(stage, page):
    stage.open().start().double_decker("Bo")
    stage.open().session.start(Setup(parse_seats("Cy@6,Di@12")), new_deck_folder())
    (offer,) = stage.state["unfinished"]
    assert (offer["players"], offer["put_aside"]) == (["Ann", "Bo"], False)
    stage.wait(0.2)
    stage.flip("Cy", "egg")
    assert [each["put_aside"] for each in stage.open().state["unfinished"]] == [False, True]
    stage.session.start(Setup(parse_seats("Cy@6,Di@12")), new_deck_folder())
    page.goto(stage.serve())
    Finger(page).tap("Resume the game", page.locator("dialog li").filter(has_text="Ann"))
    shows_counts(page, 26, 28)


def test_a_paused_game_comes_back_paused(stage, page):
    stage.open().start().flip("Ann", "egg")
    stage.correct("pause", paused=True)
    page.goto(stage.open().serve())
    Finger(page).tap("Resume the game")
    expect(page.locator(".banner")).to_have_text("Paused")
    Finger(page).tap("Play on")
    expect(page.locator(".banner")).to_have_text("Bo's turn")


def test_the_single_bookmark_of_earlier_releases_is_resumed(stage):
    stage.open().start().double_decker("Bo")
    stage.close()
    next(home_dir().glob("unfinished/*")).unlink()
    (home_dir() / "unfinished.json").write_text(json.dumps({"version": 1, "log": str(logs()[0]), "video": None}))
    stage.open().do("resume")
    assert stage.counts == {"Ann": 26, "Bo": 28}
    (offer,) = stage.open().state["unfinished"]
    stage.do("give_up", key=offer["key"])
    assert stage.open().state["unfinished"] == []


def test_a_phone_game_waits_paused_for_a_new_scan_and_says_so(stage, page):
    stage.open().do("use_phone")
    stage.start().correct("add_card", target=0, card="egg")
    stage.session.screen.live.referee.now = 1.0
    stage.correct("add_card", target=0.5, card="jam", player="Ann")
    page.goto(stage.open().serve())
    Finger(page).tap("Resume the game")
    expect(page.locator(".banner")).to_have_text("Waiting for the phone…")
    expect(page.locator("dialog img[src*='code.svg']")).to_be_visible()
    assert (stage.game["paused"], stage.counts) == (True, {"Ann": 26, "Bo": 27})


def test_a_review_comes_back_as_a_review_until_it_is_closed(stage, video, page):  # noqa: F811
    begin(stage, video)
    judged(stage)
    stage.correct("fix_card", target=2, card="egg")
    page.goto(stage.open().serve())
    Finger(page).tap("Resume the review")
    expect(page.get_by_label("A question")).to_contain_text("Who was first?")
    stage.do("close_film")
    assert stage.open().state["unfinished"] == []
