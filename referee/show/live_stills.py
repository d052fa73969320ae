"""The close-ups that a live game's report and highlights need, kept in memory, so that neither needs a recording."""

import bisect
from collections import deque
from dataclasses import replace

import cv2
import numpy as np

from referee.game.referee import Referee
from referee.rules.labels import muncher_count
from referee.rules.observations import Card
from referee.video.frame import Frame
from referee.vision.closeup.maps import SPAN_WIDTHS
from referee.vision.view import PhotoFinish, Still

_MOST_KEPT = 300  # slaps and flips, of about 0.2 MB each
_ROUNDING_S, _REDATED_S = 0.001, 0.6  # a slap may be logged later than it was seen, to keep it after its card
_EVERY_S, _RECENT_S = 0.09, 3.0  # a flip needs few pictures, but may be reported seconds late
_AROUND_FLIP_S = 0.35
_SIDE_PX = 320
_NEWEST_SIGHTINGS = 3


class LiveStills:
    """Of every slap, and of the flips that can be a best play: Munchers, and each player's first.

    One thread adds them, and any may ask.
    """

    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._recent: deque[Still] = deque(maxlen=round(_RECENT_S / _EVERY_S))
        self._slaps: dict[float, list[Still]] = {}  # the pictures of both are JPEG files
        self._flips: dict[float, list[Still]] = {}
        self._revision = referee.revision

    def see(self, frame: Frame) -> Still | None:
        """After the referee has. Returns the close-up, if one was due."""
        referee, view, still = self._referee, self._referee.view, None
        if view.pile and view.card_width_px and not (self._recent and referee.now < self._recent[-1].t + _EVERY_S):
            scale = _SIDE_PX / (SPAN_WIDTHS * view.card_width_px)
            matrix = cv2.getRotationMatrix2D(view.pile, 0, scale)
            matrix[:, 2] += _SIDE_PX / 2 - np.array(view.pile)
            still = Still(referee.now, cv2.warpAffine(frame.image, matrix, (_SIDE_PX, _SIDE_PX)), ())
            self._recent.append(still)
        if referee.revision != self._revision:
            self._revision = referee.revision
            self._keep_flips()
        return still

    def add(self, finish: PhotoFinish) -> None:
        self._slaps = _with(self._slaps, finish.t, list(finish.stills))

    def at(self, t: float) -> list[Still]:
        slaps = self._slaps
        times = sorted(slaps)
        index = bisect.bisect(times, t + _ROUNDING_S)
        of_slap = slaps[times[index - 1]] if index and t - times[index - 1] < _REDATED_S else []
        kept = self._flips.get(t, of_slap)
        return [replace(still, image=np.asarray(cv2.imdecode(still.image, cv2.IMREAD_COLOR))) for still in kept]

    def _keep_flips(self) -> None:
        beginners = {player.name for player in self._referee.state.players if player.stats.flips <= 1}
        cards = (each for each in self._referee.history(_NEWEST_SIGHTINGS) if isinstance(each, Card))
        for card in cards:
            if card.t > 0 and card.t not in self._flips and (muncher_count(card.card) or card.player in beginners):
                stills = [still for still in self._recent if abs(still.t - card.t) <= _AROUND_FLIP_S]
                self._flips = _with(self._flips, card.t, stills)


def _with(kept: dict[float, list[Still]], t: float, stills: list[Still]) -> dict[float, list[Still]]:
    """A new dictionary, since another thread may be reading the old one."""
    packed = [
        replace(still, image=cv2.imencode(".jpg", still.image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1]) for still in stills
    ]
    return dict([*kept.items(), (t, packed)][-_MOST_KEPT:])
