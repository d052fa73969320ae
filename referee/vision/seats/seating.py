"""Ties an arm to a player, and names the players whom the turns show when nobody has."""

from collections.abc import Collection, Sequence

import numpy as np

from referee.base.arrays import Floats
from referee.rules.observations import SeatFound
from referee.rules.seats import Seat, clock_gap_hours, clock_name
from referee.vision.closeup.lanes import CLOCKS
from referee.vision.seats.arms import Arms, Sighting
from referee.vision.seats.hypotheses import Hypotheses, Player

_STRAY_ARM = 0.0005  # the chance that an arm is anybody's, wherever it seems to come from
_AWARDED_ODDS = 20.0
_OUT_SLAPS = 0.25  # how often a player who is out reaches for the pile, against one who is in
_SURE_TAKER = 0.93
_MAX_DRIFT_HOURS = 1.4  # how wrong a typed seat may be and still be put right
_MISNAMED_HOURS = 0.9  # a found seat that proves to be this far from where it was reported is reported again


class Seating:
    """`found` has the players who were not named, as they should now stand in the log."""

    def __init__(self, seats: Sequence[Seat] | None) -> None:
        self.found: list[SeatFound] = []
        self.out: Collection[str] = ()  # the players who seem to have no part in the game
        self._hypotheses = None if seats else Hypotheses()
        self._clocks: dict[str, float] = {}
        self._arms: dict[str, Arms] = {}
        self._names: dict[float, str] = {}  # by `Player.since_t`
        self.reseat(seats or ())

    @property
    def seats(self) -> tuple[Seat, ...]:
        return tuple(Seat(name, clock) for name, clock in self._clocks.items())

    def reseat(self, seats: Sequence[Seat]) -> None:
        """What was learnt of a place stays with the place."""
        learnt = {self._clocks[name]: arms for name, arms in self._arms.items()}
        self._clocks = {seat.name: seat.clock for seat in seats}
        self._arms = {seat.name: learnt.get(seat.clock) or Arms.at(seat.clock) for seat in seats}
        if self._hypotheses:
            self._names = {-1.0 - number: seat.name for number, seat in enumerate(seats)}
            self._hypotheses = Hypotheses([(since_t, self._arms[name]) for since_t, name in self._names.items()])

    def chances(self, clock: float, left: float = 0, flipping: bool = False) -> dict[str, float]:
        """How likely each player is to own an arm from this direction. `left` is the log-odds that it is a left one."""
        return dict(zip(self._arms, self._shares(Sighting.of(clock, left, flipping))[:, 0].tolist(), strict=True))

    def nearest(self, clock: float, left: float = 0) -> str | None:
        chances = self.chances(clock, left)
        return max(chances, key=lambda name: chances[name], default=None)

    def owners(self, lanes: Floats, lefts: Floats, flipping: bool) -> dict[str, float]:
        """The same, for an arm that has this chance of being in each lane."""
        shares = self._shares(Sighting(CLOCKS, lefts, flipping)) @ lanes + _STRAY_ARM
        return dict(zip(self._arms, (shares / (1 + _STRAY_ARM * len(shares))).tolist(), strict=True))

    @property
    def anybody(self) -> dict[str, float]:
        return {name: 1 / len(self._arms) for name in self._arms}

    def taker(self, lanes: Floats, awarded: str | None) -> tuple[str | None, float | None]:
        """With the chance by the arm alone. Nobody if it might be either of two, since a take overrules the call."""
        owners = self.owners(lanes, np.zeros_like(lanes), False)
        odds = {name: chance * (_AWARDED_ODDS if name == awarded else 1) for name, chance in owners.items()}
        total = sum(odds.values()) + 1 - sum(owners.values())
        return next(((name, owners[name]) for name in odds if odds[name] > _SURE_TAKER * total), (None, None))

    def meet(self, t: float, clock: float, left: float) -> None:
        """Somebody flipped a card. If no players were named, that may show who they are."""
        if not self._hypotheses:
            return
        proven = {player.since_t for player in self._hypotheses.best.players if player.is_proven}
        self._hypotheses.see(t, Sighting.of(clock, left, True))
        players = self._hypotheses.best.players
        self._names = {
            each.since_t: self._names[each.since_t]
            for each in players
            if each.since_t in proven or self._is_well_named(each)
        }
        self._clocks = {name: clock for name, clock in self._clocks.items() if name in self._names.values()}
        self.found = [seat for seat in self.found if seat.player in self._clocks]
        for player in players:
            if player.since_t not in self._names:
                hours = sorted(range(12), key=lambda hour: clock_gap_hours(hour, player.clock))
                name = next(name for name in map(clock_name, hours) if name not in self._clocks)
                self._names[player.since_t], self._clocks[name] = name, player.clock
                self.found = [*self.found, SeatFound(player.since_t, name, player.clock)]
        self._arms = {self._names[player.since_t]: player.arms for player in players}

    def new_pile(self) -> None:
        if self._hypotheses:
            self._hypotheses.new_pile()

    def learn(self, name: str, clock: float, left: float, flipping: bool) -> None:
        """This arm was that player's. Learns where it really comes from, and which hand they flip with."""
        seen = Sighting.of(clock, left, flipping)
        arms = self._arms[name].after(seen)
        if self._hypotheses and not flipping:
            self._hypotheses.see_slap(seen)
        elif not self._hypotheses and clock_gap_hours(arms.seat, self._clocks[name]) <= _MAX_DRIFT_HOURS:
            self._arms = self._arms | {name: arms}

    def _is_well_named(self, player: Player) -> bool:
        name = self._names.get(player.since_t)
        return name is not None and clock_gap_hours(player.clock, self._clocks[name]) < _MISNAMED_HOURS

    def _shares(self, seen: Sighting) -> Floats:
        """Of each player in each direction. What they leave is the share of somebody who has not yet played."""
        rows = [
            arms.fits(seen).sum(0) * (_OUT_SLAPS if name in self.out and not seen.flipping else 1)
            for name, arms in self._arms.items()
        ]
        fits = np.array(rows).reshape(-1, len(seen.clocks))
        newcomers = self._hypotheses.best.newcomers(seen).sum(0) if self._hypotheses and not seen.flipping else 0
        return np.asarray(fits / (fits.sum(0) + newcomers + 1e-12))
