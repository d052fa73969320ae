"""The order of play: who lays the next card, and the one after. The rules and vision both follow it from here."""

from functools import lru_cache
from typing import NamedTuple

from referee.rules.labels import muncher_count

# How often a card is not the expected player's: out of turn, or after a card or a slip slap that nobody noticed.
_SURPRISE = 0.04
MOST_OWED = 3
# The least time that a table takes to gather a pile, before its taker can lead.
GATHERING_S = 2.0


class Turns(NamedTuple):
    """`order` has the players as play goes, and `due` is next, or None if anybody may be.

    `ower` has `owed` cards left to pay to the Muncher of `muncher`, or `at_most` so many if it was not read.
    `offenders` owe a penalty. `taker` has the last pile, and has not led yet. The `empty` have no card, and are
    passed over; those who are `maybe_empty` may be.
    """

    order: tuple[str, ...] = ()
    due: str | None = None
    owed: int = 0
    offenders: tuple[str, ...] = ()
    muncher: str | None = None
    ower: str | None = None
    at_most: bool = False
    taker: str | None = None
    empty: frozenset[str] = frozenset()
    maybe_empty: frozenset[str] = frozenset()
    munchers: bool = True

    @property
    def is_paid(self) -> bool:
        """Whether a Muncher's count has ended, so that its player takes the pile."""
        return self.muncher is not None and self.due == self.muncher

    @property
    def next_to_lay(self) -> str | None:
        """An offender's card comes before the next turn."""
        return self.offenders[0] if self.offenders else self.due

    @property
    def contenders(self) -> tuple[str, ...]:
        """Those who hold cards, or whose Muncher may yet win them the pile."""
        return _contenders(self.order, self.empty, self.muncher)

    def following(self, player: str, step: int = 1) -> str | None:
        """The next other player who has a card to flip, or with a `step` of -1 the one before."""
        return _following(self.order, self.empty, player, step)

    def expects(self, player: str) -> bool:
        return self.due is None or player in self._expected()

    def odds(self, player: str) -> float:
        """How many times likelier this player is than if nothing were known."""
        if self.due is None:
            return 1.0
        players, expected = max(len(self.order), 2), self._expected()
        return players * ((1 - _SURPRISE) / len(expected) if player in expected else _SURPRISE / (players - 1))

    def after(self, player: str, label: str) -> "Turns":
        """What to expect once this card is down. A count that is paid by a surprise can no longer be followed."""
        count = (muncher_count(label) or 0) if self.munchers else 0
        if player in self.offenders:
            return self.after_penalty(player)
        if player not in self.order or (self.owed and not count and not self.expects(player)):
            return self.restarted(None)
        if self.is_paid or not self.owed:
            return self.restarted(player).after_flip(player, count)
        return self._replace(muncher=self.muncher or self.following(player, -1), ower=player).after_flip(player, count)

    def after_flip(self, player: str, count: int = 0, at_most: bool = False) -> "Turns":
        """`count` is what the card asks for, if it is a Muncher. During a count only the ower's card pays."""
        return _after_flip(self, player, count, at_most)

    def after_penalty(self, player: str) -> "Turns":
        offenders = list(self.offenders)
        offenders.remove(player)
        return self._replace(offenders=tuple(offenders))

    def restarted(self, due: str | None, taker: str | None = None) -> "Turns":
        """With no count and no penalty."""
        return Turns(self.order, due, 0, (), None, None, False, taker, self.empty, self.maybe_empty, self.munchers)

    def without_cards(self, player: str) -> "Turns":
        return _without_cards(self, player)

    def with_cards(self, player: str) -> "Turns":
        """A count that ended because they had run out goes on."""
        due = player if self.ower == player and self.owed else self.due
        return self._replace(empty=self.empty - {player}, due=due)

    def reordered(self, order: tuple[str, ...], previous: str | None) -> "Turns":
        """Play goes on from `previous`. A Muncher's count stays with whoever was told to pay it."""
        turns = self._replace(order=order)
        if self.muncher or self.taker or previous not in order:
            return turns
        return turns._replace(due=turns.following(previous))

    def _expected(self) -> set[str]:
        """Whether a player is passed over is open for as long as they only may be empty."""
        expected = {name for name in (self.due, *self.offenders, self.muncher if self.at_most else None) if name}
        if self.maybe_empty and self.due in self.order and not self.taker:
            ahead: str | None = self.due
            while ahead in self.maybe_empty and (ahead := self.following(ahead)) and ahead not in expected:
                expected.add(ahead)
            if (behind := self.following(self.due, -1)) in self.maybe_empty:
                expected.add(behind)
        return expected


# The same few positions come round again and again, for each guess at the counts.
@lru_cache(maxsize=4096)
def _following(order: tuple[str, ...], empty: frozenset[str], player: str, step: int) -> str | None:
    place = order.index(player)
    others = (order[(place + step * ahead) % len(order)] for ahead in range(1, len(order)))
    return next((name for name in others if name not in empty), None)


@lru_cache(maxsize=4096)
def _contenders(order: tuple[str, ...], empty: frozenset[str], muncher: str | None) -> tuple[str, ...]:
    return tuple(name for name in order if name not in empty or name == muncher)


@lru_cache(maxsize=4096)
def _after_flip(turns: Turns, player: str, count: int, at_most: bool) -> Turns:
    following = turns.following(player)
    if count:
        plain = turns.restarted(following or player)
        return plain._replace(owed=count, muncher=player, ower=following, at_most=at_most)
    if turns.muncher is None:
        return turns.restarted(following or player)
    if player != turns.ower or not turns.owed:
        return turns
    return turns._replace(owed=turns.owed - 1, due=player if turns.owed > 1 else turns.muncher)


@lru_cache(maxsize=4096)
def _without_cards(turns: Turns, player: str) -> Turns:
    due = turns.due
    if due == player and player != turns.muncher:
        due = turns.muncher or turns.following(player)
    offenders = tuple(name for name in turns.offenders if name != player)
    return turns._replace(empty=turns.empty | {player}, due=due, offenders=offenders)
