"""Teaches a deck the cards that the table names in a review."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from referee.base.errors import RefereeError
from referee.cards.deck.learnt import forget, learn
from referee.cards.read.cutout import Cutout
from referee.game.filmed import FilmedGame
from referee.review.card_search import CardSearch
from referee.rules.observations import AddCard, Card, FixCard, Remove, Undoable


class DeckPhotos:
    """A photo comes with its answer, and goes if that is undone. One that was taken out by hand stays out.

    `corrections` are those from before, whose photos have been seen to. Photos are cut on a thread of its own.
    """

    def __init__(self, log: Path, deck: Path, corrections: Iterable[Undoable]) -> None:
        self.problem: str | None = None
        self.revision = 0  # goes up whenever the photos may have changed
        self._log, self._deck = log, deck
        self._named = _named(corrections)
        self._worker = ThreadPoolExecutor(1, "deck_photos")

    def follow(self, corrections: Iterable[Undoable]) -> None:
        before, self._named = self._named, _named(corrections)
        for t in before.keys() | self._named.keys():
            if before.get(t) != self._named.get(t):
                self._worker.submit(self._teach, t)

    def take_out(self, name: str) -> None:
        forget(self._deck, name)
        self.revision += 1

    def close(self) -> None:
        """Waits for the photos that are still to be cut."""
        self._worker.shutdown()

    def _teach(self, t: float) -> None:
        name = hashlib.sha256(bytes(self._log.absolute()) + str(t).encode()).hexdigest()[:12]
        forget(self._deck, name)
        try:
            if t in self._named:
                self._cut(t, name)
        except RefereeError as error:
            self.problem = str(error)
        self.revision += 1

    def _cut(self, t: float, name: str) -> None:
        """A card that never lay clear gives no photo."""
        filmed = FilmedGame(self._log)
        history = filmed.game.history()
        card = next((each for each in history if isinstance(each, Card) and each.t == t), None)
        with closing(CardSearch(filmed.footage, self._deck, history)) as search:
            if card and card.card in search.faces.labels and (view := search.find(card)):
                learn(self._deck, card.card, name, Cutout.of(view.frame.image, view.outline))


def _named(corrections: Iterable[Undoable]) -> dict[float, str]:
    named: dict[float, str] = {}
    for each in corrections:
        if isinstance(each, FixCard | AddCard) and each.card:
            named[each.target] = each.card
        elif isinstance(each, Remove) and each.kind == "card":
            named.pop(each.target, None)
    return named
