"""What is wrong with a deck that loads: look-alikes, poor photos, and cards that are missing or misnamed."""

import difflib
import itertools
import re
from collections.abc import Collection

import cv2
import numpy as np

from referee.base.arrays import Image, Mask
from referee.base.language import tr
from referee.cards.deck.cuts import odd_shapes
from referee.cards.deck.folder import Deck, DeckPhoto
from referee.cards.find.outline import filled, moved
from referee.cards.read.classifier import likeness
from referee.cards.read.cutout import TO_PIXELS
from referee.cards.read.template import Template
from referee.rules.labels import MUNCHERS, THIEF, is_special, is_untold, muncher_count

SPECIAL = (THIEF, *MUNCHERS)
_LEAST_WIDTH_PX = 80  # what the classifier's closest look uses
_LEAST_WHITE = 70  # the grey level of the card's lightest parts; darker, and noise swamps its colours
_LEAST_SHARPNESS = 1.22  # below this, edges are spread over a sixtieth of the card, and a small digit closes up
_BURNT, _HALO, _LEAST_GLARE_SHARE = 250, 185, 0.015  # grey levels in and beside glare, and its share of the card
_HALO_RINGS_PX = ((1, 2), (3, 6))


def warnings_of(deck: Deck) -> list[str]:
    """A line for each warning, which says what to do about it."""
    odd = odd_shapes([photo.cutout.outline for photo in deck.photos]) if deck.photos else []
    poor = [
        f"{file_name(deck, photo)} {flaw}"
        for photo, odd_shape in zip(deck.photos, odd, strict=True)
        if (flaw := _flaw(photo, odd_shape))
    ]
    poor += [
        f"There is no card to be seen in {path}, so it is left out. The back is optional." for path in deck.left_out
    ]
    return [*poor, *_look_alikes(deck), *_misnamed(deck.labels), *_missing(deck.labels)]


def unmarked(labels: Collection[str], *, munchers: bool) -> str | None:
    """What the table should know of a deck with these labels, in a game with or without `munchers`."""
    no_thief, no_muncher = THIEF not in labels, munchers and not any(map(muncher_count, labels))
    if no_thief and no_muncher:
        return tr("No Thief or Muncher is marked in this deck, so I cannot call them yet.")
    if no_thief:
        return tr("No Thief is marked in this deck, so I cannot call one yet.")
    return tr("No Muncher is marked in this deck, so I cannot call one yet.") if no_muncher else None


def file_name(deck: Deck, photo: DeckPhoto) -> str:
    """A photo that was learnt in a review may be kept outside the deck."""
    return (photo.path.relative_to(deck.folder) if deck.folder in photo.path.parents else photo.path).as_posix()


def alike_groups(deck: Deck) -> tuple[list[list[DeckPhoto]], list[list[DeckPhoto]]]:
    """Groups of photos, under different labels, that show the same face; and groups that differ by a detail."""
    templates = {photo: Template(photo.cutout) for photo in deck.photos}
    groups: dict[str, list[set[DeckPhoto]]] = {"same": [], "detail": []}
    for first, second in itertools.combinations(deck.photos, 2):
        if first.label != second.label and (kind := likeness(templates[first], templates[second])):
            joined = [group for group in groups[kind] if group & {first, second}]
            groups[kind] = [*(group for group in groups[kind] if group not in joined), {first, second}.union(*joined)]
    same, detail = ([[p for p in deck.photos if p in group] for group in found] for found in groups.values())
    return same, detail


def listed(names: list[str]) -> str:
    return tr(" and ").join(filter(None, (", ".join(names[:-1]), names[-1])))


def _look_alikes(deck: Deck) -> list[str]:
    same, detail = alike_groups(deck)
    warnings = [
        f"{listed([file_name(deck, photo) for photo in group])} look the same, so the referee cannot tell them apart. "
        "If they are one face, keep one photo. If not, retake them closer."
        for group in same
    ]
    return warnings + [
        f"{listed([file_name(deck, photo) for photo in group])} differ only in a detail. "
        "They need good light and a camera close to the pile."
        for group in detail
        if not all(muncher_count(photo.label) or is_untold(photo.label) for photo in group)
    ]


def _misnamed(labels: tuple[str, ...]) -> list[str]:
    warnings = []
    if untold := [label for label in labels if is_untold(label)]:
        warnings.append(
            f"Not named yet: {listed(untold)}. Any might be a Thief, so a slap on one is never a slip slap."
        )
    for label in labels:
        if is_special(label):
            continue
        meant = difflib.get_close_matches(re.sub(r"[\W\d_]", "", label.casefold()), (THIEF, "muncher"), 1, 0.8)
        if meant == [THIEF]:
            warnings.append(f"'{label}' counts as a food. Name a Thief 'thief', or put several in a folder 'thief'.")
        elif meant:
            warnings.append(f"'{label}' counts as a food. A Muncher is muncher-1, muncher-2 or muncher-3.")
    return warnings


def _missing(labels: tuple[str, ...]) -> list[str]:
    warnings = [] if THIEF in labels else ["There is no Thief. Name its photo 'thief'."]
    if lacking := [label for label in MUNCHERS if label not in labels]:
        warnings.append(
            f"No photo is named {listed(lacking).replace(' and ', ' or ')}. Add each Muncher that you have."
        )
    return warnings


def _flaw(photo: DeckPhoto, odd_shape: bool) -> str | None:
    image = photo.cutout.image
    inside = filled(moved(photo.cutout.outline * 0.9, TO_PIXELS), *image.shape[:2])
    if odd_shape:
        return "was cut out in another shape than the rest. Retake it whole, from above, on a plain table."
    if photo.width_px < _LEAST_WIDTH_PX:
        return f"shows the card only {photo.width_px:.0f} pixels wide. Retake it closer."
    if np.percentile(image.max(2)[inside], 98) < _LEAST_WHITE:
        return "is too dark. Retake it in more light."
    if _has_glare(image, inside):
        return "has glare on it. Retake it with no flash, away from the lamp's reflection."
    if _sharpness(image, inside) < _LEAST_SHARPNESS:
        return "is blurred. Retake it, holding still."
    return None


def _sharpness(image: Image, inside: Mask) -> float:
    """How much a little more blur flattens the steepest edges. It does nothing to edges that are soft already."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    sharp, soft = (
        np.percentile(np.hypot(*np.gradient(cv2.GaussianBlur(grey, (0, 0), blur_px)))[inside], 99.5)
        for blur_px in (0.6, 2)
    )
    return float(sharp / max(soft, 1e-3))


def _has_glare(image: Image, inside: Mask) -> bool:
    """A burnt-out patch that fades into the card. White paper and white ink end at an edge."""
    level = cv2.blur(image, (3, 3)).min(2)
    burnt = (level >= _BURNT) & inside
    if burnt.sum() < _LEAST_GLARE_SHARE * inside.sum():
        return False
    away_px = cv2.distanceTransform((~burnt).view(np.uint8), cv2.DIST_L2, 3)
    rings = [level[inside & (away_px > low) & (away_px <= high)] for low, high in _HALO_RINGS_PX]
    if not all(ring.size for ring in rings):
        return False
    levels = [np.percentile(ring, 10) for ring in rings]
    return bool(levels[0] > _HALO and levels[1] < levels[0] - 25)
