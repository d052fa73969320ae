"""A reviewed game as close-ups of its pile, and what each network should make of them. It needs no torch."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from referee.base.arrays import Floats, Image
from referee.base.errors import InputError
from referee.base.paths import NETWORKS_VARIABLE
from referee.evaluate.checking import Case, check_case
from referee.evaluate.scoring import Score
from referee.game.opening import open_referee
from referee.log.file import read_log
from referee.rules.game import Game
from referee.rules.observations import Card, Slap, Take
from referee.rules.seats import clock_gap_hours
from referee.training.moments.dataset import LEVELS, answers
from referee.video.footage import Footage
from referee.vision.closeup.lens import Lens
from referee.vision.closeup.maps import MAP_PX, SIDE_PX, SPAN_WIDTHS
from referee.vision.closeup.sectors import sectors_of
from referee.vision.closeup.shots import PX_PER_WIDTH, ArmNetwork, Shot, Shots, differs, grown, tones_of
from referee.vision.slap.order import rows_of
from referee.vision.steady import TableFrame

ARM, TABLE, UNKNOWN = 1, 0, -1
_LEAST_GAP_S = 0.025  # as in play
_OWN_ARM_HOURS = 1.7  # an arm comes from within this of its seat
_AROUND_S = 0.55  # of a slap, or of a card that is shown as no slap
_STILL_S, _PICTURES_A_SECOND = 3.0, 3
_SHADOW_HUE = 0.12  # a shadow changes the channels' square roots by the same factor, to within this


@dataclass(frozen=True, eq=False)
class CloseUps:
    """`seats` has each player's clock position."""

    times: Floats
    pictures: Image
    events: list[Card | Slap | Take]
    seats: dict[str, float]


def close_ups(case: Case) -> CloseUps:
    """Replays the video to find the pile."""
    log, times, pictures = read_log(case.log), list[float](), list[Image]()
    with closing(open_referee(log.setup, case.deck)) as referee:
        for frame in Footage(case.videos, case.speed):
            referee.see(frame)
            view = referee.view
            if view.pile and view.card_width_px and not (times and frame.t - times[-1] < _LEAST_GAP_S):
                lens = Lens(*view.pile, view.card_width_px, SPAN_WIDTHS)
                times.append(frame.t)
                pictures.append(lens.cut(TableFrame(frame.t, frame.image), SIDE_PX))
    if not times:
        raise InputError(f"The pile was not found in {case.video}, so nothing can be learnt from it.")
    game = Game(log.setup, log.observations)
    events = [event for event in game.history() if isinstance(event, Card | Slap | Take)]
    return CloseUps(np.array(times), np.array(pictures), events, {each.name: each.clock for each in game.state.players})


def scored(cases: Sequence[Case], networks: Path | None) -> Score:
    """Sets the process's networks, so it is for a process of its own."""
    os.environ[NETWORKS_VARIABLE] = str(networks or "")
    return sum((check_case(case).score for case in cases), Score())


def arm_examples(game: CloseUps) -> tuple[Image, Floats]:
    """Pictures with their tables, and which pixels are arm: those that are unlike the table both before and after."""
    pairs, labels, next_t = [], [], game.times[0] + _STILL_S
    for shot in _shots(game, ArmNetwork()):
        if not (next_t < shot.t < game.times[-1] - _STILL_S and shot.moving.any()):
            continue
        next_t, index = shot.t + 1 / _PICTURES_A_SECOND, int(np.searchsorted(game.times, shot.t))
        first, last = np.searchsorted(game.times, (shot.t - _STILL_S, shot.t + _STILL_S))
        spans = (game.pictures[first:index:8], game.pictures[index:last:8])
        before, after = (tones_of(np.median(span, axis=0).astype(np.uint8)) for span in spans if len(span))
        new = [differs(shot.tones, table) for table in (before, after)]
        gains = (shot.tones + 1) / (before + 1)
        is_shadow = (np.ptp(gains, axis=2) < _SHADOW_HUE) & (gains.max(axis=2) < 1)
        label = np.full((SIDE_PX, SIDE_PX), UNKNOWN, np.int8)
        label[grown(new[0] & new[1] & ~is_shadow & ~grown(shot.card, 2), -2)] = ARM
        # A hand at rest is in both tables too.
        label[~grown(new[0] | new[1], 3) & ~_resting(shot)] = TABLE
        pairs.append(np.dstack([game.pictures[index], shot.table]))
        labels.append(cv2.resize(label, (MAP_PX, MAP_PX), interpolation=cv2.INTER_NEAREST))
    return np.array(pairs), np.array(labels)


def sector_examples(game: CloseUps, arms: Path) -> tuple[dict[str, Floats], list[tuple[Floats, Floats, Floats]]]:
    """The game as the moments network's clips are, and each slap and card as the order network's views are."""
    times, sectors, acts, views = list[float](), list[Floats](), list[dict[str, Any]](), []
    waiting, recent = [event for event in game.events if event.t > game.times[0] + _AROUND_S], list[Shot]()
    for shot in _shots(game, ArmNetwork(arms)):
        sectors.append(sectors_of(shot, sectors[-1] if sectors else None, shot.t - (times[-1] if times else 0)))
        times.append(shot.t)
        recent = [each for each in (*recent, shot) if each.t > shot.t - 2.2 * _AROUND_S]
        while waiting and shot.t > waiting[0].t + _AROUND_S:
            event = waiting.pop(0)
            acts += (own := _acts(event, recent, game.seats))
            is_alone = not any(isinstance(each, Slap) and abs(each.t - event.t) < _AROUND_S for each in game.events)
            # A slap that nobody could name has no first hand to learn.
            if (isinstance(event, Slap) and event.player) or (isinstance(event, Card) and is_alone):
                hands = [(act["clock"], act["t"] - event.t, act["left"]) for act in own if act["kind"] == "touch"]
                ages_s = np.array([each.t - event.t for each in recent[1:]])
                views.append((_bytes(rows_of(recent, {})), ages_s, np.array(hands).reshape(-1, 3)))
    said = answers({"left_over": False, "acts": acts}, np.array(times))
    said["empty"][np.array(times) < min((act["t"] for act in acts), default=np.inf)] = 0
    return said | {"shots": _bytes(np.array(sectors))}, views


def _shots(game: CloseUps, network: ArmNetwork) -> Iterator[Shot]:
    frames = (TableFrame(t, picture) for t, picture in zip(game.times.tolist(), game.pictures, strict=True))
    shots = Shots(network, Lens(SIDE_PX / 2, SIDE_PX / 2, PX_PER_WIDTH, SPAN_WIDTHS), next(frames))
    return filter(None, map(shots.see, frames))


def _resting(shot: Shot) -> Floats:
    """Whole arms, with a rim. What only passes for skin does not make one."""
    whole = np.any([np.zeros((MAP_PX, MAP_PX), bool), *(arm.mask for arm in shot.arms)], axis=0)
    return grown(cv2.resize(whole.view(np.uint8), (SIDE_PX, SIDE_PX)).view(bool), 3)


def _acts(event: Card | Slap | Take, shots: list[Shot], seats: dict[str, float]) -> list[dict[str, Any]]:
    """A log names the player. Which of their arms it was is read from the picture."""
    kind, names, lags_ms = "card" if isinstance(event, Card) else "take", [event.player], [0.0]
    if isinstance(event, Slap):
        kind, names = "touch", list(dict.fromkeys(filter(None, (event.player, *event.order))))
        is_timed = tuple(names) == event.order and len(event.lags_ms) == len(names)
        later_ms = list(event.lags_ms[1:]) if is_timed else [event.margin_ms or 50]
        lags_ms += [max(each, 1) for each in later_ms]
    acts = []
    for name, lag_ms in zip(names, lags_ms, strict=False):
        if name in seats:
            t, seat = event.t + lag_ms / 1000, seats[name]
            arms = min(shots, key=lambda shot: abs(shot.t - t + 0.1 * (kind != "touch"))).arms
            own = (arm for arm in arms if clock_gap_hours(arm.clock, seat) < _OWN_ARM_HOURS)
            arm = min(own, key=lambda arm: float(np.hypot(*arm.palm)), default=None)
            act = {"kind": kind, "t": t, "since_t": event.t, "clock": arm.clock if arm else seat, "place": (0, 0)}
            acts.append(act | {"left": bool(arm and arm.left > 0)})
    return acts


def _bytes(values: Floats) -> Floats:
    return np.round(values * LEVELS).astype(np.int8)
