"""What a correction says that it did, it did: in a game, in a review, and from a second screen."""

# ruff: noqa: F811 - `video` is a fixture

import contextlib
import itertools
import re
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from referee.base.paths import BUILTIN_DECK
from referee.game import referee as referees
from referee.game.referee import Referee
from referee.rules.observations import Card, Gap, Retract
from referee.vision.view import View
from referee.web.family_deck import FamilyDeck
from referee.web.match.corrections import Corrections
from tests.game.fakes import ScriptedEars, ScriptedEyes, frames, lines_of, write_video
from tests.rules.script import said, sightings, table
from tests.web.stage import show
from tests.web.taps import Finger
from tests.web.test_corrections import THREE
from tests.web.test_game import logs
from tests.web.test_page import fits, shows_counts
from tests.web.test_review import begin, judged, review, video  # noqa: F401


def test_the_card_of_a_gap_is_added_after_the_camera_was_lost_in_mid_pile(stage, page):
    stage.open().start().flip("Ann", "egg")
    stage.camera.problem = "It has gone."
    stage.wait(2)
    stage.camera.problem = None
    stage.cue(lambda _, t: [Gap(t - 0.1, "no picture")])
    page.goto(stage.serve())
    finger = Finger(page)
    for name in ("Fix cards", "Add the card", "Jam"):
        finger.tap(name)
    expect(page.locator(".history b")).to_have_text(["Jam", "Egg"])
    expect(page.locator("dialog .undo")).to_contain_text("A card was added: Jam")
    shows_counts(page, 26, 26)
    finger.tap("Done")
    stage.until(lambda: not stage.game["paused"])
    stage.flip("Ann", "jam")
    stage.slap("Bo")
    shows_counts(page, 25, 29)


def test_a_run_of_gaps_is_one_row_with_one_answer_and_one_undo(stage, page):
    stage.open().start().flip("Ann", "egg")
    for _ in range(8):
        stage.cue(lambda _, t: [Gap(t, "hidden", 0.1)])
    page.goto(stage.serve())
    finger, notes = Finger(page), page.locator(".history small")
    finger.tap("Fix cards")
    expect(notes).to_have_text(before := ["Times that a card may have gone unseen: 8", "Ann"])
    finger.tap("Nothing was missed")
    expect(notes).to_have_text(["Ann"])
    page.locator("dialog .undo").click()
    expect(notes).to_have_text(before)


def test_the_strip_names_its_call_spares_a_newcomer_and_says_what_changed(stage, page):
    stage.open().start(**THREE).double_decker("Bo")
    stage.flip("Bo", "jam")
    stage.do("join", name="Di")
    page.goto(stage.serve())
    strip, undo = page.get_by_label("Overrule"), page.locator(".undo")
    expect(undo).to_contain_text(re.compile(r"Di joined Ann has 13 \(.4\), Bo has 13 \(.5\), Cy .* Di has 13 \(\+13\)"))
    expect(strip).to_contain_text("Double Decker! Bo takes 2 cards.")
    expect(strip.locator(".player .name")).to_have_text(["Ann", "Cy"])
    fits(page)


def test_a_step_and_an_overrule_add_up_and_each_says_what_it_did(stage, page):
    stage.open().start(**THREE).double_decker("Bo")
    stage.correct("overrule", target=stage.game["ruling"]["t"], player="Bo", outcome="takes")
    page.goto(stage.serve())
    finger, effect = Finger(page), page.locator(".effect")
    expect(effect).to_have_text("No count changed.")
    finger.tap("Cy has one card fewer")
    shows_counts(page, 18, 19, 17)
    finger.tap("Cy", page.get_by_label("Overrule"))
    shows_counts(page, 18, 17, 19)
    expect(effect).to_have_text("Bo has 17 (\N{MINUS SIGN}2), Cy has 19 (+2)")


def test_slip_slap_costs_a_card_though_the_next_has_been_led(stage, page):
    stage.open().start().double_decker("Bo")
    stage.take("Bo")
    stage.flip("Bo", "jam")
    page.goto(stage.serve())
    shows_counts(page, 26, 27)
    Finger(page).tap("Slip slap")
    shows_counts(page, 26, 26)
    expect(page.locator(".undo")).to_contain_text("Bo pays a card Bo has 26 (\N{MINUS SIGN}1)")


@pytest.mark.parametrize("taken", [False, True])
def test_a_munched_pile_is_given_on_and_on_whether_or_not_its_taking_was_seen(stage, page, taken):
    stage.open().start(**THREE).flip("Ann", "muncher-1")
    stage.flip("Bo", "egg")
    stage.until(lambda: stage.game["ruling"])
    if taken:
        stage.take("Ann")
    page.goto(stage.serve())
    for name, cards in (("Cy", (17, 17, 20)), ("Bo", (17, 19, 18))):
        Finger(page).tap(name, page.get_by_label("Overrule"))
        shows_counts(page, *cards)
    actions = [line["action"] for line in lines_of(logs()[0], "correction")]
    assert actions == ["fix_take" if taken else "add_take", "fix_take"]


@pytest.mark.parametrize(("tap", "cards"), [("Jam", ["Jam", "Egg"]), ("There was no card", ["Egg"])])
def test_a_corrected_card_stays_so_when_vision_reports_it_anew(stage, page, tap, cards):
    stage.open().start().flip("Ann", "egg")
    stage.flip("Bo", "tuna")
    card = stage.session.screen.corrections.recent[-1]
    page.goto(stage.serve())
    finger = Finger(page)
    finger.tap("Last card")
    finger.tap(tap, page.locator("dialog"))
    expect(page.locator(".banner")).to_contain_text("turn")
    stage.cue(lambda _, t: [Retract(t, card.t, "card"), replace(card, t=card.t + 0.05, card="cheese")])
    finger.tap("Fix cards")
    expect(page.locator(".history b")).to_have_text(cards)


def test_nobody_is_fined_on_a_doubtful_face_whose_flipper_was_corrected(stage, page):
    stage.open().start().flip("Ann", "egg")
    stage.cue(lambda _, t: [Card(t, "jam", "Ann", 0.9, 0.5)])
    stage.slap("Ann")
    page.goto(stage.serve())
    finger, row = Finger(page), page.locator(".history li").filter(has_text="Jam")
    finger.tap("Fix cards")
    finger.tap("Change", row)
    finger.tap("Bo", page.locator("dialog"))
    expect(row.locator("small")).to_have_text("Bo")
    assert said(stage.session.screen.corrections.calls).split()[-1] == "unsure"
    finger.tap("Change", row)
    finger.tap("Jam", page.locator("dialog"))
    expect(page.locator(".flag")).to_have_text("Pay a card")


def test_a_pile_that_holds_a_gap_is_given_with_its_doubt(stage, page):
    stage.open().start(**THREE).flip("Ann", "egg")
    stage.wait(9)
    stage.cue(lambda _, t: [Gap(t, "hidden")])
    stage.flip("Bo", "jam")
    stage.slap("Cy")
    page.goto(stage.serve())
    Finger(page).tap("Cy", page.get_by_label("Overrule"))
    expect(page.locator(".banner")).to_contain_text("Cy takes")
    expect(page.locator(".tile").filter(has_text="Cy")).to_contain_text("about")


def test_each_correction_shows_the_pile_as_it_lay_then(stage, page):
    def shows(picture, grey):
        expect(picture).to_have_js_property("complete", True)
        jpeg = page.request.get(picture.evaluate("image => image.src")).body()
        assert cv2.imdecode(np.frombuffer(jpeg, np.uint8), 0).max() == pytest.approx(grey, abs=12)

    def light(grey):
        stage.picture = np.full_like(stage.picture, grey)

    stage.open().start().script.view = View((160, 90), 30)
    for player, grey in (("Ann", 40), ("Bo", 90)):
        light(grey)
        stage.flip(player, "egg")
        stage.wait(1)
    light(160)
    stage.slap("Bo")
    light(230)
    stage.wait(1)
    page.goto(stage.serve())
    finger, strip = Finger(page), page.get_by_label("Overrule")
    shows(strip.locator(".snapshot"), 160)
    finger.tap("Ann", strip)
    shows(page.locator(".undo .snapshot"), 160)
    fits(page)
    finger.tap("Fix cards")
    for place, grey in enumerate((160, 90, 40)):
        shows(page.locator(".history .snapshot").nth(place), grey)
    fits(page)


def test_after_lost_count_all_counts_are_entered_and_a_draw_names_its_players(stage, page):
    stage.open().do("set_rule", rule="minutes", value="0.05")
    stage.start().flip("Ann", "egg")
    for _ in range(4):
        stage.cue(lambda _, t: [Gap(t, "hidden", 0.3)])
    stage.flip("Bo", "jam")
    stage.wait(3)
    assert (stage.game["wants_counts"], stage.counts) == (True, {"Ann": 26, "Bo": 26})
    page.goto(stage.serve())
    finger = Finger(page)
    finger.tap("Bo has one card more")
    shows_counts(page, 25, 27)
    finger.tap("Ann has one card more")
    shows_counts(page, 26, 26)
    finger.tap("These counts are right")
    expect(page.get_by_role("heading", level=1)).to_have_text("It is a draw: Ann, Bo!")
    finger.tap(re.compile("The counts were confirmed"))
    expect(page.get_by_role("button", name="These counts are right")).to_be_visible()


def test_a_tap_as_the_next_new_face_lands_goes_to_the_face_that_was_shown(stage, page):
    stage.open().start("new").flip("Ann", "muncher-2")
    page.add_init_script("performance.now = () => 0")  # however slow the machine, the tap is at once
    page.goto(stage.serve())
    panel = page.get_by_label("A new card")
    expect(panel).to_be_visible()
    stage.flip("Bo", "lettuce")
    expect(panel).to_contain_text("Both new ones")
    Finger(page).tap("Muncher 2", panel)
    stage.until(lambda: len(stage.game["untold"]) == 1)
    assert [card.card for card in stage.session.screen.corrections.recent] == ["muncher-2", "face-2"]


def test_one_of_two_leaves_so_that_another_can_join(stage, page):
    stage.open().start().flip("Ann", "egg")
    page.goto(stage.serve())
    finger = Finger(page)
    finger.tap("Players")
    finger.tap("Ann leaves")
    expect(page.locator(".tile .name")).to_have_text(["Bo"])
    finger.fill("A new player's name", "Cy")
    shows_counts(page, 27, 26)  # Cy has the seat that Ann left
    finger.tap("Done")
    expect(page.locator(".banner")).to_contain_text("turn")
    assert stage.said == []
    finger.tap("Stop")
    finger.tap("Deal again")
    shows_counts(page, 27, 27)


def test_fix_cards_shows_the_cards_whatever_a_second_tab_does(stage, page, browser):
    stage.open().start().flip("Ann", "egg")
    page.goto(url := stage.serve())
    with contextlib.closing(browser.new_page()) as other:
        other.goto(url)
        for tab in (other, page):
            Finger(tab).tap("Fix cards")
            expect(tab.locator(".history b")).to_have_text(["Egg"])
        Finger(other).tap("Done")
        Finger(page).tap("Pause and show them")
    expect(page.locator(".history b")).to_have_text(["Egg"])


def test_a_tie_is_not_said_twice_in_its_photo_finish(stage, page):
    stage.open().start().double_decker("Bo", "Ann", tie=True)
    shown = stage.session.screen.finish
    stage.session.screen.finish = shown._replace(slap=replace(shown.slap, reason="too close to call"))
    page.goto(stage.serve())
    expect(page.get_by_label("Photo finish").get_by_text("too close to call")).to_have_count(1)


def test_a_second_screen_that_answers_twice_gives_one_answer(stage):
    stage.open().start().double_decker("Bo", "Ann", tie=True)
    answer = {"type": "overrule", "target": stage.game["question"]["t"], "player": "Ann", "outcome": "takes"}
    for _ in range(2):
        stage.do("answer_at_table", action="correct", fields={"correction": answer})
    stage.correct("undo")
    assert (stage.game["undo"], stage.game["question"]["kind"]) == (None, "tie")


@pytest.mark.parametrize(
    ("correction", "words"),
    [
        ({"type": "overrule", "player": "Ann", "outcome": "takes"}, ["double_decker:Ann"]),
        ({"type": "overrule", "player": "Bo", "outcome": "slip"}, ["slip_slap:Bo"]),
        ({"type": "overrule", "player": "Bo", "outcome": "takes"}, []),
        ({"type": "fix_slap", "player": "Ann"}, ["double_decker:Ann"]),
        ({"type": "remove", "kind": "slap"}, []),
    ],
)
def test_the_voice_says_a_corrected_call_once_and_the_old_one_after_undo(stage, correction, words):
    voice = stage.open().session.services.voice = Mock(problem=None)
    stage.start().double_decker("Bo", "Ann")
    voice.say.reset_mock()
    stage.do("correct", correction=correction | {"target": stage.game["ruling"]["t"]})
    assert [said(call.args) for call in voice.say.call_args_list] == words
    voice.say.reset_mock()
    stage.correct("undo")
    changed = words or correction["type"] == "remove"
    assert [said(call.args) for call in voice.say.call_args_list] == (["double_decker:Bo"] if changed else [])


def test_who_shouted_is_asked_and_a_second_screen_answers_it():
    deck, eyes = FamilyDeck(BUILTIN_DECK), ScriptedEyes(sightings("Ann:thief Bo!"))
    with contextlib.closing(Referee(table(listening=True), None, watcher=eyes, listener=ScriptedEars([]))) as referee:
        for frame in frames(5):
            referee.see(frame)
        corrections = Corrections(referee, deck)
        assert said(corrections.calls) == "who_shouted:Bo"
        corrections.answer("correct", {"correction": {"type": "name_shouter", "target": 2, "player": "Cy"}})
        assert (said(corrections.calls), corrections.game.question) == ("thief:Cy", None)


def test_a_refused_rule_is_not_named_as_the_command_line_names_it(stage, page):
    page.goto(stage.open().start().serve())
    Finger(page).tap("Rules")
    Finger(page).fill("Seconds of grace", "99")
    expect(page.get_by_role("alert")).to_contain_text('That box takes a number of seconds from 0 to 60, not "99"')


def test_an_arrow_key_unseats_nobody(stage, page):
    stage.open().seat(Ann=6, Bo=12)
    page.goto(stage.serve())
    Finger(page).tap("Next")
    stage.do("add_player", name="Cy")
    page.get_by_role("button", name="Cy", exact=True).press("ArrowRight")
    expect(page.get_by_text("Everyone has a seat!")).to_be_visible()
    assert [player["clock"] for player in stage.state["setup"]["players"]] == [6, 0, 7]


def test_a_long_name_hides_no_neighbour(stage, page):
    stage.open().start(**{letter * 40: 1 + 2 * index for index, letter in enumerate("WMABCD")})
    page.goto(stage.serve())
    expect(page.locator(".tag")).to_have_count(6)
    for one, other in itertools.combinations([tag.bounding_box() for tag in page.locator(".tag").all()], 2):
        left, right = sorted((one, other), key=lambda box: box["x"])
        assert left["x"] + left["width"] <= right["x"] or abs(one["y"] - other["y"]) >= one["height"]


def test_in_a_review_each_answer_is_about_one_fact_and_can_be_undone(stage, video, page):
    begin(stage, video)
    judged(stage)
    page.goto(stage.serve())
    finger, question, rows = Finger(page), page.get_by_label("A question"), page.get_by_label("Cards and calls")
    finger.tap("Another card", question)
    expect(question).to_contain_text("Who was first?")
    finger.tap("I cannot tell", question)
    expect(question).to_contain_text("Did a card land here?")
    page.keyboard.press("z")
    expect(question).to_contain_text("Who was first?")
    expect(page.locator(".undo")).to_contain_text("A card was changed")
    finger.tap("Ann", question)
    expect(question).to_contain_text("Did a card land here?")
    take = rows.locator("li").filter(has_text="Took the pile")
    expect(take.locator("small")).to_have_text("Bo")
    take.locator(".event").click()
    finger.tap("Change", take)
    finger.tap("Ann", page.locator("dialog"))
    expect(take.locator("small")).to_have_text("Ann")
    page.keyboard.press("ArrowRight")
    finger.tap("Missed take")
    finger.tap("Bo", page.locator("dialog"))
    expect(take.locator("small")).to_have_text(["Ann", "Bo"])
    fits(page)


def test_keys_answer_no_question_that_a_new_card_hides(stage, video, page, monkeypatch):
    def eyes(faces, _):
        label = show(faces, "egg")
        return ScriptedEyes([Card(1, label, "Ann", 1, 0.4)])

    monkeypatch.setattr(referees, "_make_watcher", eyes)
    stage.open().do("review", files=[str(video)])
    stage.start("new")
    assert judged(stage)["asking"]["kind"] == "flipper"
    page.goto(stage.serve())
    expect(page.locator("canvas.film")).to_have_attribute("data-t", "1.6")
    page.keyboard.press("2")
    Finger(page).tap("Food", page.get_by_label("A new card"))
    expect(page.get_by_label("A question")).to_contain_text("Who flipped this card?")


def test_a_gap_just_before_a_card_never_shows_that_card_landing(stage, video, page, sees):
    sees("Ann:egg +0.5 ...~0.6 +0.001 Bo:jam +3 ...~0.6 +0.001 Ann:ham")
    begin(stage, video)
    judged(stage)
    shown = []
    page.on("response", lambda response: shown.extend(map(float, filter(None, [response.headers.get("x-time")]))))
    page.goto(stage.serve())
    expect(page.get_by_label("A question")).to_contain_text("Questions left: 1")
    expect(page.locator("canvas.film")).to_have_attribute("data-t", "4.1")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    assert max(shown) == 4.1


def test_the_answer_about_a_gap_uses_up_one_question(stage, video, page, sees):
    sees("Ann:egg +2 ...~0.6 Ann:jam~0.9 Bo:ham~0.9")
    begin(stage, video)
    judged(stage)
    page.goto(stage.serve())
    question = page.get_by_label("A question")
    expect(question).to_contain_text("Questions left: 3")
    Finger(page).tap("Tuna", question)
    expect(question).to_contain_text("Which card is this?Questions left: 2")


def test_looking_at_a_kept_review_does_not_make_it_the_videos(stage, video, page):
    begin(stage, video)
    log = Path(judged(stage)["log"])
    stage.correct("fix_card", target=2, card="egg")
    stage.do("start_again")
    stage.do("start", deck="printed")
    judged(stage)
    stage.do("close_film")
    page.goto(stage.serve())
    finger, question = Finger(page), page.get_by_label("A question")
    finger.tap("Review a filmed game")
    finger.tap(re.compile(r"kept-1"))
    expect(question).to_contain_text("Who was first?")
    for name in ("Close", "Close it"):
        finger.tap(name, page.locator("footer, dialog"))
    finger.tap("Review a filmed game")
    log.with_suffix(".kept-1.jsonl").touch()
    page.locator("input[type=file]").set_input_files(video)
    expect(question).to_contain_text("Which card is this?")
    assert review(stage)["log"] == str(log)


@pytest.mark.parametrize("names", [("game", "game 2", "game 10"), ("GX010123", "GX020123", "GX010124")])
def test_files_are_joined_in_the_order_of_filming_which_can_be_changed(stage, video, page, tmp_path, names):
    files = [write_video(tmp_path / f"{name}.mp4", 1 + index) for index, name in enumerate(names)]
    page.goto(stage.open().serve())
    Finger(page).tap("Review a filmed game")
    page.locator("input[type=file]").set_input_files(files[::-1])
    listed = page.locator(".panel .names .name")
    expect(listed).to_have_text([file.name for file in files])
    Finger(page).tap(f"Move {files[1].name} earlier")
    expect(listed).to_have_text([files[index].name for index in (1, 0, 2)])
