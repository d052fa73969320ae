"""The faces that were learnt from a filmed game, for the table to mark, name, merge or drop.

Each change is a `Mark`, so the game is judged again at once, the deck's folder follows, and Undo takes it back.
"""

from typing import Any

from referee.base.errors import InputError
from referee.base.language import tr
from referee.cards.deck.writer import checked_label
from referee.game.referee import Referee
from referee.rules.labels import UNKNOWN, is_unread, is_untold
from referee.rules.observations import Mark
from referee.web.family_deck import FamilyDeck
from referee.web.gallery import FaceKind, kind_of
from referee.web.match.corrections import Corrections


class LearntFaces:
    """A `face` is vision's own label, which stays with the picture whatever the table calls it."""

    def __init__(self, referee: Referee, deck: FamilyDeck, corrections: Corrections) -> None:
        self._referee, self._deck, self._corrections = referee, deck, corrections

    def state(self) -> list[dict[str, Any]]:
        entry, name_of = self._deck.gallery.entry, self._corrections.name_of
        return [entry(name_of(face), face) | {"face": face} for face in self._faces()]

    def do_call_face(self, face: str, kind: FaceKind) -> None:
        """A card that showed the back was never played."""
        self._mark(face, self._corrections.free_food() if kind == "food" else kind)

    def do_name_face(self, face: str, name: str) -> None:
        """Faces of one name are one food."""
        self._mark(face, checked_label(name))

    def do_merge_face(self, face: str, into: str) -> None:
        """Whichever the table has marked or named gives its name to both."""
        kinds = [kind_of(self._corrections.name_of(self._checked(each))) for each in (face, into)]
        self._mark(*((into, face) if kinds[1] == "untold" != kinds[0] else (face, into)))

    def do_drop_face(self, face: str) -> None:
        """Its cards become unread ones, which the review then asks about."""
        self._mark(face, UNKNOWN)

    def _faces(self) -> list[str]:
        played = self._referee.faces_played
        return [face for face in played if is_untold(face) and not is_unread(self._corrections.name_of(face))]

    def _checked(self, face: str) -> str:
        if face not in self._faces():
            raise InputError(tr("That card is no longer in the deck."))
        return face

    def _mark(self, face: str, label: str) -> None:
        self._corrections.apply(Mark(0, self._checked(face), label))
