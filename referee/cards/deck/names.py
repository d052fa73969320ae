"""The label that a photo's name gives, without the mark that a system puts on a copy."""

import re
from collections import Counter
from collections.abc import Sequence

from referee.rules.labels import is_special, normalise_label

# As Windows, macOS, Linux's file managers, browsers and Google Drive name copies.
_COPY_MARK = re.compile(
    r"^copy of |(?: ?\([0-9]{1,3}\)| - copy| copy(?: [0-9]{1,3})?| \((?:\w+ )?copy(?: [0-9]{1,3})?\))+$", re.IGNORECASE
)
# Windows renames a selection to `card (1)`, `card (2)` and so on. Nobody takes this many photos of one food.
_RENAMED_AT_ONCE = 8


def original(name: str) -> str:
    """The label of the photo that this one is a copy of, or else its own."""
    label = normalise_label(_COPY_MARK.sub("", name.strip()))
    # In `Muncher (2)` the number may be the card's.
    return label if label and label.casefold() != "muncher" else normalise_label(name)


def labels_of(names: Sequence[str]) -> list[str]:
    """For the photos and folders of one deck. Labels that differ only in case are one, as they are on most disks."""
    originals = [original(name) for name in names]
    photos, spellings = Counter(label.casefold() for label in originals), dict[str, str]()
    labels = [
        label if photos[label.casefold()] < _RENAMED_AT_ONCE or is_special(label) else normalise_label(name)
        for name, label in zip(names, originals, strict=True)
    ]
    return [spellings.setdefault(label.casefold(), label) for label in labels]
