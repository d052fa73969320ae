"""Ties an arm to a player, and names the players whom the turns show when nobody has."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from referee.base.arrays import Floats
from referee.rules.observations import Move, SeatFound, Swap
from referee.rules.seats import Seat, clock_gap_hours, clock_name
from referee.vision.closeup.moments import Moment
from referee.vision.closeup.sectors import CLOCKS
from referee.vision.closeup.shots import Shot
from referee.vision.seats.arms import Arms, Sighting
from referee.vision.seats.hypotheses import Hypotheses, Player
from referee.vision.seats.likeness import Likeness, Looks
from referee.vision.seats.looks import Look
from referee.vision.seats.moves import Moves, after_move

_STRAY_ARM = 0.0005  # the chance that an arm is anybody's, wherever it seems to come from
_AWARDED_ODDS = 20.0
_OUT_SLAPS = 0.25  # how often a player who is out reaches for the pile, against one who is in
_SURE_TAKER = 0.93
_MAX_DRIFT_HOURS = 1.4  # how wrong a typed seat may be and still be put right
_MISNAMED_HOURS = 0.9  # a found seat that proves to be this far from where it was reported is reported again
_SHOWN_MOMENTS = 16  # more than are ever being weighed
_SAME_SEAT_HOURS = 0.3


class Learnt(NamedTuple):
    """What is known of one player from before a game."""

    arms: Arms | None
    look: Look | None


class Seating:
    """`found` has the players who were not named, as they should now stand in the log."""

    def __init__(self, seats: Sequence[Seat] | None) -> None:
        self.found: list[SeatFound] = []
        self.playing: Collection[str] = ()  # who has a part in the game, if that is known
        self.stack_clocks: tuple[float, ...] = ()
        self.looks = Looks()
        self._moves = Moves()
        self._moved: list[Move | Swap] = []
        self._shown: dict[Moment, Likeness] = {}
        self._showing: Likeness | None = None
        self._hypotheses = None if seats else Hypotheses()
        self._clocks: dict[str, float] = {}
        self._arms: dict[str, Arms] = {}
        self._names: dict[float, str] = {}  # by `Player.since_t`
        self.reseat(seats or ())

    @property
    def seats(self) -> tuple[Seat, ...]:
        return tuple(Seat(name, clock) for name, clock in self._clocks.items())

    def reseat(self, seats: Sequence[Seat]) -> None:
        """What was learnt of a place stays with the place. Whoever changes places may only have been misnamed."""
        self.looks.keep_only([seat.name for seat in seats if self._clocks.get(seat.name) == seat.clock])
        self._seat(seats)

    def start_afresh(self, seats: Sequence[Seat]) -> None:
        """Forgets all that was learnt or found."""
        self._hypotheses, self._arms, self.looks = None, {}, Looks()
        self._seat(seats)

    def expect(self, stack_clocks: tuple[float, ...]) -> None:
        """A deal has left its stacks there. If nobody has been named or found, that is where the players will be."""
        self.stack_clocks = () if self._arms else stack_clocks
        if not self._arms:
            self._hypotheses = Hypotheses(stack_clocks=stack_clocks)

    def recall(self, players: Mapping[str, Learnt]) -> None:
        """Takes what was learnt earlier. Directions hold only in the same seat, and a look must be borne out."""
        for name, clock in self._clocks.items():
            if (learnt := players.get(name)) is None:
                continue
            if learnt.arms and clock_gap_hours(learnt.arms.seat, clock) < _SAME_SEAT_HOURS:
                self._arms = self._arms | {name: learnt.arms}
            if learnt.look:
                self.looks.add(name, learnt.look)

    def show(self, moment: Moment, shots: Sequence[Shot], reach_widths: float) -> None:
        """The arms of a flip or a take, for the questions that name that moment."""
        likeness = Likeness(shots, reach_widths, self.looks.known)
        if likeness.patches:
            self._shown = dict([*self._shown.items(), (moment, likeness)][-_SHOWN_MOMENTS:])

    @contextmanager
    def showing(self, shots: Sequence[Shot], reach_widths: float) -> Iterator[None]:
        """Meanwhile, a question that names no moment is about the arms in these shots."""
        self._showing = Likeness(shots, reach_widths, self.looks.known) if shots else None
        try:
            yield
        finally:
            self._showing = None

    def shown(self, moment: Moment) -> Likeness | None:
        return self._shown.get(moment)

    def pop_moves(self) -> list[Move | Swap]:
        """Who has been followed to another seat."""
        moved, self._moved = self._moved, []
        return moved

    def _seat(self, seats: Sequence[Seat]) -> None:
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

    def owners(self, sectors: Floats, lefts: Floats, flipping: bool, moment: Moment | None = None) -> dict[str, float]:
        """The same, for an arm that has this chance of being in each sector."""
        shares = self._shares(Sighting(CLOCKS, lefts, flipping), moment) @ sectors + _STRAY_ARM
        return dict(zip(self._arms, (shares / (1 + _STRAY_ARM * len(shares))).tolist(), strict=True))

    @property
    def anybody(self) -> dict[str, float]:
        return {name: 1 / len(self._arms) for name in self._arms}

    def taker(
        self, sectors: Floats, awarded: str | None, moment: Moment | None = None
    ) -> tuple[str | None, float | None]:
        """With the chance by the arm alone. Nobody if it might be either of two, since a take overrules the call."""
        owners = self.owners(sectors, np.zeros_like(sectors), False, moment)
        odds = {name: chance * (_AWARDED_ODDS if name == awarded else 1) for name, chance in owners.items()}
        total = sum(odds.values()) + 1 - sum(owners.values())
        return next(((name, owners[name]) for name in odds if odds[name] > _SURE_TAKER * total), (None, None))

    def meet(self, t: float, clock: float, left: float, moment: Moment | None = None) -> None:
        """Somebody flipped a card. If no players were named, that may show who they are."""
        if self._follow(t, Sighting.of(clock, left, True), moment) or not self._hypotheses:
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
        self.looks.keep_only(list(self._clocks))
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

    def learn(self, name: str, clock: float, left: float, flipping: bool, moment: Moment | None = None) -> None:
        """This arm was that player's. Learns where it really comes from, which hand they flip with, and its look."""
        seen, likeness = Sighting.of(clock, left, flipping), self._likeness(moment)
        if likeness and flipping:
            if self._mover(seen, likeness):
                return
            if look := likeness.look(clock):
                self.looks.add(name, look)
        arms = self._arms[name].after(seen)
        if self._hypotheses and not flipping:
            self._hypotheses.see_slap(seen)
        elif not self._hypotheses and clock_gap_hours(arms.seat, self._clocks[name]) <= _MAX_DRIFT_HOURS:
            self._arms = self._arms | {name: arms}

    def _is_well_named(self, player: Player) -> bool:
        name = self._names.get(player.since_t)
        return name is not None and clock_gap_hours(player.clock, self._clocks[name]) < _MISNAMED_HOURS

    def _likeness(self, moment: Moment | None) -> Likeness | None:
        return self._shown.get(moment) if moment else self._showing

    def _mover(self, seen: Sighting, likeness: Likeness) -> str | None:
        """The player whom this arm is plainly like, if neither of theirs comes from there."""
        settled = [name for name in self._arms if self.looks.is_settled(name)]
        name = likeness.only_match(list(self._arms), float(seen.clocks[0])) if settled else None
        return name if name in settled and self._arms[name].is_far_from(seen) else None

    def _follow(self, t: float, seen: Sighting, moment: Moment | None) -> bool:
        """Whether this flip is by a player who is not in their seat."""
        likeness = self._likeness(moment)
        name = self._mover(seen, likeness) if likeness else None
        if name is None:
            self._moves.stay(self.nearest(float(seen.clocks[0]), float(seen.lefts[0])))
        elif move := self._moves.see(t, name, self._arms[name].seat_for(seen), self.seats):
            self._moved.append(move)
            self._seat(after_move(self.seats, move))
        return name is not None

    def _shares(self, seen: Sighting, moment: Moment | None = None) -> Floats:
        """Of each player in each direction. What they leave is a stranger's, or that of one who has not yet played."""
        names, is_slap = list(self._arms), not seen.flipping
        rows = [
            arms.fits(seen).sum(0) * (_OUT_SLAPS if is_slap and self.playing and name not in self.playing else 1)
            for name, arms in self._arms.items()
        ]
        fits = np.array(rows).reshape(-1, len(seen.clocks))
        newcomers = self._hypotheses.best.newcomers(seen).sum(0) if self._hypotheses and is_slap else 0
        shares = fits / (fits.sum(0) + newcomers + 1e-12)
        likeness = self._likeness(moment)
        if likeness is None or not names:
            return np.asarray(shares)
        if moment and seen.flipping and (mover := self._mover(Sighting.of(moment.clock, 0, True), likeness)):
            return np.asarray((shares + np.array([[name == mover] for name in names])) / 2)
        return likeness.weigh(names, shares, seen.clocks, flipping=seen.flipping)
