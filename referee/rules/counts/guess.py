"""One account of where the cards are, and a set of them in the making."""

import itertools
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from operator import attrgetter

from referee.rules.turns import Turns

# A count whose variance is greater than this is wrong about one time in three.
DOUBTED_VARIANCE = 0.6
# That of a count of which nothing is known.
MAX_VARIANCE = 200.0
# That of a count by an even deal. Only one that a person has given has none.
DEALT_VARIANCE = 1e-6
# Guesses that are this much lighter than the heaviest, or beyond this many, are dropped.
_LIGHTEST, _MOST_GUESSES = 1e-4, 12
_SMALL_ERROR = 2  # cards


@dataclass(slots=True)
class Guess:
    """Whose turn it is and who is empty are as `turns` has them. The other counts are off by a `variance` each.

    The stacks and the pile add up to the same number in every guess. `won` is the size of the last pile. `flipper`
    laid the last card, or is None if there was no such card. `errors` counts the observations that were wrong.
    """

    weight: float
    turns: Turns
    cards: dict[str, int]
    variance: dict[str, float]
    pile: int = 0
    pile_variance: float = 0.0
    won: int = 0
    errors: int = 0
    flipper: str | None = None

    def copy(self, chance: float = 1.0) -> "Guess":
        cards, variance, weight = self.cards.copy(), self.variance.copy(), self.weight * chance
        return Guess(
            weight, self.turns, cards, variance, self.pile, self.pile_variance, self.won, self.errors, self.flipper
        )

    def chance_of(self, name: str, cards: int) -> float:
        """That this player really holds so many. An error is taken to be the rarer by one ratio for each card."""
        ratio = _ratio(self.variance[name])
        return (1 - ratio) / (1 + ratio) * ratio ** abs(self.cards[name] - cards)

    def chance_of_running_out(self, name: str) -> float:
        """That the card which this player has just laid was their last."""
        ratio, cards = _ratio(self.variance[name]), self.cards[name]
        return (1 - ratio) * ratio**cards / (1 + ratio - ratio ** (cards + 1))

    def chance_of_none(self, name: str) -> float:
        """That this player has run out at some time while nobody was looking."""
        ratio = _ratio(self.variance[name])
        return ratio ** self.cards[name] / (1 + ratio)

    def add_variance(self, name: str, variance: float) -> None:
        self.variance[name] = min(MAX_VARIANCE, self.variance[name] + variance)

    def pay(self, name: str) -> None:
        """A card goes to the pile, if this player has one."""
        if self.cards[name]:
            self.cards[name] -= 1
            self.pile += 1
            if not self.cards[name]:
                self.turns = self.turns.without_cards(name)

    def slide_penalties_under(self) -> None:
        offenders = self.turns.offenders
        if offenders:
            self.turns = self.turns._replace(offenders=())
            for name in offenders:
                self.pay(name)

    def give_pile(self, name: str) -> None:
        """A pile that has just been given changes hands."""
        self.slide_penalties_under()
        cards, holder = self.pile, self.turns.taker
        if holder:
            returned = min(self.won, self.cards[holder])
            self.cards[holder] -= returned
            cards += returned
            if not self.cards[holder]:
                self.turns = self.turns.without_cards(holder)
        self.cards[name] += cards
        self.add_variance(name, self.pile_variance)
        self.pile, self.pile_variance, self.won = 0, 0.0, cards
        if self.cards[name]:
            self.turns = self.turns.with_cards(name).restarted(name, name)
        else:
            self.turns = self.turns.restarted(self.turns.following(name))

    def set_counts(self, counts: Mapping[str, int], *, dealt: bool = False) -> None:
        """All at once, so the others make up only their sum's difference. If they cannot, the last count holds."""
        *earlier, last = counts
        for name in earlier:
            self.cards[last] += self.cards[name] - counts[name]
            self.cards[name] = counts[name]
            self._note_if_empty(name)
        self.set_count(last, counts[last], dealt=dealt, spared=earlier)

    def set_count(self, name: str, cards: int, *, dealt: bool = False, spared: Collection[str] = ()) -> dict[str, int]:
        """The others make up the difference: first those whose counts are in doubt, last those that a person gave.

        Cards that are `dealt` really change hands, so all share alike. Nobody else is left without a card, so the
        count may fall short. Returns how many each of them gave or got.
        """
        others = [other for other, held in self.cards.items() if held and other != name]
        rank = {other: (self.variance[other] > 0) + (self.variance[other] > DOUBTED_VARIANCE) for other in others}
        if dealt:
            rank = dict.fromkeys(others, 0)
        rank |= {other: -1 for other in others if other in spared}
        before = self.cards.copy()
        while self.cards[name] < cards and (lenders := [other for other in others if self.cards[other] > 1]):
            self.cards[max(lenders, key=lambda other: (rank[other], self.cards[other]))] -= 1
            self.cards[name] += 1
        heirs = [other for other in others if rank[other] == max(rank.values())]
        for _, heir in zip(range(self.cards[name] - cards), itertools.cycle(heirs)):
            self.cards[heir] += 1
            self.cards[name] -= 1
        if self.cards[name] > cards:
            self.pile += self.cards[name] - cards
            self.cards[name] = cards
        self._note_if_empty(name)
        return {other: abs(self.cards[other] - before[other]) for other in others}

    def _note_if_empty(self, name: str) -> None:
        if not self.cards[name]:
            self.turns = self.turns.without_cards(name)
        elif name in self.turns.empty:
            self.turns = self.turns.with_cards(name)

    def correct_count(self, name: str, cards: int) -> None:
        """The table has shown that this count was wrong, and so were some of the others."""
        moved = self.set_count(name, cards)
        if total := sum(moved.values()):
            for other in moved:
                self.add_variance(other, total**2 / len(moved))

    def keep_in(self, name: str, cards: int = 1) -> bool:
        """Finds a card for a player who has run out on our count only. Each one makes another more likely."""
        self.correct_count(name, cards)
        self.add_variance(name, 1 + self.variance[name] / 5)
        return self.cards[name] > 0


class Branches:
    """The guesses that follow from an observation. Those that could not outlast it are never made."""

    def __init__(self) -> None:
        self.guesses: list[Guess] = []
        self._least = 0.0

    def fork(self, guess: Guess, chance: float = 1.0, errors: int = 0) -> Guess | None:
        if guess.weight * chance <= self._least:
            return None
        child = guess.copy(chance)
        child.errors += errors
        return child

    def add(self, guess: Guess | None) -> None:
        if guess:
            self.guesses.append(guess)
            self._least = max(self._least, guess.weight * _LIGHTEST)

    def merged(self, *, exact: bool) -> tuple[Guess, ...]:
        """The heaviest first, weighing 1 in all. Guesses with the same turns become one, with the heaviest's counts.

        Unless the belief is `exact`, what the others had instead adds to its variance.
        """
        by_turns: dict[Turns, Guess] = {}
        for guess in sorted(self.guesses, key=_weight, reverse=True):
            kept = by_turns.setdefault(guess.turns, guess)
            if kept is not guess:
                kept.weight += guess.weight
                if not exact:
                    _absorb(kept, guess)
        heaviest = sorted(by_turns.values(), key=_weight, reverse=True)[:_MOST_GUESSES]
        guesses = tuple(guess for guess in heaviest if guess.weight > heaviest[0].weight * _LIGHTEST)
        total = sum(map(_weight, guesses))
        for guess in guesses:
            guess.weight /= total
        return guesses


_weight = attrgetter("weight")


def _absorb(kept: Guess, other: Guess) -> None:
    share, variance = other.weight / kept.weight, kept.variance
    for name, cards in kept.cards.items():
        variance[name] = _mixed(variance[name], other.variance[name] + (other.cards[name] - cards) ** 2, share)
    kept.pile_variance = _mixed(kept.pile_variance, other.pile_variance + (other.pile - kept.pile) ** 2, share)


def _mixed(variance: float, other: float, share: float) -> float:
    """A rare error counts as a small one, however large: else it would pass for many small ones."""
    excess = other - variance
    return variance + share * min(excess, _SMALL_ERROR**2 + variance + 2 * share * abs(excess))


def _ratio(variance: float) -> float:
    """That of the two-sided geometric distribution with this variance."""
    return variance / (variance + 1 + math.sqrt(2 * variance + 1))
