"""The simulator's commands: `python -m referee.training sim --help`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from referee.base.errors import InputError, nearest, quote
from referee.evaluate.checking import Case, check_cases, find_cases
from referee.evaluate.scoring import Withheld, compare, logged_lines, true_lines
from referee.log.file import read_log
from referee.training.common.bread_deck import write_deck
from referee.training.sim import bad_tables
from referee.training.sim.bad_tables import Fault
from referee.training.sim.breakdown import Scored, breakdown
from referee.training.sim.clip import last_file, plan, write_clip
from referee.training.sim.plan.recipe import MAKEHUMAN, WEBXR, Recipe
from referee.training.sim.suites import SUITES

# More than any suite's seeds span, so that no two rounds share one.
_SEEDS_A_ROUND = 100_000

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.command()
def make(
    suite: Annotated[str, typer.Argument(help=f"One of {', '.join(SUITES)}.")],
    folder: Path,
    only: Annotated[list[str] | None, typer.Option(help="Make just this clip. May be repeated.")] = None,
    round_: Annotated[int, typer.Option("--round", min=0, help="Each number gives new clips of the same kinds.")] = 0,
    hands: Annotated[str, typer.Option(help=f"{WEBXR}, {MAKEHUMAN}, or a folder of photos of hands.")] = WEBXR,
) -> None:
    """Film a suite of clips, with their truth and decks. A clip that is in the folder already is kept."""
    recipes = {recipe.name: recipe for recipe in SUITES[_known("suite", suite, list(SUITES))]}
    for name in [_known("clip", name, list(recipes)) for name in only or recipes]:
        recipe = replace(_of_round(recipes[name], round_), hands=hands)
        if last_file(recipe, folder).exists():
            print(f"{recipe.name}: kept")
            continue
        clip = plan(recipe)
        write_clip(clip, folder)
        print(f"{recipe.name}: {clip.seconds:.0f} s, {clip.frames} frames, {clip.director.slaps} slaps", flush=True)


@app.command()
def report(
    folders: list[Path],
    logs: Annotated[
        Path | None, typer.Option(help="Score the NAME.jsonl that replays wrote in this folder, and replay nothing.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="How many clips to replay at once.")] = None,
    without: Annotated[
        list[Withheld] | None, typer.Option(help="What the replays are not told. May be repeated.")
    ] = None,
) -> None:
    """Replay folders of clips, and print the scores by scenario, margin, skin tone, frame rate and style."""
    cases: list[Case] = []
    for folder in folders:
        found, warnings = find_cases(folder)
        cases += found
        for warning in warnings:
            print(warning, file=sys.stderr)
    if logs:
        scores = [
            compare(true_lines(case.log), logged_lines(logs / f"{case.name}.jsonl"), without or ()) for case in cases
        ]
    else:
        scores = [result.score for result in check_cases(cases, jobs, without or ())]
    print(breakdown([Scored(read_log(case.log).header, score) for case, score in zip(cases, scores, strict=True)]))


@app.command()
def self_check(
    folder: Annotated[Path, typer.Argument(help="For the clips and their logs. Those that are there are kept.")],
    tables: Annotated[int, typer.Option(min=1, max=len(SUITES["games"]), help="Each is judged good and bad.")] = 20,
    games: Annotated[int, typer.Option(min=1, help="At each table.")] = 2,
    only: Annotated[list[str] | None, typer.Option(help="Just this table of the suite games. May be repeated.")] = None,
    fault: Annotated[list[Fault] | None, typer.Option(help="Just this one, at every table. May be repeated.")] = None,
    round_: Annotated[int, typer.Option("--round", min=0, help="Each number gives new tables.")] = 2,
) -> None:
    """Film tables, make them bad on purpose, and count the blunders with and without the self-check."""
    recipes, bad = {recipe.name: recipe for recipe in SUITES["games"]}, list(Fault)[1:]
    chosen = [
        _of_round(replace(recipes[_known("table", name, list(recipes))], games=games), round_)
        for name in only or recipes
    ]
    bad_tables.check(
        [
            (recipe, each)
            for n, recipe in enumerate(chosen[:tables])
            for each in fault or (Fault.NONE, bad[n % len(bad)])
        ],
        folder,
    )


@app.command()
def deck(folder: Path) -> None:
    """Draw the built-in deck's pictures."""
    write_deck(folder)


def _of_round(recipe: Recipe, round_: int) -> Recipe:
    name = f"{recipe.name}-round-{round_}" if round_ else recipe.name
    return replace(recipe, name=name, seed=recipe.seed + round_ * _SEEDS_A_ROUND)


def _known(kind: str, name: str, names: list[str]) -> str:
    if name not in names:
        raise InputError(f'There is no {kind} {quote(name)}. The nearest is "{nearest(name, names)}".')
    return name
