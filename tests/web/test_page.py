"""The page in Chromium, with scripted vision."""

import re
from unittest.mock import Mock

import pytest
from playwright.sync_api import expect

from tests.web.stage import ZOE
from tests.web.taps import Finger

LONGEST_NAME = "W" * 40


def fits(page):
    """Nothing pokes out sideways, on a laptop or in a narrow window."""
    for width, height in ((360, 740), (1280, 720)):
        page.set_viewport_size({"width": width, "height": height})
        overflow = "e => e.scrollWidth - e.clientWidth"
        assert page.locator("html, dialog").evaluate_all(f"all => Math.max(...all.map({overflow}))") <= 0, width


def shows_counts(page, *cards):
    expect(page.locator(".tile .count b")).to_have_text([str(each) for each in cards])


def test_setting_up(stage, page):
    stage.open().session.services.voice = Mock(problem=None)
    page.add_init_script("OscillatorNode.prototype.start = () => { window.whistled = true; }")
    page.add_init_script("OscillatorNode.prototype.stop = () => {}")
    page.goto(stage.serve())
    finger = Finger(page)
    expect(page.get_by_text("That looks great!")).to_be_visible()
    finger.tap("Desk camera")
    expect(page.get_by_role("button", name="Desk camera")).to_have_attribute("aria-pressed", "true")
    finger.fill("A stream's address", "<i>7</i>")
    expect(page.get_by_role("alert")).to_have_text("There is no camera <i>7</i>.")
    finger.tap(re.compile("How do I"))
    expect(page.locator("dialog figure")).to_have_count(3)
    fits(page)
    page.keyboard.press("Escape")
    finger.tap("Next")
    expect(page.locator("[aria-current]")).to_have_text("2Players")

    finger.type_names(ZOE, LONGEST_NAME)
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    finger.drag(ZOE, 9)
    page.get_by_role("button", name=LONGEST_NAME, exact=True).press("ArrowRight")
    expect(page.get_by_text("Everyone has a seat!")).to_be_visible()
    assert [player["clock"] for player in stage.state["setup"]["players"]] == [pytest.approx(9, abs=0.1), 6]
    fits(page)
    finger.tap("House rules")
    page.get_by_role("switch", name="Coach").click()
    finger.fill("Cards in the deck", "20")
    fits(page)
    finger.tap("Done")
    finger.tap("Next")
    fits(page)
    finger.tap("Play now")
    expect(page.locator(".tile .name")).to_have_text([ZOE, LONGEST_NAME])
    shows_counts(page, 10, 10)
    assert stage.game["rules"]["coach"] == "true"
    assert page.evaluate("window.whistled"), "the start button did not unlock sound"

    stage.flip(ZOE, "muncher-2")
    finger.tap("Muncher 2", page.get_by_label("A new card"))
    expect(page.get_by_role("timer")).to_have_text(f"2{LONGEST_NAME} owes")
    fits(page)


def test_the_table_has_the_last_word(stage, page):
    stage.open().start(Ann=6, Bo=9, **{ZOE: 2})
    page.goto(stage.serve())
    finger, banner = Finger(page), page.locator(".banner")
    stage.double_decker(ZOE, "Bo")
    expect(banner).to_have_text(f"Double Decker! {ZOE} takes 2 cards.")
    expect(page.get_by_label("Photo finish")).to_contain_text(f"{ZOE} by 45 ms")
    expect(page.get_by_label("Frame of the slap")).to_have_value("5")
    fits(page)
    page.keyboard.press("2")
    shows_counts(page, 17, 19, 18)
    page.keyboard.press("z")
    shows_counts(page, 17, 17, 20)

    stage.flip(ZOE, "egg")
    stage.flip("Ann", "jam")
    stage.slap("Bo")
    expect(page.get_by_text("Pay a card")).to_be_visible()
    page.keyboard.press("l")
    expect(page.get_by_text("I read it as: Jam")).to_be_visible()
    expect(page.locator("dialog").get_by_role("button", name="Muncher 1")).to_have_css("position", "static")
    fits(page)
    finger.tap("Egg")
    shows_counts(page, 16, 19, 19)
    stage.until(lambda: not stage.game["paused"])

    stage.flip("Bo", "thief")
    stage.slap("Ann", "Bo", tie=True)
    expect(banner).to_have_text("Too close to call!")
    finger.tap("Ann", page.get_by_role("group", name="Overrule"))
    shows_counts(page, 17, 18, 19)
    finger.tap("Bo has one card more")
    expect(page.locator(".tile .count b").nth(1)).to_have_text("19")

    page.keyboard.press("p")
    finger.fill("A new player's name", "Di")
    expect(page.get_by_role("button", name="Di leaves")).to_be_visible()
    finger.drag("Ann", 9)
    stage.until(lambda: stage.game["players"][0]["clock"] == 9)
    finger.tap(f"{ZOE} leaves")
    expect(page.locator(".tile .name")).to_have_text(["Ann", "Bo", "Di"])
    assert [player["clock"] for player in stage.game["players"]][:2] == [9, 6]
    fits(page)
    finger.tap("Done")
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator(".veil")).to_have_count(0)  # the key goes by what the page knows
    page.keyboard.press("Space")
    expect(banner).to_have_text("Paused")
    assert page.locator("b b, h1 b").count() == 0


def test_the_results_outlast_the_referee(stage, page):
    stage.open().do("set_rule", rule="cards", value="4")
    stage.start().short_game()
    page.goto(stage.serve())
    expect(page.get_by_role("heading")).to_have_text("Bo wins!")
    expect(page.locator("tbody tr").first.locator("td")).to_have_text(["4", "1", "1", "0", "1.00 s", "1.00 s"])
    fits(page)
    stage.close()
    expect(page.get_by_text("The referee has stopped")).to_be_visible()
    expect(page.locator(".waiting")).to_have_count(0)


def test_a_button_under_a_finger_keeps_its_meaning_when_another_appears_above_it(stage, page):
    stage.open().seat(Ann=6, Bo=12)
    stage.session.services.camera_input.close()
    page.goto(stage.serve())
    Finger(page).tap(re.compile("Players$"))
    held = page.get_by_role("button", name="Next").element_handle()
    stage.do("choose_camera", source="1")
    expect(page.get_by_role("button", name="Warm up")).to_be_visible()
    held.click()
    assert page.get_by_role("heading", name=re.compile("Which cards|Warm-up")).inner_text() == "Which cards?"
