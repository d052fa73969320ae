"""Finds the players from the order of their flips. A player is somebody who takes turns.

Several hypotheses are kept of who sits where. A second hand or a bent elbow makes a poor one, since its seat is passed
over in every round, and so does one seat for two neighbours, since it flips twice in every round.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from referee.base.arrays import Floats
from referee.rules.seats import BY_STACK_HOURS, MAX_PLAYERS, nearest_clock
from referee.vision.closeup.sectors import CLOCKS
from referee.vision.seats.arms import LEFT, RIGHT, Arms, Sighting, handedness

_KEPT, _HOPELESS = 24, 1e-7  # hypotheses, and the share of the best one's weight below which one is dropped
_MIRRORED = 0.05  # the chance that play runs anticlockwise
_AGAIN = 0.2  # that the same player lays the next card: most Munchers take two or three
_PASSED_OVER = 0.04  # that a player with cards seems to be skipped
_RUN_OUT, _DEALT_CARDS = 0.3, 8  # that one has run out who has flipped as many cards as the smallest deal gives
_UNSEEN_SEATS, _FEWEST_UNSEEN = 0.25, 2e-5  # per hour: before play, and however often a place has been passed over
_ELBOW_ROOM_HOURS = 1.15  # few children sit closer together
_STRAY = 1e-4  # per hour: an arm is a known player's, wherever it seems to come from
_STACK_HOURS = 0.8  # how far a seat usually seems to be from its stack
_AT_STACK, _NO_STACK = 2.0, 0.05  # how much likelier a player is at a stack that is nobody's yet, and at none


@dataclass(frozen=True, eq=False)
class Player:
    """`since_t` is when they were first seen, which tells them apart from one hypothesis to the next."""

    since_t: float
    arms: Arms
    clock: float
    flips: int = 0
    passed: int = 0  # times since their last flip

    @property
    def is_proven(self) -> bool:
        return self.flips >= _DEALT_CARDS

    @property
    def pass_chance(self) -> float:
        return _PASSED_OVER if not self.is_proven else 1.0 if self.passed else _RUN_OUT


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """`unseen` is how many players who have not yet played sit at each of `CLOCKS`, per hour."""

    weight: float
    way: int  # 1 for clockwise
    players: tuple[Player, ...]
    unseen: Floats
    stack_clocks: tuple[float, ...] = ()  # of the deal, if all its stacks were seen
    last: Player | None = None  # who laid the top card

    @cached_property
    def free_stacks(self) -> list[float]:
        """Those that no player sits by."""
        owned = {nearest_clock(player.clock, self.stack_clocks, BY_STACK_HOURS) for player in self.players}
        return [clock for clock in self.stack_clocks if clock not in owned]

    @cached_property
    def expected(self) -> Floats:
        """`unseen`, given the stacks."""
        if not self.stack_clocks:
            return self.unseen
        gaps = (CLOCKS - np.array(self.free_stacks)[:, None] + 6) % 12 - 6
        return np.asarray(self.unseen * (_NO_STACK + _AT_STACK * np.exp(-((gaps / _STACK_HOURS) ** 2) / 2).sum(0)))

    def newcomers(self, seen: Sighting) -> Floats:
        """For each side and direction, how likely such an arm is from somebody who has not yet played."""
        unseen = np.interp(seen.seats, CLOCKS, self.expected, period=12) * (len(self.players) < MAX_PLAYERS)
        for player in self.players:
            gaps = np.abs((seen.seats - player.clock + 6) % 12 - 6)
            unseen = unseen * np.minimum(gaps / _ELBOW_ROOM_HOURS, 1) ** 6
        return np.asarray(unseen * handedness(np.zeros(2), seen.flipping)[:, None] * seen.sides)

    def branches(self, t: float, seen: Sighting) -> Iterator["Hypothesis"]:
        """One for each player whose flip it might be."""
        for player in self.players:
            arms, others = player.arms.after(seen), [other for other in self.players if other is not player]
            moved = replace(player, arms=arms, clock=arms.seat)
            fit = float(player.arms.fits(seen).sum()) + _STRAY
            yield self._step(others, moved, fit)
        for side in (RIGHT, LEFT):
            stack_clock = nearest_clock(float(seen.seats[side, 0]), self.free_stacks, BY_STACK_HOURS)
            arms, fit = Arms.first_seen(seen, side, stack_clock), float(self.newcomers(seen)[side, 0])
            yield self._step(self.players, Player(t, arms, arms.seat), fit)

    def after_slap(self, seen: Sighting) -> "Hypothesis":
        owner = max(self.players, key=lambda player: player.arms.fits(seen).sum(), default=None)
        players = (replace(each, arms=each.arms.after(seen)) if each is owner else each for each in self.players)
        return replace(self, players=tuple(players))

    def _step(self, others: Sequence[Player], player: Player, fit: float) -> "Hypothesis":
        unseen, last = self.unseen, self.last
        if last is None:
            turn = 1 / (len(self.players) + 12 * float(self.expected.mean()))
        elif last.since_t == player.since_t:
            turn = _AGAIN
        else:
            step = self.way * (player.clock - last.clock) % 12
            between = self.way * (CLOCKS - last.clock) % 12 < step
            passed = [
                other
                for other in others
                if other.since_t != last.since_t and self.way * (other.clock - last.clock) % 12 < step
            ]
            turn = (1 - _AGAIN) * float(np.prod([other.pass_chance for other in passed]))
            turn *= float(np.exp(-12 * (self.expected * between).mean()))
            unseen = np.maximum(np.where(between, unseen * _PASSED_OVER, unseen), _FEWEST_UNSEEN)
            others = [replace(other, passed=other.passed + 1) if other in passed else other for other in others]
        player = replace(player, flips=player.flips + 1, passed=0)
        return Hypothesis(self.weight * fit * turn, self.way, (*others, player), unseen, self.stack_clocks, player)


class Hypotheses:
    def __init__(self, known: Sequence[tuple[float, Arms]] = (), stack_clocks: tuple[float, ...] = ()) -> None:
        """The `known` players are proven, each since the time given."""
        players = tuple(Player(since_t, arms, arms.seat, _DEALT_CARDS) for since_t, arms in known)
        unseen = np.full(len(CLOCKS), _UNSEEN_SEATS * _PASSED_OVER ** bool(known))
        self._all = [
            Hypothesis(weight, way, players, unseen, stack_clocks) for weight, way in ((1, 1), (_MIRRORED, -1))
        ]

    @property
    def best(self) -> Hypothesis:
        return self._all[0]

    def see(self, t: float, seen: Sighting) -> None:
        """An arm flipped a card. A player who is proven is never given up."""
        proven = {player.since_t for player in self.best.players if player.is_proven}
        kept = (each for each in self._all if proven <= {player.since_t for player in each.players})
        merged: dict[object, Hypothesis] = {}
        for each in sorted((b for old in kept for b in old.branches(t, seen)), key=lambda each: -each.weight):
            # Those that differ only in who laid an earlier card would crowd out the rest.
            key = each.way, frozenset(player.since_t for player in each.players), each.last and each.last.since_t
            merged.setdefault(key, each)
        ranked = list(merged.values())[:_KEPT]
        most = ranked[0].weight
        self._all = [replace(each, weight=each.weight / most) for each in ranked if each.weight > _HOPELESS * most]

    def see_slap(self, seen: Sighting) -> None:
        """A slap takes no turn, and only shows where somebody's other arm comes from."""
        self._all = [each.after_slap(seen) for each in self._all]

    def new_pile(self) -> None:
        """Anybody may lead."""
        self._all = [replace(each, last=None) for each in self._all]
