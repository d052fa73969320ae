"""Where one player's two arms come from, and how well that is known."""

from dataclasses import dataclass, field

import numpy as np

from referee.base.arrays import Floats

RIGHT, LEFT = 0, 1
_OUTWARDS = np.array([-1.0, 1.0])  # a right arm comes from earlier on the clock than its seat, and a left from later
_ARM_HOURS = 0.75  # by this much: 0.4 with the elbow tucked in, and 1.2 with it out
_TYPED_HOURS, _OTHER_ARM_HOURS = 0.4, 0.7  # how well an arm is known from its seat, and from the other arm
_SPREAD_HOURS, _FLIP_SPREAD_HOURS = 0.25, 0.3  # a tossed card's path is rougher than a resting arm's line
_MIRRORING = 0.6  # of a surprise in one arm is how the elbows are held, which tells of the other arm too
_DRIFT_HOURS = 0.05  # from one sighting to the next
_FREEDOM = 8  # of Student's t: people lean
_RIGHT_HANDED = 0.7
_OTHER_HAND, _OTHER_HAND_FLIPS = 0.3, 0.04  # how often a player slaps, and flips, with the hand that seldom flips
_WRONG_SIDE = 0.02  # how often a hand that is plainly a left or a right is not
_KEPT_FLIPS = 0.9  # the weight that the earlier flips, or slaps, keep at each new one
_GUESSED_SLAPS = 3
_FAR_HOURS = 1.3  # from both of a player's arms: further than anybody leans


@dataclass(frozen=True, eq=False)
class Sighting:
    """An arm from one or several directions. `lefts` are the log-odds that it is a left one."""

    clocks: Floats
    lefts: Floats
    flipping: bool

    @classmethod
    def of(cls, clock: float, left: float, flipping: bool) -> "Sighting":
        return cls(np.array([clock]), np.array([left]), flipping)

    @property
    def sides(self) -> Floats:
        """How much it looks like a right arm, and like a left."""
        return np.asarray(_WRONG_SIDE + (0.5 - _WRONG_SIDE) * (1 + np.tanh(_OUTWARDS[:, None] * self.lefts / 2)))

    @property
    def seats(self) -> Floats:
        """Where its owner would sit, for each side."""
        return np.asarray((self.clocks - _OUTWARDS[:, None] * _ARM_HOURS) % 12)


@dataclass(frozen=True, eq=False)
class Arms:
    """A Kalman filter for each arm's direction. Each array has the right arm, then the left."""

    clocks: Floats
    variances: Floats
    flips: Floats
    slaps: Floats = field(default_factory=lambda: np.zeros(2))

    @classmethod
    def at(cls, seat: float) -> "Arms":
        return cls(seat + _OUTWARDS * _ARM_HOURS, np.full(2, _TYPED_HOURS**2), np.zeros(2))

    @classmethod
    def first_seen(cls, seen: Sighting, side: int, stack_clock: float | None = None) -> "Arms":
        """A stack lies between its player's arms, and so shows how far apart they are."""
        own, seat = np.arange(2) == side, seen.seats[side, 0]
        clocks = seat + _OUTWARDS * _ARM_HOURS
        if stack_clock is not None:
            clocks += ~own * ((stack_clock - seat + 6) % 12 - 6)
        return cls(clocks, np.where(own, _FLIP_SPREAD_HOURS, _OTHER_ARM_HOURS) ** 2, own * 1.0)

    @classmethod
    def seen_at(cls, right: float, left: float, flips: Floats | None = None) -> "Arms":
        clocks = np.array([right, right + (left - right) % 12])
        return cls(clocks, np.full(2, _FLIP_SPREAD_HOURS**2), np.zeros(2) if flips is None else flips)

    @property
    def are_both_known(self) -> bool:
        return bool(self.variances.max() < _TYPED_HOURS**2)

    @property
    def seat(self) -> float:
        weights = 1 / (self.variances + _SPREAD_HOURS**2)
        return float(np.average(self.clocks - _OUTWARDS * _ARM_HOURS, weights=weights)) % 12

    def fits(self, seen: Sighting) -> Floats:
        """For each arm and each direction, how likely this player is to be seen so, per hour."""
        scales = np.sqrt(self.variances + _spread(seen) ** 2)[:, None]
        near = 0.39 / scales * (1 + (self._gaps(seen) / scales) ** 2 / _FREEDOM) ** (-(_FREEDOM + 1) / 2)
        return np.asarray(self._shares(seen.flipping)[:, None] * seen.sides * near)

    def is_far_from(self, seen: Sighting) -> bool:
        return bool(np.abs(self._gaps(seen)).min() > _FAR_HOURS)

    def seat_for(self, seen: Sighting) -> float:
        """Where this player would sit, to be seen so."""
        side = (self._shares(seen.flipping) * seen.sides[:, 0]).argmax()
        return float(self.seat + self._gaps(seen)[side, 0]) % 12

    def after(self, seen: Sighting) -> "Arms":
        """That arm was this player's. The further off it is, the less it teaches."""
        own, gaps = np.arange(2) == self.fits(seen).argmax(), self._gaps(seen)[:, 0]
        variances, noise = self.variances + _DRIFT_HOURS**2 * own, _spread(seen) ** 2
        noise *= (_FREEDOM + gaps**2 / (variances + noise)) / _FREEDOM
        gains = own * variances / (variances + noise)
        flips = self.flips * _KEPT_FLIPS + own if seen.flipping else self.flips
        slaps = self.slaps if seen.flipping else self.slaps * _KEPT_FLIPS + own
        steps = gains * gaps
        steps -= steps[::-1] * _MIRRORING * np.minimum(variances / _TYPED_HOURS**2, 1)
        return Arms(self.clocks + steps, variances * (1 - gains), flips, slaps)

    def _shares(self, flipping: bool) -> Floats:
        """Until a player has slapped, the hand that flips is the best guess at the one that will."""
        guess = handedness(self.flips, flipping)
        return guess if flipping else (self.slaps + _GUESSED_SLAPS * guess) / (self.slaps.sum() + _GUESSED_SLAPS)

    def _gaps(self, seen: Sighting) -> Floats:
        return np.asarray((seen.clocks - self.clocks[:, None] + 6) % 12 - 6)


def handedness(flips: Floats, flipping: bool) -> Floats:
    """The share of each arm, for somebody who has flipped this often with each."""
    other_hand = _OTHER_HAND_FLIPS if flipping else _OTHER_HAND
    usual = (flips + np.array([_RIGHT_HANDED, 1 - _RIGHT_HANDED])) / (flips.sum() + 1)
    return np.asarray(other_hand + (1 - 2 * other_hand) * usual)


def _spread(seen: Sighting) -> float:
    return _FLIP_SPREAD_HOURS if seen.flipping else _SPREAD_HOURS
