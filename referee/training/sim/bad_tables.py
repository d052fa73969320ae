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
from referee.log.file import read_log
from referee.log.lines import Line, line_of
from referee.rules.game import Game
from referee.training.sim.clip import last_file, plan, write_clip
from referee.training.sim.faults import SpoiltArms, in_bad_light, through_wrong_lens
from referee.training.sim.plan.recipe import Recipe
from referee.training.sim.warm_up import drive, warm_up_at
from referee.video.footage import Footage
from referee.video.frame import Frame
from referee.vision.watcher import Watcher

_SETTLING_S = 120  # in which the referee may still be finding out
_GOOD_PERCENT = 80  # of a game's calls are right at a table that a warm-up should pass


class Fault(StrEnum):
    NONE = "none"
    ARMS = "arms"
    SKIN = "skin"
    LENS = "lens"
    LIGHT = "light"


def check(tables: Sequence[tuple[Recipe, Fault]], folder: Path) -> None:
    """Prints a line for each table, and then for the good and the bad. Clips and logs in `folder` are kept."""
    totals = {kind: [Score(), Score()] for kind in ("good", "bad")}
    humble: dict[str, list[bool]] = {"good": [], "bad": []}
    agreed = 0
    for recipe, fault in tables:
        truth = _filmed(recipe, fault, folder)
        log = _replayed(truth, recipe, fault)
        before, after = (_judged(log, self_check=self_check) for self_check in (False, True))
        humble_t = next((line["t"] for line in after if line.get("call", "").startswith("doubts")), None)
        scores = [_once_settled(compare(true_lines(truth), lines)) for lines in (before, after)]
        since = "never humble" if humble_t is None else f"humble from {humble_t:.0f} s"
        print(f"{recipe.name}, fault {fault}: {since}; {_summary(*scores)}", flush=True)
        verdict, calls = _warmed_up(recipe, fault, folder), compare(true_lines(truth), before).calls
        agreed += verdict.passed == (calls.percent >= _GOOD_PERCENT)
        print(f"  {verdict.words} The warm-up {'passed' if verdict.passed else 'failed'}; calls {calls}", flush=True)
        kind = "good" if fault is Fault.NONE else "bad"
        totals[kind] = [total + score for total, score in zip(totals[kind], scores, strict=True)]
        humble[kind].append(humble_t is not None)
    for kind, each in humble.items():
        if each:
            print(f"{kind}: humble at {sum(each)} of {len(each)} tables; {_summary(*totals[kind])}")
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
            referee.pop_finishes()
    return draft.replace(path)


def _judged(path: Path, *, self_check: bool) -> list[Line]:
    log = read_log(path)
    game = Game(log.setup, log.observations, self_check=self_check)
    game.finish(log.footage_ends_t)
    return [*map(line_of, game.history()), *map(line_of, game.calls)]


def _once_settled(score: Score) -> Score:
    return Score([pair for pair in score.pairs if pair.t >= _SETTLING_S], max(0, score.seconds - _SETTLING_S))


def _summary(before: Score, after: Score) -> str:
    return (
        f"in {after.seconds / 60:.1f} minutes after the first two, without the self-check and with it: "
        f"blunders {before.blunders} and {after.blunders}, calls {before.calls} and {after.calls}"
    )
