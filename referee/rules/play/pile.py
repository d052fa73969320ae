"""The face-up cards in the middle, and what a slap on them would be worth."""

from dataclasses import dataclass, field
from typing import NamedTuple

from referee.rules.house import HouseRules
from referee.rules.labels import THIEF, UNKNOWN, is_unread, muncher_count

# A pattern spans three cards, and a Muncher whose count has just been paid lies at most three below the top.
_REMEMBERED_CARDS = 4
_PATTERN_CARDS = 3


class Laid(NamedTuple):
    """A card on the pile. `untold` says that its face might be a Thief's or a Muncher's."""

    label: str
    player: str | None
    landed_s: float
    untold: bool = False


@dataclass
class Pile:
    """`seen` holds the last few cards that were laid face up, the top one first.

    `sure_cards` is how many have been laid since a card that was doubtful, or that may have gone unseen.
    """

    seen: list[Laid] = field(default_factory=list)
    sure_cards: int = _PATTERN_CARDS

    @property
    def is_doubted(self) -> bool:
        """Whether the top three cards may not be the ones in `seen`."""
        return self.sure_cards < _PATTERN_CARDS

    @property
    def top_player(self) -> str | None:
        return self.seen[0].player if self.seen else None

    def doubt(self) -> None:
        self.sure_cards = 0

    def forget(self, now_s: float) -> None:
        """Anything may lie on top."""
        self.seen = [Laid(UNKNOWN, None, now_s)]

    def lay(self, card: Laid) -> None:
        self.sure_cards += 1
        self.seen = [card, *self.seen[: _REMEMBERED_CARDS - 1]]

    def pattern(self, rules: HouseRules) -> str | None:
        """The call that a slap would certainly earn, if any."""
        if not self.seen:
            return None
        top = self.seen[0].label
        if top == THIEF:
            return THIEF
        if not _can_pair(top, rules):
            return None
        for below, call in zip(self.seen[1:], ("double_decker", "slamwich"), strict=False):
            if below.label == top:
                return call
        return None

    def might_be_good(self, rules: HouseRules) -> bool:
        """Whether there is a pattern, or could be one for all that the referee knows of the faces."""
        if not self.seen:
            return False
        top, *below = self.seen[:_PATTERN_CARDS]
        if is_unread(top.label) or top.untold or self.pattern(rules):
            return True
        return _can_pair(top.label, rules) and any(is_unread(card.label) for card in below)

    def might_be_munched_by(self, player: str) -> bool:
        """Whether an untold face of this player's could be a Muncher whose count has been paid."""
        return any(card.untold and card.player == player for card in self.seen[1:])

    def might_hide_a_muncher(self) -> bool:
        """Whether cards could be owed to a Muncher that the referee did not recognise."""
        return self.is_doubted or any(card.untold or is_unread(card.label) for card in self.seen[:_PATTERN_CARDS])


def _can_pair(label: str, rules: HouseRules) -> bool:
    return not is_unread(label) and (rules.muncher_pairs or muncher_count(label) is None)
