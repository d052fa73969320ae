"""Scores the slaps that MediaPipe finds while the arm network is lost."""

from contextlib import closing
from pathlib import Path

from referee.cards.deck.faces import Faces
from referee.cards.deck.folder import load_deck
from referee.evaluate.checking import Case, find_cases
from referee.evaluate.scoring import Score, compare, true_lines
from referee.game.referee import Referee
from referee.log.file import read_log
from referee.log.lines import line_of
from referee.training.evidence.lost_arms import LostArms
from referee.video.file import VideoFile
from referee.vision.watcher import Watcher


def with_arms_lost(case: Case) -> Score:
    setup, truth = read_log(case.log).setup, true_lines(case.log)
    faces = Faces(load_deck(case.deck) if case.deck else None)
    arms = LostArms(line["t"] for line in truth if line["type"] == "slap")
    with closing(Referee(setup, faces, watcher=Watcher(faces, setup.seats, arms=arms))) as referee:
        for frame in VideoFile(case.video):
            arms.t = frame.t
            referee.see(frame)
        referee.finish()
    return compare(truth, [line_of(event) for event in referee.history()])


def report(folder: Path) -> None:
    pairs = [pair for case in find_cases(folder)[0] for pair in with_arms_lost(case).pairs if pair.kind == "slap"]
    found, wrong = [pair for pair in pairs if pair.true and pair.seen], [pair for pair in pairs if not pair.right]
    print(
        f"{len(found)} of {sum(bool(pair.true) for pair in pairs)} slaps found, "
        f"{sum(bool(pair.true and pair.seen and pair.seen['player']) for pair in wrong)} named wrongly, "
        f"{sum(not pair.true for pair in pairs)} invented"
    )
