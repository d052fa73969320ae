"""Reads a card as the camera gives it: mirrored or not, with colour or without."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from referee.base.arrays import Image, Mask
from referee.cards.read.classifier import CLOSE_GUESS, Ranking, better_way, judge
from referee.cards.read.coarse import Guess
from referee.cards.read.colour import greyed, has_colour, is_grey
from referee.cards.read.match import Face
from referee.cards.read.patch import Patch
from referee.cards.read.template import Template

# Gives poses for the templates in the patch, which mirror them if the last argument is true.
Guesser: TypeAlias = Callable[[Sequence[Template], Patch, bool], list[Guess]]

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


@dataclass(frozen=True, eq=False)
class View:
    """The square of `image` that reaches `reach` card widths from `centre`."""

    image: Image
    centre: tuple[float, float]
    width_px: float
    reach: float
    hidden: Mask | None = None

    @cached_property
    def has_colour(self) -> bool:
        return has_colour(self.image, self.centre, self.width_px)

    @cached_property
    def patch(self) -> Patch:
        """In colour, if it has any."""
        return self._whole if self.has_colour else self._grey

    def judge(self, faces: Sequence[Face], guess: Guesser, mirrored: bool | None) -> Ranking:
        """Colour counts only where both the view and the face's picture have it. `mirrored` is None if not known."""
        coloured = [face for face in faces if self.has_colour and not face.template.is_grey]
        if len(coloured) < len(faces):
            ranking = self._without_colour(faces, guess, mirrored)
            if ranking.sure and not (self.has_colour or ranking.clean) and self._hues_deny(faces, guess, ranking):
                return replace(ranking, sure=False)
            if not coloured or (ranking.resembles and ranking.matches[0].face not in coloured):
                return ranking
        return _either_way(coloured, self.patch, guess, mirrored)

    @cached_property
    def _whole(self) -> Patch:
        return Patch(self.image, self.centre, self.width_px, self.reach, self.hidden)

    @cached_property
    def _grey(self) -> Patch:
        return Patch(greyed(self.image), self.centre, self.width_px, self.reach, self.hidden)

    def _hues_deny(self, faces: Sequence[Face], guess: Guesser, ranking: Ranking) -> bool:
        """A card of one hue on a table of the same only looks tinted, and in colour it is more like another face."""
        if is_grey(self.image, np.add(self.centre, _SQUARE * self.width_px)):
            return False
        best = ranking.matches[0]
        guesses = guess([face.template for face in faces], self._whole, best.fit.is_mirrored)
        own = max((each.score for each in guesses if faces[each.index].label == best.face.label), default=0)
        return own < CLOSE_GUESS * _best_score(guesses)

    def _without_colour(self, faces: Sequence[Face], guess: Guesser, mirrored: bool | None) -> Ranking:
        greys = {Face(face.label, face.template.grey, face.seen_here and face.seen_here.grey): face for face in faces}
        ranking = _either_way(list(greys), self._grey, guess, mirrored)
        return replace(ranking, matches=[replace(match, face=greys[match.face]) for match in ranking.matches])


def _either_way(faces: Sequence[Face], patch: Patch, guess: Guesser, mirrored: bool | None) -> Ranking:
    if not faces:
        return Ranking()
    templates = [face.template for face in faces]
    if mirrored is not None:
        return judge(faces, patch, guess(templates, patch, mirrored))
    likelier, other = sorted((guess(templates, patch, way) for way in (False, True)), key=_best_score, reverse=True)
    ranking = judge(faces, patch, likelier)
    if ranking.sure and _best_score(other) < CLOSE_GUESS * _best_score(likelier):
        return replace(ranking, shows_way=True)
    return better_way(ranking, judge(faces, patch, other))


def _best_score(guesses: list[Guess]) -> float:
    return max(guess.score for guess in guesses)
