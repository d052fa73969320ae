"""Films the games that the evidence is weighed on: small, hard-compressed pictures of every kind of table."""

from dataclasses import replace
from pathlib import Path

from referee.training.moments.clips import random_recipe
from referee.training.sim.clip import last_file, plan, write_clip

FIRST_SEED = 60_000  # no other training clip's, and no suite's


def film_game(seed: int, folder: Path) -> Path:
    """Returns its truth."""
    recipe = random_recipe(seed)
    moves = tuple("sway" if move == "tremble" else move for move in recipe.moves)
    recipe = replace(recipe, seconds=28, size=(448, 416), view_m=(0.44, 0.6), moves=moves, crf=27, preset="ultrafast")
    if not last_file(recipe, folder).exists():
        write_clip(plan(recipe), folder)
    return last_file(recipe, folder)
