"""Films whole games, replays each as it is and with a fault, and scores the referee with and without its self-check."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import load_deck
from referee.evaluate.scoring import Score, compare, true_lines
from referee.game.playback import play_through
from referee.game.referee import Referee
from referee.game.warm_up.run import Verdict
from referee.log.file import GameLog, read_log
from referee.log.lines import Line, line_of
from referee.rules.game import Game
from referee.rules.observations import WarmUp
from referee.training.sim.clip import last_file, plan, write_clip
from referee.training.sim.faults import SpoiltArms, in_bad_light, through_wrong_lens
from referee.training.sim.plan.recipe import Recipe
from referee.training.sim.warm_up import drive, warm_up_at
from referee.video.footage import Footage
from referee.video.frame import Frame
from referee.vision.watcher import Watcher

_SETTLING_S = 120  # in which the referee may still be finding out
_GOOD_PERCENT = 80  # of a game's calls are right at a table that a warm-up should pass
_WAYS = (
    "with no self-check",
    "with a warm-up and the self-check",
    "after two minutes, with no self-check",
    "after two minutes, with the self-check and no warm-up",
)


class Fault(StrEnum):
    NONE = "none"
    ARMS = "arms"
    SKIN = "skin"
    LENS = "lens"
    LIGHT = "light"


def check(tables: Sequence[tuple[Recipe, Fault]], folder: Path) -> None:
    """Prints a line for each table, and then for the good and the bad. Clips and logs in `folder` are kept."""
    totals = {kind: dict.fromkeys(_WAYS, Score()) for kind in ("good", "bad")}
    humble: dict[str, list[bool]] = {"good": [], "bad": []}
    agreed = 0
    for recipe, fault in tables:
        truth, verdict = _filmed(recipe, fault, folder), _warmed_up(recipe, fault, folder)
        log = read_log(_replayed(truth, recipe, fault))
        judged = [_judged(log, self_check=False), _judged(log, verdict.tally), _judged(log)]
        unchecked, warmed_up, cold = (compare(true_lines(truth), lines) for lines in judged)
        scores = dict(zip(_WAYS, (unchecked, warmed_up, _once_settled(unchecked), _once_settled(cold)), strict=True))
        kind = "good" if fault is Fault.NONE else "bad"
        totals[kind] = {way: total + scores[way] for way, total in totals[kind].items()}
        humble[kind].append(any(line.get("call", "").startswith("doubts") for line in judged[1]))
        agreed += verdict.passed == (unchecked.calls.percent >= _GOOD_PERCENT)
        print(
            f"{recipe.name}, fault {fault}: {verdict.words} The warm-up {'passed' if verdict.passed else 'failed'}. "
            f"Calls {unchecked.calls}. Blunders {unchecked.blunders}, and {warmed_up.blunders} with the self-check"
            f"{', which grew humble' * humble[kind][-1]}.",
            flush=True,
        )
    for kind, each in humble.items():
        print(f"Humble at {sum(each)} of {len(each)} {kind} tables")
        for way, score in totals[kind].items():
            print(f"  {way}: {score.seconds / 60:.1f} minutes, blunders {score.blunders}, calls {score.calls}")
    print(f"The warm-up's verdict agreed with the game at {agreed} of {len(tables)} tables")


def _table(recipe: Recipe, fault: Fault) -> Recipe:
    like_skin = replace(recipe, name=f"{recipe.name}-like-skin", skins=("tan",), table_like_skin=True)
    return like_skin if fault is Fault.SKIN else recipe


def _filmed(recipe: Recipe, fault: Fault, folder: Path) -> Path:
    recipe = _table(recipe, fault)
    if not last_file(recipe, folder).exists():
        write_clip(plan(recipe), folder)
    return last_file(recipe, folder)


def _frames(truth: Path, recipe: Recipe, fault: Fault) -> Iterable[Frame]:
    frames = Footage([truth.with_name(truth.name.replace(".truth.jsonl", ".mp4"))])
    if fault is Fault.LENS:
        return through_wrong_lens(frames)
    return in_bad_light(frames, recipe.seed) if fault is Fault.LIGHT else frames


def _warmed_up(recipe: Recipe, fault: Fault, folder: Path) -> Verdict:
    clip = warm_up_at(_table(recipe, fault))
    if not (truth := last_file(clip.recipe, folder)).exists():
        write_clip(clip, folder)
    return drive(truth, _frames(truth, recipe, fault), SpoiltArms(recipe.seed) if fault is Fault.ARMS else None)


def _replayed(truth: Path, recipe: Recipe, fault: Fault) -> Path:
    path = truth.parent / "logs" / f"{recipe.name}.{fault}.jsonl"
    if path.exists():
        return path
    true, draft = read_log(truth), path.with_suffix(".draft")
    faces = Faces(load_deck(truth.parent / str(true.header["deck"])))
    watcher = Watcher(faces, true.setup.seats, arms=SpoiltArms(recipe.seed) if fault is Fault.ARMS else None)
    path.parent.mkdir(exist_ok=True)
    draft.unlink(missing_ok=True)
    with closing(Referee(true.setup, faces, draft, watcher=watcher)) as referee:
        for _ in play_through(referee, _frames(truth, recipe, fault)):
            pass
    return draft.replace(path)


def _judged(log: GameLog, *warm_up: WarmUp, self_check: bool = True) -> list[Line]:
    game = Game(log.setup, [*warm_up, *log.observations], self_check=self_check)
    game.finish(log.footage_ends_t)
    return [*map(line_of, game.history()), *map(line_of, game.calls)]


def _once_settled(score: Score) -> Score:
    return Score([pair for pair in score.pairs if pair.t >= _SETTLING_S], max(0, score.seconds - _SETTLING_S))
