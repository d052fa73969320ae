"""The faces that the referee knows: those of a deck's photos, and those that it has grouped by itself."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from referee.base.arrays import Image, Mask, Points
from referee.base.errors import InputError
from referee.base.language import tr
from referee.cards.deck.files import MAX_PHOTOS
from referee.cards.deck.folder import Deck
from referee.cards.deck.writer import DeckWriter, checked_label
from referee.cards.find.outline import centre_and_width, most_usual, moved
from referee.cards.read import coarse
from referee.cards.read.classifier import CLEAR_VIEW
from referee.cards.read.colour import has_colour
from referee.cards.read.cutout import CENTRE, WIDTH_PX, Cutout
from referee.cards.read.match import Face
from referee.cards.read.patch import Patch
from referee.cards.read.reading import (
    LEAST_WIDTH_PX,
    OUTLINE_SLIP_WIDTHS,
    PATCH_MARGIN_WIDTHS,
    Reading,
    guesser_near_centre,
    read_among,
    reading_of,
)
from referee.cards.read.template import Template
from referee.cards.read.views import View
from referee.rules.labels import UNKNOWN, is_untold

SEARCH_REACH_WIDTHS = 0.75  # how far from the middle of a pile its top card may lie
_RECUT_TRIES, _RECUT_SCALES = 2, (0.72, 0.85, 1, 1.18)
_WORTH_ADAPTING = 0.97  # a face that scores above this has nothing to gain from a picture taken here

Layout: TypeAlias = dict[Face, str]


class Faces:
    """Reads cards, and learns from those that it is told to remember. `taken` are labels not to give a new group."""

    def __init__(self, deck: Deck | None = None, taken: Iterable[str] = ()) -> None:
        photos = deck.photos if deck else ()
        self.taught = any(not is_untold(photo.label) for photo in photos)
        # Replaced, never changed in place, so that the page may look while the game reads.
        self._faces = tuple(Face(photo.label, Template(photo.cutout)) for photo in photos)
        self._writer = DeckWriter({face: photo.path for face, photo in zip(self._faces, photos, strict=True)})
        self._sightings = Counter[Face]()
        self._least_alike: dict[Face, tuple[float, Template]] = {}
        self._used = {*self.labels, *taken}
        # Whether the cards seen so far were mirror images of their pictures.
        self._ways = frozenset(() if photos else (False,))

    def read(self, image: Image, outline: Points, hidden: Mask | None = None) -> Reading:
        """The face within `outline`. `hidden` is True wherever an arm covers `image`."""
        return self._noted(read_among(self._faces, image, outline, hidden, self._mirrored))

    def search(
        self,
        image: Image,
        centre: tuple[float, float],
        width_px: float,
        hidden: Mask | None = None,
        reach_widths: float = SEARCH_REACH_WIDTHS,
    ) -> Reading:
        """The known face that lies best near `centre`, for when there is no outline. It is never `novel`."""
        faces = self._faces
        if not faces or not width_px >= LEAST_WIDTH_PX:
            return Reading(UNKNOWN)
        view = View(image, centre, width_px, reach_widths + PATCH_MARGIN_WIDTHS, hidden)
        return self._noted(reading_of(view.judge(faces, guesser_near_centre(reach_widths, 1), self._mirrored)))

    def change_camera(self) -> None:
        """The next picture may be mirrored, whatever the last was."""
        self._ways = frozenset()

    def likely_places(self, image: Image, width_px: float, count: int) -> list[tuple[float, tuple[float, float]]]:
        """Where in the whole picture a card of about this width may show a known face: scores, with centres."""
        height, width = image.shape[:2]
        patch = Patch(image, (width / 2, height / 2), width_px, max(height, width) / 2 / width_px)
        places = coarse.anywhere([face.template for face in self._faces], patch, count) if self._faces else []
        return [(score, tuple(moved(place, patch.to_image)[0].tolist())) for score, place in places]

    def same(self, image_a: Image, outline_a: Points, image_b: Image, outline_b: Points) -> bool:
        """Whether two cards show one face, at whatever angle. The first must be in clear view."""
        if centre_and_width(outline_a)[1] < LEAST_WIDTH_PX:
            return False
        face = Face("face-1", Template(Cutout.of(image_a, outline_a)))
        return read_among([face], image_b, outline_b, None).label == face.label

    def remember(self, image: Image, reading: Reading, hidden: Mask | None = None) -> str:
        """Counts a sighting, and adapts its face to this table's light or starts a group. Returns the label."""
        if reading.novel and reading.outline is not None:
            reading = self.read(image, reading.outline, hidden)  # its group may have been started since
        if reading.novel and reading.outline is not None and self._mirrored is not None:
            # The camera may have been changed for one that mirrors, or this one face photographed with such a camera.
            other = read_among(self._faces, image, reading.outline, hidden, not self._mirrored)
            reading = self._noted(replace(other, mirrored=not self._mirrored)) if other.clean else reading
        if reading.outline is None:
            return UNKNOWN
        is_tinted = not has_colour(image, *centre_and_width(reading.outline))
        if reading.novel and len(self._faces) < MAX_PHOTOS:
            cutout = Cutout.of(image, reading.outline)
            seen = Template(cutout.mirrored() if self._mirrored else cutout, is_tinted)
            return self._cut_again(seen) or self._start_group(seen)
        face = reading.face
        if face is None or face not in self._faces or reading.pose is None:
            return UNKNOWN
        self._sightings[face] += 1
        if reading.visible >= CLEAR_VIEW:
            seen = Template(Cutout.at(image, reading.pose, face.template.cutout.outline), is_tinted)
            if face not in self._least_alike or reading.score < self._least_alike[face][0]:
                self._least_alike[face] = (reading.score, seen)
            if reading.clean and face.template.is_grey and not seen.is_grey:
                face.template, face.seen_here = seen, None
            elif reading.clean and reading.score < _WORTH_ADAPTING:
                face.seen_here = seen
        return face.label

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(face.label for face in self._faces))

    @property
    def outline(self) -> Points:
        """The one most like all the others, in card widths. There must be a face."""
        return most_usual([face.template.cutout.outline for face in self._faces])

    def sightings(self, label: str) -> int:
        """How many times a card with this label has been remembered."""
        return sum(self._sightings[face] for face in self._named(label))

    def picture(self, label: str) -> Image:
        """The card on a white square."""
        return self._named(label)[0].template.cutout.picture()

    def rename(self, old: str, new: str) -> str:
        """Returns the label as it was understood. If that exists the two merge, and both pictures are kept."""
        faces, label = self._named(old), checked_label(new)
        others = {other.casefold(): other for other in self.labels if other != old}
        label = others.get(label.casefold(), label)
        for face in faces:
            face.label = label
        self._used.add(label)
        return label

    def split(self, label: str) -> str:
        """Undoes the last merge or, failing that, starts a group from the sighting least like the rest."""
        faces = self._named(label)
        if len(faces) > 1:
            faces[-1].label = self.new_label()
            return faces[-1].label
        if faces[0] not in self._least_alike:
            raise InputError(
                tr("There is only one picture of '{label}'. Show the other card, then split them.", label=label)
            )
        faces[0].seen_here = None
        return self._start_group(self._least_alike.pop(faces[0])[1])

    def forget(self, label: str) -> None:
        gone = self._named(label)
        self._faces = tuple(face for face in self._faces if face not in gone)

    def layout(self) -> Layout:
        """Each picture with its label, for `arrange` to put back."""
        return {face: face.label for face in self._faces}

    def arrange(self, layout: Layout) -> None:
        for face, label in layout.items():
            face.label = label
        self._faces = tuple(layout)

    def new_label(self) -> str:
        """One that no face has had, and that says nothing of the card."""
        numbers = [int(label.removeprefix("face-")) for label in self._used if is_untold(label)]
        label = f"face-{max(numbers, default=0) + 1}"
        self._used.add(label)
        return label

    def save(
        self, folder: Path, names: Mapping[str, str] | None = None, left_out: Collection[str] = ()
    ) -> dict[str, str]:
        """Makes `folder` a deck of these faces. Saving again writes only what has changed.

        `names` files a label under another name, and leaves the face's own label as it is. Returns each face's own
        label, by the path of its file within the folder.
        """
        checked = {label: checked_label(name) for label, name in (names or {}).items() if name != label}
        kept = {face: checked.get(face.label, face.label) for face in self._faces if face.label not in left_out}
        return {path.as_posix(): face.label for face, path in self._writer.save(kept, folder).items()}

    @property
    def _mirrored(self) -> bool | None:
        """None until a card has shown which, and if some pictures are mirrored and others not."""
        return next(iter(self._ways)) if len(self._ways) == 1 else None

    def _noted(self, reading: Reading) -> Reading:
        if reading.clean and reading.mirrored is not None:
            self._ways |= {reading.mirrored}
        return reading

    def _named(self, label: str) -> list[Face]:
        faces = [face for face in self._faces if face.label == label]
        if not faces:
            raise InputError(tr("The deck has no face called {label}.", label=repr(label)))
        return faces

    def _cut_again(self, seen: Template) -> str | None:
        """The label of a picture that shows this card, and did not match only because it was cut out badly."""
        guess, sought = guesser_near_centre(OUTLINE_SLIP_WIDTHS, *_RECUT_SCALES), seen.grey if seen.is_grey else seen
        patches = {
            face: (face.template.grey if seen.is_grey else face.template).patch
            for face in self._faces
            if is_untold(face.label) or not self._sightings[face]
        }
        likeness = {face: max(each.score for each in guess([sought], patch, False)) for face, patch in patches.items()}
        for face in sorted(likeness, key=lambda face: -likeness[face])[:_RECUT_TRIES]:
            photo, anew = face.template, Face(face.label, seen)
            rivals = [other for other in self._faces if other is not face]
            view = View(photo.cutout.image, CENTRE, WIDTH_PX, 1)
            found = reading_of(view.judge([anew, *rivals], lambda templates, *rest: guess(templates[:1], *rest), False))
            if found.face is anew and found.pose is not None:
                face.template = Template(Cutout.at(photo.cutout.image, found.pose, seen.cutout.outline), photo.is_grey)
                face.seen_here = seen
                self._sightings[face] += 1
                return face.label
        return None

    def _start_group(self, seen: Template) -> str:
        face = Face(self.new_label(), seen)
        self._faces = (*self._faces, face)
        self._sightings[face] = 1
        return face.label
