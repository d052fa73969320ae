"""Notices the moments of a game: a card lands, a hand slaps, the pile goes. Each later shot adds to the evidence."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from referee.base.arrays import Floats
from referee.base.onnx import Network
from referee.base.paths import network_file
from referee.vision.closeup.heads import AGES_S, DILATIONS, KINDS, WIDTH, Head
from referee.vision.closeup.sectors import ACROSS, OUTWARD, SECTORS, likeliest_clock, sector_chances, sectors_of
from referee.vision.closeup.shots import Shot
from referee.vision.evidence import chance, log_odds

OPEN_S = float(AGES_S[-2])  # after this long, the network has nothing to add about a moment
NOTICING_S = 0.15  # from a card or a hand coming down to the first sign of it
_SAME_MOMENT_S = 0.2  # no two cards land closer together
_LEAST_CHANCE = 0.03  # of a moment that is worth following


@dataclass(eq=False)
class Moment:
    """Everything is a mean over the shots since, in which the later ones count for more."""

    kind: str
    t: float
    odds: float = 0.0  # the log-odds that it happened
    heads: Floats = field(default_factory=lambda: np.zeros((SECTORS, len(Head))))
    raised: bool = False  # by a stop at the pile, and not by the network
    _said: float = 0.0
    _seen: float = 0.0

    @property
    def sectors(self) -> Floats:
        """The chance that each sector's arm did it."""
        return sector_chances(self.heads[:, KINDS.index(self.kind)])

    @property
    def clock(self) -> float:
        """Where that arm comes from."""
        return likeliest_clock(self.sectors)

    @property
    def left(self) -> float:
        """The log-odds that a flipper's hand is a left one."""
        return float(self.sectors @ self.heads[:, Head.LEFT])

    @property
    def place(self) -> Floats:
        """Where a card lies, in card widths."""
        along, across = self.heads[:, [Head.PLACE_ALONG]], self.heads[:, [Head.PLACE_ACROSS]]
        return np.asarray(self.sectors @ (along * OUTWARD + across * ACROSS))

    def add(self, now: float, own: Floats, against: float, heads: Floats) -> None:
        """`own` is the chance of each age that fits this moment, and `against` the chance that there has been none."""
        mass, weight = float(own.sum()), (max(now - self.t, 0) + 0.05) ** 2
        said, seen = weight * (mass + against), weight * mass + 1e-9
        self._said, self._seen = self._said + said + 1e-9, self._seen + seen
        self.odds += (log_odds(mass / (mass + against + 1e-9)) - self.odds) * said / self._said
        self.t += (now - float(own @ AGES_S) / (mass + 1e-9) - self.t) * seen / self._seen
        self.heads = self.heads + (heads - self.heads) * seen / self._seen


class MomentsNetwork(Network):
    def __init__(self) -> None:
        super().__init__(network_file("moments.onnx"))


class Moments:
    """`empty` is the chance that no pile lies there."""

    def __init__(self, network: MomentsNetwork, t: float) -> None:
        self.empty = 0.0
        self._network = network
        self._t = t
        self._sectors: Floats | None = None
        self._kept: deque[Floats] = deque(maxlen=max(DILATIONS))
        self._open: list[Moment] = []

    def see(self, shot: Shot) -> list[Moment]:
        """The moments that this shot is the first to suggest. Those given before go on changing for `OPEN_S`."""
        self._sectors, self._t = sectors_of(shot, self._sectors, shot.t - self._t), shot.t
        heads, shared = self._run(self._sectors)
        self.empty = chance(float(shared[-1]))
        self._open = [moment for moment in self._open if shot.t - moment.t < AGES_S[-1] + _SAME_MOMENT_S]
        new = []
        for kind, odds in zip(KINDS, shared[:-1].reshape(len(KINDS), -1), strict=True):
            shares = np.exp(odds - odds.max())
            new += self._share_out(kind, shares / shares.sum(), heads)
        return new

    def _run(self, sectors: Floats) -> tuple[Floats, Floats]:
        if not self._kept:  # before its first shot, the table looked like that shot
            self._kept.append(np.zeros((len(DILATIONS), SECTORS, WIDTH), np.float32))
            for _ in DILATIONS:
                self._kept[0] = self._network.run(np.hstack([sectors, *self._kept[0]]))[2]
        earlier = [self._kept[-min(back, len(self._kept))][layer] for layer, back in enumerate(DILATIONS)]
        heads, shared, kept = self._network.run(np.hstack([sectors, *earlier]))
        self._kept.append(kept)
        return heads, shared

    def _share_out(self, kind: str, shares: Floats, heads: Floats) -> list[Moment]:
        """The network speaks only of the newest moment, so a newer one is no evidence against an older."""
        ages, times = shares[:-1], self._t - AGES_S
        moments = [moment for moment in self._open if moment.kind == kind]
        if not moments and ages.sum() < _LEAST_CHANCE:
            return []
        spare = ages * (times > max((moment.t + _SAME_MOMENT_S for moment in moments), default=-np.inf))
        new = [Moment(kind, float(times[spare.argmax()]))] if spare.sum() > _LEAST_CHANCE else []
        self._open += new
        if moments := moments + new:
            gaps = np.abs(times - np.array([[moment.t] for moment in moments]))
            for index, moment in enumerate(moments):
                if self._t - moment.t <= OPEN_S or moment in new:
                    own = (gaps.argmin(0) == index) & (gaps[index] < 1.5 * _SAME_MOMENT_S)
                    moment.add(self._t, ages * own, float(shares[-1] + ages @ (~own & (times < moment.t))), heads)
        return new
