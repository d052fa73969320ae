"""Games of little but slaps, filmed as close-ups and only around each slap: what the order network learns from."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from referee.base.files import write_whole
from referee.training.moments.lessons import random_recipe
from referee.training.sim.clip import plan
from referee.training.sim.film.body import arm_line
from referee.training.sim.film.camera import Camera
from referee.training.sim.plan.recipe import Recipe
from referee.training.sim.plan.scene import Act
from referee.video.frame import Frame
from referee.video.writer import VideoWriter

FIRST_SEED = 70_000  # no lesson's, and no suite's
SIDE_PX, SPAN_WIDTHS = 176, 6.2  # wider than a shot, so that a lens can be aimed within it
BEFORE_S, AFTER_S = 0.4, 0.38
GLANCES_S = (1.5, 0.9)  # before a slap, from which the table without arms is learnt


def drill_recipe(seed: int) -> Recipe:
    """A lesson's table, at which nearly every card is slapped."""
    rng, recipe = np.random.default_rng([seed, 3]), random_recipe(seed)
    habits = replace(
        recipe.habits,
        patterns=rng.uniform(0.5, 0.9),
        munchers=0.01,
        missed=0,
        slips=0.15,
        hands=(0.07, 0.66, 0.27),
        side_by_side=rng.uniform(0.1, 0.5),
        undercut=rng.uniform(0.05, 0.25),
    )
    fps = int(rng.choice([30, 24, 20], p=(0.82, 0.12, 0.06)))
    return replace(recipe, seconds=60, slaps=8, habits=habits, fps=fps, mishaps=())


def film_drill(seed: int, folder: Path) -> None:
    """Writes SEED.mp4 and then SEED.json, which lists the touches of each slap, the first one first."""
    rng, clip = np.random.default_rng([seed, 4]), plan(drill_recipe(seed))
    view_m = SPAN_WIDTHS * 0.95 * float(np.sqrt(np.prod(clip.art.size_m)))
    close = replace(
        clip.recipe, size=(SIDE_PX, SIDE_PX), view_m=(view_m, view_m), distance=(1.1, 2.4), off_centre_m=0.012
    )
    film, fps = replace(clip, recipe=close).film(), close.fps
    slaps: dict[float, list[dict[str, object]]] = {}
    for act in clip.director.scene.acts:
        if act.kind == "touch":
            slaps.setdefault(act.since_t, []).append(_touch(act, film.studio.camera(0)))
    filmed = {index for t in slaps for index in range(int((t - BEFORE_S) * fps) - 1, int((t + AFTER_S) * fps) + 1)}
    glances = {round((t - back_s) * fps) for t in slaps for back_s in GLANCES_S}
    with VideoWriter(folder / f"{seed}.mp4", fps, crf=int(rng.integers(14, 24)), preset="ultrafast") as video:
        for index in sorted(index for index in {0} | filmed | glances if index >= 0):
            video.write(Frame(index / fps, film.frame(index / fps)))
    write_whole(folder / f"{seed}.json", json.dumps(list(slaps.values())).encode())


def _touch(act: Act, camera: Camera) -> dict[str, object]:
    """Places are in the video's pixels."""
    line = arm_line(act.hand, act.hand.track.at(act.t + 0.02), np.zeros(3), 0.02)[1]
    palm, wrist, elbow, _ = camera.project(line)[:, :2]
    return {"t": act.t, "palm": palm.tolist(), "way": (elbow - wrist).tolist(), "left": bool(act.hand.left)}
