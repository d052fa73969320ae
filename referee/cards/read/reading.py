"""One look at a card: which of some faces it shows, how surely, and how it lies."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from referee.base.arrays import Floats, Image, Mask, Points
from referee.cards.find.outline import centre_and_width, filled, moved
from referee.cards.read import coarse
from referee.cards.read.classifier import CLEAR_VIEW, Ranking
from referee.cards.read.match import Face
from referee.cards.read.patch import MIDDLE_PX, Patch
from referee.cards.read.template import Template
from referee.cards.read.views import Guesser, View
from referee.rules.labels import UNKNOWN

OUTLINE_SLIP_WIDTHS = 0.35  # how far off the middle of an outline is when it takes in the card beneath
PATCH_MARGIN_WIDTHS = 1.0  # from a card's centre to its corner, and some room to align it
LEAST_WIDTH_PX = 16  # nothing can be read on a smaller card


@dataclass(frozen=True, eq=False)
class Reading:
    """What one look at a card says. `label` is `unknown` unless it is sure."""

    label: str
    score: float = 0  # of the best face, 0 to 1, whether or not it was named
    novel: bool = False  # a clear view that matches no face: `Faces.remember` would start a group
    outline: Points | None = None  # of the aligned face; failing that the one given; None if a search found nothing
    angle: float = 0  # radians clockwise from the face's picture; arbitrary among the turns of a symmetric card
    visible: float = 0  # the share of the card that is in the picture and not hidden
    candidates: tuple[tuple[str, float], ...] = ()  # labels with their scores, best first
    clean: bool = False  # all of the card that is not hidden matches: no other card, finger or glare lies on it
    face: Face | None = field(default=None, repr=False)
    pose: Floats | None = field(default=None, repr=False)
    mirrored: bool | None = field(default=None, repr=False)  # None unless this card shows which


def read_among(
    faces: Sequence[Face], image: Image, outline: Points, hidden: Mask | None, mirrored: bool | None = False
) -> Reading:
    """The face within `outline`. `mirrored` is how the card is expected, or None if either way is as likely."""
    centre, width_px = centre_and_width(outline)
    if width_px < LEAST_WIDTH_PX:
        return Reading(UNKNOWN, outline=outline)
    view = View(image, centre, width_px, PATCH_MARGIN_WIDTHS + 0.125, hidden)
    patch = view.patch
    shape = moved(outline, np.linalg.inv(patch.to_image))

    def within_outline(templates: Sequence[Template], patch: Patch, mirrored: bool) -> list[coarse.Guess]:
        return coarse.within_outline(templates, patch, shape, mirrored)

    ranking = view.judge(faces, within_outline, mirrored)
    if not ranking.resembles:
        # The outline may have taken in part of the card beneath, or left out part of this one.
        slipped = view.judge(faces, guesser_near_centre(OUTLINE_SLIP_WIDTHS, 0.85, 1, 1.15), mirrored)
        ranking = max(ranking, slipped, key=lambda attempt: attempt.score)
    reading = reading_of(ranking)
    if reading.label != UNKNOWN:
        return reading
    seen = patch.level(MIDDLE_PX)[..., 3]
    inside = filled(moved(shape * 0.93, patch.to_level(MIDDLE_PX)), *seen.shape)
    visible = float(seen[inside].sum() / max(1, inside.sum()))
    novel = visible >= CLEAR_VIEW and not ranking.resembles
    return Reading(UNKNOWN, reading.score, novel, outline, reading.angle, visible, reading.candidates)


def guesser_near_centre(reach_widths: float, *scales: float) -> Guesser:
    return lambda templates, patch, mirrored: [
        guess for scale in scales for guess in coarse.near_centre(templates, patch, reach_widths, scale, mirrored)
    ]


def reading_of(ranking: Ranking) -> Reading:
    if not ranking.matches:
        return Reading(UNKNOWN)
    face, fit = ranking.matches[0].face, ranking.matches[0].fit
    pose = ranking.matches[0].patch.to_image @ fit.pose
    turn = fit.pose * (-1, 1, 1) if fit.is_mirrored else fit.pose
    scores = {match.face.label: match.fit.score for match in ranking.matches}
    return Reading(
        label=face.label if ranking.sure else UNKNOWN,
        score=fit.score,
        outline=moved(face.template.cutout.outline, pose) if ranking.resembles else None,
        angle=float(np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])),
        visible=fit.visible,
        candidates=tuple(scores.items()),
        clean=ranking.clean,
        face=face if ranking.sure else None,
        pose=pose,
        mirrored=fit.is_mirrored if ranking.shows_way else None,
    )
