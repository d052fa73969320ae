"""Short games filmed as close-ups, with what each hand did and when: what the moments network learns from."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from referee.base.arrays import Floats
from referee.base.files import write_whole
from referee.training.sim.clip import plan
from referee.training.sim.film.body import arm_line
from referee.training.sim.film.camera import Camera
from referee.training.sim.film.decks import BUILT_IN
from referee.training.sim.plan.recipe import TUNING, WEBXR, Habits, Recipe, Styles
from referee.training.sim.plan.scene import Act
from referee.video.frame import Frame
from referee.video.writer import VideoWriter
from referee.vision.closeup.maps import SHOULDER_WIDTHS, SPAN_WIDTHS

FIRST_SEED = 50_000  # no suite's, in any round
_SIDE_PX = 168
_PHOTOGRAPHED = 0.15  # of the tables. Such hands take twice as long to draw
_GESTURES = {"flinch": 0.3, "hover": 0.06, "reach": 0.06, "point": 0.12, "tidy": 0.15, "spread": 0.08, "drop": 0.04}


def random_recipe(seed: int, hands: Path | None = None) -> Recipe:
    """A table with some of the children's habits, and nothing that is held out. Some have photographed `hands`."""
    rng = np.random.default_rng([seed, 1])

    def sometimes(share: float, most: float = 1.0) -> float:
        return float(rng.uniform(0.3, 1) * most * (rng.random() < share))

    pace = float(np.exp(rng.uniform(np.log(0.55), np.log(1.2))))
    habits = Habits(
        pace=pace,
        tempo=(0.8, 1.25) if rng.random() < 0.75 else (0.8, 2.4),
        patterns=rng.uniform(0.2, 0.7),
        slips=rng.uniform(0.1, 0.45),
        square=sometimes(0.3, 0.5),
        beside=sometimes(0.4, 0.2),
        untidy_m=rng.uniform(0.005, 0.022),
        reaction_s=(0.22, 0.9),
        hands=(0.12, 0.62, 0.26),
        side_by_side=rng.uniform(0.05, 0.45),
        dead_heat=0.15,
        late_under=sometimes(0.4, 0.2),
        curled=sometimes(0.4, 0.5),
        brisk=sometimes(0.55),
        linger=sometimes(0.4, 0.8),
        false_start=sometimes(0.4, 0.6),
        tap=sometimes(0.4, 0.7),
        snatch=sometimes(0.5, 0.8),
        scatter=sometimes(0.4, 0.4),
        miss=sometimes(0.45, 0.3),
        two_in_hand=sometimes(0.5),
        munchers=0.08 + sometimes(0.3, 0.2),
        own_slap=sometimes(0.5, 0.6),
        hover_first=sometimes(0.4, 0.5),
        both=sometimes(0.35, 0.6),
        crowd=sometimes(0.3, 0.6),
        tug=0.05 + sometimes(0.3, 0.6),
        proof=sometimes(0.35, 0.6),
        gestures={kind: sometimes(0.6, odds) for kind, odds in _GESTURES.items()}
        | {"lean": sometimes(0.2, 0.15), "pause": sometimes(0.1, 0.1)},
    )
    size, dealt = rng.uniform(0.66, 1.15), rng.random() < 0.12
    return Recipe(
        f"clip-{seed}",
        seed,
        dealt=dealt,
        seconds=20 if dealt else 16,
        styles=Styles(TUNING.flips + ("place",) * 2, TUNING.slaps + ("slide",), TUNING.takes + ("drag",)),  # noqa: RUF005
        habits=habits,
        players=int(rng.choice([2, 3, 4, 5, 6], p=(0.22, 0.3, 0.28, 0.1, 0.1))),
        neighbours=rng.random() < 0.12,
        sizes=(size * 0.88, size * 1.15),
        hands=str(hands) if rng.random() < _PHOTOGRAPHED and hands else WEBXR,
        recoloured=True,
        bent=sometimes(0.25),
        elbows=(0, 1) if rng.random() < 0.55 else (0, 0),
        sideways=float(rng.choice([0.1, 0.5, 0.9])),
        held_stacks=sometimes(0.5),
        stacks_m=(0.13, 0.22) if rng.random() < 0.4 else (0.18, 0.3),
        ready_hands=sometimes(0.45),
        clutter=int(rng.integers(5)) * (rng.random() < 0.25),
        left_overs=rng.random() < 0.3 and not dealt,
        deck=str(rng.choice([BUILT_IN, "bread", "rectangle", "round", "other"])),
        fps=int(rng.choice([30, 24, 20, 15, 10], p=(0.64, 0.1, 0.04, 0.13, 0.09))),
        shutter=(0.15, 0.9),
        tilt_deg=(0, 20) if rng.random() < 0.65 else (20, 48),
        brightness=(0.5, 1.1),
        glare=(0, 0.4),
        moves=tuple(move for move, share in (("tremble", 0.3), ("refocus", 0.15)) if rng.random() < share),
        mishaps=("lamp_off",) * (rng.random() < 0.06),
    )


def _with_more_slaps(recipe: Recipe) -> Recipe:
    """Most of them by one hand, and many gentle, or the network takes only a race for a slap."""
    habits, styles = recipe.habits, recipe.styles
    habits = replace(habits, patterns=habits.patterns + 0.1, slips=habits.slips + 0.25, hands=(0.3, 0.5, 0.2))
    return replace(recipe, habits=habits, styles=styles + Styles((), ("soft", "pat", "arc"), ()))


def film_clip(seed: int, folder: Path, hands: Path | None) -> None:
    """Writes SEED.mp4 and then SEED.json. The lens is as badly aimed and sized as it can be in play."""
    rng, clip = np.random.default_rng([seed, 2]), plan(_with_more_slaps(random_recipe(seed, hands)))
    view_m = SPAN_WIDTHS * 0.95 * float(np.sqrt(np.prod(clip.art.size_m)) * np.exp(rng.normal(0, 0.1)))
    close = replace(
        clip.recipe, size=(_SIDE_PX, _SIDE_PX), view_m=(view_m, view_m), distance=(1.2, 2.6), off_centre_m=0.028
    )
    film = replace(clip, recipe=close).film()
    with VideoWriter(folder / f"{seed}.mp4", close.fps, crf=int(rng.integers(14, 24)), preset="ultrafast") as video:
        for index in range(clip.frames):
            video.write(Frame(index / close.fps, film.frame(index / close.fps)))
    acts = [_seen(act, film.studio.camera(0)) for act in clip.director.scene.acts]
    left_over = any(piece.from_t < 0 for piece in clip.director.scene.pieces)
    write_whole(folder / f"{seed}.json", json.dumps({"left_over": left_over, "acts": acts}).encode())


def _seen(act: Act, camera: Camera) -> dict[str, object]:
    """An act in the close-up's terms."""

    def in_widths(points: Floats) -> Floats:
        return np.asarray((camera.project(points)[..., :2] / _SIDE_PX - 0.5) * SPAN_WIDTHS)

    times = np.arange(-0.4, 0.01, 0.05) if act.kind != "touch" else np.array([0.02])
    pose = min((act.hand.track.at(act.t + lag_s) for lag_s in times), key=lambda at: np.hypot(*(at[:2] - act.place)))
    palm, wrist, elbow, _ = in_widths(arm_line(act.hand, pose, np.zeros(3), 0.02)[1])
    shoulder = palm + (elbow - wrist) / np.linalg.norm(elbow - wrist) * SHOULDER_WIDTHS
    return {
        "kind": act.kind,
        "t": act.t,
        "since_t": act.since_t,
        "clock": float(np.arctan2(shoulder[0], -shoulder[1]) * 6 / np.pi % 12),
        "seat": act.hand.person.clock,
        "left": bool(act.hand.left),
        "place": in_widths(np.array([*act.place, 0])).tolist(),
    }
