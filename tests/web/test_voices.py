"""Teaching names and shouts at set-up, and the browser's voice."""

from unittest.mock import Mock

import numpy as np
import pytest
from playwright.sync_api import expect

from referee import InputError
from referee.base.paths import home_dir
from referee.sound import voice_store
from referee.sound.features import RATE_HZ
from referee.video.track import read_audio
from referee.web.lobby import screen as lobby
from tests.sound.test_speakers import heard, shout
from tests.web.stage import ZOE
from tests.web.taps import Finger

# Headless Chromium has no voices, so these stand in for the system's.
VOICES = """
window.spoken = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
Object.defineProperty(window, "speechSynthesis", { value: {
  getVoices: () => [{ lang: "en-US", localService: false }, { lang: "de", localService: true }, ...(window.more ?? [])],
  speak: ({ text, voice }) => spoken.push(`${voice.lang} ${text}`),
  cancel: () => spoken.push("cut"),
} });
"""


class Room:
    """A microphone that hears what it is given."""

    level, problem = 0.5, None

    def __init__(self):
        self.t, self.chunks = 0.0, []

    def play(self, sound):
        for chunk in np.split(sound.astype(np.float32), range(800, len(sound), 800)):
            self.chunks.append((self.t, chunk))
            self.t += len(chunk) / RATE_HZ

    def read(self):
        return [self.chunks.pop(0) for _ in range(len(self.chunks))]

    def start(self):
        return True

    def close(self):
        pass


@pytest.fixture
def room(stage, monkeypatch):
    room = Room()
    monkeypatch.setattr(lobby, "Microphone", lambda _: room)
    stage.open().session.services.voice = Mock(problem=None)
    stage.seat(**{"Ann": 6, ZOE: 12})
    return room


def test_a_player_respells_a_name_teaches_a_shout_and_is_forgotten(stage, room, page):
    finger = Finger(page)
    page.goto(stage.serve())
    finger.tap("Next")
    finger.tap("Voices")
    finger.tap(ZOE, page.locator("dialog"))
    finger.fill("Spell it as it sounds", "Zowie")
    expect(page.get_by_text("I read it as: Zowie")).to_be_visible()
    stage.until(lambda: stage.session.services.voice.say_name.called)
    finger.tap("Teach the shout")
    for count, percent in enumerate((97, 100, 103)):
        expect(page.get_by_text(f"Heard: {count} of 3.")).to_be_visible()
        room.play(shout("child", percent, percent))
    expect(page.get_by_text("I know this voice.")).to_be_visible()
    assert heard(np.r_[shout("child", 102), shout("adult")], ["Ann", ZOE]) == [ZOE, None]
    finger.tap("Forget this voice")
    expect(page.get_by_role("button", name="Teach the shout")).to_be_visible()
    assert {path.name for path in home_dir().rglob("*") if path.is_file()} == {"page-secret", "settings.toml"}


@pytest.mark.parametrize("spoken", [True, False])
def test_a_recording_is_cut_to_the_name_and_a_click_is_no_name(stage, room, spoken):
    sound = np.random.default_rng(0).normal(0, 0.002, 3 * RATE_HZ)
    sound[1_000:1_300] *= 100
    sound[16_000:24_000] += spoken * 0.1 * np.sin(np.arange(8_000) / 8)
    stage.do("test_microphone", on=True)
    stage.do("record_name", name="Ann")
    room.play(sound)
    stage.wait(0.1)
    if spoken:
        assert len(read_audio(voice_store.recording_of("Ann"))) / RATE_HZ == pytest.approx(0.6, abs=0.05)
    else:
        assert voice_store.recording_of("Ann") is None
        assert "heard no name" in stage.state["setup"]["voices"]["problem"]


def test_a_recording_that_is_broken_off_keeps_nothing(stage, room):
    stage.do("test_microphone", on=True)
    stage.do("teach_shout", name="Ann")
    room.play(shout("adult"))
    stage.wait(0.1)
    stage.do("test_microphone", on=False)
    assert (voice_store.shouts_of("Ann"), stage.state["setup"]["voices"]["recording"]) == ([], None)


@pytest.mark.parametrize("name", ["", "..", "Cy"])
def test_only_a_player_can_be_forgotten_by_name(stage, room, name):
    voice_store.keep_spelling("Ann", "Anne")
    with pytest.raises(InputError, match="not among the players"):
        stage.do("forget_voice", name=name)
    assert voice_store.spelling_of("Ann") == "Anne"


def test_with_no_voice_only_a_local_one_of_the_browsers_speaks(stage, page):
    stage.open().session.services.voice = Mock(problem="No voice.")
    page.add_init_script(VOICES)
    page.goto(stage.start().serve())
    stage.double_decker("Bo")
    expect(page.locator(".banner")).to_contain_text("Double Decker!")
    expect(page.get_by_text("No voice.")).to_be_visible()
    stage.flip("Bo", "egg")
    expect(page.locator(".banner")).not_to_contain_text("Double Decker!")
    page.evaluate("window.more = [{ lang: 'en-GB', localService: true }]")
    stage.slap("Ann")
    expect(page.locator(".banner")).to_contain_text("Slip slap!")
    stage.flip("Ann", "jam")
    expect(page.locator(".banner")).not_to_contain_text("Slip slap!")
    assert page.evaluate("spoken") == ["en-GB Ann! Slip slap!", "cut"]


def test_an_open_microphone_is_shown_on_every_page_and_closes_with_the_last(stage, room, page):
    page.goto(url := stage.serve())
    finger, second = Finger(page), page.context.browser.new_page()
    second.goto(url)
    finger.tap("Next")
    finger.tap("Microphone")
    page.reload()
    for each in (page, second):
        expect(each.get_by_text("The microphone is on.")).to_be_visible()
    finger.tap("Switch it off")
    expect(second.get_by_text("The microphone is on.")).to_have_count(0)
    stage.do("test_microphone", on=True)
    second.close()
    page.close()
    stage.until(lambda: not stage.state["microphone_open"])
