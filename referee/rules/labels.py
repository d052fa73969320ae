"""What a card's label means. Every label without a meaning here is a food."""

import re
import unicodedata
from collections.abc import Sequence

UNKNOWN = "unknown"
BACK = "back"
THIEF = "thief"
MAX_LABEL_CHARS = 255  # the longest file name

MUNCHERS = {"muncher-1": 1, "muncher-2": 2, "muncher-3": 3}
_TYPED_MUNCHER = re.compile(r"muncher[\s_.#\u2010-\u2015-]*0?([123])")
_UNTOLD = re.compile(r"face-[0-9]+")
_MARKED_FOOD = re.compile(r"food-[0-9]+")  # as the page names one


def normalise_label(text: str) -> str:
    """Reads a label as people type it: `Muncher 2` is `muncher-2`. A food keeps its spelling."""
    label = unicodedata.normalize("NFC", text).strip()
    folded = label.casefold()
    if folded in (UNKNOWN, BACK, THIEF):
        return folded
    muncher = _TYPED_MUNCHER.fullmatch(folded)
    return f"muncher-{muncher[1]}" if muncher else label


def muncher_count(label: str) -> int | None:
    """The cards that this Muncher asks for, or None for any other card."""
    return MUNCHERS.get(label)


def is_special(label: str) -> bool:
    """Whether it is a Thief, a Muncher or the back."""
    return label in (THIEF, BACK, *MUNCHERS)


def is_untold(label: str) -> bool:
    """Whether vision grouped this face by itself, so that it may be a food, a Thief or a Muncher."""
    return _UNTOLD.fullmatch(label) is not None


def is_unnamed_food(label: str) -> bool:
    """Whether the table has said that it is a food, and not which."""
    return _MARKED_FOOD.fullmatch(label) is not None


def is_unread(label: str) -> bool:
    """Whether the face was not seen at all, so that it could be any card."""
    return label in (UNKNOWN, BACK)


def unmarked_faces(labels: Sequence[str]) -> tuple[str, ...]:
    """The foods of a deck that may well be a Thief or a Muncher.

    With no Thief, any may be. With a Muncher missing, so may one that has a number for a name, as a camera gives.
    """
    hints = "thief|muncher" + ("" if set(MUNCHERS) <= set(labels) else "|[0-9]")
    told = (label for label in labels if not (is_untold(label) or is_unnamed_food(label)))
    foods = (label for label in told if not is_special(label))
    return tuple(food for food in foods if THIEF not in labels or re.search(hints, food.casefold()))
