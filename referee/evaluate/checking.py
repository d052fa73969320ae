"""Recordings with their corrected logs as test cases: each is replayed, and scored against its log."""

import multiprocessing
import os
import tempfile
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from referee.base.errors import InputError, SetupError
from referee.evaluate.saved_moments import is_saved_moment, unpack
from referee.evaluate.scoring import SAME_EVENT_S, Score, Withheld, compare, logged_lines, true_lines
from referee.game.opening import is_audible, open_referee
from referee.game.playback import play_through
from referee.log.file import read_log
from referee.log.lines import Line, line_of
from referee.log.sources import found_sources, game_name, named_sources
from referee.rules.observations import Listen, Mark, Pause, Seating, SetRule, was_told

# Each process holds a set of models and a few seconds of frames, about half a gigabyte.
_USUAL_JOBS = 4


@dataclass(frozen=True)
class Case:
    name: str
    log: Path
    videos: tuple[Path, ...]
    deck: Path | None
    speed: float | None = None

    @property
    def video(self) -> Path:
        return self.videos[0]


@dataclass(frozen=True)
class CaseResult:
    case: Case
    score: Score
    warning: str | None = None


def find_cases(folder: Path, deck: Path | None = None, scratch: Path | None = None) -> tuple[list[Case], list[str]]:
    """Each `NAME.jsonl` or `NAME.truth.jsonl` that has a video, and warnings. `deck` takes the place of their own.

    Given a `scratch` folder to unpack them in, saved moments are cases too.
    """
    files = _files(folder)
    truths = {game_name(path) for path in files if path.name.lower().endswith(".truth.jsonl")}
    # Beside NAME.truth.jsonl, NAME.jsonl is what a replay wrote.
    logs = {path: game_name(path) for path in files if path.suffix.lower() == ".jsonl" and path.stem not in truths}
    if scratch:
        logs |= {unpack(path, scratch / str(n)): path.stem for n, path in enumerate(files) if is_saved_moment(path)}
    cases, warnings = [], []
    for path, name in logs.items():
        log = read_log(path)
        warnings += log.warnings
        if not named_sources(path, log.header).videos:
            warnings.append(f"{path} has no video beside it, and was left out.")
            continue
        sources = found_sources(path, log.header)
        own_deck = None if deck else sources.deck
        if own_deck and not os.path.exists(own_deck):  # noqa: PTH110 - Path.exists raises for an impossible name
            warnings.append(f"{path} is replayed with no deck: there is no folder {own_deck}.")
            own_deck = None
        cases.append(Case(name, path, sources.videos, deck or own_deck, sources.speed))
    if not cases:
        raise InputError(f"{folder} holds no recording with its log, such as game.mkv beside game.jsonl.")
    return cases, warnings


def _files(folder: Path) -> list[Path]:
    if folder.suffix.lower() in (".jsonl", ".zip") and os.path.isfile(folder):  # noqa: PTH113
        return [folder]
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except FileNotFoundError:
        raise InputError(f"{folder}: there is no such folder.") from None
    except OSError as error:
        raise InputError(f"{folder} cannot be read as a folder: {error.strerror}.") from None


def check_cases(
    cases: Sequence[Case], jobs: int | None = None, without: Collection[Withheld] = ()
) -> Iterator[CaseResult]:
    """Replays them in `jobs` processes, or in this one if that is 1, and gives the results in order."""
    jobs = min(jobs or min(os.cpu_count() or 1, _USUAL_JOBS), len(cases))
    check = partial(check_case, without=without)
    if jobs <= 1:
        yield from map(check, cases)
        return
    # Not forked: MediaPipe and ONNX Runtime keep threads, which a fork would lose.
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        try:
            yield from pool.map(check, cases)
        except BrokenProcessPool:
            raise SetupError("A replay was killed, perhaps for want of memory. Try again with --jobs 1.") from None


def check_case(case: Case, without: Collection[Withheld] = ()) -> CaseResult:
    """The replay is told only what no camera could see: pauses, seats, house rules and, with no deck, marks."""
    from referee.video.footage import Footage

    log, video = read_log(case.log), Footage(case.videos, case.speed)
    setup = replace(log.setup, listening=is_audible(video))
    seated, marked = Withheld.SEATS not in without, not case.deck and Withheld.DECK not in without
    setup = setup if seated else replace(setup, seats=(), stacks=None)
    unseen = deque(
        told
        for told in log.observations
        if isinstance(told, Pause | Listen | SetRule)
        or (isinstance(told, Seating) and was_told(told) and seated)
        or (isinstance(told, Mark) and marked)
    )
    with tempfile.TemporaryDirectory() as scratch:
        events = Path(scratch) / "events.jsonl"
        with closing(open_referee(setup, None if Withheld.DECK in without else case.deck, events)) as referee:
            for _ in play_through(referee, video.with_sound() if setup.listening else video):
                while unseen and unseen[0].t <= referee.now:
                    with suppress(InputError):  # it may name a seat that this replay has not found
                        referee.correct(unseen.popleft())
        made = [line for line in logged_lines(events) if line["type"] == "call"]
    if not any(map(was_told, log.observations)):
        made = _without_second_thoughts(made, case.log)
    truth, seen = true_lines(case.log), [*map(line_of, referee.history()), *made]
    # A game that was resumed goes on past the end of its first recording.
    if any(told.t > referee.now + SAME_EVENT_S for told in log.observations):
        truth, seen = ([line for line in lines if line.get("t", 0) <= referee.now] for lines in (truth, seen))
    return CaseResult(case, compare(truth, seen, without), video.warning)


def _without_second_thoughts(made: list[Line], log: Path) -> list[Line]:
    """A call that the log's own referee made and took back is no disagreement with that log."""

    def gist(line: Line) -> str:
        return str([line.get(key) for key in ("t", "call", "player", "count")])

    withdrawn, kept = Counter(gist(line) for line in logged_lines(log) if line.get("type") == "withdrawn"), []
    for line in made:
        withdrawn[gist(line)] -= 1
        kept += [line] if withdrawn[gist(line)] < 0 else []
    return kept
