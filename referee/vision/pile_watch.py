"""Everything that happens at one pile: its cards, the slaps on it, and who takes it."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from referee.base.arrays import Floats
from referee.base.stopwatch import Stopwatch
from referee.cards.find.outline import centre_and_width, moved
from referee.rules.hint import Hint
from referee.rules.observations import Card, Gap, Retract, Slap, Take
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SPAN_WIDTHS
from referee.vision.closeup.moments import Moment, Moments, MomentsNetwork
from referee.vision.closeup.shots import ArmNetwork, Shot, Shots, area, within
from referee.vision.pile.looks import Look, Looker
from referee.vision.pile.reader import PileReader
from referee.vision.pile.tracker import PileTracker
from referee.vision.scales import PLAIN_ODDS, Scales
from referee.vision.seating import Seating
from referee.vision.slap.judge import SlapJudge
from referee.vision.steady import TableFrame
from referee.vision.view import HandView, PhotoFinish, View

Watched = Card | Slap | Take | Gap | Retract

_NOTICING_S = 0.15  # from a card or a hand coming down to the first sign of it
_OFF_CENTRE_WIDTHS, _OFF_SIZE = 0.35, 0.12  # beyond these the lens is aimed again
_EMPTY, _BARED_AREA = 0.85, 0.25  # the network's chance that there is no pile, and the square widths that must change
_TAKING_S = 1.5  # from the pile's leaving to its place being seen bare
_BLINK_S, _BLIND_S = 0.3, 1.0  # without a picture for this long a card may have gone unseen, and for this it is likely
_BLINK_CHANCE = 0.1


@dataclass(frozen=True)
class Stages:
    """What every pile shares."""

    arms: ArmNetwork
    moments: MomentsNetwork
    scales: Scales
    looker: Looker
    judge: SlapJudge
    seating: Seating
    stopwatch: Stopwatch


class PileWatch:
    def __init__(self, stages: Stages, lens: Lens, first: TableFrame, counted: bool) -> None:
        """If `counted`, the card that lies there in the first frame has been reported already."""
        self.finishes: list[PhotoFinish] = []
        self._unpictured: list[Slap] = []  # their photo finishes wait a frame, so that no call waits for them
        self._stages = stages
        self._shots = Shots(stages.arms, lens, first)
        self._moments = Moments(stages.moments, first.t)
        top = stages.looker.at_middle(self._shots.last) if counted else None
        self.reader = PileReader(stages.looker, stages.scales, self._shots, top)
        self._pile = PileTracker(self.reader, stages.seating)
        self._slaps: dict[Moment, bool] = {}  # those still being judged, and whether their cards have been reported
        self._take: Moment | None = None
        self._slapped_t = -np.inf
        self._seen_t = first.t
        self._tops: deque[Look] = deque(maxlen=3)

    @property
    def lens(self) -> Lens:
        return self._shots.lens

    @property
    def is_bare(self) -> bool:
        """Whether neither a card nor an arm lies where the pile is."""
        shot = self._shots.last
        return area((shot.card | shot.arm) & within(self._place, 0.6)) < _BARED_AREA

    @property
    def horizon(self) -> float:
        slaps = [moment.t for moment in self._slaps if moment.odds > 0]
        return min(self._shots.last.t - _NOTICING_S, self._pile.deciding_from, *slaps)

    @property
    def view(self) -> View:
        shot, top, seating, lens = self._shots.last, self.reader.top, self._stages.seating, self.lens
        to_image = shot.frame.to_image
        hands = tuple(
            HandView(
                seating.nearest(arm.clock, arm.left),
                tuple(moved(lens.from_widths(line), to_image) for line in arm.outlines()),
            )
            for arm in shot.arms
        )
        x, y = moved(np.array([lens.x, lens.y]), to_image)[0].tolist()
        width_px = lens.width_px * float(np.hypot(*to_image[:2, 0]))
        return View((x, y), width_px, moved(top.outline, to_image) if top else None, hands)

    def see(self, frame: TableFrame, hint: Hint) -> list[Watched]:
        self._picture_slaps()
        if frame.jolted:
            return []
        seen: list[Watched] = []
        blind_s, self._seen_t, stopwatch = frame.t - self._seen_t, frame.t, self._stages.stopwatch
        if blind_s > _BLINK_S:
            seen.append(Gap(frame.t, "no picture", None if blind_s > _BLIND_S else _BLINK_CHANCE))
        with stopwatch.stage("arms"):
            shot = self._shots.see(frame)
        if shot is None:
            return seen
        with stopwatch.stage("motion"):
            noticed = self._moments.see(shot)
        self._slaps |= {moment: False for moment in noticed if moment.kind == "slap"}
        self._take = next((moment for moment in noticed if moment.kind == "take"), self._take)
        with stopwatch.stage("pile"):
            seen += self._pile.see(shot, [moment for moment in noticed if moment.kind == "card"], hint.turns)
        with stopwatch.stage("slaps"):
            seen += self._judge(hint, hint_is_old=bool(seen))
        if self._is_gone(shot):
            seen += self._clear(shot, hint)
        elif not shot.moving[within(self._place, 0.8)].any() and all(
            f.is_read or f.noticed < 0 for f in self.reader.flips
        ):
            self._aim()
        return seen

    def flush(self, hint: Hint) -> list[Watched]:
        now = self._shots.last.t
        seen = [*self._pile.slapped(now, now), *self._judge(hint, hint_is_old=False, ending=True)]
        self._picture_slaps()
        return seen

    def _picture_slaps(self) -> None:
        while self._unpictured:
            with self._stages.stopwatch.stage("slaps"):
                self.finishes.append(self._stages.judge.finish(self._unpictured.pop(0), self._shots))

    def _judge(self, hint: Hint, *, hint_is_old: bool, ending: bool = False) -> list[Watched]:
        """The rules hear of the cards under a slap a frame before it is judged, so that their hint is about it."""
        judge, now, seen = self._stages.judge, self._shots.last.t, list[Watched]()
        for moment, cards_told in list(self._slaps.items()):
            # One that a plain slap follows is judged before it: it was a hover, or that slap's first hand.
            overtaken = moment.odds < PLAIN_ODDS and any(o.t > moment.t and o.odds > PLAIN_ODDS for o in self._slaps)
            last = ending or overtaken or judge.is_over(moment, now)
            if not cards_told and (moment.odds > 0 or last) and now - moment.t > _NOTICING_S / 2:
                seen += self._pile.slapped(moment.t, now) if moment.odds > -2 else []
                self._slaps[moment] = True
            if (seen or hint_is_old) and not ending:
                continue
            # What follows a slap, until the next card, is taking, tugging and arguing.
            is_open = self._has_cards and not hint.taker and self._slapped_t <= self._pile.landed_t
            slap = judge.judge(moment, self._shots, self._place, hint, last=last) if is_open else None
            if slap:
                self._unpictured.append(slap)
                seen.append(slap)
                if not hint.turns.order or set(slap.order) & {*hint.turns.order, *hint.last_cards}:
                    self._slapped_t = now
            if slap or last:
                del self._slaps[moment]
        return seen

    @property
    def _has_cards(self) -> bool:
        return self.reader.top is not None or self._pile.landed_t > -np.inf

    @property
    def _place(self) -> Floats:
        return self.reader.top.place(self.lens) if self.reader.top else np.zeros(2)

    def _is_gone(self, shot: Shot) -> bool:
        if self._moments.empty < _EMPTY or not self._has_cards or any(moment.odds > 0 for moment in self._slaps):
            return False
        taken = self._take is not None and self._take.odds > 0 and shot.t - self._take.t < _TAKING_S
        bared = area(self.reader.memory.changed(shot) & within(self._place, 0.6) & ~shot.card) > _BARED_AREA
        return (taken or bared) and shot.t - self._pile.landed_t > 2 * _NOTICING_S

    def _clear(self, shot: Shot, hint: Hint) -> list[Watched]:
        take = self._take if self._take and shot.t - self._take.t < _TAKING_S else None
        t = max(take.t if take else shot.t, self._pile.landed_t + 0.01, self._slapped_t)
        cards = self._pile.slapped(t - _NOTICING_S, shot.t)
        self._pile.clear(shot)
        self._take, self._slapped_t = None, -np.inf
        return [*cards, Take(t, self._stages.seating.taker(take.lanes, hint.taker or hint.gatherer) if take else None)]

    def _aim(self) -> None:
        """Keeps the pile in the middle of the close-up as it wanders."""
        top, lens = self.reader.top, self.lens
        if top is None or top in self._tops or self._unpictured or any(moment.odds > 0 for moment in self._slaps):
            return
        self._tops.append(top)
        centres, widths_px = zip(*(centre_and_width(look.outline) for look in self._tops), strict=True)
        (x, y), width_px = np.mean(centres, axis=0).tolist(), float(np.median([*widths_px, lens.width_px]))
        if (
            np.hypot(x - lens.x, y - lens.y) > _OFF_CENTRE_WIDTHS * lens.width_px
            or abs(width_px / lens.width_px - 1) > _OFF_SIZE
        ):
            self._shots.aim(Lens(x, y, width_px, SPAN_WIDTHS))
            self.reader.memory.aim(self._shots.last)
