"""A close look at the pile: the finder says where an uncovered card lies, and the classifier which face it shows."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Mask, Points
from referee.base.stopwatch import Stopwatch
from referee.cards.deck.faces import Faces
from referee.cards.find.finder import CardFinder, Found
from referee.cards.find.outline import centre_and_width, moved
from referee.cards.read.reading import Reading
from referee.rules.labels import UNKNOWN, is_untold, muncher_count
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SIDE_PX
from referee.vision.closeup.shots import Shot, area, grown, within
from referee.vision.pile.backs import Backs
from referee.vision.pile.colours import colours_of
from referee.vision.pile.memory import has_not_moved

_SPAN_WIDTHS, _FINDER_SPAN_WIDTHS = 3.8, 2.9
_SIZE_RANGE = (0.72, 1.35)  # of the usual width: the top of a tall pile is nearer, and a tilted table foreshortens
_LEAST_FRESH_SHARE = 0.4  # of the new pixels must lie within a card for it to explain them
_MOST_FRESH_SHARE, _KEPT_LOOK_S = 0.7, 1.0  # for a look to stand for a later shot too
_AS_MUCH = 0.6  # a known face that holds less of the new print than the finder's card does is an older card
_CLEAR_HIDDEN_SHARE = 0.04
_ALIKE_SCORE = 0.8  # below this, a guess that was not named may be a face that is not known
_SAME_PLACE_WIDTHS, _SAME_ANGLE_RAD = 0.1, 0.15  # a slap's jolt moves a card less


@dataclass(frozen=True, eq=False)
class Look:
    """`outline` is in the table's pixels; `reading` and `hidden` are in those of `picture`."""

    shot: Shot
    outline: Points
    reading: Reading
    picture: Image
    own_outline: Points
    hidden: Mask
    found: bool  # by the finder, which sees only uncovered cards
    taught: bool  # there is a deck

    @property
    def named(self) -> bool:
        return self.reading.label != UNKNOWN

    @property
    def guess(self) -> str:
        """The face that fits best, however badly."""
        return self.reading.label if self.named or not self.reading.candidates else self.reading.candidates[0][0]

    @property
    def lacked(self) -> bool:
        """It shows a face that the deck does not have, which is as often a bad view of one that it has."""
        return self.taught and (self.reading.novel or is_untold(self.guess))

    @cached_property
    def mask(self) -> Mask:
        """The card's pixels in its own shot."""
        return self.shot.inside(self.outline)

    @cached_property
    def hidden_share(self) -> float:
        return area(self.mask & self.shot.arm) / max(area(self.mask), 0.1)

    @property
    def clear(self) -> bool:
        return self.hidden_share < _CLEAR_HIDDEN_SHARE

    @property
    def is_readable(self) -> bool:
        """It names a face, or plainly shows one that is new."""
        return self.named or self.reading.novel

    @property
    def may_have_twin(self) -> bool:
        """A Muncher or a learnt face may differ from another by a digit alone, which one finger can hide."""
        return bool(muncher_count(self.guess)) or is_untold(self.guess)

    @property
    def may_hide_digit(self) -> bool:
        return bool(muncher_count(self.guess)) and not self.is_let_go

    @cached_property
    def is_let_go(self) -> bool:
        """Whether no arm is even near, since the tip of a finger passes for print."""
        return not (grown(self.mask, 3) & self.shot.arm).any()

    @property
    def elongation(self) -> float:
        """The logarithm of its length over its breadth."""
        return abs(float(np.diff(np.log(np.add(cv2.minAreaRect(self.own_outline.astype(np.float32))[1], 1)))[0]))

    @cached_property
    def colours(self) -> Floats:
        return colours_of(self.picture, self.own_outline, self.hidden)

    @cached_property
    def _centre(self) -> Points:
        return np.array(centre_and_width(self.outline)[0])

    def still_holds(self, shot: Shot) -> bool:
        """Whether a later shot shows the card just as this look did."""
        if shot.lens is not self.shot.lens:
            return False
        return has_not_moved(self.shot, shot, grown(self.mask, -2)) is True

    def place(self, lens: Lens) -> Floats:
        return lens.to_widths(self._centre)

    def shift_widths(self, other: "Look") -> float:
        return float(np.linalg.norm(self.place(self.shot.lens) - other.place(self.shot.lens)))

    def turn_rad(self, other: "Look") -> float:
        """Half a turn is none, since some faces read the same upside down."""
        return abs((self.reading.angle - other.reading.angle + np.pi / 2) % np.pi - np.pi / 2)

    def repeats(self, other: "Look") -> bool:
        """Whether it shows the same face, lying in the same way."""
        alike = self.guess == other.guess and min(self.reading.score, other.reading.score) > _ALIKE_SCORE
        return alike and self.shift_widths(other) < _SAME_PLACE_WIDTHS and self.turn_rad(other) < _SAME_ANGLE_RAD


class Looker:
    def __init__(self, faces: Faces, backs: Backs, finder: CardFinder, stopwatch: Stopwatch) -> None:
        self.faces = faces
        self._backs = backs
        self._finder = finder
        self._stopwatch = stopwatch
        self._plain: Look | None = None  # the last look, if another at the same card could add nothing

    def look(self, shot: Shot, place: Floats, fresh: Mask, *, quick: bool = False) -> Look | None:
        """At the card near `place` that best explains the fresh pixels. A `quick` look may do without the finder."""
        if self._plain and _shows_again(self._plain, shot, fresh):
            return replace(self._plain, shot=shot)
        x, y = shot.lens.from_widths(place).tolist()
        lens = Lens(x, y, shot.lens.width_px, _SPAN_WIDTHS)
        picture, corner = lens.cut(shot.frame), np.array(lens.box[:2], np.float32)
        to_picture = np.linalg.inv(lens.to_table(len(picture))) @ shot.lens.to_table(SIDE_PX)
        hidden = cv2.warpAffine(grown(shot.arm).view(np.uint8), to_picture[:2], picture.shape[:2]) > 0

        def look_of(reading: Reading, found: bool) -> Look | None:
            if (own := reading.outline) is None:
                return None
            return Look(shot, own + corner, reading, picture, own, hidden, found, self.faces.taught)

        @cache
        def search() -> Look | None:
            with self._stopwatch.stage("classifier"):
                reading = self.faces.search(picture, (x - corner[0], y - corner[1]), lens.width_px, hidden, 0.6)
            look = look_of(reading, False)
            return look if look and _explains(look.mask, fresh) else None

        if quick and (searched := search()) and searched.named:
            return searched
        if (outline := self._find(shot, lens, fresh)) is None:
            return search()
        with self._stopwatch.stage("classifier"):
            look = look_of(self.faces.read(picture, outline - corner, hidden), True)
        if look and look.named:
            self._plain = look if look.reading.clean and look.is_let_go else None
        elif (searched := search()) and searched.named:
            return searched if area(searched.mask & fresh) > _AS_MUCH * area(shot.inside(outline) & fresh) else look
        return look

    def at_middle(self, shot: Shot) -> Look | None:
        """At the card that the lens was aimed at."""
        return self.look(shot, np.zeros(2), within(np.zeros(2), 0.4))

    def is_back(self, look: Look) -> bool:
        with self._stopwatch.stage("classifier"):
            return self._backs.match(look.reading, look.picture, look.own_outline, look.hidden)

    def learn(self, look: Look) -> Look:
        """The look once the faces have learnt what they can from it. If it began a group, it has that label."""
        if look.shot.frame.smeared:
            return look
        if not look.reading.novel:
            if look.clear:
                with self._stopwatch.stage("classifier"):
                    self.faces.remember(look.picture, look.reading, look.hidden)
            return look
        # Every later reading of this face will be only as good as this outline.
        with self._stopwatch.stage("finder"):
            card = self._finder.look_again(
                look.picture, Found(look.own_outline, 1, *centre_and_width(look.own_outline))
            )
        with self._stopwatch.stage("classifier"):
            for outline in (*([card.outline] if card else []), look.own_outline):
                label = self.faces.remember(look.picture, replace(look.reading, outline=outline), look.hidden)
                if label != UNKNOWN:
                    reading = self.faces.read(look.picture, outline, look.hidden)
                    return replace(look, reading=replace(reading, label=label))
        return look

    def _find(self, shot: Shot, lens: Lens, fresh: Mask) -> Points | None:
        near = replace(lens, span_widths=_FINDER_SPAN_WIDTHS)
        with self._stopwatch.stage("finder"):
            cards = self._finder.find(near.cut(shot.frame), near.width_px)
        outlines = [
            moved(card.outline, near.to_table(near.box[2]))
            for card in cards
            if _SIZE_RANGE[0] < card.width_px / near.width_px < _SIZE_RANGE[1]
        ]
        best = max(outlines, key=lambda outline: area(shot.inside(outline) & fresh), default=None)
        return best if best is not None and _explains(shot.inside(best), fresh) else None


def _explains(card: Mask, fresh: Mask) -> bool:
    return area(card & fresh) >= _LEAST_FRESH_SHARE * min(area(fresh), 0.8)


def _shows_again(look: Look, shot: Shot, fresh: Mask) -> bool:
    """Whether the card still lies there untouched, and no other can have more of the fresh pixels."""
    if not 0 <= shot.t - look.shot.t < _KEPT_LOOK_S or shot.lens is not look.shot.lens:
        return False
    untouched = not (grown(look.mask, 3) & (shot.arm | shot.moving)).any()
    return untouched and area(look.mask & fresh) > _MOST_FRESH_SHARE * area(fresh) and look.still_holds(shot)
