"""The referee's record and its questions about faces, on the page."""

from playwright.sync_api import expect

from referee.game import taught
from referee.log.file import read_log
from referee.rules.observations import Calibration, Slap
from tests.web.taps import Finger

CAMERA = "Lid camera"


def wrong_hands(stage, times):
    for _ in range(times):
        stage.flip("Ann", "cheese")
        stage.flip("Bo", "cheese")
        stage.cue(lambda _, t: [Slap(t, "Bo", ("Bo", "Ann"), 60, 0.97, touch_confidence=0.999)])
        stage.take("Ann")


def thieves(stage, times):
    for _ in range(times):
        stage.flip("Ann", "egg")
        stage.flip("Bo", "thief")
        stage.slap("Ann", "Bo")
        stage.take("Ann")


def hands(stage):
    return next((each["wrong"], each["humble"]) for each in stage.game["track_record"] if each["kind"] == "hands")


def in_use(stage):
    log = read_log(stage.session.screen.log_path)
    return [each.offset for each in log.observations if isinstance(each, Calibration) and each.question == "first"]


def test_a_rematch_keeps_the_record_and_the_next_evening_what_was_learnt(stage):
    wrong_hands(stage.open().start(), 12)
    assert in_use(stage) == []
    stage.do("rematch")
    assert hands(stage) == (12, True)
    stage.open().do("start", deck="printed")
    (offset,) = in_use(stage)
    assert (hands(stage), offset < -1) == ((0, False), True)
    stage.wait(0.3)
    wrong_hands(stage, 1)
    assert stage.said[-2] == "Too close to call!"
    stage.do("forget_table")
    assert in_use(stage) == [offset, 0]
    stage.close()
    assert taught.paths() == []


def test_the_page_asks_about_the_thief_shows_the_record_and_forgets(stage, page):
    taught.update(CAMERA, calibrations=[Calibration(0, "first", -1.5, 2)], players={"Ann": taught.TaughtPlayer()})
    thieves(stage.open().start("new"), 2)
    page.goto(stage.serve())
    finger, question = Finger(page), page.get_by_role("region", name="Is this the Thief?")
    finger.tap("Yes", question)
    expect(question).to_have_count(0)
    assert any(path.name.startswith("thief") for path in stage.session.screen.deck.folder.iterdir())
    finger.tap("Right 4 of 4 tonight")
    expect(page.locator("dialog")).to_contain_text("offset -1.5, temperature 2")
    finger.tap("Forget this table")
    expect(page.locator("dialog")).to_contain_text("Nothing yet.")
    assert taught.paths() == []
