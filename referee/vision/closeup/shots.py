"""Turns frames into shots: small close-ups of the pile that say which pixels are arm, card, or moving."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from referee.base.arrays import Floats, Image, Mask, Points
from referee.base.onnx import Network
from referee.base.paths import network_file
from referee.vision.closeup.arms import Arm, find_arms
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import SIDE_PX, SPAN_WIDTHS, Layer, network_input
from referee.vision.steady import TableFrame

HISTORY_S = 1.2  # a flip from its start, or a slap from before the lunge to the verdict
PX_PER_WIDTH = SIDE_PX / SPAN_WIDTHS
PLACES = (np.indices((SIDE_PX, SIDE_PX)).T - (SIDE_PX - 1) / 2).astype(np.float32, order="C") / PX_PER_WIDTH
CHANGE = 0.75  # in square roots of a grey level, where sensor noise is about even: 18 levels at 150, 8 at 30
_STIR_AREA = 0.015  # square widths of change, below which a frame shows nothing new
_SPECK_AREA = 0.6  # less than half a hand, joined to no arm, is a card of the colour of skin
_REPEAT_S = 0.095  # for this long, such a frame may be the camera repeating itself, and hands further out can wait
_AT_PILE = np.linalg.norm(PLACES, axis=2) < 1.6
_FORGET_S = 10.0  # whatever has not moved for this long is taken as table, so that a wrong arm cannot last
_TONES = np.sqrt(np.arange(256, dtype=np.float32))


@dataclass(frozen=True, eq=False)
class Shot:
    """Masks and pictures are `SIDE_PX` square."""

    frame: TableFrame
    lens: Lens
    tones: Floats  # the square root of the close-up
    table: Image  # the close-up as last seen without arms
    maps: Floats
    arm: Mask
    card: Mask
    motion: Floats  # the change of tone since the last shot

    @property
    def t(self) -> float:
        return self.frame.t

    @cached_property
    def moving(self) -> Mask:
        return self.motion > CHANGE

    @cached_property
    def arms(self) -> tuple[Arm, ...]:
        return find_arms(self.maps)

    def reaching_from(self, clock: float) -> Mask:
        """Where any arm comes from within two hours of `clock`."""
        x, y = self.maps[Layer.FROM_X], self.maps[Layer.FROM_Y]
        along = x * np.sin(clock * np.pi / 6) - y * np.cos(clock * np.pi / 6)
        return np.asarray(cv2.resize(2 * along - np.hypot(x, y), (SIDE_PX, SIDE_PX)) > 0)

    def inside(self, outline: Points) -> Mask:
        """The pixels within an outline on the table."""
        mask = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
        cv2.fillPoly(mask, [np.round(self.lens.to_cut(outline, SIDE_PX) * 8).astype(np.int32)], 1, shift=3)
        return mask > 0


def area(mask: Mask) -> float:
    """In square card widths."""
    return np.count_nonzero(mask) / PX_PER_WIDTH**2


def grown(mask: Mask, pixels: int = 1) -> Mask:
    """With a rim added, or taken away if `pixels` is negative."""
    kernel = np.ones((2 * abs(pixels) + 1,) * 2, np.uint8)
    return (cv2.dilate if pixels > 0 else cv2.erode)(mask.view(np.uint8), kernel).view(bool)


def middle(mask: Mask) -> Floats:
    moments = cv2.moments(mask.view(np.uint8), binaryImage=True)
    pixel = np.array([moments["m10"], moments["m01"]]) / max(moments["m00"], 1)
    return np.asarray(PLACES[0, 0] + pixel / PX_PER_WIDTH)


def within(place: Floats, widths: float) -> Mask:
    across, down = (PLACES[0, :, 0] - place[0]) ** 2, (PLACES[:, 0, 1] - place[1]) ** 2
    return np.asarray(across < widths**2 - down[:, None])


def tones_of(picture: Image) -> Floats:
    return cv2.LUT(picture, _TONES)


def change(now: Floats, before: Floats) -> Floats:
    """How much two pictures' tones differ, once a change of exposure is taken out."""
    a, b = now[2::7, 2::7, 1].ravel(), before[2::7, 2::7, 1].ravel()
    ratios = (a + 0.1) / (b + 0.1)
    order = ratios.argsort()
    # The median, with bright pixels counting for more: a black cloth says nothing of the light.
    weights = (np.minimum(a, b)[order] + 0.01).cumsum()
    gain = float(ratios[order[weights.searchsorted(weights[-1] / 2)]]) if len(order) else 1
    each = cv2.absdiff(now, before * gain)
    return np.asarray(np.maximum(np.maximum(each[..., 0], each[..., 1]), each[..., 2]))


def differs(now: Floats, before: Floats) -> Mask:
    return change(now, before) > CHANGE


def carried(picture: Image, old: Lens, new: Lens, onto: Image) -> Image:
    """A close-up as another lens would have it. What the old one did not take in comes from `onto`."""
    move = np.linalg.inv(new.to_table(SIDE_PX)) @ old.to_table(SIDE_PX)
    return cv2.warpAffine(picture, move[:2], (SIDE_PX, SIDE_PX), onto.copy(), borderMode=cv2.BORDER_TRANSPARENT)


class ArmNetwork:
    def __init__(self, model: Path | None = None) -> None:
        self._network = Network(model or network_file("arms.onnx"))

    def maps(self, picture: Image, table: Image) -> Floats:
        """The planes of `Layer`."""
        return np.asarray(self._network.run(np.ascontiguousarray(network_input(picture, table)[None]))[0][0])


class Shots:
    """The recent shots through a lens, oldest first. The last one holds until `now`."""

    def __init__(self, network: ArmNetwork, lens: Lens, first: TableFrame) -> None:
        self.lens, self.now = lens, first.t
        self.history: deque[Shot] = deque()
        self._spare: deque[tuple[float, Image]] = deque()
        self._spare_shots: deque[Shot] = deque()
        self._network = network
        self._table = lens.cut(first, SIDE_PX)
        self._moved_at = np.full((SIDE_PX, SIDE_PX), first.t)
        self._analysed = self._analyse(first, self._table, tones_of(self._table), np.zeros(self._moved_at.shape, "f4"))
        self.history.append(self._analysed)

    @property
    def last(self) -> Shot:
        return self.history[-1]

    def see(self, frame: TableFrame) -> Shot | None:
        """None for a picture that shows nothing new at the pile, so soon after the last."""
        small, self.now = self.lens.cut(frame, SIDE_PX), frame.t
        tones, analysed = tones_of(small), self._analysed
        motion = change(tones, analysed.tones)
        is_due = frame.t - self.last.t >= _REPEAT_S
        if area(motion > CHANGE if is_due else (motion > CHANGE) & _AT_PILE) > _STIR_AREA:
            shot = self._analysed = self._analyse(frame, small, tones, motion)
        elif not is_due:
            return None
        elif analysed.moving.any():
            shot = self._analysed = self._analyse(frame, small, tones, np.zeros_like(motion))
        else:
            shot = replace(analysed, frame=frame, tones=tones)
        np.putmask(self._moved_at, shot.moving, frame.t)
        free = ~grown(shot.arm | shot.moving, 3) | (self._moved_at < frame.t - _FORGET_S)
        self._table = cv2.copyTo(small, free.view(np.uint8), self._table.copy())
        self.history.append(shot)
        while self.history[0].t < frame.t - HISTORY_S:
            self.history.popleft()
        return shot

    def keep_spare(self, frame: TableFrame) -> None:
        """A fast camera's picture from between two that are seen. It is looked at only if there is a slap."""
        self._spare.append((frame.t, self.lens.cut(frame, SIDE_PX)))
        while self._spare[0][0] < frame.t - HISTORY_S:
            self._spare.popleft()

    def spares_between(self, start: float, end: float) -> list[Shot]:
        shots = self._spare_shots = deque(shot for shot in self._spare_shots if shot.t >= start)
        while self._spare and self._spare[0][0] <= end:
            t, small = self._spare.popleft()
            if t >= start:
                near, tones = self.nearest(t), tones_of(small)
                motion = change(tones, shots[-1].tones if shots else near.tones)
                shots.append(self._analyse(replace(near.frame, t=t), small, tones, motion, near.table))
        return [shot for shot in shots if shot.t <= end]

    def aim(self, lens: Lens) -> None:
        """Goes on through another lens."""
        frame = self.last.frame
        small = lens.cut(frame, SIDE_PX)
        self._table, self.lens = carried(self._table, self.lens, lens, small), lens
        self._analysed = self._analyse(frame, small, tones_of(small), np.zeros_like(self.last.motion))
        self.history, self._spare, self._spare_shots = deque([self._analysed]), deque(), deque()

    def nearest(self, t: float) -> Shot:
        return min(self.history, key=lambda shot: abs(shot.t - t))

    def between(self, start: float, end: float) -> list[Shot]:
        return [shot for shot in self.history if start <= shot.t <= end]

    def _analyse(
        self, frame: TableFrame, small: Image, tones: Floats, motion: Floats, table: Image | None = None
    ) -> Shot:
        table = self._table if table is None else table
        maps = self._network.maps(small, table)
        arm, card = (cv2.resize(maps[layer], (SIDE_PX, SIDE_PX)) > 0 for layer in (Layer.ARM, Layer.CARD))
        outlines, _ = cv2.findContours(arm.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        for outline in outlines:
            if cv2.contourArea(outline) + cv2.arcLength(outline, True) / 2 < _SPECK_AREA * PX_PER_WIDTH**2:
                cv2.fillPoly(arm.view(np.uint8), [outline], 0)
        return Shot(frame, self.lens, tones, table, maps, arm, card & ~arm, motion)
