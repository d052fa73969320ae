from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.base.errors import InputError
from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import Deck, load_deck
from referee.cards.find.outline import filled, overlap
from referee.cards.read.cutout import Cutout
from referee.training.common import paint
from referee.training.finder.stills import new_deck


@pytest.fixture
def faces(builtin):
    return Faces(builtin)


@pytest.fixture(scope="module")
def munchers():
    """One artwork, with three small corner digits."""
    deck = new_deck(np.random.default_rng(3), 1, "bread")
    return {label: card for label, card in deck.items() if label.startswith("muncher")}


def show(faces, image, outline):
    return faces.remember(image, faces.read(image, outline))


def taught(on_table, cards):
    faces = Faces()
    for label, card in cards.items():
        faces.rename(show(faces, *on_table(card)), label)
    return faces


def test_every_face_is_named_on_a_pile(faces, art, on_table):
    for turn, (label, card) in enumerate(art.items()):
        image, outline = on_table(art["jam"], art["egg"], card, degrees=47 * turn, width_px=70, spread_px=15)
        assert faces.read(image, outline).label == label
        searched = faces.search(image, (195, 170), 70)
        assert searched.label == label
        assert overlap(searched.outline, outline) > 0.9


@pytest.mark.parametrize("degrees", [0, 0.5, 44.5, 45, 89.5, 90, 135, 179.5, 180, 270, 359.5])
def test_the_label_and_angle_hold_at_every_turn(faces, art, on_table, degrees):
    reading = faces.read(*on_table(art["cheese"], degrees=degrees))
    assert reading.label == "cheese"
    assert np.cos(reading.angle - np.radians(degrees)) > 0.998


@pytest.mark.parametrize("light", [(0.2, 0.2, 0.2), (0.5, 0.8, 1.1), (1.15, 0.9, 0.7)], ids=["dim", "warm", "cold"])
def test_other_light_changes_no_label(faces, art, on_table, light):
    for label in ("tomato", "jam", "lettuce", "muncher-2"):
        image, outline = on_table(art[label], width_px=80)
        shade = np.linspace(0.6, 1, len(image))[:, None, None]
        assert faces.read(np.clip(image * shade * light, 0, 255).astype(np.uint8), outline).label == label


def test_a_corner_digit_tells_faces_apart(munchers, on_table):
    faces = taught(on_table, munchers)
    for label, card in munchers.items():
        assert faces.read(*on_table(card, degrees=200, width_px=70)).label == label


def test_a_covered_digit_is_not_guessed(munchers, on_table):
    faces = taught(on_table, munchers)
    (image, outline), (other, _) = (on_table(munchers[label]) for label in ("muncher-2", "muncher-1"))
    hidden = cv2.dilate((cv2.absdiff(image, other).max(2) > 30).view(np.uint8), np.ones((15, 15))) > 0
    image[hidden] = (110, 140, 200)
    reading = faces.read(image, outline, hidden)
    assert (reading.label, reading.novel) == ("unknown", False)


def test_a_muncher_that_the_deck_lacks_is_not_taken_for_its_twin(munchers, on_table):
    faces = taught(on_table, {"muncher-2": munchers["muncher-2"]})
    reading = faces.read(*on_table(munchers["muncher-3"], degrees=100))
    assert (reading.label, reading.novel) == ("unknown", True)


@pytest.mark.parametrize("depth", [0.1, 0.12])
def test_a_digit_at_the_cards_edge_keeps_learnt_faces_apart(art, on_table, depth):
    def muncher(digit):
        card = art["onion"].copy()
        inside = card[..., 3] > 127
        width_px, face = inside.sum() ** 0.5, card[..., :3].copy()
        centre = (inside[120].argmax() + depth * width_px, 120)
        paint.write(face, digit, centre, 0.19 * width_px, (30, 30, 30), 2)
        return np.dstack([face, card[..., 3]])

    faces = Faces()
    labels = [show(faces, *on_table(muncher(n), degrees=67 * turn, width_px=95)) for turn, n in enumerate("123123")]
    assert labels == ["face-1", "face-2", "face-3"] * 2


def test_a_fingertip_that_the_arm_mask_missed_starts_no_group(art, on_table):
    faces = Faces()
    show(faces, *on_table(art["tomato"], width_px=95))
    for point in range(8):
        image, outline = on_table(art["tomato"], degrees=100, width_px=95)
        cv2.circle(image, outline[point * len(outline) // 8].astype(int), 12, (110, 140, 200), -1, cv2.LINE_AA)
        assert faces.read(image, outline).label == "face-1"


def test_colour_alone_tells_faces_apart(art, on_table):
    cards = {"red": art["tomato"], "green": art["tomato"].copy()}
    red = cards["green"][..., 2] > 2.0 * cards["green"][..., 1]
    cards["green"][red] = cards["green"][red][:, [0, 2, 1, 3]]
    faces = taught(on_table, cards)
    assert [faces.read(*on_table(card, degrees=130, width_px=70)).label for card in cards.values()] == ["red", "green"]


def test_a_card_is_read_under_fingers_but_not_learnt(faces, art, on_table):
    image, outline = on_table(art["tuna"])
    hidden = filled(np.array([(0, 215), (360, 215), (360, 360), (0, 360)]), 360, 360)
    image[hidden] = (90, 120, 180)
    reading = faces.read(image, outline, hidden)
    assert reading.label == "tuna"
    assert 0.55 < reading.visible < 0.8
    assert not Faces().read(image, outline, hidden).novel


@pytest.mark.parametrize("reach_px", [25, 45, 70])
def test_glare_gives_no_wrong_label(faces, art, on_table, reach_px):
    y, x = np.mgrid[:360, :360]
    glare = 400 * np.exp(-((x - 170) ** 2 + (y - 170) ** 2) / reach_px**2)[..., None]
    for label in ("muncher-1", "muncher-3", "egg", "pickle"):
        image, outline = on_table(art[label])
        assert faces.read(np.minimum(image + glare, 255).astype(np.uint8), outline).label in (label, "unknown")


def test_a_face_that_the_deck_lacks_is_unknown(builtin, art, on_table):
    for label in art:
        faces = Faces(Deck(builtin.folder, tuple(photo for photo in builtin.photos if photo.label != label)))
        assert faces.read(*on_table(art[label], width_px=80)).label == "unknown"


def test_a_face_adapts_to_this_table(faces, art, on_table):
    def seen(degrees):
        image, outline = on_table(art["onion"], degrees=degrees, width_px=70)
        return cv2.convertScaleAbs(image, alpha=1.7), outline  # a camera that burns out pale colours

    before = faces.read(*seen(200)).score
    assert show(faces, *seen(40)) == "onion"
    assert faces.read(*seen(200)).score > before + 0.01


def test_a_photo_that_was_cut_badly_is_cut_again_from_the_table(builtin, art, on_table):
    image, outline = on_table(art["jam"], art["egg"], art["bacon"], art["thief"], width_px=110, spread_px=30)
    too_wide = Cutout.of(image, (outline - outline.mean(0)) * (1.55, 1.15) + outline.mean(0) + (10, 0))
    photos = [replace(photo, cutout=too_wide) if photo.label == "thief" else photo for photo in builtin.photos]
    faces = Faces(replace(builtin, photos=tuple(photos)))
    assert faces.read(*on_table(art["thief"])).novel
    assert show(faces, *on_table(art["thief"])) == "thief"
    assert faces.read(*on_table(art["thief"], degrees=100)).label == "thief"


def test_with_no_deck_faces_are_grouped(art, munchers, on_table):
    faces, cards = Faces(taken=["face-1"]), [art["egg"], art["jam"], *munchers.values()]
    labels = [show(faces, *on_table(card, degrees=67 * n, width_px=85)) for n, card in enumerate(cards * 2)]
    assert labels == ["face-2", "face-3", "face-4", "face-5", "face-6"] * 2
    assert faces.sightings("face-2") == 2


def test_a_second_group_of_one_face_gives_way_to_the_first(art, on_table):
    faces = Faces()
    for degrees in (10, 100):
        show(faces, *on_table(art["egg"], degrees=degrees))
    assert faces.split("face-1") == "face-2"
    assert faces.read(*on_table(art["egg"], degrees=100)).label == "face-1"


def test_same_compares_two_cards(art, on_table):
    egg = on_table(art["egg"], width_px=80)
    assert Faces().same(*egg, *on_table(art["egg"], degrees=160, width_px=90))
    assert not Faces().same(*egg, *on_table(art["onion"], width_px=80))


def test_bread_is_cut_out_upright(art, on_table):
    upright = Cutout.of(*on_table(art["thief"], degrees=0)).image[100:200, 100:200]
    for degrees in (70, 160, 250):
        turned = Cutout.of(*on_table(art["thief"], degrees=degrees)).image[100:200, 100:200]
        assert cv2.absdiff(upright, turned).mean() < 12


def test_no_outline_breaks_reading_or_learning(builtin, art, on_table):
    image, _ = on_table(art["egg"])

    @settings(max_examples=80)
    @given(st.lists(st.tuples(st.integers(-60, 420), st.integers(-60, 420)), max_size=6))
    def check(corners):
        faces, outline = Faces(Deck(builtin.folder, builtin.photos[:1])), np.array(corners, np.float32).reshape(-1, 2)
        for _ in range(2):
            assert show(faces, image, outline) in (*faces.labels, "unknown")

    check()


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_a_saved_deck_follows_renames_merges_and_splits(art, on_table, tmp_path):
    faces = taught(on_table, {"Thief": art["thief"], "Muncher 2": art["muncher-2"], "Käse": art["cheese"]})
    faces.save(tmp_path)
    assert files(tmp_path) == ["Käse.png", "muncher-2.png", "thief.png"]
    assert Faces(load_deck(tmp_path)).read(*on_table(art["cheese"], degrees=250, width_px=70)).label == "Käse"
    faces.rename("Käse", "THIEF")
    faces.forget("muncher-2")
    faces.save(tmp_path)
    assert files(tmp_path) == ["thief.png", "thief/2.png"]
    label = faces.split("thief")
    faces.save(tmp_path)
    assert files(tmp_path) == [f"{label}.png", "thief.png"]


def test_saving_under_other_names_can_be_undone(art, on_table, tmp_path):
    faces = Faces()
    show(faces, *on_table(art["thief"]))
    faces.save(tmp_path, {"face-1": "thief"})
    assert (files(tmp_path), faces.labels) == (["thief.png"], ("face-1",))
    faces.save(tmp_path)
    assert files(tmp_path) == ["face-1.png"]


def test_the_familys_own_photo_is_never_deleted(photo_deck):
    folder = photo_deck({"egg.png": "egg", "jam.png": "jam"})
    faces = Faces(load_deck(folder))
    faces.forget("egg")
    faces.save(folder)
    assert files(folder) == [".removed/egg.png", "jam.png"]
    assert load_deck(folder).labels == ("jam",)


@pytest.mark.parametrize("name", ["", " ", "../up", "a/b", "a\\b", "what?", ".hidden", "NUL", "unknown", "x" * 61])
def test_a_name_that_cannot_be_a_file_is_refused(faces, name, tmp_path):
    with pytest.raises(InputError, match="name"):
        faces.rename("egg", name)
    with pytest.raises(InputError, match="name"):
        faces.save(tmp_path, {"egg": name})
    assert "egg" in faces.labels
    assert files(tmp_path) == []
