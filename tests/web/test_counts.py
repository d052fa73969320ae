"""Counts in doubt, and several games in one log, on the page in Chromium."""

from playwright.sync_api import expect

from referee.rules.observations import Deal, Gap
from tests.web.test_page import fits, shows_counts


def test_a_count_in_doubt_is_about_until_it_is_corrected(stage, page):
    stage.open().start()
    stage.flip("Ann", "egg")
    stage.wait(8)
    stage.cue(lambda _, t: [Gap(t, "hidden pile")])
    stage.flip("Bo", "jam")
    page.goto(stage.serve())
    shows_counts(page, "about 26", "about 26")
    fits(page)
    page.get_by_label("Bo has one card more").click()
    shows_counts(page, 25, 27)


def test_a_new_deal_leaves_the_results_for_a_new_game(stage, page):
    stage.open().do("set_rule", rule="cards", value="4")
    stage.start().short_game()
    page.goto(stage.serve())
    expect(page.get_by_role("heading")).to_have_text("Bo wins!")
    stage.cue(lambda _, t: [Deal(t)])
    shows_counts(page, 2, 2)
    stage.short_game()
    expect(page.get_by_label("This evening")).to_contain_text("2–0")
