"""All the cards in one photo."""

import cv2
import numpy as np
import pytest

from referee.base.paths import BUILTIN_DECK
from referee.cards.deck.faces import Faces
from referee.cards.deck.from_photo import learn_spread
from referee.cards.find.outline import moved, overlap
from referee.cards.find.spread import find_spread
from referee.training.finder.stills import new_deck
from tests.cards.spread import checked_cloth, printed, sleeved, spread

LABELS = sorted(path.stem for path in BUILTIN_DECK.glob("*.webp"))


def ours(count):
    return [printed(LABELS[number % len(LABELS)]) for number in range(count)]


def overlaps(found, outlines):
    return [overlap(one, moved(true, found.from_photo)) for one, true in zip(found.outlines, outlines, strict=True)]


@pytest.mark.parametrize(
    ("count", "columns", "layout"),
    [
        (1, 1, {}),
        (6, 3, {"gap": 0.8}),
        (55, 9, {"gap": 0}),
        (22, 6, {"gap": 0.06, "slant_degrees": 35, "shade": 0.5}),
        (22, 6, {"gap": 0.1, "table": checked_cloth}),
    ],
    ids=["alone", "scattered", "touching", "slanted in uneven light", "on a checked cloth"],
)
def test_every_card_is_found_once_in_reading_order(finder, count, columns, layout):
    image, outlines = spread(ours(count), columns, **layout)
    found = find_spread(image, finder)
    assert min(overlaps(found, outlines)) > 0.8
    assert not found.seems_short


@pytest.mark.parametrize("outline", ["bread", "rectangle", "round"])
def test_copies_are_grouped_and_munchers_that_differ_by_a_digit_are_not(finder, outline):
    deck = list(new_deck(np.random.default_rng(3), 4, outline).values())
    image, _ = spread(deck * 3, 6, gap=0.03, width_px=150, slant_degrees=20, shade=0.3)
    findings = learn_spread(find_spread(image, finder), faces := Faces(), "all.jpg")
    assert [faces.sightings(label) for label in faces.labels] == [3] * 7
    assert findings.count.startswith("I found 21 cards in all.jpg. Different faces: 7.")


def test_cards_are_taken_out_of_their_sleeves(finder):
    image, sleeves = spread([sleeved(card, (170, 60, 30)) for card in ours(8)], 4, gap=0.1, width_px=140)
    assert all(0.55 < shared < 0.75 for shared in overlaps(find_spread(image, finder), sleeves))


@pytest.mark.parametrize("fault", ["torn", "cut off"])
def test_learn_says_how_many_it_found_and_what_would_help(run, tmp_path, fault):
    image, outlines = spread(ours(12), 4, gap=0.08)
    if fault == "torn":
        cv2.fillPoly(image, [outlines[5].astype(np.int32)], (70, 100, 130))
        x, y = outlines[5].mean(0).astype(int)
        image[y - 25 : y + 25, x - 30 : x + 30] = printed("jam")[200:250, 150:210, :3]
    else:
        image = image[:, : int(outlines[3].mean(0)[0])]
    cv2.imwrite(str(tmp_path / "all.jpg"), image)
    done = run("deck", "learn", "all.jpg", "deck")
    assert (done.code, f"I found {11 if fault == 'torn' else 9} cards in all.jpg" in done.out) == (0, True)
    assert "I seem to have missed some cards. Leave a finger's width" in done.err


def test_a_mat_with_cards_on_it_is_not_one_card(finder):
    mat = spread(ours(12), 4, gap=0.4)[0]
    image = cv2.copyMakeBorder(mat, 90, 90, 90, 90, cv2.BORDER_CONSTANT, value=(200, 200, 190))
    assert len(find_spread(image, finder).outlines) == 12


@pytest.mark.parametrize("table", ["grain", "checks"])
def test_a_bare_table_has_none(finder, table):
    grain = cv2.blur(np.random.default_rng(0).integers(90, 140, (600, 800, 3), np.uint8), (9, 3))
    assert find_spread(grain if table == "grain" else checked_cloth(600, 800, 70), finder).outlines == []
