"""Notices when the referee is blind, and why, so that the table is told what would help."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from referee.base.arrays import Image
from referee.cards.find.outline import moved
from referee.rules.doubt import is_likely
from referee.rules.labels import UNKNOWN
from referee.rules.observations import Card, Gap, Seen, Slap, Take
from referee.vision.activity import Activity, Play
from referee.vision.closeup.lens import Lens
from referee.vision.repair.samples import sampled
from referee.vision.steady import TableFrame

LEAST_CARD_PX = 40  # across a narrower card, a Muncher's digit is under six pixels high

_PATIENCE_S = 2.5  # longer than it takes to pick a phone up, or to put it back
_SETTING_UP_S = 8.0  # the same before there is a pile, and for a picture in which not even an arm would show
_AGAIN_S = 30.0  # before the same cause is reported again
_UNREAD_CARDS = 4  # in a row
_ENDING_S = 6.0  # after a card, a slap and the taking of the pile still account for the arms that come
_LIGHT_GAP_S = 0.5  # between looks at the light
# Of 255. A dark cloth alone is no fault, so the picture must be dim on average and have nothing bright in it.
_DARK_MEAN, _DARK_HIGHLIGHT, _BLACK_HIGHLIGHT = 45, 120, 20
_BURNT_LEVEL, _BURNT_SHARE, _WHITE_SHARE = 250, 0.3, 0.9
_VEILED = 0.5  # the darkest level over the brightest. A clear picture has shadows and print
_BLURRED_WIDTHS = 0.12  # the sharpest edges are this broad
_HAND_WIDTHS = 2.0  # a moving hand's trail
_ELSEWHERE_WIDTHS = 2.0


class Blindness:
    def __init__(self) -> None:
        self._activity = Activity()
        self._spent_s = dict.fromkeys(("unsteady", "out of view", "too dark", "too bright"), 0.0)
        self._told_t: dict[str, float] = {}
        self._unread: deque[bool] = deque([False], maxlen=_UNREAD_CARDS)
        self._light: str | None = None
        self._is_won = False  # a pile may be argued over for any time before it is taken
        self._t, self._read_t, self._light_t = np.inf, -np.inf, -np.inf

    def note(self, t: float, seen: Sequence[Seen], *, dealing: bool = False) -> None:
        """What vision has made out, at the pile or at a place that may be it."""
        cards = [each for each in seen if isinstance(each, Card)]
        read = [card.card != UNKNOWN and is_likely(card.confidence) for card in cards]
        self._unread.extend(card.card == UNKNOWN for card in cards)
        if any(read):
            self._read_t = t
        is_recent = t - self._read_t < _ENDING_S
        slapped = is_recent and any(isinstance(each, Slap) for each in seen)
        taken = (is_recent or self._is_won) and any(isinstance(each, Take) for each in seen)
        if any(read) or slapped or taken or dealing:
            self._is_won = slapped
            self._activity.restart(t)
            self._spent_s |= {"too dark": 0.0, "too bright": 0.0}

    def see(self, frame: TableFrame, pile: Lens | None, fault: str | None) -> list[Gap]:
        """A gap whose reason is the likeliest cause. `fault` is one that the camera is known to have just now."""
        causes = self._lasting(frame, pile)
        play = self._activity.see(frame)
        if pile and all(self._unread):
            play = Play(pile.x, pile.y, pile.width_px * _HAND_WIDTHS)
        if play:
            self._activity.restart(frame.t)
            self._unread.append(False)
            causes = causes or [_cause(frame, play, pile, fault)]
        new = [cause for cause in causes if frame.t - self._told_t.get(cause, -np.inf) > _AGAIN_S]
        self._told_t |= dict.fromkeys(new, frame.t)
        return [Gap(frame.t, cause) for cause in new]

    def _lasting(self, frame: TableFrame, pile: Lens | None) -> list[str]:
        """The causes that hide the arms too, so that there is no telling whether anybody plays."""
        if frame.t - self._light_t > _LIGHT_GAP_S:
            self._light_t, self._light = frame.t, _hopeless_light(frame.image)
        holds = {self._light, "unsteady" if frame.jolted and not self._light else None}
        if pile and not _is_in_view(frame, pile.x, pile.y, 0):
            holds.add("out of view")
        step_s, self._t = min(max(frame.t - self._t, 0), 0.2), frame.t
        lasting = []
        for cause, spent_s in self._spent_s.items():
            patience_s = _PATIENCE_S if pile and cause in ("unsteady", "out of view") else _SETTING_UP_S
            self._spent_s[cause] = min(max(spent_s + (step_s if cause in holds else -step_s / 2), 0), patience_s)
            if self._spent_s[cause] >= patience_s:
                lasting.append(cause)
        return lasting


def is_dark(image: Image) -> bool:
    levels = _brightest(image)
    return bool(levels.mean() < _DARK_MEAN and _highlight(levels) < _DARK_HIGHLIGHT)


def _brightest(image: Image) -> Image:
    blue, green, red = cv2.split(sampled(image))
    return cv2.max(cv2.max(blue, green), red)


def _highlight(levels: Image) -> int:
    return int(np.sort(levels, None, "stable")[-1 - levels.size // 200])


def _hopeless_light(image: Image) -> str | None:
    samples = sampled(image)
    if _highlight(samples[..., 1]) < _BLACK_HIGHLIGHT:
        return "too dark"
    return "too bright" if np.mean(samples[..., 1] >= _BURNT_LEVEL) > _WHITE_SHARE else None


def _is_in_view(frame: TableFrame, x: float, y: float, margin_px: float) -> bool:
    (x, y), (height, width) = moved(np.array([x, y]), frame.to_image)[0].tolist(), frame.image.shape[:2]
    return bool(min(x, y, width - x, height - y) > margin_px)


def _cause(frame: TableFrame, play: Play, pile: Lens | None, fault: str | None) -> str:
    is_followed = pile and np.hypot(play.x - pile.x, play.y - pile.y) < _ELSEWHERE_WIDTHS * pile.width_px
    card_px = pile.width_px if pile and is_followed else play.hand_px / _HAND_WIDTHS
    if fault:
        return fault
    if is_dark(frame.image):
        return "too dark"
    if np.mean(_brightest(frame.image) >= _BURNT_LEVEL) > _BURNT_SHARE:
        return "too bright"
    if _is_veiled(frame.image):  # before the size, which cannot be judged through fog
        return "hazy"
    if card_px < LEAST_CARD_PX:
        return "too far"
    if _is_blurred(Lens(play.x, play.y, card_px, 2), frame):
        return "hazy"
    if not _is_in_view(frame, play.x, play.y, card_px):
        return "out of view"
    return "wrong place" if pile and not is_followed else "unreadable"


def _is_veiled(image: Image) -> bool:
    """Fog and a greasy lens lift the shadows."""
    darkest, brightest = np.quantile(cv2.cvtColor(sampled(image), cv2.COLOR_BGR2GRAY), (0.002, 0.998))
    return bool(darkest > _VEILED * brightest)


def _is_blurred(lens: Lens, frame: TableFrame) -> bool:
    close = cv2.cvtColor(lens.cut(frame), cv2.COLOR_BGR2GRAY)
    steepest = np.quantile(cv2.morphologyEx(close, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), 0.995) / 2
    return bool(np.ptp(close) > _BLURRED_WIDTHS * lens.width_px * steepest)
