"""Which faces look alike, and how one lies on the other. A card that fits a face must also be tried on its twins."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from referee.base.arrays import Floats
from referee.cards.read.coarse import within_outline
from referee.cards.read.fit import Fit, fit
from referee.cards.read.template import Template

_LEAST_CORRELATION = 0.55  # below this no alignment makes two faces alike
_LEAST_SCORE = 0.7

_poses: WeakKeyDictionary[Template, WeakKeyDictionary[Template, list[Floats]]] = WeakKeyDictionary()


def twin_poses(template: Template, others: Sequence[Template]) -> list[list[Floats]]:
    """For each of `others`, the ways of laying it on `template` so that they look alike: two if they are symmetric."""
    known = _poses.setdefault(template, WeakKeyDictionary())
    if new := [other for other in others if other not in known]:
        poses: list[list[Floats]] = [[] for _ in new]
        for guess in within_outline(new, template.patch, template.cutout.outline):
            if guess.score > _LEAST_CORRELATION:
                aligned = fit(new[guess.index].middle, template.patch, guess.pose, 6)
                poses[guess.index] += [aligned.pose] if aligned and aligned.score > _LEAST_SCORE else []
        known.update(zip(new, poses, strict=True))
    return [known[other] for other in others]


def twin_fits(template: Template, other: Template) -> list[Fit]:
    """`other`, finely aligned with `template` in each of those ways."""
    fits = (fit(other.fine, template.patch, pose, 3) for pose in twin_poses(template, [other])[0])
    return [aligned for aligned in fits if aligned]
