"""The report, the lettering and the printed deck in Ukrainian."""

import re
from datetime import date

import numpy as np
import pytest
from PIL import ImageDraw

from referee.base.language import use_language
from referee.base.paths import BUILTIN_DECK
from referee.cards.deck import printing
from referee.game.recap import recaps
from referee.log.file import GameLog
from referee.rules.observations import Slap
from referee.show import call_sounds, lettering
from referee.show.highlights import write_highlights
from referee.show.overlay import Overlay
from referee.show.report import report
from referee.video.frame import Frame
from referee.vision.view import View
from referee.web.family_deck import FamilyDeck
from tests.game.fakes import photo_finish
from tests.rules.script import play, table

SETUP = table(stacks={"Ann": 1})
NAMES = {"Ann", "Bo", "Cy"}


def english(text):
    return set(re.findall("[A-Za-z]{2,}", text)) - NAMES


@pytest.fixture
def game():
    use_language("uk")
    return play("Ann:thief Bo,Cy! Bo:muncher-1 Cy:egg Bo:jam Cy!", SETUP)


@pytest.fixture
def drawn(monkeypatch):
    """Every text that is put on a picture."""
    texts, draw = [], ImageDraw.ImageDraw.text
    monkeypatch.setattr(ImageDraw.ImageDraw, "text", lambda *a, **k: texts.append(a[2]) or draw(*a, **k))
    lettering._tag.cache_clear()
    return texts


def test_the_report(game):
    log = GameLog(SETUP, game.observations)
    page = report(log, recaps(log), date(2024, 3, 9), lambda t: photo_finish(Slap(t, "Bo")).stills).decode()
    assert '<html lang="uk">' in page and "9 березня 2024" in page
    assert english(re.sub("(?s)<style>.*</style>|<.*?>|&.*?;", " ", page)) == set()


def test_the_lettering(game, drawn, tmp_path, monkeypatch):
    overlay, games = Overlay(), recaps(GameLog(SETUP, game.observations))
    overlay.tell(game.calls)
    overlay.draw(Frame(6, np.zeros((360, 640, 3), np.uint8)), View(), game.state)
    monkeypatch.setattr(call_sounds, "_piper_speech", lambda: None)
    stills = photo_finish(Slap(2, "Bo"), 2).stills
    write_highlights(tmp_path / "a.mp4", games, date(2024, 3, 9), lambda _: stills, pytest.fail)
    assert {"Ann: поза грою", "Промах! Cy віддає карту.", "Cy +50 мс"} <= set(drawn)
    assert english(" ".join(drawn)) == set()


def test_the_printed_deck_is_relettered_and_still_needs_no_teaching(run, drawn, tmp_path):
    use_language("uk")
    next(printing._pages(printing.PAPERS_MM["a4"], backs=True))
    assert {"СИР", "ЗЛОДІЙ", "НЕНАЖЕРА", "ОБІД"} <= set(drawn)
    assert english(" ".join(drawn)) == set()
    labels = sorted(path.stem for path in BUILTIN_DECK.glob("*.webp"))
    for label in labels:
        card, photo = printing._card(label), printing.Image.new("RGB", (1100, 1100), "#335577")
        photo.paste(card, (160, 120), card)
        photo.resize((400, 400)).save(tmp_path / f"{label}.png")
    done = run("identify", *(f"{label}.png" for label in labels), "--deck", BUILTIN_DECK)
    assert [line.split("\t")[1] for line in done.out.splitlines()] == labels


def test_the_page_pictures_the_printed_deck_as_it_is_lettered(drawn):
    english_picture = FamilyDeck(BUILTIN_DECK).gallery.entry("thief")["picture"]
    use_language("uk")
    assert FamilyDeck(BUILTIN_DECK).gallery.entry("thief")["picture"] != english_picture
    assert "ЗЛОДІЙ" in drawn
