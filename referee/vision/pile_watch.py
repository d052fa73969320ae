"""Everything that happens at one pile: its cards, the slaps on it, and who takes it."""

import numpy as np

from referee.base.arrays import Floats
from referee.cards.find.outline import moved
from referee.rules.hint import Hint
from referee.rules.labels import UNKNOWN
from referee.rules.observations import Card, Gap, Retract, Slap, Take
from referee.video.frame import Frame
from referee.vision.aiming import Aimer
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.moments import NOTICING_S, Moment, Moments
from referee.vision.closeup.shots import Shot, Shots, area, within
from referee.vision.pile.reader import PileReader
from referee.vision.pile.tracker import PileTracker
from referee.vision.seats.arm_watch import ArmWatch
from referee.vision.seats.seating import Seating
from referee.vision.slap.tracker import SlapTracker
from referee.vision.stages import Stages
from referee.vision.steady import TableFrame
from referee.vision.takes import BARED_AREA, TakeWatch
from referee.vision.view import HandView, View

Watched = Card | Slap | Take | Gap | Retract

LEAST_GAP_S = 0.025  # between frames: the moments network has seen no more than 30 a second
_BLINK_S, _BLIND_S = 0.3, 1.0  # without a picture for this long a card may have gone unseen, and for this it is likely
_BLINK_CHANCE = 0.1


class PileWatch:
    def __init__(self, stages: Stages, seating: Seating, lens: Lens, first: TableFrame, counted: bool) -> None:
        """If `counted`, the card that lies there in the first frame has been reported already."""
        self.seating = seating
        self.has_read = False  # the last card could be read, which shows that the lens is right
        self._stages = stages
        self._shots = Shots(stages.arms, lens, first)
        self._moments = Moments(stages.moments, first.t)
        top = stages.looker.at_middle(self._shots.last) if counted else None
        self.reader = PileReader(stages.looker, stages.weights, self._shots, top)
        self._pile = PileTracker(self.reader, seating)
        self.slaps = SlapTracker(stages.judge, self._shots, seating)
        self.arms, self._takes, self._aimer = ArmWatch(self._shots, seating), TakeWatch(), Aimer()
        self._seen_t = self._spare_t = first.t

    @property
    def lens(self) -> Lens:
        return self._shots.lens

    @property
    def shot(self) -> Shot:
        return self._shots.last

    @property
    def is_bare(self) -> bool:
        """Whether neither a card nor an arm lies where the pile is."""
        shot = self._shots.last
        return area((shot.card | shot.arm) & within(self.place, 0.6)) < BARED_AREA

    @property
    def is_deciding(self) -> bool:
        """Whether a card or a slap is about to be reported."""
        return min(self._pile.deciding_from, self.slaps.deciding_from) < np.inf

    @property
    def horizon(self) -> float:
        return min(self._shots.last.t - NOTICING_S, self._pile.deciding_from, self.slaps.deciding_from)

    @property
    def view(self) -> View:
        shot, top, seating, lens = self._shots.last, self.reader.layout.top, self.seating, self.lens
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
        stopwatch = self._stages.stopwatch
        with stopwatch.stage("slaps"):
            self.slaps.picture()
        if frame.jolted:
            return []
        seen: list[Watched] = []
        blind_s, self._seen_t = frame.t - self._seen_t, frame.t
        if blind_s > _BLINK_S:
            seen.append(Gap(frame.t, "no picture", None if blind_s > _BLIND_S else _BLINK_CHANCE))
        with stopwatch.stage("arms"):
            shot = self._shots.see(frame)
        if shot is None:
            with stopwatch.stage("slaps"):
                return [*seen, *self._judge(hint)] if self.slaps.is_judging else seen
        with stopwatch.stage("motion"):
            noticed = self._moments.see(shot)
        self.slaps.notice(noticed, self.place)
        self._takes.notice(noticed)
        with stopwatch.stage("arms"):
            self.arms.see(noticed)
        with stopwatch.stage("pile"):
            seen += self._pile.see(shot, [moment for moment in noticed if moment.kind == "card"], hint)
            for t in self.slaps.pop_touches():
                seen += self._pile.slapped(t, shot.t)
        self.has_read = next((each.card != UNKNOWN for each in reversed(seen) if isinstance(each, Card)), self.has_read)
        # The rules hear of the cards under a slap a frame before it is judged, so that their hint is about it.
        if not seen:
            with stopwatch.stage("slaps"):
                seen += self._judge(hint)
        if self._is_gone(shot):
            seen += self._clear(shot, hint)
        elif self._is_calm(shot) and not hint.slappable:
            self._aim()
        return seen

    def keep_spare(self, frame: Frame) -> None:
        """A fast camera's picture that comes too soon after the last to be seen."""
        if frame.t - self._shots.now > LEAST_GAP_S / 2 and self._spare_t < self._shots.now:
            self._shots.keep_spare(TableFrame(frame.t, frame.image, self._shots.last.frame.to_image))
            self._spare_t = frame.t

    def flush(self, hint: Hint) -> list[Watched]:
        now = self._shots.last.t
        seen: list[Watched] = [*self._pile.slapped(now, now), *self._judge(hint, ending=True)]
        self.slaps.picture()
        return seen

    def moment_of(self, seen: Card | Slap) -> Moment | None:
        """The movement behind what has just been reported, if one was seen."""
        if isinstance(seen, Slap):
            return self.slaps.newest
        flip = min(self.reader.flips, key=lambda flip: abs(flip.t - seen.t), default=None)
        return flip.moment if flip else None

    def _judge(self, hint: Hint, *, ending: bool = False) -> list[Slap]:
        landed_t = self._pile.landed_t if self._has_cards else None
        self.seating.playing = hint.playing
        with self.arms.at_slap():
            slaps = self.slaps.judge(self.place, hint, landed_t, ending=ending)
        self.reader.slap = self.slaps.newest
        return slaps

    def _is_calm(self, shot: Shot) -> bool:
        unread = any(not flip.is_read and flip.noticed > 0 for flip in self.reader.flips)
        return not (unread or self.slaps.is_judging or shot.moving[within(self.place, 0.8)].any())

    @property
    def _has_cards(self) -> bool:
        return self.reader.layout.top is not None or self._pile.landed_t > -np.inf

    @property
    def place(self) -> Floats:
        return self.reader.layout.top.place(self.lens) if self.reader.layout.top else np.zeros(2)

    def _is_gone(self, shot: Shot) -> bool:
        if not self._has_cards or self.slaps.is_judging:
            return False
        landed_t = max(self._pile.landed_t, self.reader.landed_t)
        return self._takes.is_gone(shot, self._moments.empty, self.reader.memory, self.place, landed_t)

    def _clear(self, shot: Shot, hint: Hint) -> list[Watched]:
        take = self._takes.pop()
        t = max(take.t if take else shot.t, self._pile.landed_t + 0.01, self.slaps.slapped_t)
        cards = self._pile.slapped(t - NOTICING_S, shot.t)
        self._pile.clear(shot)
        taker, confidence = (
            self.seating.taker(take.sectors, hint.taker or hint.gatherer, take) if take else (None, None)
        )
        return [*cards, *self.slaps.taken(), Take(t, taker, confidence)]

    def _aim(self) -> None:
        """A new lens upsets the networks for a moment, so a slap comes first."""
        if lens := self._aimer.better_lens(self.reader.layout, self.lens):
            self._shots.aim(lens)
            self.reader.memory.aim(self._shots.last)
