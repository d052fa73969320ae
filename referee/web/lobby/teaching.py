"""The screen on which a deck is dealt under the camera or read from a photo, and its faces are marked."""

import contextlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from referee.base.errors import InputError
from referee.base.language import tr
from referee.cards.deck.check import SPECIAL
from referee.cards.deck.fitness import too_few_foods
from referee.cards.deck.from_photo import learn_spread
from referee.cards.find.spread import Spread
from referee.cards.read.match import Face
from referee.rules.labels import is_untold
from referee.video.frame import Frame
from referee.vision.learner import DeckLearner
from referee.web.camera_input import CameraInput
from referee.web.family_deck import FamilyDeck
from referee.web.gallery import face_name
from referee.web.lobby.deck_edits import DeckEdits
from referee.web.lobby.photo import outlined

_MOST_OFFERED = 4  # new pictures to choose from: a video shows every card that the deck lacks


@dataclass
class _Retake:
    """`pictures` are no part of the deck. Each has its address on the page."""

    face: int
    pictures: dict[Face, str] = field(default_factory=dict)


class Teaching:
    """Every change is saved at once, so leaving or crashing loses nothing."""

    def __init__(self, camera_input: CameraInput, folder: Path) -> None:
        self.deck = FamilyDeck(folder)
        self.edits = DeckEdits(self.deck)
        self._camera_input = camera_input
        self._faces = self.deck.faces
        self._learner = DeckLearner(self._faces)
        self._retake: _Retake | None = None
        self._photo: dict[str, Any] | None = None  # what was found in the last one
        if camera_input.camera:  # A photo needs none.
            camera_input.restart(patient=True)

    @property
    def notes(self) -> list[str]:
        return [self.deck.problem] if self.deck.problem else []

    def step(self, frame: Frame | None) -> bool:
        """Whether there is news for the page."""
        if frame is None:
            return False
        if self._retake and (label := self._retaking()):
            return self._look_again(frame, label, self._retake)
        if new := self._learner.see(frame):
            self._photo = None
            self.edits.save()
        return bool(new)

    def state(self) -> dict[str, Any]:
        camera, label = self._camera_input.camera, self._retaking()
        teach = self.edits.state() | {
            "missing": [face_name(label) for label in self._missing()],
            "retake": self._retake
            and label
            and {"face": self.edits.entry(label), "pictures": list(self._retake.pictures.values())},
            "photo": self._photo,
            "unfit": too_few_foods(self._faces.labels),
            "video_over": bool(camera and camera.ended),
        }
        return {"screen": "teach", "camera": self._camera_input.state(None), "teach": teach}

    def finish(self) -> None:
        """The unmarked faces are foods, unless a Thief or a Muncher may be among them: a game then asks."""
        if not self._faces.labels:
            raise InputError(tr("No card has been seen yet."))
        with self.edits.change(tr("The unmarked cards became foods")):
            for label in () if self._missing() else filter(is_untold, self._faces.labels):
                self._faces.rename(label, self.deck.free_food())
        self.edits.save()
        if self.deck.problem:
            raise InputError(self.deck.problem)

    def do_add_photo(self, spread: Spread, name: str) -> None:
        with self.edits.change(tr("The cards of a photo were added")):
            findings = learn_spread(spread, self._faces, name)
        self._photo = asdict(findings) | {"picture": self.deck.gallery.address(outlined(spread))}

    def do_retake_face(self, face: int | str) -> None:
        """New pictures are offered until one is kept. Meanwhile the deck learns nothing, and loses nothing."""
        self._retake = _Retake(self.edits.entry(self.edits.label_of(face))["number"])
        if self._camera_input.video:
            self._camera_input.restart(patient=True)
            self._learner = DeckLearner(self._faces)

    def do_keep_picture(self, picture: str) -> None:
        label, offered = self._retaking(), self._retake.pictures if self._retake else {}
        new = next((face for face in offered if offered[face] == picture), None)
        if label is None or new is None:
            raise InputError(tr("That picture is no longer on offer."))
        self.edits.inherit(new, label)
        with self.edits.change(tr("{face} got a new picture", face=face_name(label))):
            self._faces.arrange({new if its == label else face: its for face, its in self._faces.layout().items()})
        self._retake = None

    def do_cancel_retake(self) -> None:
        self._retake = None

    def _retaking(self) -> str | None:
        """The card's label as it is now. Dropping the card ends its retake."""
        if self._retake:
            with contextlib.suppress(InputError):
                return self.edits.label_of(self._retake.face)
        self._retake = None
        return None

    def _look_again(self, frame: Frame, label: str, retake: _Retake) -> bool:
        """With the old picture out of sight, the card is cut out afresh, as a face that is new."""
        layout = self._faces.layout()
        self._faces.arrange({face: its for face, its in layout.items() if its != label})
        try:
            self._learner.see(frame)
            seen = {face: its for face, its in self._faces.layout().items() if face not in layout}
            new = {face: self.deck.gallery.entry(its)["picture"] for face, its in seen.items()}
        finally:
            self._faces.arrange(layout)
        unlike = {face: picture for face, picture in new.items() if picture not in retake.pictures.values()}
        retake.pictures = dict([*retake.pictures.items(), *unlike.items()][-_MOST_OFFERED:])
        return bool(new)

    def _missing(self) -> list[str]:
        return [label for label in SPECIAL if label not in self._faces.labels]
