"""The deck learns from answers, on a rendered game with real models."""

import shutil
from contextlib import closing

import pytest

from referee.base.paths import BUILTIN_DECK, home_dir
from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import load_deck
from referee.cards.deck.learnt import MOST_A_FACE, is_learnt, learn, learnt_photos
from referee.cards.find.outline import moved
from referee.cards.read.cutout import TO_PIXELS
from referee.review.deck_photos import DeckPhotos
from referee.rules.observations import FixCard
from tests.datasets import SHORT
from tests.game.fakes import write_log
from tests.review.test_outputs import CARDS, TRUTH


@pytest.mark.parametrize("own", [False, True])
def test_a_card_that_was_named_is_another_photo_until_that_is_undone(tmp_path, own):
    deck = shutil.copytree(BUILTIN_DECK, (home_dir() / "decks" if own else tmp_path) / "Deck 1")
    files, card = sorted(deck.rglob("*")), CARDS[1]
    log = write_log(tmp_path / "a.jsonl", TRUTH[0] | {"video": str(SHORT / "game.mp4")}, *CARDS)
    answers = [FixCard(30, card["t"], card["card"])]
    with closing(DeckPhotos(log, deck, [])) as deck_photos:
        deck_photos.follow(answers)
    (photo,) = (photo for photo in load_deck(deck).photos if is_learnt(photo.path))
    read = Faces(load_deck(BUILTIN_DECK)).read(photo.cutout.image, moved(photo.cutout.outline, TO_PIXELS))
    assert (photo.label, read.label, sorted(deck.rglob("*")) != files) == (card["card"], card["card"], own)
    with closing(DeckPhotos(log, deck, answers)) as deck_photos:
        deck_photos.follow([])
    assert (learnt_photos(deck), sorted(deck.rglob("*"))) == ([], files)


def test_learnt_photos_are_few_and_a_bad_one_stops_no_game():
    photo = load_deck(BUILTIN_DECK).photos[0]
    for number in range(MOST_A_FACE + 2):
        learn(BUILTIN_DECK, photo.label, str(number), photo.cutout)
    learnt_photos(BUILTIN_DECK)[0][1].write_bytes(b"damaged")
    assert sum(is_learnt(each.path) for each in load_deck(BUILTIN_DECK).photos) == MOST_A_FACE - 1
