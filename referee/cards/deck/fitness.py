"""Whether a deck can be a Slamwich deck at all. One that cannot still loads, and is never called ready."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from referee.base.errors import InputError
from referee.base.language import tr
from referee.cards.deck.files import deck_files
from referee.cards.deck.folder import Deck, inspect_deck
from referee.cards.deck.learnt import is_learnt
from referee.cards.read.template import Template
from referee.cards.read.twins import twin_poses
from referee.rules.labels import is_special

# So many different pictures are not one card's. An edition may draw a food in two ways, and each Thief in its own.
_MANY_OF_A_FOOD, _MANY_OF_ANOTHER = 4, 7


def unfit(deck: Deck) -> list[str]:
    """The reasons why not, each with what to do."""
    return mixed_labels(deck) or list(filter(None, [too_few_foods(deck.labels)]))


def unfit_folder(folder: Path) -> list[str]:
    """As `unfit`, and quick: the photos are read only if a label has many."""
    try:
        counts = Counter(label for label, path in deck_files(folder) if not is_learnt(path))
        if any(count >= _many(label) for label, count in counts.items()):
            return unfit(inspect_deck(folder)[0])
    except InputError as error:
        return [str(error)]
    return list(filter(None, [too_few_foods(counts)]))


def too_few_foods(labels: Collection[str]) -> str | None:
    if sum(not is_special(label) for label in labels) > 1:
        return None
    return tr("This deck has fewer than two foods, so it is not a whole Slamwich deck. Add the other cards.")


def mixed_labels(deck: Deck) -> list[str]:
    lines = []
    for label in deck.labels:
        photos = [photo for photo in deck.photos if photo.label == label and not is_learnt(photo.path)]
        different: list[Template] = []
        for template in (Template(photo.cutout) for photo in photos if len(photos) >= _many(label)):
            different += [] if any(twin_poses(template, different)) else [template]
        if len(different) >= _many(label):
            lines.append(
                tr(
                    "The name {label} covers {pictures} different pictures, which would all count as one card. "
                    "Give each face a name of its own.",
                    label=repr(label),
                    pictures=len(different),
                )
            )
    return lines


def _many(label: str) -> int:
    return _MANY_OF_ANOTHER if is_special(label) else _MANY_OF_A_FOOD
