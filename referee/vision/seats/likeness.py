"""Whom the arms of one moment resemble. Players are only compared in pairs, by the pixels that tell the two apart.

So siblings who look alike, a part that was never seen and a light that suits nobody's look all say nothing.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from referee.base.arrays import Floats
from referee.vision.closeup.shots import Shot
from referee.vision.seats.looks import FOREARM, LIKE, PARTS, PIXEL_AREA, Look, Patch, patches_of

_UNLIKE, _FOREIGN = 3.0, 5.0  # spreads from a look: it does not fit, and no shadow or glare explains it
_SECTOR_HOURS = 0.6  # an arm is taken to be in every direction this near to its own
# Square widths of one player's colours that are not another's: from too little to plain, to rule the other out,
_PLAIN_AREAS = (0.3, 0.8)
_PEEPING_AREAS = (0.08, 0.2)  # and to show a hand that lies under the other's
_STRANGE_SHARE = 0.8  # of a hand or a wrist
_STRANGE_AREA = 0.25
_RULED_OUT = 0.1  # what is left of a player's share when their colours do not show: they may be hidden, or in shadow
_SHOWN_ODDS = 30  # how far a hand that shows outweighs its direction
_STRANGER = 0.3  # the chance that an arm which is like nobody's is a player's all the same
_KNOWN_SHARE = 0.98
_KEPT_LOOKS = 5  # after a change of light or of jumper, three flips put a look right
_UNKNOWN = Look(*np.full((2, PARTS, 3), np.nan))


class Looks:
    """Each player's last few looks. A look counts once the latest has borne out the others."""

    def __init__(self) -> None:
        self.known: dict[str, Look] = {}
        self._seen: dict[str, list[Look]] = {}

    def add(self, name: str, look: Look) -> None:
        earlier = self._seen.get(name, [])
        self._seen[name] = [*earlier, look][-_KEPT_LOOKS:]
        self.known = {other: known for other, known in self.known.items() if other != name}
        if earlier and Look.usual(earlier).is_like(look):
            self.known[name] = Look.usual(self._seen[name])

    def is_settled(self, name: str) -> bool:
        return name in self.known and len(self._seen[name]) == _KEPT_LOOKS

    def keep_only(self, names: Sequence[str]) -> None:
        self.known = {name: look for name, look in self.known.items() if name in names}
        self._seen = {name: looks for name, looks in self._seen.items() if name in names}


class Likeness:
    """The arms in `shots` whose palms are within `reach_widths`, against the `looks` that were known by then."""

    def __init__(self, shots: Sequence[Shot], reach_widths: float, looks: Mapping[str, Look]) -> None:
        self._shots, self._reach_widths, self._looks = shots, reach_widths, dict(looks)

    @cached_property
    def patches(self) -> list[Patch]:
        """Nothing is measured until this is asked for, and the shots are then let go."""
        shots, self._shots = self._shots, ()
        return [patch for shot in shots for patch in patches_of(shot) if patch.reach_widths < self._reach_widths]

    def look(self, clock: float) -> Look | None:
        """Of the arm from this direction."""
        near = self._near(np.array([clock]))[:, 0]
        return Look.of([patch for patch, is_near in zip(self.patches, near, strict=True) if is_near])

    def weigh(self, names: Sequence[str], shares: Floats, clocks: Floats, *, flipping: bool) -> Floats:
        """Each player's share of each direction, from the `shares` that the direction alone gives them."""
        alone, both = self._contrasts(names, clocks)
        total = shares.sum(0)
        weighed = shares * (1 - (1 - _RULED_OUT) * alone.max(0))
        weighed *= total / (weighed.sum(0) + 1e-12)
        # Somebody whose look is unknown may look like anybody, and so nobody may gain on them.
        known = np.array([name in self._looks for name in names])
        is_known = shares[known].sum(0) > _KNOWN_SHARE
        weighed = np.where(is_known, weighed, shares)
        if flipping:
            return np.asarray(weighed)
        # Of two hands from one direction the networks describe the upper, which came second.
        weighed = np.maximum(weighed, np.minimum((both * weighed[:, None]).max(0), _SHOWN_ODDS * weighed))
        weighed *= total / (weighed.sum(0) + 1e-12)
        return np.asarray(weighed * np.where(is_known & self._is_strange(clocks), _STRANGER, 1))

    def only_match(self, names: Sequence[str], clock: float) -> str | None:
        """The player whom the arm from this direction is like, if it is plainly unlike all the others."""
        alone = self._contrasts(names, np.array([clock]))[0][..., 0] + np.eye(len(names))
        return next((name for name, row in zip(names, alone, strict=True) if row.min() > 0.5), None)

    def _contrasts(self, names: Sequence[str], clocks: Floats) -> tuple[Floats, Floats]:
        """For each two players and each direction, from 0 to 1: the first shows and the second does not; both show."""
        rows = [list(self._looks).index(name) if name in self._looks else len(self._looks) for name in names]
        areas, foreign = (self._twice(each[:, rows][:, :, rows], clocks) for each in self._areas)
        plain = np.interp(areas, _PLAIN_AREAS, (0, 1))
        maybe, surely = (np.interp(each, _PEEPING_AREAS, (0, 1)) for each in (areas, foreign))
        return plain * (1 - maybe.transpose(1, 0, 2)), surely * surely.transpose(1, 0, 2)

    def _is_strange(self, clocks: Floats) -> Floats:
        """For each direction, whether its arm is unlike every known look in most of the shots."""
        near = self._near(clocks)
        return np.asarray(self._strange @ near.astype(float) > np.maximum(near.sum(0) / 2, 1))

    @cached_property
    def _gaps(self) -> list[Floats]:
        """For each patch: by look, part and pixel. The last look is all NaN, and stands for one that is unknown."""
        looks = [*self._looks.values(), _UNKNOWN]
        return [np.array([look.gaps(patch.colours[:, None]).T for look in looks]) for patch in self.patches]

    @cached_property
    def _areas(self) -> Floats:
        """By patch and two looks, how much is like the first and unlike that part of the second; and unlike all of it.

        The second measure does not take a cuff, which is often counted with the hand, for another player's skin.
        """
        areas = np.zeros((2, len(self.patches), len(self._looks) + 1, len(self._looks) + 1))
        for index, (patch, gaps) in enumerate(zip(self.patches, self._gaps, strict=True)):
            own = gaps[:, patch.parts, np.arange(len(patch.parts))]
            like, unlike = (own < LIKE) * PIXEL_AREA, own > _UNLIKE
            areas[:, index] = like @ unlike.T, like @ (unlike & ~(gaps < _UNLIKE).any(axis=1)).T
        return areas

    @cached_property
    def _strange(self) -> Floats:
        strange = []
        for patch, gaps in zip(self.patches, self._gaps, strict=True):
            parts = (gaps[:-1, part, patch.parts == part] for part in range(FOREARM))
            shares = [(own > _FOREIGN).mean(1) for own in parts if own.shape[1] * PIXEL_AREA > _STRANGE_AREA]
            strange.append(bool(shares and self._looks and np.max(shares, axis=0).min() > _STRANGE_SHARE))
        return np.array(strange, float)

    def _near(self, clocks: Floats) -> Floats:
        own = np.array([patch.clock for patch in self.patches])
        return np.asarray(np.abs((own[:, None] - clocks + 6) % 12 - 6) < _SECTOR_HOURS)

    def _twice(self, areas: Floats, clocks: Floats) -> Floats:
        """For each direction, the area that two of its patches reach: one alone may be a blur."""
        each = areas[..., None] * self._near(clocks)[:, None, None]
        return np.asarray(np.sort(np.concatenate([np.zeros((2, *each.shape[1:])), each]), axis=0)[-2])
