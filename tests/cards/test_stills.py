"""Photos as they are taken about a house: from all distances, among other things, in hard light."""

import cv2
import numpy as np
import pytest

from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import load_deck
from referee.cards.deck.identify import top_card
from referee.cards.find.edges import follows_edges, snapped
from referee.cards.find.outline import centre_and_width, filled, overlap
from referee.cards.find.photo import Photo
from referee.training.common.art import random_deck
from referee.training.common.paint import noise, to_image
from referee.training.common.tables import random_table
from referee.training.finder.stills import deck_photo, new_deck


def pips(*places):
    """A white card with black spots."""
    card = np.full((200, 140, 4), 250, np.uint8)
    for place in places:
        cv2.circle(card, place, 13, (8, 8, 8, 255), -1, cv2.LINE_AA)
    return card


PIPS = {"two": pips((40, 40), (100, 160)), "three": pips((70, 35), (70, 100), (70, 165))}
CARPET = to_image(noise(np.random.default_rng(0), 360, 360, 70, 70) * 18 + np.array((70, 90, 110)))


@pytest.mark.parametrize(("size", "shift_px"), [(0.9, 0), (1.1, 0), (1, 7)])
def test_a_rough_outline_is_pulled_onto_the_cards_edge(on_table, size, shift_px):
    image, outline = on_table(PIPS["two"], table=CARPET)
    rough = (outline - outline.mean(0)) * size + outline.mean(0) + shift_px
    assert overlap(rough, outline) < 0.87
    assert overlap(snapped(image, rough)[0], outline) > 0.96


def test_a_carpet_has_no_edge_to_follow(on_table):
    image, outline = on_table(PIPS["two"], table=CARPET)
    assert follows_edges(image, outline)
    assert not follows_edges(CARPET, outline)


def test_a_black_and_white_card_is_read_under_a_lamp_of_the_opposite_colour(on_table):
    def lit(label, light, degrees):
        image, outline = on_table(PIPS[label], degrees=degrees)
        return to_image(image * light), outline

    faces = Faces()
    for label in PIPS:
        warm = lit(label, (0.75, 0.9, 1), 10)
        faces.rename(faces.remember(warm[0], faces.read(*warm)), label)
    assert [faces.read(*lit(label, (1, 0.85, 0.7), 70)).label for label in PIPS] == list(PIPS)


def test_a_card_half_in_shadow_is_named(photo_deck, on_table, finder):
    faces = Faces(load_deck(photo_deck({f"{label}.png": on_table(card)[0] for label, card in PIPS.items()})))
    shade = filled(np.array([(0, 0), (360, 0), (360, 120), (0, 190)]), 360, 360)
    light = cv2.blur(np.where(shade[..., None], (0.55, 0.5, 0.45), 1), (7, 7))
    for label, card in PIPS.items():
        assert top_card(Photo(to_image(on_table(card, degrees=50)[0] * light)), faces, finder) == label


@pytest.mark.parametrize(("width_px", "label"), [(190, "egg"), (90, "unknown")], ids=["book", "card"])
def test_a_book_is_passed_over_but_a_card_that_the_deck_lacks_is_not(builtin, art, on_table, finder, width_px, label):
    stranger = random_deck(np.random.default_rng(5), 1, "bread")[0][0]
    stranger = cv2.resize(stranger, art["egg"].shape[1::-1])
    table = np.full((360, 180, 3), (60, 110, 40), np.uint8)
    egg = on_table(art["egg"], width_px=90)[0][:, 90:270]
    image = np.hstack([table, on_table(stranger, width_px=width_px)[0], egg])
    assert top_card(Photo(image), Faces(builtin), finder) == label


def test_a_deck_may_be_photographed_from_all_distances(photo_deck, art, on_table):
    widths_px = {"bacon": 75, "cheese": 200, "egg": 150, "jam": 110, "onion": 180, "tuna": 130}
    photos = {f"{label}.png": on_table(art[label], width_px=px, table=CARPET)[0] for label, px in widths_px.items()}
    deck = load_deck(photo_deck(photos))
    assert {photo.label: photo.width_px for photo in deck.photos} == pytest.approx(widths_px, rel=0.08)


@pytest.mark.parametrize("seed", [9, 29], ids=["playmat", "gingham"])
def test_a_photo_from_further_away_keeps_its_own_size_on_a_busy_table(photo_deck, seed):
    rng = np.random.default_rng([5, seed])
    faces, table = new_deck(rng, 5), random_table(rng, 400)
    photos = {label: deck_photo(rng, face, table) for label, face in faces.items()}
    deck = load_deck(photo_deck({f"{label}.png": photo.image for label, photo in photos.items()}))
    widths_px = {label: centre_and_width(photo.outline)[1] for label, photo in photos.items()}
    assert {photo.label: photo.width_px for photo in deck.photos} == pytest.approx(widths_px, rel=0.1)


class Blind:
    """A finder that overlooks every card."""

    def find(self, *_, **__):
        return []

    find_at_sides = find


def among_clutter(on_table, card):
    """Far from the middle, where colour alone does not look for a card."""
    rng = np.random.default_rng(2)
    image = cv2.resize(rng.integers(30, 220, (6, 6, 3), np.uint8), (420, 420), interpolation=cv2.INTER_NEAREST)
    image[:170, :170] = on_table(card, width_px=90, degrees=130, table=image[:170, :170])[0]
    return image


@pytest.mark.parametrize("shade", [1, 0.4])
def test_a_card_that_the_finder_overlooks_is_searched_for(photo_deck, on_table, shade):
    faces = Faces(load_deck(photo_deck({f"{label}.png": on_table(card)[0] for label, card in PIPS.items()})))
    image = among_clutter(on_table, PIPS["three"])
    image[:, :85] = image[:, :85] * shade
    assert top_card(Photo(image), faces, Blind()) == "three"


def test_a_search_does_not_name_a_face_that_the_deck_lacks(builtin, on_table):
    stranger = random_deck(np.random.default_rng(5), 1, "bread")[0][0]
    assert top_card(Photo(among_clutter(on_table, stranger)), Faces(builtin), Blind()) == "unknown"


@pytest.mark.parametrize("size", [(24, 24), (24, 1400)])
def test_a_tiny_or_narrow_picture_shows_no_card(builtin, finder, size):
    assert top_card(Photo(cv2.resize(CARPET, size)), Faces(builtin), finder) == "unknown"


def test_a_card_is_named_from_a_low_angle(builtin, art, on_table, finder):
    image = cv2.resize(on_table(art["tuna"], degrees=90, width_px=170)[0], (360, 212), interpolation=cv2.INTER_AREA)
    assert top_card(Photo(image), Faces(builtin), finder) == "tuna"
