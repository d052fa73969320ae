"""Turns a recipe into a video, its truth and its deck folder."""

import copy
import json
import os
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from referee.base.paths import BUILTIN_DECK
from referee.log.lines import setup_line
from referee.rules.house import HouseRules
from referee.rules.seats import Seat, clock_gap_hours
from referee.rules.setup import Setup
from referee.training.common.tables import random_table
from referee.training.sim.film.camera import Studio, random_camera, random_lamp
from referee.training.sim.film.clutter import strew
from referee.training.sim.film.decks import Artwork, artwork, bent, photograph
from referee.training.sim.film.film import TABLE_M, Film
from referee.training.sim.film.grip import Grip
from referee.training.sim.film.hand_sources import give_hands
from referee.training.sim.plan.director import Director
from referee.training.sim.plan.people import NAMES, SKINS, SLEEVES, random_person
from referee.training.sim.plan.recipe import Recipe
from referee.training.sim.plan.scene import Player, Scene
from referee.training.sim.plan.scripts import DEMO_CARDS, SCRIPTS
from referee.video.frame import Frame
from referee.video.writer import VideoWriter

_CLOSING_S = 0.8
_MOST_TRIES = 40
_USUAL_LEVEL = 100


@dataclass(frozen=True, eq=False)
class Plan:
    """A clip before it is filmed. Making one needs no OpenGL."""

    recipe: Recipe
    setup: Setup
    director: Director
    art: Artwork
    seconds: float
    mishaps: list[tuple[float, str]]
    players_dice: Generator  # from which the same players would be drawn

    @property
    def frames(self) -> int:
        return int(self.seconds * self.recipe.fps)

    def truth(self, deck: str) -> list[dict[str, Any]]:
        recipe = self.recipe
        about = {"deck": deck, "scenario": recipe.scenario, "fps": recipe.fps, "seed": recipe.seed}
        return [setup_line(self.setup) | about, *self.director.truth()]

    def film(self) -> Film:
        recipe, rng = self.recipe, _dice(self.recipe, "studio")
        view_m, tilt_deg = rng.uniform(*recipe.view_m), rng.uniform(*recipe.tilt_deg)
        distance_m = view_m * rng.uniform(*recipe.distance)
        camera = random_camera(rng, recipe.size, view_m, distance_m, tilt_deg, recipe.off_centre_m)
        table_rng = _dice(recipe, "table") if recipe.table_seed is None else np.random.default_rng(recipe.table_seed)
        table = random_table(table_rng, round(TABLE_M * camera.px_per_m * 0.8))
        scene = self.director.scene
        if recipe.table_like_skin:
            skin = next(iter(scene.players.values())).person.skin_colour
            table = np.clip(skin + 0.15 * (table - table.mean((0, 1))), 0, 255).astype(np.uint8)
        strew(table_rng, table, len(table) / TABLE_M, self.art, recipe.clutter)
        # A camera opens up over a dark table and stops down over a white one, whatever that does to the cards.
        exposure = float(np.clip((_USUAL_LEVEL / max(float(table.mean()), 1)) ** 0.4, 0.85, 1.3))
        lamp = random_lamp(rng, camera, rng.uniform(*recipe.brightness) * exposure, rng.uniform(*recipe.glare))
        studio = Studio(rng, camera, lamp, rng.uniform(*recipe.noise), float(rng.choice([0, 0.008, 0.02])))
        for t, kind in self.mishaps:
            {"bump": studio.bump, "lamp_off": studio.switch_lamp_off}[kind](t)
        slaps = sorted({act.since_t for act in scene.acts if act.kind == "touch"})
        grip = Grip(_dice(recipe, "grip"), recipe.moves, self.seconds, slaps)
        art = bent(_dice(recipe, "bends"), self.art, recipe.bent)
        return Film(scene, studio, grip, art, table, rng.uniform(*recipe.shutter) / recipe.fps)


def plan(recipe: Recipe, players_dice: Generator | None = None) -> Plan:
    art = artwork(_dice(recipe, "deck"), recipe.deck)
    rng = players_dice or _dice(recipe, "play")
    for _ in range(_MOST_TRIES):
        players_dice = copy.deepcopy(rng)
        scene, hands = Scene(rng, _players(rng, recipe), art.size_m[0]), _dice(recipe, "hands")
        for player in scene.players.values():
            give_hands(hands, player.person, recipe.hands, recoloured=recipe.recoloured)
        director = Director(scene, recipe, [] if recipe.script == "whole" else art.foods)
        SCRIPTS[recipe.script](director, recipe, art)
        if scene.t <= recipe.longest_s * recipe.games:
            break
    seats = tuple(Seat(name, player.person.clock) for name, player in scene.players.items())
    setup = Setup(seats, HouseRules(cards=DEMO_CARDS if recipe.script == "demo" else None))
    seconds = scene.t + _CLOSING_S + 2 * recipe.habits.pause_s
    # A mishap comes between two cards of one pile, when there is something to lose track of.
    played = [line for line in director.truth() if line["type"] in ("card", "take") and line["t"]]
    gaps = [(a["t"], b["t"]) for a, b in pairwise(played) if a["type"] == b["type"] == "card"] or [(0, seconds)]
    mishaps = []
    for index, kind in enumerate(recipe.mishaps, 1):
        mishaps.append((rng.uniform(*gaps[len(gaps) * index // (len(recipe.mishaps) + 1)]), kind))
        scene.mark(*mishaps[-1])
    return Plan(recipe, setup, director, art, seconds, mishaps, players_dice or rng)


def write_clip(clip: Plan, folder: Path) -> None:
    """The truth is written last, so a clip that has one is complete."""
    recipe = clip.recipe
    folder.mkdir(parents=True, exist_ok=True)
    deck = folder / "decks" / recipe.name if recipe.photos else BUILTIN_DECK
    if recipe.photos:
        photograph(_dice(recipe, "photos"), clip.art, deck, recipe.back_photo)
    film = clip.film()
    with VideoWriter(folder / f"{recipe.name}.mp4", recipe.fps, crf=recipe.crf, preset=recipe.preset) as video:
        for index in range(clip.frames):
            video.write(Frame(index / recipe.fps, film.frame(index / recipe.fps)))
    if recipe.script == "demo":
        _write_lines(folder / "setup.jsonl", [json.dumps(setup_line(clip.setup))])
    if recipe.script == "dealing":
        _write_lines(last_file(recipe, folder), [piece.label for piece in clip.director.scene.pile])
    else:
        truth = clip.truth(Path(os.path.relpath(deck, folder)).as_posix())
        _write_lines(last_file(recipe, folder), [json.dumps(line) for line in truth])


def last_file(recipe: Recipe, folder: Path) -> Path:
    """A video of dealing is no game, so its truth is only a list of labels."""
    return folder / (f"{recipe.name}.txt" if recipe.script == "dealing" else f"{recipe.name}.truth.jsonl")


def _write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def _dice(recipe: Recipe, purpose: str) -> Generator:
    """Each purpose has dice of its own, so that a change to the card art leaves the play as it was."""
    return np.random.default_rng([recipe.seed, *purpose.encode()])


def _players(rng: Generator, recipe: Recipe) -> dict[str, Player]:
    clocks = recipe.clocks or _clocks(rng, recipe)
    skins = recipe.skins or [str(skin) for skin in rng.permutation(list(SKINS))]
    sleeves = recipe.sleeves or [str(sleeve) for sleeve in rng.choice(SLEEVES, len(clocks), p=(0.45, 0.2, 0.35))]
    players = {}
    for index, (name, clock) in enumerate(zip(NAMES, clocks, strict=False)):
        size = rng.uniform(*recipe.sizes)
        skin, sleeve = skins[index % len(skins)], sleeves[index % len(sleeves)]
        person = random_person(rng, name, clock, skin, size, sleeve, rng.uniform(*recipe.elbows))
        room = min(clock_gap_hours(clock, other) for other in clocks if other != clock) * np.pi / 6
        player = players[name] = Player(
            rng, person, room, rng.random() < recipe.held_stacks, rng.uniform(*recipe.stacks_m), recipe.sideways
        )
        if rng.random() < recipe.ready_hands:
            (player.main if player.other.holds_stack or rng.random() < 0.4 else player.other).wait_by_pile()
    return players


def _clocks(rng: Generator, recipe: Recipe) -> tuple[float, ...]:
    """Clockwise, to the half hour, and at least an hour and a half apart."""
    gap = 1.5 if recipe.neighbours else 12 / recipe.players
    slack = 0 if recipe.neighbours else min((gap - 1.5) / 2, 1.0)
    steps = np.arange(recipe.players) * gap + rng.uniform(-slack, slack, recipe.players)
    return tuple(((np.round(steps * 2) + rng.integers(24)) / 2 % 12).tolist())
