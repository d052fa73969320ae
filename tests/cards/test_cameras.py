"""Cameras that mirror the picture, and night modes that take its colour away."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import load_deck
from referee.cards.read import coarse
from referee.cards.read.colour import greyed, has_colour
from referee.training.finder.stills import new_deck

NIGHT_MODES = {
    "grey": greyed,
    "green": lambda image: (greyed(image) * (0.2, 1, 0.3)).astype(np.uint8),
    "purple": lambda image: cv2.add(greyed(image), (45, -25, 30, 0)),
}


def mirrored(image, outline):
    return cv2.flip(image, 1), outline * np.float32([-1, 1]) + np.float32([image.shape[1] - 1, 0])


def at_night(image, outline, mode="green"):
    return NIGHT_MODES[mode](image), outline


def show(faces, image, outline):
    return faces.remember(image, faces.read(image, outline))


def with_photos(deck, change):
    return replace(deck, photos=tuple(replace(photo, cutout=change(photo)) for photo in deck.photos))


@pytest.fixture(scope="module")
def drawn():
    """Art with no symmetry, and Munchers that differ by a small digit."""
    return new_deck(np.random.default_rng(3), 4, "bread")


@pytest.fixture
def taught(drawn, on_table, photo_deck):
    return load_deck(photo_deck({f"{label}.png": on_table(card)[0] for label, card in drawn.items()}))


def test_any_face_is_named_as_the_first_card_of_a_mirrored_game(builtin, art, taught, drawn, on_table):
    for deck, cards in ((builtin, art), (taught, drawn)):
        faces = Faces(deck)
        for turn, (label, card) in enumerate(cards.items()):
            image, outline = mirrored(*on_table(card, degrees=47 * turn, width_px=80))
            faces.change_camera()
            assert faces.search(image, (190, 170), 80).label == label
            faces.change_camera()
            assert faces.read(image, outline).label == label


def test_some_of_a_decks_photos_may_be_mirrored(taught, drawn, on_table):
    odd = ("food-2", "food-3", "muncher-2")
    faces = Faces(with_photos(taught, lambda photo: photo.cutout.mirrored() if photo.label in odd else photo.cutout))
    assert [show(faces, *on_table(card, degrees=100, width_px=80)) for card in drawn.values()] == list(drawn)


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_once_a_card_has_shown_the_way_no_other_is_tried(builtin, art, on_table, monkeypatch, is_mirrored):
    def seen(label):
        card = on_table(art[label], width_px=80)
        return mirrored(*card) if is_mirrored else card

    faces, tried, near_centre = Faces(builtin), [], coarse.near_centre
    assert show(faces, *seen("tomato")) == "tomato"
    monkeypatch.setattr(coarse, "near_centre", lambda *given: tried.append(given[-1]) or near_centre(*given))
    assert faces.search(seen("tuna")[0], (180, 180), 80).label == "tuna"
    assert tried == [is_mirrored]


def test_a_camera_that_begins_to_mirror_starts_no_new_face(drawn, on_table):
    faces, cards = Faces(), [on_table(card, width_px=90) for card in drawn.values()]
    labels = [show(faces, *card) for card in cards]
    assert [show(faces, *mirrored(*card)) for card in cards] == labels == list(faces.labels)


@pytest.mark.parametrize("mode", NIGHT_MODES)
def test_every_face_is_named_without_colour(builtin, art, on_table, mode):
    faces = Faces(builtin)
    for turn, (label, card) in enumerate(art.items()):
        assert show(faces, *at_night(*on_table(art["jam"], card, degrees=47 * turn, width_px=80), mode)) == label


def test_without_colour_a_face_that_the_deck_lacks_is_no_other(builtin, art, on_table):
    for label, card in art.items():
        faces = Faces(replace(builtin, photos=tuple(photo for photo in builtin.photos if photo.label != label)))
        assert faces.read(*at_night(*on_table(card, width_px=80))).label == "unknown"


def test_faces_that_differ_by_hue_alone_are_not_guessed_at_night(art, on_table):
    red = art["tomato"]
    luma, *hues = cv2.split(cv2.cvtColor(red[..., :3], cv2.COLOR_BGR2YCrCb))
    cards = [red, np.dstack([cv2.cvtColor(cv2.merge([luma, *hues[::-1]]), cv2.COLOR_YCrCb2BGR), red[..., 3]])]
    faces = Faces()
    for card, label in zip(cards, ("red", "blue"), strict=True):
        faces.rename(show(faces, *on_table(card)), label)
    readings = [faces.read(*at_night(*on_table(card, degrees=130, width_px=80))) for card in cards]
    assert [(reading.label, reading.novel) for reading in readings] == [("unknown", False)] * 2


@pytest.mark.parametrize("nights", [(False, True, False), (True, False, True)], ids=["dusk", "dawn"])
def test_learnt_faces_outlast_a_change_of_mode(drawn, on_table, nights):
    faces = Faces()
    for turn, is_night in enumerate(nights):
        cards = [on_table(card, degrees=100 * turn, width_px=90) for card in drawn.values()]
        labels = [show(faces, *(at_night(*card) if is_night else card)) for card in cards]
        assert labels == [f"face-{number + 1}" for number in range(len(drawn))]


def test_a_deck_that_was_learnt_at_night_is_read_by_day(builtin, art, on_table):
    faces = Faces(with_photos(builtin, lambda photo: replace(photo.cutout, image=greyed(photo.cutout.image))))
    assert [faces.read(*on_table(card, width_px=80)).label for card in art.values()] == list(art)


def test_a_black_bar_beside_a_tinted_picture_is_no_colour(art, on_table):
    image, _ = at_night(*on_table(art["egg"], width_px=80), "purple")
    image[:, :111] = 0
    assert not has_colour(image, (180, 180), 80)


def test_a_hand_shows_that_a_black_and_white_card_is_seen_in_colour(art, on_table):
    image = greyed(on_table(art["thief"], width_px=80)[0])
    assert not has_colour(image, (180, 180), 80)
    cv2.circle(image, (180, 40), 35, (110, 140, 200), -1)
    assert has_colour(image, (180, 180), 80)


def test_a_dim_warm_lamp_is_no_night_mode(art, on_table):
    for card in art.values():
        image = (on_table(card, width_px=80, table=(90, 120, 160))[0] * (0.2, 0.3, 0.4)).astype(np.uint8)
        assert has_colour(image, (180, 180), 80)
