"""Decides which face a patch shows: aligns the likely ones, then has the best face every rival where they differ."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from referee.base.arrays import Floats
from referee.cards.find.outline import moved
from referee.cards.read.coarse import Guess
from referee.cards.read.fit import fit
from referee.cards.read.match import LEAST_MISPRINT, Face, Match
from referee.cards.read.patch import Patch
from referee.cards.read.template import Template
from referee.cards.read.twins import twin_fits, twin_poses
from referee.rules.labels import is_untold, muncher_count

_LEAST_GUESSES, _MOST_GUESSES = 4, 8
CLOSE_GUESS = 0.8  # of the best correlation; a face, or its mirror image, that differs by a digit stays well within
_CLOSE_FIT = 0.15  # a face whose score is further than this below the best is no rival
_MOST_FINALISTS = 8
_HOPELESS_SCORE, _SETTLING_SCORE = 0.45, 0.88  # not worth a closer look; so good that only a twin can beat it
_PLAIN_SCORE, _PLAIN_VIEW, _SAME_CARD_WIDTHS = 0.95, 0.9, 0.25
_SAME_POSE_WIDTHS, _SAME_TURN_WIDTHS = 0.025, 0.2  # how far two poses may put a corner apart
_CORNERS = np.array([(-0.4, -0.4), (0.4, -0.4), (0.4, 0.4), (-0.4, 0.4)], np.float32)

CLEAR_VIEW = 0.97  # the share of a card that must be seen to learn from it
_LEAST_SCORE = 0.72  # the right face scores 0.85 or more from another camera, and another artwork under 0.6
_LEAST_VISIBLE = 0.45
_LEAST_LEAD = 0.2  # another digit gives 0.35 or more, and two pictures of one face under 0.1
_CLEAR_MISPRINT = 0.5  # for a card that the deck is not likely to lack
_OTHER_TINT = 0.22  # another camera gives up to 0.12, and the same artwork in another colour twice that
_OTHER_TINT_HERE = 0.11  # a group's picture came from this camera
_STRAY_SHAPE = 0.45
_BLEMISH = 0.4


@dataclass(frozen=True, eq=False)
class Ranking:
    """`matches` are best first. The card `resembles` the first, and is `sure` if it can be no other."""

    matches: list[Match] = field(default_factory=list)
    resembles: bool = False
    sure: bool = False
    shows_way: bool = False  # it was tried both mirrored and not, and fits only as the first match lies

    @property
    def score(self) -> float:
        return self.matches[0].fit.score if self.matches else 0

    @property
    def clean(self) -> bool:
        return self.sure and not self.matches[0].differs_anywhere(_BLEMISH)


def judge(faces: Sequence[Face], patch: Patch, guesses: list[Guess]) -> Ranking:
    matches = _finalists(faces, patch, guesses)
    if not matches or matches[0].fit.score < _LEAST_SCORE:
        return Ranking(matches)
    best = matches[0]
    for challenger in matches[1:]:
        if challenger.lead_over(best) > _LEAST_LEAD / 2:
            best = challenger
    resembles = _resembles(best, faces)
    tied = [best, *(m for m in matches if m.face.label != best.face.label and best.lead_over(m) < _LEAST_LEAD)]
    if resembles and len(tied) > 1 and best.fit.visible >= CLEAR_VIEW:
        tied = _without_twins(tied, faces)
    best = tied[0]
    others = [match for match in matches if match.face.label != best.face.label]
    return Ranking([best, *others], resembles, resembles and len(tied) == 1 and best.fit.visible >= _LEAST_VISIBLE)


def better_way(first: Ranking, second: Ranking) -> Ranking:
    """Of the rankings of one card, mirrored and not. A symmetric card fits both ways."""
    best, other = sorted((first, second), key=lambda ranking: -ranking.score)
    if not other.resembles:
        return replace(best, shows_way=best.sure)
    lead = best.matches[0].lead_over(other.matches[0])
    if abs(lead) >= _LEAST_LEAD:
        best = best if lead > 0 else other
        return replace(best, shows_way=best.sure)
    if best.matches[0].face.label != other.matches[0].face.label:
        return Ranking([best.matches[0], other.matches[0]], resembles=True)
    return best if best.resembles else other


def likeness(first: Template, second: Template) -> Literal["same", "detail"] | None:
    """Whether two pictures show one face, or faces that differ only in a detail."""
    face = Face("face-1", second)
    matches = [Match(face, second, first.patch, aligned) for aligned in twin_fits(first, second)]
    if any(_resembles(match, [face]) for match in matches):
        return "same"
    return "detail" if any(match.fit.score > _SETTLING_SCORE for match in matches) else None


def _resembles(match: Match, faces: Sequence[Face]) -> bool:
    return (
        match.fit.score >= _LEAST_SCORE
        and match.fit.tint < (_OTHER_TINT_HERE if is_untold(match.face.label) else _OTHER_TINT)
        and (match.fit.mismatch.max() < _STRAY_SHAPE or match.stray_shape < _STRAY_SHAPE)
        and not _is_missing_twin(match, faces)
    )


def _is_missing_twin(match: Match, faces: Sequence[Face]) -> bool:
    """Whether the card differs from the face by a detail. The likelier such a card is, the less proof it needs."""
    label = match.face.label
    munchers = {face.label for face in faces if muncher_count(face.label)}
    if is_untold(label) or (label in munchers and len(munchers) < 3):
        return match.misprint > LEAST_MISPRINT
    has_twins = any(twin_poses(match.face.template, [face.template for face in faces if face.label != label]))
    return has_twins and match.misprint > _CLEAR_MISPRINT


def _without_twins(tied: list[Match], faces: Sequence[Face]) -> list[Match]:
    """A group that a clear view cannot tell from another face was started by a bad picture of that face.

    It gives way to a face with a name, or to an older group. Otherwise the two would tie for the rest of the game.
    """
    if not all(_resembles(match, faces) for match in tied):
        return tied
    named = [match for match in tied if not is_untold(match.face.label)]
    return named or [min(tied, key=lambda match: faces.index(match.face))]


def _finalists(faces: Sequence[Face], patch: Patch, guesses: list[Guess]) -> list[Match]:
    guesses = sorted(guesses, key=lambda guess: -guess.score)[:_MOST_GUESSES]
    rough: list[Match] = []
    for rank, guess in enumerate(guesses):
        settled = any(match.fit.score > _SETTLING_SCORE for match in rough)
        if rough and _is_plain(rough[0]) and np.hypot(*(guess.pose - rough[0].fit.pose)[:2, 2]) < _SAME_CARD_WIDTHS:
            continue  # only a twin can be its rival there
        if guess.score > CLOSE_GUESS * guesses[0].score or (rank < _LEAST_GUESSES and not settled):
            _align(rough, faces[guess.index], patch, guess.pose)
    if not rough or rough[0].fit.score < _HOPELESS_SCORE:
        return []
    led, twins = set(), set()
    while (leader := rough[0]).face not in led:  # a twin that takes the lead may have closer twins of its own
        led.add(leader.face)
        for face, poses in zip(faces, twin_poses(leader.template, [face.template for face in faces]), strict=True):
            for pose in poses:
                _align(rough, face, patch, leader.fit.pose @ pose)
                twins.add(face)
    # A twin stays in at its best, however poor: glare on its photo does not make the card another one.
    best_of_twins = {match.face: match for match in reversed(rough) if match.face in twins}.values()
    close = [match for match in rough if match.fit.score > rough[0].fit.score - _CLOSE_FIT or match in best_of_twins]
    return sorted(filter(None, map(_refine, close[:_MOST_FINALISTS])), key=lambda match: -match.fit.score)


def _is_plain(match: Match) -> bool:
    return match.fit.score > _PLAIN_SCORE and match.fit.visible >= _PLAIN_VIEW


def _align(rough: list[Match], face: Face, patch: Patch, pose: Floats) -> None:
    """Adds the face's fit from `pose` to the list, which is kept best first and holds each way of lying once."""
    earlier = [match for match in rough if match.face is face]
    if any(_gap(match.fit.pose, pose) < _SAME_POSE_WIDTHS for match in earlier):
        return
    if aligned := fit(face.template.middle, patch, pose, 8):
        alike = [match for match in earlier if _gap(match.fit.pose, aligned.pose) < _SAME_TURN_WIDTHS]
        best = max([*alike, Match(face, face.template, patch, aligned)], key=lambda match: match.fit.score)
        rough[:] = sorted([*(match for match in rough if match not in alike), best], key=lambda match: -match.fit.score)


def _gap(first: Floats, second: Floats) -> float:
    return float(np.abs(moved(_CORNERS, first) - moved(_CORNERS, second)).max())


def _refine(match: Match) -> Match | None:
    refined = [
        Match(match.face, template, match.patch, aligned)
        for template in (match.face.seen_here, match.face.template)
        if template and (aligned := fit(template.fine, match.patch, match.fit.pose, 3))
    ]
    return max(refined, key=lambda match: match.fit.score, default=None)
