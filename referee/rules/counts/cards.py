"""The ways in which a card that was seen, or a gap, can have come about, and the chance of each."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from referee.rules.counts.belief import Belief
from referee.rules.counts.guess import DEALT_VARIANCE, Branches, Guess
from referee.rules.house import BOXED_CARDS, EASY_GAME_CARDS
from referee.rules.turns import GATHERING_S, MOST_OWED

_MUNCHER_SHARE = (BOXED_CARDS - EASY_GAME_CARDS) / BOXED_CARDS
_FACES = 13  # so many times likelier is the same face again from a card that was counted twice
# No child flips twice within the first, and two cards seldom land within the second.
TWO_FLIPS_S, ROOM_FOR_A_CARD_S = 0.4, 0.9
# A skipped turn is more often a card that was missed, unless the observations have been flawless.
_OUT_OF_TURN, _OUT_OF_TURN_IF_EXACT = 0.001, 0.005
# After an overrule, the table has often played on as it was first called.
_OUT_OF_TURN_IF_EXCUSED = 0.3
# That the picture is mirrored, at the first change of player and later.
_MIRRORED, _MIRRORED_LATER, _FIRST_CARDS = 0.003, 3e-5, 2
# Once a game is over, its winner may flip on, and cards land as the table is cleared.
_WINNER_FLIPS_ON, _CLEARING_UP = 0.1, 0.05
_PENALTY_UNSEEN = 0.2
# That a card which follows a pause pays for a slip slap that was not seen, in times the rate of errors.
_UNSEEN_SLIP, _UNSEEN_SLIP_IF_EXACT = 4.0, 0.5
_PAYS_ON = 0.6  # that a Muncher which was not read asks for another card
_SECONDS_PER_CARD = 1.5
_VARIANCE_PER_UNSEEN_CARD = 2.0  # piles of about six cards, each going one way or the other


class Flip(NamedTuple):
    """A card as it was seen. It `asks` for so many cards: 0 for no Muncher, and None if its face does not tell.

    `wrong_card` is the chance that no card of this face landed, and `wrong_flipper` that `player` did not lay it.
    It `repeats` the face and the player of the last card, which landed `since_s` before and made a pattern if
    `slappable`. It is `excused` if the table may have another idea of whose turn it is.
    """

    player: str | None
    asks: int | None
    wrong_card: float = 0.0
    wrong_flipper: float = 0.0
    since_s: float = GATHERING_S
    repeats: bool = False
    slappable: bool = False
    after_win: bool = False
    excused: bool = False


class Explained(NamedTuple):
    """The belief after a card. `doubled` is the chance that there was none, `in_turn` that it was as expected."""

    belief: Belief
    doubled: float
    in_turn: float


def after_card(belief: Belief, flip: Flip) -> Explained:
    step = _Step(belief, flip)
    plain = doubled = 0.0
    for guess in belief.guesses:
        plain += step.as_expected(guess)
    for guess in belief.guesses:
        step.by_surprise(guess)
        step.as_unseen_penalty(guess)
        doubled += step.as_nothing(guess)
    total = sum(guess.weight for guess in step.branches.guesses)
    after = belief.branched(step.branches)
    flipper = after.guesses[0].flipper
    flipped = {**belief.flipped, flipper: belief.flips + 1} if flipper else belief.flipped
    return Explained(replace(after, flips=belief.flips + 1, flipped=flipped), doubled / total, plain / total)


def after_gap(belief: Belief, chance: float) -> Belief:
    """One card may have gone unseen."""
    belief = belief.doubted()
    step, chance = _Step(belief), min(chance, 0.9)
    for guess in belief.guesses:
        step.branches.add(guess.copy(1 - chance))
        for child in step.unseen_card(guess, chance, errors=0):
            step.branches.add(child)
    return belief.branched(step.branches)


def after_blackout(belief: Belief, seconds: float) -> Belief:
    """Play may have gone on unseen for this long, even to its end."""
    belief, branches = after_gap(belief, 0.4), Branches()
    cards = seconds / _SECONDS_PER_CARD
    went_on = min(0.9, cards / 4)
    for guess in belief.guesses:
        branches.add(guess.copy(1 - went_on))
        holders = [name for name, held in guess.cards.items() if held]
        if len(holders) < 2 or not (lost := branches.fork(guess, went_on)):
            continue
        lost.turns = lost.turns.restarted(None)
        lost.pile_variance += min(cards, 3.0) ** 2
        for name in holders:
            lost.add_variance(name, cards * _VARIANCE_PER_UNSEEN_CARD)
        for name in holders:
            if guess.cards[name] <= cards and (ended := branches.fork(lost, lost.chance_of_none(name))):
                ended.correct_count(name, 0)
                branches.add(ended)
        branches.add(lost)
    return belief.branched(branches)


def unseen_cards(belief: Belief, guess: Guess, chance: float) -> Iterator[Guess]:
    """The guess, if the next card landed and was not seen."""
    return _Step(belief).unseen_card(guess, chance)


class _Step:
    """Chances are relative to that of a card from the player who is due."""

    def __init__(self, belief: Belief, flip: Flip | None = None) -> None:
        self.branches = Branches()
        self._belief, self._rate, self._floor = belief, belief.error_rate, belief.any_card_is_last
        self._flip = flip = flip or Flip(None, None)
        self._munchers = _MUNCHER_SHARE if belief.guesses[0].turns.munchers else 0.0
        self._misread = min(0.5, self._rate + flip.wrong_card / 2)
        self._missed = self._rate * (1.0 if flip.since_s > ROOM_FOR_A_CARD_S else 0.1)
        # Errors that leave no trace in the turns, such as a missed payment just before a slap.
        self._drift = 0.0 if belief.exact else self._rate / 4

    def as_expected(self, guess: Guess) -> float:
        """Adds the guesses in which the card is the one that was due, and returns their weight."""
        turns, start = guess.turns, len(self.branches.guesses)
        name = self._flip.player or turns.next_to_lay
        if name is None:
            for place, anybody in enumerate(turns.contenders):
                self._flip_seen(guess, anybody, (0.99 if place else 1.0) / len(turns.order))
        elif name in turns.offenders:
            self._penalty(guess, name, 1.0)
        elif turns.due is None and guess.cards[name]:
            self._flip_seen(guess, name, 1 / len(turns.order))
        elif name == turns.due:
            self._flip_seen(guess, name, _PENALTY_UNSEEN if turns.offenders else 1.0)
        return sum(child.weight for child in self.branches.guesses[start:])

    def as_nothing(self, guess: Guess) -> float:
        """Adds the guess in which no card landed, and returns its weight."""
        flip = self._flip
        if flip.after_win and not self._belief.exact:
            chance = _CLEARING_UP
        elif not flip.repeats:
            chance = self._rate / 10 + flip.wrong_card / 3 + flip.wrong_flipper / 10
        elif flip.since_s < TWO_FLIPS_S:
            chance = 5.0
        else:
            chance = self._rate * (0.5 if self._belief.exact else _FACES / 2) + 3 * flip.wrong_card
        child = guess.copy(chance)
        child.errors += flip.wrong_card < self._rate
        child.flipper = None
        self.branches.add(child)
        return child.weight

    def as_unseen_penalty(self, guess: Guess) -> None:
        """Adds the guess in which the card pays for a slip slap that was not seen. That holds play up."""
        turns, name = guess.turns, self._flip.player
        if name and guess.cards[name] and guess.pile and not turns.offenders and self._flip.since_s > GATHERING_S:
            self._penalty(guess, name, self._rate * (_UNSEEN_SLIP_IF_EXACT if self._belief.exact else _UNSEEN_SLIP), 1)

    def by_surprise(self, guess: Guess) -> None:
        """Adds the guesses in which the card was seen from a player who was not due."""
        turns, flip, name = guess.turns, self._flip, self._flip.player
        if name is None or name in turns.offenders or (guess.cards[name] and turns.due == name):
            return
        wrong_flipper = (self._rate + flip.wrong_flipper) / max(1, len(turns.order) - 1)
        errors = int(flip.wrong_flipper < self._rate)
        if turns.due is None:
            for other in turns.contenders:
                self._flip_seen(guess, other, (other != name) * wrong_flipper / len(turns.order), errors)
            if guess.cards[name]:
                return
        if turns.offenders:
            self._penalty(guess, turns.offenders[0], wrong_flipper, errors)
        elif turns.due:
            self._flip_seen(guess, turns.due, wrong_flipper, errors)
        self._lead_after_unseen_take(guess, name)
        if not guess.cards[name]:
            self._not_empty(guess, name)
            return
        self._after_unseen_cards(guess, name)
        self._passed_over(guess, name)
        self._mirrored(guess, name)
        if flip.excused:
            self._flip_seen(guess, name, _OUT_OF_TURN_IF_EXCUSED)
        else:
            self._flip_seen(guess, name, _OUT_OF_TURN_IF_EXACT if self._belief.exact else _OUT_OF_TURN, 1)

    def unseen_card(self, guess: Guess, chance: float, errors: int = 1) -> Iterator[Guess]:
        turns = guess.turns
        if turns.due and not turns.is_paid and (child := self.branches.fork(guess, chance, errors)):
            yield from self._flipped(child, turns.due, None)

    def _after_unseen_cards(self, guess: Guess, name: str) -> None:
        for one in self.unseen_card(guess, self._missed):
            if one.turns.due == name:
                self._flip_seen(one, name)
                continue
            for two in self.unseen_card(one, self._missed * 3):  # what hides one card often hides the next
                if two.turns.due == name:
                    self._flip_seen(two, name)

    def _passed_over(self, guess: Guess, name: str) -> None:
        """The player who was due has no cards, whatever their count."""
        turns = guess.turns
        if turns.due and not turns.taker and not turns.is_paid and turns.following(turns.due) == name != turns.muncher:
            chance = max(self._floor, guess.chance_of(turns.due, 0) / 10)
            if child := self.branches.fork(guess, chance, 1):
                child.correct_count(turns.due, 0)
                child.turns = child.turns._replace(due=name, ower=turns.ower and name)
                self._flip_seen(child, name)

    def _mirrored(self, guess: Guess, name: str) -> None:
        turns = guess.turns
        previous = turns.muncher or (turns.due and turns.following(turns.due, -1))
        if previous and not turns.taker and not turns.is_paid and turns.following(previous, -1) == name:
            chance = _MIRRORED if self._belief.flips < _FIRST_CARDS else _MIRRORED_LATER
            if child := self.branches.fork(guess, chance):
                child.turns = turns._replace(order=turns.order[::-1], due=name, ower=turns.ower and name)
                self._flip_seen(child, name)

    def _lead_after_unseen_take(self, guess: Guess, name: str) -> None:
        turns, flip = guess.turns, self._flip
        if turns.taker:
            chance = self._belief.wrong_taker / max(1, len(turns.order) - 1)
        elif turns.is_paid and name == turns.muncher:
            self._flip_seen(guess, name)
            return
        elif not guess.pile or flip.since_s < GATHERING_S:
            return
        elif name == turns.muncher and (not turns.at_most or turns.owed < MOST_OWED):
            chance = self._rate * (1.0 if turns.at_most else self._rate * 3)
        else:  # both the slap and the take were missed
            chance = self._rate**2 * (30 if flip.slappable else 1)
        if not guess.cards[name] and name != turns.muncher and self._belief.cards_since(name) > 1:
            chance *= self._belief.chance_not_empty(name)
        if child := self.branches.fork(guess, chance, 1):
            child.give_pile(name)
            self._flip_seen(child, name)

    def _not_empty(self, guess: Guess, name: str) -> None:
        turns = guess.turns
        was_next = turns.due is None or name == turns.ower or (turns.following(name) == turns.due and not turns.taker)
        child = self.branches.fork(guess, self._belief.chance_not_empty(name) * (1.0 if was_next else self._rate), 1)
        if child and child.keep_in(name, 2):
            if self._belief.exact:  # taken at its word, the flip puts them back in
                child.variance[name] = DEALT_VARIANCE
            if was_next and turns.owed and name != turns.muncher:
                child.turns = child.turns._replace(due=name, ower=name)
            self._flip_seen(child, name)

    def _penalty(self, guess: Guess, name: str, chance: float, errors: int = 0) -> None:
        if child := self.branches.fork(guess, chance, errors):
            if name in child.turns.offenders:
                child.turns = child.turns.after_penalty(name)
            child.flipper = name
            for each in self._drawn(child, name):
                self.branches.add(each)

    def _flip_seen(self, guess: Guess, name: str, chance: float = 1.0, errors: int = 0) -> None:
        turns, flip = guess.turns, self._flip
        leads = turns.is_paid and name == turns.muncher
        if leads and not self._belief.exact:
            chance *= (self._rate * 3 if turns.at_most else 0.5) * (1.0 if flip.since_s >= GATHERING_S else 0.04)
        if not (child := self.branches.fork(guess, chance, errors)):
            return
        if leads:
            child.give_pile(name)
        child.flipper = name
        for each in self._flipped(child, name, flip.asks):
            self.branches.add(each)

    def _flipped(self, guess: Guess, name: str, count: int | None) -> Iterator[Guess]:
        """The guesses after this player's turn, for each thing that the card may really have been."""
        if len(guess.turns.contenders) < 2:
            guess.weight *= _WINNER_FLIPS_ON
        elif guess.turns.at_most and guess.turns.owed < MOST_OWED:
            guess.weight *= _PAYS_ON
        guess.slide_penalties_under()
        if not guess.cards[name]:
            return
        before = guess.turns
        for asks, at_most, chance, errors in self._faces(count):
            if child := self.branches.fork(guess, chance, errors):
                child.turns = before.after_flip(name, asks, at_most)
                yield from self._drawn(child, name)

    def _faces(self, count: int | None) -> tuple[tuple[int, bool, float, int], ...]:
        """What a card asks for, whether that is only at most, the chance of it, and whether it was misread."""
        misread, munchers = self._misread, self._munchers
        if count is None:
            return (0, False, 1 - munchers, 0), (MOST_OWED, True, munchers, 0)
        if count:
            return (count, False, 1 - misread, 0), (0, False, misread * 0.7, 1), (MOST_OWED, True, misread * 0.3, 1)
        return (0, False, 1 - misread * munchers, 0), (MOST_OWED, True, misread * munchers, 1)

    def _drawn(self, guess: Guess, name: str) -> Iterator[Guess]:
        """The guess with one card fewer for this player: if that was their last, and if it was not."""
        guess.pay(name)
        guess.variance[name] += self._drift
        guess.pile_variance += self._drift
        last = guess.chance_of_running_out(name)
        if guess.cards[name]:
            last = max(last, self._floor)
            if other := self.branches.fork(guess, last):
                other.correct_count(name, 0)
                other.errors += self._belief.exact
            guess.weight *= 1 - last
        else:
            if (other := self.branches.fork(guess, 1 - last, self._belief.exact)) and not other.keep_in(name):
                other = None
            guess.weight *= last
        yield guess
        if other:
            yield other
