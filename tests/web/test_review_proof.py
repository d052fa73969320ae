"""What a review shows and makes besides its questions: counts, the photo finish, the deck, and the rendered video."""

# ruff: noqa: F811 - `video` is a fixture

import re
import shutil
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from referee.base.paths import BUILTIN_DECK, home_dir
from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import load_deck
from referee.cards.deck.learnt import learn
from referee.cards.find.outline import moved
from referee.cards.read.cutout import TO_PIXELS
from referee.game import referee as referees
from referee.game.replay import judge_log
from referee.rules.observations import Card, Slap
from referee.show.rendering import is_rendering
from referee.video.file import VideoFile
from referee.web.family_deck import FamilyDeck
from tests.datasets import SHORT
from tests.game.fakes import ScriptedEyes, lines_of, write_log
from tests.review.test_outputs import SLAP, TRUTH
from tests.web.stage import cutouts, show
from tests.web.taps import Finger
from tests.web.test_page import fits, shows_counts
from tests.web.test_review import begin, judged, review, video  # noqa: F401


def short_log(tmp_path, change=lambda line: line, until_t=8, **setup):
    """The start of the short game, with no deck unless one is given."""
    seen = (line for line in TRUTH[1:] if line["type"] in ("card", "slap", "take") and line["t"] < until_t)
    header = {"type": "setup", "players": TRUTH[0]["players"], "video": str(SHORT / "game.mp4")} | setup
    return write_log(tmp_path / "game.jsonl", header, *map(change, seen), {"t": until_t + 0.6, "type": "footage_end"})


def test_a_count_is_set_at_the_place_on_show_and_outlasts_a_correction_before_it(stage, video, page):
    begin(stage, video)
    judged(stage)
    stage.correct("fix_card", target=2, card="egg")
    page.goto(stage.serve())
    finger, rows, held = Finger(page), page.get_by_label("Cards and calls"), page.get_by_label("Counts")
    expect(held).to_have_text("Ann: 26Bo: 26")
    finger.tap(re.compile("Jam"), rows)
    expect(held).to_have_text("Ann: 26Bo: 27")
    finger.tap("Counts")
    for cards in (27, 28):
        finger.tap("Ann has one card more")
        shows_counts(page, cards, 53 - cards)
    fits(page)
    finger.tap("Done")
    expect(rows).to_contain_text("Ann holds 28 cards")
    stage.correct("fix_take", target=4, player="Ann")
    stage.correct("remove", target=1, kind="card")
    expect(page.locator(".undo")).to_contain_text("A card was removed")
    expect(held).to_have_text("Ann: 28Bo: 25")


def test_a_disputed_slap_has_its_photo_finish_with_margin_reason_and_a_clock(stage, page, tmp_path):
    doubt = {"confidence": 0.6, "reason": "stopped first"}
    setup = {"deck": str(BUILTIN_DECK), "rules": {"head_start": "Bo:10"}}
    log = short_log(tmp_path, lambda line: line | (doubt if line["type"] == "slap" else {}), **setup)
    stage.open().do("review", files=[str(log)])
    with page.expect_response(re.compile("review/finish")) as stills:
        page.goto(stage.serve())
    colours = {player["name"]: player["colour"] for player in review(stage)["players"]}
    assert {hand["colour"] for hand in stills.value.json()[-1]["hands"]} == {colours[name] for name in SLAP["order"]}
    finish, clock = page.get_by_label("Photo finish"), page.get_by_label("Frame of the slap")
    expect(finish).to_contain_text(re.compile(r"Bo by\s140\sms.*stopped first"))
    expect(clock).to_have_attribute("aria-valuetext", re.compile("ms"))
    expect(finish).to_contain_text("Bo: head start of 10 ms")
    fits(page)
    times = [still["ms"] for still in stills.value.json()]
    touch = times.index(min(ms for ms in times if ms >= 0))
    clock.fill(str(touch))
    page.keyboard.press("ArrowRight")
    expect(clock).to_have_attribute("aria-valuetext", f"+{times[touch + 1]} ms")
    assert times[touch + 1] - times[touch] in (33, 34)

    Finger(page).tap("Ann", page.get_by_label("A question"))
    expect(page.get_by_text("I have no more questions.")).to_be_visible()
    expect(finish).to_contain_text(re.compile(r"Bo by\s140\sms"))  # the camera's view stays beside the table's word
    Finger(page).tap("Close", finish)
    expect(finish).to_have_count(0)
    page.keyboard.press("f")
    expect(finish).to_be_visible()
    page.keyboard.press("f")
    for shown in ("0:03.933", "0:03.967"):
        page.keyboard.press("ArrowRight")
        expect(page.get_by_role("timer")).to_have_text(shown)


def test_the_faces_of_a_log_that_had_no_deck_are_cut_from_its_video(stage, page, tmp_path):
    labels = {"tomato": "face-1", "egg": "face-2", "bacon": "face-3"}
    log = short_log(tmp_path, lambda line: line | ({"card": labels[line["card"]]} if "card" in line else {}), 10)
    stage.open().do("review", files=[str(log)])
    page.goto(stage.serve())
    Finger(page).tap("Missed card")
    expect(page.locator("dialog .card:has(img)")).to_have_count(3)
    deck, ours = load_deck(home_dir() / "decks/Deck 1"), Faces(load_deck(BUILTIN_DECK))
    read = {
        ours.read(each.cutout.image, moved(each.cutout.outline, TO_PIXELS)).label: each.label for each in deck.photos
    }
    assert read == labels
    stage.open().do("review", files=[str(log)])
    assert (review(stage)["deck"], [bool(each["picture"]) for each in review(stage)["learnt"]]) == (
        "Deck 1",
        [True] * 3,
    )


def test_from_a_video_to_a_named_deck_in_one_pass(stage, video, page, monkeypatch):
    def eyes(faces, _):
        names = ("egg", "back", "tuna", "thief", "jam", "cheese", "bacon")
        flips = zip(names, ("Ann", "Ann", "Bo", "Ann", "Ann", "Bo", "Ann"), (1, 1.5, 2, 6, 9, 10, 11), strict=True)
        cards = [Card(t, show(faces, name), player) for name, player, t in flips]
        return ScriptedEyes(sorted([*cards, Slap(3, "Bo", ("Bo",)), Slap(7, "Ann", ("Ann",))], key=lambda each: each.t))

    monkeypatch.setattr(referees, "_make_watcher", eyes)
    stage.open().do("review", files=[str(video)])
    stage.start("new")
    judged(stage)
    page.goto(stage.serve())
    finger, sheet, names = Finger(page), page.locator("dialog"), page.locator("dialog .cards .name")
    finger.tap("Show all the cards")
    expect(names).to_have_count(7)
    fits(page)

    def tell(place, *taps):
        expect(sheet).to_have_attribute("aria-label", "Learnt cards")
        names.nth(place).click()
        for name in taps:
            finger.tap(name, sheet)

    tell(5, "Drop it")
    tell(3, "Thief")
    tell(1, "The cards' back")
    tell(0)
    finger.fill("The food's name", "Яйце")
    tell(1, "Merge with…", "Яйце")
    finger.tap("The rest are foods")
    expect(names).to_have_text(["Яйце", "Яйце", "Thief", "Food 1", "Food 2"])
    finger.tap("Done")
    rows = page.get_by_label("Cards and calls")
    expect(rows).to_contain_text(re.compile("Double Decker! Bo takes 2 cards.*Stop Thief! Ann takes 1 card"))
    expect(page.get_by_label("A question")).to_contain_text("Which card is this?")
    assert sorted(load_deck(home_dir() / "decks/Deck 1").labels) == ["food-1", "food-2", "thief", "Яйце"]
    assert [card.card for card in judge_log(Path(review(stage)["log"]))[0].history()[:2]] == ["Яйце"] * 2


def test_a_learnt_photo_does_not_take_the_place_of_its_faces_picture():
    deck = shutil.copytree(BUILTIN_DECK, home_dir() / "decks/Deck 1")
    before = FamilyDeck(deck).gallery.entry("jam")
    learn(deck, "jam", "0", cutouts()["egg"])
    assert FamilyDeck(deck).gallery.entry("jam") == before


def test_a_saved_moment_holds_the_answer_slip_slap(stage, video, page, tmp_path):
    begin(stage, video)
    judged(stage)
    stage.correct("fix_card", target=2, card="egg")
    stage.correct("fix_slap", target=3, player="Bo")
    page.goto(stage.serve())
    finger, rows = Finger(page), page.get_by_label("Cards and calls")
    finger.tap(re.compile("Double Decker"), rows)
    finger.tap("Slip slap", page.get_by_label("Overrule"))
    finger.tap(re.compile("Slip slap! Bo pays a card."), rows)
    finger.tap("Save this moment")
    with page.expect_download() as download:
        page.get_by_text("Save the zip").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path / "moment")
    assert [line["outcome"] for line in lines_of(tmp_path / "moment/moment.jsonl", "correction")] == ["slip"]


def test_one_tap_renders_the_corrected_game(stage, video, page, monkeypatch):
    monkeypatch.setattr("referee.show.call_sounds._piper_speech", lambda: None)
    begin(stage, video)
    judged(stage)
    page.goto(stage.serve())
    Finger(page).tap("Whole video")
    with page.expect_download() as download:
        page.get_by_text("Save the video").click()
    assert is_rendering(saved := Path(download.value.path()))
    assert VideoFile(saved).duration_s >= VideoFile(video).duration_s - 0.2
