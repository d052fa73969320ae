"""What a slap, a take and the sight of a stack do to the guesses."""

from collections.abc import Sequence
from dataclasses import replace

from referee.rules.counts.belief import Belief
from referee.rules.counts.cards import unseen_cards
from referee.rules.counts.guess import Branches, Guess
from referee.rules.turns import MOST_OWED

# That the table does not give the pile to the called winner: it plays on, or somebody else takes it.
_NOT_HEEDED, _NOT_HEEDED_IF_EXACT = 0.02, 0.002
_OVERRULED, _OVERRULED_IF_EXACT = 0.03, 0.1
# That a slip slap is not paid for, and that it was a good slap after all.
_PENALTY_WAIVED, _FINE_UNJUST = 0.1, 0.2
# That a pile is taken with no slap seen: on a pattern, on none, and by a Muncher that was not read.
_SLAP_UNSEEN, _UNEARNED, _COUNT_ENDS = 0.05, 0.01, 0.4
# For a slap that was left to the table, against play going on: that it is fined, and that its take goes unseen.
_FINED, _TAKE_UNSEEN = 0.5, 0.05
# That a stack goes from its place though it has cards: as its player flips, and at another time.
_PICKED_UP_AT_A_FLIP, _PICKED_UP = 0.04, 0.3
_STACK_IMAGINED = 0.02


def after_ruling(belief: Belief, name: str) -> Belief:
    """A person has said who has the pile."""
    return replace(belief.changed(lambda guess: guess.give_pile(name)), wrong_taker=0.0)


def after_award(belief: Belief, name: str) -> Belief:
    """The referee has called the pile for this player."""
    branches, not_heeded = Branches(), _NOT_HEEDED_IF_EXACT if belief.exact else _NOT_HEEDED
    for guess in belief.guesses:
        chance = _may_win(belief, guess, name)
        _give(branches, guess, name, chance)
        if not (guess.turns.is_paid and guess.turns.muncher == name):
            branches.add(branches.fork(guess, chance * not_heeded, 1))
    return replace(belief.branched(branches), wrong_taker=not_heeded)


def after_munch(belief: Belief, name: str) -> Belief:
    """The referee has called a count paid. The guesses in which it is not are none the worse for that."""

    def munch(guess: Guess) -> None:
        if guess.turns.is_paid and guess.turns.muncher == name:
            guess.give_pile(name)

    return replace(belief.changed(munch), wrong_taker=belief.error_rate / 10)


def after_slip(belief: Belief, name: str, *, under: bool) -> Belief:
    """A penalty goes on the pile with the offender's next card, or `under` it at once."""
    branches = Branches()
    for guess in belief.guesses:
        child, turns = guess.copy(), guess.turns
        if not guess.cards[name] and turns.muncher == name:
            child.turns = turns.restarted(turns.following(name))
        elif under and not turns.taker:
            child.pay(name)
        elif turns.offenders.count(name) < guess.cards[name]:
            child.turns = turns._replace(offenders=(*turns.offenders, name))
        branches.add(child)
        branches.add(branches.fork(guess, 0.0 if belief.exact and under else _PENALTY_WAIVED, 1))
    return belief.branched(branches)


def after_open_slap(belief: Belief, hands: Sequence[str], *, may_be_slip: bool = False) -> Belief:
    """The slap is left to the table. Any of the `hands` may have been first."""
    branches, unseen = Branches(), _NOT_HEEDED_IF_EXACT if belief.exact else _TAKE_UNSEEN
    for guess in belief.guesses:
        branches.add(guess.copy())
        for name in hands:
            may_pay = may_be_slip and guess.cards[name] and not guess.turns.offenders
            if may_pay and (fined := branches.fork(guess, _FINED)):
                fined.turns = fined.turns._replace(offenders=(name,))
                branches.add(fined)
            _give(branches, guess, name, unseen * _may_win(belief, guess, name))
    return replace(belief.branched(branches), wrong_taker=_NOT_HEEDED)


def after_take(belief: Belief, name: str, *, slapped: bool, slappable: bool) -> Belief:
    """This player was seen to take the pile. `slapped` is for a slap that was left to the table."""
    branches, rate = Branches(), belief.error_rate
    just_fined = bool(belief.guesses[0].turns.offenders)
    earned = 1.0 if slapped else _FINE_UNJUST if just_fined else _SLAP_UNSEEN if slappable else _UNEARNED
    overruled = _OVERRULED_IF_EXACT if belief.exact else _OVERRULED
    mistaken = rate / max(1, len(belief.guesses[0].cards) - 1)
    for guess in belief.guesses:
        turns, may_win = guess.turns, _may_win(belief, guess, name)
        if turns.taker == name or not (guess.pile or turns.taker):
            branches.add(guess.copy())
        elif turns.taker:
            branches.add(branches.fork(guess, mistaken, 1))
            _give(branches, guess, name, overruled * may_win)
        else:
            branches.add(branches.fork(guess, rate / 3, 1))
            if turns.muncher:
                is_other = name != turns.muncher
                _munch(belief, branches, guess, turns.muncher, mistaken if is_other else 1.0, is_other)
            _give(branches, guess, name, earned * may_win, not slapped)
            for other in turns.contenders if may_win < 1 else ():
                _give(branches, guess, other, earned * mistaken, 1)
            if not slappable:  # the card that made the pattern may have been missed
                for child in unseen_cards(belief, guess, earned * may_win * (0.1 if slapped else 0.8)):
                    _give(branches, child, name, 1.0)
    confirmed = name == belief.guesses[0].turns.taker
    return replace(belief.branched(branches), wrong_taker=min(belief.wrong_taker, rate / 10) if confirmed else rate)


def after_stack(belief: Belief, name: str, *, present: bool, wrong: float, just_flipped: bool) -> Belief:
    """`wrong` is the chance that vision was mistaken."""
    branches = Branches()
    for guess in belief.guesses:
        is_empty = not guess.cards[name]
        if present:
            branches.add(guess.copy(min(1.0, _STACK_IMAGINED + wrong) if is_empty else 1.0))
        else:
            picked_up = _PICKED_UP_AT_A_FLIP if just_flipped else _PICKED_UP
            branches.add(guess.copy(1.0 if is_empty else min(1.0, picked_up + wrong)))
    return belief.branched(branches)


def _give(branches: Branches, guess: Guess, name: str, chance: float, errors: int = 0) -> None:
    if child := branches.fork(guess, chance, errors):
        child.give_pile(name)
        branches.add(child)


def _munch(belief: Belief, branches: Branches, guess: Guess, name: str, chance: float, errors: int) -> None:
    """The Muncher's player takes the pile, so whatever was still owed has been paid unseen."""
    turns = guess.turns
    if turns.is_paid:
        _give(branches, guess, name, chance, errors)
    elif turns.at_most and turns.owed < MOST_OWED:
        _give(branches, guess, name, chance * _COUNT_ENDS, errors)
    elif guess.weight * chance > _UNEARNED**3:
        for child in unseen_cards(belief, guess, belief.error_rate * 3):
            if child.turns.muncher == name:
                _munch(belief, branches, child, name, chance, errors)


def _may_win(belief: Belief, guess: Guess, name: str) -> float:
    """A player with no cards is still in while their last card, or their Muncher, is open."""
    turns = guess.turns
    held = guess.cards[name] or name == turns.muncher or belief.exact or belief.cards_since(name) == 0
    return 1.0 if held else belief.chance_not_empty(name)
