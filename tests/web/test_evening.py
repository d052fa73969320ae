"""An evening of three games in Chromium, with scripted vision. The players change, and one gets a head start."""

import pytest
from playwright.sync_api import expect

from referee.base.language import tr
from tests.web.stage import ZOE
from tests.web.taps import Finger
from tests.web.test_page import fits


def lose_every_slap(stage, quick, slow, times):
    for _ in range(times):
        stage.flip(quick, "egg")
        stage.flip(slow, "egg")
        stage.slap(quick, slow, margin_ms=95.0)
        stage.take(quick)


@pytest.mark.parametrize(("language", "ann", "bo"), [("en", "Ann", "Bo"), ("uk", "Оленка", "Богдан")])
def test_an_evening(stage, page, language, ann, bo):
    stage.open().do("choose_language", code=language)
    stage.do("set_rule", rule="cards", value="16")
    stage.seat(**{ann: 6, bo: 12})
    stage.do("start", deck="printed")
    lose_every_slap(stage, ann, bo, 8)
    page.goto(stage.serve())
    finger, evening = Finger(page), page.get_by_label(tr("This evening"))
    expect(evening.locator(".names li")).to_have_text([ann, "1–0", bo])
    assert stage.game["rules"]["head_start"][bo] == 0
    fits(page)
    finger.tap(tr("Give {name} a head start of {ms} ms", name=bo, ms=100))
    expect(page.locator(".suggestion")).to_have_count(0)

    # A third player sits down, and the slow one is given more.
    finger.tap(tr("Back to set-up"))
    page.locator(".step").nth(1).click()
    finger.fill(tr("A player's name"), ZOE)
    page.get_by_role("button", name=ZOE, exact=True).press("ArrowRight")
    finger.tap(tr("Handicaps"))
    expect(page.get_by_label(f"{tr('Head start, ms')}: {bo}")).to_have_value("100")
    finger.fill(f"{tr('Head start, ms')}: {bo}", "300")
    expect(page.get_by_role("alert")).to_contain_text("250")
    for rule, name, value in (("Forgiven slips", bo, 1), ("Starting cards", ann, 2), ("Starting cards", ZOE, 1)):
        finger.fill(f"{tr(rule)}: {name}", str(value))
    stage.until(lambda: stage.state["setup"]["rules"]["starting_cards"][ZOE])
    fits(page)
    finger.tap(tr("Done"))
    stage.do("start", deck="printed")
    expect(page.locator(".tile .count b")).to_have_text(["2", "13", "1"])
    stage.flip(ann, "egg")
    stage.slap(bo)
    expect(page.locator(".banner")).to_have_text(
        tr("Slip slap! {player} is forgiven ({number} left).", player=bo, number=0)
    )
    stage.flip(ZOE, "jam")
    stage.flip(bo, "jam")
    stage.slap(ann, bo, margin_ms=60.0)
    expect(page.locator(".banner")).to_contain_text(tr("The head start decided it."))
    fits(page)
    stage.flip(bo, "egg")
    stage.flip(ann, "jam")
    expect(page.locator(".results tbody th")).to_have_text([bo, ann, ZOE])
    expect(evening.locator(".advice")).to_contain_text(tr("{name}: most slaps ever won, {count}!", name=bo, count=1))
    fits(page)

    # The first winner goes to bed, and a newcomer takes the seat.
    finger.tap(tr("Back to set-up"))
    finger.tap(tr("Remove {name}", name=ann))
    finger.fill(tr("A player's name"), "Dy")
    expect(page.get_by_role("button", name=tr("Remove {name}", name="Dy"))).to_be_visible()
    expect(page.get_by_text(tr("Everyone has a seat!"))).to_be_visible()
    expect(page.get_by_role("button", name=tr("Add {name}", name=ann))).to_be_visible()
    fits(page)
    stage.do("set_rule", rule="starting_cards", player="Dy", value="1")
    stage.do("start", deck="printed")
    stage.flip(ZOE, "egg")
    stage.flip(bo, "jam")
    stage.flip("Dy", "tuna")
    expect(evening.locator(".names li")).to_have_text([f"{bo}2", f"{ann}1", "Dy0", f"{ZOE}0"])
    fits(page)

    finger.tap(tr("Past games"))
    finger.tap(tr("Correct the name {name}", name="Dy"))
    fits(page)
    finger.fill(tr("The right name"), "Di")
    expect(page.get_by_role("button", name=tr("Remove {name}", name="Di"))).to_be_visible()
    finger.tap(tr("Past games"))
    expect(page.locator(".past-games b")).to_have_text([tr("{player} wins!", player=name) for name in (bo, bo, ann)])
    finger.tap(tr("Correct the name {name}", name=ZOE))
    finger.fill(tr("The right name"), "Gran")
    expect(page.locator(".places").first.locator(".name")).to_have_text([bo, "Di", "Gran"])
    finger.tap(tr("Personal bests"))
    expect(page.locator(".scores tbody tr").first.locator("th, td")).to_contain_text([bo, "3", "2", "1"])
    fits(page)
