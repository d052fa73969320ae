"""`referee identify` and `referee deck`."""

from collections import Counter

import cv2
import numpy as np
import pytest

from referee.base.paths import BUILTIN_DECK
from referee.cards.deck.check import warnings_of
from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import load_deck
from referee.training.finder.stills import new_deck

CLIPS = BUILTIN_DECK.parent / "clips"


def test_identify_prints_a_line_a_picture(run, art, on_table, photo_deck):
    stack, pile = on_table(art["back"], width_px=110)[0], on_table(art["tuna"], width_px=100)[0]
    pictures = {
        "pile.png": on_table(art["egg"], art["jam"], art["muncher-2"], width_px=110, spread_px=25)[0],
        "stranger on a known card.png": on_table(art["egg"], new_deck(np.random.default_rng(0), 1)["food-1"])[0],
        "table.png": np.full((300, 400, 3), 90, np.uint8),
        "beside a stack.png": np.hstack([stack, stack, pile]),
        "stack.png": stack,
    }
    paths = [photo_deck(pictures) / name for name in pictures]
    labels = ["muncher-2", "unknown", "unknown", "tuna", "back"]
    expected = "".join(f"{path}\t{label}\n" for path, label in zip(paths, labels, strict=True))
    assert run("identify", *paths, "--deck", BUILTIN_DECK) == (0, expected, "")


def test_identify_goes_on_past_a_bad_file(run, photo_deck):
    folder = photo_deck({"photo.png": "egg"})
    code, out, errors = run("identify", folder / "gone.jpg", folder / "photo.png", "--deck", BUILTIN_DECK)
    assert (code, out) == (2, f"{folder / 'photo.png'}\tegg\n")
    assert "gone.jpg" in errors


def test_check_passes_the_built_in_deck_and_draws_it(run, tmp_path):
    code, out, _ = run("deck", "check", BUILTIN_DECK, "--sheet", tmp_path / "sheet.png")
    assert (code, out.splitlines()[-1]) == (0, "The deck is ready.")
    sheet = cv2.imread(str(tmp_path / "sheet.png"))
    blobs = cv2.connectedComponentsWithStats((sheet != sheet[0, 0]).any(2).view(np.uint8))[2][1:]
    assert (blobs[:, cv2.CC_STAT_AREA] > 10_000).sum() == len(list(BUILTIN_DECK.iterdir()))


def test_check_shows_the_usable_photos_and_fails_on_the_rest(run, photo_deck):
    folder = photo_deck({"[b]egg.png": "egg"})
    (folder / "jam.jpg").write_text("")
    code, out, errors = run("deck", "check", folder)
    assert code == 2
    assert all(words in out for words in ("1. [b]egg.png", "Contact sheet:", "There is no Thief", "muncher-3"))
    assert "jam.jpg is not a photo" in errors


@pytest.mark.parametrize(("sheet", "cause"), [("sheet.png", "inside the deck"), ("../sheet.txt", ".png")])
def test_the_sheet_cannot_become_a_card(run, photo_deck, sheet, cause):
    folder = photo_deck({"egg.png": "egg"})
    code, _, errors = run("deck", "check", folder, "--sheet", folder / sheet)
    assert (code, cause in errors, (folder / sheet).exists()) == (2, True, False)


def test_bad_photos_look_alikes_and_misnamed_cards_are_warned_of(photo_deck, art, on_table):
    y, x = np.mgrid[:360, :360]
    glare = 400 * np.exp(-((x - 180) ** 2 + (y - 190) ** 2) / 35**2)[..., None]
    dotted = art["tuna"].copy()
    cv2.circle(dotted, (dotted.shape[1] // 2, 40), 9, (20, 20, 20, 255), -1)
    photos = {
        "bacon.png": cv2.GaussianBlur(on_table(art["bacon"])[0], (0, 0), 3.5),
        "egg.png": on_table(art["egg"])[0] // 4,
        "tomato.png": np.minimum(on_table(art["tomato"])[0] + glare, 255).astype(np.uint8),
        "onion.png": on_table(art["onion"], width_px=60)[0],
        "strip.png": on_table(art["banana"][:110])[0],
        "cheddar.png": on_table(art["cheese"], degrees=140)[0],
        "cheese.png": "cheese",
        "tuna.png": "tuna",
        "whale.png": on_table(dotted)[0],
        "Theif.png": "thief",
        "muncher.png": "muncher-1",
        "muncher-2.png": "muncher-2",
        "face-4.png": "pickle",
    }
    expected = [
        "bacon.png is blurred",
        "egg.png is too dark",
        "onion.png shows the card only",
        "strip.png was cut out in another shape",
        "tomato.png has glare",
        "cheddar.png and cheese.png look the same",
        "tuna.png and whale.png differ only in a detail",
        "Not named yet: face-4.",
        "'muncher' counts as a food",
        "'Theif' counts as a food",
        "There is no Thief",
        "No photo is named muncher-1 or muncher-3",
    ]
    warnings = warnings_of(load_deck(photo_deck(photos)))
    assert len(warnings) == len(expected), "\n".join(warnings)
    assert [warning[: len(start)] for warning, start in zip(warnings, expected, strict=True)] == expected


def test_learn_adds_each_dealt_face_once(run, builtin, art, on_table, photo_deck):
    folder = photo_deck({"thief.png": "thief"})
    code, out, _ = run("deck", "learn", CLIPS / "dealing.mp4", folder)
    dealt = set((CLIPS / "dealing.txt").read_text().split())
    assert (code, f"New faces in {folder}: {len(dealt) - 1}" in out, "muncher-1.png" in out) == (0, True, True)
    faces = Faces(load_deck(folder))
    labels = {label: faces.read(*on_table(art[label], width_px=80)).label for label in dealt}
    assert labels["thief"] == "thief"
    assert Counter(labels.values()) == Counter(faces.labels)


def test_learn_refuses_bad_input_and_makes_no_folder(run, tmp_path):
    (tmp_path / "file").touch()
    code, _, errors = run("deck", "learn", tmp_path / "gone.mp4", tmp_path / "deck")
    assert (code, "gone.mp4" in errors, (tmp_path / "deck").exists()) == (2, True, False)
    code, _, errors = run("deck", "learn", CLIPS / "dealing.mp4", tmp_path / "file" / "deck")
    assert (code, "Cannot save the deck" in errors) == (2, True)


def test_print_writes_a_pdf_or_says_why_not(run, tmp_path):
    assert run("deck", "print", tmp_path / "cards.pdf", "--paper", "Letter", "--no-backs")[0] == 0
    assert (tmp_path / "cards.pdf").read_bytes().startswith(b"%PDF")
    code, _, errors = run("deck", "print", tmp_path / "game.jsonl")
    assert (code, "must end in .pdf" in errors) == (2, True)
