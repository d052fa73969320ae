"""Cuts photos for a deck from a filmed game: of cards that the table names, and of faces that have no picture."""

import hashlib
import queue
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from referee.base.errors import RefereeError
from referee.cards.deck.learnt import forget, learn
from referee.cards.read.cutout import Cutout
from referee.game.filmed import FilmedGame
from referee.review.card_search import CardSearch
from referee.rules.observations import AddCard, Card, FixCard, Remove, Undoable

_CARDS_TRIED = 5  # for the picture of a face


class DeckPhotos:
    """A photo comes with its answer, and goes if that is undone. One that was taken out by hand stays out.

    `corrections` are those from before, whose photos have been seen to. Photos are cut on a thread of its own.
    """

    def __init__(self, log: Path, deck: Path, corrections: Iterable[Undoable]) -> None:
        self.problem: str | None = None
        self.revision = 0  # goes up whenever the photos may have changed
        self.pictures: queue.SimpleQueue[tuple[str, Cutout]] = queue.SimpleQueue()  # those that `picture` has cut
        self._closing = False
        self._log, self._deck = log, deck
        self._named = _named(corrections)
        self._worker = ThreadPoolExecutor(1, "deck_photos")

    def follow(self, corrections: Iterable[Undoable]) -> None:
        before, self._named = self._named, _named(corrections)
        for t in before.keys() | self._named.keys():
            if before.get(t) != self._named.get(t):
                self._worker.submit(self._teach, t)

    def picture(self, faces: Collection[str]) -> None:
        """Looks for a picture of each, among the cards that the log gives that label."""
        self._worker.submit(self._picture, faces)

    def take_out(self, name: str) -> None:
        forget(self._deck, name)
        self.revision += 1

    def close(self) -> None:
        """Waits for the photos of named cards that are still to be cut."""
        self._closing = True
        self._worker.shutdown()

    def _picture(self, faces: Collection[str]) -> None:
        try:
            filmed = FilmedGame(self._log)
            history = filmed.game.history()
            times = {each.t for each in history if isinstance(each, Card)} - self._named.keys()
            read = {each.t: each for each in filmed.log.observations if isinstance(each, Card) and each.t in times}
            with closing(CardSearch(filmed.footage, None, history)) as search:
                for face in faces:
                    cards = [card for card in read.values() if card.card == face]
                    cards.sort(key=lambda card: -round(card.confidence or 1, 2))
                    views = (search.find(card) for card in cards[:_CARDS_TRIED] if not self._closing)
                    if view := next(filter(None, views), None):
                        self.pictures.put((face, Cutout.of(view.frame.image, view.outline)))
        except RefereeError as error:
            self.problem = str(error)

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
