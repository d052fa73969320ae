"""Games of little but slaps, filmed as close-ups and only around each slap: what the order network learns from."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from referee.base.files import write_whole
from referee.training.moments.clips import random_recipe
from referee.training.sim.clip import plan
from referee.training.sim.film.body import arm_line
from referee.training.sim.film.camera import Camera
from referee.training.sim.plan.recipe import Recipe
from referee.training.sim.plan.scene import Act, Scene
from referee.video.frame import Frame
from referee.video.writer import VideoWriter

_FIRST_SEED, _FIRST_CLOSE_SEED = 70_000, 80_000  # no other training clip's, and no suite's
_CLOSE_SHARE = 2 / 7
SIDE_PX, SPAN_WIDTHS = 176, 6.2  # wider than a shot, so that a lens can be aimed within it
BEFORE_S, AFTER_S = 0.55, 0.36  # before the first touch, and after the last that a slap may be timed by
LATEST_S = 0.27
GLANCES_S = (1.6, 1.0)  # before a slap, from which the table without arms is learnt
_GESTURES = {"flinch": 0.7, "hover": 0.3, "tidy": 0.4, "point": 0.15, "reach": 0.15, "spread": 0.1}
_CLOSE_CALLS: dict[str, Any] = {
    "hands": (0.2, 0.72, 0.08),
    "side_by_side": 0.9,
    "undercut": 0,
    "late_under": 0,
    "crowd": 0,
    "dead_heat": 0.5,
    "margins_s": (0.015, 0.12),
    "tap": 0.5,
    "gestures": {"flinch": 1},
}
_MIXED_AGES = (0.6, 1.15)  # sizes of hands: a parent's can hide all of a small child's
_DECOYS = 2  # gestures in a clip, which are filmed like slaps, as is one flip


def seeds_of(count: int) -> tuple[range, range]:
    """Of ordinary games, and of games of close calls, which are too rare in the others to be learnt from them."""
    close = round(count * _CLOSE_SHARE)
    return range(_FIRST_SEED, _FIRST_SEED + count - close), range(_FIRST_CLOSE_SEED, _FIRST_CLOSE_SEED + close)


def slaps_recipe(seed: int, hands: Path | None = None) -> Recipe:
    """A table like the moments network's, at which nearly every card is slapped."""
    rng, recipe = np.random.default_rng([seed, 3]), random_recipe(seed, hands)
    habits = replace(
        recipe.habits,
        patterns=rng.uniform(0.4, 0.8),
        munchers=0.01,
        missed=0,
        slips=0.25,
        hands=(0.05, 0.67, 0.28),
        side_by_side=rng.uniform(0.15, 0.6),
        dead_heat=0.22,
        undercut=rng.uniform(0.05, 0.25),
        gestures=_GESTURES,
    )
    if seed >= _FIRST_CLOSE_SEED:
        habits = replace(habits, **_CLOSE_CALLS)
    fps = int(rng.choice([30, 24, 20], p=(0.82, 0.12, 0.06)))
    sizes = _MIXED_AGES if rng.random() < 0.5 else recipe.sizes
    return replace(recipe, dealt=False, seconds=60, slaps=9, habits=habits, sizes=sizes, fps=fps, mishaps=())


def film_clip(seed: int, folder: Path, hands: Path | None) -> None:
    """Writes SEED.mp4 and then SEED.json, which has the time of each slap or decoy, and its touches in order."""
    rng, clip = np.random.default_rng([seed, 4]), plan(slaps_recipe(seed, hands))
    view_m = SPAN_WIDTHS * 0.95 * float(np.sqrt(np.prod(clip.art.size_m)))
    close = replace(
        clip.recipe, size=(SIDE_PX, SIDE_PX), view_m=(view_m, view_m), distance=(1.1, 2.4), off_centre_m=0.012
    )
    film, fps = replace(clip, recipe=close).film(), close.fps
    slaps: dict[float, list[dict[str, Any]]] = {t: [] for t in _decoys(rng, clip.director.scene)}
    for act in clip.director.scene.acts:
        if act.kind == "touch":
            slaps.setdefault(act.since_t, []).append(_touch(act, film.studio.camera(0)))
    spans = (span(t, touches) for t, touches in slaps.items())
    filmed = {index for start, end in spans for index in range(int(start * fps), int(end * fps) + 1)}
    glances = {round((t - back_s) * fps) for t in slaps for back_s in GLANCES_S}
    with VideoWriter(folder / f"{seed}.mp4", fps, crf=int(rng.integers(14, 24)), preset="ultrafast") as video:
        for index in sorted(index for index in {0} | filmed | glances if index >= 0):
            video.write(Frame(index / fps, film.frame(index / fps)))
    write_whole(folder / f"{seed}.json", json.dumps(list(slaps.items())).encode())


def span(t: float, touches: list[dict[str, Any]]) -> tuple[float, float]:
    """What is filmed of a slap or a decoy."""
    if not touches:
        return t - AFTER_S, t + AFTER_S
    return t - BEFORE_S, min(touches[-1]["t"], t + LATEST_S) + AFTER_S


def _decoys(rng: Generator, scene: Scene) -> list[float]:
    """When a hand came to the pile and did not slap."""
    touches_t = np.array([act.t for act in scene.acts if act.kind == "touch"])
    gestures = [mark["t"] for mark in scene.marks if mark["type"] in _GESTURES]
    flips = [act.t for act in scene.acts if act.kind == "card"]
    apart = ([t for t in times if np.all(np.abs(touches_t - t) > BEFORE_S)] for times in (gestures, flips))
    return [t for times, most in zip(apart, (_DECOYS, 1), strict=True) for t in rng.permutation(times)[:most].tolist()]


def _touch(act: Act, camera: Camera) -> dict[str, Any]:
    """Places are in the video's pixels."""
    line = arm_line(act.hand, act.hand.track.at(act.t + 0.02), np.zeros(3), 0.02)[1]
    palm, wrist, elbow, _ = camera.project(line)[:, :2]
    return {"t": act.t, "palm": palm.tolist(), "way": (elbow - wrist).tolist(), "left": bool(act.hand.left)}
