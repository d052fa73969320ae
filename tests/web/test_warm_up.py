"""The warm-up on the page, with a rendered one as the camera and the real vision."""

import re
from pathlib import Path
from unittest.mock import Mock

import pytest
from playwright.sync_api import expect

from referee.base.language import tr
from referee.log.file import read_log
from referee.rules.observations import WarmUp
from referee.video.camera import open_camera
from tests.web.taps import Finger

VIDEO = Path(__file__).parents[2] / "datasets" / "warm-up" / "two.mp4"


def seats(stage):
    return {player["name"]: player["clock"] for player in stage.state["setup"]["players"]}


@pytest.mark.parametrize(("code", "ann", "bo"), [("en", "Ann", "<b>Bo</b>"), ("uk", "Софійка", "Богдан")])
def test_a_warm_up_seats_everybody_and_the_game_has_what_it_learnt(stage, page, monkeypatch, code, ann, bo):
    def patient(source, **options):
        return open_camera(source, **options | {"patient": True})

    stage.open().do("choose_language", code=code)
    monkeypatch.setattr("referee.web.camera_input.open_camera", patient)
    stage.do("choose_camera", source=str(VIDEO))
    for name in (ann, bo):
        stage.do("add_player", name=name)
    voice = stage.session.services.voice = Mock(problem=None)
    finger, asked = Finger(page), page.locator(".asked")
    page.goto(stage.serve())
    finger.tap(tr("Next"))
    expect(page.get_by_role("button", name=tr("Warm up: half a minute"))).to_be_visible()
    finger.tap(tr("Warm up: half a minute"))
    expect(asked).to_contain_text(bo)
    expect(asked).to_have_text(tr("I saw {seen} of {asked}.", seen=7, asked=7))
    assert seats(stage) == {ann: pytest.approx(5, abs=0.3), bo: pytest.approx(10, abs=0.3)}
    said = [call.args[0] for call in voice.say.call_args_list]
    assert [call.player for call in said] == [None, ann, bo, ann, ann, bo, bo, ann, None]
    if code == "uk":
        words = page.locator(".panel").inner_text() + "".join(call.speech for call in said)
        assert not re.search("[A-Za-z]", words)
    finger.tap(tr("Next"))
    expect(page.locator(".decks")).to_be_visible()
    assert not stage.state["setup"]["offers_warm_up"]
    stage.do("start", deck="printed")
    assert stage.script.players[ann].arms.clocks == pytest.approx([4.2, 5.7], abs=0.3)
    (result,) = (each for each in read_log(stage.session.screen.log_path).observations if isinstance(each, WarmUp))
    assert result == WarmUp(0, 2, 2, 5, 5, 0)


def test_a_warm_up_that_fails_or_is_skipped_moves_nobody(stage, page, monkeypatch):
    monkeypatch.setattr("referee.game.warm_up.run._CARD_PATIENCE_S", 1)
    stage.picture[:] = 10
    stage.open().seat(Ann=6, Bo=12)
    finger = Finger(page)
    page.goto(stage.serve())
    finger.tap("Next")
    finger.tap("Warm up: half a minute")
    expect(page.get_by_text("More light.")).to_be_visible()
    monkeypatch.setattr("referee.game.warm_up.run._CARD_PATIENCE_S", 600)
    finger.tap("Check again")
    finger.tap("Skip the warm-up")
    expect(page.get_by_text("Everyone has a seat!")).to_be_visible()
    assert seats(stage) == {"Ann": 6, "Bo": 0}
    assert stage.state["setup"]["offers_warm_up"]
