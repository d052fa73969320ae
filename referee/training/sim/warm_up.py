"""Runs the referee's warm-up on a film of one."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import load_deck
from referee.evaluate.scoring import logged_lines
from referee.game.warm_up.run import Verdict, WarmUpRun
from referee.log.file import read_log
from referee.training.sim.clip import Plan, plan
from referee.training.sim.plan.recipe import Recipe
from referee.video.frame import Frame
from referee.vision.closeup.shots import ArmNetwork
from referee.vision.warm_up_watch import WarmUpWatch

_LATE_S = 0.7  # the quickest child starts to move this long after being asked


def warm_up_at(table: Recipe) -> Plan:
    """With the table, the camera and the children of that game."""
    return plan(replace(table, name=f"{table.name}-warm-up", script="warm_up", mishaps=()), plan(table).players_dice)


def drive(truth: Path, frames: Iterable[Frame], arms: ArmNetwork | None = None) -> Verdict:
    """Filmed children do not wait to be asked, so a step that is not seen by the next `ask` is given up."""
    log = read_log(truth)
    asks_t = [line["t"] for line in logged_lines(truth) if line["type"] == "ask"]
    faces = Faces(load_deck(truth.parent / str(log.header["deck"])))
    with closing(WarmUpWatch(faces, arms)) as watch:
        run = WarmUpRun([seat.name for seat in log.setup.seats], watch)
        for frame in frames:
            run.see(frame)
            if run.index < len(asks_t) and frame.t > asks_t[run.index] + _LATE_S:
                run.move_on()
            if run.verdict:
                break
    while run.verdict is None:
        run.move_on()
    return run.verdict
