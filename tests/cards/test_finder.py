import numpy as np
import pytest

from referee.base.errors import InputError, SetupError
from referee.base.paths import MODELS
from referee.cards.find.finder import CardFinder
from referee.cards.find.outline import overlap
from referee.training.common.art import random_deck
from referee.training.common.paint import pattern
from referee.training.common.tables import random_table
from referee.training.finder.score import score

GINGHAM = pattern(np.random.default_rng(1), 360, 360, 36, (235, 235, 235), (50, 40, 190))


@pytest.mark.parametrize("shape", ["bread", "rectangle", "round"])
@pytest.mark.parametrize("table", [(60, 110, 40), GINGHAM], ids=["plain", "gingham"])
def test_a_lone_card_of_any_outline_is_found_with_its_size(finder, on_table, shape, table):
    card = random_deck(np.random.default_rng(5), 1, shape)[0][0]
    image, outline = on_table(card, width_px=120, table=table)
    found = finder.find(image)[0]
    assert overlap(found.outline, outline) > 0.85
    assert found.width_px == pytest.approx(120, rel=0.08)


@pytest.mark.parametrize("count", [2, 6, 25])
def test_only_the_top_of_a_pile_is_found(finder, art, on_table, count):
    cards = [*art.values()] * 2
    image, outline = on_table(*cards[:count], width_px=90, spread_px=14)
    sure = [card for card in finder.find(image, 90) if card.score > 0.5]
    assert [overlap(card.outline, outline) > 0.85 for card in sure] == [True]


@pytest.mark.parametrize("dimming", [1, 5])
def test_the_card_is_found_and_not_the_picture_on_it(finder, art, on_table, dimming):
    for label, card in art.items():
        image, outline = on_table(card, width_px=90)
        assert overlap(finder.find(image // dimming, 90)[0].outline, outline) > 0.75, label


def test_bare_tables_seldom_show_a_card(finder):
    rng = np.random.default_rng(2)
    finds = [finder.find(random_table(rng, 240), 70) for _ in range(30)]
    assert sum(any(card.score > 0.5 for card in cards) for cards in finds) <= 1


@pytest.mark.parametrize("size", [(0, 0), (1, 1), (2, 900), (40, 40)])
@pytest.mark.parametrize("width_px", [None, 0.01, 1e6])
def test_odd_sizes_find_nothing(finder, size, width_px):
    assert finder.find(np.zeros((*size, 3), np.uint8), width_px) == []


def test_a_missing_model_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("referee.cards.find.finder.FINDER_MODEL", MODELS / "gone.onnx")
    with pytest.raises(SetupError, match=r"gone\.onnx.*Install"):
        CardFinder()
    monkeypatch.setattr("referee.cards.find.finder.FINDER_MODEL", tmp_path / "gone.onnx")
    with pytest.raises(InputError, match=r"gone\.onnx.*REFEREE_FINDER"):
        CardFinder()


def test_new_decks_on_new_tables_are_read(finder):
    rows = score(seed=2000, decks=3, finder=finder).rows
    assert rows["clear: label from both"]["right"] >= 27
    assert (
        rows["clear: label from both"]["wrong"] == rows["under fingers: label from the finder's outline"]["wrong"] == 0
    )
