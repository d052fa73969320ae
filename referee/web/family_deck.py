"""The deck on the table, whose folder keeps up with what the referee learns."""

import contextlib
import itertools
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import pydantic

from referee.base.errors import InputError
from referee.base.files import write_whole
from referee.base.paths import BUILTIN_DECK
from referee.cards.deck.check import file_name
from referee.cards.deck.faces import Faces
from referee.cards.deck.fitness import mixed_labels, unfit
from referee.cards.deck.folder import Deck, inspect_deck, load_deck
from referee.cards.deck.learnt import is_learnt
from referee.cards.read.cutout import Cutout
from referee.cards.read.match import Face
from referee.cards.read.template import Template
from referee.web import storage
from referee.web.gallery import Gallery

_IN_PLAY = ".in-play.json"


class _InPlay(pydantic.BaseModel):
    """What a resumed game needs to take a mark or a new face back. `labels` are vision's, by file."""

    log: str = ""
    labels: dict[str, str] = {}
    from_before: set[str] = set()


class FamilyDeck:
    """Only a deck in the referee's own folder is written to, and it may start empty.

    `log` is that of the game which is played with it. `taken` is as for `Faces`, and is given to resume that game.
    """

    def __init__(self, folder: Path, log: Path | None = None, taken: Iterable[str] | None = None) -> None:
        self.folder = folder
        self.problem: str | None = None
        self._is_own = storage.is_own_deck(folder)
        self._log = str(log.absolute()) if log else ""
        self._played_since = True
        self._saved: Mapping[str, str] | None = None
        deck = None if self._is_own else load_deck(folder)
        if self._is_own and storage.labels_of(folder):
            # One bad picture that the referee took itself must not stop a game: that face is learnt again.
            deck, problems = inspect_deck(folder)
            self.problem = next(iter(problems), None)
        # The referee's own deck may be one that a game is still learning.
        self.unfit = (mixed_labels if self._is_own else unfit)(deck) if deck else []
        self._root = deck.folder if deck else folder
        self._from_before = set(deck.labels if deck else ())
        if deck and taken is not None:
            deck = self._as_in_play(deck)
        self.faces = Faces(deck, taken or ())
        self.gallery = Gallery(self.faces, printed=folder == BUILTIN_DECK)

    def save(self, names: Mapping[str, str] | None = None) -> None:
        """With `names`, only those faces, under the labels that it gives them. A failure is left in `problem`."""
        if not self._is_own or not (self.folder.exists() or (self.faces.labels if names is None else names)):
            return
        left_out = set() if names is None else set(self.faces.labels) - set(names)
        try:
            files = self.faces.save(self._root, names, left_out)
        except InputError as error:
            self.problem = str(error)
            return
        self.problem = None
        in_play = _InPlay(log=self._log, labels=files, from_before=self._from_before)
        with contextlib.suppress(OSError):  # Without it, a resumed game takes the folder as it finds it.
            if self._log:
                write_whole(self.folder / _IN_PLAY, in_play.model_dump_json().encode())
            else:
                (self.folder / _IN_PLAY).unlink(missing_ok=True)

    def follow(self, names: Mapping[str, str], played: Collection[str]) -> dict[str, str]:
        """Saves the faces under their `names`, and returns those that it kept.

        A face that this game has learnt stays only while one of the cards `played` shows it.
        """
        kept = {
            label: name
            for label, name in names.items()
            if label in self._from_before or label in played or (name in played and name not in names)
        }
        if kept != self._saved:
            self._saved = kept
            self.save(kept)
        return kept

    def add_face(self, label: str, cutout: Cutout) -> None:
        self.faces.arrange(self.faces.layout() | {Face(label, Template(cutout)): label})

    @property
    def is_learning(self) -> bool:
        """Whether the folder is the referee's own, and holds only what this game has taught it."""
        return self._is_own and not self._from_before

    def leave_alone_if_played_since(self) -> None:
        """For an old game that is opened again: by now its labels, such as face-1, may stand for other cards."""
        self._is_own &= not (self._played_since and self._from_before)

    def free_food(self, taken: Iterable[str] = ()) -> str:
        """A label for a food that nobody has named."""
        used = {label.casefold() for label in (*self.faces.labels, *taken)}
        return next(label for number in itertools.count(1) if (label := f"food-{number}") not in used)

    def _as_in_play(self, deck: Deck) -> Deck:
        try:
            in_play = _InPlay.model_validate_json((self.folder / _IN_PLAY).read_bytes())
        except (OSError, pydantic.ValidationError):
            return deck
        files = [file_name(deck, photo) for photo in deck.photos]
        if in_play.log != self._log or not all(is_learnt(Path(file)) for file in set(files) ^ set(in_play.labels)):
            return deck
        self._from_before, self._played_since = in_play.from_before, False
        photos = (
            replace(photo, label=in_play.labels.get(file, photo.label))
            for photo, file in zip(deck.photos, files, strict=True)
        )
        return replace(deck, photos=tuple(photos))
