"""The order network: it looks at a whole slap at once, and says whether it was one and which hand was first."""

from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from referee.base.arrays import Floats
from referee.base.onnx import Network
from referee.base.paths import network_file
from referee.vision.closeup.flow import FLOWS, flows_of
from referee.vision.closeup.heads import LAG_UNIT_S
from referee.vision.closeup.sectors import FEATURES, SECTORS, likeliest_clock, sector_chances, sectors_of
from referee.vision.closeup.shots import Shot, Shots
from referee.vision.evidence import chance


class Head(IntEnum):
    """What is said of each sector."""

    FIRST = 0  # log-odds against the other sectors
    TOUCHED = 1  # log-odds that it has a hand in the slap
    LAG = 2  # after the first hand
    LEFT = 3
    # Of the next three, only the mean over the sectors counts.
    SLAPPED = 4  # log-odds that there was a slap
    TIED = 5  # log-odds that it was a dead heat
    TIME = 6  # of the first touch, after the time that was asked about
    SPREAD = 7  # the log of the lag's standard deviation


SHOTS = 19
BEFORE_S, AFTER_S = 0.3, 0.33  # of the first touch
INPUTS = FEATURES + FLOWS + 2  # and the time since the touch, and whether there is a shot at all

_LOOK_BACK_S = BEFORE_S + 0.1  # a flow needs the shot before
_DEAD_HEAT_ODDS = 4.0  # added to the network's, which favours one hand in many a dead heat
_SECOND_VIEW_SHARE = 0.7  # fewer spare pictures are only a camera's uneven timing


@dataclass(frozen=True, eq=False)
class Order:
    """What the network made of one slap: a row of `Head`s for each sector."""

    heads: Floats

    @property
    def odds(self) -> float:
        """That a hand had come down by the time that was asked about."""
        return float(self.heads[:, Head.SLAPPED].mean())

    def tied(self, beside: int | None) -> float:
        """The chance of a dead heat. Only its lag says that a hand `beside` the first, and not on it, was late."""
        odds = float(self.heads[:, Head.TIED].mean())
        if beside is None:
            return chance(odds)
        return chance(odds + _DEAD_HEAT_ODDS - (max(self.lags_s[beside], 0) / self.spread_s(beside)) ** 2 / 2)

    @property
    def after_s(self) -> float:
        """From the time that was asked about to the first touch."""
        return float(self.heads[:, Head.TIME].mean()) * LAG_UNIT_S

    def spread_s(self, sector: int) -> float:
        """The standard deviation of that hand's lag."""
        return float(np.exp(self.heads[sector, Head.SPREAD])) * LAG_UNIT_S

    @property
    def sectors(self) -> Floats:
        """The chance that each sector's hand was first."""
        return sector_chances(self.heads[:, Head.FIRST])

    @property
    def clock(self) -> float:
        """Where that arm comes from."""
        return likeliest_clock(self.sectors)

    @property
    def lags_s(self) -> dict[int, float]:
        """The sector of each hand in the slap, and how long after the first touch it came."""
        odds = self.heads[:, Head.TOUCHED]
        peaks = np.flatnonzero((odds > 0) & (odds >= np.roll(odds, 1)) & (odds > np.roll(odds, -1)))
        return {int(sector): float(self.heads[sector, Head.LAG]) * LAG_UNIT_S for sector in peaks}


class OrderNetwork:
    def __init__(self) -> None:
        self._network = Network(network_file("order.onnx"))
        self._rows = WeakKeyDictionary[Shot, Floats]()

    def prepare(self, shots: Shots, t: float) -> list[tuple[Floats, Floats]]:
        """The rows of a slap at `t`, and their ages. They are kept, so an early call saves time at the verdict.

        The network knows 30 pictures a second. A fast camera's spare ones are a second view of the slap.
        """
        start, end = t - _LOOK_BACK_S, t + AFTER_S
        usual, spare = shots.between(start, end), shots.spares_between(start, end)
        views = [usual, spare] if len(spare) >= _SECOND_VIEW_SHARE * len(usual) else [usual]
        return [(rows_of(view, self._rows), np.array([shot.t - t for shot in view[1:]])) for view in views]

    def order(self, shots: Shots, t: float) -> Order:
        heads = [self._network.run(window(*view)[None])[0][0] for view in self.prepare(shots, t)]
        return Order(np.mean(heads, axis=0))


def rows_of(shots: Sequence[Shot], known: MutableMapping[Shot, Floats]) -> Floats:
    """The sectors and flows of each shot but the first. Those that are not `known` become so."""
    for before, shot in pairwise(shots):
        if shot not in known:
            earlier = known[before][:, :FEATURES] if before in known else sectors_of(before, None, 0)
            known[shot] = np.hstack([sectors_of(shot, earlier, shot.t - before.t), flows_of(before, shot)])
    return np.array([known[shot] for shot in shots[1:]], np.float32).reshape(-1, SECTORS, FEATURES + FLOWS)


def window(rows: Floats, ages_s: Floats) -> Floats:
    """The network's input, from rows that were shot this long after the touch."""
    kept = np.flatnonzero((ages_s > -BEFORE_S) & (ages_s < AFTER_S))[-SHOTS:]
    given = np.zeros((SHOTS, SECTORS, INPUTS), np.float32)
    used = given[SHOTS - len(kept) :]
    used[..., :-2], used[..., -2], used[..., -1] = rows[kept], ages_s[kept, None] / AFTER_S, 1
    return given
