"""The report and the highlights, one tap from the results and from a review."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from referee.game.referee import Referee
from referee.rules.observations import Slap
from referee.show import call_sounds
from referee.show.live_stills import LiveStills
from referee.video.frame import Frame
from tests.game.fakes import ScriptedEyes
from tests.rules.script import sightings, table
from tests.web.taps import Finger
from tests.web.test_review import begin, judged, video  # noqa: F401 - a fixture


@pytest.fixture(autouse=True)
def _no_download(monkeypatch):
    monkeypatch.setattr(call_sounds, "_piper_speech", lambda: lambda call: np.zeros(100))


def duration_s(page):
    page.wait_for_function("() => document.querySelector('video.made')?.duration > 0")
    return page.evaluate("document.querySelector('video.made').duration")


def test_a_live_game_keeps_the_pictures_of_slaps_munchers_and_first_cards():
    script = sightings("Ann:egg Bo:jam Cy:tuna Ann:bacon Bo:muncher-2 Cy:egg Cy!")
    referee = Referee(table(), None, watcher=ScriptedEyes(script))
    stills = LiveStills(referee)
    for number in range(80):
        referee.see(frame := Frame(number / 10, np.full((180, 320, 3), number * 3, np.uint8)))
        stills.see(frame)
        for finish in referee.pop_finishes():
            stills.add(finish)
    assert [each.t for each in script if stills.at(each.t)] == [1, 2, 3, 5, 7]
    assert isinstance(script[-1], Slap) and stills.at(7)[0].hands[0].player == "Cy"
    assert [round(still.image[160, 160, 0] / 30, 1) for still in stills.at(5)] == [4.7, 4.8, 4.9, 5, 5.1, 5.2]


def test_the_results_have_a_report_to_save_and_highlights_to_choose(stage, page):
    stage.open().do("set_rule", rule="cards", value="4")
    stage.start()
    for player, card in (("Ann", "egg"), ("Bo", "jam"), ("Ann", "jam")):
        stage.flip(player, card)
    stage.slap("Bo")
    page.goto(stage.serve())
    finger, report = Finger(page), page.frame_locator("iframe.report")
    finger.tap("Report")
    expect(report.locator("h1")).to_have_text(page.locator("main h1").inner_text())
    assert report.locator("article img").first.evaluate("image => image.decode().then(() => image.naturalWidth)")
    with page.expect_download() as saved:
        page.get_by_role("link", name="Save the report").click()
    assert b"data:image/jpeg" in Path(saved.value.path()).read_bytes()
    finger.tap("Done")

    finger.tap("Highlights")
    usual_s = duration_s(page)
    page.get_by_role("switch", checked=True).last.click()
    finger.tap("Make it again")
    expect(page.get_by_role("link", name="Save the video")).to_be_visible()
    assert duration_s(page) < usual_s - 1


def test_a_review_has_both_with_the_tables_answers(stage, page, video):  # noqa: F811
    begin(stage, video)
    judged(stage)
    stage.correct("fix_card", target=2, card="egg")
    page.goto(stage.serve())
    Finger(page).tap("Report")
    expect(page.frame_locator("iframe.report").locator("summary").last).to_contain_text("The table's decision")
    Finger(page).tap("Done")
    Finger(page).tap("Highlights")
    expect(page.get_by_role("switch").filter(has_text="The table's decision")).to_be_checked()
    assert duration_s(page) > 10
