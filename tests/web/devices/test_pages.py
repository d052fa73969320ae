"""The laptop's, the phone's and the second screen's pages in Chromium. Vision is scripted."""

import contextlib
import math
import re

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from referee.base.language import tr
from referee.cards.find.finder import CardFinder
from referee.game.framing import Pile
from referee.rules.observations import Gap
from referee.video.file import VideoFile
from referee.video.frame import Frame
from referee.video.track import read_audio
from referee.video.writer import VideoWriter
from referee.web.devices.aim import Aim
from tests.datasets import SHORT
from tests.web.devices.handset import as_phone, fake_camera, fake_microphone, launch
from tests.web.stage import ZOE
from tests.web.test_page import fits, shows_counts

PILE = Pile(240, 135, 60)

# What Chrome on Android offers and a fake camera lacks, and the tap that Safari wants for a wake lock.
AS_A_PHONE = """
window.asked = []; window.applied = []; window.tracks = [];
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wish) => {
  asked.push(wish);
  const stream = await open(wish);
  tracks.push(...stream.getTracks());
  return stream;
};
const track = MediaStreamTrack.prototype, settings = track.getSettings, modes = ["manual", "continuous"];
track.getCapabilities = () => ({ focusMode: modes, exposureMode: modes });
track.getSettings = function () { return { ...settings.call(this), focusDistance: 0.6, exposureTime: 80, iso: 400 }; };
track.applyConstraints = async ({ advanced }) => void applied.push(Object.assign({}, ...advanced));
addEventListener("pointerdown", () => (window.tapped = true));
navigator.wakeLock.request = async () => {
  if (!window.tapped) throw new DOMException("", "NotAllowedError");
  window.awake = true;
  return { release: () => (window.awake = false) };
};
"""


def table(t):
    """A picture of the short game, with a card on the pile."""
    return next(frame.image for frame in VideoFile(SHORT / "game.mp4") if frame.t >= t)


def small_table():
    return cv2.resize(table(8.2), (480, 270), interpolation=cv2.INTER_AREA)


@pytest.fixture(scope="module")
def handset(playwright, tmp_path_factory):
    """It films one card, and hears "stop" every two seconds."""
    folder = tmp_path_factory.mktemp("senses")
    with VideoWriter(folder / "card.mp4") as writer:
        writer.write(Frame(0, small_table()))
    word = read_audio(min((SHORT.parent / "speech" / "stop").iterdir()))
    sound = (word * 32_767).astype("<i2").tobytes().ljust(64_000, b"\0")
    browser = launch(playwright, fake_camera(writer.path, folder, hold_s=1), fake_microphone(folder, sound))
    yield browser
    browser.close()


@pytest.fixture
def phone(handset):
    """The test fails if a script throws, or if anything is asked of another machine."""
    with contextlib.closing(as_phone(handset)) as context:
        context.set_default_timeout(15_000)
        context.add_init_script(f"if (location.protocol === 'https:') {{{AS_A_PHONE}}}")
        faults = []
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.on("request", lambda request: "://127.0.0.1:" in request.url or faults.append(request.url))
        yield context.new_page()
    assert faults == []


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def link_on(page):
    return page.locator(".code small").first.inner_text()


def filming(stage, phone):
    stage.cards = [PILE]
    stage.open().do("use_phone")
    stage.serve()
    phone.goto(stage.session.devices.link)
    stage.until(lambda: stage.state["camera"]["on"])
    return stage


def test_a_parent_chooses_the_phone_aims_it_and_removes_it(stage, page, phone, monkeypatch):
    monkeypatch.setattr("referee.video.capture.MIN_FPS", 0)  # a busy machine is no fault of the aim
    monkeypatch.setattr("referee.web.lobby.advice._MOST_LAG_S", 600)
    stage.cards = [PILE]
    page.goto(stage.open().serve())
    tap(page, "Use my phone")
    expect(page.get_by_role("dialog")).to_contain_text("Proceed to 127.0.0.1 (unsafe)")
    page.get_by_text("The phone cannot connect?").click()
    expect(page.get_by_text("No VPN.")).to_be_visible()
    phone.goto(link := link_on(page))
    expect(phone.get_by_role("status")).to_contain_text("large and sharp enough.")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("img", name="The table, live")).to_be_visible()
    assert "#" not in phone.url
    (wish,) = phone.evaluate("asked")
    assert (wish["video"]["facingMode"], wish["video"]["frameRate"]) == ({"ideal": "environment"}, {"ideal": 60})
    expect(phone.get_by_text("The microphone is on.")).to_be_visible()
    assert cv2.PSNR(stage.session.services.camera_input.frame.image, small_table()) > 27
    tap(phone, "Keep the screen on")
    phone.wait_for_function("() => window.awake")

    stage.cards = [Pile(240, 135, 20)]
    expect(phone.get_by_role("status")).to_contain_text("Too far.")

    assert phone.evaluate("applied") == [], "what Android reports of focus and exposure is stale, and no place to lock"

    tap(page, "Phones and screens")
    expect(page.get_by_role("listitem")).to_contain_text("the camera127.0.0.1, connected")
    tap(page, "Remove")
    expect(phone.get_by_role("status")).to_contain_text("was removed on the laptop")
    expect(page.get_by_text("The phone was removed.")).to_be_attached()
    assert phone.evaluate("!awake && tracks.every((track) => track.readyState === 'ended')")
    phone.goto(link)
    expect(phone.get_by_role("status")).to_contain_text("expired, or has been used")


def test_with_a_dead_phone_listed_use_my_phone_shows_a_code_that_works(stage, page, phone):
    page.goto(filming(stage, phone)._server.url)
    phone.goto("about:blank")
    tap(page, "Use my phone")
    phone.goto(link_on(page))
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert [each["number"] for each in stage.state["devices"]["paired"]] == [2]


def test_the_camera_follows_the_language_and_goes_on_filming(stage, phone):
    filming(stage, phone).do("choose_language", code="uk")
    expect(phone.get_by_role("heading")).to_have_text(tr("Aim the camera"))
    assert (len(phone.evaluate("asked")), re.findall("[a-z]{3,}", phone.locator("#app").inner_text())) == (1, [])


@pytest.mark.parametrize(
    ("lack", "can_be_a_screen"),
    [
        ("delete window.VideoEncoder", True),
        ("VideoEncoder.isConfigSupported = async () => ({ supported: false })", True),
        ("delete AbortSignal.timeout", False),
        ("CSS.supports = () => false", False),
    ],
)
def test_a_browser_that_will_not_do_is_told_which_will_and_spends_no_code(stage, phone, lack, can_be_a_screen):
    stage.open().do("use_phone")
    stage.serve()
    phone.add_init_script(lack)
    phone.goto(link := stage.session.devices.link)
    expect(phone.get_by_role("status")).to_contain_text("Safari on iOS 16.4 or later, or in Chrome on Android")
    assert (stage.session.devices.link, phone.url, stage.state["devices"]["paired"]) == (link, link, [])
    if can_be_a_screen:
        stage.do("offer_code", role="screen")
        phone.goto(stage.session.devices.link)
        expect(phone.get_by_role("status")).to_contain_text("Paired!")


# An encoder that skips every fifth picture if asked to, and gives stamps back spoilt. Returns the times that were sent.
ENCODE = """async ([spoilt, skips, times]) => {
  const { Encoding, stamp } = await import("/static/device/encoding.js");
  const spoil = { wrapped: (us) => us % 2 ** 32, ms: (us) => Math.floor(us / 1000), ns: (us) => us * 1000, lost: () => 0 }[spoilt];
  let count = 0;
  window.VideoEncoder = class {
    state = "configured";
    constructor({ output }) { this.output = output; }
    configure() {}
    close() {}
    encode({ timestamp }) {
      if (!(skips && ++count % 5 === 0)) this.output({ timestamp: spoil(timestamp), byteLength: 1, copyTo() {} });
    }
  };
  const sent = [], encoding = new Encoding({ put: (kind, number, taken) => sent.push(taken) });
  for (const taken of times) encoding.encode({ visibleRect: { width: 64, height: 64 }, timestamp: stamp(taken) }, taken, 30);
  return sent;
}"""  # noqa: E501


def test_times_are_ours_whatever_the_encoder_does_to_them(stage, phone):
    stage.open().do("use_phone")
    phone.goto(stage.session.devices.link.partition("#")[0])
    times = [minutes * 60_000 + step * 33 for minutes in (1, 71.58, 89.999) for step in range(20)]
    for spoilt, skips in (("wrapped", True), ("ms", True), ("ns", True), ("lost", False)):
        kept = [taken for number, taken in enumerate(times, 1) if number % 5 or not skips]
        assert phone.evaluate(ENCODE, [spoilt, skips, times]) == kept, spoilt


LOCK = """(locked) => {
  Object.defineProperty(document, "hidden", { value: locked, configurable: true });
  if (locked) document.querySelector(".viewfinder").shadowRoot.firstChild.pause();
  document.dispatchEvent(new Event("visibilitychange"));
}"""
TAKE_THE_CAMERA = """() => {
  const open = navigator.mediaDevices.getUserMedia;
  navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", "NotReadableError"));
  window.hangUp = () => void (navigator.mediaDevices.getUserMedia = open);
  tracks.forEach((track) => track.stop());
}"""
MISHAPS = {
    "lock": (lambda phone: phone.evaluate(LOCK, True), lambda phone: phone.evaluate(LOCK, False)),
    "call": (lambda phone: phone.evaluate(TAKE_THE_CAMERA), lambda phone: phone.evaluate("hangUp()")),
    "network": (lambda phone: phone.context.set_offline(True), lambda phone: phone.context.set_offline(False)),
    "reload": (lambda phone: phone.goto("about:blank"), lambda phone: phone.go_back()),
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_phone_comes_back_by_itself_and_the_game_goes_on(stage, phone, mishap):
    begin, end = MISHAPS[mishap]
    filming(stage, phone).start().flip("Ann", "cheese")
    begin(phone)
    stage.until(lambda: stage.game["paused"])
    end(phone)
    stage.until(lambda: not stage.game["paused"])
    stage.flip("Bo", "cheese")
    stage.slap("Ann")
    assert stage.said == ["Double Decker! Ann takes 2 cards."]


def test_of_two_tabs_only_one_stays_the_camera(stage, phone):
    filming(stage, phone)
    phone.context.new_page().goto(phone.url)
    stage.until(lambda: sum(tab.get_by_text("open in another tab").count() for tab in phone.context.pages) == 1)


def test_a_phone_with_no_h264_uses_vp8(stage, phone):
    phone.add_init_script("""
      const configure = VideoEncoder.prototype.configure;
      VideoEncoder.prototype.configure = function (wish) {
        configure.call(this, { ...wish, codec: (window.codec = wish.codec).replace("avc1", "none") });
      };
    """)
    filming(stage, phone)
    assert phone.evaluate("codec") == "vp8"


def test_the_phone_is_the_microphone_unless_that_is_switched_off(stage, phone):
    filming(stage, phone).do("test_microphone", on=True)
    stage.until(lambda: stage.state["setup"]["microphone"]["shouts"])
    stage.start().flip("Ann", "thief")
    stage.until(lambda: '"shout"' in stage.session.screen.log_path.read_text())
    stage.do("set_up")
    stage.do("use_microphone", on=False)
    phone.wait_for_function("() => !tracks.some(({ kind, readyState }) => kind === 'audio' && readyState === 'live')")


def test_a_second_screen_shows_the_game_and_answers_a_tie(stage, page, phone):
    stage.open().start(**{"Ann": 6, "Bo": 12, ZOE: 3})
    page.goto(stage.serve())
    tap(page, "Phones and screens")
    tap(page, "Add a second screen")
    phone.goto(link_on(page))
    expect(page.get_by_role("dialog")).to_contain_text("a second screen127.0.0.1")
    stage.double_decker("Bo", ZOE, tie=True)
    expect(phone.get_by_role("status")).to_have_text("Too close to call!")
    tap(phone, ZOE)
    expect(phone.get_by_role("status")).to_contain_text(f"{ZOE} takes 2 cards.")
    expect(phone.get_by_role("listitem").filter(has_text=ZOE).locator("b")).to_have_text(str(stage.counts[ZOE]))
    phone.get_by_role("button", name="Slip slap").dblclick()
    expect(phone.get_by_role("status")).to_contain_text(f"{ZOE} pays a card")
    assert (phone.get_by_role("alert").count(), len(stage.session.screen.live.referee.undoable)) == (0, 2)
    phone.get_by_role("button", name="Undo").click()
    expect(phone.get_by_role("button", name="Slip slap")).to_be_visible()
    assert phone.evaluate("asked") == []


def test_a_second_screen_fixes_cards_and_counts_as_the_laptop_does(stage, page, phone):
    stage.open().start().flip("Ann", "egg")
    stage.flip("Bo", "jam")
    stage.slap("Ann")
    stage.do("offer_code", role="screen")
    page.goto(stage.serve())
    phone.goto(stage.session.devices.link)
    tap(phone, "Fix cards")
    phone.locator(".history li").filter(has_text="Jam").get_by_role("button", name="Change").click()
    expect(phone.locator("dialog .card img").first).not_to_have_js_property("naturalWidth", 0)
    tap(phone, "Egg")
    expect(phone.locator(".history b")).to_have_text(["Slap", "Egg", "Egg"])
    fits(phone)
    tap(phone, "Done")
    shows_counts(page, 28, 26)
    phone.get_by_role("button", name="Bo has one card more").dblclick()
    for screen in (page, phone):
        shows_counts(screen, 26, 28)
    assert not stage.game["paused"]
    stage.do("join", name="Cy")
    expect(phone.get_by_role("button", name="Undo")).to_have_count(0)


@pytest.mark.parametrize("card", ["cheese", "jam"])
def test_neither_a_pattern_nor_a_slip_is_called_across_the_time_that_the_camera_was_lost(stage, card):
    stage.open().start().flip("Ann", "cheese")
    stage.camera.problem = "It has gone."
    stage.wait(3)
    stage.camera.problem = None
    stage.cue(lambda _, t: [Gap(t, "no picture")])
    stage.flip("Bo", card)
    stage.slap("Bo")
    assert stage.said == ["I am not sure. Whoever takes the pile has it."]


@pytest.mark.parametrize("t", [2.4, 8.2])
def test_blur_is_told_from_dim_and_noisy_light(t):
    image = table(t)
    card = min(CardFinder().find(image), key=lambda card: math.dist(card.centre, (480, 270)))
    camera = {"on": True, "lost": False, "advice": [], "pile": np.divide(card.centre, (960, 540)).tolist()}
    camera["card_width"] = float(card.width_px) / 960

    def told(picture):
        aim, noise = Aim(), np.random.default_rng(0).normal(0, 4, picture.shape)
        *_, last = (aim.state(camera, Frame(at, cv2.convertScaleAbs(picture + noise))) for at in range(10))
        return [each["title"] for each in last["advice"]], last["checked"]

    assert told(image) == told(image * 0.4) == ([], True)
    assert told(cv2.GaussianBlur(image, (0, 0), 0.07 * card.width_px)) == (["Blurred."], False)
