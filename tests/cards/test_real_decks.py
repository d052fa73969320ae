"""Decks as people really make them: copies, a camera's own names, and all the cards in one photo."""

import os
import shutil

import cv2
import pytest

from referee.base.paths import BUILTIN_DECK, cache_dir
from referee.cards.deck import cache
from referee.cards.deck.files import deck_files
from referee.cards.deck.folder import load_deck
from referee.rules.labels import unmarked_faces
from tests.cards.spread import printed, spread
from tests.game.fakes import write_video
from tests.rules.script import TWO

SPECIAL = ["thief", "muncher-1", "muncher-2", "muncher-3"]


def labels(folder, *names):
    for name in names:
        (folder / f"{name}.jpg").touch()
    return sorted(label for label, _ in deck_files(folder))


@pytest.mark.parametrize(
    "copy",
    [
        "{} (1)",
        "{}(2)",
        "{} - Copy",
        "{} - Copy (2)",
        "{} - Copy - Copy",
        "{} copy",
        "{} copy 2",
        "{} (another copy)",
        "Copy of {}",
    ],
)
def test_a_copy_is_one_more_photo_of_its_face(tmp_path, copy):
    names = ["pickle", copy.format("pickle"), copy.format("Muncher 2"), copy.format("Thief")]
    assert labels(tmp_path, *names) == ["muncher-2", "pickle", "pickle", "thief"]


def test_numbers_that_tell_faces_apart_are_kept(tmp_path):
    names = [*(f"card ({number})" for number in range(1, 9)), "Muncher (1)", "Muncher (2)"]
    assert labels(tmp_path, *names) == sorted(names)


@pytest.mark.parametrize(
    ("deck", "unmarked"),
    [
        (["IMG_0412", "IMG_0413", "back"], ("IMG_0412", "IMG_0413")),
        (["egg", "raccoon", "muncher-1", "food-1"], ("egg", "raccoon")),
        (["egg", "thief", "IMG_0413"], ("IMG_0413",)),
        (["egg", "IMG_0413", "Thief 2", *SPECIAL], ("Thief 2",)),
        (["egg", "thief"], ()),
    ],
)
def test_which_faces_might_be_a_thief_or_a_muncher(deck, unmarked):
    assert unmarked_faces(deck) == unmarked


def test_nobody_is_fined_on_a_deck_with_a_cameras_names(run, sees, tmp_path):
    (tmp_path / "deck").mkdir()
    for number, name in enumerate(["egg", "thief"], 412):
        shutil.copy(BUILTIN_DECK / f"{name}.webp", tmp_path / f"deck/IMG_0{number}.webp")
    sees("Ann:IMG_0412 Bo:IMG_0412 Ann! Ann:IMG_0412 Bo:IMG_0413 Ann!")
    done = run("replay", write_video(tmp_path / "game.mp4", 7), "--deck", "deck", "--players", TWO, "--events", "log")
    assert (done.code, "Double Decker! Ann" in done.out, "Slip" in done.out) == (0, True, False)
    assert done.err.count("warning") == done.err.count("No Thief or Muncher is marked") == 1
    assert run("replay", "log").out == done.out


def test_one_photo_of_all_the_cards_is_split_into_faces(run, tmp_path):
    names = ["egg", "jam", "egg", "thief", "muncher-2", "muncher-3"]
    (tmp_path / "photos").mkdir()
    cv2.imwrite(str(tmp_path / "photos/all.jpg"), spread([printed(name) for name in names], 3)[0])
    for deck in ("photos", "photos/all.jpg"):
        done = run("identify", "photos/all.jpg", "--deck", deck)
        assert (done.code, "referee deck learn" in done.err) == (2, True)
    assert run("deck", "learn", "photos/all.jpg", "photos").code == 2
    assert run("deck", "learn", "photos/all.jpg", "deck").code == 0
    done = run("identify", *sorted((tmp_path / "deck").iterdir()), "--deck", BUILTIN_DECK)
    assert [line.split("\t")[1] for line in done.out.splitlines()] == list(dict.fromkeys(names))


def test_the_cache_drops_the_cuts_that_were_used_longest_ago(tmp_path, monkeypatch):
    def load(name):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        shutil.copy(BUILTIN_DECK / f"{name}.webp", folder)
        load_deck(folder)
        return set((cache_dir() / "cutouts").iterdir())

    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "cache"))
    egg = load("egg")
    jam = load("jam") - egg
    for age, path in enumerate((*egg, *jam)):
        os.utime(path, (age, age))
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", sum(path.stat().st_size for path in egg) * 2.1)
    load("egg")
    kept = load("tuna")
    assert (len(kept), egg < kept, jam & kept) == (2 * len(egg), True, set())
