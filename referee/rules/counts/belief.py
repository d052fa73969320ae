"""The guesses at one time, what they agree on, and what a person's word does to them."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

from referee.rules.counts.guess import DEALT_VARIANCE, Branches, Guess
from referee.rules.turns import Turns

# Before a game has shown its own rate, each kind of error is expected once in 250 cards, on the strength of 75.
_PRIOR_ERRORS, _PRIOR_CARDS = 0.3, 75
_KINDS_OF_ERROR = 3  # missed, doubled and given to the wrong player: a wrong face seldom shows
_LEAST_RATE = 0.002
# A deal can be uneven, and a deck short of a card or two.
_DEAL_VARIANCE = 0.3
# That any card is its player's last, whatever their count. If vision saw no deal, the video may begin in mid-game.
_ANY_CARD_IS_LAST, _ANY_CARD_IS_LAST_WITH_NO_DEAL = 1.5e-4, 5e-4
# That a player who is empty in a guess still has cards: at first, at the least, and if the guess is taken at its word.
_NOT_EMPTY, _NOT_EMPTY_AT_LEAST, _NOT_EMPTY_IF_EXACT = 0.01, 1e-5, 0.5
# A count that is less likely than this to be right is in doubt.
_RIGHT = 2 / 3
# That a person finds a count to be far from what a guess has.
_FAR_OFF = 1e-3


@dataclass(frozen=True)
class Belief:
    """`guesses` weigh 1 in all, the heaviest first, and are never changed once they are here.

    It is `exact` for as long as no observation has come with a doubt, and none has contradicted another. `flips`
    counts the cards, and `flipped` has the number of each player's last. `wrong_taker` is the chance that the last
    pile went to somebody else.
    """

    guesses: tuple[Guess, ...]
    exact: bool = True
    from_vision: bool = False
    deal_seen: bool = False
    flips: int = 0
    flipped: Mapping[str, int] = field(default_factory=dict)
    wrong_taker: float = 0.0

    @classmethod
    def dealt(
        cls, order: tuple[str, ...], cards: Mapping[str, int], counted: Collection[str], *, munchers: bool
    ) -> "Belief":
        turns = Turns(order, empty=frozenset(name for name in order if not cards[name]), munchers=munchers)
        variance = {name: 0.0 if name in counted else DEALT_VARIANCE for name in cards}
        return cls((Guess(1.0, turns, dict(cards), variance),))

    def __deepcopy__(self, _: object) -> "Belief":
        return self

    @property
    def error_rate(self) -> float:
        """The chance of each kind of error at an observation that gives no sign of it."""
        errors = _PRIOR_ERRORS + self.guesses[0].errors / _KINDS_OF_ERROR
        return max(_LEAST_RATE, errors / (_PRIOR_CARDS + self.flips))

    @property
    def any_card_is_last(self) -> float:
        return _ANY_CARD_IS_LAST_WITH_NO_DEAL if self.from_vision and not self.deal_seen else _ANY_CARD_IS_LAST

    def chance(self, holds: Callable[[Turns], bool]) -> float:
        """Observations that are `exact` are taken at their word."""
        if self.exact:
            return float(holds(self.guesses[0].turns))
        return sum(guess.weight for guess in self.guesses if holds(guess.turns))

    def chance_empty(self, name: str) -> float:
        return self.chance(lambda turns: name in turns.empty)

    def variance(self, name: str, cards: int) -> float:
        """How far off this count of a player's may be."""
        if self.exact:
            return 0.0
        return sum(guess.weight * (guess.variance[name] + (guess.cards[name] - cards) ** 2) for guess in self.guesses)

    def doubts(self, name: str, cards: int) -> bool:
        return not self.exact and sum(guess.weight * guess.chance_of(name, cards) for guess in self.guesses) < _RIGHT

    def cards_since(self, name: str) -> int:
        """How many have been laid since this player's last."""
        return self.flips - self.flipped.get(name, 0)

    def chance_not_empty(self, name: str) -> float:
        """That a guess is wrong to have this player empty. It halves with each card, after a round without theirs."""
        if self.exact:
            return _NOT_EMPTY_IF_EXACT
        passed = max(0, self.cards_since(name) - len(self.guesses[0].turns.contenders) - 1)
        return max(_NOT_EMPTY_AT_LEAST, _NOT_EMPTY * 0.5**passed)

    def branched(self, branches: Branches) -> "Belief":
        belief = replace(self, guesses=branches.merged(exact=self.exact))
        return belief.doubted() if belief.guesses[0].errors else belief

    def changed(self, change: Callable[[Guess], object]) -> "Belief":
        """The same change to every guess, which may be one to its weight."""
        branches = Branches()
        for guess in self.guesses:
            child = guess.copy()
            change(child)
            branches.add(child)
        return self.branched(branches)

    def weighed(self, chance: Callable[[Turns], float]) -> "Belief":
        def weigh(guess: Guess) -> None:
            guess.weight *= chance(guess.turns)

        return self.changed(weigh)

    def with_turns(self, change: Callable[[Turns], Turns]) -> "Belief":
        def turn(guess: Guess) -> None:
            guess.turns = change(guess.turns)

        return self.changed(turn)

    def doubted(self) -> "Belief":
        """Once one observation is in doubt, so is the deal."""
        if not self.exact:
            return self
        guesses = tuple(guess.copy() for guess in self.guesses)
        for guess in guesses:
            for name, cards in guess.cards.items():
                if cards and guess.variance[name]:
                    guess.add_variance(name, _DEAL_VARIANCE)
        return replace(self, guesses=guesses, exact=False)

    def with_counts(self, counts: Mapping[str, int], *, dealt: bool = False) -> "Belief":
        """A person has counted. The doubt that is left in any count is no more than the others can make up."""

        def fix(guess: Guess) -> None:
            guess.weight *= math.prod(max(_FAR_OFF, guess.chance_of(*count)) for count in sorted(counts.items()))
            guess.set_counts(counts, dealt=dealt)
            guess.variance |= dict.fromkeys(counts, 0.0)
            held = {other: guess.variance[other] for other, count in guess.cards.items() if count}
            for other, variance in held.items():
                guess.variance[other] = min(variance, max(DEALT_VARIANCE, sum(held.values()) - variance))

        return replace(self, guesses=self.guesses[:1] if self.exact else self.guesses).changed(fix)

    def with_player(self, name: str, order: tuple[str, ...]) -> "Belief":
        """Seats a player who has no cards."""

        def seat(guess: Guess) -> None:
            guess.cards[name], guess.variance[name] = 0, DEALT_VARIANCE
            guess.turns = guess.turns._replace(order=order, empty=guess.turns.empty | {name})

        return self.changed(seat)

    def without_player(self, name: str) -> "Belief":
        """Their cards are dealt to the others, their Muncher goes with them, and their debt passes on."""

        def unseat(guess: Guess) -> None:
            turns = guess.turns
            heir = turns.following(name)
            if turns.muncher == name or turns.taker == name:
                guess.turns = turns.restarted(heir)
            elif turns.ower == name:
                ower = heir if heir != turns.muncher else None
                guess.turns = turns._replace(ower=ower, due=ower if ower and turns.owed else turns.muncher)
            guess.set_count(name, 0, dealt=True)
            del guess.cards[name], guess.variance[name]
            order = tuple(other for other in turns.order if other != name)
            guess.turns = guess.turns._replace(order=order, empty=guess.turns.empty - {name})
            guess.flipper = None if guess.flipper == name else guess.flipper

        return self.changed(unseat)
