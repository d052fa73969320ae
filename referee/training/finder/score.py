"""Scores the finder and the classifier on new decks and tables: `python -m referee.training score-cards`."""

import os
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from referee.base.arrays import Image
from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import Deck, inspect_deck
from referee.cards.deck.identify import top_card
from referee.cards.find.by_colour import card_on_any_table, card_on_plain_table
from referee.cards.find.finder import CardFinder, Found
from referee.cards.find.lone_card import candidates
from referee.cards.find.outline import centre_and_width, overlap
from referee.cards.find.photo import Photo
from referee.cards.read.reading import Reading
from referee.rules.labels import UNKNOWN
from referee.training.common.tables import random_table
from referee.training.finder.stills import Picture, busy_photo, deck_photo, new_deck, pile_picture

_FOODS = 7
_CARDS_BENEATH = (0, 1, 3, 7, 24)
_GOOD_OVERLAP = 0.8


class Tally:
    """Outcomes and CPU time, for each row of the table."""

    def __init__(self) -> None:
        self.rows: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._spent_s: defaultdict[str, float] = defaultdict(float)

    def add(self, row: str, outcome: str, spent_s: float = 0) -> None:
        self.rows[row][outcome] += 1
        self._spent_s[row] += spent_s

    def add_label(self, row: str, label: str, truth: str, spent_s: float = 0) -> None:
        self.add(row, "right" if label == truth else UNKNOWN if label == UNKNOWN else "wrong", spent_s)

    def __str__(self) -> str:
        return "\n".join(
            f"{row:<50}{counts.total():>5}  "
            + ", ".join(f"{outcome} {count / counts.total():.1%}" for outcome, count in sorted(counts.items()))
            + (f", {1000 * self._spent_s[row] / counts.total():.0f} ms" if self._spent_s[row] else "")
            for row, counts in sorted(self.rows.items())
        )


def score(seed: int, decks: int, finder: CardFinder) -> Tally:
    rng, tally = np.random.default_rng(seed), Tally()
    for deck_number in range(decks):
        art = new_deck(rng, _FOODS)
        with tempfile.TemporaryDirectory() as folder:
            deck = _photograph_deck(rng, art, Path(folder), tally)
        cards = list(art.values())
        for number, label in enumerate([*art, *rng.choice(list(art), len(art) // 2)]):
            beneath = [cards[index] for index in rng.integers(len(cards), size=rng.choice(_CARDS_BENEATH))]
            picture = pile_picture(rng, [*beneath, art[label]], fingers=number >= len(art))
            _score_picture(picture, label, deck, finder, tally)
        busy_rng = np.random.default_rng([seed, deck_number])
        for label in list(art)[::3]:
            _score_busy_photo(busy_photo(busy_rng, art[label]), label, deck, finder, tally)
    return tally


def _photograph_deck(rng: Generator, art: dict[str, Image], folder: Path, tally: Tally) -> Deck:
    table, widths_px = random_table(rng, 400), {}
    for label, face in art.items():
        photo = deck_photo(rng, face, table)
        cv2.imwrite(str(folder / f"{label}.png"), photo.image)
        widths_px[label] = centre_and_width(photo.outline)[1]
    deck = inspect_deck(folder)[0]
    errors = {photo.label: abs(photo.width_px / widths_px[photo.label] - 1) for photo in deck.photos}
    for label in art:
        outcome = "no card found" if label not in errors else "right" if errors[label] < 0.1 else "wrong"
        tally.add("deck photo: the card's size, within 10%", outcome)
    return deck


def _score_picture(picture: Picture, label: str, deck: Deck, finder: CardFinder, tally: Tally) -> None:
    """As in play, the pile's place and the card's rough size are known, and so is where the hand is."""
    view = "under fingers" if picture.hidden.any() else "clear"
    faces, middle, width_px = Faces(deck), (len(picture.image) / 2,) * 2, centre_and_width(picture.outline)[1]
    started_s = time.process_time()
    card = next((c for c in finder.find(picture.image, width_px) if _gap(c, middle) < width_px), None)
    outcome = "missed" if not card else "right" if overlap(card.outline, picture.outline) > _GOOD_OVERLAP else "wrong"
    tally.add(f"{view}: the finder's outline", outcome, time.process_time() - started_s)
    started_s = time.process_time()
    found = faces.read(picture.image, card.outline, picture.hidden) if card else Reading(UNKNOWN)
    read_s = time.process_time()
    searched = faces.search(picture.image, middle, width_px, picture.hidden)
    tally.add_label(f"{view}: label without the finder", searched.label, label, time.process_time() - read_s)
    tally.add_label(f"{view}: label from the finder's outline", found.label, label, read_s - started_s)
    tally.add_label(f"{view}: label from both", searched.label if found.label == UNKNOWN else found.label, label)
    if card and view == "clear":
        lacking = Faces(Deck(deck.folder, tuple(photo for photo in deck.photos if photo.label != label)))
        kind = "Muncher" if label.startswith("muncher") else "food"
        tally.add_label(
            f"{view}: a {kind} that the deck lacks", lacking.read(picture.image, card.outline).label, UNKNOWN
        )


def _score_busy_photo(picture: Picture, label: str, deck: Deck, finder: CardFinder, tally: Tally) -> None:
    """Here nothing is known of the card's place or size."""
    photo, plain = Photo(picture.image), card_on_plain_table(picture.image)
    outlines = {
        "without the finder": card_on_any_table(picture.image) if plain is None else plain,
        "with the finder": next((one.outline for one in candidates(photo, finder)), None),
    }
    for way, outline in outlines.items():
        right = outline is not None and overlap(outline, picture.outline) > _GOOD_OVERLAP
        tally.add(f"busy table: outline {way}", "right" if right else "wrong")
    tally.add_label("busy table: label", top_card(photo, Faces(deck), finder), label)


def _gap(card: Found, place: tuple[float, float]) -> float:
    return float(np.hypot(*np.subtract(card.centre, place)))


def report(seed: int, decks: int) -> None:
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["REFEREE_CACHE"] = cache
        print(score(seed, decks, CardFinder()))
