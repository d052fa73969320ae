"""The table's changes to a deck. Each is saved at once, and can be undone."""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from referee.base.errors import InputError
from referee.base.language import tr
from referee.cards.deck.faces import Layout
from referee.cards.deck.writer import checked_label
from referee.cards.read.match import Face
from referee.rules.labels import is_untold
from referee.web.family_deck import FamilyDeck
from referee.web.gallery import FaceKind, face_name, kind_of

Clash = Literal["ask", "same", "move"]


@dataclass(frozen=True)
class _Change:
    number: int
    words: str
    before: Layout
    after: Layout


class DeckEdits:
    """A `face` is a card's number, which stays with it whatever it is called, or else its label."""

    def __init__(self, deck: FamilyDeck) -> None:
        self._deck, self._faces = deck, deck.faces
        self._numbers: dict[Face, int] = {}
        self._changes: list[_Change] = []
        self._change_numbers = itertools.count(1)
        self._clash: tuple[int, str] | None = None  # a card, and the label that it was to get

    def state(self) -> dict[str, Any]:
        last = self._changes[-1] if self._changes else None
        clash = self._clash and {
            "face": self.entry(self.label_of(self._clash[0])),
            "other": self.entry(self._clash[1]),
        }
        return {
            "faces": [self.entry(label) for label in self._faces.labels],
            "undo": last and {"change": last.number, "words": last.words},
            "clash": clash,
        }

    def entry(self, label: str) -> dict[str, Any]:
        first = next(face for face, its in self._faces.layout().items() if its == label)
        return self._deck.gallery.entry(label) | {"number": self.number(first)}

    def number(self, face: Face) -> int:
        return self._numbers.setdefault(face, len(self._numbers) + 1)

    def label_of(self, face: int | str) -> str:
        labels = (label for each, label in self._faces.layout().items() if face in (label, self.number(each)))
        if (label := next(labels, None)) is None:
            raise InputError(tr("That card is no longer in the deck."))
        return label

    def inherit(self, heir: Face, label: str) -> None:
        """`heir` is about to replace the pictures of `label`, and is the same card to the page."""
        self._numbers[heir] = self.entry(label)["number"]

    @contextlib.contextmanager
    def change(self, words: str) -> Iterator[None]:
        """Whatever happens to the faces within is one step of Undo, which names it by `words`."""
        before = self._faces.layout()
        yield
        self._clash = None
        if (after := self._faces.layout()) != before:
            self._changes.append(_Change(next(self._change_numbers), words, before, after))
            self.save()

    def save(self) -> None:
        self._deck.gallery.refresh()
        self._deck.save()

    def do_undo(self, change: int) -> None:
        """The faces that the camera has added since stay."""
        if not self._changes or change != self._changes[-1].number:
            raise InputError(tr("That is no longer the last change, so nothing was undone."))
        last, self._clash = self._changes.pop(), None
        since = {face: label for face, label in self._faces.layout().items() if face not in last.after}
        self._faces.arrange(last.before | since)
        self.save()

    def do_mark_face(self, face: int | str, kind: FaceKind, clash: Clash = "ask") -> None:
        if kind != "food":
            self.do_name_face(face, kind, clash)
        elif kind_of(self.label_of(face)) != "food":
            self.do_name_face(face, self._deck.free_food())

    def do_name_face(self, face: int | str, name: str, clash: Clash = "ask") -> None:
        """If another card has that name, they are the `same` card, or the name is to `move`, or the page asks."""
        label, name = self.label_of(face), checked_label(name)
        other = next(
            (each for each in self._faces.labels if each != label and each.casefold() == name.casefold()), None
        )
        if other and clash == "ask":
            self._clash = self.entry(label)["number"], other
        elif other and clash == "same":
            self._merge(label, other)
        else:
            with self.change(tr("{face} became {other}", face=face_name(label), other=face_name(name))):
                if other:
                    self._faces.rename(other, self._faces.new_label())
                self._faces.rename(label, name)

    def do_cancel_name(self) -> None:
        self._clash = None

    def do_merge_face(self, face: int | str, into: int | str) -> None:
        label, other = self.label_of(face), self.label_of(into)
        # Whichever the table has marked or named gives its name to both.
        self._merge(*((other, label) if is_untold(other) and not is_untold(label) else (label, other)))

    def do_split_face(self, face: int | str) -> None:
        label = self.label_of(face)
        with self.change(tr("{face} was split", face=face_name(label))):
            self._faces.split(label)

    def do_forget_face(self, face: int | str) -> None:
        label = self.label_of(face)
        with self.change(tr("{face} was dropped", face=face_name(label))):
            self._faces.forget(label)

    def _merge(self, label: str, into: str) -> None:
        with self.change(tr("{face} was merged with {other}", face=face_name(label), other=face_name(into))):
            self._faces.rename(label, into)
